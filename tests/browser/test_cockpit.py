"""Flying a seat through the page, by mouse, keyboard and touch."""

import re

import msgspec
import pytest
import pytest_asyncio
from playwright.async_api import expect

from furball import Leg, Order, load_scenario
from furball_clients import connect
from furball_server.auth.tokens import AccessFile
from tests.browser.steps import accept_invitation, button, expect_turn, put_date_forward
from tests.server.sockets import skip_time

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
BOMBER = 'aircraft = [{ card = "b-17g", x_m = 0, y_m = 1500, level = 20, facing = 0 }]'
CONVOY = 'ground = [{ card = "truck", x_m = 0, y_m = 700, count = 3, spacing_m = 25 }]'
AMBUSH = """
format = 1
name = "Ambush"
turn_limit = 30
arena_radius_m = 9000
visibility = 2
[[teams]]
name = "blue"
aircraft = [{ card = "blimp", x_m = 0, y_m = 0, level = 200, facing = 0 }]
[[teams]]
name = "red"
aircraft = [{ card = "blimp", x_m = 0, y_m = -100, level = 200, facing = 0 }]
[cards.aircraft.blimp]
top_speed = 4
min_speed = 0
tech_level = 6
armour_class = 1
hp = 9000
crew = 2
flares = 1
guns = [{ count = 1, calibre = "rifle", rounds = 900, arc = [1, 12] }]
"""
FRAME_MARGIN_PX = 56


@pytest_asyncio.fixture(loop_scope="session")
async def practice_server(serve, tmp_path):
    for name, enemy in {"bomber": BOMBER, "convoy": CONVOY}.items():
        (tmp_path / f"{name}.toml").write_text(PRACTICE.format(enemy))
    return await serve(scenarios={path.stem: load_scenario(path) for path in tmp_path.glob("*.toml")})


async def enter_cockpit(page):
    await button(page, "Take off").click()
    await expect(page.locator(".plot-handle")).to_be_visible()
    return page


async def press(page, *keys):
    for key in keys:
        await page.keyboard.press(key)


async def expect_leg(page, *readings):
    await expect(page.locator(".leg-control .reading")).to_have_text(list(readings))


@pytest.fixture
def two_players(open_page):
    """Two browsers and two AI seats in a `dogfight`."""

    async def two_players(server, **options):
        async with connect(server.url) as host:
            created = await host.create(
                scenario="dogfight", fill={"blue-2": "pursuit", "red-2": "pursuit"}, **options
            )
            pages = [await open_page(f"{server.page_url}#match={created.match}") for _ in range(2)]
            for page, name in zip(pages, ["Ada", "Bea"], strict=True):
                await page.get_by_role("textbox", name="Your name").fill(name)
                await button(page, "Take a seat").click()
                await expect(button(page, "Leave")).to_be_visible()
            await host.start(created)
            return [await enter_cockpit(page) for page in pages]

    return two_players


async def test_two_browsers_and_two_ai_seats_finish_a_dogfight_and_fly_a_rematch(server, two_players):
    pages = await two_players(server)
    while not all([await page.locator("dialog.result-dialog").is_visible() for page in pages]):
        for page in pages:
            await page.keyboard.press(".", delay=20)  # an edit, or the next key would count as a double press
            await page.keyboard.press("Enter")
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


async def test_a_reload_keeps_the_seat_the_pending_order_and_an_unsent_change(server, two_players):
    ada, bea = await two_players(server)
    await press(ada, "ArrowLeft", "w", "d", "Enter")
    await expect(ada.locator(".advice")).to_contain_text("Waiting for Bea.")
    seat = await ada.locator(".top-bar h1").inner_text()

    await ada.reload()
    await expect(button(ada, "✓ Order sent")).to_be_visible()
    assert await ada.locator(".top-bar h1").inner_text() == seat
    await expect_leg(ada, "left 30°", "45 points", "up 5")
    await expect(button(ada, "Fly defensively")).to_have_attribute("aria-pressed", "true")
    await expect(ada.locator("dialog.guide")).to_be_hidden()

    await press(ada, "w")
    await ada.reload()
    await expect_leg(ada, "left 30°", "45 points", "up 10")
    await button(ada, "Replace order").click()
    await expect(button(ada, "✓ Order sent")).to_be_visible()
    await press(bea, "Enter")
    await expect_turn(ada, 2)
    await expect(ada.locator("[data-figure=Level] dd")).to_have_text("110")


