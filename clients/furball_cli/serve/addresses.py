"""The addresses at which other machines find a server."""

import socket
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

import psutil

EVERY_ADDRESS = {"0.0.0.0": socket.AF_INET, "::": socket.AF_INET6}
DOCKER_NETWORK = ip_network("172.16.0.0/12")  # where Docker puts its bridges, which no friend can reach


def reachable_urls(url: str) -> list[str]:
    """Expand a URL on 0.0.0.0 or :: into one for each of this machine's addresses, the likeliest first."""
    parts = urlsplit(url)
    family = EVERY_ADDRESS.get(parts.hostname or "")
    if family is None:
        return [url]
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    interfaces = [entries for name, entries in psutil.net_if_addrs().items() if name in running]
    found = [
        ip_address(entry.address) for entries in interfaces for entry in entries if entry.family == family
    ]
    usable = [address for address in found if not (address.is_loopback or address.is_link_local)]
    usable.sort(key=lambda address: address in DOCKER_NETWORK)
    hosts = [f"[{address}]" if family == socket.AF_INET6 else str(address) for address in usable]
    return [parts._replace(netloc=f"{host}:{parts.port}").geturl() for host in hosts or ["localhost"]]
