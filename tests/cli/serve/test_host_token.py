"""The host link that `furball serve` prints, and the token in it."""

import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from furball_cli import main
from furball_cli.serve.host_token import HOST_TOKEN_FILE, host_token
from furball_server.auth.tokens import AccessFile, find_token
from furball_server.settings import ACCESS_FILE


@pytest.fixture(autouse=True)
def _login_name(monkeypatch):
    monkeypatch.setenv("USER", "ann")


def test_the_token_lasts_until_it_is_revoked_and_only_its_owner_can_read_it(tmp_path):
    tokens, first = AccessFile(tmp_path / ACCESS_FILE), host_token(tmp_path)
    assert host_token(tmp_path) == first
    assert stat.S_IMODE((tmp_path / HOST_TOKEN_FILE).stat().st_mode) == 0o600
    tokens.revoke("ann")
    second = host_token(tmp_path)
    assert (find_token(first, tokens.tokens()), find_token(second, tokens.tokens()).name) == (None, "ann")


def test_commands_that_start_at_once_get_one_token(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(host_token, [tmp_path] * 4)) == [host_token(tmp_path)] * 4


def test_a_token_that_the_operator_added_is_never_replaced(tmp_path, capsys):
    tokens = AccessFile(tmp_path / ACCESS_FILE)
    own = tokens.add("ann")
    assert host_token(tmp_path) is None
    assert "'ann' already has a token" in capsys.readouterr().err
    assert find_token(own, tokens.tokens())


@pytest.mark.parametrize("terminal", [True, False])
def test_the_link_is_printed_on_a_terminal_and_never_in_a_log(terminal, tmp_path, capsys, monkeypatch):
    async def stop_at_once():
        pass

    monkeypatch.setattr("furball_server.net.client_address.is_local_only", lambda settings: False)
    monkeypatch.setattr("furball_cli.serve.command.collect_garbage_periodically", stop_at_once)
    monkeypatch.setattr("threading.enumerate", list)  # or the command would end this process
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    assert main(["serve", "--port", "0", "--data", str(tmp_path), "--fill", "random"]) == 0
    printed, token = "".join(capsys.readouterr()), host_token(tmp_path)
    assert (f"/#token={token}\n" in printed, token in printed) == (terminal, terminal)
    assert (str(tmp_path / HOST_TOKEN_FILE) in printed) != terminal
