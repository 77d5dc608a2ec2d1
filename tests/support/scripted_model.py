"""A scripted model on loopback that acts the same on every agent client, and in the tool loop.

A script maps words in the user's message to steps. A step says what to do and not by which tool, so
the model picks among the tools that it is offered, as a real one would. Its replies are examples.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SHELLS = {"Bash": "command", "bash": "command", "shell": "command", "exec_command": "cmd"}
LOADERS = {"Skill": "skill", "skill": "name", "load_skill": "name"}


@dataclass
class Shell:
    """`{skills}` in the command is the folder in which the skills are installed."""

    command: str

    def call(self, asked):
        name = next((name for name in SHELLS if name in asked.tools), "exec_command")
        command = self.command.replace("{skills}", asked.skills_dir)
        more = {"description": "Runs it"} if name == "bash" else {}
        return name, {SHELLS[name]: command, **more}


@dataclass
class Load:
    skill: str

    def call(self, asked):
        for name, key in LOADERS.items():
            if name in asked.tools:
                return name, {key: self.skill}
        return Shell(f"cat {{skills}}/{self.skill}/SKILL.md").call(asked)


@dataclass
class Tool:
    """A call by the tool's own name. For a list of calls, the first whose tool is offered."""

    choices: dict

    def call(self, asked):
        offered = (name for name in self.choices if name in asked.tools)
        name = next(offered, next(iter(self.choices)))
        return name, self.choices[name]


@dataclass
class Asked:
    """A request, whichever protocol it came in."""

    body: dict
    user: str = ""
    results: list = field(default_factory=list)
    others: list = field(default_factory=list, repr=False)  # All that the server is asked.

    @property
    def tools(self):
        names = []
        added = (tool for item in self.body.get("input", ()) for tool in item.get("tools", ()))
        for tool in (*(self.body.get("tools") or ()), *added):
            inside = (f"{tool['name']}/{each['name']}" for each in tool.get("tools", ()))
            names += [tool.get("function", tool).get("name"), *inside]
        return [name.removeprefix("functions/") for name in names if name]

    @property
    def skills_dir(self):
        return ".claude/skills" if "Bash" in self.tools else ".agents/skills"

    @property
    def text(self):
        return json.dumps(self.body)


class ScriptedModel(ThreadingHTTPServer):
    """`script` maps a pattern to steps: calls, texts, error statuses, or functions for one."""

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = script or {}
        self.requests = []
        self.narration = ""  # Streamed before each call.
        self.input_tokens = []  # Of its first streamed messages, in place of 100.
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

    def hang(self):
        self.closing.wait(120)
        return "Too late."

    def next_move(self, body):
        """A text, or a tool's name and its input."""
        asked = Asked(body, others=self.requests)
        for item in body.get("messages") or body["input"]:
            asked.results += results_in(item)
            # Codex hands a subagent its task as a message from another agent.
            is_a_request = item.get("role") == "user" or item.get("type") == "agent_message"
            said = text_of(item) if is_a_request and not results_in(item) else ""
            if matching := [key for key in self.script if re.search(key, said, re.MULTILINE)]:
                asked.user, asked.results = matching[-1], []
        self.requests.append(asked)
        steps = self.script.get(asked.user, []) if asked.tools else []
        # As a real model, it loads only a skill that it was told of.
        steps = [s for s in steps if not isinstance(s, Load) or is_offered(s.skill, asked)]
        step = steps[len(asked.results)] if len(asked.results) < len(steps) else "Done."
        if callable(step):
            step = step(asked)
        if isinstance(step, str | int):
            return step
        name, given = step.call(asked)
        if name not in asked.tools and "exec" in asked.tools:  # Codex's newer models write code.
            return "exec", f"text(await tools.{name.replace('/', '__')}({json.dumps(given)}));"
        return name, given


def is_offered(skill, asked):
    return re.search(rf"(?:- |<name>){re.escape(skill)}\b", asked.text) is not None


