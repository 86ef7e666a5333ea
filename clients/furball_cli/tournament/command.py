"""`furball tournament`: rate pilots over many games."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Group, Parameter

from furball_cli.output import Flag, JsonFlag, print_json, tell

if TYPE_CHECKING:
    from furball_agents.reports import Report

app = App(name="tournament")
app.command("furball_cli.tournament.games:games", name="games")
app.command("furball_cli.tournament.games:game", name="game")
app.command("furball_cli.tournament.games:replay", name="replay")

Repeated = Annotated[list[str] | None, Parameter(negative_iterable=())]


@Parameter(name="*", group=Group("Bots", sort_key=1))
@dataclass(kw_only=True)
class BotFlags:
    startup_seconds: float | None = None
    """A bot's time to get ready for a game. Default: 30."""
    turn_seconds: float | None = None
    """Its time for one order. Default: 1."""
    bank_seconds: float | None = None
    """Its extra time over a whole game. Default: 10."""
    memory_mib: int | None = None
    """Its resident memory. Default: 1024."""
    stderr_kib: int | None = None
    """How much of its standard error is kept with each game. Default: 16."""
    build_seconds: float | None = None
    """Its time to build. Default: 600."""
    wrap: str | None = None
    """A command, such as a sandbox, to put before every build and run."""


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
    config
        A TOML file of these settings. Flags outrank it.
    discard
        Drop the stored games of entrants that have changed or are left out, and keep the rest.
    """
    from furball_agents.tournament.publishing import publish
    from furball_agents.tournament.run import Tournament
    from furball_agents.tournament.settings import make_settings
    from furball_agents.tournament.store import claim_store
    from furball_cli.tournament.progress import LiveStandings

    if config is None and len(pilots) == 1 and pilots[0].lower().endswith(".toml"):
        config, pilots = Path(pilots[0]), ()
    flags: dict[str, object] = {
        "entrants": list(pilots) or None,
        "gauntlet": gauntlet,
        "scenarios": scenario,
        "games": games,
    }
    flags |= {"seed": seed, "out": out, "workers": workers, "cluster": cluster} | asdict(bots or BotFlags())
    settings = make_settings({key: value for key, value in flags.items() if value is not None}, config)
    watcher = LiveStandings()
    asked = Tournament(settings, watcher)
    with claim_store(settings.folder) as store:
        try:
            with watcher.live:
                tally = asked.play(store, discard=discard)
        except KeyboardInterrupt:
            tell(f"Stopped. The games so far are in {settings.folder}; the same command resumes.")
            raise
        _show(publish(store, tally, settings.folder, _as_page), settings.folder, as_json=json)


@app.command
def report(folder: Path, /, *, json: JsonFlag = False) -> None:
    """Make a tournament's reports again from its folder, finished or not. It needs no entrant."""
    from furball_agents.tournament.publishing import publish
    from furball_agents.tournament.store import read_store
    from furball_agents.tournament.tally import Tally

    with read_store(folder) as (store, terms):
        _show(publish(store, Tally.of(store, terms), folder, _as_page), folder, as_json=json)


def _as_page(replay: bytes) -> tuple[str, bytes]:
    from furball import Replay
    from furball_clients.replay_page import to_html

    return ".html", to_html(Replay(replay))


def _show(made: "Report", folder: Path, *, as_json: bool) -> None:
    from rich.console import Console

    from furball_agents.reports import report_json, terminal_report

    if as_json:
        print_json(report_json(made))
    else:
        Console().print(terminal_report(made))
        tell(f"The full report is {folder / 'report.html'}")
