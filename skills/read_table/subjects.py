"""What `sum` asks to measure: "amount", but also "revenue", "orders" and "lamp sales"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from skillrail import DataError
from skillrail.sdk.tables import Cell, Column, Table, as_text, fold, is_blank
from skillrail.sdk.tables.query.lookup import Match, Values
from skillrail.sdk.tables.query.measures import Aggregate
from skillrail.sdk.tables.query.phrases import (
    FILLERS,
    ROW_NOUNS,
    holds,
    readings,
    vocabulary,
    words_of,
)
from skillrail.sdk.tables.values.number_text import guess_number

from .names import (
    MONEY,
    MONEY_WORDS,
    any_of,
    column_called,
    first_of,
    money_names,
    not_found,
    note_taken,
)
from .spelling import holds_codes, holds_days

_PIECE = re.compile(r"[\u3400-\u9fff]|[^\s\u3400-\u9fff]+")
_MOST_PIECES = 12
_IDLE = FILLERS | vocabulary(
    "total overall sum figure data sheet spreadsheet table file column everything sold made "
    "this these placed size 总 合计 表 表格 情况 额"
)
_COUNTING = vocabulary("number count 数 个数 笔数 次数 数量")
#: These count rows, though they hold a word for quantity.
_ROW_COUNTS = vocabulary("订单数量 订单量 交易数量 交易量 记录数量")
_NAMED_AS_ID = re.compile(
    r"(?:order|invoice|receipt|transaction|ticket|record|row|line|deal|booking|year|month|订单|年份?)"
    r"|.*(?:\b(?:id|no|nr|number|code)\.?|#|号)"
)
_NAMED_AS_KIND = re.compile(r"type|kind|category|account|direction|income|类型|类别|收支|科目")
_SAMPLE_VALUES = 200


@dataclass
class Subject:
    #: A column of numbers to work on.
    numbers: Column | None = None
    #: A column that names things, such as orders or customers.
    things: Column | None = None
    #: Whether it has a word such as "orders", which stands for rows as well as for their amounts.
    names_rows: bool = False
    is_counted: bool = False
    #: The word that found `things`.
    called: str = ""
    #: A word for money that no column has. Its rows can still be counted.
    lacking: str = ""
    only: list[Match] = field(default_factory=list)


class Subjects:
    def __init__(self, table: Table, values: Values, groups: list[Column]) -> None:
        self.table, self.values, self._groups = table, values, groups

    def read(self, asked: str, named_by: str) -> list[Subject]:
        """One subject, or a list such as "quantity and sales"."""
        *wholes, finest = readings(asked)
        for parts in wholes:
            if all(column_called(self.table, part, named_by) for part in parts):
                return [self._subject(part, named_by) for part in parts]
        return [self._subject(part, named_by) for part in finest]

    def measure(self, subject: Subject, aggregate: Aggregate) -> tuple[Aggregate, Column | None]:
        """What is to be computed, since "how many hours" asks for a sum and not for a count."""
        if aggregate != "count" and not (subject.is_counted and aggregate == "sum"):
            return aggregate, self.numbers(subject, "sum")
        if subject.numbers and not is_money(subject.numbers):
            return "sum", subject.numbers
        if subject.things and subject.things not in self._groups:
            return "distinct", subject.things
        is_goods = subject.only and not subject.names_rows and not subject.numbers
        quantity = column_called(self.table, "quantity", "sum") if is_goods else None
        return ("sum", quantity) if quantity else ("count", None)

    def numbers(self, subject: Subject, named_by: str) -> Column:
        if subject.numbers:
            return subject.numbers
        if subject.lacking:
            raise not_found(self.table, subject.lacking, named_by)
        if subject.things and not subject.names_rows:
            return subject.things
        column = first_of(self.table, MONEY, "amount", named_by)
        if not column and subject.things and fold(subject.called) == fold(subject.things.name):
            return subject.things
        if not column:
            figures = [c for c in self.table.columns if c not in self._groups and _is_figure(c)]
            column = figures[0] if len(figures) == 1 else None
        if not column:
            raise not_found(self.table, "amount", named_by)
        return column

    def _subject(self, asked: str, named_by: str) -> Subject:
        subject, pieces = Subject(), _PIECE.findall(asked)
        if column := self._named(asked, named_by):
            self._take_column(subject, column, asked)
            return subject
        start = 0
        while start < len(pieces):
            for end in range(min(len(pieces), start + _MOST_PIECES), start, -1):
                if self._take(subject, _joined(pieces[start:end]), asked, named_by):
                    start = end
                    break
            else:
                raise not_found(self.table, asked, named_by)
        return subject

    def _take(self, subject: Subject, text: str, asked: str, named_by: str) -> bool:
        """Whether `text` means something, which then goes into `subject`."""
        words, table = words_of(text), self.table
        if fold(text) == "numbers" or (
            words in _IDLE and (text != asked or words not in MONEY_WORDS)
        ):
            return True
        if words in _ROW_COUNTS:
            subject.is_counted = True
            return self._take(subject, text[:2], asked, named_by)
        column = self._named(text, named_by)
        match = None if column else self.values.find(text, named_by)
        is_common = words in ROW_NOUNS | MONEY_WORDS
        # A department called Sales does not narrow "sales", but Expense under Type does.
        if match and (not is_common or _NAMED_AS_KIND.search(fold(match.column.name))):
            rest = set(words) - set(words_of(match.text)) - set(words_of(match.column.name))
            if any(holds(words, noun) and rest >= set(noun) for noun in ROW_NOUNS):
                return False  # the "sales" of "lamp sales" has its own turn
            subject.only.append(match)
            return True
        for names in () if column else money_names(text, table.name):
            if column := any_of(table, names, text, named_by):
                break
        if column and subject.numbers not in (None, column) and _is_figure(column):
            if words in ROW_NOUNS:  # "cost of sales"
                return True
            if not subject.names_rows:
                raise not_found(table, asked, named_by)
        if column:
            self._take_column(subject, column, text)
        elif words in _COUNTING:
            subject.is_counted = True
        elif words and holds(words_of(table.name), words):
            subject.names_rows = True
        elif words in ROW_NOUNS:
            subject.names_rows = True
            subject.lacking = text if words in MONEY_WORDS else subject.lacking
        else:
            return False
        return True

    def _named(self, text: str, named_by: str) -> Column | None:
        """The column of that name, unless "sales" only finds a column of words."""
        column = column_called(self.table, text, named_by)
        is_far = column and words_of(column.name) != words_of(text)
        if is_far and words_of(text) == ("item",):  # pieces, and not kinds of product
            return column_called(self.table, "quantity", named_by)
        is_unfit = column and is_far and words_of(text) in MONEY_WORDS and not _is_figure(column)
        return None if is_unfit else column

    def _take_column(self, subject: Subject, column: Column, text: str) -> None:
        subject.names_rows |= words_of(text) in ROW_NOUNS
        if _is_figure(column) or is_money(column):
            subject.numbers = column
            note_taken(self.table, column, text)
        else:
            subject.things, subject.called = column, text


def hinted_names(asked: str) -> Iterator[str]:
    """The phrases in `asked` that may be a column's name, the longest first."""
    pieces = _PIECE.findall(asked)[:_MOST_PIECES]
    for size in range(len(pieces), 0, -1):
        for start in range(len(pieces) - size, -1, -1):
            if words_of(text := _joined(pieces[start : start + size])) not in FILLERS:
                yield text


