"""`furball bench debrief`: how true and how quick debriefs and hints are, on fresh matches."""

import multiprocessing
import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Annotated, Any, Literal

import numpy as np
from cyclopts import Parameter, validators

from furball_cli.output import JsonFlag, print_json

Part = Literal["calibration", "errors", "blunders", "hints"]
Positive = Annotated[int, Parameter(validator=validators.Number(gte=1))]
Figures = dict[str, Any]

Z_95 = 1.96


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
        Run only this part; it can be repeated. `errors` also gives the dice luck and the time.
    matches
        How many matches each part plays.
    workers
        How many processes play.
    seed
        The first match's seed; a new one by default.
    """
    from furball_cli.bench import debrief_trials as trials

    parts: dict[Part, tuple[Callable[[int], Any], Callable[[list[Any]], Figures]]] = {
        "calibration": (trials.predict_match, _calibration),
        "errors": (trials.debrief_match, _errors),
        "blunders": (trials.plant_blunder, _blunders),
        "hints": (trials.follow_hints, lambda scores: {"first hint's score": _mean(scores)}),
    }
    first = secrets.randbits(32) if seed is None else seed
    report: Figures = {"seed": first, "matches": matches}
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        for part in only or parts:
            trial, summarize = parts[part]
            report[part] = summarize(list(pool.map(trial, range(first, first + matches))))
    if json:
        print_json(report)
    else:
        _print(report)


def _calibration(matches: list[Any]) -> Figures:
    """Compare chances with the scores that followed, for each pilot and for several together."""
    groups = {"all pilots": matches, "all but random": [one for one in matches if one.pilot != "random"]}
    for match in matches:
        groups.setdefault(match.pilot, []).append(match)
    return {f"score less chance, {name}": _tenths(group) for name, group in groups.items()}


def _tenths(matches: list[Any]) -> Figures:
    """Return the mean gap in each tenth over a half. Those under it mirror them, as the other team's."""
    figures = {}
    for low in range(50, 100, 10):
        gaps = [
            [score - chance for chance, score in match.chances if low < 100 * chance <= low + 10]
            for match in matches
        ]
        if any(gaps):
            figures[f"{low}-{low + 10}%"] = _mean_of_matches(gaps)
    return figures


def _errors(matches: list[Any]) -> Figures:
    sides = [side for match in matches for side in match.sides]
    seconds = {}
    for scenario in sorted({match.scenario for match in matches}):
        times = [match.seconds for match in matches if match.scenario == scenario]
        seconds[scenario] = {"median": round(float(np.median(times)), 2), "most": round(max(times), 2)}
    return {
        "error for each order": _by_pilot([(side.pilot, side.errors) for side in sides]),
        "the same, in open positions": _by_pilot([(side.pilot, side.open_errors) for side in sides]),
        "dice luck for each match": _mean([match.dice for match in matches]),
        "CPU seconds": seconds,
    }


def _by_pilot(sides: list[tuple[str, list[float]]]) -> Figures:
    """Return each pilot's mean error, the largest first."""
    pilots = dict.fromkeys(pilot for pilot, _ in sides)
    means = {pilot: _mean_of_matches([errors for name, errors in sides if name == pilot]) for pilot in pilots}
    return dict(sorted(means.items(), key=lambda item: -item[1]["points"]))


def _blunders(matches: list[Any]) -> Figures:
    planted = [match for match in matches if match]
    return {
        kind: {
            "marked": _mean([match.is_marked for match in planted if match.kind == kind]),
            "score that it cost": _mean([match.cost for match in planted if match.kind == kind]),
        }
        for kind in sorted({match.kind for match in planted})
    }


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
