"""A fake program: `stub.py SOCKET NAME ARGUMENT...`. The harness has the rules, and answers."""

import _socket  # `socket` would take longer to import than all the rest of a call.
import sys


def main() -> int:
    connection = _socket.socket(_socket.AF_UNIX)
    connection.connect(sys.argv[1])
    connection.sendall(b"\0".join(word.encode(errors="surrogateescape") for word in sys.argv[2:]))
    connection.shutdown(_socket.SHUT_WR)
    answer = b"".join(iter(lambda: connection.recv(65536), b""))
    status, length, printed = answer.split(b" ", 2)
    sys.stdout.buffer.write(printed[: int(length)])
    sys.stdout.flush()
    sys.stderr.buffer.write(printed[int(length) :])
    return int(status)


if __name__ == "__main__":
    sys.exit(main())
