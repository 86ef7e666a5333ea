"""`furball backup`: copy a server's data while it runs."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter


def backup(to: Path, *, data: Annotated[Path | None, Parameter(env_var="FURBALL_DATA")] = None) -> None:
    """Copy a server's matches and access tokens. The server may be running.

    Parameters
    ----------
    to
        A new folder. To restore, give it to `furball serve --data`.
    data
        The server's folder. The default is that of `furball serve`.
    """
    from furball_server.journal.backup import back_up
    from furball_server.settings import default_data

    data = data or default_data()
    print(f"Copied {', '.join(back_up(data, to))} from {data} to {to}.")
