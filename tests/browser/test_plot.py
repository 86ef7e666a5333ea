"""The plot by itself, on real matches."""

from itertools import pairwise
from typing import get_args

import msgspec
import pytest

from furball import Game, Leg, Order, load_replay, load_scenario
from furball.cards import Silhouette
from tests.core.replay.recorded_matches import DUEL, RAID, record

MOUNT = """async (turns) => {
    const { Plot } = await import("./plot/index.js");
    const root = document.getElementById("app");
    root.style.height = "100vh";
    Object.assign(window, { turns, plot: new Plot(root), heard: [], written: new Set(), waiting: 0 });
    for (const name of ["drag", "tap"]) plot.on(name, (event) => heard.push(event));
    const [{ fillText }, request] = [CanvasRenderingContext2D.prototype, requestAnimationFrame];
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
        written.add(text);
        fillText.call(this, text, ...place);
    };
    window.requestAnimationFrame = (draw) => (waiting++, request(() => (waiting--, draw())));
    window.idle = async () => { do await new Promise(request); while (waiting); };
    plot.show(turns[0].previous);
    await idle();
}"""
METRE = "idle().then(() => plot.toClient(1, 0).x - plot.toClient(0, 0).x)"


def turns_of(views):
    turns = [{"previous": a.to_data(), "view": b.to_data(), "events": b.events} for a, b in pairwise(views)]
    return msgspec.json.decode(msgspec.json.encode(turns))


@pytest.fixture
def mount(server, open_page):
    async def mount(views, **options):
        page = await open_page(server.page_url, bare=True, **options)
        await page.evaluate(MOUNT, turns_of(views))
        return page

    return mount


@pytest.mark.parametrize("motion", ["no-preference", "reduce"])
async def test_a_turn_announces_every_impulse_and_then_the_plot_asks_for_no_frames(mount, motion):
    page = await mount(load_replay(DUEL).views(), reduced_motion=motion)
    play = """async () => {
        await plot.play(turns[0], { speed: 4, onImpulse: (impulse) => heard.push(impulse) });
        await idle();
        return heard;
    }"""
    assert await page.evaluate(play) == list(range(12))
    assert "turn 2" in await page.get_by_role("img").get_attribute("aria-label")


async def test_skipping_announces_what_is_left_but_a_new_view_does_not(mount):
    page = await mount(load_replay(DUEL).views())
    cut = """async (skip) => {
        const told = [];
        const playing = plot.play(turns[0], { speed: 0.001, onImpulse: (impulse) => told.push(impulse) });
        skip ? plot.skip() : plot.show(turns[2].view);
        await playing;
        return told.length;
    }"""
    assert [await page.evaluate(cut, skip) for skip in (True, False)] == [12, 0]


async def test_every_turn_of_a_raid_draws_with_its_damage_and_its_ground_units(mount):
    views = load_replay(RAID).views()
    page = await mount(views, reduced_motion="reduce")
    sweep = """async () => {
        for (const turn of turns.slice(0, 6)) {
            for (let step = 0; step <= 10; step++) await idle(plot.seek(turn, step / 10));
        }
        return [...written];
    }"""
    written = await page.evaluate(sweep)
    assert "missile away" in written
    assert any(text.startswith("\N{MINUS SIGN}") for text in written)
    assert {card.name for card in views[0].cards.ground.values()} & set(written)
    assert not [text for text in written if "undefined" in text or "NaN" in text]


async def test_sixteen_aircraft_are_all_labelled(mount):
    views = []
    record(load_scenario("furball"), 1, watch=lambda game: views.append(game.view("blue-1")))
    view = next(view for view in views[2:] if len(view.aircraft) == 16)
    page = await mount([msgspec.structs.replace(view, seat=None)] * 2)
    fighting = {seat for seat, aircraft in view.aircraft.items() if not aircraft.lost}
    assert len(fighting) > 12
    assert fighting <= set(await page.evaluate("[...written]"))


async def test_a_phones_plot_names_the_level_and_the_firing_range_and_shows_every_ground_unit(mount):
    view = Game(load_scenario("strafe"), 1).view("blue-1")
    page = await mount([view] * 2, phone=True, viewport={"width": 390, "height": 390})
    places = [[unit.x_m, unit.y_m] for unit in view.ground.values()]
    pixels = await page.evaluate("(places) => places.map((place) => plot.toClient(...place))", places)
    assert len(pixels) > 3
    assert all(30 < pixel["x"] < 360 for pixel in pixels)

    await page.set_viewport_size({"width": 1200, "height": 800})
    await page.wait_for_function("() => document.querySelector('canvas').width > 2 * 390")
    written = await page.evaluate("idle(plot.setOpenFireRange(450)).then(() => [...written])")
    assert {"level 40", "opens fire 450 m"} <= set(written)


