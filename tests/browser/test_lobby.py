import json
from pathlib import Path

from playwright.async_api import expect

from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_clients import connect
from furball_server.auth.tokens import AccessFile
from tests.browser.steps import (
    accept_invitation,
    button,
    create_match,
    dismiss_guide,
    expect_turn,
    fits_the_width,
    link,
    seat,
)
from tests.server.sockets import ask, finished_match, open_socket

MARKUP = "<img src=x onerror=a()>&amp;<b>\"'</b>"
GOLDEN = Path(__file__).with_name("golden")


async def test_one_key_flies_and_back_and_forward_keep_the_match(server, open_page):
    page = await open_page(server.page_url)
    await button(page, "Fly now").press("Enter")
    await dismiss_guide(page)
    address = page.url
    await page.go_back()
    await expect(page.get_by_role("region", name="Your matches")).to_contain_text("Your turn")
    await expect(page).to_have_title("(1) Your turn · Furball")
    await page.go_forward()
    await expect_turn(page, 1)
    assert page.url == address


async def test_a_friend_joins_by_link_and_names_show_as_typed(server, open_page):
    host = await open_page(server.page_url)
    invitation = await create_match(host, MARKUP, password="tally-ho")
    assert invitation == host.url and "&" not in invitation

    guest = await open_page(server.page_url, phone=True)
    await expect(guest.locator(".match-row")).to_contain_text(MARKUP)
    assert await fits_the_width(guest)
    await link(guest, "Join").tap()
    await guest.get_by_label("Password").fill("wrong")
    await button(guest, "Go in").tap()
    await expect(guest.get_by_role("alert")).to_contain_text("password")
    await guest.get_by_label("Password").fill("tally-ho")
    await button(guest, "Go in").tap()
    await expect(seat(guest, "blue-1")).to_contain_text(MARKUP)
    await accept_invitation(guest, "W" * 40)
    await button(seat(guest, "blue-2"), "Sit here").tap()
    await expect(seat(guest, "blue-2")).to_contain_text("You")
    await guest.reload()
    await expect(seat(guest, "blue-2")).to_contain_text("You")
    assert await fits_the_width(guest)
    await expect(button(guest, "Start")).to_have_count(0)

    await host.reload()
    await host.get_by_label("AI pilot of red-2").select_option("random")
    await expect(seat(guest, "red-2")).to_contain_text("Random")
    await button(host, "Start").click()
    for page in (host, guest):
        await expect_turn(page, 1)


async def test_a_guest_who_is_removed_is_told(server, open_page):
    host = await open_page(server.page_url)
    guest = await open_page(await create_match(host, "Ada"))
    await accept_invitation(guest, "Bo")
    await button(host, "Remove").click()
    await expect(guest.get_by_role("heading", name="You are out of this match")).to_be_visible()
    await guest.reload()
    await expect(guest.get_by_text("The host has removed you")).to_be_visible()
    await button(host, "Leave").click()
    await expect(host.get_by_text("The sky is clear")).to_be_visible()


async def test_two_who_ask_for_anyone_meet(serve, open_page):
    server = await serve(quick_seconds=300)
    pages = [await open_page(server.page_url) for _ in range(2)]
    for page in pages:
        await button(page, "Play anyone").click()
    for page in pages:
        await expect_turn(page, 1)
    assert pages[0].url == pages[1].url


async def test_a_finished_match_leads_to_its_replay(server, open_page):
    async with open_socket(server.url) as ws:
        await finished_match(ws, password="tally-ho")
    page = await open_page(server.page_url)
    await button(page, "Finished").click()
    await link(page, "Replay").click()
    await page.get_by_label("Password").fill("tally-ho")
    await button(page, "Go in").click()
    await expect(page.locator(".replay-controls")).to_be_visible()
    await page.go_back()
    await expect(link(page, "Replay")).to_be_visible()
    await page.goto(f"{server.page_url}#match=1-nothing")
    await expect(page.get_by_role("heading", name="No such match")).to_be_visible()


async def test_an_access_token_opens_the_ladder(serve, open_page, tmp_path):
    token = AccessFile(tmp_path / "access.sqlite").add("ann")
    server = await serve(access_file=tmp_path / "access.sqlite", behind_proxy=True, ladder_wait_seconds=1)
    page = await open_page(f"{server.page_url}#show=ladder")
    await expect(page.get_by_role("row").filter(has_text="Built in")).to_have_count(len(BUILT_IN_PILOTS))
    await expect(button(page, "Fly now")).to_have_count(0)
    await button(page, "Enter a token to play").click()
    await page.get_by_label("Access token").fill("furball_wrong")
    await button(page, "Save").click()
    await expect(page.get_by_role("alert")).to_contain_text("unknown to this server")
    await page.get_by_label("Access token").fill(f" {token} ")
    await button(page, "Save").click()
    await button(page, "Play a rated match").click()
    await expect_turn(page, 1)
    async with connect(server.url) as client:
        [match] = await client.matches()
    assert match.rated and "ann" in match.names.values()


def stored_state(server, version, match):
    stored = json.loads((GOLDEN / f"storage-{version}.json").read_text().replace("MATCH", match))
    items = [{"name": key, "value": json.dumps(value)} for key, value in stored.items()]
    items.append({"name": "furball.1.berth.1-torn", "value": '{"match":'})
    return {"cookies": [], "origins": [{"origin": server.page_url.rstrip("/"), "localStorage": items}]}


async def test_what_the_first_format_stored_is_read(server, open_page):
    async with open_socket(server.url) as ws:
        options = {"password": "tally-ho"}
        match = (await ask(ws, "create", token="creator-token-0123456789", **options))["match"]
        await ask(ws, "join", match=match, seat="blue-1", token="seat-token-0123456789", **options)
    page = await open_page(server.page_url, storage_state=stored_state(server, 1, match))
    await expect(page.get_by_role("banner")).to_contain_text("Ada")
    await expect(page.get_by_label("Scenario")).to_have_value("jets")
    await expect(page.get_by_role("region", name="Your matches")).to_contain_text("You won")
    await link(page, "Open").click()
    await button(page, "Start").click()
    await expect_turn(page, 1)


async def test_what_the_second_format_stored_is_read(server, open_page):
    async with open_socket(server.url) as ws:
        await ask(ws, "hello", key="guest-key-0123456789")
        match = await finished_match(ws, password="tally-ho", private=True)
    page = await open_page(server.page_url, storage_state=stored_state(server, 2, match))
    await link(page.get_by_role("region", name="Your matches"), "Replay").click()
    await expect(page.locator(".replay-controls")).to_be_visible()


async def test_a_started_match_offers_a_seat_only_where_latecomers_may_have_one(server, open_page):
    async with connect(server.url) as client:
        for late_join in (False, True):
            created = await client.create("dogfight", late_join=late_join)
            await client.join(created.match)
            await client.start(created)
            page = await open_page(f"{server.page_url}#match={created.match}")
            await expect(link(page, "Watch")).to_be_visible()
            await expect(button(page, "Take a seat")).to_have_count(int(late_join))
        await accept_invitation(page, "Bo")
        await expect_turn(page, 1)


async def test_show_more_adds_the_next_page_of_matches(serve, open_page):
    server = await serve(max_matches_per_client=0)
    async with connect(server.url) as client:
        created = 0
        while created == len(await client.matches()):
            await client.create("duel")
            created += 1
        page = await open_page(server.page_url)
        await expect(page.locator(".match-row")).to_have_count(created - 1)
        await button(page, "Show more").click()
        await expect(page.locator(".match-row")).to_have_count(created)
        await expect(button(page, "Show more")).to_have_count(0)
