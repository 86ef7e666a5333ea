"""The golden replays, and helpers that record and edit matches."""

import gzip
import json
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from furball import Game, IllegalOrder, Leg, Recorder
from furball_agents import load_pilot

GOLDEN = Path(__file__).parent / "golden"
DUEL, RAID = GOLDEN / "duel-1.furball", GOLDEN / "raid-1.furball"
RADIO = GOLDEN / "radio-2.furball"
SKETCHED = GOLDEN / "sketched-1.furball"


def armed_order(game, seat, pilot):
    """The pilot's flying, with missiles and an opening strafing run wherever the rules take them."""
    view = game.view(seat)
    order = pilot.order(view)
    extras = [{"missile": kind, "target": enemy} for kind in view.me.missiles for enemy in view.enemies]
    if game.turn == 1:
        dive = [Leg(forward=40, climb=-6)]
        extras += [{"strafe": name, "legs": dive} for name, it in view.ground.items() if it.team != view.team]
    for extra in extras:
        with suppress(IllegalOrder):
            game.check(seat, armed := replace(order, **extra))
            return armed
    return order


def record(scenario, seed, name="pursuit", watch=lambda game: None):
    game = Game(scenario, seed)
    pilots = {seat: load_pilot("pursuit")() for seat in game.seats}
    for seat, pilot in pilots.items():
        pilot.start(seat, game.pilot_seed(seat))
    recorder = Recorder(game, dict.fromkeys(game.seats, name))
    watch(game)
    while game.result is None:
        orders = {seat: armed_order(game, seat, pilots[seat]) for seat in game.awaiting}
        game.step(orders)
        recorder.record(orders)
        watch(game)
    return recorder


def entries_of(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def packed(entries):
    return gzip.compress("".join(json.dumps(entry) + "\n" for entry in entries).encode(), 1)


def edited(path, *place_and_value):
    """The file's bytes with one value changed. The place begins with the entry's number."""
    *way, key, value = place_and_value
    entries = holder = entries_of(path)
    for step in way:
        holder = holder[step]
    holder[key] = value
    return packed(entries)
