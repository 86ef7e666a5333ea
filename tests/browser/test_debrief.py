"""Hints, the debrief, flying it again and the next difficulty, as a player meets them."""

import json
import re

import pytest
from playwright.async_api import expect

from furball import Order, load_replay
from furball_agents.debrief import debrief_replay
from furball_cli import main
from furball_clients import connect
from tests.browser.steps import button, dismiss_guide, expect_turn, fits_the_width
from tests.clients.helpers import FleeingPilot
from tests.core.replay.recorded_matches import DUEL


async def test_a_lost_match_is_debriefed_flown_again_with_a_hint_and_followed_by_an_easier_one(
    server, open_page, no_hint_deadline
):
    async with connect(server.url, key=(key := "the-key-of-the-player")) as client:
        created = await client.create("duel", fill="tactician", password="pw")
        seat = await client.join(created.match, password="pw")
        await client.start(created)
        await seat.fly(FleeingPilot())
        debrief = debrief_replay(await client.replay(created.match, password="pw"))
        easier = f"Down to difficulty {client.welcome.difficulties.index(seat.next_difficulty) + 1}"
    worst = debrief.seats["blue-1"].key_turns[0]
    page = await open_page(server.page_url, phone=True, bare=True)
    await page.evaluate(
        """([key, match]) => {
          localStorage["furball.2.guest"] = JSON.stringify({ key });
          localStorage["furball.2.passwords"] = JSON.stringify([[match, "pw"]]);
        }""",
        [key, created.match],
    )
    await page.context.unroute("**/main.js")
    await page.goto(f"{server.page_url}#match={created.match}")
    await page.reload()
    await button(page, "Debrief").tap()
    await expect(page.locator(".debrief-summary")).to_have_text(debrief.teams["blue"].summary)
    card = page.locator(".key-turns li").first
    await expect(card).to_contain_text(worst.reason)
    await expect(card.get_by_text(f"Better: {worst.better.description}")).to_be_visible()
    assert await fits_the_width(page)

    await button(card, "Fly it again from here").dblclick()
    await dismiss_guide(page)
    await expect_turn(page, worst.turn)
    [again] = server.runtime.lobby.matches.values()
    assert server.runtime.journal.archive.idle_due(float("inf"), 9) == []
    await page.locator(".contact-bar").get_by_text("Hint").tap()
    await (hint := page.locator(".hint").last).tap()
    await expect(hint).to_have_attribute("aria-pressed", "true")
    hinted = again.turn.hint.answer[-1]
    await button(page, "Commit order").tap()
    await expect_turn(page, worst.turn + 1)
    flown = json.loads(again.views.recorder.line)["orders"]["blue-1"]
    assert Order.from_data(flown).legs == hinted.order.legs

    await page.go_back()
    await expect(card.get_by_role("button").first).to_have_attribute("aria-expanded", "true")
    await page.go_back()
    await button(page, easier).tap()
    await expect_turn(page, 1)
    assert [*server.runtime.lobby.matches.values()][-1].seating.get("red-1").pilot == seat.next_difficulty


async def test_an_exported_page_has_the_debrief_and_its_graph_scrubs(open_page, tmp_path):
    out = tmp_path / "duel.html"
    assert main(["replay", "export", str(DUEL), "--html", str(out)]) == 0
    debrief = debrief_replay(replay := load_replay(DUEL))
    page = await open_page(out.as_uri(), offline=True)
    await page.get_by_label("Seat", exact=True).select_option("red-1")
    await expect(page.locator(".debrief-summary")).to_have_text(debrief.teams["red"].summary)
    await expect(button(page, "Fly it again from here")).to_have_count(0)
    box = await page.locator(".win-area").bounding_box()
    await page.mouse.move(box["x"] + 1, y := box["y"] + box["height"] / 2)
    await page.mouse.down()
    await page.mouse.move(box["x"] + box["width"] * 3 / replay.turns, y)
    await page.mouse.up()
    await page.keyboard.press("ArrowRight")
    await expect(page.locator(".replay-turn")).to_have_text(f"Turn 4 of {replay.turns}")
    shown = re.search(r"red (\d+)%", await page.locator(".win-readout").inner_text())
    assert int(shown[1]) == pytest.approx(100 * debrief.turns[4].win_chance["red"], abs=0.5)
    await button(page, "Log").click()
    await expect(page.locator(".turn-log")).to_be_visible()
