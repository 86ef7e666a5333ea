"""What every message has in common."""

from typing import Annotated

from msgspec import Meta, Struct

MAX_EXACT_INTEGER = 2**53  # JavaScript rounds integers past this

Word = Annotated[str, Meta(max_length=64)]
RequestId = Annotated[int, Meta(ge=-MAX_EXACT_INTEGER, le=MAX_EXACT_INTEGER)] | Word


class Message(Struct, frozen=True, kw_only=True, omit_defaults=True, tag_field="type"):
    """A map tagged by `type`. A request may carry an `id`, which its one answer repeats."""

    id: RequestId | None = None
