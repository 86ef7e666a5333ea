"""The dice: keyed for each turn by SipHash-2-4, and the same on every machine."""

import numpy as np

from furball import Game, load_scenario
from furball.convert.record_bytes import secret_records
from furball.jit import entry_point
from furball.rules import state
from furball.rules.dice import draw, siphash
from furball.rules.record import Array, new_records
from tests.core.rules.staged_match import FOE, ME, Match, crowd, fly, ground, plane


@entry_point
def hash_of(secrets: Array[state.DiceSecret], message: np.uint64) -> np.uint64:
    return siphash(secrets[0], message)


@entry_point
def draw_from(streams: Array[state.DiceStream]) -> np.uint64:
    return draw(streams[0])


def test_siphash_gives_the_published_vector():
    message = np.uint64(int.from_bytes(bytes(range(8)), "little"))
    digest = int(hash_of(secret_records(bytes(range(16))), message))
    assert digest.to_bytes(8, "little").hex() == "6224939a79f5f593"


def test_a_stream_gives_the_published_splitmix64_sequence():
    streams = new_records(state.DiceStream, 1)
    streams["state"] = 1234567
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [int(draw_from(streams)) for _ in expected] == expected


def test_each_turn_and_each_aircraft_has_dice_of_its_own():
    match = crowd()
    turns = [tuple(event.roll.value for event in match.play().of("initiative")) for _ in range(6)]
    assert len(set(turns)) == 6
    assert len(set(zip(*turns, strict=True))) == 13


def test_jitter_spreads_each_start_evenly_up_to_its_distance():
    offsets = set()
    for seed in range(40):
        view = Match([plane(count=15, spacing_m=0)], [plane()], jitter_m=1, seed=seed).view("blue")
        offsets |= {round(100 * at) for one in view.aircraft.values() for at in (one.x_m, one.y_m)}
    assert (min(offsets), max(offsets)) == (-100, 100)


def test_a_seed_keeps_its_dice_because_stored_matches_depend_on_them():
    game = Game(load_scenario("duel"), seed=1)
    assert game.secret.hex() == "2ac1c6f89e4181fb9f49411b8ec279ee"
    match = Match(
        [plane(), ground("soldier", y=100)], [plane(y=100, level=10)], jitter_m=50, visibility=0, seed=1
    )
    rolls = [event.roll.value for event in match.events + match.play(fly(59, 1), fly(59, 1)) if event.roll]
    assert (rolls, match[ME].x_m, match.game.pilot_seed(FOE)) == (
        [5, 4, 4, 4, 4, 6, 1, 6, 3, 4, 6, 8],
        115.46,
        278157952,
    )
