"""`furball contest`: host a bot contest, and look after it while it runs."""

import gc
import re
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from furball import FurballError
from furball.files import check_writable, errors_in_file, write_atomically
from furball.text import printable
from furball_agents.tournament.config import make_config
from furball_cli.output import Flag
from furball_cli.serve.addresses import reachable_urls
from furball_cli.serve.command import exit_if_threads_remain

if TYPE_CHECKING:
    from furball_server.contest_site.links import SignInLinks

DEFAULT_PORT = 8780
EXTRA_MODULES = ("starlette", "uvicorn", "python_multipart")

ContestFile = Annotated[Path, Parameter(help="The contest's tournament file.")]
Data = Annotated[Path | None, Parameter(help="The contest's folder. Default: cup-contest, beside cup.toml.")]

app = App(name="contest", help="Host a bot contest, with uploads, standings and a final.")


@app.command
def serve(
    file: ContestFile,
    /,
    *,
    data: Data = None,
    host: str = "127.0.0.1",
    port: int = DEFAULT_PORT,
    url: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> None:
    """Run a contest's web site and its games until stopped.

    Parameters
    ----------
    host
        The address to listen on. With 0.0.0.0, other machines can reach the site.
    port
        0 picks a free one.
    url
        The address that entrants use, if it is not this machine's own, as behind a proxy.
    workers
        The number of processes that play games. Default: one for each core.
    cluster
        A Dask scheduler's address, to play the games on its workers.
    """
    if not all(map(find_spec, EXTRA_MODULES)):
        raise FurballError(
            "a contest's site needs the contest extra: in Furball's folder, pip install '.[contest]'"
        )
    from furball_agents.contest import Contest
    from furball_agents.precompile import compiling_in_background
    from furball_cli.contest.site_settings import site_settings
    from furball_server.contest_site.server import SiteServer, listen
    from furball_server.logs import make_logger

    config, given_url = make_config({"workers": workers, "cluster": cluster}, file), url and _checked_url(url)
    _exit_on_signals()
    with suppress(SystemExit), listen(host, port) as listener, Contest(config, data) as contest:
        contest.start()
        own_url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        site_url = given_url or reachable_urls(own_url)[0]
        server = SiteServer(contest, site_settings(site_url), make_logger(enabled=True))
        server.site.links.set_last_url(site_url)
        print(printable(f"{contest.title} keeps its data in {contest.folder}, and is served at {site_url}"))
        if sys.stdout.isatty():
            print("\nThis link signs you in as the organiser, so keep it to yourself:")
            print(f"  {_link(server.site.links)}\n")
        else:  # which may be a log
            print("To sign in as the organiser, run `furball contest link` with the same file and --data.")
        sys.stdout.flush()
        with compiling_in_background():
            server.warm_up()
            gc.freeze()  # a full collection of all that is loaded would hold up a page for 0.1 s
            server.run([listener])
    exit_if_threads_remain()


@app.command
def link(file: ContestFile, /, *, data: Data = None, new: Flag = False) -> None:
    """Print the link that signs the organiser in.

    Parameters
    ----------
    new
        Replace it first, which signs out every device that used the old one.
    """
    from furball_server.contest_site.links import ORGANISER, SignInLinks

    links = SignInLinks(_served_folder(file, data))
    if new:
        links.replace(ORGANISER)
    print(_link(links))


@app.command
def invite(
    file: ContestFile, class_list: Path, /, *, out: Path = Path("links.csv"), data: Data = None
) -> None:
    """Invite a class, and save every entrant's sign-in link. Those already invited keep theirs.

    Parameters
    ----------
    class_list
        A CSV file with a column headed name, and if you like one headed email.
    out
        The CSV file for the links. Only you can read it.
    """
    from furball_agents.contest import Contest, ContestError
    from furball_server.contest_site import invitations
    from furball_server.contest_site.class_list import MAX_CLASS_LIST_KIB, read_class_list
    from furball_server.contest_site.links import SignInLinks

    folder = _served_folder(file, data)
    check_writable(out)
    if out.resolve() == class_list.resolve():
        raise FurballError(printable(f"the links would replace {class_list}; give another --out"))
    with Contest(make_config({}, file), folder) as contest, errors_in_file(class_list, ContestError):
        with class_list.open("rb") as saved:
            people = read_class_list(saved.read(MAX_CLASS_LIST_KIB * 1024 + 1))
        invitations.invite(contest, people)
    links = SignInLinks(folder)
    write_atomically(out, invitations.links_table(contest.queries, links, links.last_url()), private=True)
    print(printable(f"The {len(people):,} on the list are invited. Every entrant's link is in {out}."))


@app.command
def export(file: ContestFile, /, *, out: Path = Path("results.csv"), data: Data = None) -> None:
    """Save the final's ranks and the standings, with a row for everyone invited.

    Parameters
    ----------
    out
        The CSV file to write.
    """
    from furball_agents.contest import Queries
    from furball_server.contest_site.invitations import results_table

    write_atomically(out, results_table(Queries(_served_folder(file, data))))
    print(printable(f"Wrote {out}."))


@app.command
def backup(file: ContestFile, to: Path, /, *, data: Data = None) -> None:
    """Copy a contest's entrants, links, uploads and games. The contest may be running.

    Parameters
    ----------
    to
        A new folder. To restore, give it to `furball contest serve` as --data.
    """
    from furball_agents.contest import back_up

    folder = _served_folder(file, data)
    back_up(folder, to.expanduser())
    print(printable(f"Copied {folder} to {to}."))


def _served_folder(file: Path, data: Path | None) -> Path:
    """Return a contest's folder. Refuse one that was never served, so that a slip makes no new contest."""
    from furball_agents.contest import default_folder
    from furball_server.contest_site.links import SITE_FILE

    folder = (data or default_folder(make_config({}, file))).expanduser()
    with errors_in_file(folder, FurballError):
        if not (folder / SITE_FILE).is_file():
            raise ValueError(
                "no contest has been served from it; run `furball contest serve`, or give --data"
            )
    return folder


def _link(links: "SignInLinks") -> str:
    from furball_server.contest_site.links import ORGANISER, sign_in_link

    return sign_in_link(links.last_url(), *links.tokens([ORGANISER]))


def _checked_url(typed: str) -> str:
    url = typed.strip().rstrip("/")
    if not re.fullmatch(r"https?://[\w.:\[\]-]+", url):
        raise FurballError(f"--url must be like https://contest.example.org, with no path, and not {typed!r}")
    return url


def _exit_on_signals() -> None:
    """Make Ctrl-C and SIGTERM stop the games in order. uvicorn raises them again once it has stopped."""
    stopping = False

    def stop(*_: object) -> None:
        nonlocal stopping
        if not stopping:  # a second signal must not cut the first one's work short
            stopping = True
            sys.exit(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
