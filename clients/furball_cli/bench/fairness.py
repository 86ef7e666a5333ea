"""`furball bench fairness`: flood a real server in every way, and time a bystander's orders."""

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter, validators

from furball_cli.output import JsonFlag, print_json

MISSED_STATUS = 1
TARGET_P99_MS = 100
TARGET_GROWTH_MIB = 150

HEADING = "flood      orders  refused  median ms  p99 ms  worst ms  +MiB  cores"
ROW = (
    "{orders:>7}{refused:>9}{median_ms:>11.1f}{p99_ms:>8.1f}{worst_ms:>10.1f}"
    "{growth_mib:>6.0f}{cores_busy:>7.2f}"
)


def fairness(
    *,
    seconds: Annotated[float, Parameter(validator=validators.Number(gt=0, lte=600))] = 5.0,
    only: Annotated[list[str] | None, Parameter(negative=())] = None,
    json: JsonFlag = False,
) -> None:
    """Flood a server with each request and HTTP route, and time a bystander. Status 1 if a target is missed.

    Parameters
    ----------
    seconds
        How long each flood lasts.
    only
        Run just this flood, such as watch or /replays/. It may be repeated.
    """
    from furball_cli.bench.floods.run import all_floods, measure_floods
    from furball_cli.bench.server_process import BenchError

    floods = all_floods()
    if unknown := [name for name in only or () if name not in floods]:
        raise BenchError(f"no flood is called {unknown[0]!r}: give one of {', '.join(floods)}")
    if not json:
        print(HEADING, flush=True)
    report, missed = {}, []
    for name, figures in measure_floods({name: floods[name] for name in only or floods}, seconds):
        report[name] = asdict(figures)
        if figures.refused or figures.p99_ms > TARGET_P99_MS or figures.growth_mib >= TARGET_GROWTH_MIB:
            missed.append(name)
        if not json:
            print(f"{name:<10}{ROW.format(**report[name])}", flush=True)
    if json:
        print_json({"floods": report, "missed": missed})
    else:
        targets = f"No refusal, p99 within {TARGET_P99_MS} ms, growth under {TARGET_GROWTH_MIB} MiB"
        print(f"{targets}: {'missed by ' + ', '.join(missed) if missed else 'met by every flood'}.")
    if missed:
        raise SystemExit(MISSED_STATUS)
