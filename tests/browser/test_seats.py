"""Keeping one's seat across tabs, devices and rematches, and being told the terms and the failures."""

import pytest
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
)
from tests.server.sockets import ask, finished_match, open_socket, until

BAD_GATEWAY = "<html><head><title>502 Bad Gateway</title></head><body>nginx</body></html>"
# From the first reply of one type, the page gets no replies until they are released.
HELD_REPLIES = """{
  let first, held = [];
  self.holdFrom = (type) => (first = `"${type}"`);
  self.release = () => {
    first = undefined;
    delete document.documentElement.dataset.holding;
    for (const [socket, data] of held.splice(0)) socket.dispatchEvent(new MessageEvent("message", { data }));
  };
  self.WebSocket = class extends WebSocket {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", (event) => {
        if (!first || !(held.length || event.data.includes(first))) return;
        event.stopImmediatePropagation();
        held.push([this, event.data]);
        document.documentElement.dataset.holding = "";
      });
    }
  };
}"""


async def new_tab(page, url):
    tab = await page.context.new_page()
    await tab.goto(url)
    return tab


async def test_a_seat_changed_on_another_device_comes_back_with_the_hosts_powers(server, open_page):
    desk = await open_page(server.page_url)
    await create_match(desk, "Ada")
    await button(desk, "Other device").click()
    phone = await open_page(await desk.get_by_label("Private link").input_value(), phone=True)
    await button(phone, "Sign in as Ada").tap()
    await button(seat(phone, "red-2"), "Sit here").tap()
    await expect(seat(phone, "red-2")).to_contain_text("You")
    await button(desk, "Fly here instead").click()
    await expect(seat(desk, "red-2")).to_contain_text("Ada You Host")
    await expect(button(desk, "Start")).to_be_visible()

    await link(phone, "Back to the lobby").tap()
    for name in ("Give up", "Give it up"):
        await button(phone, name).tap()
    await expect(desk.get_by_text("The seat was given up, or lost, in another tab")).to_be_visible()


async def test_the_lobby_gives_the_chosen_wingman_to_your_side_only(serve, open_page):
    server = await serve(quick_seconds=300, default_pilot=None)
    page = await open_page(server.page_url)
    wingmen = page.get_by_label("Your wingmen")
    await expect(wingmen).to_be_hidden()  # in a duel
    await page.get_by_label("Scenario").select_option("dogfight")
    await expect(wingmen).to_have_value("champion")
    await wingmen.select_option("tactician")
    await page.reload()
    await button(page, "Play anyone").click()
    await expect(seat(page, "blue-2")).to_contain_text("Tactician (AI)")
    await expect(seat(page, "red-2")).to_contain_text("Difficulty-1 (AI)")


async def test_play_anyone_takes_one_seat_among_the_chosen_pilots(serve, open_page):
    server = await serve(quick_seconds=300, turn_seconds=45)
    page = await open_page(server.page_url)
    await page.get_by_label("AI enemies").select_option("random")
    await button(page, "Play anyone").click()
    await expect(page.locator(".terms")).to_have_text("45 seconds a turn")
    await page.go_back()
    await button(page, "Play anyone").click()
    await expect(seat(page, "red-1")).to_contain_text("Free, or Random (AI)")
    tab = await new_tab(page, server.page_url)
    await button(tab, "Play anyone").click()
    await expect(button(page, "Fly here instead")).to_be_visible()
    await expect(seat(tab, "blue-1")).to_contain_text("You")
    [match] = server.runtime.lobby.matches.values()
    assert match.seating.open_seats() == ["red-1"]


@pytest.mark.parametrize("unanswered", ["seated", "peeked"])
async def test_back_before_play_anyone_is_answered_gives_the_seat_up_unless_it_is_asked_for_again(
    serve, open_page, unanswered
):
    server = await serve(quick_seconds=300)
    page = await open_page("about:blank")
    await page.add_init_script(HELD_REPLIES)
    await page.goto(f"{server.page_url}#show=finished")
    await page.goto(f"{server.page_url}#")
    matches = server.runtime.lobby.matches

    async def ask_and_go_back():
        await page.evaluate("(type) => holdFrom(type)", unanswered)
        await button(page, "Play anyone").click()
        await expect(page.locator("html")).to_have_attribute("data-holding", "")
        assert any(match.seating.held() for match in matches.values())
        await page.go_back()

    await ask_and_go_back()
    await page.evaluate("release()")
    await until(lambda: not any(match.seating.held() for match in matches.values()))

    await page.goto(f"{server.page_url}#")
    await ask_and_go_back()
    await button(page, "Play anyone").click()
    await page.evaluate("release()")
    await expect(seat(page, "blue-1")).to_contain_text("You")
    await button(seat(page, "red-1"), "Sit here").click()
    await expect(seat(page, "red-1")).to_contain_text("You")


