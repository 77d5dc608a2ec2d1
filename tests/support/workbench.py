"""Starts `skill-eval serve` in a process of its own, and talks to it."""

import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2

from support.browser import browsing
from support.processes import wait_until
from support.project import COMMAND


@dataclass
class Workbench:
    process: subprocess.Popen
    address: str
    origin: str
    token: str
    http: httpx2.Client

    def get(self, path, **query):
        response = self.http.get(path, params=query or None)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, path, **body):
        return self.http.post(path, json=body)

    def start(self, cases, models, **more):
        choice = {"cases": cases, "models": models, **more}
        estimate = self.post("/api/estimates", **choice)
        assert estimate.status_code == 200, estimate.text
        return self.post("/api/runs", **choice, estimate=estimate.json()["id"])

    def wait(self):
        assert wait_until(lambda: self.get("/api/status")["running"] is None)

    def stop(self):
        self.process.terminate()
        return self.process.communicate(timeout=60)[1]

    @contextmanager
    def page(self, path="/", **options):
        with browsing(self.origin, **options) as context:
            page = context.new_page()
            page.goto(self.address)
            page.goto(self.origin + path)
            yield page


@contextmanager
def serving(*flags, port=0):
    """The server must print no traceback."""
    argv = [*COMMAND, "serve", "--no-open", f"--port={port}", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(argv, **pipes) as process:
        try:
            address = process.stdout.readline().strip()
            printed = re.fullmatch(r"(http://127\.0\.0\.1:\d+)/\?token=([\w-]{32})", address)
            assert printed, process.communicate()
            origin, token = printed.groups()
            bearer = {"Authorization": f"Bearer {token}"}
            with httpx2.Client(base_url=origin, headers=bearer, timeout=60) as http:
                workbench = Workbench(process, address, origin, token, http)
                yield workbench
            assert process.poll() is not None or "Traceback" not in workbench.stop()
        finally:
            process.kill()
