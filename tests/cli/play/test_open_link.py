"""A link's token reaches the browser, and not its command line."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from furball_cli import main

PRIVATE_LINKS = [
    f"http://localhost:9/#match=1-a&{it}" for it in ("token=furball_a", "guest=furball_a&name=Bo")
]


def redirect_of(address):
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc)) as connection:
        connection.request("GET", parts.path)
        return connection.getresponse().getheader("Location")


@pytest.mark.parametrize("link", ["http://localhost:9/#token=furball_a", *PRIVATE_LINKS])
def test_a_browser_is_given_an_address_that_leads_to_the_link_once(link, monkeypatch, capsys):
    seen = []

    def browser(address):
        assert "furball_a" not in address
        seen.extend(redirect_of(it) for it in (address[:-1], address, address))
        return True

    monkeypatch.setattr("webbrowser.open", browser)
    assert main(["play", "--web", link]) == 0
    assert seen == [None, link, None]
    printed, told = capsys.readouterr()
    assert "http://localhost:9/" in printed and "furball_a" not in printed and not told


@pytest.mark.parametrize("link", PRIVATE_LINKS)
def test_an_invitation_cannot_make_the_terminal_another_player(link, capsys):
    assert main(["play", link]) == 2
    assert "signs you in as its sender" in capsys.readouterr().err


def test_without_a_browser_the_user_is_told(monkeypatch, capsys):
    monkeypatch.setattr("webbrowser.open", lambda address: False)
    assert main(["play", "--web", "http://localhost:9/#token=furball_a"]) == 0
    assert "open that address yourself" in capsys.readouterr().err
