"""The host link, and what a player's identity keeps."""

from playwright.async_api import expect

from furball import load_scenario
from furball_server.auth.tokens import AccessFile
from tests.browser.steps import (
    ONE_TURN,
    accept_invitation,
    button,
    create_match,
    dismiss_guide,
    expect_turn,
    link,
    seat,
    stop_clock,
)
from tests.server.sockets import ask, open_socket


async def test_the_host_link_signs_in_leaves_no_trace_and_replaces_no_token_unasked(
    serve, open_page, tmp_path
):
    tokens = AccessFile(tmp_path / "access.sqlite")
    own, strangers = tokens.add("ann"), tokens.add("eve")
    server = await serve(access_file=tokens.path, behind_proxy=True)
    address = f"http://den.test:{server.port}/"
    page = await open_page(f"{address}#token={own}")
    await button(page, "Play with friends").click()
    await button(page, "Create match").click()
    invitation = await page.get_by_label("Invite link").input_value()
    assert invitation.startswith(f"{address}#match=") and "&" not in invitation
    await page.go_back()
    assert own not in page.url

    await stop_clock(page)  # the alert stays for only a few seconds
    await page.goto(f"{address}#token={strangers[:-3]}")
    await expect(page.get_by_role("alert")).to_contain_text("cannot sign you in")
    await page.clock.resume()
    for choice, name in (("Stay as ann", "ann"), ("Sign in as eve", "eve")):
        await page.goto(f"{address}#token={strangers}")
        await button(page, choice).click()
        await expect(page.get_by_role("banner")).to_contain_text(name)
        await page.reload()
        await expect(page.get_by_role("banner")).to_contain_text(name)


async def test_a_holder_is_marked_and_once_revoked_is_told_why(serve, open_page, tmp_path):
    tokens = AccessFile(tmp_path / "access.sqlite")
    token = tokens.add("ann")
    server = await serve(access_file=tokens.path)
    guest = await open_page(server.page_url)
    invitation = await create_match(guest, "✓ bo")
    holder = await open_page(f"{invitation}&token={token}")
    await button(holder, "Sign in as ann").click()
    await button(holder, "Take a seat").click()
    for page in (guest, holder):
        await page.get_by_role("textbox", name="Message").fill("hello")
        await button(page, "Send").click()
    lines = guest.get_by_role("log")
    await expect(lines.locator("p")).to_have_count(2)
    await expect(lines.get_by_label("Verified")).to_have_text(["ann"])
    await guest.get_by_role("link", name="Furball").click()
    await expect(guest.get_by_role("region", name="On this server").get_by_label("Verified")).to_have_text(
        ["ann"]
    )
    tokens.revoke("ann")
    await button(holder, "Go on as a guest").click()
    await expect(button(holder, "Choose a name")).to_be_visible()


async def test_the_hosts_controls_pass_on_in_the_room_and_in_the_match(serve, open_page):
    server = await serve(turn_seconds=300)
    first = await open_page(server.page_url)
    invitation = await create_match(first, "Ada")
    second = await open_page(invitation)
    await accept_invitation(second, "Bo")
    await expect(button(second, "Leave")).to_be_visible()
    await expect(seat(second, "blue-1")).to_contain_text("Host")
    await button(first, "Leave").click()
    await link(first, "Join").click()
    await button(first, "Take a seat").click()
    await expect(button(first, "Leave")).to_be_visible()
    await button(second, "Start").click()
    await expect_turn(first, 1)
    await dismiss_guide(first)
    await expect(button(first, "Pause")).to_have_count(0)
    await dismiss_guide(second)
    for name in ("Lobby", "Give up", "Give it up"):
        await button(second, name).click()
    await button(first, "Pause").click()
    await expect(button(first, "Resume")).to_be_visible()


async def test_a_room_that_strangers_filled_waits_and_its_rematch_is_offered_in_the_lobby(
    serve, open_page, tmp_path
):
    (tmp_path / "brief.toml").write_text(ONE_TURN)
    server = await serve(scenarios={"brief": load_scenario(tmp_path / "brief.toml")})
    host = await open_page(server.page_url)
    match = (await create_match(host, "Ada", "brief")).partition("=")[2]
    async with open_socket(server.url, forwarded="203.0.113.9") as ws:
        token = (await ask(ws, "join", match=match))["token"]
        await expect(host.get_by_text("The match waits for you to start it.")).to_be_visible()
        await button(host, "Start").click()
        await dismiss_guide(host)
        await ask(ws, "order", match=match, seat="red-1", turn=1, order={"legs": [{"forward": 100}]})
        await host.locator(".commit-button").click()
        await button(host.get_by_role("dialog"), "Lobby").click()
        await ask(ws, "rematch", match=match, token=token)
        await button(host, "Take your seat").click()
        await expect_turn(host, 1)


async def test_going_back_leaves_a_quick_match_and_a_second_team_is_refused_in_words(
    serve, open_page, tmp_path
):
    token = AccessFile(tmp_path / "access.sqlite").add("ann")
    server = await serve(quick_seconds=300, data=tmp_path, open=True)
    page = await open_page(f"{server.page_url}#token={token}")
    await button(page, "Play anyone").click()
    await expect(button(page, "Leave")).to_be_visible()
    await page.go_back()
    await expect(page.get_by_text("The sky is clear")).to_be_visible()

    async with open_socket(server.url, forwarded="203.0.113.9") as ws:
        created = await ask(ws, "create", scenario="duel", late_join=True, turn_seconds=300)
        await page.goto(f"{server.page_url}#match={created['match']}")
        await button(page, "Take a seat").click()
        await expect(button(page, "Leave")).to_be_visible()
        await ask(ws, "start", match=created["match"], token=created["token"])
        await dismiss_guide(page)
        for name in ("Lobby", "Give up", "Give it up"):
            await button(page, name).click()
        await expect(page.get_by_role("dialog")).to_have_count(0)
        await ask(ws, "join", match=created["match"], seat="blue-1")
        await link(page, "Join").click()
        await button(page, "Take a seat").click()
        await expect(page.get_by_text("another team's view")).to_be_visible()
