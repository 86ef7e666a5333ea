"""The hints and debriefs that are being worked out. Each is worked out once, however many ask for it."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from furball.protocol import ErrorCode, Refusal
from furball_server.analysis.messages import AdvanceDebrief, FindHints
from furball_server.analysis.process import AnalysisFailed, AnalysisProcess
from furball_server.effects import HintRequest
from furball_server.journal.rows import SaveDebrief
from furball_server.net.accounts import Account
from furball_server.scheduler import Scheduler

MAX_DEBRIEFS = 16  # under way at once, each with its replay in an analysis process's memory
MAX_DEBRIEFS_PER_CLIENT = 2
HUNG_HINT_SECONDS = 5.0  # a hint takes a tenth of a second or so
HUNG_STEP_SECONDS = 60.0  # the longest step of a debrief, reading its replay, takes about one
UNSTORED_KEPT_SECONDS = 3.0  # of a refusal or a debrief, for an asker who is between two requests
FAILED = "the server failed to work that out; its log says why"


@dataclass(eq=False, slots=True)
class DebriefWork:
    """A debrief that is under way, or is not yet committed."""

    account: Account  # of the first to ask, who pays
    progress: float = 0  # from 0 to 1
    outcome: bytes | Refusal | None = None  # the debrief as gzipped JSON, or why there is none
    done: asyncio.Event = field(default_factory=asyncio.Event)


class Analyst:
    """Gives the analysis processes their tasks. Hints have their own, so that no debrief can hold one up.

    `store` returns whether it has committed a debrief.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        store: Callable[[SaveDebrief], Awaitable[bool]],
        log: Callable[[str, dict[str, object]], None],
    ) -> None:
        self.hint_process = AnalysisProcess(scheduler, lambda account: account.hints, HUNG_HINT_SECONDS)
        self.debrief_process = AnalysisProcess(scheduler, lambda account: account.debriefs, HUNG_STEP_SECONDS)
        self.debriefs: dict[str, DebriefWork] = {}  # by match
        self._hints: dict[str, HintRequest] = {}  # by match, the latest of those that wait for their turn
        self._tasks: set[asyncio.Task[None]] = set()
        self._store, self._log = store, log

    def find_hints(self, request: HintRequest, account: Account) -> None:
        """Fill in a request's answer. It takes the place of any that is still waiting for the same match."""
        if request.match not in self._hints:
            self._start(self._find_hints(request, account))
        self._hints[request.match] = request

    def drop_hints(self, match_id: str) -> None:
        """Skip the waiting request of a match that has left memory."""
        self._hints.pop(match_id, None)

    def start_debrief(
        self, match_id: str, replay: Callable[[], bytes], account: Account
    ) -> DebriefWork | None:
        """Begin a debrief, unless the server or this client has all that it may under way."""
        own = sum(work.account is account for work in self.debriefs.values())
        if own >= MAX_DEBRIEFS_PER_CLIENT or len(self.debriefs) >= MAX_DEBRIEFS:
            return None
        first_step = AdvanceDebrief(match_id, replay())
        work = self.debriefs[match_id] = DebriefWork(account)
        self._start(self._debrief(first_step, work))
        return work

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.hint_process.stop()
        await self.debrief_process.stop()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _find_hints(self, request: HintRequest, account: Account) -> None:
        def make_task() -> FindHints | None:
            nonlocal request
            if (latest := self._hints.pop(request.match, None)) is None or not latest.is_open:
                return None
            request = latest
            return FindHints(request.game.view(request.seat))

        try:
            if answer := await self.hint_process.run(account, make_task):
                request.answer = answer.hints
        except AnalysisFailed as error:
            self._log("hint failed", {"match": request.match, "why": str(error)})
            request.answer = Refusal(ErrorCode.INTERNAL, FAILED)

    async def _debrief(self, step: AdvanceDebrief, work: DebriefWork) -> None:
        replay = step.replay
        try:
            while work.outcome is None:
                answer = await self.debrief_process.run(work.account, lambda: step)
                assert answer
                step.replay, work.progress = replay if answer.needs_replay else b"", answer.progress
                problem = Refusal(ErrorCode.NOT_ALLOWED, answer.problem) if answer.problem else None
                work.outcome = answer.debrief or problem
        except AnalysisFailed as error:
            self._log("debrief failed", {"match": step.match, "why": str(error)})
            work.outcome = Refusal(ErrorCode.INTERNAL, FAILED)
        work.done.set()
        if not (isinstance(work.outcome, bytes) and await self._store(SaveDebrief(step.match, work.outcome))):
            await asyncio.sleep(UNSTORED_KEPT_SECONDS)
        del self.debriefs[step.match]
