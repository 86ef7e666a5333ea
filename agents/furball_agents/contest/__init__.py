"""A hosted contest, without its web site: entrants upload bots, which are tried, played and rated.

`contest` ties the parts together. `uploads` stores each zip file, and the `trial_queue` has it built and
tried. `games` runs a tournament's workers on the `schedule`, and stores the `results`. `scoring` rates the
`field` and ranks the final, with the `fitter`. `queries` reads it all for the pages.
"""

from furball_agents.contest.backup import back_up
from furball_agents.contest.contest import Contest
from furball_agents.contest.model import (
    ContestEntrant,
    ContestError,
    ContestStatus,
    Final,
    FinalRank,
    GamePage,
    GameSide,
    GameSummary,
    NotFoundError,
    Outcome,
    Phase,
    RatingPoint,
    RefusalKind,
    RivalRecord,
    Standing,
    UploadRefusedError,
    Version,
    VersionState,
)
from furball_agents.contest.queries import Queries
from furball_agents.contest.terms import default_folder

__all__ = [
    "Contest",
    "ContestEntrant",
    "ContestError",
    "ContestStatus",
    "Final",
    "FinalRank",
    "GamePage",
    "GameSide",
    "GameSummary",
    "NotFoundError",
    "Outcome",
    "Phase",
    "Queries",
    "RatingPoint",
    "RefusalKind",
    "RivalRecord",
    "Standing",
    "UploadRefusedError",
    "Version",
    "VersionState",
    "back_up",
    "default_folder",
]
