"""`furball bench debrief`: how true and how quick debriefs and hints are, on fresh matches."""

import multiprocessing
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Annotated, Any, Literal

import numpy as np
from cyclopts import Parameter, validators

from furball_cli.output import JsonFlag, print_json

Part = Literal["calibration", "errors", "blunders", "hints", "times"]
Positive = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Figures = dict[str, Any]

Z_95 = 1.96
MOST_TIMED_MATCHES = 100


def debrief(
    *,
    only: list[Part] | None = None,
    matches: Positive = 200,
    workers: Positive = 1,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] | None = None,
    json: JsonFlag = False,
) -> None:
    """Measure debriefs and hints on fresh duels and dogfights among the built-in pilots.

    Parameters
    ----------
    only
        Run only this part; it can be repeated. `errors` also gives the dice luck.
    matches
        How many matches each part plays; `times` plays 100 at most.
    workers
        How many processes play.
    seed
        The first match's seed; a new one by default.
    """
    from furball_cli.bench import debrief_trials as trials

    parts: dict[Part, tuple[Callable[[int], Any], Callable[[list[Any]], Figures]]] = {
        "calibration": (trials.play_itself, _calibration),
        "errors": (trials.grade_seat, _errors),
        "blunders": (trials.plant_blunder, _blunders),
        "hints": (trials.follow_hints, _hints),
        "times": (trials.time_debrief, _times),
    }
    first = secrets.randbits(32) if seed is None else seed
    report: Figures = {"seed": first, "matches": matches}
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        for part in only or parts:
            trial, summarize = parts[part]
            count = min(matches, MOST_TIMED_MATCHES) if part == "times" else matches
            report[part] = summarize(list(pool.map(trial, range(first, first + count))))
    if json:
        print_json(report)
    else:
        _print(report)


def _calibration(matches: list[Any]) -> Figures:
    """Compare chances with the scores that followed, for all pilots together and for each."""
    from furball_agents.debrief.calibration import calibrate, stored_coefficients

    groups: dict[str, list[Any]] = {"all pilots": []}
    for match in matches:
        chances = calibrate(match.odds, match.stages, stored_coefficients())
        for name in ("all pilots", match.pilot):
            groups.setdefault(name, []).append((chances, match.scores - chances))
    return {f"score less chance, {name}": _tenths(group) for name, group in groups.items()}


def _tenths(matches: list[Any]) -> Figures:
    """Return the mean gap in each tenth over a half. Those under it mirror them, as the other team's."""
    figures = {}
    for low in range(50, 100, 10):
        within = [
            gaps[(low < 100 * chances) & (100 * chances <= low + 10)].tolist() for chances, gaps in matches
        ]
        if any(within):
            figures[f"{low}-{low + 10}%"] = _mean_of_matches(within)
    return figures


def _errors(seats: list[Any]) -> Figures:
    return {
        "error for each order": _by_pilot([(seat.pilot, seat.errors) for seat in seats]),
        "the same, in open positions": _by_pilot([(seat.pilot, seat.open_errors) for seat in seats]),
        "dice luck for each match": _mean([seat.dice for seat in seats]),
    }


def _hints(scores: list[float]) -> Figures:
    return {"first hint's score": _mean(scores)}


def _times(matches: list[tuple[str, float]]) -> Figures:
    figures = {}
    for scenario in sorted(dict(matches)):
        times = [seconds for name, seconds in matches if name == scenario]
        figures[f"CPU seconds, {scenario}"] = {
            "median": round(float(np.median(times)), 2),
            "most": round(max(times), 2),
        }
    return figures


def _by_pilot(seats: list[tuple[str, list[float]]]) -> Figures:
    """Return each pilot's mean error, the largest first."""
    pilots = dict.fromkeys(pilot for pilot, _ in seats)
    means = {pilot: _mean_of_matches([errors for name, errors in seats if name == pilot]) for pilot in pilots}
    return dict(sorted(means.items(), key=lambda item: -item[1]["points"]))


def _blunders(matches: list[Any]) -> Figures:
    planted = [match for match in matches if match]
    groups = {"all kinds": planted} | {
        kind: [one for one in planted if one.kind == kind] for kind in sorted({one.kind for one in planted})
    }
    return {name: _marks(group) for name, group in groups.items() if group}


def _marks(planted: list[Any]) -> Figures:
    figures = {
        "marked": _mean([one.is_marked for one in planted]),
        "score that it cost": _mean([one.cost for one in planted]),
        "error": _mean([one.error for one in planted]),
    }
    if missed := [one.error for one in planted if not one.is_marked]:
        figures["error, of those not marked"] = _mean(missed)
    return figures


def _mean(samples: Sequence[float]) -> Figures:
    return _mean_of_matches([[sample] for sample in samples])


def _mean_of_matches(matches: Sequence[Sequence[float]]) -> Figures:
    """Return the mean of all samples and its 95% margin, in points. One match's are not independent."""
    totals, sizes = np.array([sum(one) for one in matches], float), np.array([len(one) for one in matches])
    mean = totals.sum() / sizes.sum()
    margin = Z_95 * np.linalg.norm(totals - mean * sizes) / sizes.sum()
    return {"points": round(100 * mean, 2), "margin": round(100 * margin, 2), "samples": int(sizes.sum())}


def _print(figures: Figures, indent: str = "") -> None:
    for name, value in figures.items():
        if not isinstance(value, dict):
            print(f"{indent + name:<36}{value:>10}")
        elif "points" in value:
            print(f"{indent + name:<36}" + "{points:>10.2f} ± {margin:<6.2f} of {samples:,}".format(**value))
        else:
            print(indent + name)
            _print(value, indent + "  ")
