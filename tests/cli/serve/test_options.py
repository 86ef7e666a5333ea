"""`furball serve`: where its options come from, and how it stops."""

import asyncio
import os
import re
import shutil
from dataclasses import fields
from pathlib import Path
from subprocess import DEVNULL, PIPE

import pytest
from websockets.exceptions import ConnectionClosed

from furball import load_scenario
from furball.scenario.load import DATA
from furball_cli import build_app, main
from furball_cli.serve.command import settings_from_options
from furball_cli.serve.options import KEYS, ServeOptions
from furball_clients import WEB_FOLDER
from furball_server import Settings
from furball_server.settings import default_data
from tests.server.sockets import ask, open_socket, serve_command, url_of

ROOT = Path(__file__).parents[3]
ACE = "class Ace:\n    def order(self, view): ...\n"


def parsed(*flags):
    _, bound, _ = build_app().parse_args(["serve", *map(str, flags)], exit_on_error=False)
    return settings_from_options(bound.kwargs.get("options") or ServeOptions())


@pytest.fixture
def config(tmp_path):
    return tmp_path / "furball.toml"


def test_flags_outrank_variables_which_outrank_the_file(config, monkeypatch):
    config.write_text('port = 1\nnode = 1\nmax-matches = 1\nopen = true\norigins = ["https://a.example"]')
    for name, value in {"CONFIG": config, "PORT": 2, "NODE": 2, "BEHIND_PROXY": "true"}.items():
        monkeypatch.setenv(f"FURBALL_{name}", str(value))
    assert parsed("--port", 3, "--no-open") == Settings(
        port=3,
        node="2",
        max_matches=1,
        behind_proxy=True,
        origins=("https://a.example",),
        data=default_data(),
        web_folder=WEB_FOLDER,
    )


def test_a_file_saved_on_windows_brings_pilots_and_scenarios_from_beside_it(config, tmp_path):
    (tmp_path / "ace.py").write_text(ACE)
    shutil.copy(DATA / "scenarios" / "duel.toml", tmp_path / "raid.toml")
    text = 'data = "kept"\nfill = "my_ace"\n[pilots]\nmy_ace = "ace.py:Ace"\nhound = "pursuit"\n'
    config.write_text(text + '[scenarios]\nRaid-2 = "raid.toml"\nold = "duel"', "utf-8-sig", newline="\r\n")
    settings = parsed("--config", config)
    assert (settings.data, settings.default_pilot) == (tmp_path / "kept", "my_ace")
    assert {name: made.__name__ for name, made in settings.pilots.items()} == {
        "my_ace": "Ace",
        "hound": "PursuitPilot",
    }
    assert settings.scenarios == dict.fromkeys(["Raid-2", "old"], load_scenario("duel"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prot = 1", "unknown key 'prot'; did you mean 'port'?"),
        ('port = "80"', "Expected `int`, got `str` - at `port`"),
        ('open = "no"', "Expected `bool`, got `str` - at `open`"),
        ("data = 3", "Expected a path in quotes - at `data`"),
        ("port = ", "Invalid value"),
        ("max_matches = 0", "max_matches 0 is not from 1"),
        ("pilot_seconds = nan", "pilot_seconds nan is not from"),
        ("node = 0", "node '0' is not a number from 1"),
        ('origins = ["a.example"]', "'a.example' is not an origin"),
        ('tls_key = "k"', "tls_key needs tls_cert"),
        ("[scenarios]\nopen = true", "open is an option, so it must come before [scenarios]"),
        ('[pilots]\nace = "gone.py"', "gone.py' does not exist"),
        ('[pilots]\n"a b" = "pursuit"', "'a b' cannot name a pilot"),
        ('port = 0\nfill = "nobody"', "unknown pilot 'nobody'"),
        pytest.param("#" * 70_000, "is over 64 KiB", id="huge"),
    ],
)
def test_a_mistake_in_the_file_is_one_clear_line(config, capsys, text, cause):
    config.write_text(text)
    assert main(["serve", "--config", str(config)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_bad_or_misspelt_variable_is_named(monkeypatch, capsys):
    monkeypatch.setenv("FURBALL_PORT", "eighty")
    assert main(["serve"]) == 2
    assert "FURBALL_PORT" in capsys.readouterr().err
    monkeypatch.setenv("FURBALL_MAX_MATCHS", "3")
    monkeypatch.setenv("FURBALL_TOKEN", "a client's")
    assert main(["serve", "--port", "70000"]) == 2
    warning, _ = capsys.readouterr().err.splitlines()
    assert warning == "furball: 'FURBALL_MAX_MATCHS' is ignored; did you mean FURBALL_MAX_MATCHES?"


@pytest.mark.parametrize("command", [["serve"], ["token", "list"]])
def test_an_empty_path_is_not_taken_for_the_working_folder(monkeypatch, capsys, command):
    monkeypatch.setenv("FURBALL_DATA", "")
    assert main(command) == 2
    assert capsys.readouterr().err == "furball: FURBALL_DATA is empty: give a path, or leave it out\n"


def test_a_user_with_no_home_needs_only_a_data_folder(monkeypatch, capsys, tmp_path):
    def homeless(*_, **__):
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr("platformdirs.user_data_path", homeless)
    assert parsed("--data", tmp_path).data == tmp_path
    assert main(["serve"]) == 2
    assert "give --data" in capsys.readouterr().err


def test_every_setting_is_an_option_and_the_help_and_manual_tell_of_each():
    wired = {"default_pilot", "log", "on_log", "web_folder"}
    assert {field.name for field in fields(Settings)} - set(KEYS) == wired
    manual = (ROOT / "docs/host/hosting.md").read_text()
    assert [key for key in KEYS if f"`--{key.replace('_', '-')}" not in manual] == []
    source = (ROOT / "clients/furball_cli/serve/options.py").read_text()
    stated = dict(re.findall(r'(\w+): .*\n +""".*Default[^:\n]*: (\d+)', source))
    assert len(stated) > 10
    assert {key: float(value) for key, value in stated.items()} == {
        key: getattr(Settings(), key) for key in stated
    }


def test_the_sample_config_loads():
    assert parsed("--config", ROOT / "deploy/furball.toml").max_connections == 2000


@pytest.mark.slow
async def test_sigterm_tells_clients_to_come_back_and_their_match_is_there(tmp_path):
    async with (
        serve_command("--data", tmp_path, stderr=DEVNULL) as server,
        open_socket(await url_of(server)) as ws,
    ):
        match = (await ask(ws, "create"))["match"]
        _, silent = await asyncio.open_connection(*ws.remote_address)
        server.terminate()
        with pytest.raises(ConnectionClosed) as closed:
            await ws.recv()
        assert (closed.value.rcvd.code, await asyncio.wait_for(server.wait(), 5)) == (1012, 0)
        silent.close()
    async with (
        serve_command("--data", tmp_path, stderr=DEVNULL) as server,
        open_socket(await url_of(server)) as ws,
    ):
        assert (await ask(ws, "join", match=match))["type"] == "seated"


@pytest.mark.slow
async def test_sigterm_stops_a_server_that_is_still_compiling(tmp_path):
    cold = os.environ | {"FURBALL_CACHE_DIR": str(tmp_path)}
    async with serve_command(env=cold, stderr=PIPE) as server:
        while b"compiling" not in (line := await server.stderr.readline()):
            assert line
        server.terminate()
        assert await asyncio.wait_for(server.wait(), 5) == 0
        assert b"Traceback" not in await server.stderr.read()
