"""Tables with no ruled cells: lines of short phrases that stand in columns."""

import re
from collections.abc import Iterator
from statistics import median

from .lines import Line, Rows, Word, joined_rows, lines_of, usual_gap

# In heights of the text.
_CELL_GAP = 0.8
_FEWEST_ROWS = 3
_MOST_WRAPPED = 2
#: Columns whose phrases are all wider than this many letters are the columns of an article.
_PROSE_LETTERS = 24
_LIST_MARK = re.compile(r"\W|\d\d?|\(cid:\d+\)|[(\[（]?\w{1,2}[.)\]）、]")


def aligned_tables(words: list[Word]) -> Iterator[tuple[float, Rows]]:
    """The top and the rows of each table among pdfplumber's `words`."""
    for lines in _blocks(map(_in_phrases, lines_of(words))):
        columns = _columns(lines)
        cells = [[_cell(line, column) for column in columns] for line in lines]
        if len(cells) >= _FEWEST_ROWS and not is_running_text(cells):
            yield lines[0].top, joined_rows(lines, cells, usual_gap(lines, cells))


def _in_phrases(line: Line) -> Line:
    """The line with each run of close words as one word."""
    phrases: list[Word] = []
    for word in line.words:
        if phrases and word["x0"] - phrases[-1]["x1"] < _CELL_GAP * word["height"]:
            phrases[-1] |= {"x1": word["x1"], "text": f"{phrases[-1]['text']} {word['text']}"}
        else:
            phrases.append(dict(word))
    return Line(phrases, line.top, line.bottom)


def _blocks(lines: Iterator[Line]) -> Iterator[list[Line]]:
    """Runs of neighbouring lines that keep the gaps between their columns open."""
    block: list[Line] = []
    wrapped: list[Line] = []  # lone phrases, which belong only if the table goes on below
    for line in lines:
        if block and (len(wrapped) > _MOST_WRAPPED or not _continues([*block, *wrapped], line)):
            yield block
            block, wrapped = [], []
        if len(line.words) > 1:
            block, wrapped = [*block, *wrapped, line], []
        elif block:
            wrapped.append(line)
    if block:
        yield block


def _continues(block: list[Line], line: Line) -> bool:
    if not line.is_near(block[-1].top, block[-1].bottom):
        return False
    before, columns = len(_columns(block)), _columns([*block, line])
    is_apart = sum(bool(_cell(line, column)) for column in columns) == len(line.words)
    # Fewer columns means a gap was closed. Many more means scattered words, as in a chart.
    return is_apart and before <= len(columns) <= before + len(line.words) // 2


def _columns(lines: list[Line]) -> list[tuple[float, float]]:
    columns: list[tuple[float, float]] = []
    for left, right in sorted((p["x0"], p["x1"]) for line in lines for p in line.words):
        if columns and left <= columns[-1][1]:
            columns[-1] = columns[-1][0], max(right, columns[-1][1])
        else:
            columns.append((left, right))
    return columns


def _cell(line: Line, column: tuple[float, float]) -> str:
    return " ".join(p["text"] for p in line.words if column[0] <= p["x0"] <= column[1])


def is_running_text(rows: Rows) -> bool:
    """Whether the rows are an article in columns, or a list."""
    columns = [list(filter(None, column)) for column in zip(*rows, strict=True) if any(column)]
    # A Chinese character is as wide as two letters.
    widths = [median(len(cell.encode("gbk", "replace")) for cell in cells) for cells in columns]
    is_list = len(columns) == 2 and all(map(_LIST_MARK.fullmatch, columns[0]))
    return is_list or sum(width > _PROSE_LETTERS for width in widths) * 2 > len(widths)
