"""`furball bench crash`: kill -9 a real server under load, and count what it forgets."""

import asyncio
from typing import Annotated

from cyclopts import Parameter, validators

from furball_cli.output import JsonFlag, print_json

FAULTS_STATUS = 1
CHECKS = ("kills", "resumes", "pending_orders", "clocks", "orders", "views", "replays")


def crash(
    *,
    kills: Annotated[int, Parameter(validator=validators.Number(gte=1))] = 50,
    matches: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=500))] = 100,
    seed: int = 0,
    json: JsonFlag = False,
) -> None:
    """Kill a server at random moments, and check all that it had told its players. Status 1 if any is undone.

    Parameters
    ----------
    kills
        How often the server is killed.
    matches
        How many duels are being played at each kill.
    seed
        For the moments of the kills, and the players' orders.
    """
    from furball_cli.bench.crash_test.audit import FAULTS
    from furball_cli.bench.crash_test.run import run_kills

    report = asyncio.run(run_kills(kills, matches, seed))
    checked = {name: report.checks[name] for name in CHECKS}
    faults = {name: report.faults[name] for name in FAULTS}
    if json:
        print_json({"checked": checked, "faults": faults, "examples": report.examples})
    else:
        print(f"Checked: {_counts(checked)}.", f"Faults: {_counts(faults)}.", *report.examples, sep="\n")
    if report.faults:
        raise SystemExit(FAULTS_STATUS)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())
