"""Unpacks and builds one upload, and flies its trial. This runs in a worker process."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from furball import PilotError, Scenario
from furball.files import errors_in_file, readable_name
from furball.result import FORFEIT
from furball_agents.bots.archive import ZipLimits, unpack_zip
from furball_agents.bots.bubblewrap import size_in_tmpfs
from furball_agents.bots.diagnostics import printable_lines
from furball_agents.bots.entrant import Entrant, folder_source
from furball_agents.bots.frozen import freeze
from furball_agents.bots.limits import BotLimits
from furball_agents.bots.private_folder import delete_folder
from furball_agents.bots.submission import find_bot
from furball_agents.tournament.entrants import prepare_entrant
from furball_agents.tournament.workers.bundle import archive_entrant

if TYPE_CHECKING:
    from furball_agents.bots.check import TrialGame

ZIP_FILE = "upload.zip"
MAX_LOG_CHARACTERS = 64_000
BUILT_GROWTH = 4  # times the unpacked limit; every entrant's build stays on the contest's disk


class TrialTerms(NamedTuple):
    scenarios: list[Scenario]
    limits: BotLimits
    zip_limits: ZipLimits
    for_cluster: bool


class Verdict(NamedTuple):
    entrant: Entrant | None  # its built copy, if it passed
    log: str


def try_upload(data: bytes, folder: Path, terms: TrialTerms, *, skip_trial: bool) -> Verdict:
    """Build a zip file's bot in `folder`, and fly its trial. It passes unless it forfeits every game."""
    assert terms.limits.uses_bubblewrap
    delete_folder(folder)
    folder.mkdir(parents=True)
    try:
        entrant = _unpack(data, folder, terms.zip_limits)
        if terms.for_cluster:
            archive_entrant(entrant)
        prepare_entrant(entrant, terms.scenarios, terms.limits, skip_trial=True)
        _check_built_size(entrant, BUILT_GROWTH * terms.zip_limits.unpacked_mib)
        games = [] if skip_trial else _fly(entrant, terms)
    except PilotError as error:
        return Verdict(None, _for_author(f"Failed: {error}", folder))
    passed = skip_trial or any(game.reason != FORFEIT for game in games)
    return Verdict(entrant if passed else None, _for_author(_describe(games, passed), folder))


def _unpack(data: bytes, folder: Path, limits: ZipLimits) -> Entrant:
    unpacked, label = folder / "unpacked", Path(ZIP_FILE)
    unpacked.mkdir()
    (folder / ZIP_FILE).write_bytes(data)
    with errors_in_file(label, PilotError):
        unpack_zip(folder / ZIP_FILE, unpacked, limits)
    source = folder_source(*find_bot(unpacked, label, "the bot"))
    copy = freeze(Entrant(spec=ZIP_FILE, name=source.name, digest="", pilots=(source,)), folder)
    delete_folder(unpacked)
    (folder / ZIP_FILE).unlink()
    # A copy runs from its root. Of its list of files, the sandbox reads only the Python ones, to learn
    # whether it needs Furball's compiled code. The rest would lengthen every message about it.
    (pilot,) = copy.pilots
    scripts = tuple(path for path in pilot.files if path.suffix == ".py")
    return replace(copy, pilots=(replace(pilot, files=scripts),))


def _check_built_size(entrant: Entrant, max_mib: int) -> None:
    if sum(size_in_tmpfs(source.root or source.folder) for source in entrant.pilots) > max_mib * 2**20:
        raise PilotError(
            f"its folder holds over {max_mib:,} MiB once built: have the build delete what it can"
        )


def _fly(entrant: Entrant, terms: TrialTerms) -> "list[TrialGame]":
    # These load numba, which the contest's own process does without.
    from furball_agents.bots.referee import Referee
    from furball_agents.tournament.preflight import trial_games

    with Referee(terms.limits) as referee:
        return list(trial_games(referee, entrant, terms.scenarios))


def _describe(games: "Sequence[TrialGame]", passed: bool) -> str:
    faults = [fault for game in games for fault in game.faults]
    if not passed:
        lines = [f"Failed: it forfeited every trial game. {faults[0].describe()}"]
    else:
        lines = [f"Passed, with {len(faults) or 'no'} {'fault' if len(faults) == 1 else 'faults'}."]
    for game in games:
        ending = "forfeited" if game.reason == FORFEIT else f"flew {game.turns} turns"
        lines += (
            "",
            f"{game.scenario}, as {game.team}: {ending}. Its slowest order took {game.slowest_ms} ms.",
        )
        lines += (f"  {fault.describe()}" for fault in game.faults)
        for seat, text in game.stderr.items():
            lines += f"  Standard error of {seat}:", *(f"    {line}" for line in text.splitlines())
    return "\n".join(lines)


def _for_author(log: str, folder: Path) -> str:
    """A log that is safe to print, with paths given from the bot's own folder."""
    for copy in [*folder.glob("*/bot"), folder]:
        log = log.replace(f"{copy}/", "").replace(str(copy), ".")
    if len(log) > MAX_LOG_CHARACTERS:
        log = f"{log[:MAX_LOG_CHARACTERS]}\n[the rest is left out]"
    return printable_lines(readable_name(log))
