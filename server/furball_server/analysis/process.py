"""Runs tasks in an analysis process, one at a time, with each client's next in its turn."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL, PIPE

import msgspec

from furball import FurballError
from furball_server.analysis.messages import LENGTH_BYTES, Answer, Task, framed
from furball_server.match.live_match import COMPILE_SECONDS
from furball_server.net.accounts import Account
from furball_server.scheduler import FairQueue, Scheduler, Share

WORKER_MODULE = "furball_server.analysis.worker"


class AnalysisFailed(FurballError):
    """The analysis process raised an exception, ended or hung."""


class AnalysisProcess:
    """Starts the process when it is first needed, and again after it has failed.

    The client that has used the least of its time goes next. That time also counts on the event loop.
    """

    def __init__(
        self, scheduler: Scheduler, share_of: Callable[[Account], Share], task_seconds: float
    ) -> None:
        self.process: asyncio.subprocess.Process | None = None
        self._scheduler = scheduler
        self._share_of = share_of
        self._task_seconds = task_seconds
        self._queue = FairQueue()
        self._busy = False

    async def run(self, account: Account, make_task: Callable[[], Task | None]) -> Answer | None:
        """Wait for the client's turn, and only then make the task. Return None if there is no longer one."""
        share, loop = self._share_of(account), asyncio.get_running_loop()
        turn: asyncio.Future[None] = loop.create_future()
        share.jobs.append(partial(_set_unless_cancelled, turn))
        self._enqueue(share)
        self._start_next()
        await turn
        try:
            answer = await self._ask(task) if (task := make_task()) else None
            if answer:
                self._queue.charge(share, answer.cpu_seconds)
                self._scheduler.charge(account.requests, answer.cpu_seconds)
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
                await _read_answer(self.process, COMPILE_SECONDS)  # an empty one says that it is ready
            assert self.process.stdin
            self.process.stdin.write(framed(task))
            answer = await _read_answer(self.process, self._task_seconds)
        except (AnalysisFailed, OSError, msgspec.DecodeError) as error:
            await self.stop()
            raise AnalysisFailed(f"the analysis process gave no answer: {error}") from error
        if answer.failure:
            raise AnalysisFailed(answer.failure)
        return answer


async def _read_answer(process: asyncio.subprocess.Process, seconds: float) -> Answer:
    assert process.stdout
    try:
        async with asyncio.timeout(seconds):
            with suppress(EOFError):
                length = int.from_bytes(await process.stdout.readexactly(LENGTH_BYTES))
                return msgspec.msgpack.decode(await process.stdout.readexactly(length), type=Answer)
            raise AnalysisFailed(f"it ended with status {await process.wait()}")
    except TimeoutError as error:
        raise AnalysisFailed(f"it was silent for {seconds:g} s") from error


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