async def test_an_edited_order_goes_at_the_deadline_and_an_idle_seat_is_taken_back(server, two_players):
    ada, bea = await two_players(server, turn_seconds=600)
    await expect(ada.get_by_role("timer")).to_have_text(re.compile(r"^(10:00|9:)"))  # the guides are closed
    await press(ada, "w")
    await put_date_forward(ada, 599.1)
    await expect(button(ada, "✓ Order sent")).to_be_visible()
    skip_time(server, 600)
    await expect(bea.locator(".notices")).to_contain_text("An AI pilot has your seat")
    await expect(ada.locator("[data-figure=Level] dd")).to_have_text("105")
    await expect(ada.locator(".notices")).to_be_empty()
    await press(bea, "ArrowUp")
    await expect(bea.locator(".notices")).not_to_contain_text("has your seat")


async def test_a_missile_is_launched(practice_server, fly):
    page = await enter_cockpit(await fly(practice_server, "bomber"))
    await expect(page.get_by_label("Strafe")).to_be_hidden()
    await page.get_by_role("combobox", name="Missile").select_option(label="infrared (2)")
    await button(page, "Commit order").click()
    await expect(page.locator(".turn-log [data-kind=missile-launch]")).to_have_count(1)
    await expect(page.get_by_role("combobox", name="Missile")).to_contain_text("infrared (1)")


async def test_a_strafing_run_is_flown_by_touch_on_a_phone(practice_server, fly):
    page = await enter_cockpit(await fly(practice_server, "convoy", phone=True))
    await expect(page.locator(".advice")).to_contain_text("Tap a ground unit to strafe it.")
    await button(page, "Fight").tap()
    await page.get_by_role("combobox", name="Strafe").select_option(index=1)
    await expect(page.locator(".advice")).to_contain_text("fixed guns point down only in a dive")
    await button(page, "Fly").tap()
    await button(page, "Dive a level").tap()
    await expect(page.locator("[data-figure=Level] dd")).to_have_text("19")
    await expect(button(page, "Commit order")).to_be_in_viewport(ratio=1)
    assert await page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    await button(page, "Commit order").tap()
    await expect(page.locator(".turn-log [data-kind=strafe]")).to_have_count(1)


async def test_the_keyboard_alone_plots_legs_and_sees_the_servers_verdicts(server, fly):
    page = await fly(server, "duel")
    await expect(button(page, "Take off")).to_be_focused()
    await press(page, "Enter", *["ArrowDown"] * 6)
    await expect(page.locator(".advice")).to_contain_text("You will stall")
    await press(page, *["ArrowUp"] * 20, "ArrowRight")
    await expect_leg(page, "right 30°", "101 points", "level")
    await expect(page.locator("[data-figure=G-force] dd")).to_have_text("3.5")
    await press(page, "w", "n", "s")
    await expect(page.locator(".advice")).to_contain_text("may climb or descend, not both (rule 3.1)")
    await press(page, "Enter")
    await expect(page.locator(".advice")).to_contain_text("Not sent.")
    await press(page, "w", "c", *"news", "Enter", "Escape")
    await expect(page.locator(".chat-text")).to_have_text("news")
    await expect(page.locator(".plot-handle")).to_have_count(2)
    await press(page, "Enter")
    await expect_turn(page, 2)


async def test_a_blackout_is_predicted_and_the_turns_that_it_cost_are_in_the_log(server, fly):
    page = await enter_cockpit(
        await fly(server, "duel", fill="random", viewport={"width": 1366, "height": 650})
    )
    await expect(button(page, "Bail out")).to_be_in_viewport()
    await press(page, *["ArrowRight"] * 6, "ArrowUp", "ArrowUp")
    await expect(page.locator(".advice")).to_contain_text("You will black out")
    await press(page, "Enter")
    await expect(page.locator(".notices")).to_contain_text("Back in control after 5 turns.")
    await expect(page.locator(".turn-log summary").first).to_have_text("Turn 6")
    await expect(page.locator(".turn-log [data-turn='1'], .turn-log [data-turn='3']")).to_have_count(2)


async def test_dragging_the_handle_bends_the_path(server, fly):
    page = await enter_cockpit(await fly(server, "duel", seat="blue-1", reduced_motion="no-preference"))
    await page.locator(".plot-handle").hover()
    box = await page.locator(".plot-handle").bounding_box()
    await page.mouse.down()
    await page.mouse.move(box["x"] + 120, box["y"], steps=4)
    await page.mouse.up()
    await expect(page.locator("[data-part=turn] .reading")).to_have_text(re.compile("right"))
    await expect(page.locator("[data-figure=G-force] dd")).not_to_have_text("0.0")


