"""Debriefs and hints from a real server and its analysis processes."""

import asyncio
import gzip
import json
import sqlite3
from contextlib import closing

import pytest
from websockets.headers import build_authorization_basic

from furball import Replay
from furball.debrief import Debrief
from furball.protocol import Refusal
from furball_agents.debrief import debrief_replay, hints
from furball_clients import connect
from furball_server.analysis import analyst, process
from furball_server.analysis.messages import Answer, framed
from furball_server.http import debriefs
from furball_server.journal.archive_tables import expiry_statement
from furball_server.journal.data_folder import JOURNAL_FILE
from tests.server.sockets import ask, finished_match, http_get, open_socket, running_server, until

pytestmark = pytest.mark.usefixtures("no_hint_deadline")

RIGHT, WRONG = ({"Authorization": build_authorization_basic("", word)} for word in ("pw", "no"))
WORKER_START = f"import os, sys, time\ndef answer(): os.write(1, {framed(Answer())!r})\n"


async def lone_seat(client, scenario="duel"):
    created = await client.create(scenario, fill="tactician")
    seat = await client.join(created.match)
    await client.start(created)
    return seat


async def get_debrief(server, match, **headers):
    while (answer := await http_get(server.port, f"/debriefs/{match}", **headers)).status == 202:
        assert 0 <= json.loads(answer.body)["progress"] < 1
    return answer


def execute(data, *statement):
    with closing(sqlite3.connect(data / JOURNAL_FILE)) as database, database:
        return database.execute(*statement).fetchall()


async def test_a_debrief_is_guarded_like_its_replay():
    async with running_server(guesses_per_minute=2) as server, open_socket(server.url) as ws:
        live = (await ask(ws, "create", password="pw"))["match"]
        over = await finished_match(ws, password="pw")
        asked = [(live, {}), (live, RIGHT), (over, {}), ("1-none", {}), ("2-other", {})]
        asked += [(over, WRONG), (over, WRONG), (over, RIGHT)]
        statuses = [(await get_debrief(server, match, **headers)).status for match, headers in asked]
        assert statuses == [401, 409, 401, 404, 421, 401, 401, 429]
        assert server.runtime.analyst.debrief_process.process is None


@pytest.mark.slow
async def test_a_debrief_is_worked_out_once_kept_mended_and_deleted_with_its_replay(tmp_path, monkeypatch):
    started, start = [], analyst.DebriefWork
    async with running_server(data=tmp_path) as server, open_socket(server.url) as ws:
        match = await finished_match(ws, password="pw")
        monkeypatch.setattr(analyst, "DebriefWork", lambda account: started.append(account) or start(account))
        answers = await asyncio.gather(*(get_debrief(server, match, **RIGHT) for _ in range(5)))
        [body], [account] = {answer.body for answer in answers}, started
        assert account.debriefs.used_seconds > 0
        assert Debrief.from_json(body) == debrief_replay(Replay(server.runtime.lobby.replay(match, "pw")))
        await until(lambda: not server.runtime.analyst.debriefs)
        worker = server.runtime.analyst.debrief_process.process
    assert worker.returncode is not None

    async with running_server(data=tmp_path) as server:
        assert (
            gzip.decompress((await get_debrief(server, match, Accept_Encoding="gzip", **RIGHT)).body) == body
        )
        assert (await get_debrief(server, match)).status == 401
        assert len(started) == 1
        for damage in ("debrief = 'x'", "format = 0"):
            execute(tmp_path, f"UPDATE debriefs SET {damage}")
            assert server.runtime.journal.archive.debrief(match) is None
        assert (await get_debrief(server, match, **RIGHT)).body == body
        await until(lambda: not server.runtime.analyst.debriefs)
        assert server.runtime.journal.archive.debrief(match)
    execute(tmp_path, *expiry_statement([1]))
    assert execute(tmp_path, "SELECT * FROM debriefs") == []


