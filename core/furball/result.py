"""How a match ended."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec import Struct

CUT_SHORT = ("abandoned", "rules-changed", "failed")  # the reasons of a server, not of the rules
FORFEIT = "forfeit"  # a referee's reason


class Result(Struct, frozen=True, kw_only=True):
    """How a match ended.

    `reason` is "elimination", "objective", "zone" or "turn-limit"; `winner` is None for a draw.
    `fates` has each seat's crew, pilot first: "unhurt", "wounded", "bailed-out", "survived-crash"
    or "killed". A hosted match can also be cut short, with no winner, as "abandoned", "rules-changed"
    or "failed". A refereed one can end by "forfeit".
    """

    winner: str | None
    reason: str
    turns: int
    scores: dict[str, int] = {}
    fates: dict[str, list[str]] = {}


def is_cut_short(result: Result) -> bool:
    """Say whether a server ended the match early, with no winner."""
    return result.reason in CUT_SHORT and result == Result(
        winner=None, reason=result.reason, turns=result.turns
    )


def forfeit_result(view: Mapping[str, Any], forfeited: Collection[str]) -> Result:
    """Return the result when teams forfeit the open turn. `view` is any team's, as plain data.

    Of the other teams still in the fight, the one with most control points wins, or the first of those.
    """
    points = {
        name: team["control_points"]
        for name, team in view["teams"].items()
        if name not in forfeited and not team["out"]
    }
    winner = min(points, key=lambda name: (-points[name], view["teams"][name]["index"]), default=None)
    return Result(winner=winner, reason=FORFEIT, turns=view["turn"] - 1)
