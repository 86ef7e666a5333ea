import asyncio
import gc
import weakref

from furball_cli import tuning


class Cycle:
    def __init__(self):
        self.itself = self


async def test_old_cycles_are_collected_once_the_heap_has_doubled(monkeypatch):
    blocks, thresholds = 1_000, gc.get_threshold()
    monkeypatch.setattr(tuning, "HEAP_CHECK_SECONDS", 0)
    monkeypatch.setattr(tuning.sys, "getallocatedblocks", lambda: blocks)
    collector = asyncio.create_task(tuning.collect_sparingly())
    try:
        await asyncio.sleep(0)
        cycle = Cycle()
        gc.collect(1)  # which makes it old
        garbage = weakref.ref(cycle)
        del cycle
        await asyncio.sleep(0)
        assert garbage()
        blocks = 2_001
        await asyncio.sleep(0)
        assert not garbage()
    finally:
        collector.cancel()
        gc.unfreeze()
        gc.set_threshold(*thresholds)
