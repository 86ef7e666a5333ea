"""An analysis process. It answers the tasks on its standard input, and ends when that closes."""

import gzip
import os
import sys
import time
import traceback

import msgspec
from msgspec.structs import replace

from furball import Game, Recorder, Replay, ReplayError, load_scenario
from furball.replay.file_format import MAX_LINES, MIB, read_first_lines
from furball_agents.blas import one_blas_thread
from furball_agents.debrief import DebriefJob, debrief_replay, hints
from furball_server.analysis.messages import LENGTH_BYTES, AdvanceDebrief, Answer, FindHints, Task, framed

MAX_UNPACKED_BYTES = 8 * MIB  # a replay is read in one step, and stays in memory at many times this size
NICENESS = 5  # on a core that it shares with the server, it then gets a quarter
TOO_LARGE = "the match is too large for a server to debrief: download it, and run `furball replay debrief`"


def main() -> None:
    tasks, answers, decoder = sys.stdin.buffer, sys.stdout.buffer, msgspec.msgpack.Decoder(Task)
    sys.stdout = sys.stderr
    if sys.platform != "win32":
        os.nice(NICENESS)
    _warm_up()
    answers.write(framed(Answer()))
    answers.flush()
    jobs: dict[str, DebriefJob] = {}  # by match
    while length := tasks.read(LENGTH_BYTES):
        task, started = decoder.decode(tasks.read(int.from_bytes(length))), time.process_time()
        try:
            answer = Answer(hints=hints(task.view)) if isinstance(task, FindHints) else _advance(task, jobs)
        except ReplayError as error:
            answer = Answer(problem=str(error))
        except Exception:
            answer = Answer(failure=traceback.format_exc())
        answer.cpu_seconds = time.process_time() - started
        answers.write(framed(answer))
        answers.flush()


def _warm_up() -> None:
    """Load or compile the rules and the search now, so that no task spends its time limit on them."""
    game = Game(replace(load_scenario("duel"), turn_limit=2), 0)
    recorder = Recorder(game)
    while game.result is None:
        recorder.play({seat: hints(game.view(seat))[0].order for seat in game.awaiting})
    debrief_replay(Replay(recorder.to_bytes()))


def _advance(task: AdvanceDebrief, jobs: dict[str, DebriefJob]) -> Answer:
    """Do a step of a debrief. Its job stays in `jobs` only if there is more to do."""
    if not task.replay and task.match not in jobs:
        return Answer(needs_replay=True)
    if task.replay and read_first_lines(task.replay, MAX_LINES, MAX_UNPACKED_BYTES) is None:
        raise ReplayError(TOO_LARGE)
    job = DebriefJob(Replay(task.replay)) if task.replay else jobs.pop(task.match)
    if debrief := job.advance():
        return Answer(debrief=gzip.compress(debrief.to_json(), mtime=0))
    jobs[task.match] = job
    return Answer(progress=job.progress)


if __name__ == "__main__":
    with one_blas_thread():
        main()
