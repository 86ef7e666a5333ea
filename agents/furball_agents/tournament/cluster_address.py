"""Checks the address of a Dask scheduler, with no look-up and no connection."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from furball_agents.tournament.errors import TournamentError

DEFAULT_PORT = 8786


def check_cluster_address(address: str, *, insecure: bool) -> str:
    """Return the address in full. Refuse one off loopback without TLS, unless `insecure` allows it."""
    scheme, host, port = _parse(address)
    full = f"{scheme}://{f'[{host}]' if ':' in host else host}:{port}"
    if scheme != "tls" and not insecure and not _is_loopback(host):
        raise TournamentError(
            f"the Dask scheduler at {full} is not on loopback, and without TLS anyone who can reach it can "
            "read the seed and run code here: use tls://, or on a trusted network add --insecure-cluster"
        )
    return full


def _parse(address: str) -> tuple[str, str, int]:
    """Given no host, Dask would start a cluster of its own, or probe a public address to find its own."""
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme in ("tcp", "tls") and parts.hostname and parts.hostname not in ("0.0.0.0", "::"):
            return parts.scheme, parts.hostname, parts.port or DEFAULT_PORT
    raise TournamentError(f"--cluster {address!r} is not a scheduler's address, such as tls://HOST:8786")


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
