"""Events are kept between turns, up to a limit."""

from furball.convert import events
from tests.core.random_matches import turns


def test_forgetting_events_changes_none_and_bounds_those_kept(monkeypatch):
    remembered = [game.heard_events() for game in turns(1)]
    monkeypatch.setattr(events, "MAX_CACHED_EVENTS", 3)
    monkeypatch.setattr(events, "_CACHE", events.ConvertedEventCache())
    assert [game.heard_events() for game in turns(1)] == remembered
    assert 0 < sum(map(len, events._CACHE._by_units.values())) <= 3
