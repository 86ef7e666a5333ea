"""How a match ended."""

from msgspec import Struct

CUT_SHORT = ("abandoned", "rules-changed", "failed")  # the reasons of a server, not of the rules


class Result(Struct, frozen=True, kw_only=True):
    """`reason` is "elimination", "objective", "zone" or "turn-limit"; `winner` is None for a draw.

    `fates` has each seat's crew, pilot first: "unhurt", "wounded", "bailed-out", "survived-crash"
    or "killed". A hosted match can also be cut short, with no winner, as "abandoned", "rules-changed"
    or "failed".
    """

    winner: str | None
    reason: str
    turns: int
    scores: dict[str, int] = {}
    fates: dict[str, list[str]] = {}


def is_cut_short(result: Result) -> bool:
    return result.reason in CUT_SHORT and result == Result(
        winner=None, reason=result.reason, turns=result.turns
    )
