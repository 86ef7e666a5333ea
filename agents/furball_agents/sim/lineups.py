"""Who may fly in a batch's matches, and the records from which the kernel draws them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from furball import Scenario
from furball.convert.from_scenario import load_start
from furball.pilot import obeys_commands
from furball.rules import state
from furball.rules.record import new_records
from furball_agents.pilots.neural.saved_policy import NetworkPolicy
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.scripted.pilots import script_of
from furball_agents.pilots.scripted.scripts import ScriptId
from furball_agents.sim.seating import DRAW_BITS, LineupRecord, PoolChoice


class SeatPilot(NamedTuple):
    """What flies a seat. With neither a factory nor a script, it is a learner."""

    name: str
    factory: PilotFactory | None = None
    script: ScriptId = ScriptId.UNSCRIPTED

    @property
    def is_policy(self) -> bool:
        return isinstance(self.factory, NetworkPolicy)

    @property
    def needs_python(self) -> bool:
        """Whether it has to be called from Python, with a view, one match at a time."""
        return self.factory is not None and not (self.script or self.is_policy)


LEARNER_PILOT = SeatPilot("learner")


def seat_pilot(name: str, factory: PilotFactory) -> SeatPilot:
    return SeatPilot(name, factory, script_of(factory))


class SeatPool(NamedTuple):
    pilots: Sequence[SeatPilot]
    weights: Sequence[float] = (1.0,)
    draw: int = 1  # seats with the same one, and the same weights, take the same place in their pools


class LineupPool(NamedTuple):
    """A scenario, with a pool of pilots for each of its seats."""

    name: str
    scenario: Scenario
    seats: Sequence[SeatPool]
    weight: float = 1.0

    @property
    def learners(self) -> list[str]:
        """The seats that a learner may take."""
        pools = zip(self.scenario.seats, self.seats, strict=False)
        return [seat for seat, pool in pools if LEARNER_PILOT in pool.pilots]


def fixed_lineup(scenario: Scenario, pilots: Iterable[SeatPilot]) -> LineupPool:
    return LineupPool(scenario.name, scenario, [SeatPool([pilot]) for pilot in pilots])


class Lineup(NamedTuple):
    """A scenario and who flies each seat, as they were drawn for one match."""

    scenario: Scenario
    pilots: Mapping[str, SeatPilot]

    @property
    def learners(self) -> list[str]:
        return [seat for seat, pilot in self.pilots.items() if pilot == LEARNER_PILOT]

    def factories(self, *, python: bool) -> dict[str, PilotFactory]:
        """Return the factories of the pilots that need Python, or of those that the kernel flies."""
        return {
            seat: pilot.factory
            for seat, pilot in self.pilots.items()
            if pilot.factory and pilot.needs_python == python
        }


class LineupTable:
    """Numbers every scenario and pilot that a batch has been given. The numbers never change."""

    def __init__(self) -> None:
        self.scenario_names: list[str] = []
        self.scenarios: list[Scenario] = []
        self.pilots = [LEARNER_PILOT]

    def records(self, pools: Sequence[LineupPool], learners_have_radio: bool) -> tuple[Any, Any, Any]:
        """Return the openings of all scenarios, and the `LineupRecord`s and `PoolChoice`s of these pools."""
        lineups, choices = new_records(LineupRecord, len(pools)), list[tuple[int, int, int, bool, bool]]()
        lineups["limit"] = draw_limits([pool.weight for pool in pools])
        for record, pool in zip(lineups, pools, strict=True):
            if len(pool.seats) != len(pool.scenario.seats):
                raise ValueError(
                    f"{pool.name} needs a pilot for each of its {len(pool.scenario.seats)} seats"
                )
            record["opening"] = self._number_scenario(pool.name, pool.scenario)
            for index, seat in enumerate(pool.seats):
                record["seats"][index] = seat.draw, len(choices), len(choices) + len(seat.pilots)
                for pilot, limit in zip(seat.pilots, draw_limits(seat.weights), strict=True):
                    is_learner = pilot == LEARNER_PILOT
                    has_radio = (
                        learners_have_radio
                        if is_learner
                        else pilot.is_policy and obeys_commands(pilot.factory)
                    )
                    choices.append(
                        (limit, self._number_pilot(pilot), pilot.script, pilot.is_policy, has_radio)
                    )
        openings = new_records(state.Battle, len(self.scenarios))
        openings.view(np.uint8)[:] = np.concatenate(
            [load_start(one)[2].view(np.uint8) for one in self.scenarios]
        )
        choice_records = new_records(PoolChoice, len(choices))
        choice_records[:] = choices
        return openings, lineups, choice_records

    def drop_pilots(self, kept: Iterable[int]) -> list[SeatPilot]:
        """Let go of all other pilots' factories, of which a league makes thousands. Return those pilots."""
        unused = [
            number for number in set(range(len(self.pilots))).difference(kept) if self.pilots[number].factory
        ]
        dropped = [self.pilots[number] for number in unused]
        for number, pilot in zip(unused, dropped, strict=True):
            self.pilots[number] = SeatPilot(pilot.name)
        return dropped

    def lineup_of(self, slot: Any) -> Lineup:
        """Return what was drawn for the match in a `BatchSlot`."""
        scenario = self.scenarios[slot["opening"]]
        numbers = zip(scenario.seats, slot["pilots"].tolist(), strict=False)
        return Lineup(scenario, {seat: self.pilots[number] for seat, number in numbers})

    def _number_scenario(self, name: str, scenario: Scenario) -> int:
        known = list(zip(self.scenario_names, self.scenarios, strict=True))
        if (name, scenario) in known:
            return known.index((name, scenario))
        self.scenario_names.append(name)
        self.scenarios.append(scenario)
        return len(known)

    def _number_pilot(self, pilot: SeatPilot) -> int:
        if pilot not in self.pilots:
            self.pilots.append(pilot)
        return self.pilots.index(pilot)


def draw_limits(weights: Sequence[float]) -> list[int]:
    """Divide the range of a drawn number in proportion to the weights. The last limit is the whole range."""
    sums = np.cumsum(np.divide(weights, max(weights)))
    limits: list[int] = (sums / sums[-1] * 2**DRAW_BITS).astype(np.int64).tolist()
    return limits
