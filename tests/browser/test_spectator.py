"""Watching a match as it is flown."""

import asyncio
import re

from msgspec.structs import replace
from playwright.async_api import expect

from furball import Leg, Order, load_scenario
from furball_agents import load_pilot
from furball_clients import connect
from tests.browser.steps import button, dismiss_guide, expect_turn
from tests.browser.test_replay_viewer import MARKUP, expect_result, open_result

RECORD_CANVAS_TEXT = """CanvasRenderingContext2D.prototype.fillText = (text) => {
    document.documentElement.dataset.written += text;
}"""


async def started(client, scenario, **options):
    created = await client.create(scenario, fill="pursuit", **options)
    seat = await client.join(created.match)
    await client.start(created)
    return seat


async def test_a_spectator_hears_the_chat_and_follows_a_match_to_its_end_and_its_replay(serve, open_page):
    server = await serve(scenarios={"brief": replace(load_scenario("duel"), turn_limit=3)})
    async with connect(server.url, name=MARKUP) as client:
        seat = await started(client, "brief")
        page = await open_page(f"{server.page_url}#watch={seat.match}")
        await expect(page.locator(".score-name").first).to_have_text(MARKUP)
        await expect(page.get_by_role("group", name="What to see")).to_be_hidden()
        await seat.say(f"<img src=x>{MARKUP}")
        await expect(page.locator(".chat-name")).to_have_text(MARKUP)
        await expect(page.get_by_text("Players cannot hear you")).to_be_visible()
        await page.get_by_label("Message").fill("<b>good luck</b>")
        await page.keyboard.press("Enter")
        await expect(page.locator(".chat-text")).to_have_text([f"<img src=x>{MARKUP}", "<b>good luck</b>"])
        result = await seat.fly(load_pilot("pursuit")())
        await expect_result(page.get_by_role("region", name="Result"), result)
        await expect(page.locator(".turn-log summary", has_text="Turn")).to_have_count(result.turns)
        await expect(page.get_by_text("Players cannot hear you")).to_be_hidden()
        rematch = await seat.rematch()
        await expect(page.locator(".rematch-offer")).to_contain_text(f"{MARKUP} offers a rematch")
        for width, height in ((900, 600), (1360, 600)):
            await page.set_viewport_size({"width": width, "height": height})
            await expect(page.get_by_label("Message")).to_be_in_viewport(ratio=1)
        await page.get_by_role("button", name="Watch the rematch").click()
        await expect(page).to_have_url(re.compile(f"#watch={rematch.match}"))
        await expect(page.locator(".score-turn")).to_contain_text("Turn 1 of")
    await page.go_back()
    await expect(page.locator(".turn-log summary", has_text="Turn")).to_have_count(result.turns)
    await page.get_by_role("button", name="Watch the replay").click()
    await expect(page.get_by_role("slider")).to_have_attribute("max", str(result.turns))


async def test_a_spectator_may_see_everything_late_where_the_match_allows_it(server, open_page):
    async with connect(server.url) as client:
        seat = await started(client, "dawn-patrol", reveal_after_turns=1)
        page = await open_page(f"{server.page_url}#watch={seat.match}")
        turn, hidden = page.locator(".score-turn"), page.locator(".score-unit", has_text="not spotted")
        pilot, views = load_pilot("pursuit")(), seat.views()
        await page.get_by_role("button", name="Everything, delayed").click()
        await expect(page.locator(".watch-status")).to_contain_text("Everything shows once turn 1 is flown")
        await expect(hidden).not_to_have_count(0)
        await seat.order(pilot.order(await anext(views)))
        await expect(hidden).to_have_count(0)
        await expect(page.locator(".watch-status")).to_contain_text("You see everything, 1 turn late")
        await expect(turn).to_contain_text("Turn 1 of")
        await seat.order(pilot.order(await anext(views)))
        await expect(turn).to_contain_text("Turn 2 of")
        for sight, shown in (("Live", 3), ("Everything, delayed", 2)):
            await page.get_by_role("button", name=sight).click()
            await expect(turn).to_contain_text(f"Turn {shown} of")
            await expect(page.locator(".turn-log summary span", has_text="Turn")).to_have_text(
                ["Turn 2", "Turn 1"]
            )


async def test_a_reload_brings_back_the_log_as_the_player_and_the_spectator_each_had_it(
    server, fly, open_page
):
    player = await fly(server, "dawn-patrol", fill="pursuit")
    await dismiss_guide(player)
    spectator = await open_page(player.url.replace("match=", "watch="))
    await expect(spectator.locator(".score-turn")).to_contain_text("Turn 1 of")
    for turn in (2, 3, 4):
        await button(player, "Commit order").click()
        await expect_turn(player, turn)
    logs = []
    for page in (player, spectator):
        await expect(page.locator(".turn-log summary span").first).to_have_text("Turn 3")
        # Why a weapon held its fire is in no replay, so only the last turn's reasons come back.
        lines = page.locator(".log-turns :is(summary, li:not([data-kind$=-held]), details:first-child li)")
        logs.append(await lines.all_text_contents())
        await page.reload()
        await expect(lines).to_have_text(logs[-1])
    assert logs[0] != logs[1]


async def test_a_late_joiner_is_credited_in_the_replay(serve, open_page):
    server = await serve(scenarios={"brief": replace(load_scenario("duel"), turn_limit=3)})
    async with connect(server.url, name="Ada") as ada, connect(server.url, name="Bo") as bo:
        first = await started(ada, "brief", late_join=True)
        pilot, views = load_pilot("pursuit"), first.views()
        await first.order(pilot().order(await anext(views)))
        view = await anext(views)
        late = await bo.join(first.match)
        await first.order(pilot().order(view))
        await asyncio.gather(first.fly(pilot()), late.fly(pilot()))
    page = await open_page(f"{server.page_url}#replay={first.match}")
    await expect(page.locator(".scoreboard .score-name")).to_have_text(["Ada", "pursuit"])
    await expect((await open_result(page)).locator(".score-name")).to_have_text(["Ada", "pursuit, then Bo"])
    await expect(page.locator(".scoreboard .score-name")).to_have_text(["Ada", "Bo"])


async def test_a_latecomer_sees_who_holds_the_zone_and_a_long_clock_in_hours(serve, open_page):
    duel = load_scenario("duel")
    red = replace(
        duel.teams[1], aircraft=[replace(duel.teams[1].aircraft[0], y_m=2800)]
    )  # too far from the zone
    held = replace(duel, teams=[duel.teams[0], red], jitter_m=0)
    server = await serve(scenarios={"held": held})
    async with connect(server.url) as client:
        seat = await started(client, "held", turn_seconds=86_400)
        views = seat.views()
        await seat.order(Order(legs=[Leg(forward=(await anext(views)).me.points)]))
        assert "control-point" in [event.kind for event in (await anext(views)).events]
        page = await open_page("about:blank")
        await page.add_init_script(RECORD_CANVAS_TEXT)
        await page.goto(f"{server.page_url}#watch={seat.match}")
        await expect(page.locator(".watch-status")).to_contain_text(re.compile("due in (23 hours|1 day)"))
        await expect(page.locator("html")).to_have_attribute("data-written", re.compile("HELD BY"))
