"""The `furball` command. It alone knows every package, and loads each only when it is needed."""

import io
import os
import sys

from cyclopts import App, CycloptsError

from furball import FurballError

__all__ = ["main"]

USER_ERROR_STATUS = 2
INTERRUPTED_STATUS = 130
BROKEN_PIPE_STATUS = 141


def build_app() -> App:
    app = App(name="furball", help="Multiplayer air combat with AI opponents.", result_action="return_none")
    app.command("furball_cli.play:play", name="play")
    app.command("furball_cli.matches:matches", name="matches")
    app.command("furball_cli.ladder:ladder", name="ladder")
    app.command("furball_cli.serve:app", name="serve")
    app.command("furball_cli.token:app", name="token")
    app.command("furball_cli.backup:app", name="backup")
    app.command("furball_cli.match:match", name="match")
    app.command("furball_cli.scenario:app", name="scenario")
    app.command("furball_cli.replay:app", name="replay")
    app.command("furball_cli.bot:app", name="bot")
    app.command("furball_cli.train:train", name="train")
    app.command("furball_cli.evaluate:evaluate", name="evaluate")
    app.command("furball_cli.tournament:app", name="tournament")
    app.command("furball_cli.compare:compare", name="compare")
    app.command("furball_cli.balance:balance", name="balance")
    app.command("furball_cli.bench:app", name="bench")
    app.command("furball_cli.protocol:app", name="protocol")
    return app


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal cannot spell
    try:
        build_app()(arguments, exit_on_error=False, print_error=False)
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
