"""Replays in the browser: exported, served, and linked from a tournament's report."""

import asyncio
import re
import sys
from itertools import pairwise

import msgspec
import pytest
from playwright.async_api import expect

from furball import Game, Recorder, Replay, load_replay, load_scenario
from furball.replay.file_format import with_sketches
from furball_agents import load_pilot
from furball_cli import main
from furball_clients import connect
from tests.browser.steps import fits_the_width
from tests.core.replay.recorded_matches import DUEL, RAID, SKETCHED, record

MARKUP = "</script><!--<b>&amp;"


@pytest.fixture
def open_export(open_page, tmp_path):
    async def open_export(replay, *flags, **options):
        file, out = tmp_path / "match.furball", tmp_path / "match.html"
        replay.save(file)
        assert main(["replay", "export", str(file), "--html", str(out), "--no-debrief", *flags]) == 0
        page = await open_page(out.as_uri(), **options)
        await expect(page.get_by_role("button", name="Play")).to_be_visible()
        return page

    return open_export


# The colours of the golden replay's shapes that are anywhere on the plot.
SKETCHED_COLOURS = """(expected) => {
  const canvas = document.querySelector(".plot-surface canvas");
  const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const pixels = new Uint32Array(image.data.buffer);
  const colours = { purple: 0xffff92c7, yellow: 0xff5ce4ff };
  return Object.keys(colours).filter((name) => pixels.includes(colours[name])).join() === expected;
}"""


async def test_a_sketch_shows_in_its_own_turn_and_on_its_own_side(open_export):
    page = await open_export(load_replay(SKETCHED), device_scale_factor=2)
    sides, switch = page.get_by_role("group", name="Point of view"), page.get_by_label("Sketches")
    for step, colours in [
        (lambda: page.keyboard.press("Home"), "purple"),
        (switch.uncheck, ""),
        (switch.check, "purple"),
        (sides.get_by_role("button", name="red").click, ""),
        (lambda: page.keyboard.press("ArrowRight"), "yellow"),
        (sides.get_by_role("button", name="blue").click, ""),
        (lambda: page.keyboard.press("ArrowLeft"), "purple"),
    ]:
        await step()
        await page.wait_for_function(SKETCHED_COLOURS, arg=colours)


async def test_the_debrief_opens_on_the_side_of_the_only_team_that_sketched(open_page, tmp_path):
    winner = load_replay(DUEL).result.winner
    file, out = tmp_path / "match.furball", tmp_path / "match.html"
    file.write_bytes(with_sketches(DUEL.read_bytes(), load_replay(SKETCHED).sketches(winner)))
    assert main(["replay", "export", str(file), "--html", str(out)]) == 0
    page = await open_page(out.as_uri())
    await expect(page.get_by_role("button", name=winner, exact=True, pressed=True)).to_be_visible()


async def open_result(page):
    await expect(page.get_by_role("slider")).to_be_visible()
    await page.keyboard.press("End")
    return page.get_by_role("region", name="Result")


async def expect_result(card, result):
    await expect(card.locator("h2")).to_have_text(f"Team {result.winner} wins" if result.winner else "A draw")
    await expect(card).to_contain_text(f"after {result.turns} turns")
    await expect(card.locator(".score-points")).to_have_text([f"score {it}" for it in result.scores.values()])
    fates = [crew[0].replace("-", " ") for crew in result.fates.values()]
    await expect(card.locator(".result-fate")).to_have_text(fates)


async def play_hosted_match(server, scenario, **options):
    async with connect(server.url) as client:
        created = await client.create(scenario, fill="pursuit", **options)
        seat = await client.join(created.match, password=options.get("password"))
        await client.start(created)
        result = await seat.fly(load_pilot("pursuit")())
        return created.match, result, await client.replay(created.match, password=options.get("password"))


