"""The result of `furball compare`, as data and in words."""

from msgspec import Struct

from furball_agents.ratings import GamePairCounts, Hypotheses, rate
from furball_agents.ratings.confidence_sequence import UNBOUNDED_ELO, lead_interval
from furball_agents.ratings.sequential import Verdict
from furball_agents.tournament.report.model import ScenarioVersion
from furball_agents.tournament.report.text import plural

COMPARISON_FORMAT = 1


class EloLead(Struct, frozen=True):
    """The new pilot's rating minus the old one's, with a 95% interval that allows for the test's stop."""

    elo: float
    interval: tuple[float, float]

    @classmethod
    def of(cls, pairs: GamePairCounts) -> "EloLead":
        new = rate({("new", "old"): pairs}, anchors={"old": 0.0}, resamples=0)["new"]
        return cls(new.rating, lead_interval(pairs))

    def describe(self) -> str:
        low, high = self.interval
        ends = f"{low:+z.0f} to {high:+z.0f}"
        if high >= UNBOUNDED_ELO:
            ends = f"{low:+z.0f} or more" if low > -UNBOUNDED_ELO else "unbounded"
        elif low <= -UNBOUNDED_ELO:
            ends = f"{high:+z.0f} or less"
        return f"{self.elo:+z.0f} Elo (95% interval {ends})"


class Comparison(Struct, kw_only=True):
    """What `furball compare --json` prints. The counts are from the new pilot's side."""

    format: int = COMPARISON_FORMAT
    rules_version: int
    scenarios: list[ScenarioVersion]
    seed: str
    new: str
    old: str
    question: Hypotheses
    verdict: Verdict
    llr: float
    bounds: tuple[float, float]
    lead: EloLead
    games: int
    wins: int
    draws: int
    losses: int
    pairs: GamePairCounts
    faults: dict[str, int]  # with the keys "new" and "old"


def describe_comparison(result: Comparison) -> list[str]:
    """The verdict, and then the figures behind it, as lines."""
    question, score = result.question, result.pairs.games.score or 0
    lines = [
        _describe_verdict(result),
        f"lead: {result.lead.describe()}, scoring {score:.1%}",
        f"{result.games:,} games: {result.wins:,} won, {result.draws:,} drawn, {result.losses:,} lost",
        f"test: {question.elo0:g} against {question.elo1:g} Elo; log-likelihood ratio {result.llr:+z.2f}",
        f"seed: {result.seed}",
    ]
    if result.pairs.total == result.pairs.win_and_loss + result.pairs.two_draws:
        lines.append("Every pair was tied. Do the two fly alike, or does the side decide this scenario?")
    for pilot, faults in (result.new, result.faults["new"]), (result.old, result.faults["old"]):
        if faults:
            lines.append(f"{pilot} made {plural(faults, 'fault')}; `furball bot check` says why.")
    return lines


def _describe_verdict(result: Comparison) -> str:
    new, old, elo0, elo1 = result.new, result.old, result.question.elo0, result.question.elo1
    if result.verdict == "undecided":
        return f"Undecided: {result.games:,} games did not settle it. Raise --max-games."
    if result.verdict == "better":
        if elo0 < 0:
            return f"Yes: {new} is no more than {-elo0:g} Elo worse than {old}."
        return f"Yes: {new} is better than {old}{f' by more than {elo0:g} Elo' if elo0 else ''}."
    if elo1 <= 0:
        return f"No: {new} is worse than {old}{f' by more than {-elo1:g} Elo' if elo1 else ''}."
    if max(result.lead.interval) < 0:
        return f"No: {new} is worse than {old}."
    return f"No: {new} is not {elo1:g} Elo better than {old}."
