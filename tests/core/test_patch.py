"""JSON Merge Patch, and views kept up to date with it."""

import copy

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from furball import View, load_scenario, scenario_names
from furball.patch import apply_patch, make_patch
from tests.core.random_matches import turns

keys = st.sampled_from("abc")
leaves = st.integers(2, 5) | st.text("xy", max_size=1) | st.lists(st.integers(2, 3), max_size=2)
documents = st.dictionaries(
    keys, st.recursive(leaves, lambda inner: st.dictionaries(keys, inner), max_leaves=6)
)


@pytest.mark.parametrize(
    ("old", "patch", "new"),
    [
        ({"a": "b"}, {"a": "c"}, {"a": "c"}),
        ({"a": "b"}, {"b": "c"}, {"a": "b", "b": "c"}),
        ({"a": "b", "b": "c"}, {"a": None}, {"b": "c"}),
        ({"a": ["b"]}, {"a": "c"}, {"a": "c"}),
        ({"a": "c"}, {"a": ["b"]}, {"a": ["b"]}),
        ({"a": {"b": "c"}}, {"a": {"b": "d", "c": None}}, {"a": {"b": "d"}}),
        ({"a": [{"b": "c"}]}, {"a": [1]}, {"a": [1]}),
        ({}, {"a": {"bb": {"ccc": None}}}, {"a": {"bb": {}}}),
    ],
)
def test_patches_apply_as_in_rfc_7386(old, patch, new):
    assert apply_patch(old, patch) == new


def test_a_patch_holds_only_what_changed():
    old = {"same": [1], "unit": {"hp": 5, "x": 1, "edge": "red-1"}, "gone": {}}
    assert make_patch(old, {"same": [1], "unit": {"hp": 4, "x": 1}}) == {
        "unit": {"hp": 4, "edge": None},
        "gone": None,
    }
    assert make_patch(old, copy.deepcopy(old)) == {}


@given(documents, documents)
def test_a_patch_turns_one_document_into_the_other_and_harms_neither(old, new):
    before = copy.deepcopy((old, new))
    assert apply_patch(old, make_patch(old, new)) == new
    assert (old, new) == before


def assert_patches_keep_up(games):
    sent, held = {}, {}
    for game in games:
        for team in (*game.teams, None):
            fresh = game.view_data(team)
            patch = make_patch(sent.get(team, {}), fresh)
            assert team not in sent or "cards" not in patch
            held[team] = apply_patch(held.get(team, {}), msgspec.json.decode(msgspec.json.encode(patch)))
            sent[team] = fresh
            assert held[team] == fresh
        assert View.from_data(held[None], game.event_data(None)) == game.view(None)


@settings(max_examples=12)
@given(st.integers(0, 2**32))
def test_a_snapshot_and_its_patches_equal_a_fresh_view(seed):
    assert_patches_keep_up(turns(seed))


@pytest.mark.parametrize("name", scenario_names())
def test_they_do_in_every_scenario(name):
    assert_patches_keep_up(turns(2, load_scenario(name)))
