"""The floor: it only posts the prompts in prompts.jsonl, with the standard library."""

import asyncio
import json
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

JOBS = 32
_idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []


def prompts() -> list[dict[str, str]]:
    return list(map(json.loads, Path("prompts.jsonl").read_text(encoding="utf-8").splitlines()))


async def classify(prompt: dict[str, str]) -> str:
    url = urlsplit(os.environ["OPENAI_BASE_URL"])
    reader, writer = _idle.pop() if _idle else await asyncio.open_connection(url.hostname, url.port)
    messages = [{"role": role, "content": prompt[role]} for role in ("system", "user")]
    body = json.dumps({"model": "m", "messages": messages})
    head = f"POST {url.path}/chat/completions HTTP/1.1\r\ncontent-length: {len(body)}\r\n\r\n"
    writer.write((head + body).encode())
    length = re.findall(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[0]
    response = json.loads(await reader.readexactly(int(length)))
    _idle.append((reader, writer))
    return str(json.loads(response["choices"][0]["message"]["content"])["class"])


async def main() -> None:
    queue = iter(prompts())

    async def work() -> None:
        for prompt in queue:
            assert await classify(prompt) == "BUG"

    await asyncio.gather(*(work() for _ in range(JOBS)))


if __name__ == "__main__":
    asyncio.run(main())
