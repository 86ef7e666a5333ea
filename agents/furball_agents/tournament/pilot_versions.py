"""How a stored tournament records which versions of the built-in pilots flew in it."""

from collections.abc import Iterable

from furball_agents.pilots.spec import BUILTIN_VERSIONS

FIRST_VERSIONS = "v1"
# The first release stored this hash of the pilots' source files. All of its pilots are version 1.
FIRST_RELEASE_DIGEST = "19af1a4d3208e90edb6bde136c3c314edd8914f5dd01707a74efc6faefb0b1db"


def versions_of(names: Iterable[str]) -> str:
    """Return the text that is stored for these built-in pilots. It changes when any one's version does."""
    versions = [BUILTIN_VERSIONS[name] for name in names]
    return FIRST_VERSIONS if set(versions) <= {1} else "v" + ".".join(map(str, versions))


def migrate_digest(stored: str) -> str:
    """Return a stored digest with the first release's hash of the pilots read as version 1."""
    return stored.replace(FIRST_RELEASE_DIGEST, FIRST_VERSIONS)
