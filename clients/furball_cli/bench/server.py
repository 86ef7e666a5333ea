"""`furball bench server`, `crowd` and `churn`. Each starts its own servers, on loopback."""

import asyncio
import shlex
from typing import Annotated, Literal, get_args

from cyclopts import Parameter, validators

from furball_cli.output import JsonFlag, print_json

MAX_DUELS = 10_000
MIB = 1024 * 1024

Duels = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=MAX_DUELS))]
Matches = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Seconds = Annotated[float, Parameter(validator=validators.Number(gt=0, lte=3600))]
TurnSeconds = Annotated[float, Parameter(validator=validators.Number(gte=0.05, lte=30))]

Case = Literal["seats", "fleets", "tactician", "trained", "furball"]
LABELS = {
    "bare": "bare server",
    "seats": "duel, two people",
    "fleets": "duel, fleets",
    "tactician": "dogfight, 3 tactician",
    "trained": "dogfight, 3 trained",
    "furball": "furball, 15 tactician",
}


def server(
    *,
    duels: Duels = 200,
    seconds: Seconds = 9.0,
    only: tuple[Case, ...] = get_args(Case),
    against: str = "",
    json: JsonFlag = False,
) -> None:
    """Time the server, with its rules, hiding, AI seats and journal, beside one that only pairs orders.

    Parameters
    ----------
    duels
        How many matches are flown at once.
    seconds
        How long to time each figure.
    only
        A case to time. Repeat it for more.
    against
        The `furball` command of another install, whose server is timed in the same run.
    """
    from furball_cli.bench.server_load.throughput import measure_throughput

    totals, others = asyncio.run(measure_throughput(only, duels, seconds, shlex.split(against)))
    rates = {name: total.turns_per_cpu_second for name, total in totals.items()}
    ratios = {name: rates[name] / rates["bare"] for name in rates}
    gains = {name: rates[name] / total.turns_per_cpu_second for name, total in others.items()}
    if json:
        runs = {name: vars(total) for name, total in totals.items()}
        figures = {"turns_per_cpu_second": rates, "ratios": ratios, "ratios_to_other": gains, "runs": runs}
        print_json({"duels": duels, **figures})
        return
    print(f"{'':<22}{'turns a CPU second':>20}{'µs a turn':>11}{'× bare':>8}{'× other' if gains else '':>9}")
    for name, rate in rates.items():
        gain = f"{gains[name]:>9.2f}" if name in gains else ""
        print(f"{LABELS[name]:<22}{rate:>20,}{1e6 / rate:>11,.0f}{ratios[name]:>8.2f}{gain}")


def crowd(
    *, duels: Duels = 2_500, turn_seconds: TurnSeconds = 4.0, seconds: Seconds = 60.0, json: JsonFlag = False
) -> None:
    """Hold many slow duels on one server, a connection a seat, and report its delay and memory.

    Parameters
    ----------
    duels
        How many are flown at once.
    turn_seconds
        The time between a duel's turns.
    seconds
        How long to measure, once all are connected.
    """
    from furball_cli.bench.server_load.crowd import measure_crowd

    report = asyncio.run(measure_crowd(duels, turn_seconds, seconds))
    if json:
        print_json({**report})
        return
    lines = (
        "{connections:,} connections played {turns:,} turns and finished {matches:,} matches.",
        "Last order to delta: median {median_ms:.1f} ms, p99 {p99_ms:.1f} ms, worst {worst_ms:.1f} ms.",
        "Memory: {kib_per_connection:.1f} KiB a connection ({idle_mib:.0f} MiB idle, {peak_mib:.0f} peak).",
        "CPU: {cores_busy:.2f} of a core.",
    )
    print("\n".join(lines).format(**report))


def churn(*, matches: Matches = 50_000, duels: Duels = 200, json: JsonFlag = False) -> None:
    """Play match after match on one server, and report its memory along the way.

    Parameters
    ----------
    matches
        How many to finish.
    duels
        How many are flown at once.
    """
    from furball_cli.bench.server_load.throughput import measure_churn

    readings = asyncio.run(measure_churn(matches, duels))
    if json:
        print_json({"readings": [{"matches": done, "resident_mib": size / MIB} for done, size in readings]})
        return
    print(f"{'matches':>10}{'resident MiB':>14}")
    for done, size in readings:
        print(f"{done:>10,}{size / MIB:>14.1f}")
