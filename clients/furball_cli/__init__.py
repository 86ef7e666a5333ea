"""The `furball` command. It alone knows every package, and loads each only when it is needed."""

import importlib.metadata
import io
import os
import sys

from cyclopts import App, CycloptsError, Group

from furball import FurballError

__all__ = ["main"]

USER_ERROR_STATUS = 2
INTERRUPTED_STATUS = 130
BROKEN_PIPE_STATUS = 141

# By heading in the help, each command's name and where to load it from.
COMMANDS = {
    "Play": {
        "play": "play.command:play",
        "matches": "play.list_matches:matches",
        "ladder": "play.standings:ladder",
        "replay": "commands.replay:app",
        "scenario": "commands.scenario:app",
    },
    "Make and rate pilots": {
        "match": "commands.match:match",
        "bot": "tournament.bot:app",
        "train": "commands.train:train",
        "evaluate": "commands.evaluate:evaluate",
        "exploit": "commands.exploit:exploit",
        "dataset": "commands.dataset:dataset",
        "compare": "tournament.compare:compare",
        "tournament": "tournament.command:app",
    },
    "Host": {
        "serve": "serve.command:app",
        "contest": "contest.command:app",
        "token": "serve.token:app",
        "backup": "serve.backup:app",
        "compile": "commands.compile:compile_ahead",
    },
    "Develop": {
        "balance": "commands.balance:balance",
        "bench": "bench:app",
        "protocol": "commands.protocol:app",
    },
}


def build_app() -> App:
    app = App(
        name="furball",
        help="Multiplayer air combat with AI opponents.",
        version=lambda: importlib.metadata.version("furball"),
        result_action="return_none",
    )
    app["--help"].group = app["--version"].group = Group("Options", sort_key=len(COMMANDS))
    for rank, (heading, sources) in enumerate(COMMANDS.items()):
        group = Group(heading, sort_key=rank)
        for name, source in sources.items():
            app.command(f"furball_cli.{source}", name=name, group=group)
    return app


def _load_listed_commands(app: App, arguments: list[str]) -> None:
    """Load the commands that a help page will list, since it shows the summaries of loaded ones only."""
    _, (*_, named), rest = app.parse_commands([word for word in arguments if word not in app.help_flags])
    if not rest:
        named.resolved_commands()


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot spell
        if sys.platform == "win32":  # where a file or a pipe would get a code page that has no arrows
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app = build_app()
        _load_listed_commands(app, sys.argv[1:] if arguments is None else arguments)
        app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (FurballError, CycloptsError) as error:
        print(f"furball: {error}", file=sys.stderr)
        return USER_ERROR_STATUS
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    except BrokenPipeError:  # as under `| head`; Python would otherwise complain as it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE_STATUS
    return 0
