"""Calls the compiled writers for one scenario, and hands back their bytes."""

import threading
from functools import cached_property, lru_cache
from typing import Any

import msgspec
from msgspec import Raw

from furball.convert.record_bytes import RecordReader, memory_of, sparse_record
from furball.convert.scratch import SCRATCH
from furball.convert.unit_index import UnitIndex
from furball.serialize.build_layout import Encoding, build_layout
from furball.serialize.events import write_events
from furball.serialize.views import write_view
from furball.serialize.writer import Writer

BUFFER_AT = RecordReader(Writer).offset_of("buffer")


class Buffer(threading.local):
    def __init__(self) -> None:
        self.writers = sparse_record(Writer)
        self.memory = memory_of(self.writers)[BUFFER_AT:]


BUFFER = Buffer()


class Serializer:
    """Serializes one scenario's battles in one encoding."""

    def __init__(self, units: UnitIndex, encoding: Encoding) -> None:
        self._layouts, self._constants = build_layout(units.names, encoding), units.constant_view_data
        self._codec = getattr(msgspec, encoding)

    def changing_part(self, battles: Any, team: int, is_patch: bool) -> bytes:
        """Return what `write_view` writes: a patch, or the fields of a view that change from turn to turn."""
        size = write_view(BUFFER.writers, self._layouts, battles, SCRATCH.seen, team, is_patch)
        return BUFFER.memory[:size].tobytes()

    def view_fields(self, battles: Any, team: int) -> dict[str, Raw]:
        """Return a view as a map of its encoded fields, to which a caller may add."""
        changing: dict[str, Raw] = self._split_map(self.changing_part(battles, team, False))
        return self._encoded_constants | changing

    def events(self, battles: Any, log: Any, audience: int, with_audiences: bool) -> bytes:
        """Return what `write_events` writes."""
        size = write_events(BUFFER.writers, self._layouts, battles, log, audience, with_audiences)
        return BUFFER.memory[:size].tobytes()

    @cached_property
    def _split_map(self) -> Any:
        return self._codec.Decoder(dict[str, Raw]).decode

    @cached_property
    def _encoded_constants(self) -> dict[str, Raw]:
        return {name: Raw(self._codec.encode(value)) for name, value in self._constants.items()}


serializer_for = lru_cache(maxsize=128)(Serializer)
