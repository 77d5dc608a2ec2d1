"""Refuses every network address but loopback, in the tests and in each Python that they start."""

import os
import sys

ALLOWED = {"127.0.0.1", "::1", "localhost", None}


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event == "socket.connect" and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if (host.decode() if isinstance(host, bytes) else host) not in ALLOWED:
        raise RuntimeError(f"tests may reach only loopback, not {host}")


if not os.getenv("SKILL_EVAL_TEST_URL"):  # The opt-in test reaches the server that the user names.
    sys.addaudithook(refuse_other_hosts)
