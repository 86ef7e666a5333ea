"""The page over plain HTTP, behind a proxy, with storage blocked, and with a module that fails to load."""

from playwright.async_api import expect

from tests.browser.steps import (
    ONE_TURN,
    accept_invitation,
    button,
    create_match,
    dismiss_guide,
    expect_turn,
    stop_clock,
)
from tests.server.caddy import two_nodes
from tests.server.sockets import ask, open_socket

BLOCK_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("denied", "SecurityError"); },
})"""


async def test_a_link_copied_over_plain_http_brings_a_friend_in(serve, open_page):
    server = await serve(behind_proxy=True, open=True)
    host = await open_page(f"http://den.test:{server.port}/")
    assert not await host.evaluate("isSecureContext")
    invitation = await create_match(host, "Ada", "duel")
    await expect(host.get_by_text("only on this machine")).to_have_count(0)
    await button(host, "Copy").click()
    await host.get_by_label("Message").press("ControlOrMeta+v")
    await expect(host.get_by_label("Message")).to_have_value(invitation)
    await accept_invitation(await open_page(invitation, phone=True), "Bo")
    await expect_turn(host, 1)


async def test_a_link_to_this_machine_is_copied_with_a_warning(server, open_page):
    page = await open_page(server.page_url, permissions=["clipboard-read", "clipboard-write"])
    invitation = await create_match(page, "Ada")
    await expect(page.get_by_text("only on this machine")).to_be_visible()
    await stop_clock(page)  # the button says so for only two seconds
    await button(page, "Copy").click()
    await expect(button(page, "Copied")).to_be_visible()
    assert await page.evaluate("navigator.clipboard.readText()") == invitation


async def test_a_browser_that_stores_nothing_flies_and_is_warned(server, open_page):
    page = await open_page("about:blank")
    await page.add_init_script(BLOCK_STORAGE)
    await page.goto(server.page_url)
    await expect(button(page, "Fly now")).to_be_visible()
    await stop_clock(page)  # the warning stays for only a few seconds
    await button(page, "Fly now").click()
    await expect(page.get_by_text("a reload loses your seat")).to_be_visible()
    await page.clock.resume()
    await dismiss_guide(page)
    await button(page, "Lobby").click()
    await expect(button(page, "Other device")).to_be_visible()


async def test_a_screen_that_does_not_arrive_comes_with_a_reload(server, open_page, console_errors):
    page = await open_page("about:blank")
    await page.route("**/cockpit/index.js", lambda route: route.abort())
    await page.goto(f"{server.page_url}#fly=duel")
    await expect(button(page, "Reload")).to_be_visible()
    await page.unroute_all()
    await button(page, "Reload").click()
    await expect_turn(page, 1)
    console_errors[:] = [error for error in console_errors if "cockpit/index.js" not in error]


async def test_the_second_nodes_match_is_joined_watched_and_replayed_through_the_proxy(open_page, tmp_path):
    (tmp_path / "brief.toml").write_text(ONE_TURN)
    (tmp_path / "furball.toml").write_text('open = true\n[scenarios]\nbrief = "brief.toml"')
    async with (
        two_nodes(tmp_path, "--config", tmp_path / "furball.toml") as port,
        open_socket(f"ws://127.0.0.1:{port}/ws?node=2") as ws,
    ):
        created = await ask(ws, "create", scenario="brief", fill="pursuit", turn_seconds=0)
        assert created["match"].startswith("2-")
        guest = await open_page(f"http://127.0.0.1:{port}/#match={created['match']}")
        await accept_invitation(guest, "Bo")
        await expect(button(guest, "Leave")).to_be_visible()
        spectator = await open_page(guest.url.replace("match=", "watch="))
        await ask(ws, "start", match=created["match"], token=created["token"])
        await expect(spectator.locator(".score-name").first).to_have_text("Bo")
        await dismiss_guide(guest)
        for name in ("Lobby", "Give up", "Give it up"):
            await button(guest, name).click()
        await button(spectator, "Watch the replay").click()
        await expect(spectator.get_by_role("slider")).to_be_visible()
        for page in (guest, spectator):
            await page.close()
