"""The colours and marks that the plot and the tables share."""

from furball.limits import FACINGS
from furball.view import View

DEGREES_PER_FACING = 360 // FACINGS
TEAM_COLOURS = {"blue": "#5fafff", "red": "#ff6b6b", "green": "#5fd75f", "purple": "#d787ff"}
ARROWS = "↑↗↗→↘↘↓↙↙←↖↖"  # by facing
FAINT = "#808080"
GOOD = "#5fd75f"
CAUTION = "#ffd75f"
DANGER = "bold #ff5f5f"


def team_colours(view: View) -> dict[str, str]:
    """Each team's colour. A team named for a colour gets it, and the others take the rest in order."""
    named = {team.lower() for team in view.teams}
    spare = (colour for name, colour in TEAM_COLOURS.items() if name not in named)
    teams = sorted(view.teams, key=lambda team: view.teams[team].index)
    return {team: TEAM_COLOURS.get(team.lower()) or next(spare) for team in teams}
