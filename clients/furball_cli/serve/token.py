"""`furball token`: add, list and revoke access tokens."""

import sys
from typing import TYPE_CHECKING

from cyclopts import App

from furball.text import printable
from furball_cli.output import Flag, JsonFlag, print_json, tell
from furball_cli.serve.options import OPTION_SOURCES, DataOptions

if TYPE_CHECKING:
    from furball_server.auth.tokens import AccessFile

app = App(name="token", help="Add, list and revoke a server's access tokens.", config=OPTION_SOURCES)


@app.command
def add(
    name: str, /, *, fleet: Flag = False, json: JsonFlag = False, paths: DataOptions | None = None
) -> None:
    """Print a new access token. It works at once, and cannot be shown again.

    Parameters
    ----------
    name
        The lasting name of whoever holds it.
    fleet
        Lift the limits on rate, matches and one address's connections, for a fleet of bots.
    """
    file = _access_file(paths)
    token = file.add(name, fleet=fleet)
    if json:
        print_json({"name": name, "token": token, "fleet": fleet})
    else:
        print(f"Added {name} to {file.path}. This token is shown only once:", file=sys.stderr)
        print(token)


@app.command(name="list")
def list_tokens(*, json: JsonFlag = False, paths: DataOptions | None = None) -> None:
    """List the names that have, or had, a token."""
    from furball_server.journal.damage import DamageReport

    file, damage = _access_file(paths), DamageReport()
    tokens = file.tokens(damage)
    for row in damage.rows:
        tell(f"furball: the token of {row.key} is damaged ({row.why}): add the name again")
    if json:
        rows = [
            {"name": token.name, "fleet": token.fleet, "added": token.added, "revoked": not token.digest}
            for token in tokens
        ]
        print_json({"tokens": rows})
        return
    for token in tokens:
        kind = "revoked" if not token.digest else "fleet" if token.fleet else "player"
        print(printable(f"{token.added}  {kind:<7}  {token.name}"))
    if not tokens:
        print(f"{file.path} has no tokens.", file=sys.stderr)


@app.command
def revoke(name: str, /, *, paths: DataOptions | None = None) -> None:
    """Revoke a name's token, and close the connections that use it. The name stays taken."""
    _access_file(paths).revoke(name)
    print(f"Revoked the token of {name}.")


def _access_file(paths: DataOptions | None) -> "AccessFile":
    from furball_server.auth.tokens import AccessFile
    from furball_server.settings import ACCESS_FILE, default_data

    paths = paths or DataOptions()
    return AccessFile((paths.access_file or (paths.data or default_data()) / ACCESS_FILE).expanduser())
