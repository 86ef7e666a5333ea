"""`furball play --web`: play in a browser."""

import asyncio
import re
import socket
import sys
import threading
import time
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from filelock import FileLock, Timeout

from furball import FurballError, load_scenario, scenario_names
from furball_cli.output import tell
from furball_cli.play.embedded_server import DEFAULT_SCENARIO, note_failure, quick_start
from furball_cli.play.open_link import open_secret_link
from furball_cli.play.options import AI_OPTIONS, PlayOptions
from furball_clients import WEB_FOLDER
from furball_clients.address import linked_player, websocket_url

FOLDER = "play"  # in the user's data folder, so that `serve` can run too and never offers these matches
LOCK_FILE = "play.lock"
ADDRESS_FILE = "address"  # of the copy that is running
USUAL_PORT = 8764  # an open tab reconnects to it, and a browser keeps its settings by port
POLL_SECONDS = 0.2
NAME_CHARACTERS = 30


def play_in_browser(options: PlayOptions) -> None:
    """Open a server's page. Without a URL, run a local server until Ctrl-C."""
    with suppress(KeyboardInterrupt):
        if options.url is None:
            _play_locally(options)
        else:
            _open_server_page(options, options.url)


def _open_server_page(options: PlayOptions, url: str) -> None:
    parts = urlsplit(websocket_url(url))
    page = f"http{parts.scheme.removeprefix('ws')}://{parts.netloc}{parts.path.removesuffix('ws')}"
    _open_browser(page, {"watch" if options.watch else "match": options.match}, linked_player(url))


def _play_locally(options: PlayOptions) -> None:
    """Run the local server, or open the page of the copy that already runs it."""
    from furball_agents.pilots.spec import split_team
    from furball_cli.serve.host_token import host_token
    from furball_server.settings import default_data

    if options.fill and len(split_team(options.fill)) > 1:
        raise FurballError("with --web, --fill is one pilot: choose seat by seat in the lobby")
    folder = default_data() / FOLDER
    token = host_token(folder)  # it finds the player's matches in any browser, and on any port
    player = {"token": token} if token else {}
    while True:
        with suppress(Timeout), FileLock(folder / LOCK_FILE, blocking=False):
            (folder / ADDRESS_FILE).unlink(missing_ok=True)
            with quick_start(options):
                return asyncio.run(_serve(options, folder, player))
        with suppress(FileNotFoundError):
            if page := (folder / ADDRESS_FILE).read_text():
                return _open_running_copy(options, page, player)
        time.sleep(POLL_SECONDS)  # the other copy is still starting


def _open_running_copy(options: PlayOptions, page: str, player: Mapping[str, str]) -> None:
    if _own_scenario(options) or _own_pilots(options) or options.seed is not None:
        raise FurballError(
            f"`furball play --web` is already running at {page}: "
            "stop it to use --seed, or a scenario or pilot of your own"
        )
    tell("`furball play --web` is already running, so this opens its page.")
    _open_browser(page, _first_match(options), player)


async def _serve(options: PlayOptions, folder: Path, player: Mapping[str, str]) -> None:
    from furball_agents import load_pilot
    from furball_server import Settings, running

    scenario, names = _own_scenario(options), _pilot_names(options)
    settings = Settings(
        port=_free_port(),
        data=folder,
        web_folder=WEB_FOLDER,
        scenarios={scenario: load_scenario(options.scenario or "")} if scenario else {},
        pilots={name: load_pilot(spec) for name, spec in _own_pilots(options).items()},
        default_pilot=names.get("fill"),
        wingman=names.get("wingman"),
        seed=options.seed,
        turn_seconds=0,
        max_matches_per_client=0,  # unfinished matches add up from one run to the next
        log=False,
        on_log=partial(_tell_failure, {}),
    )
    async with running(settings) as server:
        (folder / ADDRESS_FILE).write_text(server.page_url)
        tell(f"Ctrl-C stops the server. Your matches and replays are kept in {folder}")
        # A browser's command may not return until the browser closes.
        arguments = (server.page_url, _first_match(options), player)
        threading.Thread(target=_open_browser, args=arguments, daemon=True).start()
        await asyncio.Event().wait()


def _free_port() -> int:
    """Return the usual port, or 0, for any, if another program has it."""
    try:
        with socket.create_server(("127.0.0.1", USUAL_PORT)):
            return USUAL_PORT
    except OSError:
        return 0


def _own_scenario(options: PlayOptions) -> str | None:
    """Return the server's name for --scenario, if that is a file."""
    return None if options.scenario in (None, *scenario_names()) else _own_name(options.scenario or "")


def _pilot_names(options: PlayOptions) -> dict[str, str]:
    """Return the server's names for --fill and --wingman, by option, for those that were given."""
    from furball_agents.pilots.registry import BUILT_IN_PILOTS

    specs = {option: spec for option in AI_OPTIONS if (spec := getattr(options, option))}
    names = {option: spec if spec in BUILT_IN_PILOTS else _own_name(spec) for option, spec in specs.items()}
    if len(set(names.values())) < len(set(specs.values())):  # two files have one name
        names["wingman"] += "-2"
    return names


def _own_pilots(options: PlayOptions) -> dict[str, str]:
    """Return the specs of --fill and --wingman that are not built in, by their names on the server."""
    from furball_agents.pilots.registry import BUILT_IN_PILOTS

    specs = {name: getattr(options, option) for option, name in _pilot_names(options).items()}
    return {name: spec for name, spec in specs.items() if name not in BUILT_IN_PILOTS}


def _own_name(source: str) -> str:
    """Name a scenario or pilot after its file, so that a later run's is not taken for a kept match's."""
    name = re.sub(r"\.(toml|py|safetensors)\b", "", Path(source).name)
    return "your-" + re.sub(r"\W+", "-", name)[-NAME_CHARACTERS:]


def _first_match(options: PlayOptions) -> dict[str, str | None]:
    """Return the route of the match that the options ask for. With none, it is the lobby's."""
    names = _pilot_names(options)
    scenario = _own_scenario(options) or options.scenario or (DEFAULT_SCENARIO if names else None)
    return {"fly": scenario, **names}


def _link(page: str, route: Mapping[str, str | None]) -> str:
    fragment = urlencode({key: value for key, value in route.items() if value})
    return f"{page}#{fragment}" if fragment else page


def _open_browser(page: str, route: Mapping[str, str | None], player: Mapping[str, str]) -> None:
    """Open a route as a player. The printed link has their secret only on a terminal, so no log gets it."""
    link = _link(page, {**route, **player})
    print(f"Play in a browser at {link if sys.stdout.isatty() else _link(page, route)}", flush=True)
    if not (open_secret_link(link) if player else webbrowser.open(link)):
        tell("No browser opened it, so open that address yourself.")


def _tell_failure(failures: dict[object, str], what: str, fields: Mapping[str, object]) -> None:
    """Print a failure from the local server's log, unless it was printed before."""
    known = len(failures)
    note_failure(failures, what, fields)
    for failure in list(failures.values())[known:]:
        tell(failure)
