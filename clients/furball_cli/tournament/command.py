"""`furball tournament`: rate pilots over many games."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import App, Parameter
from rich.console import Console

from furball import Replay
from furball_agents.tournament.config import TournamentConfig, make_config
from furball_agents.tournament.report.save import describe_files, publish_report
from furball_agents.tournament.report.text import terminal_report
from furball_agents.tournament.runner import TournamentRunner
from furball_agents.tournament.scoreboard import Scoreboard
from furball_agents.tournament.store import ResultStore, lock_store, read_store
from furball_cli.output import Flag, JsonFlag, print_json, tell
from furball_cli.tournament.bot_flags import BotFlags, run_with_consent
from furball_cli.tournament.progress import LiveStandings
from furball_clients.replay_page import to_html

app = App(name="tournament")
app.command("furball_cli.tournament.games:games", name="games")
app.command("furball_cli.tournament.games:game", name="game")
app.command("furball_cli.tournament.games:replay", name="replay")

Repeated = Annotated[list[str] | None, Parameter(negative_iterable=())]


@app.default
def tournament(
    *pilots: str,
    scenario: Repeated = None,
    games: int | None = None,
    gauntlet: Repeated = None,
    seed: int | None = None,
    out: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    insecure_cluster: Flag = False,
    config: Path | None = None,
    discard: Flag = False,
    json: JsonFlag = False,
    bots: BotFlags | None = None,
) -> None:
    """Rate pilots over many games. The same command resumes a tournament that was stopped.

    Parameters
    ----------
    pilots
        Built-in names, file.safetensors, file.py:Class, exec:COMMAND or bots' folders. Or one TOML file.
    scenario
        A built-in name or a TOML file. It may be repeated. Default: dogfight.
    games
        For each pairing, rounded up to whole pairs in each scenario. Default: 100.
    gauntlet
        A challenger, who meets each of the pilots; they do not meet each other. It may be repeated.
    seed
        Fixes the dice. Default: 128 random bits, shown at the end.
    out
        The folder of results and reports. Default: one named after the entrants, here.
    workers
        How many processes play. Default: one for each core.
    cluster
        Play on the Dask scheduler at this address.
    insecure_cluster
        Allow a scheduler that is not on loopback and does not use tls://.
    config
        A TOML file of these settings. Flags outrank it.
    discard
        Drop the stored games of entrants that have changed or are left out, and keep the rest.
    """
    if config is None and len(pilots) == 1 and pilots[0].lower().endswith(".toml"):
        config, pilots = Path(pilots[0]), ()
    flags = {
        "entrants": list(pilots) or None,
        "gauntlet": gauntlet,
        "scenarios": scenario,
        "games": games,
        "seed": seed,
        "out": out,
        "workers": workers,
        "cluster": cluster,
        "insecure_cluster": insecure_cluster or None,
    }
    settings = make_config(flags | asdict(bots or BotFlags()), config)
    run_with_consent(settings, lambda agreed: _play(agreed, discard=discard, json=json))


def _play(settings: TournamentConfig, *, discard: bool, json: bool) -> None:
    progress = LiveStandings()
    runner = TournamentRunner(settings, progress)
    with lock_store(settings.folder) as store:
        try:
            with progress.live:
                scoreboard = runner.play(store, discard=discard)
        except KeyboardInterrupt:
            tell(f"Stopped. The games so far are in {settings.folder}; the same command resumes.")
            raise
        _publish_and_print(store, scoreboard, settings.folder, as_json=json)


@app.command
def report(folder: Path, /, *, json: JsonFlag = False) -> None:
    """Make a tournament's reports again from its folder, finished or not. It needs no entrant."""
    with read_store(folder) as (store, config):
        _publish_and_print(store, Scoreboard.load(store, config), folder, as_json=json)


def _publish_and_print(store: ResultStore, scoreboard: Scoreboard, folder: Path, *, as_json: bool) -> None:
    published = publish_report(store, scoreboard, folder, _replay_as_page)
    if as_json:
        print_json(msgspec.to_builtins(published))
    else:
        Console().print(terminal_report(published))
        for line in describe_files(folder):
            tell(line)


def _replay_as_page(replay: bytes) -> tuple[str, bytes]:
    return ".html", to_html(Replay(replay))
