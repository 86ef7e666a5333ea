"""`furball bot submit`: upload a bot to a contest, and wait for its trial."""

import getpass
import sys
import time
from http.client import HTTPException
from pathlib import Path
from typing import Annotated, TypeVar
from urllib.error import HTTPError, URLError
from urllib.parse import quote, urlsplit
from urllib.request import Request

import msgspec
from cyclopts import Parameter
from msgspec import Struct

from furball import FurballError
from furball.text import printable
from furball_agents.bots.archive import ZipLimits
from furball_agents.bots.diagnostics import printable_lines
from furball_cli.contest.bot_zip import bot_zip
from furball_cli.output import JsonFlag, print_json, tell

T = TypeVar("T")

FAILED_STATUS = 1
TIMEOUT_SECONDS = 60
POLL_SECONDS = 0.5
MAX_MISSED_POLLS = 120  # long enough for the site to restart
MAX_ANSWER_BYTES = 2**20
PASSED = ("playing", "retired")
GATEWAY_STATUSES = (502, 503, 504)


class Account(Struct):
    contest: str
    name: str
    entrant: int | None
    upload_mib: int
    unpacked_mib: int
    upload_files: int


class Trial(Struct):
    number: int
    state: str
    settled: bool
    log: str
    page: str


class ErrorAnswer(Struct):
    error: str


class UnreachableError(FurballError):
    """The contest's site did not answer."""


class SiteClient:
    """Calls the API of a contest's site."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self._token = url, token

    def call(self, path: str, answer_type: type[T], body: bytes | None = None) -> T:
        from furball_clients.proxy import http_opener

        request = Request(f"{self.url}/api{path}", body, {"Content-Type": "application/zip"} if body else {})
        request.add_unredirected_header("Authorization", f"Bearer {quote(self._token, errors='replace')}")
        try:
            opener = http_opener(self.url.replace("http", "ws", 1), None)
            with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return msgspec.json.decode(response.read(MAX_ANSWER_BYTES), type=answer_type)
        except HTTPError as error:
            with error:
                raise self._refusal(error) from error
        except msgspec.DecodeError as error:
            raise FurballError(printable(f"{self.url} is not a contest's site")) from error
        except (OSError, ValueError, HTTPException) as error:
            why = error.reason if isinstance(error, URLError) else error
            raise UnreachableError(printable(f"cannot reach {self.url}: {why}")) from error

    def _refusal(self, error: HTTPError) -> FurballError:
        try:
            return FurballError(
                printable(msgspec.json.decode(error.read(MAX_ANSWER_BYTES), type=ErrorAnswer).error)
            )
        except (msgspec.DecodeError, OSError):
            if error.code in GATEWAY_STATUSES:
                return UnreachableError(printable(f"the contest at {self.url} is not running: {error}"))
            return FurballError(printable(f"{self.url} is not a contest's site: {error}"))


def submit(
    url: str,
    folder: Path,
    /,
    *,
    token: Annotated[str | None, Parameter(env_var="FURBALL_TOKEN")] = None,
    json: JsonFlag = False,
) -> None:
    """Upload a bot to a contest, wait for its trial, and print the trial's log.

    The status is 0 if it passed, 1 if it did not, and 2 if it was refused or the contest cannot be reached.

    Parameters
    ----------
    url
        The contest's address, or your whole invitation link.
    folder
        The bot's folder, or a zip file.
    token
        Your invitation link, or the token at its end. At a terminal, the command asks for it.
    """
    address, _, fragment = url.strip().partition("#")
    site = SiteClient(_site_url(address), _token(fragment or token))
    account = site.call("/me", Account)
    if account.entrant is None:
        raise FurballError("that is the organiser's link; give an entrant's")
    packed = bot_zip(folder, ZipLimits(account.upload_mib, account.unpacked_mib, account.upload_files))
    versions = f"/entrants/{account.entrant}/versions"
    trial = site.call(versions, Trial, packed)
    if trial.settled:
        tell(f"Nothing has changed since version {trial.number} of {account.name} in {account.contest}.")
    else:
        tell(
            f"Uploaded version {trial.number} of {account.name} to {account.contest}. Waiting for its trial."
        )
    trial = _await_trial(site, f"{versions}/{trial.number}", trial)
    passed, page = trial.state in PASSED, site.url + trial.page
    if json:
        print_json(
            {"version": trial.number, "ok": passed, "state": trial.state, "log": trial.log, "url": page}
        )
    else:
        print(f"{printable_lines(trial.log)}\n\n{printable(page)}")
    if not passed:
        sys.stdout.flush()
        sys.exit(FAILED_STATUS)


def _site_url(address: str) -> str:
    """Return a site's scheme, host and port, from the address of any of its pages."""
    try:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc}"
    except ValueError:
        pass
    raise FurballError("give the contest's address first, beginning with http:// or https://")


def _token(given: str | None) -> str:
    if not given and sys.stdin.isatty():
        given = getpass.getpass("Paste your invitation link (it will not show): ")
    if not given:
        raise FurballError("give your whole invitation link as the address, or put it in FURBALL_TOKEN")
    return given.rpartition("token=")[2].strip()


def _await_trial(site: SiteClient, path: str, trial: Trial) -> Trial:
    missed = 0
    while not trial.settled:
        time.sleep(POLL_SECONDS)
        try:
            trial, missed = site.call(path, Trial), 0
        except UnreachableError as error:
            if (missed := missed + 1) >= MAX_MISSED_POLLS:
                kept = f"the upload is kept, and its log will be at {site.url}{printable(trial.page)}"
                raise FurballError(f"{error}; {kept}") from error
    return trial
