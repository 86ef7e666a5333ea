"""The flags and printing that the commands share."""

import json
import sys
from typing import Annotated

from cyclopts import Parameter

from furball import Result
from furball.narration import describe_result
from furball.text import printable

Flag = Annotated[bool, Parameter(negative=(), show_default=False)]
JsonFlag = Annotated[Flag, Parameter(help="Print one JSON object and nothing else.")]


def print_json(report: dict[str, object]) -> None:
    print(json.dumps(report))


def print_result(result: Result, *, as_json: bool) -> None:
    if as_json:
        print_json({"winner": result.winner, "reason": result.reason, "turns": result.turns})
    else:
        print(f"{describe_result(result)}.")


def tell(words: str) -> None:
    """Print a remark on standard error, apart from the command's result."""
    print(printable(words), file=sys.stderr)
