"""Many matches at a time, with threads, autoreset and replays: what the two vector environments share."""

from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from msgspec.structs import replace
from numpy.typing import ArrayLike

from furball import Game, Replay, ReplayError, View
from furball_agents.blas import one_blas_thread
from furball_agents.encoding.arrays import Actions, Doubles, Flags, Floats
from furball_agents.envs.batch import EnvBatch
from furball_agents.envs.pools import Pools
from furball_agents.envs.replayer import EpisodeReplayer
from furball_agents.envs.spaces import CommandWeights, Info, check_options, check_seed
from furball_agents.envs.threads import MatchThreads
from furball_agents.errors import EnvError
from furball_agents.sim.kernel import KEEP_RESULTS, LEARNERS_ACT, RESTART, RESTART_AT_ONCE, REWRITE

Seeds = int | Sequence[int | None] | None

AUTORESET_MODES = {mode.name.lower(): mode for mode in AutoresetMode}


class VectorRunner:
    """Steps a batch. Its arrays have a row for each learner: the environments give them their shapes."""

    def __init__(
        self,
        pools: Pools,
        num_envs: int,
        weights: Mapping[str, float] | None,
        threads: int,
        autoreset_mode: AutoresetMode | str,
        *,
        commands: CommandWeights | None,
        copy: bool,
        observe_all: bool,
    ) -> None:
        for name, count in (("num_envs", num_envs), ("threads", threads)):
            if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
                raise EnvError(f"{name} is a whole number from 1, not {count!r}")
        self.mode, self._pools, self._copy = _check_mode(autoreset_mode), pools, copy
        self.batch = EnvBatch(pools.lineups(), num_envs, weights, commands, observe_all)
        self._step_flags = LEARNERS_ACT | KEEP_RESULTS | (REWRITE if copy else 0)
        self._step_flags |= 0 if self.mode == AutoresetMode.DISABLED else RESTART
        self._started = self._closed = False
        self._threads = MatchThreads(num_envs, threads)
        self._actions = deque[Actions]()  # of as many steps as a match can have
        self._keep_enough_actions()

    def __getstate__(self) -> dict[str, Any]:
        """The batch goes first, since it imports the files of any Python pilots in the pools."""
        return {"batch": self.batch} | vars(self)

    def set_pools(self, **arguments: Any) -> None:
        """Replace the pools that are not None. After an error nothing has changed."""
        pools = self._pools.load(**{name: given for name, given in arguments.items() if given is not None})
        self.batch.set_pools(pools.lineups())
        self._pools = pools
        self._keep_enough_actions()

    def reset(self, seed: Seeds, options: Info | None) -> int | None:
        """Begin new matches, everywhere or where `reset_mask` says. Return the first match's seed."""
        self._check_open()
        chosen, batch = self._reset_mask(options), self.batch
        seeds = [one if wanted else None for one, wanted in zip(self._seeds_from(seed), chosen, strict=True)]
        batch.seed(seeds, chosen)
        batch.slots["is_due"] = chosen
        if not self._started:
            batch.running[:] = False
        self._play(REWRITE)
        return seeds[0]

    def step(self, actions: ArrayLike, shape: tuple[int, ...], restart_at_once: bool = False) -> Flags:
        """Play the actions, and return which matches ended. Those are replaced at once, or by `restart`."""
        self._check_open()
        self.check_started()
        self._actions.append(self.batch.arrays.load_actions(actions, shape))
        self._play(self._step_flags | (RESTART_AT_ONCE if restart_at_once else 0))
        ended: Flags = self.batch.results.ended.copy()
        return ended

    def restart(self) -> None:
        """Begin a new match in place of each that has just ended."""
        self._play(RESTART, on_threads=False)

    @property
    def observations(self) -> Floats:
        return self.batch.observations

    def rewards(self) -> Doubles:
        return self.batch.rewards.copy()

    def masks(self) -> Flags:
        self.check_started()
        return self.batch.arrays.masks.copy()

    def reward_terms(self, shape: tuple[int, ...]) -> Info:
        terms = self.batch.terms.copy().reshape(-1, *shape)
        return {name: terms[index] for index, name in enumerate(self.batch.term_names)}

    def results(self, shape: tuple[int, ...]) -> Info:
        """Return `infos["result"]`. `shape` is that of the fields which have a number for each learner."""
        results = self.batch.results
        return {
            "winner": results.winner.copy(),
            "reason": results.reason.copy(),
            "turns": results.turns.copy(),
            "scenario": results.scenario.copy(),
            "outcome": results.outcome.reshape(shape).copy(),
            "opponent": results.opponent.reshape(shape).copy(),
        }

    def game(self, index: int) -> Game:
        self.check_started()
        if not self.batch.battles["turn"][self._check_index(index)]:
            raise EnvError(f"no match has begun in environment {index}: call reset()")
        return self.batch.game(index)

    def view(self, index: int, seat: str) -> View:
        return replace(self.game(index).view(seat), events=[])

    def replay(self, index: int) -> Replay:
        """Return the replay of a match that ended in the last step."""
        batch = self.batch
        if not batch.results.ended[self._check_index(index)]:
            raise ReplayError(f"no match ended in environment {index} in the last step: ask before the next")
        slot, rows = batch.results.slots[index], slice(index * batch.width, (index + 1) * batch.width)
        steps = [actions[rows] for actions in list(self._actions)[len(self._actions) - slot["steps"] :]]
        replayer = EpisodeReplayer(
            batch.table.lineup_of(slot),
            np.array(slot["secret"].item(), "<u8").tobytes(),
            batch.command_limits,
        )
        return replayer.replay(steps, batch.finished_orders.get(index, {}))

    def close(self) -> None:
        self._closed = True
        self._threads.close()
        self.batch.stop_bots()

    def check_started(self) -> None:
        if not self._started:
            raise EnvError("no match has begun: call reset()")

    def _check_open(self) -> None:
        if self._closed:
            raise EnvError("the environment is closed: make a new one")

    def _play(self, flags: int, on_threads: bool = True) -> None:
        """Play every match. After a pilot fails only some are played, so a reset must follow."""
        batch = self.batch
        if flags & REWRITE and self._copy:
            batch.arrays.replace_observations()
        self._started = False
        with one_blas_thread() if batch.has_policies else nullcontext():
            if on_threads:
                self._threads.run(batch.play, flags)
            else:
                batch.play(0, batch.count, flags)
        self._started = True

    def _keep_enough_actions(self) -> None:
        self._actions = deque(self._actions, max(one.turn_limit for one in self.batch.table.scenarios))

    def _check_index(self, index: int) -> int:
        if isinstance(index, bool) or not isinstance(index, Integral) or index not in range(self.batch.count):
            raise EnvError(f"there is no environment {index!r}: they are 0 to {self.batch.count - 1}")
        return index

    def _seeds_from(self, seed: object) -> Sequence[int | None]:
        count, given = self.batch.count, np.array(seed, object).tolist()
        if not isinstance(given, list):
            first = check_seed(given)
            return [None] * count if first is None else range(first, first + count)
        if len(given) != count:
            raise EnvError(f"{len(given)} seeds given for {count} environments")
        return [check_seed(one) for one in given]

    def _reset_mask(self, options: Info | None) -> list[bool]:
        count = self.batch.count
        check_options(options, ["reset_mask"])
        if not options:
            return [True] * count
        try:
            chosen = np.asarray(options["reset_mask"])
        except ValueError as error:
            raise EnvError(f"reset_mask needs {count} booleans, not uneven rows") from error
        if chosen.shape != (count,) or chosen.dtype != np.bool_:
            raise EnvError(f"reset_mask needs {count} booleans, not {chosen.dtype} of {chosen.shape}")
        if not self._started and self.mode != AutoresetMode.DISABLED:
            raise EnvError("reset_mask comes after a whole reset()")
        return list(chosen.tolist())


def _check_mode(mode: AutoresetMode | str) -> AutoresetMode:
    """Accept one of Gymnasium's modes, its value ("SameStep") or its name in lower case ("same_step")."""
    try:
        return AutoresetMode(AUTORESET_MODES.get(mode, mode) if isinstance(mode, str) else mode)
    except ValueError:
        raise EnvError(f"autoreset_mode is one of {', '.join(AUTORESET_MODES)}, not {mode!r}") from None


class VectorMethods:
    """The methods that are the same in both vector environments."""

    _runner: VectorRunner

    @property
    def scenario_names(self) -> list[str]:
        """Every scenario that has been in the pool, at the index by which results name it."""
        return list(self._runner.batch.table.scenario_names)

    @property
    def pilot_names(self) -> list[str]:
        """Every pilot that has been in a pool, at the index by which results name it."""
        return [pilot.name for pilot in self._runner.batch.table.pilots]

    def game(self, index: int) -> Game:
        """A copy of one environment's whole match, hidden facts and dice included."""
        return self._runner.game(index)

    def replay(self, index: int) -> Replay:
        """The replay of the match that ended in one environment in the last step."""
        return self._runner.replay(index)
