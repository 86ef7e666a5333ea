"""Packs the entrants' frozen copies for a cluster, as they were before any build, and unpacks them there."""

import io
import tarfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from furball import PilotError
from furball_agents.bots.entrant import Entrant

MAX_BUNDLE_MIB = 512  # for all the entrants together
TOO_LARGE = f"a cluster takes at most {MAX_BUNDLE_MIB} MiB of files for all the entrants together"


def archive_entrant(entrant: Entrant) -> None:
    """Save an archive beside each of the entrant's copies. Raises PilotError if a cluster cannot take it."""
    for root in _roots(entrant):
        try:
            with tarfile.open(_archive_of(root), "w") as archive:
                archive.add(root, root.name)
        except OSError as error:
            _archive_of(root).unlink(missing_ok=True)
            raise PilotError(f"{entrant.name} cannot be packed for the cluster: {error.strerror}") from error
    if too_large([entrant]):
        raise PilotError(TOO_LARGE)


def too_large(entrants: Iterable[Entrant]) -> list[Entrant]:
    """The largest of some archived entrants, which must be left out for the rest to fit in a bundle."""
    room, left_out = MAX_BUNDLE_MIB * 2**20, []
    for entrant in sorted(entrants, key=_archived_bytes):
        room -= _archived_bytes(entrant)
        if room < 0:
            left_out.append(entrant)
    return left_out


def read_archives(entrant: Entrant) -> dict[Path, bytes]:
    """The archive of each of the entrant's copies, by the copy's root."""
    return {root: _archive_of(root).read_bytes() for root in _roots(entrant)}


def unpack_entrant(entrant: Entrant, archives: Mapping[Path, bytes], parent: Path) -> Entrant:
    """Unpack an entrant's copies in `parent`, and return the entrant that runs there."""
    for contents in archives.values():
        with tarfile.open(fileobj=io.BytesIO(contents)) as archive:
            archive.extraction_filter = lambda member, _: member  # it is our own, and has absolute links
            archive.extractall(parent)
    pilots = (
        source.moved_to(parent / source.root.name) if source.root else source for source in entrant.pilots
    )
    return replace(entrant, pilots=tuple(pilots))


def _roots(entrant: Entrant) -> set[Path]:
    return {source.root for source in entrant.pilots if source.root}


def _archive_of(root: Path) -> Path:
    return root.with_suffix(".tar")


def _archived_bytes(entrant: Entrant) -> int:
    return sum(_archive_of(root).stat().st_size for root in _roots(entrant))
