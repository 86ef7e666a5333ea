"""The HTTP side of the port: origins, health, metrics, replays and TLS."""

import ssl
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets import Headers
from websockets.asyncio.client import connect
from websockets.headers import build_authorization_basic

from furball import Replay
from furball_server import ServerError, Settings
from furball_server.effects import Effects
from furball_server.net.client_address import client_address
from furball_server.net.rate_limit import AddressLimits
from furball_server.net.session import Session
from tests.programs import program
from tests.server.sockets import (
    ask,
    finished_match,
    http_get,
    open_socket,
    open_socket_as,
    refused_handshake,
    running_server,
)


async def test_programs_and_the_servers_own_and_listed_pages_get_in_and_no_others():
    async with running_server(origins=("https://Friend.example/",)) as server:
        port = server.port
        for name, origin, forwarded in [
            ("my-alias", None, None),
            ("127.0.0.1", f"http://127.0.0.1:{port}", None),
            ("localhost", f"http://localhost:{port}", None),
            ("localhost", "https://friend.example", None),
            ("game.example", f"https://game.example:{port}", "203.0.113.7"),
        ]:
            async with open_socket_as(port, name, origin=origin, forwarded=forwarded) as ws:
                assert (await ask(ws, "hello"))["type"] == "welcome"
        for name, origin, forwarded in [
            ("localhost", "https://other.example", None),
            ("localhost", "http://localhost:1", None),
            ("localhost", "null", None),
            ("rebound.example", f"http://rebound.example:{port}", None),
            ("game.example", "https://other.example", "203.0.113.7"),
        ]:
            refused = await refused_handshake(open_socket_as(port, name, origin=origin, forwarded=forwarded))
            assert refused.status_code == 403
        assert (await http_get(port, "/metrics", Host="rebound.example")).status == 403


@pytest.mark.parametrize(
    ("name", "is_page", "may_create"),
    [
        ("rebound.example", True, False),
        ("rebound.example", False, True),
        ("listed.example", True, True),
        ("192.168.1.5", True, True),
        ("den", True, True),
        ("den.local", True, True),
    ],
)
def test_open_does_not_let_a_site_that_points_its_name_at_the_server_create_matches(
    name, is_page, may_create
):
    settings = Settings(host="0.0.0.0", open=True, origins=("http://listed.example:8765",))
    headers = Headers({"Host": f"{name}:8765"} | ({"Origin": f"http://{name}:8765"} if is_page else {}))
    address = client_address("192.168.1.9", headers, settings)
    assert (
        Session(address, AddressLimits(settings).usage(address.key), settings).peer.may_create == may_create
    )


async def test_a_listed_page_may_send_a_replays_password_and_no_other():
    async with running_server(origins=("https://friend.example",)) as server:
        listed, other = [
            await http_get(server.port, "/replays/1-a", "OPTIONS", Origin=f"https://{name}.example")
            for name in ("friend", "other")
        ]
    assert (listed.status, other.status) == (200, 403)
    for header in ("Origin: *", "Headers: Authorization", "Methods: GET"):
        assert f"Access-Control-Allow-{header}" in listed.head
    assert "Access-Control" not in other.head


async def test_cookies_of_any_size_that_a_browser_sends_are_ignored():
    async with running_server() as server:
        for size, status in ((9_000, 200), (200_000, 200), (400_000, 431)):
            assert (await http_get(server.port, "/healthz", cookie="a=" + "x" * size)).status == status
        async with connect(server.url, proxy=None, additional_headers={"Cookie": "x" * 9_000}) as ws:
            assert (await ask(ws, "hello"))["type"] == "welcome"


async def test_health_fails_while_the_journal_does():
    async with running_server() as server:
        assert (await http_get(server.port, "/healthz?node=1"))[::2] == (200, b"ok\n")
        assert (await http_get(server.port, "/healthz", "HEAD"))[::2] == (200, b"")
        assert (await http_get(server.port, "/healthz", "DELETE")).status == 405
        assert (await http_get(server.port, "/../access.sqlite")).status == 404
        server.runtime.monitor.problem = lambda: "the disk is full"
        server.runtime.apply(Effects())
        assert (await http_get(server.port, "/healthz")).status == 503
        assert b"furball_healthy 0.0" in (await http_get(server.port, "/metrics")).body


async def test_metrics_count_what_happened_and_are_not_for_a_proxy():
    async with running_server() as server, open_socket(server.url) as ws:
        await finished_match(ws)
        await ws.send("not json")
        await ask(ws, "create")
        text = (await http_get(server.port, "/metrics")).body.decode()
        assert (await http_get(server.port, "/metrics", X_Forwarded_For="10.0.0.1")).status == 403
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    expected = {
        ("furball_connections",): 1,
        ("furball_messages_total",): 4,
        ("furball_matches", "waiting"): 1,
        ("furball_events_total", "match created"): 2,
        ("furball_events_total", "match over"): 1,
        ("furball_refusals_total", "bad-frame"): 1,
    }
    assert {key: values.get(key) for key in expected} == expected


async def test_a_replay_is_served_once_its_match_is_over_to_those_with_its_password():
    async with running_server(origins=("https://friend.example",)) as server, open_socket(server.url) as ws:
        locked, waiting = await finished_match(ws, password="päss"), (await ask(ws, "create"))["match"]
        statuses = [
            (await http_get(server.port, f"/replays/{match}")).status
            for match in (locked, waiting, "1-none", "2-abc", "", "%0d%0a")
        ]
        assert statuses == [401, 409, 404, 421, 404, 404]
        basic = build_authorization_basic("", "päss")
        served = await http_get(
            server.port, f"/replays/{locked}", Authorization=basic, Origin="https://friend.example"
        )
    assert "Access-Control-Allow-Origin" in served.head
    assert Replay(served.body).result is not None


async def test_a_certificate_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "bad.pem").write_text("not a certificate")
    for name, cause in (("bad.pem", "give a PEM certificate"), ("none.pem", "No such file")):
        with pytest.raises(ServerError, match=f"{name} for TLS: {cause}"):
            await running_server(tls_cert=tmp_path / name).__aenter__()


@pytest.mark.slow
async def test_tls_is_served_directly(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    making = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([program("openssl"), *making.split(), "-keyout", key, "-out", cert], check=True)  # noqa: ASYNC221
    async with running_server(tls_cert=cert, tls_key=key) as server:
        assert server.url.startswith("wss://")
        async with open_socket(server.url, ssl=ssl.create_default_context(cafile=cert)) as ws:
            assert (await ask(ws, "hello"))["type"] == "welcome"
