"""Who may use each address, and what any of them gives away."""

import base64
import gzip
import re
import socket
from contextlib import closing

import pytest

from furball import Text
from furball_agents.bots.limits import BotFault, FaultKind
from furball_agents.contest.database import Database
from furball_agents.tournament.records import FaultLog
from furball_server.contest_site.routes import ENDPOINTS, make_app
from tests.agents.contest.helpers import any_zip, end_trial, enter, score, store_games, wait_until, zip_of
from tests.server.contest_site.served_site import Browser

# The status for nobody, the entrant in the path, a rival and the organiser. Forms come last, and are empty.
OPEN, READ, OWN, RUN = (200,) * 4, (401, 200, 200, 200), (401, 200, 403, 200), (401, 403, 403, 200)
STATUSES = {
    "GET /healthz": OPEN,
    "GET /site.css": OPEN,
    "GET /site.js": OPEN,
    "GET /join": OPEN,
    "GET /": READ,
    "GET /ratings": READ,
    "GET /final": READ,
    "GET /games": READ,
    "GET /games/{game}": READ,
    "GET /games/{game}/replay": READ,
    "GET /games/{game}/debrief": READ,
    "GET /games/{game}/replay.furball": READ,
    "GET /entrants/{entrant}": READ,
    "GET /starters/{language}.zip": READ,
    "GET /entrants/{entrant}/versions/{number}": OWN,
    "GET /entrants/{entrant}/versions/{number}/bot.zip": OWN,
    "GET /api/me": (401, 200, 200, 200),
    "GET /api/entrants/{entrant}/versions": OWN,
    "GET /api/entrants/{entrant}/versions/{number}": OWN,
    "GET /organiser": RUN,
    "GET /organiser/links.csv": RUN,
    "GET /organiser/results.csv": RUN,
    "GET /organiser/deadline": (401, 403, 403, 400),
    "POST /join": (401,) * 4,
    "POST /sign-out": (303,) * 4,
    "POST /entrants/{entrant}/versions": (401, 400, 403, 400),
    "POST /api/entrants/{entrant}/versions": (401, 400, 403, 400),
    "POST /organiser/invite": (401, 403, 403, 400),
    "POST /organiser/deadline": (401, 403, 403, 400),
    "POST /entrants/{entrant}/name": (401, 403, 403, 400),
    "POST /entrants/{entrant}/disqualify": (401, 403, 403, 303),
    "POST /entrants/{entrant}/reinstate": (401, 403, 403, 303),
    "POST /entrants/{entrant}/link": (401, 403, 403, 303),
}
MARKUP = '<b id="x">Bo</b>'
PRIVATE = ("her-code", "her-trial", "her-fault", "her-stderr", "her-sketch")


def played_contest(site, clock):
    """Ada, who has a secret in every private place, has lost two games to a rival."""
    contest = site.contest
    ada = contest.add_entrant("Ada Lovelace", "her-address@example.org").id
    version = contest.upload(ada, zip_of({"bot.toml": 'run = "true"', "her-code": ""}))
    hers = end_trial(contest, version)
    with closing(Database(contest.folder)) as store, store.transaction() as database:
        database.execute("UPDATE trial_logs SET log = 'her-trial <script>'")
    rival, his = enter(contest, MARKUP)
    fault = BotFault(seat="blue-1", team="blue", turn=1, kind=FaultKind.CRASH, message="her-fault <script>")
    log = FaultLog([fault], ["blue"], {"blue-1": "her-stderr <script>"})
    log.add_sketches({"blue-1": {1: [Text(0, 0, "her-sketch <script>")]}})
    (his_log := FaultLog()).add_sketches({"red-1": {1: [Text(0, 0, "his-sketch")]}})
    store_games(contest, his, hers, won=1, logs={hers: log, his: his_log})
    score(contest, clock)
    wait_until(lambda: "Refresh" not in site.organiser.get("/games/1/debrief").headers, seconds=300)
    return ada, [site.nobody, site.browser_of(ada), site.browser_of(rival), site.organiser]


