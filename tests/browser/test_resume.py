"""A seat survives a reload, a dropped connection and a change of device."""

from playwright.async_api import expect

from furball_clients import WEB_FOLDER
from furball_server import Settings, running
from tests.browser.steps import (
    accept_invitation,
    button,
    create_match,
    dismiss_guide,
    expect_turn,
    link,
    seat,
    stop_clock,
)

COMMIT = ".commit-button"


async def test_a_reload_mid_turn_keeps_the_seat_and_its_order(server, open_page):
    host = await open_page(server.page_url)
    guest = await open_page(await create_match(host, "Ada", "duel"))
    await accept_invitation(guest, "Bo")
    await dismiss_guide(host)
    await expect(host).to_have_title("Your turn · Furball")
    await host.locator(COMMIT).click()
    await expect(host).to_have_title("Furball")
    await host.reload()
    await expect_turn(host, 1)
    await expect(host).to_have_title("Furball")
    await dismiss_guide(guest)
    await guest.locator(COMMIT).click()
    await expect_turn(host, 2)


async def test_a_restart_of_the_server_returns_to_the_seat(fly, tmp_path, console_errors):
    settings = {"data": tmp_path, "web_folder": WEB_FOLDER, "log": False, "seed": 1}
    async with running(Settings(port=0, **settings)) as server:
        page = await fly(server, "duel", fill="pursuit")
        await dismiss_guide(page)
    banner = page.get_by_text("Reconnecting").first
    await expect(banner).to_be_visible()
    async with running(Settings(port=server.port, **settings)):
        await expect(banner).to_be_hidden()
        await page.locator(COMMIT).click()
        await expect_turn(page, 2)
        await page.close()
    console_errors[:] = [error for error in console_errors if "WebSocket connection to" not in error]


async def test_a_second_tab_takes_the_seat_and_the_first_can_take_it_back(server, fly):
    first = await fly(server, "duel", fill="pursuit")
    await dismiss_guide(first)
    second = await first.context.new_page()
    await second.goto(first.url)
    await expect_turn(second, 1)
    await button(first, "Fly here instead").click()
    await expect_turn(first, 1)
    await expect(button(second, "Fly here instead")).to_be_visible()


async def test_a_private_link_brings_the_seat_and_the_hosts_powers_to_a_second_device(server, open_page):
    desktop = await open_page(server.page_url)
    invitation = await create_match(desktop, "Ada")
    await button(desktop, "Other device").click()
    phone = await open_page(await desktop.get_by_label("Private link").input_value(), phone=True)
    await button(phone, "Sign in as Ada").tap()
    assert phone.url == invitation
    await button(seat(phone, "blue-2"), "Sit here").tap()
    await expect(seat(phone, "blue-2")).to_contain_text("You")
    await stop_clock(phone)  # or it may learn that the seat was given up, and take its button away
    await button(desktop, "Fly here instead").click()
    await expect(button(phone, "Fly here instead")).to_be_visible()
    await expect(seat(desktop, "blue-2")).to_contain_text("You")
    await button(desktop, "Start").click()
    await dismiss_guide(desktop)

    await desktop.goto(f"{invitation}&seat=blue-2&key=spoilt")  # it must not cost the seat
    await expect_turn(desktop, 1)
    await button(desktop, "Lobby").click()
    await button(desktop, "Give up").click()
    await button(desktop, "Give it up").click()
    await expect(desktop.get_by_role("dialog")).to_have_count(0)
    await button(phone, "Fly here instead").click()
    await phone.clock.resume()
    await expect(link(phone, "Watch").or_(link(phone, "Replay"))).to_be_visible()
