"""Makes the calls on standard input with the official Python MCP client, and prints their results.

Arguments: the protocol mode, then a URL and a token, or `stdio` and a command.
"""

import asyncio
import json
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client


async def main(mode, target, *rest):
    if target == "stdio":
        server = StdioServerParameters(command=rest[0], args=list(rest[1:]), env=dict(os.environ))
    else:
        http = httpx2.AsyncClient(headers={"Authorization": "Bearer " + rest[0]}, timeout=120, trust_env=False)
        server = streamable_http_client(target, http_client=http)
    async with Client(server, mode=mode) as client:
        tools = (await client.list_tools()).tools
        results = []
        for call in json.load(sys.stdin):
            if "://" in call["name"]:
                results.append({"text": (await client.read_resource(call["name"])).contents[0].text})
                continue
            # The client checks structured content against the tool's output schema.
            result = await client.call_tool(call["name"], call["arguments"])
            results.append({"error": result.is_error, "text": result.content[0].text, "structured": result.structured_content})
    required = {tool.name: tool.input_schema.get("required", []) for tool in tools}
    json.dump({"required": required, "results": results}, sys.stdout)


asyncio.run(main(*sys.argv[1:]))
