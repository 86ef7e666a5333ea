"""Making a dataset from replays or from a pilot's matches, and saving it as a .npz file."""

import io
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from furball import FurballError, Game, Order, ReplayError, Result, load_replay
from furball.convert.censored_battle import CensoredBattle
from furball.convert.from_view import SeatReader
from furball.convert.orders import ORDER_SLICES, order_record, racks_of
from furball.convert.scratch import NO_LOG, SCRATCH
from furball.files import readable_name, write_atomically
from furball.limits import CM_PER_M, FACINGS
from furball.rules.entry_points import check_seat
from furball.rules.record import new_records
from furball.text import printable
from furball_agents.encoding.arrays import CHOICE_COUNT, HEAD_SIZES, HEADS, OBSERVATION_SIZE, LearnerArrays
from furball_agents.encoding.layout import ACTION_VERSION, OBSERVATION_VERSION
from furball_agents.imitation.nearest_action import ActionSearch, SearchRecords, find_nearest_action
from furball_agents.pilots.registry import PilotFactory
from furball_agents.sim.run_match import play_match

DATASET_VERSION = 1
# Each field becomes an array of the file.
ROW = np.dtype(
    [
        ("observations", np.float32, OBSERVATION_SIZE),
        ("masks", np.bool_, CHOICE_COUNT),
        ("actions", np.int64, len(HEADS)),
        ("same_flight", np.bool_),
        ("same_weapons", np.bool_),
        ("same_range", np.bool_),
        ("position_error_m", np.float32),
        ("facing_error_deg", np.float32),
        ("match", np.int32),
        ("seat", np.int32),
        ("turn", np.int32),
        ("outcome", np.int8),
    ]
)


class FitReport(Struct):
    """How well a dataset's actions fit the orders. The errors are those at the end of the turn."""

    matches: int
    orders: int
    skipped: int  # orders that today's rules forbid
    exact: float
    same_flight: float
    same_weapons: float
    same_range: float
    same_facing: float
    position_error_m: dict[str, float]
    mean_facing_error_deg: float


class Dataset:
    """Gathers a row for each order, match by match."""

    def __init__(self) -> None:
        self.pilots_met: set[str] = set()  # in replays
        self._arrays, self._search, self._reader = (
            LearnerArrays(1),
            new_records(ActionSearch, 1),
            SeatReader(),
        )
        self._matches: list[Any] = []
        self._sources: list[str] = []
        self._skipped = 0

    def add_replay(self, path: Path, flown_by: Collection[str] = ()) -> None:
        """Add a replay's orders: those of the named pilots, or with no names all of them.

        It reads the stored views, so a match that was played under other rules will do.
        """
        replay, rows = load_replay(path), []
        for turn in range(1, replay.turns + 1):
            pilots = replay.pilots_in(turn)
            self.pilots_met.update(pilots.values())
            try:
                orders = replay.orders(turn)
                wanted = [seat for seat in orders if not flown_by or pilots.get(seat) in flown_by]
                for team in replay.teams:
                    view = replay.view(turn - 1, team)
                    if seats := [seat for seat in view.awaiting if seat in wanted]:
                        battle = self._reader.read(replace(view, seat=seats[0]))  # the whole team's
                        for seat in seats:
                            own = battle._replace(seat=battle.units.seat_index(seat))
                            rows.append((team, self._row(own, orders[seat])))
            except FurballError as error:
                raise ReplayError(printable(f"{path}: turn {turn}: {error}")) from error
        self._add_match(path.name, rows, replay.result)

    def add_game(
        self, source: str, game: Game, pilots: Mapping[str, PilotFactory], seats: Collection[str]
    ) -> None:
        """Play a game, and add the orders of these seats."""
        before, rows = game.copy(), []

        def after_turn(orders: Mapping[str, Order]) -> None:
            nonlocal before
            for seat, order in orders.items():
                if seat in seats:
                    rows.append((game.team_of(seat), self._row(before.censored(seat), order)))
            before = game.copy()

        self._add_match(source, rows, play_match(game, pilots, after_turn))

    def __len__(self) -> int:
        return sum(map(len, self._matches))

    def report(self) -> FitReport:
        flight, weapons, ranges, position, facing = map(
            self._column,
            ("same_flight", "same_weapons", "same_range", "position_error_m", "facing_error_deg"),
        )
        spread = {"mean": position.mean(), "median": np.median(position), "p95": np.percentile(position, 95)}
        return FitReport(
            matches=len(self._matches),
            orders=len(self),
            skipped=self._skipped,
            exact=float((flight & weapons & ranges).mean()),
            same_flight=float(flight.mean()),
            same_weapons=float(weapons.mean()),
            same_range=float(ranges.mean()),
            same_facing=float((facing == 0).mean()),
            position_error_m={name: round(float(value), 2) for name, value in spread.items()},
            mean_facing_error_deg=round(float(facing.mean()), 2),
        )

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {name: self._column(name) for name in ROW.names or ()} | {
            "version": DATASET_VERSION,
            "observation_version": OBSERVATION_VERSION,
            "action_version": ACTION_VERSION,
            "head_sizes": HEAD_SIZES,
            "sources": self._sources,
        }
        np.savez_compressed(file := io.BytesIO(), **arrays)
        write_atomically(path, file.getvalue())

    def _column(self, name: str) -> Any:
        return np.concatenate([match[name] for match in self._matches])

    def _add_match(
        self, source: str, rows: Sequence[tuple[str, tuple[Any, ...] | None]], result: Result
    ) -> None:
        kept = [
            (*row, 0 if result.winner is None else 1 if result.winner == team else -1)
            for team, row in rows
            if row
        ]
        self._skipped += len(rows) - len(kept)
        if kept:
            self._matches.append(np.array(kept, ROW))
            self._sources.append(readable_name(source))

    def _row(self, battle: CensoredBattle, order: Order) -> tuple[Any, ...] | None:
        """Return an order's row, less its outcome, or None if the order is illegal."""
        arrays, (seen, units, seat, turn) = self._arrays, battle
        SCRATCH.orders_memory[ORDER_SLICES[seat]] = order_record(order, units, racks_of(seen, seat, units))
        if check_seat(seen, seat, SCRATCH.orders)[0]:
            return None
        arrays.observe(0, battle)
        choices: Any = arrays.actions[0]
        find_nearest_action(
            SearchRecords(self._search, seen, seat, arrays.records, choices, SCRATCH.orders, NO_LOG)
        )
        fit = self._search[0]
        return (
            *(part[0].copy() for part in (arrays.observations, arrays.masks, arrays.actions)),
            fit["same_flight"],
            fit["same_weapons"],
            fit["same_range"],
            int(fit["end_distance_cm"]) / CM_PER_M,
            int(fit["end_facing_steps"]) * 360 / FACINGS,
            len(self._matches),
            seat,
            turn,
        )
