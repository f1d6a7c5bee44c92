"""Tables whose columns are marked by rules or shading, however little of the grid is drawn."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from pdfplumber.page import Page as PdfPage
from pdfplumber.table import Table
from pdfplumber.utils.geometry import objects_to_bbox

from .aligned import is_running_text
from .lines import Line, Rows, Word, has_figure, joined_rows, lines_of, usual_gap

Box = tuple[float, float, float, float]
Edge = dict[str, Any]

#: Rules this many points apart touch, as in pdfplumber.
_TOUCH = 3
#: A grid of no more rows than this may be a part of a table: a header, a stripe, or both.
_FEW_ROWS = 3
# In heights of the text: more than a space, and more than lies between a cell's wrapped lines.
_COLUMN_GAP = 0.33
_ROW_PADDING = 0.35
#: More edges than this are a drawing, which is not worth the time to frame.
_MOST_EDGES = 2000


@dataclass
class Grid:
    borders: list[float]
    top: float
    bottom: float
    rows: Rows
    #: Whether rows that are not drawn may belong to it.
    is_part: bool
    is_shaded: bool
    #: Of its shortest row that is drawn.
    row_height: float

    @property
    def box(self) -> Box:
        return self.borders[0], self.top, self.borders[-1], self.bottom

    def cells(self, line: Line) -> list[str]:
        """The line by column, or nothing if its words run across a border."""
        columns: list[list[str]] = [[] for _ in self.borders[1:]]
        for before, word in zip([None, *line.words], line.words, strict=False):
            at = bisect(self.borders, word["x0"] + 1) - 1
            if not 0 <= at < len(columns) or word["x1"] > self.borders[at + 1] + 1:
                return []
            if before and not columns[at] and word["x0"] - before["x1"] < _COLUMN_GAP * line.height:
                return []
            columns[at].append(word["text"])
        return [" ".join(column) for column in columns]


def ruled_tables(page: PdfPage, words: list[Word], word_gap: float) -> list[Grid]:
    drawn = [_grid(page, table, words, word_gap) for table in _closed_tables(page)]
    grids = sorted(filter(None, drawn), key=lambda grid: grid.top)
    free = outside(words, grids)
    tables = []
    while grids:
        grid = grids.pop(0)
        if grid.is_part:
            left, _, right, _ = grid.box
            lines = lines_of([word for word in free if word["x1"] > left and word["x0"] < right])
            _add_rows_above(grid, [line for line in lines if line.top < grid.top])
            while _add_rows_below(grid, lines, grids):
                pass
            free = outside(free, [grid])
        tables.append(grid)
    # The grid of a chart has lines too.
    return [grid for grid in tables if any(sum(map(bool, row)) > 1 for row in grid.rows)]


def outside(words: list[Word], grids: list[Grid]) -> list[Word]:
    boxes = [grid.box for grid in grids]
    return [word for word in words if not any(is_in(word, box) for box in boxes)]


def _closed_tables(page: PdfPage) -> list[Table]:
    """pdfplumber finds only closed cells, so each set of crossing rules is given a frame."""
    finder = page.debug_tablefinder()
    frames = _frames(finder.edges) if len(finder.edges) <= _MOST_EDGES else []
    closed = [table.bbox for table in finder.tables]
    added = [
        {"object_type": "rect", "x0": left, "top": top, "x1": right, "bottom": bottom}
        | {"width": right - left, "height": bottom - top, "doctop": top, "y0": 0, "y1": 0}
        for left, top, right, bottom in frames
        if not any(_are_same(box, (left, top, right, bottom)) for box in closed)
    ]
    if not added:
        return finder.tables
    return page.find_tables({"explicit_vertical_lines": added, "explicit_horizontal_lines": added})


def _frames(edges: list[Edge]) -> list[Box]:
    across = [edge for edge in edges if edge["orientation"] == "h"]
    groups: list[tuple[set[int], list[Edge]]] = []
    for down in (edge for edge in edges if edge["orientation"] == "v"):
        crossed = {
            at
            for at, edge in enumerate(across)
            if edge["x0"] - _TOUCH <= down["x0"] <= edge["x1"] + _TOUCH
            and down["top"] - _TOUCH <= edge["top"] <= down["bottom"] + _TOUCH
        }
        met = [group for group in groups if group[0] & crossed]
        groups = [group for group in groups if not group[0] & crossed]
        if crossed:
            downs = [down, *(edge for _, more in met for edge in more)]
            groups.append((crossed.union(*(more for more, _ in met)), downs))
    return [objects_to_bbox([*downs, *(across[at] for at in crossed)]) for crossed, downs in groups]


def _grid(page: PdfPage, table: Table, words: list[Word], word_gap: float) -> Grid | None:
    _, top, right, bottom = table.bbox
    borders = [*sorted({cell[0] for cell in table.cells}), right]
    drawn = [[cell or "" for cell in row] for row in table.extract(x_tolerance_ratio=word_gap)]
    if len(borders) < 3 or not any(map(any, drawn)):
        return None  # a frame round a paragraph, or a drawing
    is_shaded = any(
        r["fill"] and r["height"] > _TOUCH < r["width"] and is_in(r, table.bbox) for r in page.rects
    )
    is_small = len(drawn) <= _FEW_ROWS
    row_height = min(band.bbox[3] - band.bbox[1] for band in table.rows)
    grid = Grid(borders, top, bottom, [], is_small, is_shaded, row_height)
    inside = [word for word in words if is_in(word, table.bbox)]
    for band, row in zip(table.rows, drawn, strict=True):
        if not any(row) and band.bbox[3] - band.bbox[1] < 2 * _TOUCH:
            continue  # where rules overshoot
        is_one_cell = not any(band.cells[1:])
        may_hold_rows = is_one_cell or any("\n" in cell for cell in row)
        box = (borders[0], band.bbox[1], right, min(cell[3] for cell in band.cells if cell))
        lines = lines_of([word for word in inside if is_in(word, box)]) if may_hold_rows else []
        rows = _rows_within(grid, lines, box[1], is_small)
        if rows and box[3] == band.bbox[3] and (is_one_cell or len(rows) > 1):
            grid.rows += rows
            grid.is_part &= len(rows) == 1
        else:
            grid.rows.append(row)
    is_article = len(drawn) == 1 and max(cell.count("\n") for cell in drawn[0]) > 3
    return None if is_article and is_running_text(_by_line(drawn[0])) else _trimmed(grid)


def _by_line(row: list[str]) -> Rows:
    return [list(cells) for cells in zip_longest(*(c.split("\n") for c in row if c), fillvalue="")]


def _trimmed(grid: Grid) -> Grid:
    """Without the slivers that a frame makes where rules overshoot."""
    for at, inner in ((0, 1), (-1, -2)):
        is_thin = abs(grid.borders[at] - grid.borders[inner]) < 4 * _TOUCH
        if is_thin and not any(row[at] for row in grid.rows):
            del grid.borders[at]
            for row in grid.rows:
                del row[at]
    return grid


def _rows_within(grid: Grid, lines: list[Line], top: float, is_small: bool) -> Rows:
    """The rows between two rules. Nothing if the lines there are only wrapped cells."""
    cells = [grid.cells(line) for line in lines]
    if not all(cells) or not any(sum(map(bool, row)) > 1 for row in cells):
        return []
    gap = usual_gap(lines, cells, lines[0].top - top)
    rows = joined_rows(lines, cells, gap)
    full = [row for row in rows if sum(map(bool, row)) > 1]
    counted = sum(has_figure(row) and bool(row[0]) for row in full)
    padding = gap / lines[0].height
    if len(rows) == 1 or (counted > 1 and (is_small or padding > _ROW_PADDING)):
        return rows
    # With no figures to go by, the lines must stand apart, or be too even to be wrapped cells.
    runs_on = 2 * sum(any(cell[:1].islower() for cell in row) for row in rows[1:]) >= len(rows) - 1
    is_prose = runs_on and is_running_text(rows)
    is_even = len(rows) > 2 and len(rows[0]) > 2 and all(map(all, rows)) and not runs_on
    stand_apart = len(full) > 1 and padding > _ROW_PADDING * (1 if len(full) > 2 else 2)
    has_short_column = any(
        not is_running_text([[cell] for cell in c]) for c in zip(*rows, strict=True) if any(c)
    )
    return (
        rows if is_small and has_short_column and not is_prose and (is_even or stand_apart) else []
    )


def _add_rows_above(grid: Grid, lines: list[Line]) -> None:
    """A header that is not drawn, and a first row that is not shaded."""
    for line in reversed(lines):
        cells = grid.cells(line)
        is_full = bool(cells) and all(cells[len(cells) > 2 :])
        lacks_header = grid.is_shaded or has_figure(grid.rows[0])
        if not (is_full and lacks_header and line.is_near(grid.top + line.height / 2, grid.bottom)):
            return
        grid.rows.insert(0, cells)
        grid.top = line.top


def _add_rows_below(grid: Grid, lines: list[Line], later: list[Grid]) -> bool:
    """Takes the lines that keep to its columns. True if they led to its next stripe."""
    stripe = next((each for each in later if _are_same(each.borders, grid.borders)), None)
    taken: list[Line] = []
    reaches_stripe = False
    for line in (line for line in lines if line.bottom > grid.bottom + 1):
        if stripe and line.top > stripe.top:
            break
        above = taken[-1].bottom if taken else grid.bottom
        is_next = line.is_near(grid.top, above) or line.top - above < grid.row_height
        if not (is_next and grid.cells(line)):
            break
        taken.append(line)
    if not taken:
        return False
    cells = [grid.cells(line) for line in taken]
    if stripe and stripe.is_shaded and len(stripe.rows) == 1:
        reaches_stripe = stripe.top - taken[-1].bottom < 1.5 * taken[-1].height
    gap = usual_gap(taken, cells, taken[0].top - grid.bottom)
    rows = joined_rows(taken, cells, gap)
    while rows and not reaches_stripe and sum(map(bool, rows[-1])) < 2:  # a remark below the table
        del taken[-1], cells[-1]
        rows = joined_rows(taken, cells, gap)
    # One line below a whole grid is more likely a signature than a row.
    if not rows or (len(rows) < 2 and len(grid.rows) > 1 and not grid.is_shaded):
        return False
    grid.rows += rows
    grid.bottom = taken[-1].bottom
    if stripe and reaches_stripe:
        later.remove(stripe)
        grid.rows += stripe.rows
        grid.bottom = stripe.bottom
    return reaches_stripe


def _are_same(these: Sequence[float], those: Sequence[float]) -> bool:
    return len(these) == len(those) and all(
        abs(a - b) <= _TOUCH for a, b in zip(these, those, strict=True)
    )


def is_in(part: dict[str, Any], box: Box) -> bool:
    left, top, right, bottom = box
    x, y = (part["x0"] + part["x1"]) / 2, (part["top"] + part["bottom"]) / 2
    return bool(left <= x < right and top <= y < bottom)
