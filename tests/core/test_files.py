"""Reading TOML, as every loader does."""

import msgspec
import pytest

from furball import FurballError
from furball.files import errors_in_file, reading_toml


class Settings(msgspec.Struct):
    bots: list[str] = []


def read(tmp_path, saved):
    (path := tmp_path / "a.toml").write_bytes(saved)
    with errors_in_file(path.name, FurballError), reading_toml(path, 2, "a test file") as table:
        msgspec.convert(table, Settings)
        return table


def test_toml_as_windows_saves_it_reads_the_same(tmp_path):
    assert read(tmp_path, 'name = "Zoë"\r\n'.encode("utf-8-sig")) == {"name": "Zoë"}


def test_a_line_may_hold_many_dots_that_are_not_in_one_key(tmp_path):
    assert len(read(tmp_path, b"bots = [" + b'"a.py",' * 200 + b"]")["bots"]) == 200


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"#" * 3000, "a.toml: is over 2 KiB, the limit for a test file"),
        ('a = 1\nb = "ë"'.encode("cp1252"), "a.toml: line 2 is not UTF-8"),
        (b"a = \x1b[2J", r"a.toml: not valid TOML: .*'a = \\x1b"),
        ("a = 1\nb = \u201cx\u201d".encode(), "line 2.*'b = \u201cx\u201d'; it has a curly quote"),
        ('b = "x\u201d'.encode(), "line 1.*it has a curly quote"),
        ("b\xa0= 1".encode(), r"'b\\xa0= 1'; it has a no-break space"),
        ("b = 1\n\u200b".encode(), r"line 2.*invisible character \(U\+200B"),
        (b'a = 1\nb = [\n"x",\n', r"from line 2 to the end\): 'b = \['"),
        (b"b = [" + b"1, " * 99 + b"oops]", "oops"),
        (b'a = 1\nbots = [\n"x",\n7,\n]', r"Expected `str`.*at line 4\): '7,'"),
        (b"a = 1\rb = 2\r", "lone carriage return"),
        (b"a = x\r\n", "'a = x'$"),
        (b"a." * 200 + b"a = 1", "a.toml: line 1 is nested too deeply"),
        (b"x = {" + b"'a' . \"b\" ." * 60 + b"a = 1}", "a.toml: line 1 is nested too deeply"),
    ],
)
def test_a_bad_toml_file_is_named_with_the_cause(tmp_path, saved, cause):
    with pytest.raises(FurballError, match=cause):
        read(tmp_path, saved)
