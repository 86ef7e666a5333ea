"""Playing a match's stored orders again: to make its replay, or to check that a replay is true."""

from collections.abc import Collection, Iterable, Iterator, Mapping

import msgspec

from furball.dice_secret import SECRET_BYTES, commitment
from furball.errors import FurballError, ReplayError
from furball.game import Game
from furball.limits import RULES_VERSION
from furball.order import Order
from furball.patch import apply_patch
from furball.replay.entries import EventsWithAudience
from furball.replay.reader import Replay
from furball.replay.recorder import Recorder
from furball.result import is_cut_short
from furball.scenario.load import scenario_from_data
from furball.scenario.model import Scenario
from furball.text import printable

SHOWN_CHARACTERS = 100
ABSENT = object()


def replay_from_orders(
    scenario: Scenario,
    secret: bytes,
    turns: Iterable[Mapping[str, Order]],
    forfeited: Collection[str] = (),
    pilots: Mapping[str, str] | None = None,
) -> bytes:
    """Return the replay file of a finished match, from its secret and each turn's orders."""
    recorder = Recorder(Game(scenario, secret=secret), pilots)
    for orders in turns:
        recorder.play(orders)
    return recorder.forfeit(forfeited)[1] if forfeited else recorder.to_bytes()


def verify_replay(replay: Replay) -> None:
    """Play a replay again, and raise a ReplayError that names the first turn which comes out differently."""
    for _ in replayed_games(replay):
        pass


def replayed_games(replay: Replay) -> Iterator[Game]:
    """Play a replay again, checking it as `verify_replay` does. Yield the game in each turn, then at the end.

    In a turn, its commands have been given and its orders have not. It is always the same game: copy it to
    keep it or to play it.
    """
    secret = _committed_secret(replay)
    if replay.rules_version != RULES_VERSION:
        raise ReplayError(
            f"the match was played under rules version {replay.rules_version}, and this Furball has version "
            f"{RULES_VERSION}: it can be shown and exported, but not played again"
        )
    try:
        scenario = scenario_from_data(replay.header.scenario)
        game = Game(scenario, secret=secret, earlier_dice=replay.header.earlier_dice)
    except FurballError as error:
        raise ReplayError(printable(f"the replay's scenario cannot be played: {error}")) from error
    views = replay.header.views
    _compare("the start", {"seats": list(replay.pilots)}, {"seats": game.seats})
    _compare("the start", _outcome(replay.header.events, views), _outcome_of(game))
    for entry in replay.entries:
        when = f"turn {entry.turn}"
        _compare(
            when, {"seats with orders": sorted(entry.orders)}, {"seats with orders": sorted(game.awaiting)}
        )
        try:
            game.give_again(entry.commands)
            given, orders = game.commands_given(), replay.orders(entry.turn)
            for seat, order in orders.items():
                game.accept(seat, order)
            yield game
            game.step(orders)
        except FurballError as error:
            raise ReplayError(printable(f"{when} cannot be played again: {error}")) from error
        _compare(when, {"commands": entry.commands}, {"commands": given})
        views = {team: apply_patch(view, entry.patches[team]) for team, view in views.items()}
        _compare(when, _outcome(entry.events, views), _outcome_of(game))
    stated = None if replay.ending.forfeited or is_cut_short(replay.result) else replay.result
    _compare("the ending", {"result": stated}, {"result": game.result})
    yield game


def _committed_secret(replay: Replay) -> bytes:
    try:
        secret = bytes.fromhex(replay.ending.secret)
    except ValueError as error:
        raise ReplayError("the replay's secret is not hexadecimal") from error
    header = replay.header
    if len(secret) != SECRET_BYTES or commitment(secret, header.earlier_dice) != header.commitment:
        raise ReplayError(
            "the dice are not those promised at the start: the secret does not fit the commitment"
        )
    return secret


def _outcome(heard: EventsWithAudience, views: object) -> dict[str, object]:
    """Return what is compared after a turn. Events come first, since they cause the views' changes."""
    return {"events": [event | {"audience": audience} for audience, event in heard], "views": views}


def _outcome_of(game: Game) -> dict[str, object]:
    return _outcome(game.heard_events(), {team: game.view_data(team) for team in game.teams})


def _compare(when: str, recorded: object, played: object) -> None:
    if recorded != played and (found := _difference("", *map(msgspec.to_builtins, (recorded, played)))):
        raise ReplayError(printable(f"{when} differs: {found}"))


def _difference(place: str, recorded: object, played: object) -> str | None:
    if recorded == played:
        return None
    if isinstance(recorded, list) and isinstance(played, list):
        recorded, played = dict(enumerate(recorded)), dict(enumerate(played))
    if isinstance(recorded, dict) and isinstance(played, dict):
        key = next(key for key in played | recorded if recorded.get(key, ABSENT) != played.get(key, ABSENT))
        inner = f"{place}[{key}]" if isinstance(key, int) else f"{place}.{key}".removeprefix(".")
        return _difference(inner, recorded.get(key, ABSENT), played.get(key, ABSENT))
    return f"{place[:SHOWN_CHARACTERS]} is {_shown(recorded)} in the replay, but {_shown(played)} when played"


def _shown(value: object) -> str:
    return "absent" if value is ABSENT else msgspec.json.encode(value).decode()[:SHOWN_CHARACTERS]
