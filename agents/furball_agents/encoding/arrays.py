"""The layout's records as flat numpy arrays, which is how Python code and networks handle them."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from furball.convert.censored_battle import CensoredBattle
from furball.convert.scratch import SCRATCH
from furball.rules.enums import NONE
from furball.rules.record import dtype_of, new_records
from furball.rules.state import DiceStream
from furball_agents.encoding.actions import copy_choices, write_order
from furball_agents.encoding.layout import (
    Action,
    ActionGoals,
    ActionMask,
    Assignment,
    EncodedRecords,
    Observation,
    RadioFeatures,
    RewardTerms,
)
from furball_agents.encoding.obedience import read_assignment
from furball_agents.encoding.observations import observe
from furball_agents.encoding.radio_observations import observe_radio
from furball_agents.encoding.rewards import RADIO_TERMS
from furball_agents.encoding.sampling import sample_heads
from furball_agents.errors import EnvError

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
Actions = NDArray[np.int8]  # checked ones, with a row for each learner

HEADS = dtype_of(Action).names or ()
HEAD_SIZES = np.array([dtype_of(ActionMask)[head].shape[0] for head in HEADS], np.int64)
FIRST_CHOICES = HEAD_SIZES.cumsum() - HEAD_SIZES  # where each head begins in a row of logits
HEAD_SLICES = [slice(*ends) for ends in pairwise([0, *HEAD_SIZES.cumsum().tolist()])]
CHOICE_COUNT = int(HEAD_SIZES.sum())  # the length of a flat mask, and of a row of logits
OBSERVATION_SIZE = dtype_of(Observation).itemsize // np.dtype(np.float32).itemsize
RADIO_OBSERVATION_SIZE = OBSERVATION_SIZE + dtype_of(RadioFeatures).itemsize // np.dtype(np.float32).itemsize
REWARD_TERMS = dtype_of(RewardTerms).names or ()
RADIO_REWARD_TERMS = (*REWARD_TERMS, *RADIO_TERMS)


def observation_size(radio: bool) -> int:
    return RADIO_OBSERVATION_SIZE if radio else OBSERVATION_SIZE


class LearnerArrays:
    """Actions, observations and masks, with a row for each learner.

    Compiled code takes `records`. The other attributes are flat views of the same memory.
    """

    def __init__(self, count: int) -> None:
        kinds = (Action, Observation, ActionMask, ActionGoals, RadioFeatures, Assignment)
        self.records = EncodedRecords(*(new_records(kind, count) for kind in kinds))
        actions, observations, masks, _, radio, _ = self.records
        self.actions: NDArray[np.int32] = flatten(actions, np.int32)
        self.observations: Floats = flatten(observations, np.float32)
        self.masks: Flags = flatten(masks, np.bool_)
        self._radio: Floats = flatten(radio, np.float32)

    def observed(self, radio: bool, rows: Any = slice(None)) -> Floats:
        """Return some rows of `observations`. With `radio` they are a copy, as `Furball-v1` shows them."""
        observations: Floats = self.observations[rows]
        return np.concatenate([observations, self._radio[rows]], axis=-1) if radio else observations

    def replace_observations(self) -> None:
        """Leave the present array of observations to whoever holds it. Every row must be written anew."""
        self.observations = np.empty(self.observations.shape, np.float32)
        records: Any = np.frombuffer(self.observations, dtype_of(Observation))
        self.records = EncodedRecords(self.records.actions, records, *self.records[2:])

    def load_actions(self, actions: ArrayLike, shape: tuple[int, ...]) -> Actions:
        """Check a user's actions and store them, since compiled code checks no bounds. Return a copy."""
        rows: Any = check_actions(actions, shape).reshape(self.actions.shape)
        stored: Any = self.actions
        row, head = copy_choices(stored, rows, HEAD_SIZES)
        if row != NONE:
            raise EnvError(f"the {HEADS[head]} choice is {rows[row, head]}, not 0 to {HEAD_SIZES[head] - 1}")
        return self.actions.astype(np.int8)

    def observe(self, row: int, battle: CensoredBattle, radio: bool = False) -> None:
        """Write a seat's observation and mask into a row, and with `radio` its command."""
        records = self.records
        observe(battle.seen, battle.seat, row, records.observations, records.masks, records.goals)
        if radio:
            observe_radio(battle.seen, battle.seat, row, records)

    def order_record(self, row: int, battle: CensoredBattle) -> Any:
        """Return the `state.Order` that a row's action stands for, in the battle that the row observed."""
        actions, _, masks, goals, *_ = self.records
        write_order(battle.seen, 0, battle.seat, row, actions, masks, goals, SCRATCH.orders)
        return SCRATCH.orders[battle.seat]


def assignment_of(battle: CensoredBattle) -> Any:
    """Return the `Assignment` of the battle's seat."""
    assignments = new_records(Assignment, 1)
    read_assignment(battle.seen, battle.seat, assignments)
    return assignments[0]


def check_actions(actions: ArrayLike, shape: tuple[int, ...], whose: str = "") -> Integers:
    """Return integer actions of this shape, or raise EnvError. `load_actions` checks the range."""
    try:
        given = np.asarray(actions)
    except ValueError as error:
        raise EnvError(f"expected integer actions of shape {shape}{whose}, got uneven rows") from error
    if given.shape != shape or given.dtype.kind not in "iu":
        raise EnvError(
            f"expected integer actions of shape {shape}{whose}, got {given.dtype} of shape {given.shape}"
        )
    return given.astype(np.int64, order="C", copy=not given.flags.carray)


def sample_actions(
    logits: NDArray[np.floating], masks: Flags, seeds: ArrayLike, turns: ArrayLike
) -> NDArray[np.int32]:
    """Sample an allowed action for each row. The same logits, seed and turn give the same action."""
    if logits.shape != masks.shape:
        raise ValueError(f"expected logits of shape {masks.shape}, got {logits.shape}")
    actions = np.zeros((len(logits), len(HEADS)), np.int32)
    rows: tuple[Any, ...] = (
        np.array(seeds, np.int64),
        np.array(turns, np.int64),
        logits.astype(np.float64, order="C"),
        masks,
        actions,
    )
    sample_heads(HEAD_SIZES, new_records(DiceStream, 1), *rows)
    return actions


def flatten(records: Any, kind: type[np.generic]) -> Any:
    """Return a view of an array of records, with a row of numbers for each."""
    columns = records.itemsize // np.dtype(kind).itemsize
    return records.view(np.uint8).view(kind).reshape(len(records), columns)
