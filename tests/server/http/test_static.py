"""The static route."""

import gzip
import re

import pytest

from furball.narration import sentences_module
from furball_clients import WEB_FOLDER
from furball_server import ServerError
from tests.server.sockets import http_get, running_server


@pytest.fixture
def folder(tmp_path):
    web = tmp_path / "web"
    (web / "ui").mkdir(parents=True)
    for name in ("index.html", "ui/a.js", "ui/a.css", "notes.txt", ".hidden.js", "../outside.js"):
        (web / name).write_text(name)
    (web / "link.js").symlink_to(tmp_path / "outside.js")
    (web / "up").symlink_to(tmp_path)
    return web


def header(answer, name):
    [value] = re.findall(rf"^{name}: ([^\r]*)", answer.head, re.MULTILINE)
    return value


async def test_files_come_with_their_types_and_a_strict_policy(folder):
    async with running_server(web_folder=folder) as server:
        answers = [await http_get(server.port, path) for path in ("/?from=chat", "/ui/a.js", "/ui/a.css")]
    assert [answer.body for answer in answers] == [b"index.html", b"ui/a.js", b"ui/a.css"]
    kinds = [header(answer, "Content-Type").partition(";")[0] for answer in answers]
    assert kinds == ["text/html", "text/javascript", "text/css"]
    policy = header(answers[0], "Content-Security-Policy")
    assert policy.startswith("default-src 'none'") and "frame-ancestors 'none'" in policy
    assert set(re.findall(r"-src ([^;]+)", policy)) == {"'none'", "'self'"}
    assert header(answers[0], "X-Content-Type-Options") == "nosniff"


async def test_a_file_is_sent_again_only_if_it_has_changed(folder):
    async with running_server(web_folder=folder) as server:
        first = await http_get(server.port, "/ui/a.js")
        tag = header(first, "ETag")
        for asked in (tag, f'"other", {tag.removeprefix("W/")}'):
            again = await http_get(server.port, "/ui/a.js", If_None_Match=asked)
            assert (again.status, again.body) == (304, b"")
    assert header(first, "Cache-Control") == "no-cache"
    (folder / "ui/a.js").write_text("upgraded")
    async with running_server(web_folder=folder) as server:
        assert (await http_get(server.port, "/ui/a.js", If_None_Match=tag)).body == b"upgraded"


async def test_the_page_names_immutable_files_whose_names_change_with_any_of_them(folder):
    (folder / "index.html").write_text('<script src="ui/a.js"></script>')
    names = set()
    for style in ("old", "new"):
        (folder / "ui/a.css").write_text(style)
        async with running_server(web_folder=folder) as server:
            page = await http_get(server.port, "/")
            [name] = re.findall('src="(.+?)"', page.body.decode())
            script = await http_get(server.port, f"/{name}", Accept_Encoding="gzip, deflate")
            assert [(await http_get(server.port, f"/{old}")).status for old in names] == [404] * len(names)
        assert header(page, "Cache-Control") == "no-cache"
        assert "immutable" in header(script, "Cache-Control")
        assert (header(script, "Content-Encoding"), gzip.decompress(script.body)) == ("gzip", b"ui/a.js")
        names.add(name)


async def test_no_path_leaves_the_folder(folder):
    outside = folder.parent / "outside.js"
    dots = ["/../outside.js", "/ui/../../outside.js", "/%2e%2e/outside.js", "/..%2foutside.js"]
    others = ["/..\\outside.js", str(outside), f"/{outside}", "/link.js", "/up/outside.js", "/ui/a.js%00"]
    async with running_server(web_folder=folder) as server:
        for path in (*dots, *others, "/ui", "/ui/", "/notes.txt", "/.hidden.js"):
            assert (await http_get(server.port, path)).status == 404, path


async def test_a_client_installed_as_links_is_served(folder, tmp_path):
    linked = tmp_path / "linked"
    (linked / "ui").mkdir(parents=True)
    for name in ("index.html", "ui/a.js"):
        (linked / name).symlink_to(folder / name)
    async with running_server(web_folder=linked) as server:
        assert (await http_get(server.port, "/ui/a.js")).body == b"ui/a.js"


async def test_a_folder_with_no_client_stops_the_server(tmp_path):
    with pytest.raises(ServerError, match=r"index\.html for the browser"):
        async with running_server(web_folder=tmp_path):
            pass


async def test_the_sentences_that_python_uses_are_served_as_a_module(folder):
    async with running_server(web_folder=folder) as server:
        assert (await http_get(server.port, "/sentences.js")).body == sentences_module()


async def test_everything_that_the_page_names_is_served():
    async with running_server(web_folder=WEB_FOLDER) as server:
        names = re.findall(r'(?:href|src)="([^"]+)"', (await http_get(server.port, "/")).body.decode())
        modules = {name.split("/", 2)[2] for name in names}
        assert {"main.js", "net/client.js", "lobby/index.js"} <= modules
        assert not [name for name in modules if name.startswith(("cockpit/", "plot/", "viewer/"))]
        assert {(await http_get(server.port, f"/{name}")).status for name in names} == {200}
