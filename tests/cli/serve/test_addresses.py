"""The address that `furball serve` prints for friends."""

from socket import AF_INET, AF_INET6
from types import SimpleNamespace

import pytest

from furball_cli.serve.addresses import reachable_urls

INTERFACES = {
    "lo": [(AF_INET, "127.0.0.1"), (AF_INET6, "::1")],
    "docker0": [(AF_INET, "172.17.0.1")],
    "unplugged": [(AF_INET, "10.0.0.2")],
    "wifi": [(AF_INET, "192.168.1.20"), (AF_INET6, "fe80::1%wifi"), (AF_INET6, "2001:db8::20")],
}


@pytest.mark.parametrize(
    ("host", "running", "printed"),
    [
        ("0.0.0.0", {"lo", "docker0", "wifi"}, ["192.168.1.20", "172.17.0.1"]),
        ("[::]", {"lo", "wifi"}, ["[2001:db8::20]"]),
        ("0.0.0.0", {"lo"}, ["localhost"]),
        ("127.0.0.1", {"lo", "wifi"}, ["127.0.0.1"]),
    ],
)
def test_every_address_is_printed_as_those_that_a_friend_can_open(host, running, printed, monkeypatch):
    interfaces = {
        name: [SimpleNamespace(family=kind, address=at) for kind, at in INTERFACES[name]]
        for name in INTERFACES
    }
    states = {name: SimpleNamespace(isup=name in running) for name in INTERFACES}
    monkeypatch.setattr("psutil.net_if_addrs", lambda: interfaces)
    monkeypatch.setattr("psutil.net_if_stats", lambda: states)
    assert reachable_urls(f"http://{host}:8765/") == [f"http://{address}:8765/" for address in printed]