async def test_each_silhouette_that_a_card_may_name_is_drawn_differently(mount):
    page = await mount(load_replay(DUEL).views())
    draw = """async (silhouette) => {
        const view = structuredClone(turns[0].previous);
        for (const card of Object.values(view.cards.aircraft)) card.silhouette = silhouette;
        await idle(plot.show(view));
        return document.querySelector("canvas").toDataURL();
    }"""
    kinds = get_args(Silhouette)
    assert len({await page.evaluate(draw, kind) for kind in (*kinds, "airship")}) == len(kinds)


async def test_a_preview_warns_of_a_stall_a_crash_and_a_blackout(mount):
    game = Game(load_scenario("strafe"), 1)
    page = await mount([game.view("blue-1")] * 2, reduced_motion="reduce")
    show = (
        "async (preview) => { written.clear(); await idle(plot.setPreview(preview)); return [...written]; }"
    )
    legs = {"STALL": Leg(5), "CRASH": Leg(40, climb=-60), "blackout": Leg(90, turn=3), None: Leg(60)}
    for warning, leg in legs.items():
        preview = game.preview("blue-1", Order(legs=[leg]))
        written = " ".join(await page.evaluate(show, msgspec.to_builtins(preview)))
        assert f"{preview.gees:.1f} G" in written
        assert [word for word in legs if word and word in written] == ([warning] if warning else [])


async def test_the_mouse_taps_drags_a_handle_pans_and_zooms_and_the_keys_bring_the_camera_back(mount):
    views = load_replay(DUEL).views()
    page = await mount(views)
    red = views[0].aircraft["red-1"]
    await page.mouse.click(**await page.evaluate("([x, y]) => plot.toClient(x, y)", [red.x_m, red.y_m]))
    assert await page.evaluate("heard.pop().unit") == "red-1"

    await page.evaluate("idle(plot.setHandles([{id: 'end', x_m: 0, y_m: 0}]))")
    start, end = await page.evaluate("[plot.toClient(0, 0), plot.toClient(300, 200)]")
    await drag(page, start, end)
    dropped = await page.evaluate("heard.pop()")
    assert dropped == {
        "id": "end",
        "x_m": pytest.approx(300, abs=9),
        "y_m": pytest.approx(200, abs=9),
        "done": True,
    }

    await drag(page, {"x": 50, "y": 50}, {"x": 150, "y": 50})
    assert await page.evaluate("plot.toClient(0, 0).x") == pytest.approx(start["x"] + 100)
    framed = await page.evaluate(METRE)
    await page.keyboard.press("-")
    assert await page.evaluate(METRE) < framed
    await page.mouse.wheel(0, -600)
    await page.wait_for_function(
        "(framed) => plot.toClient(1, 0).x - plot.toClient(0, 0).x > framed", arg=framed
    )
    await page.keyboard.press("0")
    assert await page.evaluate(METRE) == pytest.approx(framed)


async def test_the_arrow_keys_pan_a_chart_that_was_reached_by_tab_but_not_one_that_was_clicked(mount):
    page = await mount(load_replay(DUEL).views())
    origin = "idle().then(() => plot.toClient(0, 0))"
    start = await page.evaluate(origin)
    for key in ("Tab", "ArrowLeft", "ArrowUp"):
        await page.keyboard.press(key)
    panned = await page.evaluate(origin)
    assert panned == pytest.approx({"x": start["x"] + 60, "y": start["y"] + 60})
    await page.mouse.click(50, 50)
    await page.keyboard.press("ArrowLeft")
    assert await page.evaluate(origin) == panned


async def drag(page, start, end):
    await page.mouse.move(**start)
    await page.mouse.down()
    await page.mouse.move(**end, steps=3)
    await page.mouse.up()


async def test_a_phone_gets_a_sharp_canvas_a_handle_for_a_finger_and_pinch_zoom(mount):
    page = await mount(load_replay(DUEL).views(), phone=True)
    await page.evaluate("idle(plot.setHandles([{id: 'end', x_m: 0, y_m: 0}]))")
    assert await page.evaluate("document.querySelector('canvas').width") == 720
    assert (await page.locator(".plot-handle").bounding_box())["width"] >= 44
    before = await page.evaluate(METRE)
    screen = await page.context.new_cdp_session(page)
    for kind, gap in (("touchStart", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", None)):
        fingers = [{"x": 180 + side * gap, "y": 60} for side in (-1, 1)] if gap else []
        await screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    assert await page.evaluate(METRE) == pytest.approx(2 * before)
    assert await page.evaluate("heard") == []
