"""Random matches with random legal orders of every kind."""

import hashlib
import random

import msgspec

from furball import Game, Leg, Order
from furball.command import KINDS
from furball.scenario.load import builtin_cards
from tests.core.rules.staged_match import card, ground, guns, missile, plane, scenario

# Frail, and armed at short range, so that the rarer rules come up.
BRAWLER = card(hp=60, crew=3, flares=3, missiles={"dart": 4}, guns=[guns(4, "cannon", 40), guns(arc=[1, 12])])
DART = missile(seeker="infrared", speed=60, fuel_turns=2, damage_d6=4)


def random_scenario(rng):
    cards = builtin_cards()

    def place():
        return {"x": rng.randint(-400, 400), "y": rng.randint(-400, 400), "objective": rng.random() < 0.05}

    def aircraft():
        kind = BRAWLER if rng.random() < 0.3 else rng.choice(sorted(cards.aircraft))
        level, facing = rng.randint(8, 40), rng.randrange(12)
        return plane(kind, rng.choice(sorted(cards.crew)), level=level, facing=facing, **place())

    def column():
        cover = rng.choice([0, 0, 4, "full"])
        return ground(rng.choice(sorted(cards.ground)), count=rng.randint(1, 4), cover=cover, **place())

    teams = [
        [aircraft() for _ in range(rng.randint(1, 4))] + [column() for _ in range(rng.randint(0, 2))]
        for _ in range(rng.randint(2, 4))
    ]
    return scenario(
        *teams,
        missiles={"dart": DART},
        turn_limit=12,
        arena_radius_m=2500,
        visibility=rng.choice([-3, 0, 0, 2]),
        jitter_m=rng.choice([0, 100]),
        speed_armour=rng.choice(["speed-bonus", "per-25-mph"]),
        zone=rng.choice([None, {"radius_m": 400, "floor": 0, "ceiling": 30}]),
    )


def random_legs(view, points, rng):
    me = view.me
    ceiling = view.cards.aircraft[me.card].ceiling or 10_000
    steps, headroom, up = rng.choice([0, 1, 2, 2, 3, 6]), ceiling - me.level, rng.random() < 0.5
    budget = rng.choice([points, rng.randint(0, points), *[min(points, me.min_speed + 12)] * 5])
    cuts = sorted(rng.randint(0, budget) for _ in range(rng.choice([0, 0, 1, 2, 5])))
    legs = []
    for start, end in zip([0, *cuts], [*cuts, budget], strict=True):
        turn = rng.randint(0, min(steps, (end - start) // (2 if me.min_speed else 1)))
        vertical = rng.randint(0, max(min(3, end - start - 2 * turn, headroom), 0))
        climb = vertical if up else -max(2 * vertical - rng.randint(0, 1), 0)
        legs.append(Leg(end - start - turn - vertical, rng.choice([turn, -turn]), climb))
        steps, headroom = steps - turn, headroom - vertical
    return legs


def random_order(view, rng):
    """Legal by the rules as written, with no help from `Game.check`."""
    me, extra = view.me, rng.choice([0, 0, 0, 1, 2, 4])
    flight = {"legs": random_legs(view, me.points + extra, rng), "maneuver_points": extra}
    flight["bail_out"] = rng.random() < 0.02
    if rng.random() < 0.2:
        return Order(**flight, defensive=True, flare=me.flares > 0 and rng.random() < 0.7)
    strafe = rng.choice([None, *view.ground]) if rng.random() < 0.4 else None
    return Order(
        **flight,
        bursts=3 if strafe else rng.choice([None, None, 0, 1, 2]),
        target=rng.choice([None, None, "red-1", "nobody", *view.enemies]),
        open_fire_m=rng.choice([None, None, 0, 300, 1_000_000]),
        aim=rng.choice([None, None, "engine", "crew"]),
        strafe=strafe,
        missile=rng.choice([None, *(name for name, left in me.missiles.items() if left)]),
    )


def give_random_commands(game, rng):
    """Give up to three legal commands. Yield after each."""
    for _ in range(rng.randint(0, 3) if game.result is None else 0):
        view = game.view(rng.choice(game.seats))
        flying = [seat for seat, one in view.aircraft.items() if one.team == view.team and not one.lost]
        if view.seat in flying and len(flying) > 1:
            flying.remove(view.seat)
            enemies = [team for team in game.scenario.teams if team.name != view.team]
            targets = [unit for team in enemies for unit in (*team.seats, *team.ground_units)]
            kind = rng.choice([*KINDS, "attack"])
            target = rng.choice(targets) if kind == "attack" else None
            yield game.command(view.seat, kind, rng.choice([None, *flying]), target)


def turns(seed, chosen=None, most=12):
    """The game at set-up and after each turn."""
    rng = random.Random(seed)
    game = Game(chosen or random_scenario(rng), seed)
    yield game
    while game.result is None and game.turn <= most:
        game.step({seat: random_order(game.view(seat), rng) for seat in game.awaiting})
        yield game


def sent_to(game, team):
    """The bytes that a team would be sent."""
    return msgspec.msgpack.encode([game.view_data(team), game.event_data(team)])


def digest(seed):
    """Of everything that anyone is told in one random match."""
    told = hashlib.sha256()
    for game in turns(seed):
        told.update(b"".join(sent_to(game, team) for team in game.teams) + repr(game.result).encode())
    return told.hexdigest()
