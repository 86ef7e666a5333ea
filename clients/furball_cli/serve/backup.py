"""`furball backup`: copy a server's data while it runs."""

from pathlib import Path

from cyclopts import App

from furball_cli.serve.options import SOURCES, Places

app = App(name="backup", config=SOURCES)


@app.default
def backup(to: Path, /, *, places: Places | None = None) -> None:
    """Copy a server's matches and access tokens. The server may be running.

    Parameters
    ----------
    to
        A new folder. To restore, give it to `furball serve --data`.
    """
    from furball_server.journal.backup import back_up
    from furball_server.settings import default_data

    places = places or Places()
    data = (places.data or default_data()).expanduser()
    names = back_up(data, to.expanduser(), places.access_file and places.access_file.expanduser())
    print(f"Copied {', '.join(names)} from {data} to {to}.")
