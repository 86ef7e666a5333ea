"""Flying a seat through the page, by mouse, keyboard and touch."""

import re

import pytest
from playwright.async_api import expect

from furball import Leg, limits, load_scenario
from furball_clients import connect

PRACTICE = """
format = 1
name = "Practice"
turn_limit = 2
arena_radius_m = 9000
visibility = 2
[[teams]]
name = "blue"
aircraft = [{{ card = "f-86f", x_m = 0, y_m = 0, level = 20, facing = 0 }}]
[[teams]]
name = "red"
{}
"""
QUARRY = 'aircraft = [{ card = "b-17g", x_m = 0, y_m = 1500, level = 20, facing = 0 }]'
CONVOY = 'ground = [{ card = "truck", x_m = 0, y_m = 700, count = 3, spacing_m = 25 }]'


@pytest.fixture
async def ranges(serve, tmp_path):
    for name, enemy in {"quarry": QUARRY, "convoy": CONVOY}.items():
        (tmp_path / f"{name}.toml").write_text(PRACTICE.format(enemy))
    return await serve(scenarios={path.stem: load_scenario(path) for path in tmp_path.glob("*.toml")})


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def airborne(page):
    await button(page, "Take off").click()
    await expect(page.locator(".plot-handle")).to_be_visible()
    return page


async def press(page, *keys):
    for key in keys:
        await page.keyboard.press(key)


async def expect_leg(page, *readings):
    await expect(page.locator(".dial .reading")).to_have_text(list(readings))


async def expect_turn(page, turn):
    await expect(page.locator(".cockpit")).to_have_attribute("data-turn", str(turn))


@pytest.fixture
def pair(open_page):
    """Two browsers and two AI seats in a `dogfight`."""

    async def pair(server, **terms):
        async with connect(server.url) as host:
            created = await host.create(
                scenario="dogfight", fill={"blue-2": "pursuit", "red-2": "pursuit"}, **terms
            )
            pages = [await open_page(f"{server.page_url}#match={created.match}") for _ in range(2)]
            for page, name in zip(pages, ["Ada", "Bea"], strict=True):
                await page.get_by_role("textbox", name="Your name").fill(name)
                await button(page, "Take a seat").click()
                await expect(button(page, "Leave")).to_be_visible()
            await host.start(created)
            return [await airborne(page) for page in pages]

    return pair


async def test_two_browsers_and_two_ai_seats_finish_a_dogfight_and_fly_a_rematch(server, pair):
    pages = await pair(server)
    while not all([await page.locator("dialog.ending").is_visible() for page in pages]):
        for page in pages:
            await page.keyboard.press("Enter", delay=50)
    verdicts = [await page.locator(".result-card").inner_text() for page in pages]
    assert verdicts[0] == verdicts[1]
    await expect(pages[0].locator(".result-fate")).to_have_count(4)

    await button(pages[0], "Rematch").click()
    await expect(pages[1].get_by_text("Ada offers a rematch.")).to_be_visible()
    await button(pages[1], "Rematch").click()
    for page in pages:
        await expect_turn(page, 1)
        await button(page, "Commit order").click()
    await expect_turn(pages[0], 2)


async def test_a_reload_keeps_the_seat_and_the_pending_order_which_can_be_replaced(server, pair):
    ada, bea = await pair(server)
    await press(ada, "ArrowLeft", "w", "d", "Enter")
    await expect(ada.locator(".remarks")).to_contain_text("Waiting for Bea.")
    seat = await ada.locator(".top-bar h1").inner_text()

    await ada.reload()
    await expect(button(ada, "✓ Order sent")).to_be_visible()
    assert await ada.locator(".top-bar h1").inner_text() == seat
    await expect_leg(ada, "left 30°", "45 points", "up 5")
    await expect(button(ada, "Fly defensively")).to_have_attribute("aria-pressed", "true")
    await expect(ada.locator("dialog.guide")).to_be_hidden()

    await press(ada, "w")
    await button(ada, "Replace order").click()
    await expect(button(ada, "✓ Order sent")).to_be_visible()
    await press(bea, "Enter")
    await expect_turn(ada, 2)
    await expect(ada.locator("[data-figure=Level] dd")).to_have_text("110")


async def test_an_edited_order_goes_at_the_deadline_and_an_idle_seat_is_taken_back(server, pair):
    ada, bea = await pair(server, turn_seconds=8)
    await press(ada, "w")
    await expect(bea.locator(".notices")).to_contain_text("An AI pilot has your seat")
    await expect(ada.locator("[data-figure=Level] dd")).to_have_text("105")
    await expect(ada.locator(".notices")).to_be_empty()
    await press(bea, "ArrowUp")
    await expect(bea.locator(".notices")).not_to_contain_text("has your seat")