def ask_everything(ada, browsers):
    answers = {}
    for route in STATUSES:
        method, path = route.format(entrant=ada, game=1, number=1, language="python").split()
        answers[route] = [browser.send(method, path) for browser in browsers]
    return answers


def all_that_it_holds(answers):
    """The answers' headers and bodies, with the packed parts unpacked."""
    parts = []
    for answer in answers:
        parts += str(answer.headers).encode(), answer.body
        if answer.body.startswith(b"\x1f\x8b"):
            parts.append(gzip.decompress(answer.body))
        for packed in re.findall(rb'id="packed"[^>]*>([^<]+)', answer.body):
            parts.append(gzip.decompress(base64.b64decode(packed)))
    return b"".join(parts).decode(errors="replace")


def test_every_route_is_in_the_table():
    routes = make_app(None).routes
    served = [f"{method} {route.path_format}" for route in routes for method in route.methods - {"HEAD"}]
    assert sorted(served) == sorted(STATUSES)


def test_each_visitor_gets_what_is_theirs_and_nothing_else(site, clock, tmp_path):
    ada, browsers = played_contest(site, clock)
    answers = ask_everything(ada, browsers)
    assert {route: tuple(each.status for each in row) for route, row in answers.items()} == STATUSES

    nobody, owner, rival, organiser = map(all_that_it_holds, zip(*answers.values(), strict=True))
    secrets = [*PRIVATE, "her-address", "Lovelace", str(tmp_path), *(each.token for each in browsers[1:])]
    assert [[secret for secret in secrets if secret in text] for text in (nobody, rival, owner)] == [
        [],
        ["Lovelace"],
        [*PRIVATE, "Lovelace"],
    ]
    assert all(secret in organiser for secret in PRIVATE)
    assert ["his-sketch" in text for text in (nobody, owner, rival, organiser)] == [False, False, True, True]
    assert "-sketch" not in all_that_it_holds(answers["GET /games/{game}/replay.furball"])
    assert not any(secret in line for secret in secrets for line in site.log)

    for answer in (each for row in answers.values() for each in row):
        assert answer.headers["Cache-Control"] == "no-store"
        assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
        if answer.headers.get_content_type() == "text/html":
            assert MARKUP not in answer.text and "<script>" not in answer.text
            assert "default-src 'none'" in answer.headers["Content-Security-Policy"] + answer.text


def test_a_public_contest_shows_results_to_anyone_and_no_more(serve, clock):
    site = serve("public = true")
    ada, _ = played_contest(site, clock)
    answers = ask_everything(ada, [site.nobody])
    expected = {route: 200 if row == READ else row[0] for route, row in STATUSES.items()}
    expected["GET /api/me"] = 401
    assert {route: answer.status for route, (answer,) in answers.items()} == expected
    seen = all_that_it_holds(answer for (answer,) in answers.values())
    assert [secret for secret in (*PRIVATE, "her-address", "Lovelace") if secret in seen] == ["Lovelace"]

    absent, browser = site.join("Never Uploaded")
    for path in (f"/entrants/{absent}", f"/games?entrant={absent}", f"/games?entrant={ada}&rival={absent}"):
        assert (site.nobody.get(path).status, browser.get(path).status) == (404, 200)


def test_no_other_site_can_send_a_form(site):
    ada, _ = site.join("Ada")
    foreign = [
        {"Origin": None},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "https://example.org", "Authorization": "Basic AAAA"},
    ]
    organiser = site.organiser
    for endpoint in (each for each in ENDPOINTS if each.method == "POST"):
        path = endpoint.path.replace("{entrant:id}", str(ada))
        for headers in foreign:
            answer = organiser.post(path, headers, link=organiser.token, name="Bo")
            assert answer.status == 403 and "own pages" in answer.text, (path, headers)


