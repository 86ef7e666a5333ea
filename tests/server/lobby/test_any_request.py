"""Arbitrary messages of every type, to a match in every state."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import inspect
from msgspec.structs import replace

from furball import load_scenario
from furball.protocol import CODECS
from furball.protocol.codec import REQUEST_TYPES, parse_request
from furball_server.effects import Peer
from tests.server.lobby_harness import LobbyHarness, deliver, token_of

SCENARIOS = {"brief": replace(load_scenario("dogfight"), turn_limit=2)}
MATCH = "the match"
SEATS = ["blue-1", "blue-1", "blue-2", "red-1"]
LIKELY = {
    "match": [MATCH],
    "before": [MATCH],
    "seat": SEATS,
    "to": SEATS,
    "token": [token_of("blue-1"), token_of("creator")],
    "scenario": ["brief"],
    "pilot": ["random"],
    "fill": ["random"],
    "wingman": ["random"],
    "turn": [1, 2],
}

numbers = st.integers(-3, 120) | st.integers(-(2**63), 2**63 - 1) | st.floats()
words = st.sampled_from([*SEATS, "engine"]) | st.text(max_size=3)
anything = st.recursive(
    st.none() | st.booleans() | numbers | words | st.binary(max_size=2), st.lists, max_leaves=3
)
legs = st.lists(st.dictionaries(st.sampled_from(["forward", "turn", "climb"]), numbers), max_size=8)
extras = dict.fromkeys(["bursts", "maneuver_points", "open_fire_m"], numbers)
extras |= dict.fromkeys(["target", "strafe", "missile", "aim"], words)
orders = st.fixed_dictionaries({"legs": st.just([{"forward": 40}]) | legs}, optional=extras)


def values(kind):
    """Whatever the declared type allows."""
    match kind:
        case inspect.UnionType():
            return st.one_of(*map(values, kind.types))
        case inspect.StrType():
            return st.text(min_size=kind.min_length or 0, max_size=kind.max_length)
        case inspect.IntType():
            return st.integers(kind.ge, kind.le)
        case inspect.FloatType():
            return st.floats(kind.ge, kind.le)
        case inspect.DictType():
            return st.dictionaries(st.sampled_from(SEATS), values(kind.value_type), max_size=2)
        case inspect.LiteralType():
            return st.sampled_from(kind.values)
    return {inspect.BoolType: st.booleans(), inspect.NoneType: st.none()}[type(kind)]


def field_values(field):
    if field.name == "order":
        return orders
    if field.name not in LIKELY or isinstance(field.type, inspect.LiteralType):
        return values(field.type)
    likely = st.sampled_from(LIKELY[field.name])
    return st.integers(0, 7).flatmap(lambda roll: values(field.type) if roll == 7 else likely)


def messages_of(tag):
    fields = inspect.type_info(REQUEST_TYPES[tag]).fields
    required = {field.name: field_values(field) for field in fields if field.required}
    optional = {field.name: field_values(field) for field in fields if not field.required}
    return st.fixed_dictionaries({"type": st.just(tag)} | required, optional=optional)


def harness_at(state):
    create = {"token": token_of("creator"), "late_join": True, "reveal_after_turns": 1}
    harness = LobbyHarness("brief", create, scenarios=SCENARIOS)
    blue = harness.seated("blue-1")
    if state != "waiting":
        harness.start()
    if state == "over":
        harness.play_out()
    return harness, blue


def check_answered(harness, peer, message):
    message = {name: harness.id if value == MATCH else value for name, value in message.items()}
    effects = harness.run(deliver, harness.lobby, peer, message)
    assert peer in [to for to, _ in effects.messages]
    for codec in CODECS.values():
        assert all(codec.encode(reply) for _, reply in effects.messages)
    harness.answer_order_requests()
    harness.wait(1)
    harness.restart()
    assert [fields for _, fields in harness.log_lines if "exc_info" in fields] == []


states = st.sampled_from(["waiting", "playing", "over"])
repeatable = {"derandomize": True, "deadline": None, "database": None}


@pytest.mark.parametrize("examples", [8, pytest.param(60, marks=pytest.mark.slow)])
@pytest.mark.parametrize("tag", REQUEST_TYPES)
def test_any_well_formed_message_is_answered_and_leaves_rows_that_restore(tag, examples):
    @settings(max_examples=examples, **repeatable)
    @given(messages_of(tag), states, st.booleans())
    def check(message, state, stranger):
        parse_request(message)
        harness, blue = harness_at(state)
        check_answered(harness, Peer() if stranger else blue, message)

    check()


junk = st.dictionaries(st.sampled_from(["id", "type", *LIKELY]), anything, min_size=1, max_size=2)


@settings(max_examples=50, **repeatable)
@given(st.one_of(*map(messages_of, REQUEST_TYPES)), junk, states)
def test_a_message_with_junk_in_it_is_answered_too(message, changes, state):
    check_answered(*harness_at(state), message | changes)