def text_of(item):
    content = item.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text") or part.get("encrypted_content", "") for part in content)


def results_in(item):
    if item.get("role") == "tool" or item.get("type", "").endswith("call_output"):
        return [str(item.get("content", item.get("output")))]
    parts = item["content"] if isinstance(item.get("content"), list) else []
    return [text_of(part) for part in parts if part.get("type") == "tool_result"]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path:
            return self.send(200, "application/json", '{"input_tokens": 100}')
        move, number = self.server.next_move(body), len(self.server.requests)
        if isinstance(move, int):
            error = {"type": "error", "error": {"type": "api_error", "message": "Scripted."}}
            return self.send(move, "application/json", json.dumps(error))
        if "completions" in self.path:
            return self.send(200, "application/json", json.dumps(completion(move, number)))
        if not body.get("stream"):
            return self.send(200, "application/json", json.dumps(message(move, number)))
        events = list((message_events if "messages" in body else response_events)(move, number))
        if self.server.narration and isinstance(move, tuple):
            events = narrated(events, self.server.narration)
        if self.server.input_tokens:
            events[0]["message"]["usage"]["input_tokens"] = self.server.input_tokens.pop(0)
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)
        return self.send(200, "text/event-stream", stream)

    def send(self, status, kind, text):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


def narrated(events, text):
    """With a text before the call, in the same reply."""
    if events[0]["type"] == "response.created":
        return [events[0], *list(response_events(text, "said"))[1:-1], *events[1:]]
    later = [each | {"index": 1} if "index" in each else each for each in events[1:]]
    return [events[0], *list(message_events(text, 0))[1:-2], *later]


def completion(move, number):
    said = {"content": move}
    if isinstance(move, tuple):
        function = {"name": move[0], "arguments": json.dumps(move[1])}
        call = {"id": f"call_{number}", "type": "function", "function": function}
        said = {"content": None, "tool_calls": [call]}
    stop = "stop" if isinstance(move, str) else "tool_calls"
    usage = {"prompt_tokens": 100, "completion_tokens": 20}
    return {"choices": [{"message": said, "finish_reason": stop}], "usage": usage}


def message(move, number):
    block = {"type": "text", "text": move}
    if isinstance(move, tuple):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": move[0], "input": move[1]}
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [block],
        "stop_reason": "end_turn" if isinstance(move, str) else "tool_use",
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def message_events(move, number):
    whole = message(move, number)
    [block] = whole["content"]
    if isinstance(move, str):
        opened, delta = block | {"text": ""}, {"type": "text_delta", "text": move}
    else:
        opened = block | {"input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(move[1])}
    ending = {"delta": {"stop_reason": whole["stop_reason"]}, "usage": {"output_tokens": 20}}
    yield {"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}
    yield {"type": "content_block_start", "index": 0, "content_block": opened}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", **ending}
    yield {"type": "message_stop"}


def response_events(move, number):
    item = {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "output_text", "text": move, "annotations": []}],
    }
    if isinstance(move, tuple):
        namespace, _, name = move[0].rpartition("/")
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name}
        item |= {
            "arguments": json.dumps(move[1]),
            **({"namespace": namespace} if namespace else {}),
        }
        if isinstance(move[1], str):
            item = {
                "type": "custom_tool_call",
                "call_id": f"call_{number}",
                "name": name,
                "input": move[1],
            }
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    item |= {"id": f"item_{number}", "status": "completed"}
    created = {"id": f"resp_{number}", "created_at": 1, "model": "scripted"}
    place = {"output_index": 0, "content_index": 0, "item_id": item["id"]}
    opened = item | {"content": []} if isinstance(move, str) else item
    yield {"type": "response.created", "response": created}
    yield {"type": "response.output_item.added", "item": opened, **place}
    if isinstance(move, str):
        yield {"type": "response.output_text.delta", "delta": move, **place}
    yield {"type": "response.output_item.done", "item": item, **place}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}
