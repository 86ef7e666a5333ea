"""What entrants and the organiser do on the site, and what its pages then say."""

import csv
import io
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from furball_agents.contest import back_up
from furball_server.contest_site.links import ORGANISER, SignInLinks
from furball_server.contest_site.server import SiteServer
from furball_server.contest_site.visit import SiteSettings
from furball_server.logs import make_logger
from tests.agents.contest.helpers import (
    DAY,
    any_zip,
    end_trial,
    enter,
    entrant_named,
    field_of,
    open_contest,
    score,
    store_games,
)

GOLDEN_TOKEN = "furball_H7FSxqtKzWVrLpr_IAIvEbHo"
CLASS = "First name;Surname;Email address\r\nAda;Lovelace;ada@example.org\r\n=1+1;;\r\n".encode("utf-8-sig")


def table(answer):
    return list(csv.DictReader(io.StringIO(answer.text)))


def words(answer):
    return " ".join(re.sub("<[^>]*>", " ", answer.text).split())


def test_a_double_click_makes_one_version_and_its_page_waits_for_the_trial(site):
    ada, browser = site.join("Ada")
    packed, path = any_zip(), f"/entrants/{ada}/versions"
    with ThreadPoolExecutor(2) as pool:
        answers = list(pool.map(browser.post_file, [path] * 2, [packed] * 2))
    assert [answer.headers["Location"] for answer in answers] == [f"{path}/1"] * 2
    assert browser.get(f"{path}/1").headers["Refresh"] == "2"
    end_trial(site.contest, *site.contest.queries.versions(ada), passed=False)
    page = browser.get(f"{path}/1")
    assert "Refresh" not in page.headers and "failed its trial" in page.text and "a verdict" in page.text
    assert browser.get(f"{path}/1/bot.zip").body == packed
    assert "failed" not in site.join("Bo")[1].get(f"/entrants/{ada}").text


def test_a_refused_upload_says_why(serve, clock):
    site = serve("uploads_per_hour = 1")
    ada, browser = site.join("Ada")
    path = f"/entrants/{ada}/versions"

    def refusal(packed):
        answer = browser.post_file(path, packed)
        return answer.status, re.search("Nothing was uploaded: (.*)<", answer.text)[1]

    assert refusal(b"words") == (400, "the upload is damaged, or is not a zip file (File is not a zip file)")
    browser.post_file(path, any_zip())
    assert refusal(any_zip()) == (429, "the limit is 1 uploads an hour: try again in 60 min")
    clock.now += DAY
    assert refusal(any_zip()) == (403, "the deadline has passed, and uploads are closed")


def test_a_starter_is_a_folder_with_a_bot(site):
    _, browser = site.join("Ada")
    with zipfile.ZipFile(io.BytesIO(browser.get("/starters/python.zip").body)) as starter:
        assert starter.namelist() == ["python-bot/bot.py", "python-bot/bot.toml"]


def test_importing_a_class_again_changes_nothing_and_nor_do_its_links(site):
    organiser = site.organiser
    assert organiser.post_file("/organiser/invite", CLASS).headers["Location"] == "/organiser?listed=2"
    links = organiser.get("/organiser/links.csv")
    rows = table(links)
    assert [(row["name"], row["email"]) for row in rows] == [
        ("'=1+1", ""),
        ("Ada Lovelace", "ada@example.org"),
    ]
    assert site.nobody.post("/join", link=rows[1]["link"]).status == 303
    for again in (CLASS, links.body, b"name\nADA LOVELACE"):
        assert organiser.post_file("/organiser/invite", again).status == 303
        assert organiser.get("/organiser/links.csv").body == links.body


def test_two_people_of_one_name_never_share_a_link(site):
    organiser = site.organiser
    both = organiser.post_file("/organiser/invite", b"name,email\nBo,\nLi,a@example.org\nLi,b@example.org")
    assert both.status == 400 and "Lines 3 and 4 both name Li" in both.text
    assert table(organiser.get("/organiser/links.csv")) == []
    organiser.post("/organiser/invite", name="Li", email="a@example.org")
    later = organiser.post("/organiser/invite", name="li", email="b@example.org")
    assert later.status == 400 and "already invited, as a@example.org" in later.text
    organiser.post(f"/entrants/{entrant_named(site.contest, 'Li').id}/name", name="Li Wei")
    again = organiser.post("/organiser/invite", name="Li", email="A@example.org")
    assert again.status == 400 and "already invited, as Li Wei" in again.text


