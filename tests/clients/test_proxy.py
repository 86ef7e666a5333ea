import asyncio
import socket
import subprocess
from contextlib import asynccontextmanager, suppress
from types import SimpleNamespace

import pytest

from furball import ReplayError
from furball_agents import load_pilot
from furball_clients import Disconnected, connect
from tests.programs import program
from tests.server.sockets import running_server

HOST = "furball.test"  # only the proxy below knows this name
LOGIN = "ann:s3cret"


@pytest.fixture(autouse=True)
def _no_other_proxy(monkeypatch):
    for name in (f"{scheme}_proxy" for scheme in ("ws", "wss", "socks", "http", "https", "no")):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@asynccontextmanager
async def socks_proxy(server):
    """A SOCKS5 proxy that wants `proxy.login`, notes each name asked for, and leads to `server`."""

    async def serve(reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        await reader.readexactly(1), await counted()
        writer.write(b"\5\2")
        _, name, password = await reader.readexactly(1), await counted(), await counted()
        if (name + b":" + password).decode() != proxy.login:
            writer.write(b"\1\1")
            writer.close()
            return
        writer.write(b"\1\0")
        _, host, _ = await reader.readexactly(4), await counted(), await reader.readexactly(2)
        proxy.hosts.append(host.decode())
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", server.port)
        writer.write(b"\5\0\0\1" + bytes(6))
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async def copy(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as listener:
        address = f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        proxy = SimpleNamespace(address=address, url=f"socks5h://{LOGIN}@{address}", login=LOGIN, hosts=[])
        yield proxy


async def play_duel(client):
    created = await client.create("duel", fill="pursuit")
    seat = await client.join(created.match)
    await client.start(created)
    return created.match, await seat.fly(load_pilot("pursuit")())


@pytest.mark.parametrize("variable", ["socks_proxy", "HTTPS_PROXY", "http_proxy"])
async def test_a_match_and_its_replay_go_through_a_socks_proxy(variable, monkeypatch):
    async with running_server(behind_proxy=True, open=True) as server, socks_proxy(server) as proxy:
        monkeypatch.setenv(variable, proxy.url)
        async with connect(HOST) as client:
            match, result = await play_duel(client)
            assert (await client.replay(match)).result == result
            proxy.login = "changed"
            with pytest.raises(ReplayError, match=r"SOCKS proxy refused: .*authentication failure"):
                await client.replay(match)
    assert proxy.hosts == [HOST, HOST]


@pytest.mark.slow
async def test_tls_goes_through_a_socks_proxy(tmp_path, monkeypatch):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    making = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:{HOST}"
    subprocess.run([program("openssl"), *making.split(), "-keyout", key, "-out", cert], check=True)  # noqa: ASYNC221
    settings = {"tls_cert": cert, "tls_key": key, "behind_proxy": True, "open": True}
    async with running_server(**settings) as server, socks_proxy(server) as proxy:
        monkeypatch.setenv("https_proxy", proxy.url)
        async with connect(f"https://{HOST}", ca=cert) as client:
            match, result = await play_duel(client)
            assert (await client.replay(match)).result == result
    assert proxy.hosts == [HOST, HOST]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("socks5h://bob:s3cret@{open}", "through the proxy socks5h://{open}: .*authentication failure"),
        ("socks5h://ann:s3cret@{closed}", "through the proxy socks5h://{closed}: .*connect to proxy"),
        ("http://ann:s3cret@{closed}", "through the proxy http://{closed}: Connection refused"),
        ("socks://ann:s3cret@{open}", "the proxy setting is not a URL such as socks5h://"),
        ("ann:s3cret@{open}", "the proxy setting is not a URL such as socks5h://"),
    ],
)
async def test_a_proxy_that_fails_is_named_without_its_password(server, monkeypatch, setting, cause):
    async with socks_proxy(server) as proxy:
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            addresses = {"open": proxy.address, "closed": f"127.0.0.1:{unused.getsockname()[1]}"}
            monkeypatch.setenv("https_proxy", setting.format(**addresses))
            with pytest.raises(Disconnected, match=cause.format(**addresses)) as raised:
                await connect(HOST).__aenter__()
    assert "s3cret" not in str(raised.value)
