"""`furball scenario`: scenarios and their record sheets."""

from cyclopts import App

from furball import Scenario, load_scenario, scenario_names
from furball.plain_data import to_plain
from furball_cli.output import JsonFlag, print_json

app = App(name="scenario", help="List, check and show scenarios.")


@app.command(name="list")
def list_scenarios(*, json: JsonFlag = False) -> None:
    """List the built-in scenarios."""
    scenarios = {name: load_scenario(name) for name in scenario_names()}
    if json:
        print_json({"scenarios": {name: _summary(scenario) for name, scenario in scenarios.items()}})
        return
    width = max(map(len, scenarios))
    for name, scenario in scenarios.items():
        print(f"{name:{width}}  {_sides(scenario):7}  {scenario.description}")


@app.command
def check(scenario: str, *, json: JsonFlag = False) -> None:
    """Say whether a scenario can be played, and if not, where it is wrong.

    Parameters
    ----------
    scenario
        A built-in name or a TOML file.
    """
    loaded = load_scenario(scenario)
    if json:
        print_json(_summary(loaded))
    else:
        ground = sum(len(team.ground_units) for team in loaded.teams)
        print(f"{loaded.name} is ready to play. Aircraft: {_sides(loaded)}. Ground units: {ground}.")


@app.command
def show(scenario: str, *, json: JsonFlag = False) -> None:
    """Print a scenario's record sheets, with each aircraft's Gs and blackout risk.

    Parameters
    ----------
    scenario
        A built-in name or a TOML file.
    """
    loaded = load_scenario(scenario)

    from furball_cli.commands.scenario_text import scenario_lines
    from furball_cli.commands.speed_tables import speed_tables

    sheets = speed_tables(loaded)
    if json:
        print_json({"scenario": to_plain(loaded), "sheets": to_plain(sheets)})
    else:
        print(*scenario_lines(loaded, sheets), sep="\n")


def _sides(scenario: Scenario) -> str:
    return "v".join(str(len(team.seats)) for team in scenario.teams)


def _summary(scenario: Scenario) -> dict[str, object]:
    teams = {team.name: {"seats": team.seats, "ground": team.ground_units} for team in scenario.teams}
    return {"name": scenario.name, "description": scenario.description, "teams": teams}
