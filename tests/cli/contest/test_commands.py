import asyncio
import csv
import io
import json
import ssl
import stat
import sys
import zipfile
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

import pytest

from furball import PilotError
from furball_agents.bots.archive import ZipLimits
from furball_cli import main
from furball_cli.contest import submit
from furball_cli.contest.bot_zip import bot_zip, starter_zip
from furball_cli.tournament.starters import LANGUAGES
from tests.agents.contest.helpers import Clock, end_trial, open_contest
from tests.cli.contest.hosting import EXAMPLES, hosting
from tests.programs import program
from tests.server.caddy import OWN_CERTIFICATES, SHIPPED, caddy
from tests.server.contest_site.served_site import serving
from tests.server.sockets import free_port

LIMITS = ZipLimits(1, 2, 10)


@pytest.fixture
def furball(capsys, tmp_path, monkeypatch):
    """Run the command in the test's folder, and return its status, its output and its remarks."""
    monkeypatch.chdir(tmp_path)
    capsys.readouterr()

    def run(*arguments):
        try:
            status = main([*map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def site(tmp_path):
    with open_contest(tmp_path, Clock()) as contest, serving(contest) as served:
        served.links.set_last_url(served.url)
        yield served


@pytest.fixture
def bot(tmp_path):
    (folder := tmp_path / "bot").mkdir()
    (folder / "bot.toml").write_text('run = "./run.sh"\nbuild = "true"')
    (folder / "run.sh").touch(0o755)
    return folder


def read_csv(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def test_submit_waits_for_the_trial_and_its_status_says_how_it_went(furball, site, bot, monkeypatch):
    ada, browser = site.join("Ada")
    link, verdicts = f"{site.url}/join#token={browser.token}", [True, False]

    def fly_the_trial(_seconds):
        end_trial(site.contest, site.contest.queries.versions(ada)[0], verdicts.pop())

    monkeypatch.setattr(submit, "time", type("Time", (), {"sleep": fly_the_trial}))
    assert furball("bot", "submit", link, bot)[:2] == (
        1,
        f"a verdict\nand more\n\n{site.url}/entrants/{ada}/versions/1\n",
    )
    monkeypatch.setenv("FURBALL_TOKEN", link)
    for remark in ("Uploaded version 2 of Ada", "Nothing has changed since version 2"):
        status, out, err = furball("bot", "submit", site.url, bot, "--json")
        assert (status, json.loads(out)["version"], json.loads(out)["ok"]) == (0, 2, True)
        assert remark in err


def test_submit_says_why_it_cannot(furball, site, bot):
    ada, browser = site.join("Ada")
    link = f"{site.url}/join#token={browser.token}"
    site.contest.set_disqualified(ada, True)
    for url, folder, cause in [
        (link, bot, "you are disqualified"),
        (link, "nowhere", "neither a folder nor a zip file"),
        (link[:-1], bot, "link does not work"),
        (link.removeprefix("http://"), bot, "beginning with http://"),
        (link.replace(str(site.port), str(free_port()), 1), bot, "cannot reach"),
        (f"{site.url}#token={site.organiser.token}", bot, "the organiser's link"),
        (site.url, bot, "FURBALL_TOKEN"),
    ]:
        status, _, err = furball("bot", "submit", url, folder)
        assert status == 2 and cause in err and "furball_" not in err


def test_a_zip_leaves_out_what_is_hidden_or_built_and_refuses_a_link_that_leads_out(bot, tmp_path):
    for name in (".env", ".git/config", "target/bot", "__pycache__/a.pyc", "data/zoë.txt"):
        (bot / name).parent.mkdir(exist_ok=True)
        (bot / name).touch()
    with zipfile.ZipFile(io.BytesIO(bot_zip(bot, LIMITS))) as packed:
        modes = {entry.filename: stat.S_IMODE(entry.external_attr >> 16) for entry in packed.infolist()}
    assert modes == {"bot.toml": 0o644, "data/zoë.txt": 0o644, "run.sh": 0o755}
    (bot / "weights").write_bytes(bytes(3 * 2**20))
    with pytest.raises(PilotError, match=r"holds 3\.0 MiB, and the contest takes 2 MiB"):
        bot_zip(bot, LIMITS)
    (tmp_path / "secret").touch()
    (bot / "key").symlink_to(tmp_path / "secret")
    with pytest.raises(PilotError, match="key is a link that leads out"):
        bot_zip(bot, LIMITS)


def test_the_organisers_commands_work_beside_the_site(furball, site, tmp_path):
    links = []
    for _ in range(2):
        assert furball("contest", "invite", "cup.toml", EXAMPLES / "class.csv")[0] == 0
        links.append(read_csv(tmp_path / "links.csv"))
    assert links[0] == links[1] and stat.S_IMODE((tmp_path / "links.csv").stat().st_mode) == 0o600
    assert [site.nobody.post("/join", link=row["link"]).status for row in links[0]] == [303, 303]

    old, new = (furball("contest", "link", "cup.toml", *flags)[1] for flags in ([], ["--new"]))
    assert [site.nobody.post("/join", link=link).status for link in (old, new)] == [401, 303]
    furball("contest", "backup", "cup.toml", "copy")
    assert furball("contest", "link", "cup.toml", "--data", "copy")[1] == new
    furball("contest", "export", "cup.toml", "--data", "copy")
    assert [row["email"] for row in read_csv(tmp_path / "results.csv")] == [
        "ada@example.org",
        "bo@example.org",
    ]


def test_a_command_that_cannot_work_says_why(furball, site, tmp_path, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    for arguments, cause in [
        (["link", "cup.toml", "--data", "slip"], "no contest has been served"),
        (["invite", "cup.toml", "links.csv"], "would replace links.csv"),
        (["serve", "cup.toml", "--url", "https://example.org/cup"], "with no path"),
        (["serve", "cup.toml", "--port", site.port], "address already in use"),
    ]:
        status, _, err = furball("contest", *arguments)
        assert status == 2 and cause in err
    assert not (tmp_path / "slip").exists()
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert "pip install '.[contest]'" in furball("contest", "serve", "cup.toml")[2]


@pytest.mark.slow
async def test_every_starter_passes_its_trial_through_the_shipped_proxy(furball, tmp_path, monkeypatch):
    program("cargo"), program("node")
    inner, outer = free_port(), free_port()
    url = f"https://localhost:{outer}"
    variables = {"CONTEST_SITE": url, "CONTEST": f"127.0.0.1:{inner}"}
    async with (
        hosting(tmp_path, "--port", inner, "--url", url, season_pairs=0),
        caddy(tmp_path, OWN_CERTIFICATES, SHIPPED.with_name("contest.Caddyfile"), **variables) as proxy,
    ):
        while b"certificate obtained" not in await proxy.stdout.readline():
            assert proxy.returncode is None
        monkeypatch.setenv("SSL_CERT_FILE", str(next(tmp_path.rglob("root.crt"))))
        furball("contest", "invite", "cup.toml", EXAMPLES / "class.csv")
        link = read_csv(tmp_path / "links.csv")[0]["link"]
        assert link.startswith(f"{url}/join#token=")
        for language in LANGUAGES:
            (tmp_path / "bot.zip").write_bytes(starter_zip(language))
            status, out, err = await asyncio.to_thread(furball, "bot", "submit", link, "bot.zip")
            assert status == 0 and out.startswith("Passed, with no faults."), out + err

        opener = build_opener(
            ProxyHandler({}), HTTPSHandler(context=ssl.create_default_context()), HTTPCookieProcessor()
        )
        with opener.open(Request(f"{url}/join", urlencode({"link": link}).encode(), {"Origin": url})) as page:
            assert page.url.startswith(f"{url}/entrants/") and f"bot submit {url} " in page.read().decode()
