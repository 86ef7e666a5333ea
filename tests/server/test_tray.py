"""Frames that arrive in one round of the loop are answered together, as if one by one."""

import json

from websockets.frames import CONT, TEXT, Frame

from furball_server.tray import SHARE_FRAMES
from tests.server.raw import calling, serving, token
from tests.server.test_durability import silent, stalled


def framed(text, opcode=TEXT, fin=True):
    return Frame(opcode, text.encode(), fin).serialize(mask=True)


async def test_whole_split_and_broken_frames_in_one_read_are_answered_in_order():
    count, frames, expected = 3 * SHARE_FRAMES, [], []
    for number in range(count):
        text = json.dumps({"type": ("list", "hello")[number % 2], "id": number})
        if number % 50 == 45:
            frames += framed(text[:9], fin=False), framed(text[9:], CONT)
        else:
            frames.append(framed("{" if number == 3 else text))
        expected.append(None if number == 3 else number)
    async with serving() as server, calling(server) as caller:
        caller.ws.transport.write(b"".join(frames))
        answers = [await caller.hear("matches", "welcome", "error") for _ in range(count)]
    assert [answer.get("id") for answer in answers] == expected


async def test_an_answer_does_not_wait_for_another_connections_rows_of_the_same_round():
    async with serving() as server, calling(server) as player, calling(server) as other:
        match, elsewhere = await player.duel(), await other.duel()
        with stalled(server):
            await player.order(match, "blue-1")  # sending does not yield, so both are read in one round
            await other.ask("peek", "peeked", match=elsewhere, seat="red-1", token=token("red-1"))
            assert await silent(player)
        await player.hear("accepted")


async def test_the_last_frame_before_a_hang_up_counts():
    async with serving() as server, calling(server) as leaver, calling(server) as other:
        match = await leaver.duel()
        order = await leaver.order(match, "blue-1")
        leaver.ws.transport.close()
        await leaver.ws.wait_closed()
        assert (await other.resume(match, "blue-1"))["order"] == order
