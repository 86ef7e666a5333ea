"""Naming a tournament's entrants."""

import os

import msgspec
import pytest

from furball_agents.tournament.entrants import load_entrants
from tests.agents.bots.helpers import folder_with


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        (["ann+cat", "ben+random"], ["Ace (ann)+cat", "ACE (ben)+random"]),
        (["ann+cat", "ann"], ["Ace+cat", "Ace"]),
        (["dan+cat", "random"], ["Tactician (dan)+cat", "random"]),
        (["eve", "ann+cat"], ["Ace+cat (eve)", "Ace+cat (ann+cat)"]),
    ],
)
def test_pilots_of_one_name_are_told_apart(specs, names):
    for folder, name in {"ann": "Ace", "ben": "ACE", "cat": "", "dan": "Tactician", "eve": "Ace+cat"}.items():
        folder_with(f'run = "x"\nname = "{name}"', folder)
    assert [entrant.name for entrant in load_entrants(specs, [], print)[0]] == names


def test_names_that_are_not_utf8_stay_distinct_and_can_be_stored():
    specs = [os.fsdecode(name) for name in (b"caf\xe9", b"caf\xe8", b"th\xe9")]
    for spec, manifest in zip(specs, ('run = "x"', 'run = "x"', ""), strict=True):
        folder_with(manifest, spec)
    entrants, broken = load_entrants(specs, [], print)
    assert [(one.spec, one.name) for one in entrants] == [(r"caf\xe9",) * 2, (r"caf\xe8",) * 2]
    assert msgspec.json.decode(msgspec.json.encode(broken))[0]["pilot"] == r"th\xe9"
