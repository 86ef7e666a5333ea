import pytest

from furball_server.contest_site.class_list import read_class_list

BOTH = [("Zoë Li", "zoe@example.org"), ("Bo Ek", "")]


@pytest.mark.parametrize(
    "text",
    [
        "name,email\nZoë Li,zoe@example.org\nBo Ek\nTotal:,",
        "\ufeffName;E-mail;Group\r\nZoë Li;zoe@example.org;1,5\r\n;;\r\nBo Ek;;2\r\n",
        "Email address\tLast name\tFirst name\rzoe@example.org\tLi\tZoe\u0308\r\tEk\tBo\r",
        'sep=,\nClass 9b, spring\n\n"Full name", "email"\n" Zoë\u00a0 Li ", zoe@example.org\n"Bo\nEk",\n',
        "Username,Name,Surname,Email\nzl,Zoë,Li,zoe@example.org\nUsername,Name,Surname,Email\nbe,Bo,Ek,",
    ],
)
def test_a_list_is_read_however_it_was_saved(text):
    assert [person[:2] for person in read_class_list(text.encode())] == BOTH


def test_a_list_of_one_column_keeps_its_commas():
    assert [person.name for person in read_class_list(b'name\nLi, Zoe\n"Ek, Bo"')] == ["Li, Zoe", "Ek, Bo"]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (b"Ada,ada@example.org", "no column has the heading `name`"),
        (b"name\n", "no names"),
        (b"name\nAda\n---", "line 3: the name is missing"),
        (b"name,email\nLi, Zoe,zoe@example.org", "line 2 has more cells"),
        (b"name,email\nLi, Zoe", "line 2: 'Zoe' is not an email address"),
        (b"name,email\n\n,zoe@example.org", "line 3: the name is missing"),
        (b'name\n"Ada\nBo\nCy', "line 2 is not CSV"),
        ("name\nZoë".encode("cp1252"), "line 2 is not UTF-8.*CSV UTF-8"),
        ("name\nZoë".encode("utf-16"), "not UTF-8.*CSV UTF-8"),
        (b"name\n" + b"a\n" * 300_000, "over 512 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_list_that_cannot_be_trusted_is_refused_with_the_cause(saved, cause):
    with pytest.raises(ValueError, match=cause):
        read_class_list(saved)