async def test_a_missile_is_launched(ranges, fly):
    page = await airborne(await fly(ranges, "quarry"))
    await expect(page.get_by_label("Strafe")).to_be_hidden()
    await page.get_by_role("combobox", name="Missile").select_option(label="infrared (2)")
    await button(page, "Commit order").click()
    await expect(page.locator(".roll-log [data-kind=missile-launch]")).to_have_count(1)
    await expect(page.get_by_role("combobox", name="Missile")).to_contain_text("infrared (1)")


async def test_a_strafing_run_is_flown_by_touch_on_a_phone(ranges, fly):
    page = await airborne(await fly(ranges, "convoy", phone=True))
    await expect(page.locator(".remarks")).to_contain_text("Tap a ground unit to strafe it.")
    await button(page, "Fight").tap()
    await page.get_by_role("combobox", name="Strafe").select_option(index=1)
    await expect(page.locator(".remarks")).to_contain_text("Dive, or your fixed guns cannot strafe.")
    await button(page, "Fly").tap()
    await button(page, "Dive a level").tap()
    await expect(page.locator("[data-figure=Level] dd")).to_have_text("19")
    await expect(button(page, "Commit order")).to_be_in_viewport(ratio=1)
    assert await page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    await button(page, "Commit order").tap()
    await expect(page.locator(".roll-log [data-kind=strafe]")).to_have_count(1)


async def test_the_keyboard_alone_plots_legs_and_sees_the_servers_verdicts(server, fly):
    page = await fly(server, "duel")
    await expect(button(page, "Take off")).to_be_focused()
    await press(page, "Enter", *["ArrowDown"] * 6)
    await expect(page.locator(".remarks")).to_contain_text("You will stall")
    await press(page, *["ArrowUp"] * 20, "ArrowRight")
    await expect_leg(page, "right 30°", "101 points", "level")
    await expect(page.locator("[data-figure=G] dd")).to_have_text("3.5")
    await press(page, "w", "n", "s")
    await expect(page.locator(".remarks")).to_contain_text("may climb or descend, not both (rule 3.1)")
    await press(page, "Enter")
    await expect(page.locator(".remarks")).to_contain_text("Not sent.")
    await press(page, "w", "c", *"news", "Enter", "Escape")
    await expect(page.locator(".chat-text")).to_have_text("news")
    await expect(page.locator(".plot-handle")).to_have_count(2)
    await press(page, "Enter")
    await expect_turn(page, 2)


async def test_a_blackout_is_foretold_and_the_turns_that_it_cost_are_accounted_for(server, fly):
    page = await airborne(await fly(server, "duel", fill="random", viewport={"width": 1366, "height": 650}))
    await expect(button(page, "Bail out")).to_be_in_viewport()
    await press(page, *["ArrowRight"] * 6, "ArrowUp", "ArrowUp")
    await expect(page.locator(".remarks")).to_contain_text("You will black out")
    await press(page, "Enter")
    await expect(page.locator(".notices")).to_contain_text("Back in control after 5 turns.")
    await expect(page.locator(".roll-log summary").first).to_have_text("Turn 6")
    await expect(page.locator(".roll-log [data-turn='1'], .roll-log [data-turn='3']")).to_have_count(2)


async def test_dragging_the_handle_bends_the_path(server, fly):
    page = await airborne(await fly(server, "duel", seat="blue-1"))
    await page.locator(".plot-handle").hover()
    box = await page.locator(".plot-handle").bounding_box()
    await page.mouse.down()
    await page.mouse.move(box["x"] + 120, box["y"], steps=4)
    await page.mouse.up()
    await expect(page.locator("[data-part=turn] .reading")).to_have_text(re.compile("right"))
    await expect(page.locator("[data-figure=G] dd")).not_to_have_text("0.0")


async def test_the_controls_count_as_orders_do(server, open_page):
    page = await open_page(server.page_url, bare=True)
    units = await page.evaluate("import('./cockpit/units.js').then((module) => ({...module}))")
    assert units.pop("M_PER_POINT") == limits.CM_PER_POINT // limits.CM_PER_M
    assert units.pop("MANEUVER_POINT_CHOICES") == list(limits.MANEUVER_POINT_CHOICES)
    assert units == {name: getattr(limits, name) for name in units}
    legs = [{"forward": 9, "turn": -2, "climb": climb} for climb in range(-5, 6)]
    costs = await page.evaluate(
        "async (legs) => legs.map((await import('./cockpit/draft.js')).pointsOf)", legs
    )
    assert costs == [Leg(**leg).points for leg in legs]
