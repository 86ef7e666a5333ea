"""Noticing that an entrant's file has been written, cheaply enough to look after every chunk."""

from pathlib import Path

from furball_agents.bots.entrants import Entrant

Stamps = dict[Path, tuple[int, int] | None]


def file_stamps(entrant: Entrant) -> Stamps:
    return {
        path: (stat.st_mtime_ns, stat.st_size) if (stat := path.exists() and path.stat()) else None
        for path in entrant.files
    }


def rewritten_file(entrant: Entrant, before: Stamps) -> Path | None:
    return next((path for path, stamp in file_stamps(entrant).items() if stamp != before[path]), None)
