"""Real servers on loopback, and raw clients of them."""

import asyncio
import json
import socket
import sys
from contextlib import asynccontextmanager
from subprocess import PIPE
from typing import NamedTuple

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from furball_server import Settings, running


class Answer(NamedTuple):
    status: int
    head: str
    body: bytes


def serving(**settings):
    return running(Settings(**{"port": 0, "seed": 1, "log": False, "turn_seconds": 0} | settings))


def dial(url, *, forwarded=None, **options):
    headers = {"X-Forwarded-For": forwarded} if forwarded else {}
    return connect(url, proxy=None, additional_headers=headers, **options)


def dial_as(port, name, **options):
    """As if DNS gave 127.0.0.1 for the name. Nothing is looked up."""
    return dial(f"ws://{name}:{port}/ws", sock=socket.create_connection(("127.0.0.1", port)), **options)


async def turned_away(dialling):
    with pytest.raises(InvalidStatus) as refused:
        await dialling
    return refused.value.response


async def ask(ws, kind, **fields):
    await ws.send(json.dumps({"type": kind, "id": "asked"} | fields))
    return await until(ws, lambda message: message.get("id") == "asked")


async def until(ws, wanted):
    async with asyncio.timeout(60):
        while not wanted(message := json.loads(await ws.recv())):
            pass
    return message


async def finished_match(ws, **terms):
    created = await ask(ws, "create", scenario="duel", fill="pursuit", **terms)
    await ask(ws, "watch", match=created["match"], **terms)
    await ws.send(json.dumps({"type": "start", "match": created["match"], "token": created["token"]}))
    await until(ws, lambda message: message["type"] == "result")
    return created["match"]


async def get(port, path, method="GET", **headers):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    headers = {"Host": f"127.0.0.1:{port}", "Connection": "close"} | headers
    lines = [f"{method} {path} HTTP/1.1", *(f"{key.replace('_', '-')}: {headers[key]}" for key in headers)]
    writer.write("\r\n".join([*lines, "", ""]).encode())
    head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    return Answer(int(head.split()[1]), head.decode(), body)


@asynccontextmanager
async def process(*command, **options):
    started = await asyncio.create_subprocess_exec(*map(str, command), stdout=PIPE, **options)
    try:
        yield started
    finally:
        if started.returncode is None:
            started.kill()
        await started.wait()


def serve_command(*flags, **options):
    return process(sys.executable, "-m", "furball_cli", "serve", "--port", "0", *flags, **options)


async def url_of(started):
    return (await started.stdout.readline()).decode().split()[-1]
