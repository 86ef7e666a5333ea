"""Finds the lines of things in TOML text, in one pass. tomllib keeps no positions."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

KeyPath = tuple[str | int, ...]

# A string that is never closed runs to the end, so that no text is scanned twice.
STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]?|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.?)*+"?'
    r"|'[^'\n]*+'?"
)
COMMENT = r"#[^\n]*+"
STRING_OR_COMMENT = re.compile(f"{STRING}|{COMMENT}")
TOKEN = re.compile(rf"(?:\s++|{COMMENT})*+({STRING}|[\[\]{{}},=]|[^\[\]{{}},=\"'#\n]++|\Z)")
MAX_QUOTED_CHARACTERS = 160
CURLY_QUOTES = "\u2018\u2019\u201a\u201c\u201d\u201e\u00ab\u00bb"
NO_BREAK_SPACES = "\u00a0\u2007\u202f"


def quote_line(text: str, number: int, column: int = 0) -> str:
    """Quote a line for a message. A long one is cut to the part around `column`."""
    line = text.split("\n")[number - 1]
    start = max(0, column - MAX_QUOTED_CHARACTERS // 2) if len(line) > MAX_QUOTED_CHARACTERS else 0
    return repr(line[start : start + MAX_QUOTED_CHARACTERS].strip(" \t\r"))


def pasted_character_advice(text: str) -> str:
    """Name the first character that a word processor put in place of a plain one, or return ""."""
    for character in text:
        code = f"U+{ord(character):04X}"
        if character in CURLY_QUOTES:
            return f"it has a curly quote ({code}); type a straight one"
        if character in NO_BREAK_SPACES:
            return f"it has a no-break space ({code}); type a plain space"
        if character == "\r":
            return "it has a lone carriage return; save the file with LF or CRLF line ends"
        if unicodedata.category(character) in ("Zs", "Cf") and character != " ":
            return f"it has an invisible character ({code}); type the line again"
    return ""


def line_of_unclosed(text: str) -> int:
    """Return the line of the string or bracket that is open where the text ends, or else the last line."""
    opened, last = [], 1
    for token, last in _tokens(text):
        if token in ("[", "{"):
            opened.append(last)
        elif token in ("]", "}"):
            del opened[-1:]
    return opened[-1] if opened else last


def line_of_long_key(text: str, max_dots: int) -> int | None:
    """Return the first line that has a key with over so many dots. The text need not be valid TOML."""
    bare = STRING_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    long_key = re.search(rf"(?:\.[\w \t-]*+){{{max_dots + 1}}}", bare)
    return bare.count("\n", 0, long_key.start()) + 1 if long_key else None


def defined_paths(text: str) -> Iterator[tuple[KeyPath, int]]:
    """Yield the path and line of each heading, key and item of a list in valid TOML, from the top."""
    tokens = _tokens(text)
    table: KeyPath = ()
    table_counts = Counter[KeyPath]()  # of each [[list of tables]]
    opened: list[tuple[KeyPath, int | None]] = []  # each list with its number of items, or inline table
    for token, line in tokens:
        if token == ",":
            continue
        if token in ("]", "}"):
            del opened[-1:]  # none is open at the second bracket that ends a [[heading]]
        elif token == "[" and not opened:
            table = _heading(tokens, table_counts)
            yield table, line
        else:
            parent, items = opened[-1] if opened else (table, None)
            if items is None:
                path = (*parent, *_key(token, tokens))
                token, _ = next(tokens)
            else:
                path, opened[-1] = (*parent, items), (parent, items + 1)
            yield path, line
            if token in ("[", "{"):
                opened.append((path, 0 if token == "[" else None))


def _tokens(text: str) -> Iterator[tuple[str, int]]:
    line, position = 1, 0
    for found in TOKEN.finditer(text):
        line += text.count("\n", position, found.start(1))
        position = found.start(1)
        if found[1]:
            yield found[1], line


def _heading(tokens: Iterator[tuple[str, int]], table_counts: Counter[KeyPath]) -> KeyPath:
    """Read a heading after its first bracket. A list of tables on the way stands for its last table."""
    first, _ = next(tokens)
    *parents, last = _key(next(tokens)[0] if first == "[" else first, tokens)
    path: KeyPath = ()
    for name in parents:
        path = (*path, name)
        path = (*path, table_counts[path] - 1) if path in table_counts else path
    path = (*path, last)
    if first != "[":
        return path
    table_counts[path] += 1
    return (*path, table_counts[path] - 1)


def _key(token: str, tokens: Iterator[tuple[str, int]]) -> list[str]:
    """Read the parts of a key that starts with `token`, and the mark that ends it."""
    parts = []
    while token not in ("=", "]"):
        if token[0] not in "\"'":
            parts += token.replace(".", " ").split()
        elif token[0] == "'":
            parts.append(token[1:-1])
        else:  # TOML's escapes are among Python's
            parts.append(token[1:-1].encode("ascii", "backslashreplace").decode("unicode_escape"))
        token, _ = next(tokens)
    return parts
