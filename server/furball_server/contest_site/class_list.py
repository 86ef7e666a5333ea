"""Reads the names and email addresses in a class list, as spreadsheets and course sites save it."""

import csv
import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from furball.text import normalize, spelling_key
from furball_agents.tournament.report.file_formats import spreadsheet_text

MAX_CLASS_LIST_KIB = 512
DELIMITERS = "\t;,"  # in a list of one column the first wins, so `Lovelace, Ada` stays whole
MAX_ROWS_ABOVE_HEADINGS = 20
# Headings, as `spelling_key` gives them, the best first.
FULL_NAME = ("name", "fullname", "studentname", "displayname", "names")
OTHER_NAME = ("student", "entrant", "pupil", "team", "teamname", "username")
FIRST_NAME = ("firstname", "givenname", "forename", "first")
LAST_NAME = ("lastname", "surname", "familyname", "last")
EMAIL = ("email", "emailaddress", "mail", "studentemail", "emails")
SUMMARY_ROWS = ("total", "totals", "average", "overallaverage", "pointspossible")  # as in gradebooks
EMAIL_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")

Row = tuple[int, list[str]]  # its line number and cells


class Person(NamedTuple):
    name: str
    email: str = ""
    line: int = 0


class Columns(NamedTuple):
    """Where a list's headings are, and which columns matter."""

    line: int
    width: int
    name: list[int]
    email: int | None


def read_class_list(saved: bytes) -> list[Person]:
    """Return the people in a CSV file. Raise ValueError, with the line, for a row that cannot be trusted."""
    text = _decode(saved)
    found = [(columns, each) for each in DELIMITERS if (columns := _find_columns(_rows(text, each)))]
    if not found:
        raise ValueError(
            "no column has the heading `name`, or `first name` and `last name`; add it above the names"
        )
    columns, delimiter = max(found, key=lambda pair: pair[0].width)
    rows = list(_rows(text, delimiter, strict=True))
    headings = dict(rows)[columns.line]
    listed = (_person(row, columns) for row in rows if row[0] > columns.line and row[1] != headings)
    people = [each for each in listed if each.email or _key(each.name) not in SUMMARY_ROWS]
    if not people:
        raise ValueError("it has no names under its headings")
    return people


def _decode(saved: bytes) -> str:
    advice = "in the spreadsheet, save it as the type `CSV UTF-8`"
    if len(saved) > MAX_CLASS_LIST_KIB * 1024:
        raise ValueError(f"the file is over {MAX_CLASS_LIST_KIB} KiB, the limit for a class list")
    if b"\0" in saved:
        raise ValueError(f"the file is not UTF-8 text; {advice}")
    try:
        return saved.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8; {advice}") from error


def _rows(text: str, delimiter: str, *, strict: bool = False) -> Iterator[Row]:
    """Yield the rows that have any text. With `strict`, a quote that is never closed is an error."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for row in reader:
            if any(cells := [_cell(cell) for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} is not CSV: {error}") from error


def _cell(saved: str) -> str:
    """Tidy a cell's spaces, and drop the apostrophe that Furball's own files put before such text."""
    cell = normalize(saved)
    return cell[1:] if spreadsheet_text(cell[1:]) == cell else cell


def _key(cell: str) -> str:
    return spelling_key(cell).strip(":*")


def _find_columns(rows: Iterator[Row]) -> Columns | None:
    for (line, cells), _ in zip(rows, range(MAX_ROWS_ABOVE_HEADINGS), strict=False):
        keys = [_key(cell) for cell in cells]
        full, other, first, last, email = (
            next((keys.index(key) for key in wanted if key in keys), None)
            for wanted in (FULL_NAME, OTHER_NAME, FIRST_NAME, LAST_NAME, EMAIL)
        )
        for name in ((first, last), (full, last), (first, full), (full,), (other,), (first,)):
            if None not in name:
                return Columns(line, len(cells), [column for column in name if column is not None], email)
    return None


def _person(row: Row, columns: Columns) -> Person:
    line, cells = row
    if any(cells[columns.width :]):
        raise ValueError(
            f"line {line} has more cells than there are headings; put quotes around a name with a comma"
        )
    cells = cells + [""] * columns.width
    name = normalize(" ".join(cells[column] for column in columns.name))
    return checked_person(name, "" if columns.email is None else cells[columns.email], line)


def checked_person(name: str, email: str, line: int = 0) -> Person:
    """Return a person with tidy spaces, or raise ValueError if the name is missing or the address is none."""
    person = Person(normalize(name), email.strip(), line)
    if not any(map(str.isalnum, person.name)):
        raise ValueError(f"{place_of(person)}the name is missing")
    if person.email and not EMAIL_ADDRESS.fullmatch(person.email):
        raise ValueError(f"{place_of(person)}{person.email[:80]!r} is not an email address")
    return person


def place_of(person: Person) -> str:
    """The start of a message about a person."""
    return f"line {person.line}: " if person.line else ""
