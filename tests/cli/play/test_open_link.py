"""A link's token reaches the browser, and not its command line."""

from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from furball_cli import main


def redirect_of(address):
    parts = urlsplit(address)
    with closing(HTTPConnection(parts.netloc)) as connection:
        connection.request("GET", parts.path)
        return connection.getresponse().getheader("Location")


def test_a_browser_is_given_an_address_that_leads_to_the_link_once(monkeypatch, capsys):
    link, seen = "http://localhost:9/#token=furball_a", []

    def browser(address):
        assert "furball_a" not in address
        seen.extend(redirect_of(it) for it in (address[:-1], address, address))
        return True

    monkeypatch.setattr("webbrowser.open", browser)
    assert main(["play", "--web", link]) == 0
    assert seen == [None, link, None]
    assert capsys.readouterr() == ("Play in a browser at http://localhost:9/\n", "")


def test_without_a_browser_the_user_is_told(monkeypatch, capsys):
    monkeypatch.setattr("webbrowser.open", lambda address: False)
    assert main(["play", "--web", "http://localhost:9/#token=furball_a"]) == 0
    assert "open that address yourself" in capsys.readouterr().err
