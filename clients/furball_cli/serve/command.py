"""`furball serve`: host matches until stopped."""

import asyncio
import os
import re
import signal
import sys
import threading
from contextlib import AsyncExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from cyclopts import App

from furball import FurballError, load_scenario
from furball_cli.serve.addresses import reachable_urls
from furball_cli.serve.options import OPTION_SOURCES, ServeOptions, warn_of_misspelt_variables
from furball_cli.serve.process_tuning import collect_garbage_periodically, run_on_uvloop

if TYPE_CHECKING:
    from furball_server import Settings

STOP_SECONDS = 4.5
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
OR = "\n  or "

app = App(name="serve", help="Host matches until stopped.", config=OPTION_SOURCES)


@app.default
def serve(*, options: ServeOptions | None = None) -> None:
    """Host matches until stopped.

    Each option can also be a FURBALL_* variable, or a key of the --config file.
    """
    warn_of_misspelt_variables()
    run_on_uvloop(_serve_until_signalled(options or ServeOptions()))
    exit_if_threads_remain()


def exit_if_threads_remain() -> None:
    """End the process at once if a thread is still compiling or thinking, which can crash an orderly exit."""
    if any(thread.daemon for thread in threading.enumerate()):
        _exit(0)


def settings_from_options(options: ServeOptions) -> "Settings":
    """Turn the command's options into a server's settings, loading the operator's pilots and scenarios."""
    from furball_agents import load_pilot
    from furball_clients import WEB_FOLDER
    from furball_server import Settings
    from furball_server.settings import default_data

    for name in (*options.pilots, *options.scenarios):
        if not re.fullmatch(r"[\w-]{1,40}", name):
            raise FurballError(
                f"{name!r} cannot name a pilot or scenario: use up to 40 letters, digits, - or _"
            )
    given: dict[str, Any] = {
        key: value.expanduser() if isinstance(value, Path) else value
        for key, value in asdict(options).items()
        if value is not None and key not in ("config", "fill")
    }
    if options.port and not options.data:  # nobody could find their way back to a port picked at random
        given["data"] = default_data()
    loaded: dict[str, Any] = {
        "node": str(options.node),
        "web_folder": WEB_FOLDER,
        "origins": tuple(options.origins),
        "default_pilot": options.fill,
        "pilots": {name: load_pilot(spec) for name, spec in options.pilots.items()},
        "scenarios": {name: load_scenario(source) for name, source in options.scenarios.items()},
    }
    return Settings(**given | loaded)


async def _serve_until_signalled(options: ServeOptions) -> None:
    serving = asyncio.create_task(_serve(options))
    deadline = threading.Timer(STOP_SECONDS, _exit_undrained)
    deadline.daemon = True

    def stop() -> None:
        if not deadline.is_alive():  # a second signal must not cut the drain short
            deadline.start()
            serving.cancel()

    with suppress(NotImplementedError):  # Windows has only Ctrl-C, which cancels this task
        for number in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await serving


async def _serve(options: ServeOptions) -> None:
    from furball_server import running
    from furball_server.threads import run_in_thread

    settings = await run_in_thread(
        lambda: settings_from_options(options)
    )  # an operator's pilot may be slow to load
    async with AsyncExitStack() as stack:
        data = settings.data or Path(stack.enter_context(TemporaryDirectory(prefix="furball-")))
        settings = replace(settings, data=data)
        token = _token_for_host_link(settings, data)
        server = await stack.enter_async_context(running(settings))
        pages = reachable_urls(server.page_url)
        print(f"Furball is listening on {server.url}\nPlay in a browser at {OR.join(pages)}")
        if token:
            print(_describe_host_link(pages, token, data))
        sys.stdout.flush()
        await collect_garbage_periodically()


def _token_for_host_link(settings: "Settings", data: Path) -> str | None:
    """Return the host's token, if creating a match needs one. Behind a proxy the address is not known."""
    from furball_cli.serve.host_token import host_token
    from furball_server.net.client_address import is_local_only

    needless = is_local_only(settings) or settings.behind_proxy or settings.open
    return None if needless else host_token(data, settings.access_file)


def _describe_host_link(pages: list[str], token: str, data: Path) -> str:
    """Give the link on a terminal. Any other output may be a log, so it gets only the token's path."""
    from furball_cli.serve.host_token import HOST_TOKEN_FILE

    if not sys.stdout.isatty():
        return f"To create matches, enter the access token that is in {data / HOST_TOKEN_FILE}"
    links = OR.join(f"{page}#token={token}" for page in pages)
    return f"\nTo create matches, open your host link. It signs you in, so keep it to yourself:\n     {links}"


def _exit_undrained() -> None:
    with suppress(OSError):
        print(f"furball: not drained in {STOP_SECONDS} s; all that was acknowledged is kept", file=sys.stderr)
    _exit(1)


def _exit(status: int) -> None:
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)
