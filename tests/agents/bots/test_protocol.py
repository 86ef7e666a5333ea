import json
from pathlib import Path

import jsonschema
from msgspec.structs import replace

from furball import Game
from furball_agents.bots.referee import Referee
from tests.agents.bots.helpers import (
    DUEL,
    LONG_LIMITS,
    SECRET,
    bot_spec,
    duel,
    one_duel,
)

ROOT = Path(__file__).parents[3]


GOLDEN = Path(__file__).with_name("golden") / "lines-1.jsonl"


def messages_received(report):
    return [json.loads(line) for line in report.stderr["blue-1"].splitlines()]


def test_a_bot_gets_its_seats_view_in_the_protocols_shapes_and_no_more():
    report, game = one_duel(bot_spec("echo"), stderr_kib=256), Game(DUEL, secret=SECRET)
    definitions = json.loads((ROOT / "docs/protocol.schema.json").read_text())["$defs"]
    turns = [message for message in messages_received(report) if message["type"] == "turn"]
    for message, orders in zip(turns, report.orders, strict=True):
        assert message["view"] == game.view_data("blue") | {"seat": "blue-1"}
        assert message["events"] == json.loads(json.dumps(game.event_data("blue")))
        game.step(orders)
    jsonschema.validate(turns[-1]["view"], {"$defs": definitions, "$ref": "#/$defs/View"})
    assert SECRET.hex() not in report.stderr["blue-1"]


def test_the_lines_of_protocol_1_keep_their_fields():
    with Referee(replace(LONG_LIMITS, stderr_kib=256)) as referee:
        games = [duel(referee, bot_spec("echo"), scenario=replace(DUEL, turn_limit=1)) for _ in range(2)]
    sent = {message["type"]: message for report in games for message in messages_received(report)}
    golden = [json.loads(line) for line in GOLDEN.read_text().splitlines()]
    assert [message["type"] for message in golden] == ["start", "turn", "previewed", "error", "result"]
    for message in golden:
        assert {key: type(sent[message["type"]].get(key)) for key in message} == {
            key: type(value) for key, value in message.items()
        }
