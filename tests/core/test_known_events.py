"""Events are kept between turns, up to a limit."""

from furball.convert import events
from tests.core.rules.melee import turns


def test_forgetting_events_changes_none_and_bounds_those_kept(monkeypatch):
    remembered = [game.heard_events() for game in turns(1)]
    monkeypatch.setattr(events, "MOST_KNOWN", 3)
    monkeypatch.setattr(events, "_KNOWN", events._Known())
    assert [game.heard_events() for game in turns(1)] == remembered
    assert 0 < sum(map(len, events._KNOWN._by_roster.values())) <= 3
