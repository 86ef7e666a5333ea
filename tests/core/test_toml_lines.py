import tomllib

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from furball.toml_lines import defined_paths, line_of_long_key

TEXT = """\
a = '''
[not.a.heading] "
''''  # b = "
"c.\\u00e9" . d = [ # ]
  1979-05-27 07:32:00, [2],
  { e = "}\\"", 'f' = [] },
]
[[g]]
[[ g ]]
[[g.h]]
i.j = 1.5
"""


def test_each_heading_key_and_item_has_its_line():
    assert tomllib.loads(TEXT)
    items = ("c.é", "d")
    assert dict(defined_paths(TEXT.replace("\n", "\r\n"))) == {
        ("a",): 1,
        items: 4,
        (*items, 0): 5,
        (*items, 1): 5,
        (*items, 1, 0): 5,
        (*items, 2): 6,
        (*items, 2, "e"): 6,
        (*items, 2, "f"): 6,
        ("g", 0): 8,
        ("g", 1): 9,
        ("g", 1, "h", 0): 10,
        ("g", 1, "h", 0, "i", "j"): 11,
    }


def paths_in(value, path=()):
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return {path}.union(*(paths_in(item, (*path, step)) for step, item in inside))


WORDS = st.text("a.é \"'#[]{},=\\\n", max_size=6)
VALUES = st.recursive(
    WORDS | st.floats() | st.datetimes(),
    lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner),
    max_leaves=12,
)


@given(st.dictionaries(WORDS, VALUES, min_size=1, max_size=3), st.booleans())
def test_the_paths_are_those_that_tomllib_reads(data, multiline):
    text = tomli_w.dumps(data, multiline_strings=multiline)
    found = {path[:length] for path, _ in defined_paths(text) for length in range(len(path) + 1)}
    assert found == paths_in(tomllib.loads(text))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ('a = """\n"""\n"x" . y.\'z\'.w = 1', 3),
        ('a = "F.U.R.B" # a.b.c.d', None),
        ("a = [1.5, 2.5, 3.5]", None),
    ],
)
def test_only_the_dots_of_one_key_make_it_long(text, line):
    assert line_of_long_key(text, 2) == line
