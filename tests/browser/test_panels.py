"""The wording of the log, the record sheet and the result card."""

import re
from itertools import product
from pathlib import Path

import msgspec
import pytest_asyncio

from furball import Event, Result, load_replay
from furball.narration import SENTENCES, describe_event
from tests.core.replay.recorded_matches import DUEL, RAID

EVENTS = (Path(__file__).parents[2] / "docs/reference/events.md").read_text().partition("## Rolls")[0]
FIELDS = {kind: fields.split(", ") for kind, fields in re.findall(r"^\| `(.+?)` \| (.+?) \|", EVENTS, re.M)}
SAMPLES = {
    "unit": "blue-1",
    "target": "red-1",
    "team": "blue",
    "missile": "m1",
    "crew_member": 2,
    "amount": 3,
    "detail": "engine",
    "path": [],
    "roll": {"dice": "1d20", "value": 7, "at_least": 5, "outcome": "success"},
}
OUTCOMES = ("success", "failure", "catastrophe", None)
LOG_LINES = "async (events) => (await import('./panels/turn-log.js')).logLines(events)"


@pytest_asyncio.fixture(loop_scope="session")
async def page(server, open_page):
    return await open_page(server.page_url, bare=True)


async def test_every_kind_of_event_has_a_wording_that_needs_only_its_own_fields(page):
    keys = await page.evaluate("async () => Object.keys((await import('./sentences.js')).SENTENCES.events)")
    assert {key.partition(":")[0] for key in keys} == FIELDS.keys()
    events = [{"kind": kind} | {field: SAMPLES[field] for field in fields} for kind, fields in FIELDS.items()]
    for line in await page.evaluate(LOG_LINES, events):
        assert "undefined" not in line["text"] + line["roll"]
        assert bool(line["roll"]) == ("roll" in line["event"])
    (newer,) = await page.evaluate(LOG_LINES, [{"kind": "barrel-roll", "unit": "blue-1"}])
    assert newer["text"] == "blue-1: barrel roll"


def events_for_every_sentence():
    """Each kind with each detail that has a sentence, each outcome, and amounts of 0, 1 and 3."""
    for key, outcome, amount, crew_member in product(SENTENCES.events, OUTCOMES, (0, 1, 3), (1, 2)):
        kind, _, detail = key.partition(":")
        roll = outcome and SAMPLES["roll"] | {"outcome": outcome, "modifiers": {"edge": amount, "aim": -1}}
        values = SAMPLES | {"detail": detail, "roll": roll, "amount": amount, "crew_member": crew_member}
        fields = {
            field: values[field] for field in [*FIELDS[kind], "detail"] if values[field] not in (None, "")
        }
        yield msgspec.convert({"kind": kind, "impulse": 1} | fields, Event)


async def test_the_browser_and_python_describe_every_event_in_the_same_words(page):
    played = [event for file in (DUEL, RAID) for view in load_replay(file).views() for event in view.events]
    unknown = [Event(kind=kind, impulse=1, team="blue") for kind in ("barrel-roll", "constructor")]
    events = [*played, *events_for_every_sentence(), *unknown]
    describe = """async (json) => {
        const { logLines } = await import("./panels/turn-log.js");
        const lines = JSON.parse(json).flatMap((event) => logLines([event]));
        return lines.map(({ text, roll }) => (roll ? `${text} (${roll})` : text));
    }"""
    in_browser = await page.evaluate(describe, msgspec.json.encode(events).decode())
    assert in_browser == [describe_event(event) for event in events]


async def test_a_roll_is_explained_and_a_hit_is_told_with_its_own_damage(page):
    two_players = {"unit": "blue-1", "target": "red-1"}
    aim = {"dice": "1d20", "modifiers": {"attack-bonus": 8, "range": -2}, "at_least": 15}
    task = {"dice": "1d20", "value": 18, "at_most": 4, "difficulty": "formidable", "second": 11}
    events = [
        {"kind": "burst", **two_players, "amount": 200, "roll": aim | {"value": 14, "outcome": "success"}},
        {"kind": "damage", **two_players, "amount": 9, "roll": {"dice": "2d6", "value": 9}},
        {"kind": "burst", **two_players, "amount": 150, "roll": aim | {"value": 1, "outcome": "failure"}},
        {"kind": "missile-hit", **two_players, "missile": "m1"},
        {"kind": "damage", **two_players, "amount": 20, "roll": {"dice": "6d6", "value": 20}},
        {"kind": "blackout-task", "unit": "red-1", "amount": 7, "roll": task | {"outcome": "catastrophe"}},
        {"kind": "lost", "unit": "red-1", "detail": "left-arena"},
    ]
    lines = await page.evaluate(LOG_LINES, events)
    assert [(line["importance"], line["roll"]) for line in lines] == [
        ("notable", "14 + 6 against AC 15: hit, 9 damage"),
        ("routine", "9 on 2d6"),
        ("plain", "1 + 6 against AC 15: natural 1, miss"),
        ("notable", ""),
        ("notable", "20 on 6d6"),
        ("plain", "18 on 1d20, needs 4 or less, formidable, then 11: catastrophe"),
        ("severe", ""),
    ]
    assert lines[0]["parts"] == ["Roll: attack bonus +8, range \N{MINUS SIGN}2", "Damage: 9 on 2d6"]


async def test_the_short_log_leaves_out_the_rolls_of_others_but_not_their_shots_and_losses(page):
    events = [
        {"kind": kind} | {field: SAMPLES[field] for field in FIELDS[kind]} | {"unit": unit}
        for kind in ("maneuver-points", "edge", "burst", "lost")
        for unit in ("blue-1", "blue-2")
    ]
    told = "async (events) => (await import('./panels/turn-log.js')).logLines(events, 'blue-1')"
    lines = await page.evaluate(told, events)
    hidden = [
        (line["event"]["kind"], line["event"]["unit"]) for line in lines if line["importance"] == "routine"
    ]
    assert hidden == [("maneuver-points", "blue-2"), ("edge", "blue-2")]


async def test_a_result_tells_a_bombers_crew_apart_from_its_pilot(page):
    fates = {"red-1": ["wounded", "bailed-out", "killed", "bailed-out"]}
    result = msgspec.to_builtins(Result(winner=None, reason="turn-limit", turns=1, fates=fates))
    card = "async (parts) => (await import('./panels/index.js')).resultCard(...parts).textContent"
    text = await page.evaluate(card, [result, load_replay(RAID).view(0).to_data(), {"red-1": "Ada"}])
    assert text.startswith("A drawAt the turn limit after 1 turn")
    assert "red-1Adapilot wounded; 2 bailed out, 1 killed" in text
