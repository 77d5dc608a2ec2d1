"""TLS and proxies, on both HTTP clients."""

import gzip
import json
import select
import socket
import ssl

import pytest
import trustme

from skill_evals.models import retry
from support.project import run
from support.server import BUG, Handler, Raw, Say, Server, completion


@pytest.fixture(params=["openai:m", "anthropic:m"])
def model(request, monkeypatch, project):
    project.case()
    monkeypatch.setattr(retry, "_FIRST_PAUSE_SECONDS", 0.01)
    return request.param


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return authority


@pytest.fixture
def secure(server, authority, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    secure = Server()
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    monkeypatch.setenv("OPENAI_BASE_URL", f"https://127.0.0.1:{secure.server_port}/v1")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"https://127.0.0.1:{secure.server_port}")
    with secure:
        yield secure


class Tunnel(Handler):
    def do_CONNECT(self):  # noqa: N802
        self.server.tunnels.append((self.path, dict(self.headers)))
        if self.server.refuses:
            return self.send(Raw(407))
        with socket.create_connection(("127.0.0.1", int(self.path.split(":")[1]))) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)
        self.close_connection = True
        return None


@pytest.fixture
def proxy():
    """It answers plain requests itself, and passes on those under TLS."""
    proxy = Server()
    proxy.RequestHandlerClass, proxy.tunnels, proxy.refuses = Tunnel, [], False
    with proxy:
        yield proxy


def test_a_certificate_is_checked(model, secure, monkeypatch, tmp_path):
    result = run("evals", "--model", model)
    assert (result.verdict, secure.calls) == ("ERROR", [])
    assert "certificate verify failed" in result.err
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert run("evals", "--model", model).verdict == "PASS"


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_a_proxy_is_used_unless_the_host_is_excepted(model, server, proxy, monkeypatch, variable):
    monkeypatch.setenv(variable, proxy.url.removeprefix("http://"))
    assert run("evals", "--model", model).verdict == "PASS"
    assert (len(proxy.calls), len(server.calls)) == (1, 0)
    monkeypatch.setenv("NO_PROXY", "example.com, 127.0.0.1")
    assert run("evals", "--model", model).verdict == "PASS"
    assert (len(proxy.calls), len(server.calls)) == (1, 1)


def test_a_proxy_sees_no_key_under_tls(model, secure, proxy, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("//", "//ana:open-sesame@"))
    assert run("evals", "--model", model).verdict == "PASS"
    [(target, headers)] = proxy.tunnels
    assert target == f"127.0.0.1:{secure.server_port}"
    assert headers["Proxy-Authorization"].startswith("Basic ")
    assert Server.key not in str(headers)
    assert "Proxy-Authorization".lower() not in secure.calls[0].headers


def test_a_refusing_proxy_is_an_error_without_its_password(model, secure, proxy, monkeypatch):
    proxy.refuses = True
    monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("//", "//ana:open-sesame@"))
    result = run("evals", "--model", model, "--timeout", 0.5)
    assert result.verdict == "ERROR"
    assert "407" in result.out
    assert "open-sesame" not in result.out + result.err


def test_a_proxy_of_another_kind_is_refused(project, server, monkeypatch):
    project.case()
    monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1:1080")
    result = run("evals", "--model", "openai:m")
    assert (result.code, server.calls) == (2, [])
    assert "ALL_PROXY is not an address like" in result.err


def test_a_password_in_the_base_url_is_sent_in_place_of_the_key(project, server, monkeypatch):
    project.case()
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//ana:pw@") + "/a%2Fb/v1?v=1")
    assert run("evals", "--model", "openai:m").verdict == "PASS"
    [call] = server.calls
    assert call.headers["authorization"] == "Basic YW5hOnB3"
    assert call.path == "/a%2Fb/v1/chat/completions?v=1"


@pytest.mark.parametrize(("padding", "verdict"), [(0, "PASS"), (50_000_000, "ERROR")])
def test_a_packed_response_is_read_up_to_the_limit(project, server, padding, verdict):
    project.case()
    packed = gzip.compress(json.dumps(completion(Say(BUG))).encode() + b" " * padding, 1)
    server.answer = Raw(200, packed, {"content-encoding": "gzip", "x-trace": "a" * 20_000})
    assert run("evals", "--model", "openai:m").verdict == verdict
