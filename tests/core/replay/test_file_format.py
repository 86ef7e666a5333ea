"""Reading one line of a replay without unpacking the rest."""

import gzip

import pytest

from furball import ReplayError, load_scenario
from furball.replay.file_format import MEMBER_START, read_line
from tests.core.replay.recorded_matches import DUEL, RAID, record


def test_each_line_is_found_in_a_recorder_and_in_files_old_and_new():
    recorder = record(load_scenario("dogfight"), 1)
    assert recorder.to_bytes().count(MEMBER_START) > 2
    *lines, _ = recorder.lines()
    assert [recorder.line_of(turn) for turn in range(len(lines))] == lines
    for file in (recorder.to_bytes(), DUEL.read_bytes(), RAID.read_bytes()):
        *lines, _ = gzip.decompress(file).splitlines()
        assert [read_line(file, turn) for turn in range(len(lines))] == lines


@pytest.mark.parametrize("file", [b"", MEMBER_START + b"rubbish", DUEL.read_bytes()[:100]], ids=len)
def test_a_damaged_file_is_called_damaged(file):
    with pytest.raises(ReplayError, match="damaged"):
        read_line(file, 1)
