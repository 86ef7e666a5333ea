"""Records that are reused from call to call, one set to a thread."""

import threading

from furball.convert.record_bytes import memory_of
from furball.limits import MAX_AIRCRAFT
from furball.rules import state
from furball.rules.entry_points import PreviewRecord
from furball.rules.event_log import LOG_CAPACITY
from furball.rules.held_fire import WEAPONS, HeldFire
from furball.rules.record import new_records
from furball.turn_output import EncodedEvent

NO_LOG = new_records(state.Event, 0)


class ScratchRecords(threading.local):
    def __init__(self) -> None:
        self.seen = new_records(state.Battle, 1)
        self.seen_memory = memory_of(self.seen)
        self.orders = new_records(state.Order, MAX_AIRCRAFT)
        self.orders_memory = memory_of(self.orders)
        self.previews = new_records(PreviewRecord, 1)
        self.held_fire = new_records(HeldFire, WEAPONS)
        self.log = new_records(state.Event, LOG_CAPACITY)
        self.log_memory = memory_of(self.log)
        # The last turn whose events were read. If each game kept its own, an idle duel would hold 6 KB more.
        self.events_header: object = None
        self.events: list[EncodedEvent] = []


SCRATCH = ScratchRecords()
