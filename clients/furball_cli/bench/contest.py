"""`furball bench contest`: measure a real `furball contest serve` over loopback."""

from collections.abc import Mapping
from typing import Annotated

from cyclopts import App, Parameter, validators

from furball_cli.output import JsonFlag, print_json

FAULTS_STATUS = 1

Entrants = Annotated[int, Parameter(validator=validators.Number(gte=2, lte=490))]
Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]

app = App(name="contest", help="Measure a hosted contest: its uploads, its crashes, a cluster and its pages.")


@app.command
def uploads(*, bots: Entrants = 30, rounds: Count = 2, workers: Count = 2, json: JsonFlag = False) -> None:
    """Time new uploads to their trials and to ratings within 60, alone and beside bots and builds that hang.

    Parameters
    ----------
    bots
        The number of quick bots that are playing.
    rounds
        The number of uploads that are timed in each case.
    workers
        How many processes play.
    """
    from furball_cli.bench.contest_load.uploads import time_uploads

    _show(time_uploads(bots, rounds, workers), json)


@app.command
def crash(*, kills: Count = 50, seed: int = 0, json: JsonFlag = False) -> None:
    """Kill a contest at random moments, and check all that it had acknowledged. Status 1 if any is undone.

    Parameters
    ----------
    kills
        How often it is killed. The last fifth fall after the deadline.
    seed
        For the moments of the kills.
    """
    from furball_cli.bench.contest_load.crashes import run_kills

    _show(run_kills(kills, seed), json)


@app.command
def cluster(*, bots: Entrants = 8, json: JsonFlag = False) -> None:
    """Run a contest on a local Dask cluster that loses a worker in the season and another in the final.

    The status is 1 if a game is lost or counted twice.

    Parameters
    ----------
    bots
        The number of entrants.
    """
    from furball_cli.bench.contest_load.crashes import run_on_cluster

    _show(run_on_cluster(bots), json)


@app.command
def pages(*, entrants: Entrants = 300, games: Count = 1_000_000, json: JsonFlag = False) -> None:
    """Time each page of a large contest, while it builds its bots and plays.

    Parameters
    ----------
    entrants
        Each has five versions.
    games
        About how many are stored. Up to half are a final's.
    """
    from furball_cli.bench.contest_load.pages import time_pages

    _show(time_pages(entrants, games), json)


def _show(report: Mapping[str, Mapping[str, float]], json: bool) -> None:
    if json:
        print_json(dict(report))
    else:
        for group, figures in report.items():
            print(
                f"{group}: "
                + ", ".join(f"{name.replace('_', ' ')} {value:,}" for name, value in figures.items())
            )
    if any(report.get("faults", {}).values()):
        raise SystemExit(FAULTS_STATUS)
