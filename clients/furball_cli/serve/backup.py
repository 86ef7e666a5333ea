"""`furball backup`: copy a server's data while it runs."""

from pathlib import Path

from cyclopts import App

from furball_cli.serve.options import OPTION_SOURCES, DataOptions

app = App(name="backup", config=OPTION_SOURCES)


@app.default
def backup(to: Path, /, *, paths: DataOptions | None = None) -> None:
    """Copy a server's matches and access tokens. The server may be running.

    Parameters
    ----------
    to
        A new folder. To restore, give it to `furball serve --data`.
    """
    from furball_server.journal.backup import back_up
    from furball_server.settings import default_data

    paths = paths or DataOptions()
    data = (paths.data or default_data()).expanduser()
    names = back_up(data, to.expanduser(), paths.access_file and paths.access_file.expanduser())
    print(f"Copied {', '.join(names)} from {data} to {to}.")
