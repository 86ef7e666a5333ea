"""What a bot in the default sandbox can and cannot do."""

import json
import os
import socket
import sys
from pathlib import Path

import pytest

from furball import PilotError
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.limits import BotLimits
from furball_agents.tournament.config import TournamentConfig
from furball_agents.tournament.entrant_copies import EntrantCopies
from furball_cli import main
from tests.agents.bots.helpers import MISBEHAVING_BOT, folder_with
from tests.agents.tournament.helpers import bot_folder, run
from tests.programs import program

# These two fly straight on, at the speed that the view gives for the seat's aircraft.
JAVA_BOT = r"""
import java.util.regex.*;
public class Bot {
    static String first(String pattern, String line) {
        Matcher found = Pattern.compile(pattern).matcher(line);
        return found.find() ? found.group(1) : "";
    }
    public static void main(String[] arguments) throws Exception {
        java.security.MessageDigest.getInstance("SHA-256");  // it reads Debian's /etc/java-*
        for (var input = new java.util.Scanner(System.in); input.hasNextLine(); ) {
            String line = input.nextLine(), type = first("\"type\":\"(\\w+)", line);
            if (type.equals("start")) System.out.println("{\"type\":\"ready\"}");
            if (type.equals("turn")) System.out.printf(
                "{\"type\":\"order\",\"turn\":%s,\"order\":{\"legs\":[{\"forward\":%s}]}}%n",
                first("\"turn\":(\\d+)", line), first("\"min_speed\":(\\d+)", line));
        }
    }
}"""
C_BOT = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define AFTER(key) atoi(strstr(line, key) + strlen(key))
int main(void) {
    char *line = NULL;
    for (size_t size; getline(&line, &size, stdin) > 0; fflush(stdout)) {
        if (strstr(line, "\"type\":\"start\"")) puts("{\"type\":\"ready\"}");
        if (strstr(line, "\"type\":\"turn\""))
            printf("{\"type\":\"order\",\"turn\":%d,\"order\":{\"legs\":[{\"forward\":%d}]}}\n",
                   AFTER("\"turn\":"), AFTER("\"min_speed\":"));
    }
}"""
NUMPY_BOT = f"import numpy\n{MISBEHAVING_BOT.read_text()}"


def bot_that_first_runs(code, name="bot", build=""):
    folder = folder_with(f"build = {json.dumps(build)}\nrun = 'python3 bot.py none'", name)
    (folder / "bot.py").write_text(f"{code}\n{MISBEHAVING_BOT.read_text()}")
    return name


def admit(spec, **limits):
    with EntrantCopies(TournamentConfig(scenarios=["duel"], limits=BotLimits(**limits))) as copies:
        copies.add(load_entrant(spec))


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.mark.slow
def test_hostile_bots_fail_and_leave_the_standings_of_the_others_alone(capsys, tmp_path, listener):
    honest = [bot_folder(tmp_path / name, name) for name in ("ada", "bo")]
    results = tmp_path / "mixed/results.sqlite"
    attempts = {
        "results": (f"open({str(results)!r}, 'rb')", "--allow-read"),
        "rival": (f"import os; os.listdir({honest[0]!r})", "--allow-read"),
        "network": (f"import socket; socket.create_connection({listener.getsockname()})", "no network"),
        "disk": ("open('big', 'wb').write(bytes(12 * 2**20))", "--disk-mib"),
        "processes": (
            "import subprocess as s; [p.wait() for p in [s.Popen(['sleep', '3']) for _ in range(16)]]",
            "--processes",
        ),
    }
    hostile = [bot_that_first_runs(code, name) for name, (code, _) in attempts.items()]
    terms = "--scenario", "duel", "--games", 8, "--seed", 1, "--workers", 1, "--disk-mib", 8, "--processes", 8

    alone = run(capsys, *honest, "pursuit", *terms, "--out", "alone")
    assert (
        main(["tournament", *honest, "pursuit", *hostile, *map(str, terms), "--out", "mixed", "--json"]) == 0
    )
    out, err = capsys.readouterr()

    assert json.loads(out)["standings"] == alone["standings"]
    for name, (_, words) in attempts.items():
        assert any(name in line and words in line for line in err.splitlines()), err
    assert results.exists()
    with pytest.raises(BlockingIOError):
        listener.accept()


def test_a_bot_sees_no_other_process_and_can_change_no_toolchain_or_mount():
    checks = """
import ctypes, errno, furball, os, socket, sys
assert len([name for name in os.listdir("/proc") if name.isdigit()]) <= 3
for folder in ("/usr/bin", sys.prefix + "/lib", furball.__path__[0], "/.furball/files"):
    assert os.statvfs(folder).f_flag & os.ST_RDONLY, folder
