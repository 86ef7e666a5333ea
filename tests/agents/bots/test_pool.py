import psutil
from msgspec.structs import replace

from furball_agents.bots.referee import Referee
from tests.agents.bots.helpers import LONG_LIMITS, bot_spec, duel, process_details


def test_a_bot_stays_alive_between_games_but_never_plays_under_two_reuse_keys():
    with Referee(replace(LONG_LIMITS, sandbox=False)) as referee:  # in the sandbox, pids repeat
        pids = [
            process_details(duel(referee, bot_spec("describe-process 1"), reuse_key=key))["pid"]
            for key in (0, 1, 0, 1)
        ]
    assert pids[0] == pids[2] != pids[1] == pids[3]
    assert not any(map(psutil.pid_exists, pids))


def test_a_bot_that_leaves_after_each_game_makes_no_fault():
    with Referee(LONG_LIMITS) as referee:
        assert [duel(referee, bot_spec("one-game")).faults for _ in range(2)] == [[], []]
