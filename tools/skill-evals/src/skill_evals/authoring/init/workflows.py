"""The workflow that runs the suites on each pull request, on GitHub or on GitLab."""

import json
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from skill_evals.authoring.init.choices import Choices
from skill_evals.authoring.init.files import Addition
from skill_evals.core.errors import SkillEvalError
from skill_evals.core.files import read_text
from skill_evals.models.config import PRESETS, ModelConfig
from skill_evals.models.secrets import key_variable
from skill_evals.solvers.clients.programs import npm_package
from skill_evals.suites.git import Repository
from skill_evals.suites.project import git_work_tree

TO_FILL_IN = "git+https://HOST/OWNER/skill-evals@COMMIT"
GITLAB_FILE = ".gitlab-ci.yml"
_FILES = {"github": ".github/workflows/skill-evals.yml", "gitlab": GITLAB_FILE}
_BESIDE_GITLABS_OWN = ".gitlab/skill-evals.yml"
_TEMPLATES = Path(__file__).with_name("templates")
_LEAST_CALLS, _CALLS_A_CASE, _CALLS_A_LOOP = 200, 10, 40


@dataclass(frozen=True)
class Workflow:
    """`harness` is where the workflow installs us from, if that is known."""

    service: str
    root: Path
    settings_name: str
    choices: Choices
    harness: str | None

    @property
    def top(self) -> Path:
        return git_work_tree(self.root) or self.root

    @property
    def path(self) -> Path:
        usual = self.top / _FILES[self.service]
        if self.service == "gitlab" and usual.exists() and "SKILL_EVALS:" not in read_text(usual):
            return self.top / _BESIDE_GITLABS_OWN
        return usual

    @property
    def keys(self) -> list[str]:
        models = filter(None, (self.choices.model, self.choices.judge))
        return list(dict.fromkeys(filter(None, map(key_variable, models))))

    def addition(self) -> Addition:
        import jinja2

        # GitHub's own expressions have double braces.
        marks = ("<%", "%>", "<<", ">>", "<#", "#>")
        environment = jinja2.Environment(
            *marks, trim_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
        )
        environment.filters["for_a_shell"] = shlex.quote
        template = environment.from_string(read_text(_TEMPLATES / f"{self.service}.yml.jinja"))
        model, judge = self.choices.model, self.choices.judge
        text = template.render(
            quoted=lambda value: json.dumps(value, ensure_ascii=False),
            settings=self.settings_name,
            harness=self.harness or TO_FILL_IN,
            is_to_fill_in=self.harness is None,
            file=self.path.name,
            branch=_default_branch(self.top),
            folder=self.root.relative_to(self.top).as_posix(),
            model=_in_ci(model),
            judge=judge and _in_ci(judge),
            keys=self.keys,
            clients={npm_package(each) for each in (model, judge) if each and each.kind in PRESETS},
            arguments=self._arguments(),
        )
        return Addition.unless_it_exists(self.path, text)

    def _arguments(self) -> list[str]:
        """GitLab's job is a container already, in which no sandbox can start."""
        model = self.choices.model
        each = _CALLS_A_LOOP if model.tools else _CALLS_A_CASE
        return [
            f"--max-calls={max(_LEAST_CALLS, each * self.choices.needs.cases)}",
            *([f"--tools={model.tools}"] if model.tools else []),
            *self.choices.flags(has_a_sandbox=self.service == "github"),
        ]


def _in_ci(model: ModelConfig) -> str:
    """CI takes its settings from the base, which may lack a new name. A spec needs none."""
    says_no_more = replace(model, tools=None) == ModelConfig(model.name, model.spec)
    return model.spec if says_no_more else model.name


def _default_branch(top: Path) -> str:
    with suppress(SkillEvalError):
        return Repository.holding(top).default_branch()
    return "main"
