"""Single games of a stored tournament: how each ended, and its replay. No entrant is needed."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from furball import RULES_VERSION, Order, Scenario
from furball_agents.bots.entrants import Entrant, Kind
from furball_agents.ratings import Outcome
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.pairs import first_side_outcome, pair_secrets, seat_sides
from furball_agents.tournament.pilot_versions import migrate_digest, versions_of
from furball_agents.tournament.records import REASONS, Conduct, GameId, Terms
from furball_agents.tournament.store import Store


class StoredGame(NamedTuple):
    id: GameId
    winner: int | None  # an entrant
    reason: str
    turns: int


class Parcel(msgspec.Struct):
    """An entrant that flies in the core. Its games follow from the dice, so it is stored in their place."""

    built_in_digest: str  # see pilot_versions.py
    names: list[str]  # seat by seat; empty for a policy
    policies: list[bytes]  # the same; empty for a built-in pilot


def parcel_of(entrant: Entrant) -> bytes:
    names = [member.run if member.kind == Kind.BUILT_IN else "" for member in entrant.members]
    policies = [b"".join(path.read_bytes() for path in member.files) for member in entrant.members]
    return msgspec.msgpack.encode(Parcel(versions_of(filter(None, names)), names, policies))


def all_games(store: Store) -> Iterator[StoredGame]:
    for played in store.chunks():
        for number, legs in zip(played.chunk.numbers, played.endings.tolist(), strict=True):
            for leg, ending in enumerate(legs):
                yield _stored(GameId.of(played.chunk, number, leg), ending)


def find_game(store: Store, game: GameId) -> StoredGame | None:
    if not (played := store.chunk_of(game)):
        return None
    return _stored(game, played.endings[game.number - played.chunk.numbers.start, game.leg].item())


def _stored(game: GameId, ending: Any) -> StoredGame:
    half_points, reason, turns = ending
    return StoredGame(game, _winner(half_points, game.pairing), REASONS[reason], turns)


def _winner(outcome: Outcome, entrants: tuple[int, int]) -> int | None:
    """`outcome` is the first entrant's."""
    first, second = entrants
    return {Outcome.WIN: first, Outcome.LOSS: second}.get(outcome)


def conduct_in(store: Store, game: GameId) -> list[Conduct]:
    """By side."""
    trace = store.trace(game)
    return trace.conduct if trace else [Conduct(), Conduct()]


class Replayer:
    def __init__(self, store: Store, terms: Terms) -> None:
        self._store, self._terms = store, terms
        self._pilots: dict[int, list[Any]] = {}

    def replay(self, stored: StoredGame) -> bytes:
        from furball_agents.bots.report import replay_of

        terms, game = self._terms, stored.id
        if terms.rules_version != RULES_VERSION:
            raise TournamentError(
                f"its replays need a Furball with version {terms.rules_version} of the rules"
            )
        scenario = terms.scenarios[game.scenario]
        numbers = range(game.number, game.number + 1)
        (secret,) = pair_secrets(int(terms.seed), terms.scenario_digests[game.scenario], numbers)
        names = {seat: terms.entrants[game.sides[side]].name for seat, side, _ in seat_sides(scenario)}
        if trace := self._store.trace(game):
            forfeited = [team for conduct in trace.conduct for team in conduct.forfeited]
            return replay_of(scenario, secret, trace.read_orders(), forfeited, names)
        return replay_of(scenario, secret, self._fly_again(stored, scenario, secret), (), names)

    def _fly_again(self, stored: StoredGame, scenario: Scenario, secret: bytes) -> list[dict[str, Order]]:
        from furball import Game
        from furball_agents.sim.run_match import play_match

        crews = [self._crew(entrant) for entrant in stored.id.sides]
        pilots = {
            seat: crews[side][min(place, len(crews[side]) - 1)] for seat, side, place in seat_sides(scenario)
        }
        orders: list[dict[str, Order]] = []
        result = play_match(Game(scenario, secret=secret), pilots, lambda turn: orders.append(dict(turn)))
        winner = _winner(first_side_outcome(scenario, result.winner), stored.id.sides)
        if StoredGame(stored.id, winner, result.reason, result.turns) != stored:
            raise TournamentError(
                f"game {stored.id} ends otherwise here: its replay needs the Furball that played it"
            )
        return orders

    def _crew(self, entrant: int) -> list[Any]:
        from furball_agents.pilots.registry import load_pilot

        if entrant not in self._pilots:
            parcel = msgspec.msgpack.decode(self._store.parcel(entrant), type=Parcel)
            if migrate_digest(parcel.built_in_digest) != versions_of(filter(None, parcel.names)):
                raise TournamentError(
                    "the built-in pilots have changed: this replay needs the Furball that played it"
                )
            with TemporaryDirectory(prefix="furball-") as folder:
                path, crew = Path(folder, "policy.safetensors"), []
                for name, policy in zip(parcel.names, parcel.policies, strict=True):
                    path.write_bytes(policy)
                    crew.append(load_pilot(name or str(path)))
            self._pilots[entrant] = crew
        return self._pilots[entrant]