async def test_tabs_sign_in_and_out_together_and_a_forfeit_stays_listed(serve, open_page, tmp_path):
    tokens = AccessFile(tmp_path / "access.sqlite")
    token = tokens.add("ann")
    server = await serve(access_file=tokens.path, ladder_wait_seconds=0.1)
    older = await open_page(server.page_url)
    await expect(button(older, "Choose a name")).to_be_visible()
    newer = await new_tab(older, f"{server.page_url}#token={token}&show=ladder")
    await older.get_by_role("banner").get_by_label("Verified").click()
    await older.get_by_label("Your name").fill("Ada")
    await button(older, "Save").click()
    await expect(older.get_by_role("dialog")).to_have_count(0)

    await newer.reload()
    await button(newer, "Play a rated match").click()
    await expect_turn(newer, 1)
    await newer.go_back()
    for name in ("Give up", "Give it up"):
        await button(newer, name).click()
    await expect(newer.get_by_role("region", name="Your matches")).to_contain_text("You lost")

    await older.get_by_role("banner").get_by_label("Verified").click()
    await button(older, "Sign out").click()
    await expect(newer.get_by_role("banner")).to_contain_text("Ada")
    await expect(newer.get_by_role("region", name="Your matches")).to_be_hidden()

    await newer.goto(f"{server.page_url}#token={token}")
    await expect(older.get_by_role("banner")).to_contain_text("ann")
    await newer.close()
    tokens.revoke("ann")
    await button(older, "Go on as a guest").click()
    await older.get_by_role("banner").get_by_text("Ada").click()
    await older.get_by_label("Your name").fill("Bo")
    await button(older, "Save").click()
    await expect(older.get_by_role("banner")).to_contain_text("Bo")


async def test_a_guest_keeps_its_seat_while_another_tab_signs_in(serve, open_page, tmp_path):
    token = AccessFile(tmp_path / "access.sqlite").add("ann")
    server = await serve(access_file=tmp_path / "access.sqlite")
    guest = await open_page(server.page_url)
    await create_match(guest, "Ada")
    tab = await new_tab(guest, f"{server.page_url}#token={token}")
    await button(tab, "Sign in as ann").click()
    await expect(tab.get_by_role("banner")).to_contain_text("ann")
    await button(seat(guest, "red-1"), "Sit here").click()
    await expect(seat(guest, "red-1")).to_contain_text("Ada You")
    await guest.go_back()
    await expect(guest.get_by_role("banner")).to_contain_text("ann")


async def test_a_rematch_states_its_terms_keeps_its_seats_and_keeps_its_host(serve, open_page, tmp_path):
    (tmp_path / "brief.toml").write_text(ONE_TURN)
    server = await serve(scenarios={"brief": load_scenario(tmp_path / "brief.toml")}, turn_seconds=86_400)
    host = await open_page(server.page_url)
    match = (await create_match(host, "Ada", "brief")).partition("=")[2]
    async with open_socket(server.url) as friend:
        await ask(friend, "join", match=match)
        await dismiss_guide(host)
        await ask(friend, "order", match=match, seat="red-1", turn=1, order={"legs": [{"forward": 100}]})
        await host.locator(".commit-button").click()
        await button(host, "Rematch").click()
        await expect(
            host.get_by_text("when the others are back, or without them in 23 hours")
        ).to_be_visible()
        stranger = await open_page(host.url)
        for page in (host, stranger):
            await expect(page.locator(".terms")).to_have_text("Rematch, not rated · 1 day a turn")
        await expect(stranger.get_by_text("No seat is free")).to_be_visible()
        await expect(button(stranger, "Take a seat")).to_have_count(0)
        await ask(friend, "rematch", match=match)
        await expect(button(host, "Pause")).to_be_visible()


async def test_the_loser_of_a_race_for_the_last_seat_can_take_it_when_it_comes_free(server, open_page):
    async with open_socket(server.url) as ws:
        match = (await ask(ws, "create", scenario="duel"))["match"]
        await ask(ws, "join", match=match)
        page = await open_page("about:blank")
        async with open_socket(server.url, forwarded="203.0.113.9") as rival:
            connections = []

            async def let_the_rival_in_first(socket):
                connections.append(socket)
                if len(connections) == 2:  # the one that a new name opens
                    await ask(rival, "join", match=match)
                socket.connect_to_server()

            await page.route_web_socket("**/ws*", let_the_rival_in_first)
            await page.goto(f"{server.page_url}#match={match}")
            await accept_invitation(page, "Bo")
            await expect(page.get_by_role("alert")).to_have_text("Every seat is taken.")
            await expect(page.get_by_text("No seat is free")).to_be_visible()
            await ask(rival, "leave", match=match)
        await button(page, "Take a seat").click()
        await expect_turn(page, 1)


async def test_limits_and_failures_are_told_in_plain_words(serve, open_page, console_errors):
    server = await serve(guesses_per_minute=2)
    async with open_socket(server.url) as ws:
        match = await finished_match(ws, password="tally-ho")
    page = await open_page(f"{server.page_url}#replay={match}")

    async def try_password(password):
        await page.get_by_label("Password").fill(password)
        await button(page, "Go in").click()

    for password, answer in (
        ("x" * 129, "A password can have 128 characters at most."),
        ("wrong", "Wrong password."),
        ("wrong again", "Wrong password."),
        ("tally-ho", "Too many tries: the limit is 2 wrong passwords a minute. Try again in"),
    ):
        await try_password(password)
        await expect(page.get_by_role("alert")).to_contain_text(answer)

    async with open_socket(server.url) as ws:
        match = await finished_match(ws)
    await page.route("**/replays/*", lambda route: route.abort())
    await page.goto(f"{server.page_url}#replay={match}")
    await expect(page.get_by_role("main")).to_contain_text("The server cannot be reached.")
    await page.route("**/replays/*", lambda route: route.fulfill(status=502, body=BAD_GATEWAY))
    await button(page, "Try again").click()
    await expect(page.get_by_role("main")).to_contain_text("The server is not answering just now.")
    console_errors[:] = [error for error in console_errors if "/replays/" not in error]
