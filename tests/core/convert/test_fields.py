"""A field cannot be added on one side of a conversion and forgotten on the other."""

import random

import msgspec
import numpy as np
import pytest

from furball import View, load_scenario
from furball.convert.fields import SCENARIO_OPTIONS, FieldTable
from furball.convert.from_scenario import load_start
from furball.convert.orders import order_record, read_order
from furball.convert.record_bytes import RecordReader
from furball.rules import state
from furball.rules.record import Record, dtype_of
from tests.core.random_matches import random_order, turns


class Tank(Record):
    fuel: int
    leaking: bool


class TankView(msgspec.Struct):
    fuel: int
    leaking: bool = False


def test_a_plain_field_with_no_place_in_the_record_is_refused():
    class WithRange(TankView):
        range_m: int = 0

    with pytest.raises(TypeError, match="WithRange has fields that its record lacks: range_m"):
        FieldTable(WithRange, RecordReader(Tank))


def test_a_field_at_its_default_leaves_no_trace():
    table = FieldTable(TankView, RecordReader(Tank))
    records = np.array([(0, False), (5, True)], dtype_of(Tank))
    read = [table.to_plain(record.item(), None) for record in records]
    assert read == [{"fuel": 0}, {"fuel": 5, "leaking": True}]


def test_views_repeat_every_scenario_option_so_that_previews_follow_the_same_rules():
    assert set(SCENARIO_OPTIONS.names) <= set(View.__struct_fields__)


@pytest.mark.parametrize(("name", "fields"), [("jets", ["target", "missile"]), ("gunship", ["strafe"])])
def test_an_order_and_its_record_convert_back_and_forth(name, fields):
    scenario, rng, used = load_scenario(name), random.Random(1), set()
    _, units, _ = load_start(scenario)
    for game in turns(1, scenario):
        for view in map(game.view, game.awaiting * 10):
            order, racks = random_order(view, rng), sorted(view.me.missiles)
            row = order_record(order, units, racks)
            back = read_order(np.frombuffer(row, dtype_of(state.Order))[0], units, racks)
            assert order_record(back, units, racks) == row
            assert (back.legs, back.aim, back.missile) == (order.legs, order.aim, order.missile)
            used |= back.to_data().keys()
    assert used >= {"legs", "open_fire_m", "aim", *fields}