async def test_a_finger_drags_the_handle_and_taps_an_enemy_to_target_it(practice_server, fly):
    page = await enter_cockpit(await fly(practice_server, "bomber", phone=True))
    chart, handle = [await page.locator(part).bounding_box() for part in (".plot-surface", ".plot-handle")]
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    await page.touchscreen.tap(x, chart["y"] + FRAME_MARGIN_PX)  # dead ahead, and the furthest thing in view
    await button(page, "Fight").tap()
    await expect(page.get_by_role("combobox", name="Target")).to_have_value("red-1")

    screen = await page.context.new_cdp_session(page)
    for kind, left in (("touchStart", 0), ("touchMove", 20), ("touchMove", 40), ("touchEnd", None)):
        fingers = [] if left is None else [{"x": x - left, "y": y}]
        await screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    await expect(page.locator("[data-part=turn] .reading")).to_contain_text("left")


async def test_a_flare_is_dropped_and_then_a_stalled_engine_leaves_only_bailing_out(
    server, open_page, tmp_path
):
    (tmp_path / "ambush.toml").write_text(AMBUSH)
    async with connect(server.url) as host:
        created = await host.create(tmp_path / "ambush.toml")
        red = await host.join(created.match, seat="red-1")
        page = await open_page(f"{server.page_url}#match={created.match}")
        await accept_invitation(page, "Ada")
        await enter_cockpit(page)
        await expect(button(page, "Drop a flare")).to_be_hidden()
        await press(page, "d", "f")
        async for view in red.views():
            await expect_turn(page, view.turn)
            if view.aircraft["blue-1"].engine_stalled:
                break
            await press(page, "Enter")
            await red.order(Order(legs=[Leg(0)], aim="engine"))
        await press(page, " ")
        await expect(page.locator(".notices")).to_contain_text("Engine stalled")
        await expect(page.locator(".turn-log [data-kind=flare]")).to_have_count(1)
        await expect(button(page, "Faster")).to_be_disabled()
        await expect(page.locator(".weapon-controls :is(select, button):visible")).to_have_text(["Bail out"])
        await press(page, "e", "Enter")
        await red.order(Order(legs=[Leg(0)], bursts=0))
        await expect(page.locator(".own-loss")).to_have_text("Your aircraft: abandoned.")
        await expect(page.locator(".contact")).to_have_text("Your aircraft: abandoned.")


async def test_a_phones_top_bar_holds_four_scores_beside_the_clock_the_bank_and_pause(server, open_page):
    async with connect(server.url) as host:
        created = await host.create("furball", fill="pursuit", turn_seconds=45, bank_seconds=120)
        seat = await host.join(created.match, seat="blue-1")
        await host.start(created)
        link = f"#match={created.match}&seat=blue-1&key={seat.token}&creator={created.token}"
        page = await enter_cockpit(await open_page(server.page_url + link, phone=True))
    parts = page.locator(".top-score > span:visible, .top-clock, .top-bar button")
    await expect(parts).to_have_count(8)
    for part in await parts.all():
        await expect(part).to_be_in_viewport(ratio=1)


async def test_a_rated_match_spends_the_bank_and_then_counts_a_fault(serve, open_page, tmp_path):
    token = AccessFile(tmp_path / "access.sqlite").add("ann")
    clock = {"ladder_wait_seconds": 0, "ladder_turn_seconds": 200, "ladder_bank_seconds": 300}
    server = await serve(access_file=tmp_path / "access.sqlite", **clock)
    page = await open_page(f"{server.page_url}#show=ladder")
    await page.evaluate("localStorage['furball.guide'] = '1'")
    await button(page, "Enter a token to play").click()
    await page.get_by_label("Access token").fill(token)
    await button(page, "Save").click()
    await button(page, "Play a rated match").click()
    await expect(page.get_by_role("timer")).to_contain_text("+5:00")
    await put_date_forward(page, 200 + 121)
    await expect(page.get_by_role("timer")).to_have_text(re.compile(r"^0:00 \+[12]:\d\d"))
    for faults in ("1 fault", "2 faults"):
        skip_time(server, 200 + 300)
        await expect(page.locator(".notices")).to_have_text(re.compile(f"^{faults} in this rated match"))
    skip_time(server, 200 + 300)
    await expect(button(page, "Rematch (not rated)")).to_be_visible()


async def test_the_controls_and_the_rules_agree_on_a_legs_cost(server, open_page):
    page = await open_page(server.page_url, bare=True)
    async with connect(server.url) as client:
        rules = msgspec.to_builtins(client.welcome.order_rules)
    legs = [{"forward": 9, "turn": -2, "climb": climb} for climb in range(-5, 6)]
    price = """async ([legs, rules]) => {
        const { pointsOf } = await import("./cockpit/order-draft.js");
        return legs.map((leg) => pointsOf([leg], rules));
    }"""
    assert await page.evaluate(price, [legs, rules]) == [Leg(**leg).points for leg in legs]
