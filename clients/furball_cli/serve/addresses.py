"""The addresses at which other machines find a server."""

import socket
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

import psutil

EVERY_ADDRESS = {"0.0.0.0": socket.AF_INET, "::": socket.AF_INET6}
CONTAINERS = ip_network("172.16.0.0/12")  # where Docker puts its bridges, which no friend can reach


def reachable(url: str) -> list[str]:
    """A URL that stands for every address, once for each of this machine's own. The likeliest is first."""
    parts = urlsplit(url)
    family = EVERY_ADDRESS.get(parts.hostname or "")
    if family is None:
        return [url]
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    cards = [card for name, card in psutil.net_if_addrs().items() if name in running]
    found = [ip_address(entry.address) for card in cards for entry in card if entry.family == family]
    usable = [address for address in found if not (address.is_loopback or address.is_link_local)]
    usable.sort(key=lambda address: address in CONTAINERS)
    hosts = [f"[{address}]" if family == socket.AF_INET6 else str(address) for address in usable]
    return [parts._replace(netloc=f"{host}:{parts.port}").geturl() for host in hosts or ["localhost"]]
