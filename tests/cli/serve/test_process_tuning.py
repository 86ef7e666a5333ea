import asyncio
import gc
import weakref

from furball_cli.serve import process_tuning


class Cycle:
    def __init__(self):
        self.itself = self


async def one_heap_check():
    for _ in range(process_tuning.YOUNG_ROUNDS + 1):
        await asyncio.sleep(0)


async def test_young_cycles_go_at_once_and_old_ones_when_the_heap_has_doubled(monkeypatch):
    blocks = 1_000
    monkeypatch.setattr(process_tuning, "YOUNG_SECONDS", 0)
    monkeypatch.setattr(process_tuning.sys, "getallocatedblocks", lambda: blocks)
    collector = asyncio.create_task(process_tuning.collect_garbage_periodically())
    await one_heap_check()
    kept = Cycle()
    young, old = weakref.ref(Cycle()), weakref.ref(kept)
    await one_heap_check()
    del kept
    await one_heap_check()
    assert not young()
    assert old()
    blocks = 2_001
    await one_heap_check()
    assert not old()
    collector.cancel()
    await asyncio.wait([collector])
    assert gc.isenabled()
