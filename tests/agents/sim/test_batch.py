from collections import Counter

import pytest

from furball import load_scenario
from furball.convert.record_bytes import secret_records
from furball.dice_secret import secret_from_seed
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.batch import MatchBatch
from furball_agents.sim.lineups import LEARNER_PILOT, LineupPool, SeatPilot, SeatPool, fixed_lineup
from furball_agents.sim.run_match import play_scripted

DUEL, DOGFIGHT = load_scenario("duel"), load_scenario("dogfight")
SECRETS = [secret_from_seed(seed) for seed in range(1000)]
PURSUIT, RANDOM = (SeatPilot(name, script=ScriptId[name]) for name in ("PURSUIT", "RANDOM"))


def started(pools, count, width):
    batch = MatchBatch(pools, count, width=width)
    batch.slots["next_secret"], batch.slots["is_due"] = secret_records(b"".join(SECRETS[:count])), True
    assert batch.advance(0, count, 0) == 0
    return batch


def test_a_match_stops_for_its_learners_and_one_without_any_plays_to_its_end():
    three = fixed_lineup(DOGFIGHT, [LEARNER_PILOT, PURSUIT, LEARNER_PILOT, LEARNER_PILOT])
    batch = started([fixed_lineup(DUEL, [PURSUIT] * 2), three], 12, 4)
    alone = play_scripted(DUEL, [PURSUIT.script] * 2, SECRETS[:12])
    assert 0 < batch.running.sum() < 12
    for slot, rows, ending in zip(batch.slots, batch.learners.reshape(12, 4), alone, strict=True):
        assert rows["seat"].tolist() == ([0, 2, 3, -1] if slot["running"] else [-1] * 4)
        assert slot["running"] or slot["ending"] == ending


def test_pilots_are_drawn_by_weight_and_seats_of_one_draw_go_together():
    pool = SeatPool([PURSUIT, LEARNER_PILOT, RANDOM], [3, 0, 1])
    seats = [SeatPool([LEARNER_PILOT]), pool._replace(draw=2), pool, pool]
    batch = started([LineupPool("it", DOGFIGHT, seats)], 1000, 4)
    drawn = Counter(tuple(batch.table.pilots[n] for n in slot["pilots"][1:4]) for slot in batch.slots)
    shares = {PURSUIT: 0.75, RANDOM: 0.25}
    expected = {(own, enemy, enemy): 1000 * shares[own] * shares[enemy] for own in shares for enemy in shares}
    assert drawn == pytest.approx(expected, abs=40)


def test_lineups_of_the_wrong_size_never_reach_the_kernel():
    with pytest.raises(ValueError, match="a pilot for each of its 4 seats"):
        MatchBatch([fixed_lineup(DOGFIGHT, [PURSUIT] * 2)], 1)
    with pytest.raises(Exception, match="needs 2 learners in a match"):
        MatchBatch([fixed_lineup(DUEL, [LEARNER_PILOT] * 2)], 1, width=1)
