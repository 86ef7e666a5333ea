"""The keys of a tournament file that only a hosted contest uses."""

from datetime import UTC, date, datetime, time, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from msgspec import Struct

from furball.text import spelling_key
from furball_agents.bots.archive import MAX_ENTRIES, MAX_MIB, ZipLimits
from furball_agents.tournament.errors import TournamentError

MAX_TITLE_CHARACTERS = 200
MAXIMA = {
    "upload_mib": MAX_MIB,
    "unpacked_mib": 2048,
    "upload_files": MAX_ENTRIES,
    "uploads_per_hour": 100_000,
    "final_games": 100_000,
}
YEARS = range(2000, 3000)
END_OF_DAY = time(23, 59, 59)


class ContestSettings(Struct, frozen=True, kw_only=True):
    title: str = ""
    public: bool = False  # whether visitors who are not signed in may see the standings and games
    deadline: str | None = None
    time_zone: str | None = None
    upload_mib: int = 32
    unpacked_mib: int = 128
    upload_files: int = 5_000
    uploads_per_hour: int = 20  # by each entrant
    final_games: int | None = None  # for each pairing

    def __post_init__(self) -> None:
        for name, maximum in MAXIMA.items():
            if (count := getattr(self, name)) is not None and not 1 <= count <= maximum:
                raise TournamentError(f"{name} must be from 1 to {maximum:,}")
        if len(self.title) > MAX_TITLE_CHARACTERS:
            raise TournamentError(f"title must have at most {MAX_TITLE_CHARACTERS} characters")
        self.zone()

    @property
    def zip_limits(self) -> ZipLimits:
        return ZipLimits(self.upload_mib, self.unpacked_mib, self.upload_files)

    def zone(self) -> tzinfo:
        """The zone in which to show times: `time_zone`, or else the deadline's own."""
        own = self.read_deadline(self.deadline).tzinfo if self.deadline is not None else None
        return self._named_zone() or own or UTC

    def read_deadline(self, typed: str) -> datetime:
        """Read a date and time. With no offset it is in `time_zone`, and a date alone means its end."""
        text = " ".join(typed.upper().split())
        try:
            moment = datetime.fromisoformat(text)
            if len(text) <= len("YYYY-MM-DD"):
                moment = datetime.combine(date.fromisoformat(text), END_OF_DAY)
        except ValueError:
            moment = datetime.min
        if moment.year not in YEARS:
            raise TournamentError(f"deadline {typed[:80]!r} is not a date and time, such as 2030-06-21 17:00")
        if not (zone := moment.tzinfo or self._named_zone()):
            raise TournamentError(
                'deadline has no time zone: set time_zone, such as "Europe/Paris", in the tournament file, '
                "or add an offset, as in 2030-06-21 17:00+02:00"
            )
        return moment.replace(tzinfo=zone)

    def _named_zone(self) -> tzinfo | None:
        if self.time_zone is None:
            return None
        if (name := _zone_names().get(spelling_key(self.time_zone[:80]))) is None:
            raise TournamentError(f'time_zone {self.time_zone[:80]!r} is not a zone, such as "Europe/Paris"')
        return ZoneInfo(name)


@cache
def _zone_names() -> dict[str, str]:
    """Each zone's name, by its spelling key. Listing them opens every zone's file."""
    return {spelling_key(name): name for name in available_timezones()}
