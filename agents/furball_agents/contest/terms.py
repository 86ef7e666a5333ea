"""Checks that a tournament file will do for a contest, and that this machine can run it safely."""

from pathlib import Path

from furball_agents.bots.bubblewrap import granted_paths
from furball_agents.bots.limits import SandboxUnavailable
from furball_agents.bots.sandbox import require_sandbox
from furball_agents.bots.toolchains import readable_paths, search_path
from furball_agents.contest.model import ContestError
from furball_agents.pilots.registry import BUILT_IN_PILOTS
from furball_agents.pilots.spec import require_bot_support
from furball_agents.tournament.config import TournamentConfig

DEFAULT_ANCHORS = ("random", "pursuit", "tactician", "trained")


def default_folder(config: TournamentConfig) -> Path:
    """The data folder if none is given: `cup-contest` beside `cup.toml`."""
    if (file := config.settings_file) is None:
        return Path("contest")
    return file.with_name(f"{file.stem}-contest")


def anchor_names(config: TournamentConfig) -> list[str]:
    """The built-in pilots that hold the scale."""
    specs = [*config.gauntlet, *config.entrants]
    if others := [spec for spec in specs if spec.strip().lower() not in BUILT_IN_PILOTS]:
        raise ContestError(
            f"a contest's bots are uploaded, so its file can name only built-in pilots "
            f"({', '.join(BUILT_IN_PILOTS)}), and not {others[0][:80]!r}"
        )
    return list(dict.fromkeys(spec.strip().lower() for spec in specs)) or list(DEFAULT_ANCHORS)


def check_sandbox_settings(config: TournamentConfig) -> None:
    """Raise ContestError if the settings would let an upload out of the sandbox."""
    if not config.limits.uses_bubblewrap:
        raise ContestError(
            "a contest runs every upload in bubblewrap: take `sandbox` and `wrap` out of its file"
        )
    if config.limits.build_network and not (config.cluster_address() or "tls://").startswith("tls://"):
        raise ContestError(
            "with build_network, a build could reach the Dask scheduler and run code outside the sandbox: "
            "use a tls:// cluster, or take build_network out"
        )


def require_safe_host(config: TournamentConfig, folder: Path) -> None:
    """Raise unless the sandbox starts here, and hides the data folder from bots."""
    require_bot_support()
    config.cluster_address()
    try:
        require_sandbox(config.limits)
    except SandboxUnavailable as error:
        # The rest of its advice is how to do without one.
        raise SandboxUnavailable(str(error).partition("\nOn macOS")[0]) from error
    data = folder.resolve()
    for path in [*granted_paths(config.limits), *readable_paths(search_path())]:
        if data.is_relative_to(path.resolve()) or path.resolve().is_relative_to(data):
            raise ContestError(f"every bot may read {path}, so the contest cannot keep its data in {folder}")
