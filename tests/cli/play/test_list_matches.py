import asyncio

from furball_cli import main
from furball_clients import connect
from furball_server import Settings, running
from furball_server.auth.tokens import AccessFile


async def test_a_token_finds_and_resumes_its_match_anywhere_and_no_guest_gets_its_mark(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setenv("FURBALL_TOKEN", "furball_for-another-server")
    token = AccessFile(tmp_path / "access.sqlite").add("ann")
    async with running(Settings(port=0, data=tmp_path, turn_seconds=0, log=False)) as server:
        async with connect(server.url, token=token) as ann, connect(server.url, name="✓bo") as guest:
            match = (await ann.create("duel", private=True)).match
            await ann.join(match, "red-1")
            rival = await guest.join(match)
            assert await asyncio.to_thread(main, ["play", f"{server.url}#token={token}", "--list"]) == 0
            listed = capsys.readouterr().out
            assert [words in listed for words in (match, "your turn", "?bo, ✓ann")] == [True] * 3
            await rival.leave()
        assert await asyncio.to_thread(main, ["play", server.url, "--token", token, "--match", match]) == 0
    assert f"Flying red-1 in match {match}" in capsys.readouterr().err
