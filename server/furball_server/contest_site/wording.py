"""How the site's pages word times, ratings and states."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import NamedTuple

from furball.text import printable
from furball_agents.contest import FinalRank, VersionState
from furball_agents.ratings import GameCounts, Rating
from furball_agents.tournament.report.text import plural

MAX_NAMED_RIVALS = 3
SPANS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))
STATES = {
    VersionState.WAITING: "waiting for its trial",
    VersionState.ON_TRIAL: "on trial",
    VersionState.FAILED: "failed its trial",
    VersionState.SKIPPED: "skipped for a later upload",
    VersionState.PLAYING: "playing",
    VersionState.RETIRED: "replaced",
}


class Times(NamedTuple):
    """Writes times in the contest's zone."""

    zone: tzinfo
    now: datetime

    def short(self, time: datetime) -> str:
        local = time.astimezone(self.zone)
        return f"{local.day} {local:%b %H:%M}"

    def full(self, time: datetime) -> str:
        """Such as "Mon 1 Mar 2027, 17:00 CET (UTC+01:00)"."""
        local = time.astimezone(self.zone)
        return f"{local:%a} {local.day} {local:%b %Y, %H:%M} {self.zone_at(time)}"

    def zone_at(self, time: datetime) -> str:
        local = time.astimezone(self.zone)
        digits, name = f"{local:%z}", local.tzname() or ""
        offset = f"UTC{digits[:3]}:{digits[3:5]}"
        return name if name == "UTC" else f"{name} ({offset})" if name.isalpha() else offset

    def relative(self, time: datetime) -> str:
        """Such as "in 3 days". It rounds down, so that nobody counts on more time than there is."""
        seconds = (time - self.now).total_seconds()
        unit, length = next((span for span in SPANS if abs(seconds) >= 2 * span[1]), SPANS[-1])
        span = plural(int(abs(seconds) // length), unit)
        return f"in {span}" if seconds > 0 else f"{span} ago"

    def form_value(self, time: datetime | None) -> str:
        return f"{time.astimezone(self.zone):%Y-%m-%dT%H:%M}" if time else ""


def rating(estimate: Rating | None) -> str:
    return f"{estimate.rating:.0f}" if estimate else "–"


def interval(estimate: Rating | None) -> str:
    return "{:.0f} to {:.0f}".format(*estimate.interval) if estimate and estimate.interval else ""


def record(games: GameCounts) -> str:
    return f"{games.wins:,} / {games.draws:,} / {games.losses:,}"


def rivals_in_doubt(row: FinalRank, by_entrant: Mapping[int, FinalRank]) -> str:
    """Name those whom an entrant is too close to, or give their number and ranks if they are many."""
    rivals = row.too_close_to
    if len(rivals) <= MAX_NAMED_RIVALS:
        return printable(", ".join(by_entrant[rival].name for rival in rivals))
    return f"{len(rivals)} others, ranked {by_entrant[rivals[0]].rank} to {by_entrant[rivals[-1]].rank}"


def sentence(message: str) -> str:
    """Give an error's message a capital and a full stop."""
    return message[:1].upper() + message[1:] + ("" if message.endswith((".", "?")) else ".")
