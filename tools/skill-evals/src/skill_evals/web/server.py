"""Puts the routes together, and serves them on loopback."""

import secrets
import signal
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import uvicorn
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from skill_evals.core.errors import SkillEvalError
from skill_evals.core.jsontext import dotted
from skill_evals.core.version import __version__
from skill_evals.engine.options import RunOptions
from skill_evals.web.access import Access
from skill_evals.web.errors import ConflictError, NotFoundError
from skill_evals.web.routes import labels, notes, reviews, running, runs, suites
from skill_evals.web.workbench import Workbench, as_json

_PARTS = (runs, running, suites, labels, notes, reviews)


def serve(options: RunOptions, port: int, announce: Callable[[str], None]) -> None:
    """Returns when it is stopped. `announce` is given the address, once that can be opened."""
    workbench = Workbench.of(options)
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = f"cannot listen on port {port}: {(error.strerror or '').partition(' (')[0]}."
        raise SkillEvalError(f"{cause} For any that is free, give --port 0.") from None
    with listening:
        access = Access(secrets.token_urlsafe(24), listening.getsockname()[1])
        # Its log of requests would have the token.
        settings = uvicorn.Config(_app(workbench, access), log_level="error", ws="none")
        server = uvicorn.Server(settings)
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
            signal.signal(signal.SIGHUP, server.handle_exit)  # A closed terminal ends its run too.
        announce(access.address)
        server.run([listening])


def _app(workbench: Workbench, access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await workbench.runner.stop()

    # FastAPI's own pages for the description load their scripts from another host.
    app = FastAPI(
        title="skill-eval",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.workbench = workbench
    app.middleware("http")(access)
    # This only describes the token. The middleware checks it, for the pages too.
    api = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])
    for part in _PARTS:
        api.include_router(part.api, tags=[part.__name__.rpartition(".")[2]])
    app.include_router(api)
    for part in (runs, suites, labels, notes, reviews):
        app.include_router(part.pages, include_in_schema=False)
    for kind in (SkillEvalError, OSError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    status, why = 400, str(error)
    match error:
        case NotFoundError():
            status = 404
        case ConflictError():
            status = 409
        case HTTPException():
            status, why = error.status_code, f"{error.detail}."
        case RequestValidationError():
            faults = (f"{dotted(each['loc'])}: {each['msg']}." for each in error.errors())
            status, why = 422, " ".join(faults)
        case OSError():
            why = f"{error.filename or 'A file'}: {error.strerror}."
    if request.scope["path"].startswith("/api/"):
        return as_json({"detail": why}, status)
    workbench: Workbench = request.app.state.workbench
    return workbench.page("error.html", status=status, why=why)
