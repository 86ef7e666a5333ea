"""Makes the replay of any stored game, without the entrants' own files.

A game with a bot is rebuilt from its stored orders. Any other is played again by its stored pilots.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from furball import RULES_VERSION, Order, Scenario
from furball_agents.bots.entrant import Entrant
from furball_agents.pilots.in_process import load_in_process
from furball_agents.pilots.registry import PilotFactory
from furball_agents.pilots.spec import PilotKind, parse_spec
from furball_agents.tournament.errors import TournamentError
from furball_agents.tournament.game_pairs import (
    assign_sides,
    first_side_points,
    pair_secrets,
    without_unknown_ids,
)
from furball_agents.tournament.public_names import public_names_by_number
from furball_agents.tournament.records import (
    GameResult,
    StoredConfig,
    StoredPilots,
    migrate_digest,
    versions_of,
    winning_entrant,
)
from furball_agents.tournament.store import ResultStore


def pilots_to_store(entrant: Entrant) -> StoredPilots:
    """What is needed to play again the games of an entrant that has no bot."""
    names = [source.run if source.kind == PilotKind.BUILT_IN else "" for source in entrant.pilots]
    policies = [b"".join(path.read_bytes() for path in source.files) for source in entrant.pilots]
    return StoredPilots(versions_of(filter(None, names)), names, policies)


class ReplayBuilder:
    """Makes replays of one store's games. It loads numba only when the first is asked for."""

    def __init__(self, store: ResultStore, config: StoredConfig) -> None:
        self._store, self._config = store, config
        self._names = public_names_by_number(config)
        self._factories: dict[int, list[PilotFactory]] = {}  # by entrant

    def build(self, game: GameResult) -> bytes:
        """The game's replay file. Raises TournamentError if this Furball would play the game differently."""
        from furball.replay.resimulate import replay_from_orders

        config, game_id = self._config, game.id
        if config.rules_version != RULES_VERSION:
            raise TournamentError(
                f"its replays need a Furball with version {config.rules_version} of the rules"
            )
        scenario, digest = config.scenarios[game_id.scenario], config.scenario_digests[game_id.scenario]
        seed = self._store.seed_of(game_id, config)
        (secret,) = pair_secrets(seed, digest, range(game_id.pair, game_id.pair + 1))
        names = assign_sides(scenario, [[self._names[entrant]] for entrant in game_id.sides])
        if trace := self._store.trace(game_id):
            forfeited = [team for log in trace.fault_logs for team in log.forfeited]
            orders = without_unknown_ids(trace.unpack_orders(), scenario)
            return replay_from_orders(scenario, secret, orders, forfeited, names)
        return replay_from_orders(scenario, secret, self._play_again(game, scenario, secret), (), names)

    def _play_again(self, game: GameResult, scenario: Scenario, secret: bytes) -> list[dict[str, Order]]:
        """Play a game between stored pilots, check that it ends as it did, and return its orders."""
        from furball import Game
        from furball_agents.sim.run_match import play_match

        pilots = assign_sides(scenario, [self._load_pilots(entrant) for entrant in game.id.sides])
        orders: list[dict[str, Order]] = []
        result = play_match(Game(scenario, secret=secret), pilots, lambda turn: orders.append(dict(turn)))
        winner = winning_entrant(first_side_points(scenario, result.winner), game.id.sides)
        if GameResult(game.id, winner, result.reason, result.turns) != game:
            raise TournamentError(
                f"game {game.id} ends otherwise here: its replay needs the Furball that played it"
            )
        return orders

    def _load_pilots(self, entrant: int) -> list[PilotFactory]:
        if entrant not in self._factories:
            stored = self._store.pilots(entrant)
            built_in = [name for name in stored.names if name]
            if built_in and migrate_digest(stored.built_in_digest) != versions_of(built_in):
                raise TournamentError(
                    "the built-in pilots have changed: this replay needs the Furball that played it"
                )
            with TemporaryDirectory(prefix="furball-") as folder:
                path, factories = Path(folder, "policy.safetensors"), []
                for name, policy in zip(stored.names, stored.policies, strict=True):
                    path.write_bytes(policy)
                    factories.append(load_in_process(parse_spec(name or str(path))))
            self._factories[entrant] = factories
        return self._factories[entrant]
