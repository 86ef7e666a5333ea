import json
import sys

import pytest

from furball_cli import main
from furball_cli.bench.crash_test.audit import CrashReport, MatchAudit
from furball_cli.bench.crash_test.run import run_kills

# At a restart it forgets a match, half the last turns and every pending order, and its clock has run on.
CARELESS = """
import sys
from furball_cli import main
from furball_server.journal.store import Journal

def open_carelessly(self, *arguments, open_journal=Journal.__init__):
    open_journal(self, *arguments)
    for match in self.live_matches:
        match.orders.clear()
    for match in self.live_matches[::2]:
        del match.entries[max(1, len(match.entries) - 1) :]
    self.live_matches, self.clock = self.live_matches[1:], self.clock + 5

Journal.__init__ = open_carelessly
sys.exit(main())
"""


@pytest.mark.slow
def test_a_few_kills_undo_nothing(capsys):
    assert main(["bench", "crash", "--kills", "3", "--matches", "20", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["checked"]["kills"] == 3 and all(report["checked"].values())
    assert not any(report["faults"].values())


@pytest.mark.slow
async def test_a_server_that_forgets_is_found_out():
    report = await run_kills(1, 30, seed=0, command=[sys.executable, "-c", CARELESS])
    assert set(report.faults) >= {"lost_matches", "lost_orders", "changed_turns", "shrunk_clocks"}


def test_a_replay_that_does_not_verify_is_a_fault():
    audit = MatchAudit(CrashReport(), ("blue-1",))
    audit.check_replay(b"not a replay")
    assert audit.report.faults == {"bad_replays": 1}
