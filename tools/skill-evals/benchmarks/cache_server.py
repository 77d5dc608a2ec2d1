"""A Messages API on loopback that imitates Anthropic's documented prompt cache, and counts.

It caches the tools and the system prompt, if they are long enough. An entry is usable once the
response to the request that wrote it has begun. Entries do not expire, as a run here is short.
"""

import json
import threading
import time
from collections import Counter
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

MODEL = "claude-sonnet-4-5"
FEWEST_TOKENS = 1024  # That model's.
SECONDS_TO_BEGIN = 0.2
CHARACTERS_A_TOKEN = 4

Json = dict[str, Any]


class CacheServer(ThreadingHTTPServer):
    """`answer` takes a request, and how often the same came before, to a block of content."""

    request_queue_size = 128

    def __init__(self, answer: Callable[[Json, int], Json]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.totals: Counter[str] = Counter()
        self._answer = answer
        self._cached: set[str] = set()
        self._seen: Counter[str] = Counter()
        self._lock = threading.Lock()

    def respond(self, body: Json) -> Json:
        system = "".join(block["text"] for block in body.get("system", ()))
        prefix = "".join(map(json.dumps, body.get("tools", ()))) + system
        rest = json.dumps(body["messages"], ensure_ascii=False)
        size = len(prefix) // CHARACTERS_A_TOKEN
        usage = Counter(input_tokens=len(rest) // CHARACTERS_A_TOKEN)
        with self._lock:
            if size < FEWEST_TOKENS:
                usage["input_tokens"] += size
            elif prefix in self._cached:
                usage["cache_read_input_tokens"] = size
            else:
                usage["cache_creation_input_tokens"] = size
            block = self._answer(body, self._seen[prefix + rest])
            self._seen[prefix + rest] += 1
        usage["output_tokens"] = len(json.dumps(block)) // CHARACTERS_A_TOKEN
        time.sleep(SECONDS_TO_BEGIN)
        with self._lock:
            self._cached.add(prefix)
            self.totals.update(usage, calls=1)
        stop = "tool_use" if block["type"] == "tool_use" else "end_turn"
        return {"content": [block], "stop_reason": stop, "usage": usage}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: CacheServer

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        data = json.dumps(self.server.respond(body)).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: Any) -> None:
        pass
