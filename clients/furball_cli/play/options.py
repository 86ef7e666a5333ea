"""The options of `furball play`, and the checks on them."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from furball import FurballError
from furball.protocol.requests import MAX_TOKEN_CHARACTERS, WEEK_SECONDS
from furball_clients.address import invited_match, linked_player

NAME_CHARACTERS = 40
LENGTH_LIMITS = {"name": NAME_CHARACTERS, "password": MAX_TOKEN_CHARACTERS, "token": MAX_TOKEN_CHARACTERS}
MAX_REVEAL_TURNS = 1_000
AI_OPTIONS = ("fill", "wingman")
TERMS_OPTIONS = ("turn_seconds", "bank_seconds", "private", "late_join", "reveal_after_turns")
NEW_MATCH_OPTIONS = (*AI_OPTIONS, *TERMS_OPTIONS)
SERVER_OPTIONS = (
    "list",
    "match",
    "quick",
    "ladder",
    "watch",
    "wait",
    "private",
    "late_join",
    "reveal_after_turns",
)
SEAT_OPTIONS = ("quick", "ladder", "all_seeing", "new", "seat", "name", "password", "wait")
CONFLICTS = {
    "list": (
        "web",
        "scenario",
        "match",
        "quick",
        "ladder",
        "watch",
        "new",
        "seat",
        "wait",
        "replay",
        *NEW_MATCH_OPTIONS,
    ),
    "web": ("pilot", "replay", *SEAT_OPTIONS, *TERMS_OPTIONS),
    "ladder": ("match", "scenario", "quick", "new", "seat", "name", "password", "wait", *NEW_MATCH_OPTIONS),
    "match": ("scenario", "quick", *NEW_MATCH_OPTIONS),
    "quick": ("seat", "password", "wait", *NEW_MATCH_OPTIONS),
    "watch": ("seat", "pilot", "wait"),
}


@dataclass(frozen=True, kw_only=True)
class PlayOptions:
    """The command's options, checked against each other. `interactive` is whether a person flies."""

    url: str | None
    web: bool
    list: bool
    token: str | None
    scenario: str | None
    match: str | None
    quick: bool
    ladder: bool
    games: int | None
    watch: bool
    all_seeing: bool
    new: bool
    seat: str | None
    pilot: str | None
    interactive: bool
    fill: str | None
    wingman: str | None
    name: str | None
    password: str | None
    turn_seconds: float | None
    bank_seconds: float | None
    private: bool
    late_join: bool
    reveal_after_turns: int | None
    seed: int | None
    wait: bool
    replay: Path | None

    def __post_init__(self) -> None:
        self._check_together()
        self._check_link()
        self._check_ladder()
        for option, limit in LENGTH_LIMITS.items():
            if (length := len(getattr(self, option) or "")) > limit:
                raise FurballError(f"--{option} has {length} characters, and {limit} are allowed")
        if not 0 <= (self.turn_seconds or 0) <= WEEK_SECONDS:
            raise FurballError(f"--turn-seconds is from 0, for no clock, to {WEEK_SECONDS}")
        if not 0 <= (self.bank_seconds or 0) <= WEEK_SECONDS:
            raise FurballError(f"--bank-seconds is from 0 to {WEEK_SECONDS}")
        if self.reveal_after_turns is not None and not 1 <= self.reveal_after_turns <= MAX_REVEAL_TURNS:
            raise FurballError(f"--reveal-after-turns is from 1 to {MAX_REVEAL_TURNS}")

    @property
    def player_name(self) -> str:
        default_name = os.environ.get("USER") if self.interactive else Path(self.pilot or "").name
        return self.name or (default_name or "guest")[:NAME_CHARACTERS]

    @property
    def guest_label(self) -> str:
        """What tells this machine's guests on one server apart. It is empty for the user's own name."""
        return self.name or Path(self.pilot or "").name

    @property
    def creates(self) -> bool:
        """Whether the command makes its own match."""
        return not (self.match or self.quick or self.ladder)

    @property
    def setup(self) -> Sequence[object]:
        """The options that choose the match. Commands with the same ones share a stored seat."""
        options = ("match", "scenario", "quick", "seat", "fill", *TERMS_OPTIONS)
        # A digest of this is stored, so a later option leaves no trace while it is unused.
        return [getattr(self, option) for option in options] + ([self.wingman] if self.wingman else [])

    def invitation(self, match: str) -> str:
        """Return the command by which a friend joins a match, or "" if nobody can."""
        if self.url is None or self.ladder:
            return ""
        command = shlex.join(["furball", "play", self.url.partition("#")[0], "--match", match])
        return command + (" --password ..." if self.password else "")

    def _check_together(self) -> None:
        if self.url is None and (flag := self._first_given(SERVER_OPTIONS)):
            raise FurballError(f"{flag} needs the URL of a server")
        if self.url is not None and self.seed is not None:
            raise FurballError("--seed works only without a URL: a server rolls its own dice")
        if self.web and self.url and (flag := self._first_given(("scenario", *AI_OPTIONS))):
            raise FurballError(f"{flag} cannot go with --web and a URL: choose it in the lobby")
        if self.watch and not self.match:
            raise FurballError("--watch needs --match or an invite link; `furball matches URL` lists matches")
        if self.all_seeing and not self.watch:
            raise FurballError("--all-seeing goes with --watch")
        for option, others in CONFLICTS.items():
            if getattr(self, option) and (flag := self._first_given(others)):
                raise FurballError(f"{flag} cannot go with --{option}")

    def _check_link(self) -> None:
        """Refuse a private link: sent as an invitation, it would give its sender the seat. A browser asks."""
        if self.url and not self.web and invited_match(self.url) and linked_player(self.url):
            raise FurballError(
                "this link also signs you in as its sender: if it is your own, open it with --web; "
                "to join as yourself, give only the server and --match"
            )

    def _check_ladder(self) -> None:
        if self.games is not None and not (self.ladder and self.pilot):
            raise FurballError("--games goes with --ladder and --pilot")
        if self.games is not None and self.games < 1:
            raise FurballError("--games is 1 or more")
        if self.ladder and not (self.pilot or self.interactive):
            raise FurballError(
                "--ladder needs a terminal or --pilot: nobody stands in for you in a rated match"
            )
        if self.ladder and not self.token:
            raise FurballError(
                "--ladder needs an access token from the operator: give --token or FURBALL_TOKEN"
            )

    def _first_given(self, names: tuple[str, ...]) -> str | None:
        """Return the flag of the first of these options that was given."""
        given = (it for it in names if getattr(self, it) is not None and getattr(self, it) is not False)
        return next((f"--{option.replace('_', '-')}" for option in given), None)
