"""`furball token`: who may create matches, and under what name."""

import sys
from typing import TYPE_CHECKING

from cyclopts import App

from furball.text import printable
from furball_cli.output import Flag, JsonFlag, print_json
from furball_cli.serve.options import SOURCES, Places

if TYPE_CHECKING:
    from furball_server.access import AccessFile

app = App(name="token", help="Add, list and revoke a server's access tokens.", config=SOURCES)


@app.command
def add(name: str, /, *, fleet: Flag = False, json: JsonFlag = False, places: Places | None = None) -> None:
    """Print a new access token. It works at once, and cannot be shown again.

    Parameters
    ----------
    name
        The lasting name of whoever holds it.
    fleet
        Lift the limits on rate, matches and one address's connections, for a fleet of bots.
    """
    file = _file(places)
    token = file.add(name, fleet=fleet)
    if json:
        print_json({"name": name, "token": token, "fleet": fleet})
    else:
        print(f"Added {name} to {file.path}. This token is shown only once:", file=sys.stderr)
        print(token)


@app.command(name="list")
def list_tokens(*, json: JsonFlag = False, places: Places | None = None) -> None:
    """List the names that have, or had, a token."""
    file = _file(places)
    grants = file.grants()
    if json:
        rows = [
            {"name": grant.name, "fleet": grant.fleet, "added": grant.added, "revoked": not grant.digest}
            for grant in grants
        ]
        print_json({"tokens": rows})
        return
    for grant in grants:
        kind = "revoked" if not grant.digest else "fleet" if grant.fleet else "player"
        print(printable(f"{grant.added}  {kind:<7}  {grant.name}"))
    if not grants:
        print(f"{file.path} has no tokens.", file=sys.stderr)


@app.command
def revoke(name: str, /, *, places: Places | None = None) -> None:
    """End a name's token, and close the connections that use it. The name stays taken."""
    _file(places).revoke(name)
    print(f"Revoked the token of {name}.")


def _file(places: Places | None) -> "AccessFile":
    from furball_server.access import AccessFile
    from furball_server.settings import ACCESS_FILE, default_data

    places = places or Places()
    return AccessFile((places.access_file or (places.data or default_data()) / ACCESS_FILE).expanduser())
