"""Arbitrary frames and bytes on a real socket disturb nothing."""

import asyncio
import json

import msgpack
from hypothesis import given
from hypothesis import strategies as st

from furball.protocol.codec import REQUEST_TYPES
from tests.server.sockets import open_socket, raw_client, running_server, until

SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text(max_size=8)

VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4
)

FIELDS = sorted({name for kind in REQUEST_TYPES.values() for name in kind.__struct_fields__})

MESSAGES = st.builds(
    lambda kind, fields: {"type": kind} | fields,
    st.sampled_from(sorted(REQUEST_TYPES)),
    st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=3),
)

FRAMES = (
    st.binary(max_size=40)
    | st.text(max_size=20)
    | MESSAGES.map(json.dumps)
    | MESSAGES.map(msgpack.packb)
    | st.builds(lambda frame, cut: frame[:cut], MESSAGES.map(msgpack.packb), st.integers(0, 20))
)


async def test_arbitrary_bytes_never_raise_past_the_handler_or_disturb_a_match(capfd):
    loop, log_lines = asyncio.get_running_loop(), []

    async def send(frames, noise):
        for codec, encode in (("json", json.dumps), ("msgpack", msgpack.packb)):
            async with (
                open_socket(server.url, subprotocols=[f"furball.v1.{codec}"]) as ws,
                asyncio.timeout(20),
            ):
                for frame in [*frames, encode({"type": "list", "id": "the-last-one"})]:
                    await ws.send(frame)
                while b"the-last-one" not in (answer := await ws.recv(decode=False)):
                    assert b"internal" not in answer
                ws.transport.write(noise)  # no frame at all
                ws.transport.close()

    @given(st.lists(FRAMES, max_size=6), st.binary(max_size=20))
    def check(frames, noise):
        asyncio.run_coroutine_threadsafe(send(frames, noise), loop).result()

    async with running_server(log=True, on_log=lambda what, fields: log_lines.append(fields)) as server:
        async with raw_client(server) as player:
            match = await player.duel()
            await asyncio.to_thread(check)
            await player.play_out(match)
        await until(lambda: not server.runtime.connections)
    assert log_lines and not any("exc_info" in fields for fields in log_lines)
    assert "handler failed" not in capfd.readouterr().err
