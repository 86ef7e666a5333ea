"""A scheduler off loopback is refused. Nothing here connects: only the check sees such an address."""

import socket
from ipaddress import IPv4Address
from pathlib import Path

import pytest

from furball_agents.tournament.config import make_config
from furball_agents.tournament.errors import TournamentError
from furball_cli import main


def address_of(typed, **flags):
    return make_config({"cluster": typed} | flags).cluster_address()


@pytest.fixture
def no_network(monkeypatch):
    def fail(*arguments, **_):
        pytest.fail(f"the network was used: {arguments}")

    monkeypatch.setattr(socket, "getaddrinfo", fail)
    monkeypatch.setattr(socket.socket, "connect", fail)


@pytest.mark.parametrize(
    ("typed", "full"),
    [
        ("127.0.0.1", "tcp://127.0.0.1:8786"),
        ("LocalHost:9000", "tcp://localhost:9000"),
        ("tcp://[::1]:9000", "tcp://[::1]:9000"),
        ("tls://head.invalid", "tls://head.invalid:8786"),
    ],
)
def test_loopback_and_tls_need_no_flag(typed, full):
    assert address_of(typed) == full


@pytest.mark.parametrize(
    "typed", ["192.0.2.1", "localhost.invalid", "127.0.0.1@head.invalid", "[2001:db8::1]"]
)
def test_any_other_address_needs_the_flag_or_its_key(typed):
    with pytest.raises(TournamentError, match=r"use tls://.*--insecure-cluster"):
        address_of(typed)
    Path("cup.toml").write_text(f"cluster = '{typed}'")
    assert make_config({"insecure_cluster": True}, Path("cup.toml")).cluster_address().startswith("tcp://")
    Path("cup.toml").write_text(f"cluster = '{typed}'\ninsecure_cluster = true")
    assert make_config({}, Path("cup.toml")).cluster_address().startswith("tcp://")


@pytest.mark.usefixtures("no_network")
@pytest.mark.parametrize("command", ["tournament", "compare"])
def test_a_command_is_refused_before_it_connects_or_writes(capsys, monkeypatch, command):
    # Loopback is taken for a remote host, so that even a broken check could reach no other machine.
    monkeypatch.setattr(
        "furball_agents.tournament.cluster_address.ip_address", lambda _: IPv4Address("192.0.2.1")
    )
    assert main([command, "pursuit", "random", "--cluster", "127.0.0.1:1"]) == 2
    assert "--insecure-cluster" in capsys.readouterr().err
    assert list(Path().iterdir()) == []


@pytest.mark.usefixtures("no_network")
def test_tls_without_certificates_says_what_to_set(capsys):
    pytest.importorskip("distributed")
    assert main(["compare", "pursuit", "random", "--cluster", "tls://127.0.0.1:1"]) == 2
    assert "tls:// needs certificates" in capsys.readouterr().err
