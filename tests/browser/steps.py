"""Steps through the lobby, as a player takes them."""

from playwright.async_api import expect

ONE_TURN = """
format = 1
name = "Brief"
turn_limit = 1
arena_radius_m = 9000
[[teams]]
name = "blue"
aircraft = [{ card = "f-86f", x_m = 0, y_m = 0, level = 20, facing = 0 }]
[[teams]]
name = "red"
aircraft = [{ card = "f-86f", x_m = 0, y_m = 1500, level = 20, facing = 0 }]
"""


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def seat(page, name):
    return page.get_by_role("listitem", name=name, exact=True)


async def create_match(page, name, scenario="dogfight", password=""):
    """Create a match from the lobby, and return its invite link."""
    await button(page, "Play with friends").click()
    dialog = page.get_by_role("dialog")
    await dialog.get_by_label("Scenario").select_option(scenario)
    await dialog.get_by_label("Your name").fill(name)
    await dialog.get_by_label("Password").fill(password)
    await button(dialog, "Create match").click()
    return await page.get_by_label("Invite link").input_value()


async def accept_invitation(page, name):
    await page.get_by_label("Your name").fill(name)
    await button(page, "Take a seat").click()


async def dismiss_guide(page):
    """Close the guide, which opens on a device's first flight."""
    await button(page, "Take off").click()


async def expect_turn(page, turn):
    await expect(page.locator(".cockpit")).to_have_attribute("data-turn", str(turn))
    await expect(page.locator(".commit-button")).not_to_have_attribute("data-state", "flown")


async def fits_the_width(page):
    return await page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


async def put_date_forward(page, seconds):
    """Put the page's date forward, and hold it there. Its countdowns stand still, but its timers run."""
    await page.clock.set_fixed_time(await page.evaluate("Date.now() / 1000") + seconds)


async def stop_clock(page):
    """Stop the page's clock, and the timers that it starts from now on."""
    await page.clock.install()
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000 + 10"))
