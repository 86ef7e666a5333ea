"""What the cockpit shows is what is flown, through double clicks, late changes and lost connections."""

import asyncio
import re

import pytest
from playwright.async_api import expect

from furball import Leg, Order
from furball_clients import connect
from tests.browser.steps import (
    accept_invitation,
    button,
    dismiss_guide,
    expect_turn,
    fits_the_width,
    stop_clock,
)
from tests.server.sockets import skip_time, until

LOW_DUEL = """
format = 1
name = "Low"
turn_limit = 30
arena_radius_m = 9000
visibility = 2
[[teams]]
name = "blue"
aircraft = [{ card = "f-86f", x_m = 0, y_m = 0, level = 9, facing = 0 }]
[[teams]]
name = "red"
aircraft = [{ card = "f-86f", x_m = 0, y_m = 900, level = 9, facing = 0 }]
"""
HOLD_FIRE = Order(legs=[Leg(45)], bursts=0)
PHONE_390 = {"phone": True, "viewport": {"width": 390, "height": 760}}
BEFORE_THE_IDLE_PROBE_MS = 10_000
# Lets a test silence the open socket, as a change of network does, or refuse new ones.
FAULTY_NETWORK = """
window.WebSocket = class extends WebSocket {
  constructor(...parameters) {
    super(...parameters);
    window.socket = this;
  }
  send(frame) {
    if (window.down) this.onclose();
    else if (!this.silent) super.send(frame);
  }
};
"""


@pytest.fixture
def duel(server, open_page, tmp_path):
    """`await duel(host)` gives a newcomer's page, the rival's seat and the match, which `host` creates."""

    async def duel(host, turn_seconds=0, **page_options):
        (tmp_path / "low.toml").write_text(LOW_DUEL)
        created = await host.create(tmp_path / "low.toml", turn_seconds=turn_seconds, private=True)
        red = await host.join(created.match, seat="red-1")
        page = await open_page("about:blank", **page_options)
        await page.add_init_script(FAULTY_NETWORK)
        await page.goto(f"{server.page_url}#match={created.match}")
        await accept_invitation(page, "Ada")
        await expect_turn(page, 1)
        return page, red, created

    return duel


def figure(page, name):
    return page.locator(f"[data-figure={name}] dd")


async def test_a_double_press_flies_one_turn_and_a_late_change_is_never_passed_off_as_flown(server, duel):
    async with connect(server.url) as host:
        page, red, _ = await duel(host)
        await dismiss_guide(page)
        await page.keyboard.press("e")
        await expect(page.locator(".advice")).to_contain_text("Too low to bail out")
        await page.keyboard.press("Shift+W")
        await expect(page.locator(".advice")).to_contain_text("Bailing out gives the aircraft up.")
        await page.keyboard.press("e")

        await red.order(HOLD_FIRE, 1)
        await stop_clock(page)
        await page.keyboard.press("Enter")
        await expect(page.locator(".cockpit")).to_have_attribute("data-turn", "2")
        await page.clock.run_for(300)
        await page.locator(".commit-button").dispatch_event("click")
        await page.keyboard.press("Enter")
        await page.clock.resume()
        await button(page, "Commit order").click()  # it would say "Order sent" after a second order

        await expect(button(page, "✓ Order sent")).to_be_visible()
        await page.keyboard.press("w")
        await expect(page.locator(".advice")).to_contain_text(
            "your earlier order flies unless you replace it"
        )
        await expect(figure(page, "Level")).to_have_text("15")
        await red.order(HOLD_FIRE, 2)
        await expect(page.locator(".notices")).to_contain_text("Your last change was not sent")
        await button(page, "Repeat the last legs").click()
        await expect(page.locator("[data-part=climb] .reading")).to_have_text("level")
        await expect(figure(page, "Level")).to_have_text("10")


async def test_a_double_press_on_the_guides_button_commits_nothing(server, duel):
    async with connect(server.url) as host:
        page, _, _ = await duel(host, phone=True, viewport={"width": 390, "height": 600})
        commit, take_off = [await button(page, name).bounding_box() for name in ("Commit order", "Take off")]
        x, y = commit["x"] + 10, commit["y"] + 5
        assert take_off["x"] < x < take_off["x"] + take_off["width"]
        assert take_off["y"] < y < take_off["y"] + take_off["height"]
        await page.mouse.dblclick(x, y)
        await expect(page.locator("dialog.guide")).to_be_hidden()
        assert await page.locator(".commit-button").inner_text() == "Commit order"

        await page.keyboard.press("?")
        await expect(button(page, "Take off")).to_be_focused()
        await asyncio.gather(page.keyboard.press("Enter"), page.keyboard.press("Enter"))
        await expect(page.locator("dialog.guide")).to_be_hidden()
        assert await page.locator(".commit-button").inner_text() == "Commit order"