def agreed_filter(subjects: list[Subject]) -> list[Match]:
    """The values that narrow the rows: "lamp and desk sales" has two, for one column."""
    columns = {subject.numbers for subject in subjects if subject.numbers or subject.names_rows}
    differ = len({frozenset(subject.only) for subject in subjects}) > 1
    if differ and len(columns) > 1 and any(subject.only for subject in subjects[1:]):
        raise DataError(
            "The figures in `sum` are about different rows, and one table has one selection.",
            code="INVALID_INPUT",
            suggestion="Ask for each in a report of its own.",
        )
    return [match for subject in subjects for match in subject.only]


def _joined(pieces: list[str]) -> str:
    return re.sub(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])", "", " ".join(pieces))


def is_money(column: Column) -> bool:
    words = words_of(column.name)
    return words in MONEY_WORDS or (
        _is_figure(column) and any(holds(words, word) for word in MONEY_WORDS - {("total",)})
    )


def _is_figure(column: Column) -> bool:
    """Whether it holds numbers that make sense to add, as those of orders do not."""
    cells: list[Cell] = [c for c in islice(column.values(), _SAMPLE_VALUES) if not is_blank(c)]
    if 2 * sum(guess_number(cell) is not None for cell in cells) <= len(cells):
        return False
    is_whole = all(as_text(cell).isdecimal() for cell in cells)
    is_named_so = _NAMED_AS_ID.fullmatch(fold(column.name).replace("_", " "))
    return not (is_whole and (is_named_so or holds_codes(column) or holds_days(column)))
