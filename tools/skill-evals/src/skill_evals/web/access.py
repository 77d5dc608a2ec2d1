"""Lets in only the user who started the server, from its own pages.

Any web page can make a browser send requests to loopback, and by a DNS name of its own can even
read the answers. So a request needs the token, our Host, and no Origin but ours.
"""

import secrets
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from starlette.middleware.base import RequestResponseEndpoint

from skill_evals.core.limits import MAX_BYTES, MAX_BYTES_LABEL

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_NO_TOKEN = "This needs the token. Open the address that `skill-eval serve` printed last."


@dataclass(frozen=True)
class Access:
    """The middleware that every request passes through."""

    token: str
    port: int

    @property
    def address(self) -> str:
        return f"http://127.0.0.1:{self.port}/?token={self.token}"

    @property
    def cookie(self) -> str:
        """Browsers share cookies between ports, and two projects may be served at once."""
        return f"skill-eval-{self.port}"

    async def __call__(self, request: Request, answer: RequestResponseEndpoint) -> Response:
        if refusal := self._refusal(request):
            status, why = refusal
            response: Response = PlainTextResponse(why, status)
            if request.scope["path"].startswith("/api/"):
                response = JSONResponse({"detail": why}, status)
        else:
            response = await answer(request)
            if self._is_the_printed_address(request):
                response.set_cookie(self.cookie, self.token, httponly=True, samesite="strict")
        response.headers.update(_HEADERS)
        return response

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        hosts = [f"{name}:{self.port}" for name in ("127.0.0.1", "localhost")]
        if headers.get("host") not in hosts:
            return 403, f"This server answers only as {hosts[0]}."
        if headers.get("origin") not in (None, f"http://{headers['host']}"):
            return 403, "This server answers only its own pages."
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        given = [bearer if scheme.lower() == "bearer" else None, request.cookies.get(self.cookie)]
        if not (any(map(self._is_the_token, given)) or self._is_the_printed_address(request)):
            return 401, _NO_TOKEN
        is_an_upload = request.scope["path"] == "/api/documents"  # It has a limit of its own.
        if int(headers.get("content-length", 0)) > MAX_BYTES and not is_an_upload:
            return 413, f"That is larger than the limit of {MAX_BYTES_LABEL}. Shorten it."
        return None

    def _is_the_printed_address(self, request: Request) -> bool:
        is_home = (request.method, request.scope["path"]) == ("GET", "/")
        return is_home and self._is_the_token(request.query_params.get("token"))

    def _is_the_token(self, given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(errors="replace"), self.token.encode())
