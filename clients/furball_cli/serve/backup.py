"""`furball backup`: copy a server's data while it runs."""

import signal
import sys
from pathlib import Path

from cyclopts import App

from furball_cli.output import tell
from furball_cli.serve.options import OPTION_SOURCES, DataOptions

DAMAGED_STATUS = 1

app = App(name="backup", config=OPTION_SOURCES)


@app.default
def backup(to: Path, /, *, paths: DataOptions | None = None) -> None:
    """Copy a server's matches and access tokens. The server may be running.

    If there are damaged rows, the copy is made all the same, and the exit status is 1.

    Parameters
    ----------
    to
        A new folder. To restore, give it to `furball serve --data`.
    """
    from furball_server.journal.backup import back_up
    from furball_server.settings import default_data

    paths = paths or DataOptions()
    data = (paths.data or default_data()).expanduser()
    # By default SIGTERM would end the process without deleting the unfinished copy.
    handler = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        made = back_up(data, to.expanduser(), paths.access_file and paths.access_file.expanduser())
    finally:
        signal.signal(signal.SIGTERM, handler)
    print(f"Copied {', '.join(made.names)} from {data} to {to}.")
    for row in made.damaged_rows:
        tell(f"furball: damaged in table {row.table}: {row.key}: {row.why}")
    if made.damaged_rows:
        tell("furball: the copy has the same damage, so keep your older backups")
        sys.exit(DAMAGED_STATUS)
