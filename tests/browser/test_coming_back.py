"""A seat outlasts a reload, a dropped connection and a change of device."""

from playwright.async_api import expect

from furball_clients import WEB_FOLDER
from furball_server import Settings, running
from tests.browser.lobbying import accept, button, create, link, on_turn, take_off

COMMIT = ".commit-button"


async def test_a_reload_mid_turn_keeps_the_seat_and_its_order(server, open_page):
    host = await open_page(server.page_url)
    guest = await open_page(await create(host, "Ada", "duel"))
    await accept(guest, "Bo")
    await take_off(host)
    await expect(host).to_have_title("Your turn · Furball")
    await host.locator(COMMIT).click()
    await expect(host).to_have_title("Furball")
    await host.reload()
    await on_turn(host, 1)
    await expect(host).to_have_title("Furball")
    await take_off(guest)
    await guest.locator(COMMIT).click()
    await on_turn(host, 2)


async def test_a_restart_of_the_server_returns_to_the_seat(fly, tmp_path, console_errors):
    settings = {"data": tmp_path, "web_folder": WEB_FOLDER, "log": False, "seed": 1}
    async with running(Settings(port=0, **settings)) as server:
        page = await fly(server, "duel", fill="pursuit")
        await take_off(page)
    banner = page.get_by_text("Reconnecting").first
    await expect(banner).to_be_visible()
    async with running(Settings(port=server.port, **settings)):
        await expect(banner).to_be_hidden()
        await page.locator(COMMIT).click()
        await on_turn(page, 2)
        await page.close()
    console_errors[:] = [error for error in console_errors if "WebSocket connection to" not in error]


async def test_a_second_tab_takes_the_seat_and_the_first_can_take_it_back(server, fly):
    first = await fly(server, "duel", fill="pursuit")
    await take_off(first)
    second = await first.context.new_page()
    await second.goto(first.url)
    await on_turn(second, 1)
    await button(first, "Fly here instead").click()
    await on_turn(first, 1)
    await expect(button(second, "Fly here instead")).to_be_visible()


async def test_a_private_link_moves_the_seat_and_leaves_the_address(server, fly, open_page):
    desk = await fly(server, "duel", fill="pursuit")
    await take_off(desk)
    invitation = desk.url
    await button(desk, "Lobby").click()
    await button(desk, "Other device").click()
    private = await desk.get_by_label("Private link").input_value()
    phone = await open_page(private, phone=True)
    await on_turn(phone, 1)
    assert phone.url == invitation != private

    await desk.goto(private.replace("key=", "key=x"))  # a spoilt link must not cost the seat
    await on_turn(desk, 1)
    await button(desk, "Lobby").click()
    await button(desk, "Give up").click()
    await button(desk, "Give it up").click()
    await expect(desk.get_by_role("dialog")).to_have_count(0)
    await button(phone, "Fly here instead").click()
    await expect(link(phone, "Watch").or_(link(phone, "Replay"))).to_be_visible()
