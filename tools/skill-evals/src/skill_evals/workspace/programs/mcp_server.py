"""A fake MCP server: `mcp_server.py SOCKET NAME TOOLS.json`.

The harness has the rules, and answers.
"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server


async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
    tools = json.loads(Path(sys.argv[3]).read_text(encoding="utf-8"))
    return types.ListToolsResult(tools=[types.Tool(**tool) for tool in tools])


async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    reader, writer = await asyncio.open_unix_connection(sys.argv[1])
    writer.write(b"\0" + json.dumps([sys.argv[2], params.name, params.arguments or {}]).encode())
    writer.write_eof()
    status, _, text = (await reader.read()).decode().split(" ", 2)
    writer.close()
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], is_error=status != "0")


async def main() -> None:
    server = Server(sys.argv[2], on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


if __name__ == "__main__":
    asyncio.run(main())
