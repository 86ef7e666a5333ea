"""Flies scripted pilots and policy files on the event loop, straight from each match's censored record."""

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import NamedTuple

from furball_agents.pilots.compiled_pilot import CompiledPilot
from furball_agents.pilots.neural.forward_batch import ForwardBatch
from furball_agents.pilots.neural.network import Logits
from furball_server.effects import OrderRequest, PilotAnswer, PilotAnswers
from furball_server.scheduler import Scheduler, Share

BATCH_ROWS = 64  # about a millisecond's work; a larger batch is no cheaper for each row


class _Row(NamedTuple):
    request: OrderRequest
    share: Share


def fly_scripted(pilot: CompiledPilot, request: OrderRequest) -> PilotAnswer:
    """Return a scripted pilot's order. It remembers nothing between turns, so one can fly every seat."""
    pilot.start(request.seat, request.seed)
    try:
        return pilot.order_in(request.game.censored(request.seat))
    except Exception as error:
        return error


class PolicySeats:
    """Gathers the seats that one network flies, in all matches that are ready, for one forward pass.

    The pass runs once the scheduler's slice is over, and each share pays for its own rows.
    """

    def __init__(
        self, network: Logits, scheduler: Scheduler, on_answers: Callable[[PilotAnswers], None]
    ) -> None:
        self._batch = ForwardBatch(network, BATCH_ROWS)
        self._rows: list[_Row] = []
        self._scheduler, self._on_answers = scheduler, on_answers

    def add(self, request: OrderRequest, share: Share) -> None:
        """Observe a seat now, and answer for it in a later turn of the share."""
        if len(self._rows) == BATCH_ROWS:
            self._run()
        if not self._rows:
            asyncio.get_running_loop().call_soon(self._run)
        self._batch.observe(len(self._rows), request.game.censored(request.seat), request.seed)
        self._rows.append(_Row(request, share))

    def _run(self) -> None:
        rows, self._rows = self._rows, []
        if not rows:
            return
        scheduler, started = self._scheduler, self._scheduler.cpu_clock()
        try:
            answers = self._decide([row.request for row in rows])
        except Exception as error:  # or the matches would wait for ever
            answers = [(row.request, error) for row in rows]
        row_seconds = (scheduler.cpu_clock() - started) / len(rows)
        shares = {row.request.match: row.share for row in rows}
        for match_id, group in groupby(answers, lambda answer: answer[0].match):
            of_match = list(group)
            scheduler.charge(shares[match_id], row_seconds * len(of_match))
            scheduler.add(shares[match_id], partial(self._on_answers, of_match))

    def _decide(self, requests: list[OrderRequest]) -> PilotAnswers:
        self._batch.sample(len(requests))
        answers: PilotAnswers = []
        for row, request in enumerate(requests):
            if request.is_open:
                battle = request.game.censored(request.seat)
                answers.append((request, battle.read_order(self._batch.decide(row, battle))))
        return answers
