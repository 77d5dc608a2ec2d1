"""What every route is given, and the two forms in which it answers."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse

from skill_evals.core.records import stored_form
from skill_evals.engine.options import RunOptions
from skill_evals.reports import html
from skill_evals.suites.project import ProjectFiles
from skill_evals.web.logs import Logs
from skill_evals.web.reviews import Reviews
from skill_evals.web.running import Runner

_ASSETS = Path(__file__).parent / "page"


@dataclass(frozen=True)
class Workbench:
    """One project, as the server was started for it. It holds nothing that the files do not."""

    options: RunOptions
    logs: Logs
    reviews: Reviews
    runner: Runner
    saving: Lock = field(default_factory=Lock)  # Held from reading a file until it is added to.

    @classmethod
    def of(cls, options: RunOptions) -> "Workbench":
        return cls(options, Logs(options.root), Reviews(options.root), Runner(options))

    @property
    def root(self) -> Path:
        return self.options.root

    def file(self, name: str | Path) -> Path:
        """A path in the project. A link that leads out of it is refused."""
        ProjectFiles(self.root).confine(self.root / name)
        return self.root / name

    def page(self, template: str, *scripts: str, status: int = 200, **values: Any) -> HTMLResponse:
        every = dict.fromkeys(("dom.js", "server.js", *scripts))
        text = html.render(template, list(every), (_ASSETS,), project=self.root.name, **values)
        return HTMLResponse(text.encode(errors="backslashreplace"), status)


def _workbench(request: Request) -> Workbench:
    workbench: Workbench = request.app.state.workbench
    return workbench


Bench = Annotated[Workbench, Depends(_workbench)]


def as_json(value: Any, status: int = 200) -> Response:
    """In ASCII, since a model's text may hold half of a character, which UTF-8 cannot."""
    return Response(json.dumps(value, default=stored_form), status, media_type="application/json")
