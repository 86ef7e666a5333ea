"""A grid of characters, each of which is a braille pattern of 2 by 4 dots or a letter on top of it."""

from itertools import groupby

from rich.cells import cell_len
from rich.text import Text

DOTS_ACROSS = 2
DOTS_DOWN = 4
BRAILLE_BLANK = 0x2800
DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))

Cell = tuple[int, int]  # column, row
Dot = tuple[float, float]  # across, down


def cell_of(dot: Dot) -> Cell:
    return int(dot[0] // DOTS_ACROSS), int(dot[1] // DOTS_DOWN)


class Canvas:
    """What falls outside is dropped. A cell takes the style of the last dot put in it."""

    def __init__(self, columns: int, rows: int) -> None:
        self.columns = columns
        self.rows = rows
        self._dots: dict[Cell, tuple[int, str]] = {}
        self._letters: dict[Cell, tuple[str, str]] = {}

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.columns and 0 <= cell[1] < self.rows

    def dot(self, dot: Dot, style: str) -> None:
        cell = cell_of(dot)
        if self.holds(cell):
            bits, _ = self._dots.get(cell, (0, ""))
            bit = DOT_BITS[int(dot[1]) % DOTS_DOWN][int(dot[0]) % DOTS_ACROSS]
            self._dots[cell] = bits | bit, style

    def line(self, start: Dot, end: Dot, style: str) -> None:
        across, down = end[0] - start[0], end[1] - start[1]
        steps = int(max(abs(across), abs(down))) + 1
        for step in range(steps + 1):
            self.dot((start[0] + across * step / steps, start[1] + down * step / steps), style)

    def write(self, cell: Cell, text: str, style: str) -> None:
        column, row = cell
        for char in text:
            for place in range(cell_len(char)):  # a wide character leaves its second cell empty
                self._letters[column, row] = ("" if place else char), style
                column += 1

    def crowding(self, cell: Cell, text: str) -> int | None:
        """How many cells of dots `text` would hide; None if it would hide a letter or run off the edge."""
        cells = [(cell[0] + place, cell[1]) for place in range(cell_len(text))]
        if any(one in self._letters or not self.holds(one) for one in cells):
            return None
        return sum(one in self._dots for one in cells)

    def text(self) -> Text:
        text = Text(no_wrap=True)
        for row in range(self.rows):
            text.append("\n" if row else "")
            cells = (self._shown((column, row)) for column in range(self.columns))
            for style, run in groupby(cells, key=lambda shown: shown[1]):
                text.append("".join(char for char, _ in run), style)
        return text

    def _shown(self, cell: Cell) -> tuple[str, str]:
        if cell in self._letters:
            return self._letters[cell]
        bits, style = self._dots.get(cell, (0, ""))
        return chr(BRAILLE_BLANK + bits) if bits else " ", style
