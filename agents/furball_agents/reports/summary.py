"""What a tournament hands over to be rated and reported. Its size does not grow with the games played."""

from msgspec import Struct

from furball import Scenario
from furball_agents.ratings import Pairs


class Contender(Struct, kw_only=True):
    """An entrant that plays."""

    pilot: str  # as it was typed
    name: str  # unique in the tournament
    digest: str = ""  # of its files
    faults: dict[str, int] = {}  # a count for each kind
    forfeits: int = 0


class Broken(Struct, kw_only=True):
    """An entrant that could not be loaded or built, and so played no games."""

    pilot: str
    error: str


class Pairing(Struct, kw_only=True):
    """Two contenders in one scenario. All three are indices into the summary's lists."""

    first: int
    second: int
    scenario: int
    pairs: Pairs  # from the side of `first`
    reasons: dict[str, int] = {}  # games, by how they ended


class Trouble(Struct, kw_only=True):
    """One contender's faults in one game."""

    contender: int
    faults: list[str]  # each in words
    stderr: str = ""


class SampleGame(Struct, kw_only=True):
    """A game that the report lists."""

    id: str  # what the user types to get its replay
    scenario: int
    sides: list[int]  # the contenders, in the order of their teams
    winner: int | None  # a contender
    reason: str
    turns: int
    troubles: list[Trouble] = []


class Summary(Struct, kw_only=True):
    scenarios: list[Scenario]
    contenders: list[Contender]
    pairings: list[Pairing]
    broken: list[Broken] = []
    samples: list[SampleGame] = []  # a few hundred at most
    seed: str = ""  # text, since JavaScript rounds large integers
    games_planned: int = 0  # more than were played, if the tournament is unfinished
    replay_command: str = ""  # shown to the reader, such as "furball tournament replay results GAME"
