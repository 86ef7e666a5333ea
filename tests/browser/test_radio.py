"""Giving and getting commands in the browser, and seeing them in a replay."""

import re

from playwright.async_api import expect

from furball import load_replay
from furball_clients import connect
from furball_clients.replay_page import to_html
from tests.browser.steps import button, dismiss_guide, expect_turn, fits_the_width
from tests.browser.test_side_steps import CUT, CUTTABLE_SOCKETS, RESTORE
from tests.browser.test_spectator import RECORD_CANVAS_TEXT
from tests.clients.helpers import BAIL_OUT, CIRCLE, start_three_against_two, until
from tests.core.replay.recorded_matches import RADIO


def answers(page):
    return page.get_by_role("region", name="Radio").get_by_role("status")


def logged(page, turn):
    return page.locator(f'.turn-log [data-turn="{turn}"] [data-kind="command"]')


async def expect_drawn(page, text):
    await expect(page.locator("html")).to_have_attribute("data-written", re.compile(text))


async def test_commands_go_to_the_team_or_a_wingman_and_each_answers(server, open_page):
    async with connect(server.url) as client:
        me, friend = await start_three_against_two(client)
        page = await open_page(f"{server.page_url}#match={me.match}&seat={me.name}&key={me.token}")
        await expect(page.get_by_role("dialog")).to_contain_text("Your radio")
        await dismiss_guide(page)
        await page.evaluate(RECORD_CANVAS_TEXT)
        await expect(answers(page)).to_have_text("blue-2, blue-3: no command.")
        await page.get_by_label("Target").select_option("red-1")
        await button(page, "attack red-1").dblclick()
        await expect(answers(page)).to_have_text(
            "blue-2: attack red-1, sent. blue-3: attack red-1, acknowledged."
        )
        await expect_drawn(page, "“attack red-1”")

        for key in ("Enter", "6", "6", "5"):  # after the commit, while the turn waits for the friend
            await page.keyboard.press(key)
        await expect_drawn(page, "defensive")
        given = ["blue-1 to blue-2: attack red-1", "blue-1 to blue-3: break off"]
        await expect(logged(page, 1)).to_have_text(given)
        await page.reload()
        await expect(answers(page)).to_contain_text("blue-3: break off, acknowledged.")
        await expect(logged(page, 1)).to_have_text(given)
        await friend.order(CIRCLE, 1)
        await expect_turn(page, 2)

        await page.get_by_label("Radio to").select_option("blue-2")
        await until(lambda: friend.view.turn == 2)
        await friend.command("cover")
        await expect(page.locator(".notices")).to_have_text("Radio, blue-2 to you: cover me.")
        await friend.order(BAIL_OUT, 2)
        await page.locator(".commit-button").click()
        await expect(answers(page)).to_contain_text(
            "to you: cover me (unable: the leader is lost). blue-3: cover me (from blue-2), unable: "
        )
        await expect(page.get_by_label("Radio to")).to_be_hidden()
        await expect(logged(page, 1)).to_have_text(given)
        await expect(logged(page, 2)).to_have_text(
            ["blue-2 to blue-1: cover me", "blue-2 to blue-3: cover me"]
        )

        await expect_turn(page, 3)
        for key in ("3", "e", "Enter"):  # a command just before the commit counts in that turn
            await page.keyboard.press(key)
        await expect(page.locator(".contact")).to_contain_text("Your aircraft")
        await expect(page.get_by_role("region", name="Radio")).to_be_hidden()
        await friend.ended()
        assert (await client.replay(me.match)).commands(3)["blue-3"].kind == "form-up"


async def test_on_a_phone_a_pilot_that_does_not_obey_does_not_acknowledge(server, fly):
    page = await fly(server, "dogfight", fill="pursuit", phone=True)
    await dismiss_guide(page)
    await page.add_init_script(CUTTABLE_SOCKETS)
    await page.reload()
    cover, form_up = button(page, "cover me"), button(page, "form up")
    place = await form_up.bounding_box()
    await form_up.tap()
    await expect(form_up).to_have_attribute("aria-pressed", "true")
    await expect(answers(page)).to_have_text("blue-2: its pilot does not obey commands.")
    await page.evaluate(CUT)
    await expect(cover).to_be_disabled()
    await cover.tap(force=True)
    await expect(answers(page)).to_contain_text("Not sent. There is no connection.")
    assert await form_up.bounding_box() == place
    assert await fits_the_width(page)
    await page.evaluate(RESTORE)
    await cover.tap()
    await expect(logged(page, 1)).to_have_text(["blue-1 to blue-2: cover me"])
    await expect(answers(page)).not_to_contain_text("Not sent")


async def test_there_is_no_radio_without_a_teammate(server, fly):
    page = await fly(server, "duel")
    await expect(page.get_by_role("dialog")).to_contain_text("Your mission")
    await expect(page.get_by_role("dialog")).not_to_contain_text("cover me")
    await dismiss_guide(page)
    for key in ("2", "6", "Enter"):
        await page.keyboard.press(key)
    await expect_turn(page, 2)
    await expect(page.get_by_role("region", name="Radio")).to_be_hidden()


async def test_an_exported_replay_shows_the_commands_that_each_side_knew(open_page, tmp_path):
    (file := tmp_path / "match.html").write_bytes(to_html(load_replay(RADIO)))
    page = await open_page(file.as_uri())
    await expect(page.get_by_role("slider")).to_be_visible()
    await page.evaluate(RECORD_CANVAS_TEXT)
    for _ in range(4):
        await page.keyboard.press("ArrowRight")
    await expect(logged(page, 4)).to_have_text(["blue-1 to blue-2: form up", "red-2 to red-1: break off"])
    await expect_drawn(page, "“break off”")
    await button(page, "blue").click()
    await expect(logged(page, 4)).to_have_text(["blue-1 to blue-2: form up"])
    await expect(logged(page, 1)).to_have_text(["blue-1 to blue-2: attack red-1"])
    await expect(logged(page, 2)).to_have_count(0)
