"""Records that are reused from call to call, one set to a thread."""

import threading

from furball.convert.record_bytes import memory_of
from furball.limits import MAX_AIRCRAFT
from furball.rules import state
from furball.rules.entry_points import PreviewRecord
from furball.rules.event_log import LOG_CAPACITY
from furball.rules.held_fire import WEAPONS, HeldFire
from furball.rules.record import new_records

NO_LOG = new_records(state.Event, 0)


class ScratchRecords(threading.local):
    def __init__(self) -> None:
        self.seen = new_records(state.Battle, 2)  # a censored battle, and the one that a patch starts from
        self.orders = new_records(state.Order, MAX_AIRCRAFT)
        self.orders_memory = memory_of(self.orders)
        self.previews = new_records(PreviewRecord, 1)
        self.held_fire = new_records(HeldFire, WEAPONS)
        self.log = new_records(state.Event, LOG_CAPACITY)
        self._log_memory = memory_of(self.log)

    def copy_log(self, count: int) -> bytearray:
        """Copy the first events of the log."""
        return bytearray(self._log_memory[: count * self.log.itemsize])


SCRATCH = ScratchRecords()
