"""The official Python client, driven by lines of JSON.

Usage: TOKEN=... agent.py ENDPOINT [--tasks]
It prints its revision, then answers each `{"name", "arguments"}` with what that call gave.
A call that becomes a task says so first. Without a token it signs in, and says what URL to open.
"""

import json
import os
import sys
from typing import Any

import anyio
import httpx2
from mcp import Client
from mcp.client.oauth import BearerAuth, BrowserAuth
from mcp.client.streamable_http import streamable_http_client

from tasks import Tasks


def say(message: dict[str, Any]) -> None:
    print(json.dumps(message), flush=True)


async def ask_to_open(url: str) -> None:
    say({"open": url})


async def call(client: Client, request: dict[str, Any]) -> dict[str, Any]:
    steps: list[float] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        steps.append(progress)

    result = await client.call_tool(**request, progress_callback=note)
    return {
        "result": result.model_dump(mode="json", by_alias=True, exclude_unset=True),
        "progress": steps,
    }


async def main(endpoint: str, flags: list[str]) -> None:
    tasks = Tasks(on_created=lambda created: say({"task": created.status}))
    extensions = [tasks] if "--tasks" in flags else []
    token = os.environ["TOKEN"]
    auth = BearerAuth(token) if token else BrowserAuth("Python client", open_url=ask_to_open)
    async with (
        httpx2.AsyncClient(auth=auth, timeout=60) as http,
        Client(streamable_http_client(endpoint, http_client=http), extensions=extensions) as client,
    ):
        say({"revision": client.protocol_version})
        async for line in anyio.wrap_file(sys.stdin):
            say(await call(client, json.loads(line)))


anyio.run(main, sys.argv[1], sys.argv[2:])
