"""The heaviest matches that the server allows: 16 hovering gunships that fire at 32 sturdy ground units."""

from typing import NamedTuple

from furball_cli.bench.floods.client import Client, Message

SEATS = [f"blue-{number}" for number in range(1, 17)]
ORDER = {"legs": [{"forward": 0}], "strafe": "red-g1"}
SCENARIO = """
name = "heavy"
turn_limit = {turns}
arena_radius_m = 3000
visibility = 2

[[teams]]
name = "blue"
aircraft = [{{ card = "h", count = 16, spacing_m = 0, x_m = 0, y_m = 0, level = 2, facing = 0 }}]

[[teams]]
name = "red"
ground = [{{ card = "g", count = 32, spacing_m = 0, x_m = 0, y_m = 0, cover = 4 }}]

[cards.aircraft.h]
top_speed = 10
min_speed = 0
tech_level = 9
armour_class = 10
hp = 100
crew = 2
guns = [{{ count = 1, calibre = "rifle", rounds = 100000, arc = [1, 12] }}]

[cards.ground.g]
armour_class = 12
hp = 10000
"""


class HeavyMatch(NamedTuple):
    """A heavy match. Its tokens follow from its label, so making it again finds the same one."""

    id: str
    label: str

    def as_creator(self, kind: str, **fields: object) -> Message:
        return {"type": kind, "match": self.id, "token": _token(self.label, "creator"), **fields}

    def as_holder(self, kind: str, seat: str = SEATS[0]) -> Message:
        return {"type": kind, "match": self.id, "seat": seat, "token": _token(self.label, seat)}

    def as_flyer(self, kind: str, seat: str = SEATS[0], **fields: object) -> Message:
        return {"type": kind, "match": self.id, "seat": seat, **fields}

    def orders(self, turn: int) -> list[Message]:
        return [self.as_flyer("order", seat, turn=turn, order=ORDER) for seat in SEATS]


def create_request(turns: int) -> Message:
    return {"type": "create", "scenario_toml": SCENARIO.format(turns=turns), "turn_seconds": 0}


async def waiting_match(client: Client, label: str, turns: int, seats: int, **terms: object) -> HeavyMatch:
    """Create a match of so many turns, and take so many of its seats. Taking all of them starts it."""
    created = await client.ask(create_request(turns) | {"token": _token(label, "creator"), **terms})
    match = HeavyMatch(created["match"], label)
    if seats:
        await client.ask_last(match.as_holder("join", seat) for seat in SEATS[:seats])
    return match


async def flown_match(client: Client, label: str, turns: int, flown_turns: int) -> HeavyMatch:
    """Create a match, take all its seats, and fly its first turns."""
    match = await waiting_match(client, label, turns, len(SEATS))
    open_turn = (await client.ask(match.as_holder("peek")))["info"]["turn"]
    for turn in range(open_turn, flown_turns + 1):
        await client.ask_last(match.orders(turn))
    return match


def _token(label: str, holder: str) -> str:
    return f"the token of {holder} in {label}"
