"""Times new uploads in a contest whose bots are playing."""

import random
import time

from furball_cli.bench.contest_load.site import Report, Site, bot_zip, new_site, wait_for
from furball_cli.bench.server_process import BenchError

WANTED_ELO = 60
MAX_BLUNDER_CHANCE = 0.5
HANG_TURNS = (1, 6)  # in its trial, and too late for its trial
ENDLESS_BUILDS = ("while true; do true; done", "sleep 1000")


def time_uploads(bots: int, rounds: int, workers: int) -> Report:
    dice = random.Random(0)

    def quick_bot() -> bytes:
        return bot_zip(dice.random() * MAX_BLUNDER_CHANCE)

    hanging = [bot_zip(0, hang_turn=turn) for turn in HANG_TURNS]
    hanging += [bot_zip(0, build=build) for build in ENDLESS_BUILDS]
    with new_site(bots + len(hanging), workers=workers) as site, site.served():
        field, others, started = site.entrants[:bots], site.entrants[bots:], time.monotonic()
        for entrant in field:
            site.upload(entrant, quick_bot())
        wait_for("the first trials", lambda: not site.contest.status().uploads_waiting)
        first = {"last_trial_seconds": _since(started)}
        wait_for(
            "the first ratings", lambda: all(site.contest.queries.version(one, 1).rating for one in field)
        )
        report = {"the field at once": first | {"last_rating_seconds": _since(started)}}
        for case, zips in (("alone", []), ("beside hangs", hanging)):
            for entrant, data in zip(others, zips, strict=False):
                site.upload(entrant, data)
            timed = [_time_upload(site, dice.choice(field), quick_bot()) for _ in range(rounds)]
            report[f"{case}, at worst"] = {name: max(one[name] for one in timed) for name in timed[0]}
    return report


def _time_upload(site: Site, entrant: int, data: bytes) -> dict[str, float]:
    started = time.monotonic()
    number = site.upload(entrant, data)
    wait_for("a trial", lambda: site.version(entrant, number)["settled"])
    trial_seconds = _since(started)
    if (version := site.version(entrant, number))["state"] != "playing":
        raise BenchError(f"a quick bot failed its trial: {version['log']}")

    def is_rated() -> bool:
        found = site.version(entrant, number)["rating"]
        return bool(found) and all(abs(end - found["rating"]) <= WANTED_ELO for end in found["interval"])

    wait_for(f"a rating within {WANTED_ELO}", is_rated)
    games = site.version(entrant, number)["games"]
    return {"trial_seconds": trial_seconds, f"within_{WANTED_ELO}_seconds": _since(started), "games": games}


def _since(started: float) -> float:
    return round(time.monotonic() - started, 1)
