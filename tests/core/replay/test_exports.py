import io
import itertools
import re

import pytest
from msgspec.structs import replace
from PIL import Image

from furball import FurballError, Replay, load_replay
from furball.drawing.camera import camera_for
from furball.drawing.image import draw_image
from furball.replay import gif
from furball.replay.acmi import to_acmi
from furball.replay.interpolate import view_at_impulse
from tests.core.replay.recorded_matches import DUEL, RAID, edited


def fly_acmi(text):
    """Every object's properties at each time, read as the format describes."""
    lines = text.split("\n")
    assert lines[:2] == ["FileType=text/acmi/tacview", "FileVersion=2.2"]
    frames, objects, events = {}, {}, []
    for line in lines[2:-1]:
        if line.startswith("#"):
            assert all(float(line[1:]) > seconds for seconds in frames)
            objects = frames[float(line[1:])] = dict(objects)
        elif line.startswith("-"):
            del objects[int(line[1:], 16)]
        else:
            number, *pairs = re.split(r"(?<!\\),", line)
            properties = dict(pair.replace("\\,", ",").split("=", 1) for pair in pairs)
            objects[int(number, 16)] = objects.get(int(number, 16), {}) | properties
            events += [properties["Event"].split("|")] if "Event" in properties else []
    return frames, events


def test_tacview_has_every_aircraft_where_the_match_had_it():
    replay = load_replay(RAID)
    frames, events = fly_acmi(to_acmi(replay))
    assert len(frames) == 10 * replay.turns + 1
    for turn, view in enumerate(replay.views()):
        flying = {it["CallSign"]: it for it in frames[5 * turn].values() if "Air+" in it.get("Type", "")}
        assert set(flying) == {seat for seat, one in view.aircraft.items() if one.airborne}
        for seat, it in flying.items():
            east, north, altitude, _, _, yaw, u, v, heading = map(float, it["T"].split("|"))
            one = view.aircraft[seat]
            assert (u, v, altitude, yaw, heading) == (
                one.x_m,
                one.y_m,
                10 * one.level,
                *[30 * one.facing] * 2,
            )
            assert (east * 111_195, north * 111_195) == pytest.approx((u, v), abs=0.1)
    types = {it.get("Type") for frame in frames.values() for it in frame.values()}
    assert types == {None, "Air+FixedWing", "Weapon+Missile", "Ground+Vehicle", "Ground+AntiAircraft"}
    losses = sum(event.kind == "lost" for view in replay.views() for event in view.events)
    assert sum(event[0] in ("Destroyed", "LeftArea") for event in events) == losses


def test_names_stay_text_in_tacview():
    frames, _ = fly_acmi(to_acmi(Replay(edited(RAID, 0, "pilots", "blue-1", "Zoë,Color=Red\n-1|\\"))))
    assert (frames[0][1]["Pilot"], frames[0][1]["Color"]) == ("Zoë,Color=Red\ufffd-1//", "Blue")
    assert frames[0][0]["Title"] == "Raid on Évreux, at dawn"


def test_a_turns_last_moment_has_everything_where_the_next_view_does():
    views = load_replay(RAID).views()
    for before, after in itertools.pairwise(views):
        last = view_at_impulse(before, after, 10)
        for seat, one in after.aircraft.items():
            assert (last.aircraft[seat].x_m, last.aircraft[seat].y_m) == (one.x_m, one.y_m)
        for name in before.missiles.keys() & after.missiles.keys():
            assert last.missiles[name].x_m == after.missiles[name].x_m


def test_a_long_match_makes_a_gif_of_bounded_length(monkeypatch):
    monkeypatch.setattr(gif, "MAX_FRAMES", 6)
    animation = Image.open(io.BytesIO(gif.to_gif(load_replay(DUEL))))
    assert animation.size == (640, 640)
    assert 3 < animation.n_frames <= 7


def test_a_picture_shows_every_kind_of_unit():
    view = next(replace(view, events=[]) for view in load_replay(RAID).views() if view.missiles)
    parts = [{}, {"aircraft": {}}, {"ground": {}}, {"missiles": {}}]
    pictures = [draw_image(replace(view, **part), 200, camera=camera_for(view)) for part in parts]
    assert {(picture.mode, picture.size) for picture in pictures} == {("RGB", (200, 200))}
    assert len({picture.tobytes() for picture in pictures}) == len(parts)
    with pytest.raises(FurballError, match="32 to 4096 pixels"):
        draw_image(view, 0)
