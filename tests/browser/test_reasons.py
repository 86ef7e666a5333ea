"""The client says why: a weapon that holds its fire, the rule that decides a match, and the game's words."""

from playwright.async_api import expect

from furball.scenario.load import scenario_from_text
from furball_clients.terminal.order_options import OPEN_FIRE_RANGES_M
from furball_clients.terminal.order_text import HIGH_BLACKOUT_RISK
from tests.browser.steps import button, dismiss_guide, expect_turn

CHASE = """
format = 1
name = "Chase"
turn_limit = 2
arena_radius_m = 9000
visibility = 2
[[teams]]
name = "blue"
aircraft = [{ card = "grav-fighter", x_m = 0, y_m = 0, level = 40, facing = 0 }]
[[teams]]
name = "red"
aircraft = [{ card = "f-86f", x_m = 0, y_m = -3500, level = 40, facing = 0 }]
ground = [{ card = "truck", x_m = 4000, y_m = 0, objective = true }]
"""


async def test_a_chased_pilot_is_told_why_nothing_fired_to_drop_a_flare_and_why_it_lost(serve, fly):
    server = await serve(scenarios={"chase": scenario_from_text(CHASE, "chase")})
    page = await fly(server, "chase", fill="tactician")
    await page.get_by_role("dialog").get_by_text("What level, AC and edge mean").click()
    await expect(page.get_by_role("dialog").get_by_text("Armour class: a shot hits")).to_be_visible()
    await dismiss_guide(page)
    advice, log = page.locator(".advice"), page.locator(".turn-log")
    await expect(page.locator("[data-figure=Speed] dd")).to_have_text("100 points")
    await page.get_by_role("combobox", name="Missile").select_option(label="infrared (2)")
    await expect(advice).to_contain_text("No launch likely: red-1 is outside the arc of fire.")
    await button(page, "Commit order").click()
    await expect_turn(page, 2)
    await expect(log).to_contain_text("blue-1 launches no missile: red-1 is outside the arc of fire")
    await expect(log).to_contain_text("blue-1 does not fire: red-1 is out of range")
    await expect(advice).to_contain_text("A heat-seeker is after you: fly defensively and drop a flare.")
    await page.reload()
    await expect(log).to_contain_text("blue-1 launches no missile")
    await button(page, "Fly defensively").click()
    await expect(advice).to_contain_text("A heat-seeker is after you: drop a flare.")
    await button(page, "Drop a flare").click()
    await expect(advice).not_to_contain_text("heat-seeker")
    await button(page, "Commit order").click()
    await expect(page.locator(".result-rule")).to_have_text(
        "At the turn limit the only team with an objective still standing wins, whatever the scores."
    )


async def test_a_bombers_gunners_start_free_to_fire_at_any_range(server, fly):
    page = await fly(server, "escort", seat="blue-3")
    await dismiss_guide(page)
    open_fire = page.get_by_role("combobox", name="Open fire")
    await expect(open_fire).to_have_value("any range")
    await expect(open_fire.locator("option")).to_have_text(
        ["any range", *(f"at {metres} m" for metres in OPEN_FIRE_RANGES_M)]
    )
    risk = "async () => (await import('./plot/layers/order-preview.js')).HIGH_BLACKOUT_RISK"
    assert await page.evaluate(risk) == HIGH_BLACKOUT_RISK  # the terminal's, as are the ranges