async def test_an_export_opens_offline_and_plays_to_the_servers_result(server, open_export):
    _, result, replay = await play_hosted_match(server, "duel")
    page = await open_export(replay, offline=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    await page.reload()
    await page.get_by_label("Speed", exact=True).select_option("8")
    await page.get_by_role("slider").fill(str(replay.turns - 3))
    await page.get_by_role("button", name="Play").click()
    await expect_result(page.get_by_role("region", name="Result"), result)
    assert [url for url in requests if not url.startswith("blob:")] == [page.url]


async def test_a_forfeit_and_an_abandoned_match_end_as_they_did(open_export):
    forfeited = Recorder(Game(load_scenario("duel"), 1)).forfeit(["blue"])[1]
    card = await open_result(await open_export(Replay(forfeited)))
    await expect(card).to_contain_text("Team red winsBy forfeit after 0 turns")

    recorder = Recorder(game := Game(load_scenario("duel"), 1))
    game.step(orders := {seat: load_pilot("pursuit")().order(game.view(seat)) for seat in game.awaiting})
    recorder.record(orders)
    card = await open_result(await open_export(Replay(recorder.cut_short("abandoned")[1])))
    await expect(card).to_contain_text("Cut shortAbandoned after 1 turn")


async def test_a_teams_side_hides_what_it_had_not_spotted(open_export):
    replay = Replay(record(load_scenario("dawn-patrol"), 1).to_bytes())
    unseen = sorted(replay.view(0).aircraft.keys() - replay.view(0, "blue").aircraft.keys())
    assert unseen
    page = await open_export(replay)
    hidden = page.locator(".score-unit", has_text="not spotted").locator(".score-id")
    await expect(hidden).to_have_count(0)
    await page.keyboard.press("t")
    await expect(hidden).to_have_text(unseen)
    await page.locator(f"[data-unit={unseen[0]}]").click()
    await expect(page.get_by_role("region", name="Record sheet").get_by_role("paragraph")).to_have_text(
        f"{unseen[0]} has not been spotted."
    )

    page = await open_export(replay, "--team", "blue")
    await expect(page.get_by_role("group", name="Point of view").get_by_role("button")).to_have_text(["blue"])
    await expect(page.locator(".score-unit", has_text="not spotted")).to_have_count(len(unseen))


async def test_the_viewer_computes_the_same_views_and_events_as_python(server, open_page):
    replay = load_replay(RAID)
    lines = msgspec.json.Encoder().encode_lines([replay.header, *replay.entries, replay.ending]).decode()
    frames = """async ([lines, team]) => {
        const { Replay } = await import("./viewer/replay.js");
        return JSON.stringify(new Replay(lines).frames(team ?? undefined));
    }"""
    page = await open_page(server.page_url, bare=True)
    for team in [None, *replay.teams]:
        known = [{"view": view.to_data(), "events": view.events} for view in replay.views(team)]
        for before, frame in pairwise(known):
            frame["previous"] = before["view"]
        shown = await page.evaluate(frames, [lines, team])
        assert msgspec.json.decode(shown) == msgspec.json.decode(msgspec.json.encode(known))


async def test_keys_and_the_scrubber_move_through_the_turns_and_the_log_follows(open_export):
    replay = load_replay(DUEL)
    page = await open_export(replay)
    scrubber, latest = page.get_by_role("slider"), page.locator(".turn-log summary span").first
    for key, turn in (("PageDown", 5), ("ArrowRight", 6), ("ArrowLeft", 5), ("End", replay.turns)):
        await page.keyboard.press(key)
        await expect(scrubber).to_have_value(str(turn))
        await expect(latest).to_have_text(f"Turn {turn}")
    await expect(
        page.locator(".log-roll", has_text=re.compile(r"AC \d+: .*hit, \d+ damage")).first
    ).to_be_visible()
    for option, lines in (("Modifiers", ".log-notable .log-parts"), ("Every roll", "[data-kind=initiative]")):
        await expect(page.locator(lines).first).to_be_hidden()
        await page.get_by_label(option).check()
        await expect(page.locator(lines).first).to_be_visible()
    await scrubber.fill("2.5")
    await expect(latest).to_have_text("Turn 3, so far")
    await expect(page.get_by_role("region", name="Result")).to_have_count(0)
    for key in ("Shift+ArrowRight", "]"):
        await page.keyboard.press(key)
    await expect(scrubber).to_have_value("2.6")
    await expect(page.get_by_label("Speed", exact=True)).to_have_value("2")
    await page.keyboard.press("Space")
    await expect(latest).not_to_have_text("Turn 3, so far")
    await page.keyboard.press("Space")
    await expect(page.get_by_role("button", name="Play")).to_be_visible()


async def test_a_mark_shows_its_loss_and_clicks_neither_get_lost_nor_take_the_space_bar(open_export):
    replay = load_replay(RAID)
    turn, loss = next(
        (turn, event)
        for turn, view in enumerate(replay.views())
        for event in view.events
        if event.kind == "lost" and 1 < event.impulse < 9
    )
    page = await open_export(replay, reduced_motion="no-preference")
    row, latest = page.locator(f"[data-unit={loss.unit}]"), page.locator(".turn-log summary").first
    await page.get_by_role("button", name=f"{loss.unit} lost in turn {turn}").click()
    await expect(latest).to_contain_text(re.compile(f"Turn {turn}, so farLost: .*{loss.unit}"))
    await expect(row).to_contain_class("lost")
    await expect(row).to_have_attribute("aria-pressed", "true")
    await page.get_by_role("slider").fill(f"{turn - 1}.01")
    await expect(latest).to_have_text(f"Turn {turn}, so far")
    await expect(row).not_to_contain_class("lost")

    await page.keyboard.press("Home")
    first = page.locator("[data-unit=blue-1]")
    await first.hover()
    await page.mouse.down()
    await page.keyboard.press("ArrowRight")  # a new turn between the press and the release
    await page.mouse.up()
    await expect(first).to_have_attribute("aria-pressed", "true")
    await page.get_by_role("button", name="Next turn").click()
    for name in ("Pause", "Play"):
        await page.keyboard.press("Space")
        await expect(page.get_by_role("button", name=name, exact=True)).to_be_visible()
    await page.keyboard.press("Home")
    for key in ("Shift+Tab", "Tab", "Space"):
        await page.keyboard.press(key)
    await expect(page.get_by_role("slider")).to_have_value("1")


async def test_losses_that_come_close_together_can_each_be_clicked(open_export):
    replay = Replay(record(load_scenario("furball"), 1).to_bytes())
    events = [(turn, event) for turn, view in enumerate(replay.views()) for event in view.events]
    losses = [(turn, event.unit) for turn, event in events if event.kind == "lost"]
    assert len({turn for turn, _ in losses}) < len(losses)
    page = await open_export(replay, phone=True)
    for turn, unit in losses:
        await page.get_by_role("button", name=f"{unit} lost in turn {turn}").tap()
        await expect(page.locator(f"[data-unit={unit}]")).to_contain_class("lost")
    assert await fits_the_width(page)


async def test_markup_shows_as_typed_and_fits_a_phone(open_export):
    duel, rename = load_scenario("duel"), msgspec.structs.replace
    teams = [rename(duel.teams[0], name=MARKUP), rename(duel.teams[1], name="__proto__")]
    replay = Replay(record(rename(duel, name=MARKUP * 3, teams=teams), 1, name=f"<i>{MARKUP}").to_bytes())
    page = await open_export(replay, phone=True)
    card = await open_result(page)
    await expect(page).to_have_title(f"{MARKUP * 3} · Furball replay")
    await expect(page.locator("h1 bdi")).to_have_text(MARKUP * 3)
    await expect(card.locator(".score-name")).to_have_text([f"<i>{MARKUP}"] * 2)
    await expect(card.locator("h3 bdi")).to_have_text([MARKUP, "__proto__"])
    await expect(page.locator(".turn-log")).to_contain_text(f"{MARKUP}-1")
    await page.locator(".score-unit").last.click()
    await expect(page.get_by_role("region", name="Record sheet")).to_be_in_viewport(ratio=0.99)
    assert await fits_the_width(page)


async def test_a_served_replay_of_several_gzip_members_opens_and_downloads_with_its_password(
    serve, open_page, console_errors, tmp_path
):
    server = await serve(node="2")
    match, result, replay = await play_hosted_match(server, "dogfight", password="päss")
    replay.save(tmp_path / "served")
    assert (tmp_path / "served").read_bytes().count(b"\x1f\x8b\x08\x00") > 1
    page = await open_page(f"{server.page_url}#replay={match}")
    await page.get_by_label("Password").fill("päss")
    await page.keyboard.press("Enter")
    await expect_result(await open_result(page), result)
    async with page.expect_download() as saving:
        await page.get_by_role("button", name="Download").click()
    download = await saving.value
    assert download.suggested_filename == f"{match}.furball"
    fetch = ["replay", "fetch", page.url, "--password", "päss", "--out", str(tmp_path / "fetched")]
    assert await asyncio.to_thread(main, fetch) == 0
    for file in (await download.path(), tmp_path / "fetched"):
        assert file.read_bytes() == (tmp_path / "served").read_bytes()
    guess = "(url) => import('./viewer/index.js').then((it) => it.fetchReplay(url)).catch((it) => it.code)"
    assert await page.evaluate(guess, f"replays/{match}") == "wrong-password"
    assert "401" in console_errors.pop()


async def test_a_reports_link_opens_its_game(open_page, tmp_path):
    contest = ["tournament", "pursuit", "random", "--scenario", "duel", "--games", "2", "--seed", "1"]
    for command in (
        [*contest, "--workers", "1", "--out", "out"],
        ["tournament", "replay", "out", "1-2-1-1", "--out", "one"],
    ):
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", "furball_cli", *command, cwd=tmp_path
        )
        assert await process.wait() == 0
    page = await open_page((tmp_path / "out/report.html").as_uri())
    await page.get_by_role("link", name="1-2-1-1").click()
    await expect_result(await open_result(page), load_replay(tmp_path / "one").result)
