"""How a match ended."""

from msgspec import Struct


class Result(Struct, frozen=True, kw_only=True):
    """`reason` is "elimination", "objective", "zone" or "turn-limit"; `winner` is None for a draw.

    `fates` has each seat's crew, pilot first: "unhurt", "wounded", "bailed-out", "survived-crash"
    or "killed".
    """

    winner: str | None
    reason: str
    turns: int
    scores: dict[str, int] = {}
    fates: dict[str, list[str]] = {}
