"""Watching a match as it is flown."""

from playwright.async_api import expect

from furball_agents.pilots import load_pilot
from furball_clients import connect
from tests.browser.test_replay_viewer import MARKUP, expect_result


async def started(client, scenario, **terms):
    created = await client.create(scenario, fill="pursuit", **terms)
    seat = await client.join(created.match)
    await client.start(created)
    return seat


async def test_a_spectator_hears_the_chat_and_follows_a_match_to_its_end_and_its_replay(server, open_page):
    async with connect(server.url, name=MARKUP) as client:
        seat = await started(client, "duel")
        page = await open_page(f"{server.page_url}#watch={seat.match}")
        await expect(page.locator(".score-name").first).to_have_text(MARKUP)
        await expect(page.get_by_role("group", name="What to see")).to_be_hidden()
        await seat.say(f"<img src=x>{MARKUP}")
        await expect(page.locator(".chat-name")).to_have_text(MARKUP)
        await page.get_by_label("Message").fill("<b>good luck</b>")
        await page.keyboard.press("Enter")
        await expect(page.locator(".chat-text")).to_have_text([f"<img src=x>{MARKUP}", "<b>good luck</b>"])
        result = await seat.fly(load_pilot("pursuit")())
    await expect_result(page.get_by_role("region", name="Result"), result)
    await expect(page.locator(".roll-log summary", has_text="Turn")).to_have_count(result.turns)
    await page.get_by_role("button", name="Watch the replay").click()
    await expect(page.get_by_role("slider")).to_have_attribute("max", str(result.turns))


async def test_a_spectator_may_see_everything_late_where_the_match_allows_it(server, open_page):
    async with connect(server.url) as client:
        seat = await started(client, "dawn-patrol", reveal_after_turns=2)
        pilot = load_pilot("pursuit")()
        async for view in seat.views():
            if view.turn == 3:
                break
            await seat.order(pilot.order(view))
        page = await open_page(f"{server.page_url}#watch={seat.match}")
        board, hidden = page.locator(".scoreboard"), page.locator(".score-unit", has_text="not spotted")
        await expect(board).to_contain_text("Turn 3 of")
        assert await hidden.count()
        await page.get_by_role("button", name="Everything, delayed").click()
        await expect(board).to_contain_text("Turn 1 of")
        await expect(hidden).to_have_count(0)
        await expect(page.locator(".stage-status")).to_contain_text("2 turns late")
        await seat.order(pilot.order(view))
        await expect(board).to_contain_text("Turn 2 of")
        await page.get_by_role("button", name="Live").click()
        await expect(board).to_contain_text("Turn 4 of")
