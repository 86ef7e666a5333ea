"""The access token of whoever runs a server, which its host link carries."""

import os
from pathlib import Path

from filelock import FileLock

from furball_cli.output import tell
from furball_server.auth.tokens import AccessFile, find_token
from furball_server.journal.data_folder import PRIVATE_FOLDER, error_text, make_private
from furball_server.settings import ACCESS_FILE, ServerError

HOST_TOKEN_FILE = "host-token"


def host_token(data: Path, access_file: Path | None = None) -> str | None:
    """Return the token that is kept in the data folder, or make one if there is none or it was revoked.

    The access file holds only digests, so without this copy a second start could not print the link.
    If the user's login name cannot have a token, it says why and returns None.
    """
    tokens, path = AccessFile(access_file or data / ACCESS_FILE), data / HOST_TOKEN_FILE
    try:
        data.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # two commands that start at once get the same token
            make_private(path)
            token = path.read_text("utf-8-sig", errors="replace").strip()
            if find_token(token, tokens.tokens()):
                return token
            if new_token := _add_for_user(tokens):
                path.write_text(f"{new_token}\n")
            return new_token
    except OSError as error:
        raise ServerError(f"cannot keep data in {data}: {error_text(error)}") from error


def _add_for_user(tokens: AccessFile) -> str | None:
    try:
        return tokens.add(os.environ.get("USER") or os.environ.get("USERNAME") or "host")
    except ServerError as error:
        tell(f"furball: no link signs you in, since {error}")
        return None
