import pytest
from msgspec.structs import replace
from rich.cells import cell_len

from furball import Event, Waypoint
from furball.drawing import draw_contacts, draw_heading, draw_radar, draw_sheet, draw_text
from furball.drawing.symbols import TEAM_COLOURS, team_colours
from tests.clients.views import aircraft, missile, truck, view_of


def place_of(mark, plot):
    [place] = [(line.index(mark), row) for row, line in enumerate(plot.plain.split("\n")) if mark in line]
    return place


def dots_in(plot):
    return sum((ord(char) - 0x2800).bit_count() for char in plot.plain if "\u2800" < char <= "\u28ff")


def crowd(teams=("blue", "red", "青組", "\x1b[31m")):
    units = {
        f"{team}-{number}": aircraft(team, x_m=300.0 * number, y_m=-500.0 * row, facing=3 * row)
        for row, team in enumerate(teams)
        for number in range(1, 5)
    }
    ground = {f"red-g{number}": truck(x_m=-20.0 * number) for number in range(1, 33)}
    return view_of(units, ground=ground, missiles={"m1": missile(y_m=900.0)})


def test_north_is_up_and_east_is_right():
    view = view_of(
        {"blue-1": aircraft(x_m=-900.0, y_m=-900.0), "red-1": aircraft("red", x_m=900.0, y_m=900.0, facing=9)}
    )
    plot = draw_radar(view, 40, 14)
    (my_column, my_row), (column, row) = place_of("↑", plot), place_of("←", plot)
    assert column > my_column
    assert row < my_row
    assert "you 100" in plot.plain
    assert "red-1 100" in plot.plain


def test_the_plot_widens_to_hold_the_previewed_path():
    view = view_of({"blue-1": aircraft()})
    plot = draw_radar(view, 40, 14, path=[Waypoint(0, 0, 100, 0), Waypoint(2000, 0, 100, 3)])
    assert place_of("↑", plot)[0] < place_of("→", plot)[0] < 39


def test_a_teammates_plan_is_drawn_to_its_end():
    view = view_of({"blue-1": aircraft(), "blue-2": aircraft(x_m=400.0, y_m=400.0, facing=3)})
    plot = draw_radar(view, 60, 20, plans=[[Waypoint(400, 400, 100, 3), Waypoint(0, 400, 100, 9)]])
    assert place_of("←", plot) == (place_of("↑", plot)[0], place_of("→", plot)[1])
    assert dots_in(plot) > dots_in(draw_radar(view, 60, 20))


def test_last_turns_path_leaves_a_trail():
    units = {"blue-1": aircraft()}
    flight = Event(
        kind="flight", impulse=1, unit="blue-1", path=[Waypoint(0, y, 100, 0) for y in (-300, -200)]
    )
    plain, trailed = (draw_radar(view_of(units, events=events), 40, 14) for events in ([], [flight]))
    assert dots_in(trailed) == dots_in(plain) + 2


@pytest.mark.parametrize(("columns", "rows", "zoom"), [(1, 1, 0), (42, 13, 0), (42, 13, 6), (120, 50, -3)])
def test_a_crowded_plot_is_exactly_its_size(columns, rows, zoom):
    lines = draw_radar(crowd(), columns, rows, zoom=zoom).plain.split("\n")
    assert [cell_len(line) for line in lines] == [columns] * rows


def test_contacts_are_given_from_the_nose_with_missiles_first():
    units = {"blue-1": aircraft(facing=3), "red-1": aircraft("red", y_m=500.0, level=112)}
    lines = draw_contacts(view_of(units, missiles={"m1": missile(x_m=-900.0)})).plain.split("\n")
    assert lines[1].split() == ["*", "m1", "6h", "900m", "0"]
    assert lines[2].split() == ["↑", "red-1", "9h", "500m", "+12", "50", "50"]


def test_a_ground_contact_says_what_it_is_and_whether_it_can_be_hit():
    ground = {"red-g1": truck(card="flak-gun", y_m=300.0, full_cover=True)}
    lines = draw_contacts(view_of({"blue-1": aircraft()}, ground=ground)).plain.split("\n")
    assert lines[1].split() == ["■", "red-g1", "12h", "300m", "flak-gun", "12"]
    assert len(lines[1]) == len(lines[0])
    assert lines[2] == "  in full cover"


def test_the_heading_keeps_teams_that_are_out_apart_from_the_points():
    view = view_of({})
    assert draw_heading(view).plain == "Test  turn 1/60  points: blue 0, red 0"
    teams = {
        "blue": replace(view.teams["blue"], out=True),
        "red": replace(view.teams["red"], control_points=7),
    }
    assert draw_heading(replace(view, teams=teams)).plain == "Test  turn 1/60  points: red 7  out: blue"


def test_a_team_named_for_a_colour_has_it_in_any_letter_case():
    first, second = view_of({}).teams.values()
    colours = team_colours(view_of({}, teams={"Red": first, "RAF": second}))
    assert colours == {"Red": TEAM_COLOURS["red"], "RAF": TEAM_COLOURS["blue"]}


def test_unspotted_enemies_are_counted():
    assert draw_contacts(view_of({"blue-1": aircraft()})).plain == "1 enemy aircraft not yet spotted"


def test_the_sheet_shows_stores_and_warnings():
    me = aircraft(card="grav-fighter", hp=30, blacked_out=True, blackout_turns=4)
    sheet = draw_sheet(view_of({"blue-1": me}, missiles={"m1": missile()}), "blue-1").plain
    for words in ("30/80", "infrared 2", "flares 6", "MISSILE m1: infrared", "BLACKED OUT, turns left: 4"):
        assert words in sheet


def test_plain_text_has_no_control_characters():
    assert draw_text(crowd()).replace("\n", "").isprintable()


def test_a_spectator_who_sees_nothing_gets_an_empty_arena():
    text = draw_text(view_of({}, seat=None, team=None, zone=None))
    assert text.startswith("Test  turn 1/60\n")
    assert "↑" not in text
