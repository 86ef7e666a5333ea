"""Runs tasks in the analysis process, one at a time, with each client's next in its turn."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL, PIPE

import msgspec

from furball import FurballError
from furball_server.analysis.messages import LENGTH_BYTES, Answer, Task, framed
from furball_server.net.accounts import Account
from furball_server.scheduler import FairQueue, Scheduler, Share

WORKER_MODULE = "furball_server.analysis.worker"
MAX_TASK_SECONDS = 600.0  # the first may have to compile
MAX_CHARGE_SECONDS = 0.25  # of one task, so that its asker does not pay for loading or compiling


class AnalysisFailed(FurballError):
    """The analysis process raised an exception, ended or hung."""


class AnalysisProcess:
    """Starts the process when it is first needed, and again after it has failed.

    The client that has used the least of its time goes next. That time also counts on the event loop.
    """

    def __init__(self, scheduler: Scheduler) -> None:
        self.process: asyncio.subprocess.Process | None = None
        self._scheduler = scheduler
        self._queue = FairQueue()
        self._busy = False

    async def run(self, account: Account, make_task: Callable[[], Task | None]) -> Answer | None:
        """Wait for the client's turn, and only then make the task. Return None if there is no longer one."""
        share, loop = account.analysis, asyncio.get_running_loop()
        turn: asyncio.Future[None] = loop.create_future()
        share.jobs.append(partial(_set_unless_cancelled, turn))
        self._enqueue(share)
        self._start_next()
        await turn
        try:
            answer = await self._ask(task) if (task := make_task()) else None
            if answer:
                seconds = min(answer.cpu_seconds, MAX_CHARGE_SECONDS)
                self._queue.charge(share, seconds)
                self._scheduler.charge(account.requests, seconds)
            return answer
        finally:
            self._busy = share.queued = False
            self._enqueue(share)
            loop.call_soon(self._start_next)  # by then the caller has queued its next step

    async def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    def _enqueue(self, share: Share) -> None:
        if share.jobs and not share.queued:
            self._queue.push(share)

    def _start_next(self) -> None:
        if not self._busy:
            self._queue.level_if_idle()
            if self._queue.waiting:
                self._busy = True
                self._queue.pop().jobs.popleft()()

    async def _ask(self, task: Task) -> Answer:
        try:
            if self.process is None or self.process.returncode is not None:
                self.process = await _start_worker()
            tasks, answers = self.process.stdin, self.process.stdout
            assert tasks
            assert answers
            tasks.write(framed(task))
            async with asyncio.timeout(MAX_TASK_SECONDS):
                length = int.from_bytes(await answers.readexactly(LENGTH_BYTES))
                answer = msgspec.msgpack.decode(await answers.readexactly(length), type=Answer)
        except TimeoutError as error:
            await self.stop()
            raise AnalysisFailed(f"the analysis process gave no answer in {MAX_TASK_SECONDS:g} s") from error
        except EOFError as error:
            assert self.process
            status = await self.process.wait()
            raise AnalysisFailed(f"the analysis process ended with status {status}") from error
        except (OSError, msgspec.DecodeError) as error:
            await self.stop()
            raise AnalysisFailed(f"the analysis process gave no answer: {error!r}") from error
        if answer.failure:
            raise AnalysisFailed(answer.failure)
        return answer


def _set_unless_cancelled(turn: asyncio.Future[None]) -> None:
    """Begin a turn. A wait is cancelled only as the server stops, when no later turn matters."""
    if not turn.cancelled():
        turn.set_result(None)


async def _start_worker() -> asyncio.subprocess.Process:
    # With no stderr, its notes on compiling stay off the terminal client's screen.
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", WORKER_MODULE),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
    )
