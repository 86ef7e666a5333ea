"""The answer to "is my change better?", as data and in plain words."""

from msgspec import Struct

from furball_agents.ratings import Pairs, Question, rate
from furball_agents.ratings.sequential import Verdict
from furball_agents.reports.report import ScenarioVersion
from furball_agents.reports.words import counted

COMPARISON_FORMAT = 1


class Lead(Struct, frozen=True):
    """The new pilot's rating less the old one's."""

    elo: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, pairs: Pairs) -> "Lead":
        new = rate({("new", "old"): pairs}, anchors={"old": 0.0})["new"]
        assert new.interval
        return cls(new.rating, new.interval)


class Comparison(Struct, kw_only=True):
    """Counts are from the new pilot's side."""

    format: int = COMPARISON_FORMAT
    rules_version: int
    scenarios: list[ScenarioVersion]
    seed: str
    new: str
    old: str
    question: Question
    verdict: Verdict
    llr: float
    bounds: tuple[float, float]
    lead: Lead
    games: int
    wins: int
    draws: int
    losses: int
    pairs: Pairs
    faults: dict[str, int]  # of "new" and "old"


def describe_comparison(found: Comparison) -> list[str]:
    """The verdict, then what lies behind it."""
    question, (low, high), score = found.question, found.lead.interval, found.pairs.games.score or 0
    lines = [
        _verdict(found),
        f"lead: {found.lead.elo:+z.0f} Elo (95% interval {low:+z.0f} to {high:+z.0f}), scoring {score:.1%}",
        f"{found.games:,} games: {found.wins:,} won, {found.draws:,} drawn, {found.losses:,} lost",
        f"test: {question.elo0:g} against {question.elo1:g} Elo; log-likelihood ratio {found.llr:+z.2f}",
        f"seed: {found.seed}",
    ]
    if found.pairs.total == found.pairs.win_and_loss + found.pairs.two_draws:
        lines.append("Every pair was tied. Do the two fly alike, or does the side decide this scenario?")
    for pilot, faults in (found.new, found.faults["new"]), (found.old, found.faults["old"]):
        if faults:
            lines.append(f"{pilot} made {counted(faults, 'fault')}; `furball bot check` says why.")
    return lines


def _verdict(found: Comparison) -> str:
    new, old, elo0, elo1 = found.new, found.old, found.question.elo0, found.question.elo1
    if found.verdict == "undecided":
        return f"Undecided: {found.games:,} games did not settle it. Raise --max-games."
    if found.verdict == "better":
        if elo0 < 0:
            return f"Yes: {new} is no more than {-elo0:g} Elo worse than {old}."
        return f"Yes: {new} is better than {old}{f' by more than {elo0:g} Elo' if elo0 else ''}."
    if elo1 <= 0:
        return f"No: {new} is worse than {old}{f' by more than {-elo1:g} Elo' if elo1 else ''}."
    if max(found.lead.interval) < 0:
        return f"No: {new} is worse than {old}."
    return f"No: {new} is not {elo1:g} Elo better than {old}."
