import pytest

from furball import FurballError
from furball_clients.address import invited_match, on_node, websocket_url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("localhost", "ws://localhost:8765/ws"),
        (" localhost:9000 ", "ws://localhost:9000/ws"),
        ("[::1]", "ws://[::1]:8765/ws"),
        ("HTTP://localhost:9000/", "ws://localhost:9000/ws"),
        ("ws://localhost:9000/ws/", "ws://localhost:9000/ws"),
        ("https://example.org/furball?node=2#top", "wss://example.org/furball/ws?node=2"),
    ],
)
def test_addresses_are_taken_as_people_type_them(typed, url):
    assert websocket_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["", "ftp://localhost", "localhost:port", "localhost:99999", "http://", "[::1"]
)
def test_a_malformed_address_is_refused(typed):
    with pytest.raises(FurballError, match="is not a server's address"):
        websocket_url(typed)


def test_an_invite_link_is_an_address_and_a_match():
    link = " https://example.org/#match=2-ab12\n"
    assert (websocket_url(link), invited_match(link)) == ("wss://example.org/ws", "2-ab12")
    assert invited_match("example.org/#top") is None


def test_a_node_replaces_the_one_in_the_address():
    assert on_node("ws://host/ws?node=1&a=b", "2") == "ws://host/ws?node=2&a=b"