def test_a_deadline_is_read_and_shown_in_the_contests_zone(serve):
    site = serve('time_zone = "Europe/Paris"')
    asked = site.organiser.get("/organiser/deadline?when=2130-07-01T17:00")
    assert "Sat 1 Jul 2130, 17:00 CEST (UTC+02:00)" in asked.text
    site.organiser.post("/organiser/deadline", when=re.search('name="when" value="(.*?)"', asked.text)[1])
    assert site.contest.status().deadline == datetime(2130, 7, 1, 15, tzinfo=UTC)
    assert "will close at once" in site.organiser.get("/organiser/deadline?when=2001-01-01T00:00").text


def test_with_no_zone_a_deadline_is_in_the_zone_of_the_files_own(serve):
    site = serve("deadline = 2030-03-18T12:00:00-05:00")
    assert "17:00 UTC-05:00" in site.organiser.get("/organiser/deadline?when=2130-07-01T17:00").text


def test_games_are_paged_and_filtered(site):
    (ada, hers), (bo, his) = enter(site.contest, "Ada"), enter(site.contest, "Bo")
    store_games(site.contest, hers, his, won=30, lost=1)
    browser, path, games = site.browser_of(bo), f"/games?entrant={ada}&rival={bo}&outcome=won", []
    while path:
        page = browser.get(path).text
        games += map(int, re.findall(r'href="/games/(\d+)"', page))
        older = re.search(r'rel="next" href="(.*?)"', page)
        path = older and older[1].replace("&amp;", "&")
    assert games == list(range(60, 0, -1))
    assert "Bo 96.8% 60 / 0 / 2" in words(browser.get(f"/entrants/{ada}"))


def test_the_final_and_the_export_say_who_is_too_close_to_call(serve, clock):
    site = serve("final_games = 40")
    contest = site.contest
    (_, first), (_, second), (cy, third) = (enter(contest, name) for name in ("Ada", "Bo", "Cy"))
    site.join("Di")
    clock.now += DAY
    score(contest, clock)
    assert "0 of 120 games played" in words(site.organiser.get("/final"))
    final = field_of(contest).final
    for winner, loser, won in ((first, second, 11), (first, third, 20), (second, third, 20)):
        store_games(contest, winner, loser, won, 20 - won, final=final)
    score(contest, clock)
    assert "1 Ada version 1 too close to call with Bo 77.5%" in words(site.organiser.get("/final"))
    results = table(site.organiser.get("/organiser/results.csv"))
    assert [(row["name"], row["final_rank"], row["too_close_to"], row["status"]) for row in results] == [
        ("Ada", "1", "Bo", "playing"),
        ("Bo", "2", "Ada", "playing"),
        ("Cy", "3", "", "playing"),
        ("Di", "", "", "no working bot"),
    ]
    for action, is_listed in (("disqualify", False), ("reinstate", True)):
        site.organiser.post(f"/entrants/{cy}/{action}")
        score(contest, clock)
        assert [" Cy " in words(site.organiser.get(page)) for page in ("/", "/final")] == [is_listed] * 2


def test_a_backup_keeps_the_links(site, tmp_path):
    token = site.organiser.token
    back_up(site.contest.folder, tmp_path / "copy")
    assert SignInLinks(tmp_path / "copy").tokens([ORGANISER]) == [token]


def test_the_golden_links_open(tmp_path):
    links = SignInLinks(shutil.copytree(Path(__file__).parent / "golden" / "links-1", tmp_path / "data"))
    assert links.last_url() == "https://contest.example.org"
    assert links.tokens(["entrant-5"]) == [GOLDEN_TOKEN]
    assert links.holder(GOLDEN_TOKEN) == "entrant-5"


def test_warming_up_makes_a_replay_page_of_the_contests_own_scenario(tmp_path, clock):
    shown = []
    settings = SiteSettings(replay_page=lambda replay, _: shown.append(replay), starters={}, url="")
    with open_contest(tmp_path, clock, 'scenarios = "dogfight"') as contest:
        SiteServer(contest, settings, make_logger(False)).warm_up()
    assert [(replay.turns, replay.view(0, None).scenario) for replay in shown] == [(1, "Dogfight")]
