"""`furball play --web`: play in a browser."""

import asyncio
import threading
import webbrowser
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode, urlsplit

from furball import FurballError, load_scenario, scenario_names
from furball.protocol.requests import WEEK_SECONDS
from furball_cli.output import tell
from furball_cli.play.embedded_server import DEFAULT_SCENARIO, EMBEDDED_SCENARIO, note_failure
from furball_cli.play.options import PlayOptions
from furball_clients import WEB_FOLDER
from furball_clients.address import websocket_url

OWN_PILOT = "yours"


def play_in_browser(options: PlayOptions) -> None:
    """Open a server's page. Without a URL, run a local server until Ctrl-C."""
    if options.url is None:
        with suppress(KeyboardInterrupt):
            asyncio.run(_serve_locally(options))
        return
    socket = urlsplit(websocket_url(options.url))
    page = f"http{socket.scheme.removeprefix('ws')}://{socket.netloc}{socket.path.removesuffix('ws')}"
    _open_browser(_link(page, {"watch" if options.watch else "match": options.match}))


async def _serve_locally(options: PlayOptions) -> None:
    from furball_agents import load_pilot
    from furball_agents.pilots.registry import BUILT_IN_PILOTS
    from furball_agents.pilots.spec import split_team
    from furball_server import Settings, running

    if options.fill and len(split_team(options.fill)) > 1:
        raise FurballError("with --web, --fill is one pilot: choose seat by seat in the lobby")
    scenario, fill = options.scenario, options.fill
    scenarios, pilots = {}, {}
    if scenario and scenario not in scenario_names():
        scenarios[EMBEDDED_SCENARIO], scenario = load_scenario(scenario), EMBEDDED_SCENARIO
    if fill and fill not in BUILT_IN_PILOTS:
        pilots[OWN_PILOT], fill = load_pilot(fill), OWN_PILOT
    settings = Settings(
        port=0,
        web_folder=WEB_FOLDER,
        scenarios=scenarios,
        pilots=pilots,
        default_pilot=fill,
        seed=options.seed,
        turn_seconds=0,
        idle_seconds=WEEK_SECONDS,  # one player's match waits for as long as they leave it
        log=False,
        on_log=partial(_tell_failure, {}),
    )
    async with running(settings) as server:
        link = _link(server.page_url, {"fly": scenario or (fill and DEFAULT_SCENARIO)})
        tell("Ctrl-C stops the server, and its matches go with it.")
        # A browser's command may not return until the browser closes.
        threading.Thread(target=_open_browser, args=(link,), daemon=True).start()
        await asyncio.Event().wait()


def _link(page: str, route: Mapping[str, str | None]) -> str:
    fragment = urlencode({key: value for key, value in route.items() if value})
    return f"{page}#{fragment}" if fragment else page


def _open_browser(link: str) -> None:
    print(f"Play in a browser at {link}", flush=True)
    if not webbrowser.open(link):
        tell("No browser could be started, so open that address yourself.")


def _tell_failure(failures: dict[object, str], what: str, fields: Mapping[str, object]) -> None:
    """Print a failure from the local server's log, unless it was printed before."""
    known = len(failures)
    note_failure(failures, what, fields)
    for failure in list(failures.values())[known:]:
        tell(failure)
