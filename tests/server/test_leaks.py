"""A server frees all that its matches and connections held."""

import asyncio
import gc
import threading

import psutil
import pytest

from furball.game import straight_on
from furball_server.match.live_match import LiveMatch
from tests.server.sockets import raw_client, running_server, until


class ThreadedPilot:
    """Not instant, so it thinks on a thread."""

    def order(self, view):
        return straight_on(view)


async def leave_by_every_exit(server):
    # The watcher never reads. With a full queue, its closing handshake would wait ten seconds.
    async with raw_client(server) as player, raw_client(server, max_queue=None) as watcher:
        await player.ask("create", "created", turn_seconds=0)  # never started
        match = await player.duel(["blue-1"], fill="threaded")
        await watcher.ask("watch", "snapshot", match=match)
        await player.play_out(match, ["blue-1"])
        await player.ask("leave", "left", match=await player.duel(["blue-1"], turn_seconds=0))
        await player.duel([])  # pilots alone
        await player.duel(turn_seconds=0.05)  # left to its clock
        await player.duel(turn_seconds=0)  # abandoned
        player.ws.transport.abort()


@pytest.fixture
def frozen_heap():
    """Keep what is already there out of the counts. To search all of it each time would take seconds."""
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


def resources_held():
    gc.collect()
    process = psutil.Process()
    return {
        "matches": sum(type(thing) is LiveMatch for thing in gc.get_objects()),
        "tasks": len(asyncio.all_tasks()),
        "timers": sum(not timer.cancelled() for timer in asyncio.get_running_loop()._scheduled),
        "threads": threading.active_count(),
        "descriptors": process.num_fds(),
    }


async def back_to(baseline):
    """Wait, as long as `until` does, for every count to fall to its baseline."""
    deadline = asyncio.get_running_loop().time() + 20
    while grown := {name: count for name, count in resources_held().items() if count > baseline[name]}:
        assert asyncio.get_running_loop().time() < deadline, (grown, baseline)
        await asyncio.sleep(0.1)


@pytest.mark.slow
async def test_after_churn_through_every_exit_nothing_is_left_behind(frozen_heap):
    without_a_server = resources_held()
    async with running_server(
        pilots={"threaded": ThreadedPilot}, default_pilot="random", idle_seconds=0.05
    ) as server:
        runtime, baseline = server.runtime, resources_held()
        await asyncio.gather(*(leave_by_every_exit(server) for _ in range(3)))
        await until(
            lambda: not (runtime.lobby.matches or runtime.connections or runtime.writer.waiting_bytes)
        )
        await back_to(baseline)
        journal = runtime.journal
        assert not (
            runtime.clock.timers
            or runtime.ai_seats.runners
            or journal.live_match_table.live_ids
            or journal.archive.uncommitted
        )
    await back_to(without_a_server)
