"""The core's codes as the words that users see."""

from enum import IntEnum
from functools import cache


@cache
def words(codes: type[IntEnum]) -> dict[int, str]:
    return {code.value: code.name.lower().replace("_", "-") for code in codes}


def code_of(codes: type[IntEnum], word: str) -> int:
    return codes[word.upper().replace("-", "_")].value
