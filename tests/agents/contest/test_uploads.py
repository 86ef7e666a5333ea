import random
import shutil
import stat
import zipfile

import pytest

from furball_agents.contest import NotFoundError, RefusalKind, UploadRefusedError, VersionState
from tests.agents.contest.helpers import DAY, any_zip, bot_zip, end_trial, open_contest, zip_of

SMALL = "upload_mib = 1\nunpacked_mib = 2\nupload_files = 3\nuploads_per_hour = 2"
LINK = zipfile.ZipInfo("data")
LINK.external_attr = (stat.S_IFLNK | 0o777) << 16


def refusal(call, *arguments):
    with pytest.raises(UploadRefusedError) as caught:
        call(*arguments)
    return caught.value


def states(contest, entrant):
    return [version.state.value for version in reversed(contest.queries.versions(entrant))]


@pytest.mark.parametrize(
    ("files", "kind", "cause"),
    [
        ({"a": random.Random(0).randbytes(2**20)}, RefusalKind.TOO_LARGE, "is over 1 MiB"),
        ({"a": bytes(2**21 + 1)}, RefusalKind.TOO_LARGE, "unpacks to over 2 MiB"),
        (dict.fromkeys("abcd", ""), RefusalKind.TOO_LARGE, "the most is 3"),
        ({"..\\a": ""}, RefusalKind.BAD_ZIP, "leads outside"),
        ({"/etc/a": ""}, RefusalKind.BAD_ZIP, "leads outside"),
        ({"C:\\a": ""}, RefusalKind.BAD_ZIP, "leads outside"),
        ({LINK: "/etc/passwd"}, RefusalKind.BAD_ZIP, "is a link"),
    ],
)
def test_a_zip_file_past_a_limit_or_with_a_way_out_is_refused(tmp_path, clock, files, kind, cause):
    with open_contest(tmp_path, clock, SMALL) as contest:
        ada = contest.add_entrant("Ada").id
        error = refusal(contest.upload, ada, zip_of(files))
        assert (error.kind, cause in str(error)) == (kind, True)
        assert contest.queries.versions(ada) == []


def test_git_and_macos_files_count_towards_no_limit(tmp_path, clock):
    junk = {f"{folder}/{name}": bytes(2**20) for folder in ("bot/.git", "__MACOSX") for name in "abcd"}
    with open_contest(tmp_path, clock, SMALL) as contest:
        assert contest.upload(contest.add_entrant("Ada").id, zip_of(junk | {"bot/bot.toml": ""})).number == 1


def test_a_damaged_zip_file_is_stored_or_refused_and_raises_nothing_else(tmp_path, clock):
    dice, whole, refused = random.Random(0), zip_of({"bot.toml": "run = 'x'", "é": ""}), 0
    with open_contest(tmp_path, clock, "uploads_per_hour = 1000") as contest:
        ada = contest.add_entrant("Ada").id
        for _ in range(150):
            damaged = bytearray(whole)
            for _ in range(8):
                damaged[dice.randrange(len(damaged))] = dice.choice([0, 255, dice.randrange(256)])
            try:
                contest.upload(ada, bytes(damaged))
            except UploadRefusedError:
                refused += 1
        assert refused == 150 - len(contest.queries.versions(ada)) > 50


def test_the_rate_is_limited_and_a_repeat_is_not_counted(tmp_path, clock):
    with open_contest(tmp_path, clock, SMALL) as contest:
        ada, bo = (contest.add_entrant(name).id for name in ("Ada", "Bo"))
        contest.upload(ada, any_zip())
        clock.now += 600
        assert contest.upload(ada, data := any_zip()) == contest.upload(ada, data)
        error = refusal(contest.upload, ada, any_zip())
        assert (error.kind, error.retry_seconds) == (RefusalKind.TOO_OFTEN, 3000)
        assert refusal(contest.check_may_upload, bo, 2**20 + 1).kind == RefusalKind.TOO_LARGE
        contest.check_may_upload(bo, 2**20)
        clock.now += 3000
        assert contest.upload(ada, any_zip()).number == 3


def test_uploads_are_closed_to_the_disqualified_and_after_the_deadline(contest, clock):
    ada = contest.add_entrant("Ada").id
    contest.set_disqualified(ada, True)
    assert "disqualified" in str(refusal(contest.upload, ada, any_zip()))
    contest.set_disqualified(ada, False)
    contest.check_may_upload(ada)
    clock.now += DAY
    assert refusal(contest.upload, ada, any_zip()).kind == RefusalKind.CLOSED


def test_a_full_disk_refuses_an_upload(contest, monkeypatch):
    usage = shutil.disk_usage(contest.folder)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=2**20))
    assert refusal(contest.upload, contest.add_entrant("Ada").id, any_zip()).kind == RefusalKind.NO_ROOM


def test_the_last_good_version_plays_and_keeps_its_zip_file(contest):
    ada, good = contest.add_entrant("Ada").id, bot_zip()
    end_trial(contest, contest.upload(ada, any_zip()))
    end_trial(contest, contest.upload(ada, good))
    broken = any_zip()
    for _ in range(6):  # the host may have been at fault, so the same file gets another trial
        end_trial(contest, contest.upload(ada, broken), passed=False)
    assert states(contest, ada) == ["retired", "playing", *["failed"] * 6]
    assert [version.number for version in contest.queries.versions(ada) if version.has_zip] == [
        8,
        7,
        6,
        5,
        4,
        2,
    ]
    assert contest.queries.zip_file(ada, 2) == good
    assert [contest.queries.trial_log(ada, number) for number in (1, 2)] == [
        "a verdict",
        "a verdict\nand more",
    ]
    with pytest.raises(NotFoundError):
        contest.queries.zip_file(ada, 1)


def test_older_uploads_wait_until_a_newer_one_passes(contest):
    ada = contest.add_entrant("Ada").id
    versions = [contest.upload(ada, any_zip()) for _ in range(4)]
    end_trial(contest, versions[3], passed=False)
    assert states(contest, ada) == ["skipped", "waiting", "waiting", "failed"]
    end_trial(contest, versions[2])
    assert contest.queries.version(ada, 2).state == VersionState.SKIPPED
    assert contest.queries.trial_log(ada, 2) == "Skipped: version 3 passed its trial first."
