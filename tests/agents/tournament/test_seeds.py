"""A random seed that a report has shown decides no later game."""

import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from furball import load_replay
from furball_agents.bots.files import RESULTS_FILE
from furball_agents.tournament.game_pairs import pair_secrets
from furball_agents.tournament.seeds import renew_seed
from furball_agents.tournament.store import lock_store, read_store
from furball_cli import main
from tests.agents.tournament.helpers import check_every_replay, run

GOLDEN = Path(__file__).parent / "golden"
# From the first release: pursuit and tactician in two duels, and the random seed that its report showed.
FIRST_RELEASE, SHOWN = "results-1-random-seed.sqlite", 142450812975460236115904863152140175894


def secret_of(game_id):
    assert main(["tournament", "replay", ".", game_id, "--out", "one.furball"]) == 0
    return bytes.fromhex(load_replay("one.furball").ending.secret)


def test_added_games_get_new_dice_and_stored_games_keep_theirs(capsys):
    shutil.copy(GOLDEN / FIRST_RELEASE, RESULTS_FILE)
    duels = ("--scenario", "duel", "--workers", 1, "--out", ".")
    report = run(capsys, "pursuit", "tactician", "random", "--games", 4, *duels)
    assert report["earlier_seeds"] == [str(SHOWN)] != [report["seed"]]
    with read_store(Path()) as (_, config):
        (digest,) = config.scenario_digests
    shown, new = (pair_secrets(seed, digest, range(2)) for seed in (SHOWN, int(report["seed"])))
    assert [secret_of(game) for game in ("1-2-1-1", "1-2-1-2", "1-3-1-1")] == [shown[0], new[1], new[0]]
    assert len(check_every_replay(capsys, ".")) == 12


def more_games(config):
    return replace(config, pairs=config.pairs + 1)


def changed_entrant(config):
    return replace(config, entrants={0: config.entrants[0], 9: config.entrants[1]})


def unchanged(config):
    return config


@pytest.mark.parametrize(
    ("golden", "stored_as", "asked_for", "seed_given", "renewed"),
    [
        ("results-2.sqlite", unchanged, more_games, False, True),
        ("results-2.sqlite", unchanged, changed_entrant, False, True),
        ("results-2.sqlite", unchanged, unchanged, False, False),
        ("results-2.sqlite", more_games, more_games, False, False),  # unfinished, so still hidden
        ("results-2.sqlite", unchanged, more_games, True, False),
        ("results-2.sqlite", lambda config: replace(config, seed_given=True), more_games, False, False),
        (FIRST_RELEASE, unchanged, unchanged, False, False),
        (FIRST_RELEASE, more_games, unchanged, False, True),  # it may have been finished before
        ("results-1.sqlite", unchanged, more_games, False, False),  # seed 1
    ],
)
def test_only_a_random_seed_that_may_have_been_shown_is_replaced(
    golden, stored_as, asked_for, seed_given, renewed
):
    shutil.copy(GOLDEN / golden, RESULTS_FILE)
    with lock_store(Path()) as store:
        store.save_config(before := stored_as(store.config()), {}, ())
        after = renew_seed(store, asked_for(before), seed_given=seed_given)
        assert (after.seed != before.seed) == renewed
        assert after.earlier_seeds == before.earlier_seeds + [before.seed] * renewed
        store.save_config(after, {}, ())
        assert renew_seed(store, after, seed_given=False) == after  # a resumed run keeps the new seed
