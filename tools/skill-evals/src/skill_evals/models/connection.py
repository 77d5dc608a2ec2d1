"""JSON over HTTP with aiohttp, which takes a quarter of the CPU that httpx2 does for a request."""

import io
import json
import ssl
import urllib.request
from typing import Any

import aiohttp
from yarl import URL

from skill_evals.core.errors import SkillEvalError
from skill_evals.models import failures, http
from skill_evals.models.config import ModelConfig

_LONGEST_HEADER = 2**16
_UNREACHABLE = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL)


class Connection:
    """The open connections to one server. `base` is its address."""

    def __init__(self, config: ModelConfig, base_url: str, key: str | None) -> None:
        if (base := _web_address(base_url)) is None:
            raise http.bad_base_url(config)
        self.base = base
        self._headers = {"content-type": "application/json"}
        if key and not (base.user or base.password):  # Those are sent in the same header.
            self._headers["authorization"] = f"Bearer {key}"
        self._proxy = _proxy_for(base)
        self._trust = _trusted_certificates() if base.scheme == "https" else True
        self._session: aiohttp.ClientSession | None = None

    def address(self, path: str) -> URL:
        """Another path on the same server. The query stays, as Azure keeps its version there."""
        return self.base.with_path(path, encoded=True, keep_query=True)

    async def request(self, url: URL, body: Any = None) -> Any:
        """Posts the body, or gets the page if there is none. Gives the JSON of the response."""
        method = "GET" if body is None else "POST"
        data = None if body is None else io.BytesIO(json.dumps(body).encode())
        try:
            # A redirect would carry the key to another server.
            async with self._open().request(method, url, data=data, allow_redirects=False) as got:
                text = await http.read_text(got.content.iter_any())
        except aiohttp.ClientError as error:
            server = str(self.base.host_port_subcomponent)
            unreachable = isinstance(error, _UNREACHABLE)
            raise failures.connection_error(_cause(error), server, unreachable) from None
        if not 200 <= got.status < 300:
            raise failures.status_error(got.status, got.headers, text)
        return http.parse_body(text)

    def _open(self) -> aiohttp.ClientSession:
        """A session belongs to the event loop that is running."""
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, ssl=self._trust),
                headers=self._headers,
                proxy=self._proxy,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(connect=http.SECONDS_TO_CONNECT),
                max_field_size=_LONGEST_HEADER,
            )
        return self._session

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None


def _web_address(text: str) -> URL | None:
    try:
        url = URL(text)
        is_usable = url.scheme in ("http", "https") and url.host and url.port
    except ValueError:
        return None
    return url if is_usable and text.isprintable() else None


def _proxy_for(url: URL) -> URL | None:
    """Looked up once. aiohttp's own lookup starts a thread for each request, and reads .netrc."""
    proxies = urllib.request.getproxies()
    scheme = url.scheme if url.scheme in proxies else "all"
    if scheme not in proxies or urllib.request.proxy_bypass(f"{url.host}:{url.port}"):
        return None
    given = proxies[scheme]
    if proxy := _web_address(given if "://" in given else f"http://{given}"):
        return proxy
    raise SkillEvalError(
        f"{scheme.upper()}_PROXY is not an address like http://127.0.0.1:3128. "
        f"Correct it, or add {url.host} to NO_PROXY."
    )


def _trusted_certificates() -> ssl.SSLContext:
    """The same that `anthropic:` trusts: those of SSL_CERT_FILE, or else the system's."""
    import httpx2

    return httpx2.create_ssl_context()


def _cause(error: aiohttp.ClientError) -> str:
    """aiohttp's own words may quote an address, with the password that is in it."""
    match error:
        case aiohttp.ClientHttpProxyError():
            return f"the proxy answered HTTP {error.status}"
        case aiohttp.ClientProxyConnectionError():
            return f"the proxy at {error.host}:{error.port} does not answer"
        case aiohttp.ClientConnectorCertificateError():
            return f"{error.certificate_error}. To trust it, set SSL_CERT_FILE"
        case aiohttp.ClientConnectorError() if isinstance(error.os_error, ConnectionRefusedError):
            return "nothing listens there"
        case aiohttp.ClientConnectorError():
            return error.strerror or type(error.os_error).__name__
        case aiohttp.ConnectionTimeoutError():
            return f"no answer within {http.SECONDS_TO_CONNECT} s"
        case aiohttp.ClientResponseError():
            return "the response is not HTTP"
        case aiohttp.ClientPayloadError():
            return "the response is cut off, or cannot be unpacked"
        case aiohttp.ServerDisconnectedError():
            return "the server closed it"
    return getattr(error, "strerror", None) or type(error).__name__