def test_a_link_signs_in_any_number_of_devices_until_it_is_replaced(site):
    ada, first = site.join("Ada")
    link = re.search(r'id="link">(.*?)<', site.organiser.get(f"/entrants/{ada}").text)[1]
    assert link == f"{site.url}/join#token={first.token}"
    assert "Set-Cookie" not in site.nobody.get("/join").headers
    for typed in (link, f" {link}\n", first.token):
        answer = site.nobody.post("/join", link=typed)
        assert answer.headers["Location"] == f"/entrants/{ada}"
        assert answer.headers["Set-Cookie"] == (
            f"furball-contest-{site.port}={first.token}; HttpOnly; Path=/; SameSite=lax"
        )
    site.organiser.post(f"/entrants/{ada}/link")
    assert first.get("/").status == 401
    assert "may have replaced it" in site.nobody.post("/join", link=link).text
    assert site.browser_of(ada).get("/api/me").json["name"] == "Ada"


def test_behind_a_proxy_the_cookie_is_for_https_alone(site):
    proxied = {"Host": "cup.example.org", "X-Forwarded-Proto": "https", "Origin": "https://cup.example.org"}
    answer = site.nobody.post("/join", proxied, link=site.organiser.token)
    assert answer.headers["Location"] == "/organiser"
    assert re.fullmatch("__Host-furball-contest=.*; Secure", answer.headers["Set-Cookie"])


@pytest.mark.parametrize(
    ("path", "framing", "status"),
    [
        ("/entrants/{}/versions", "Content-Length: 9000000000", 413),
        ("/api/entrants/{}/versions", "Content-Length: 2000000", 413),
        ("/join", "Content-Length: 2000000", 413),
        ("/organiser/invite", "Content-Length: 2000000", 413),
        ("/nowhere", "Content-Length: 2000000", 404),
        ("/entrants/{}/versions", "Content-Length: 1\r\nTransfer-Encoding: chunked", 411),
    ],
)
def test_a_body_past_the_limit_is_refused_before_it_is_sent(serve, path, framing, status):
    site = serve("upload_mib = 1")
    ada, _ = site.join("Ada")
    head = f"POST {path.format(ada)} HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {site.organiser.token}\r\n"
    with socket.create_connection(("127.0.0.1", site.port), timeout=4) as connection:
        connection.sendall(f"{head}{framing}\r\n\r\n".encode())
        with connection.makefile("rb") as answer:
            assert answer.read().startswith(
                f"HTTP/1.1 {status} ".encode()
            )  # it reads until the site hangs up


def test_odd_requests_get_a_reason_and_no_failure(site):
    ada, _ = site.join("Ada")
    site.contest.upload(ada, any_zip())
    expected = {
        "/entrants/999": 404,
        f"/entrants/{'9' * 5000}": 404,
        f"/entrants/{ada}/versions/2": 404,
        f"/entrants/{ada}?version=x": 400,
        "/games/1/replay": 404,
        "/games/1/debrief": 404,
        "/games?before=%C2%B2": 400,
        "/games?rival=1&outcome=won&faults": 200,
        "/starters/..%2Fcup.zip": 404,
        "/starters/cobol.zip": 404,
        "/organiser/deadline?when=%00%ED%A0%80": 400,
        "/sign-out": 405,
    }
    organiser = site.organiser
    assert {path: organiser.get(path).status for path in expected} == expected
    broken = {"Content-Type": "multipart/form-data; boundary=b"}
    assert organiser.send("POST", f"/entrants/{ada}/versions", b"--c\r\n", broken).status == 400
    assert Browser(site.port, "\xff").get("/").status == 401


def test_a_failure_shows_no_path_and_is_logged(site, tmp_path):
    _, browser = site.join("Ada")
    for path in site.contest.folder.glob("contest.sqlite*"):
        path.unlink()
    for answer in (
        browser.get("/"),
        browser.get("/api/me"),
        browser.get("/nowhere"),
        site.nobody.get("/healthz"),
    ):
        assert answer.status == 500 and str(tmp_path) not in answer.text
    assert any("request failed" in line for line in site.log)
    site.log.clear()
