"""Bots as students send them: in zip files, nested, misnamed and saved on Windows."""

import os
import stat
import subprocess
import zipfile
from pathlib import Path

import pytest

from furball import PilotError
from furball_agents.bots import archive
from furball_agents.bots.entrant import load_entrant
from furball_agents.bots.frozen import freeze
from furball_agents.bots.submission import read_submission
from furball_agents.pilot_loader import load_pilot

RUN = 'run = "./run.sh"'


def folder_of(files, name="ada"):
    for path, text in files.items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_bytes(text.encode())
    return name


def zip_of(files, name="ada.zip", compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(name, "w", compression) as file:
        for path, text in files.items():
            file.writestr(path, text)
    return name


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = stat.S_IFLNK << 16
    return entry


@pytest.mark.parametrize(
    ("pack", "prefix"), [(zip_of, ""), (zip_of, "a/b/"), (zip_of, "a\\"), (folder_of, "ada/final (2)/")]
)
def test_a_zipped_or_nested_bot_is_the_same_entrant_as_a_plain_one(pack, prefix):
    files = {"bot.toml": RUN, "run.sh": "true", "lib/café.py": ""}
    sent = {prefix + name: text for name, text in files.items()} | {"__MACOSX/bot.toml": "\0"}
    entrant = load_entrant(pack(sent))
    assert (entrant.name, entrant.digest) == ("ada", load_entrant(folder_of(files, "plain")).digest)


def test_a_folder_may_hold_the_zip_file():
    Path("Ada L_17").mkdir()
    zip_of({"bot.toml": RUN, link(".venv/bin/python"): "/usr/bin/python3"}, "Ada L_17/bot.ZIP")
    assert load_entrant("Ada L_17").name == "Ada L_17"


@pytest.mark.parametrize("saved", ["café".encode("cp437"), "cafe\u0301".encode()])
def test_names_from_windows_and_macos_are_read(saved):
    blank = "X" * len(saved)
    path = Path(zip_of({"bot.toml": RUN, blank: ""}))
    path.write_bytes(path.read_bytes().replace(blank.encode(), saved))
    assert (read_submission(path)[0] / "café").is_file()


@pytest.mark.parametrize("name", ["bot.toml.txt", "Bot.TOML", "bot.toml.toml"])
def test_a_manifest_as_windows_names_it_is_read(name):
    assert read_submission(Path(folder_of({name: RUN})))[1].run == "./run.sh"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"../up": ""}, "leads outside"),
        ({"a\\..\\..\\up": ""}, "leads outside"),
        ({"/up": ""}, "leads outside"),
        ({"C:\\up": ""}, "leads outside"),
        ({link("data"): "../results.sqlite"}, "'data', which is a link"),
        ({"big": "0" * (2**20 + 1)}, "unpacks to over 1 MiB"),
        (dict.fromkeys("abcde", ""), "holds 5 files"),
        (dict.fromkeys(map(str, range(41)), ""), "holds over 4 files"),
        ({"a/b/c/d/e": ""}, "holds over 4 files"),
        ({"a/" * 2000 + "b": ""}, "folders deep"),
        ({"a": "", "a/b": ""}, "'a/b' cannot be unpacked"),
        ({"v1/bot.toml": RUN, "v2/bot.toml": RUN}, r"2 bots \(v1/bot.toml, v2/bot.toml"),
        ({"bot (1).toml": RUN}, r"save bot \(1\).toml as"),
        ({"inner.zip": ""}, "unpack.*inner.zip"),
        ({}, "no bot.toml, and no other file"),
        ({"a/bot.toml": "run = x"}, "/a/bot.toml: not valid TOML"),
    ],
)
def test_a_bad_zip_file_is_refused_with_its_cause(files, cause, monkeypatch):
    monkeypatch.setattr(archive, "MAX_MIB", 1)
    monkeypatch.setattr(archive, "MAX_ENTRIES", 4)
    with pytest.raises(PilotError, match=f"^ada.zip.*{cause}"):
        load_entrant(zip_of(files))


def test_encryption_and_unbounded_compression_are_refused():
    saved = bytearray(Path(zip_of({"bot.toml": RUN})).read_bytes())
    saved[saved.index(b"PK\1\2") + 8] |= archive.ENCRYPTED_FLAG
    Path("ada.zip").write_bytes(saved)
    with pytest.raises(PilotError, match="is encrypted"):
        load_entrant("ada.zip")
    with pytest.raises(PilotError, match="unusual compression"):
        load_entrant(zip_of({"bot.toml": RUN}, "bo.zip", zipfile.ZIP_BZIP2))


def test_a_zip_file_damaged_at_any_byte_is_refused_or_read_whole():
    saved = Path(zip_of({"bot.toml": RUN})).read_bytes()
    outcomes = set()
    for at in range(len(saved)):
        Path(f"{at}.zip").write_bytes(saved[:at] + bytes([saved[at] ^ 0xFF]) + saved[at + 1 :])
        try:
            outcomes.add(read_submission(Path(f"{at}.zip"))[1].run)
        except PilotError:
            outcomes.add("refused")
    assert outcomes == {"./run.sh", "refused"}


def test_a_manifest_that_links_to_a_private_file_is_not_quoted():
    Path("secret").write_text("hunter2")
    Path(folder_of({"x": ""}), "bot.toml").symlink_to("../secret")
    with pytest.raises(PilotError, match="is a link to a file outside"):
        load_entrant("ada")


@pytest.mark.parametrize("name", ["C++ bot", "ada+bo", "ada ", "a: b.py:C", "exec:true", "exec:a+b"])
def test_any_name_can_be_a_submission(name):
    folder_of({"in/bot.toml": RUN}, name)
    assert [source.name for source in load_entrant(f"pursuit+{name}").pilots] == ["pursuit", name]


@pytest.mark.parametrize(("name", "cause"), [("C++ marks.csv", "a file, not a bot"), ("a.rar", "not a zip")])
def test_a_stray_file_is_called_one(name, cause):
    Path(name).touch()
    with pytest.raises(PilotError, match=cause):
        load_entrant(name)


def test_a_script_saved_on_windows_is_repaired_in_the_copy_and_data_is_left_alone(tmp_path):
    files = {"bot.toml": RUN, "start": "\ufeff#!/bin/sh\r\necho hello\r\n", "data.csv": "a\r\n"}
    entrant = load_entrant(folder_of(files))
    copy = freeze(entrant, tmp_path)
    folder = copy.pilots[0].folder
    assert subprocess.check_output(folder / "start") == b"hello\n"
    assert (folder / "data.csv").read_bytes() == b"a\r\n"
    assert not os.access(folder / "data.csv", os.X_OK)
    assert copy.digest == entrant.digest == load_entrant("ada").digest


def test_line_ends_are_named_where_a_bot_runs_in_place():
    with pytest.raises(PilotError, match=r"run\.sh has Windows \(CRLF\) line ends"):
        load_pilot(folder_of({"bot.toml": RUN, "run.sh": "#!/bin/sh\r\n"}))