async def test_a_silent_socket_is_replaced_and_no_order_is_committed_on_another_orders_figures(server, duel):
    async with connect(server.url) as host:
        page, _, _ = await duel(host)
        await dismiss_guide(page)
        await expect(figure(page, "Blackout")).to_have_text("0%")
        await page.clock.install()
        banner = page.locator(".reconnect-banner")
        for cause in (
            "dispatchEvent(new Event('online'))",
            "document.dispatchEvent(new Event('visibilitychange'))",
        ):
            await page.evaluate(f"window.old = socket; socket.silent = true; {cause}")
            await page.clock.run_for(5_000)
            assert await page.evaluate("old.readyState > WebSocket.OPEN")
            await expect(banner).to_be_empty()

        await page.evaluate("window.down = true; socket.onclose()")
        for key in ["ArrowRight"] * 6 + ["ArrowUp"] * 2:
            await page.keyboard.press(key)
        await expect(page.locator(".figures dd")).to_have_text(["–"] * 4)
        await expect(button(page, "No connection")).to_be_disabled()
        await page.keyboard.press("Enter")
        await page.evaluate("window.down = false; dispatchEvent(new Event('online'))")
        await expect(page.locator(".advice")).to_contain_text("You will black out")

        await page.evaluate("socket.silent = true")
        await button(page, "Commit order").click()
        await page.clock.run_for(5_000)
        await expect(button(page, "✓ Order sent")).to_be_visible(timeout=BEFORE_THE_IDLE_PROBE_MS)


async def test_a_newcomer_gets_time_to_read_and_is_later_told_of_missed_turns_and_a_pause(server, duel):
    async with connect(server.url) as host:
        page, red, created = await duel(host, turn_seconds=600)
        await expect(page.locator("dialog.guide")).to_contain_text(re.compile(r"running: 11:[0-3]\d left"))
        await red.order(HOLD_FIRE, 1)
        assert red.seconds_left > 630
        await dismiss_guide(page)
        await expect(page.get_by_role("timer")).to_have_text(re.compile("^(10:00|9:)"))
        await page.goto("about:blank")
        skip_time(server, 600)
        await until(lambda: red.view.turn == 2)
        await red.order(HOLD_FIRE, 2)
        await until(lambda: red.view.turn == 3)
        await host.pause(created)

        await page.goto(server.page_url)
        await expect(page.get_by_text("Paused", exact=False)).to_be_visible()
        await expect(page).to_have_title("Furball")
        await page.goto(f"{server.page_url}#match={created.match}")
        await expect(page.locator(".notices")).to_contain_text("an AI pilot flew for you from turn 1 on.")
        await expect(page).to_have_title("Furball")
        await expect(page.locator(".turn-log [data-turn='1']")).to_be_visible()
        await button(page, "Commit order").click()
        await expect(page.locator(".notices")).not_to_contain_text("AI pilot")


async def test_a_phone_shows_whole_warnings_the_turn_limit_news_in_the_log_and_a_picked_sheet(server, duel):
    async with connect(server.url) as host:
        page, red, _ = await duel(host, turn_seconds=600, **PHONE_390)
        await dismiss_guide(page)
        await expect(page.locator(".top-turn small")).to_be_in_viewport(ratio=1)
        await expect(page.locator(".top-turn")).to_have_text("Turn 1 of 30")
        await expect(page.locator(".plot-handle")).to_be_visible()
        handle = await page.locator(".plot-handle").bounding_box()
        await page.touchscreen.tap(
            handle["x"] + handle["width"] / 2, handle["y"] - 10
        )  # the enemy is just ahead
        await button(page, "The sheet of red-1").tap()
        await expect(page.locator(".record-sheet header")).to_be_in_viewport(ratio=1)
        await expect(page.locator(".record-sheet header")).to_contain_text("red-1")
        assert (await page.locator(".record-sheet header").bounding_box())["height"] < 40  # one line
        await button(page, "Fly").tap()

        slider = await button(page, "Faster").bounding_box()
        for key in ["ArrowRight"] * 6 + ["ArrowUp"] * 9 + ["e", "m", "l"]:
            await page.keyboard.press(key)
        await expect(page.locator(".advice")).to_contain_text("extra points")
        advice = await page.locator(".advice").bounding_box()
        assert advice["height"] > 60
        for warning in await page.locator(".advice span").all():
            await expect(warning).to_be_in_viewport(ratio=1)
        assert await button(page, "Faster").bounding_box() == slider
        await expect(button(page, "Commit order")).to_be_in_viewport(ratio=1)

        for key in ["x", "e", "l"] + ["ArrowUp"] * 9:
            await page.keyboard.press(key)
        await button(page, "Commit order").tap()
        await red.order(HOLD_FIRE, 1)
        await expect(page.locator("[data-tab=Log]")).to_have_class("unread")
        await page.locator("[data-tab=Log]").tap()
        assert (await page.locator(".side-panel:visible").bounding_box())["height"] > 300
        assert await fits_the_width(page)