@pytest.mark.slow
async def test_a_replay_under_other_rules_says_why_and_a_process_that_dies_is_replaced(tmp_path):
    async with running_server(data=tmp_path) as server, open_socket(server.url) as ws:
        match = await finished_match(ws)
        lines = gzip.decompress(server.runtime.lobby.replay(match, None))
        old = gzip.compress(lines.replace(b'"rules_version":', b'"rules_version":9', 1))
        execute(tmp_path, "UPDATE finished SET replay = ?", [old])
        answer = await get_debrief(server, match)
        assert (answer.status, b"rules version 9" in answer.body) == (422, True)

        (first := server.runtime.analyst.debrief_process.process).kill()
        await first.wait()
        assert (await get_debrief(server, await finished_match(ws))).status == 200


@pytest.mark.slow
async def test_a_server_gives_the_hints_of_the_seats_view():
    async with running_server() as server, connect(server.url) as client:
        seat = await lone_seat(client, "dogfight")
        assert await seat.hints() == hints(seat.view)


@pytest.mark.slow
async def test_a_debrief_outlives_the_process_that_began_it_and_is_not_stored_on_a_full_disk(monkeypatch):
    async with running_server() as server, open_socket(server.url) as ws:
        match, runtime = await finished_match(ws), server.runtime
        analysis, steps = runtime.analyst.debrief_process, []
        run = analysis.run

        async def run_and_end_the_first_process(*task):
            steps.append(await run(*task))
            if len(steps) == 1:
                await analysis.stop()
            return steps[-1]

        monkeypatch.setattr(analysis, "run", run_and_end_the_first_process)
        monkeypatch.setattr(runtime.journal.archive, "is_low_on_space", lambda: True)
        answer = await get_debrief(server, match)
        assert Debrief.from_json(answer.body) == debrief_replay(Replay(runtime.lobby.replay(match, None)))
        assert await runtime.wait_until_committed(match)
        assert runtime.journal.archive.debrief(match) is None


@pytest.fixture
def use_worker(tmp_path, monkeypatch):
    """Replace the analysis processes' program."""

    def use(code):
        (tmp_path / "broken_worker.py").write_text(WORKER_START + code)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        monkeypatch.setattr(process, "WORKER_MODULE", "broken_worker")

    return use


@pytest.mark.parametrize(
    ("code", "start_seconds", "why"),
    [
        ("sys.exit(3)", 60, "ended with status 3"),
        ("time.sleep(600)", 0.01, "silent for 0.01 s"),
        ("answer(); time.sleep(600)", 60, "silent for 0.05 s"),
        ("answer(); os.close(1); time.sleep(600)", 60, "silent for 0.05 s"),
    ],
)
async def test_a_process_that_ends_or_hangs_fails_its_task_and_the_log_says_how(
    use_worker, monkeypatch, code, start_seconds, why
):
    use_worker(code)
    monkeypatch.setattr(process, "COMPILE_SECONDS", start_seconds)
    monkeypatch.setattr(analyst, "HUNG_STEP_SECONDS", 0.05)
    lines = []
    async with (
        running_server(on_log=lambda *line: lines.append(line)) as server,
        open_socket(server.url) as ws,
    ):
        assert (await get_debrief(server, await finished_match(ws))).status == 500
        await until(lambda: why in str(lines))
        assert server.runtime.analyst.debrief_process.process is None


async def test_a_hung_debrief_holds_up_no_hint(use_worker, monkeypatch):
    use_worker("answer()\nif b'FindHints' in os.read(0, 1 << 20): answer()\ntime.sleep(600)")
    monkeypatch.setattr(debriefs, "WAIT_SECONDS", 0)
    async with running_server() as server, open_socket(server.url) as ws, connect(server.url) as client:
        assert (await http_get(server.port, f"/debriefs/{(match := await finished_match(ws))}")).status == 202
        assert await (await lone_seat(client)).hints() == []
        assert server.runtime.analyst.debriefs[match].outcome is None


async def test_a_hung_hint_fails_and_its_process_is_ended(use_worker, monkeypatch):
    use_worker("answer(); time.sleep(600)")
    monkeypatch.setattr(analyst, "HUNG_HINT_SECONDS", 0.05)
    async with running_server() as server, connect(server.url) as client:
        with pytest.raises(Refusal, match="failed to work that out"):
            await (await lone_seat(client)).hints()
        assert server.runtime.analyst.hint_process.process is None
