"""Lets a test drive an MCP server through the official SDK: one JSON request a line in, one JSON answer a line out.

    bridge.py SERVER [ARGUMENT ...]
"""
import json
import os
import sys

import anyio
from mcp import Client, StdioServerParameters


async def call(client, request):
    progress = []
    with anyio.CancelScope() as scope:

        async def hear(_done, _total, message):
            progress.append(message)
            if request.get("cancel"):
                scope.cancel()

        result = await client.call_tool(request["tool"], request["arguments"], progress_callback=hear)
        return {"progress": progress, **result.model_dump(mode="json", by_alias=True, exclude_none=True)}
    return {"progress": progress}


async def answer(client, request):
    if request is None:
        return (await client.list_tools()).model_dump(mode="json", by_alias=True, exclude_none=True)
    try:
        return await call(client, request)
    except Exception as error:
        return {"error": str(error)}


async def main():
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with Client(server) as client:
        while line := await anyio.to_thread.run_sync(sys.stdin.readline):
            # The requests of one line are all in flight at once.
            requests = json.loads(line)
            answers = [None] * len(requests)

            async def store(index):
                answers[index] = await answer(client, requests[index])

            async with anyio.create_task_group() as group:
                for index in range(len(requests)):
                    group.start_soon(store, index)
            print(json.dumps(answers), flush=True)


anyio.run(main)
