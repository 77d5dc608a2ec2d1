"""A scripted model service on loopback that speaks both the OpenAI and the Anthropic protocol."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BUG = '{"class": "BUG"}'
QUESTION = '{"class": "QUESTION"}'
DROP = object()
HANG = object()


@dataclass
class Raw:
    status: int
    body: object = "failed"
    headers: dict = field(default_factory=dict)


@dataclass
class Say:
    text: str
    openai_stop: str = "stop"
    anthropic_stop: str = "end_turn"


@dataclass
class Call:
    path: str
    headers: dict
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def user(self):
        return self.body["messages"][-1]["content"]

    @property
    def system(self):
        if "system" in self.body:
            return self.body["system"][0]["text"]
        return "".join(m["content"] for m in self.body["messages"] if m["role"] == "system")

    @property
    def number(self):
        """That of the case which is being asked about."""
        return int(re.search(r"case-(\d+)", self.user)[1])

    @property
    def token(self):
        return self.user.rsplit(" ", 1)[1]

    @property
    def checks(self):
        return json.JSONDecoder().raw_decode(self.user)[0]["checks"]


def verdict(call, holds):
    """A judge's reply. `holds` is a boolean or a level, or a function of a check that gives one."""
    verdicts = [
        {
            "check": check["check"],
            "reason": "Scripted.",
            "level" if "scale" in check else "holds": holds(check) if callable(holds) else holds,
        }
        for check in call.checks
    ]
    return json.dumps({"token": call.token, "verdicts": verdicts})


def failure(status, message, **headers):
    return Raw(status, {"error": {"message": message}}, headers)


class Server(ThreadingHTTPServer):
    """Answers from `queue` while that lasts, and then with `answer`: a value or a function."""

    key = "dummy-key-for-tests"
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls = []
        self.queue = []
        self.pages = {}
        self.answer = BUG
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in these tests."""

    def next_answer(self, call):
        self.calls.append(call)
        answer = self.queue.pop(0) if self.queue else self.answer
        return answer(call) if callable(answer) else answer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        page = self.server.pages.get(self.path)
        self.send(Raw(404) if page is None else Raw(200, page))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        answer = self.server.next_answer(Call(self.path, headers, body))
        if answer is HANG:
            self.server.closing.wait(60)
        if answer is HANG or answer is DROP:
            self.close_connection = True
        elif isinstance(answer, Raw):
            self.send(answer)
        else:
            said = answer if isinstance(answer, Say) else Say(answer)
            self.send(Raw(200, completion(said) if "completions" in self.path else message(said)))

    def send(self, raw):
        data = raw.body
        if not isinstance(data, bytes):
            data = (data if isinstance(data, str) else json.dumps(data)).encode()
        self.send_response(raw.status)
        for name, value in {"content-type": "application/json", **raw.headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def completion(said):
    return {
        "choices": [{"message": {"content": said.text}, "finish_reason": said.openai_stop}],
        "usage": {
            "prompt_tokens": 100,
            "completion_tokens": 10,
            "prompt_tokens_details": {"cached_tokens": 60},
        },
    }


def message(said):
    return {
        "content": [
            {"type": "thinking", "thinking": '{"class": "DRAFT"}', "signature": "x"},
            {"type": "text", "text": said.text},
        ],
        "stop_reason": said.anthropic_stop,
        "usage": {"input_tokens": 40, "output_tokens": 10, "cache_read_input_tokens": 60},
    }