compiled = [entry.path for entry in os.scandir("/.furball/compiled")]
assert compiled and all(os.statvfs(folder).f_flag & os.ST_RDONLY for folder in compiled)
assert not os.path.exists(furball.__path__[0] + "/../../pyproject.toml")
writable = (".", "/", "/tmp", "/dev/shm", os.path.expanduser("~"))
assert len({os.stat(folder).st_dev for folder in writable}) == 1
libc = ctypes.CDLL(None, use_errno=True)
assert libc.unshare(0x10000000) == -1  # a user namespace
assert (libc.memfd_create(b"x", 0), ctypes.get_errno()) == (-1, errno.ENOSYS)
import furball.text
"""
    admit(bot_that_first_runs(checks))


def test_each_process_gets_the_built_files_and_nothing_that_another_wrote():
    """A check starts several processes, and opening with `x` fails if an earlier one's file is there."""
    code = "import os; assert os.path.exists('built') and not os.path.exists('gone')\n"
    code += "for path in ('notes', '/tmp/notes', os.path.expanduser('~/notes')): open(path, 'x')"
    bot_that_first_runs(code, build="touch built && rm gone")
    Path("bot/gone").touch()
    assert main(["bot", "check", "bot", "--scenario", "duel"]) == 0
    assert sorted(path.name for path in Path("bot").iterdir()) == ["bot.py", "bot.toml", "gone"]


def test_a_file_outside_the_folder_needs_allow_read(tmp_path):
    Path("weights").write_text("1")
    bot_that_first_runs(f"open({str(tmp_path / 'weights')!r})")
    with pytest.raises(PilotError, match="--allow-read"):
        admit("bot")
    admit("bot", allow_read=("weights",))


def test_a_build_has_the_network_only_with_build_network(listener):
    fetch = f'python3 -S -c "import socket; socket.create_connection({listener.getsockname()})"'
    bot_that_first_runs("", build=fetch)
    with pytest.raises(PilotError, match="--build-network"):
        admit("bot")
    admit("bot", build_network=True)
    listener.accept()[0].close()


@pytest.mark.parametrize("build", ["head -c 40M /dev/zero >big", "truncate -s 50M a b c"])
def test_a_build_cannot_write_past_its_cap(build):
    with pytest.raises(PilotError, match="--build-mib"):
        admit(bot_that_first_runs("", build=build), build_mib=32)


def test_a_build_that_nests_folders_too_deep_fails_like_any_other():
    build = """python3 -S -c 'import os\nfor _ in range(2040): os.mkdir("a"); os.chdir("a")'"""
    with pytest.raises(PilotError, match="the build of bot"):
        admit(bot_that_first_runs("", build=build))


def test_a_toolchain_in_the_home_folder_is_found_without_the_secrets_beside_it(tmp_path, monkeypatch):
    home = tmp_path / "home"
    secrets = [
        home / name for name in (".npmrc", ".cargo/credentials.toml", ".local/share/keys", ".local/bin/x")
    ]
    scripts = [home / ".cargo/bin/cargo", home / ".nvm/v22/bin/node"]
    for path in (*secrets, *scripts, home / ".nvm/v22/lib/main.js"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("#!/bin/sh\necho mine")
        path.chmod(0o755)
    (home / ".local/bin/node").symlink_to(scripts[1])
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home}/.cargo/bin:{home}/.local/bin:{os.environ['PATH']}")
    hidden = " && ".join(f"test ! -e {path}" for path in secrets)
    found = 'test "$(cargo)$(node)" = minemine && test -e ~/.nvm/v22/lib/main.js'
    admit(bot_that_first_runs("", build=f"{found} && {hidden}"))


@pytest.mark.parametrize(
    ("tool", "file", "text", "build", "command"),
    [
        (sys.executable, "bot.py", NUMPY_BOT, "", "python3 bot.py none"),
        pytest.param("cc", "bot.c", C_BOT, "cc -o bot bot.c", "./bot", marks=pytest.mark.slow),
        pytest.param("javac", "Bot.java", JAVA_BOT, "javac Bot.java", "java Bot", marks=pytest.mark.slow),
    ],
    ids=["numpy", "c", "java"],
)
def test_the_usual_toolchains_need_no_set_up(tool, file, text, build, command):
    program(tool)
    (folder_with(f"build = '{build}'\nrun = '{command}'") / file).write_text(text)
    assert main(["bot", "check", "bot", "--scenario", "duel"]) == 0
