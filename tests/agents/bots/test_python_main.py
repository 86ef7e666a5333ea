import psutil
import pytest

from furball import PilotError
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.referee import Referee
from tests.agents.bots.helpers import LONG_LIMITS, duel, faults, one_duel

PILOT = """
import os
from furball import Game, Leg, Order, preview

class Ace:
    def order(self, view):
        print('{"type": "order", "turn": %d, "order": {}}' % view.turn)
        os.write(1, b"from a library")
        order = Order(legs=[Leg(forward=view.me.min_speed)])
        ahead = Game.from_view(view, seed=1)
        ahead.step(dict.fromkeys(ahead.awaiting, order))
        print(os.getpid(), preview(view, order).speed, ahead.turn - view.turn)
        return order
"""


@pytest.mark.slow
def test_a_python_pilot_prints_previews_and_plays_forward_in_its_own_process(tmp_path):
    (tmp_path / "ace.py").write_text(PILOT)
    report = one_duel(f"{tmp_path}/ace.py:Ace")
    pid, speed, turns_ahead = report.stderr["blue-1"].splitlines()[-1].removeprefix("from a library").split()
    assert (report.faults, speed, turns_ahead) == ([], "22", "1")
    assert int(pid) != psutil.Process().pid


@pytest.mark.slow
def test_a_broken_python_pilot_is_explained(tmp_path):
    (tmp_path / "typo.py").write_text("import nothing_of_the_kind")
    (tmp_path / "raiser.py").write_text("class P:\n    def order(self, view):\n        return 1 / 0")
    with Referee(LONG_LIMITS) as referee:
        with pytest.raises(PilotError, match=r"nothing_of_the_kind.*line 1"):
            referee.check_starts(load_entrant(f"{tmp_path}/typo.py"))
        report = duel(referee, f"{tmp_path}/raiser.py")
    assert faults(report)[0] == ("blue-1", 1, "crash")
    assert "ZeroDivisionError" in report.faults[0].message
