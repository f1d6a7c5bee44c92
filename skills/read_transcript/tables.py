"""CSV with any usual separator, and tables from Markdown or Word."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from skillrail import DataError

from .heading import find_date, is_sentence, with_day_of
from .records import Transcript, fields_named, segments_of
from .speakers import could_be_name
from .times import SPAN, to_seconds

_SEPARATORS = ",;\t|"
_MOST_HEADING_LINES = 30
_RULE = re.compile(r"[\s:-]*")
_SPAN = re.compile(SPAN)
_FIGURE = re.compile(r"[^\w:]{0,3}\d[\d.,' ]*[^\w:]{0,2}元?")
_SPEAKER = re.compile(r"(?i)speaker|发言|说话|讲话")
_SPOKEN = re.compile(
    r"(?i)\b(?:i|we|you|it|is|are|that|yes|yeah|ok|okay|hi|hello|thanks)\b|[我你他咱吗呢吧了是好嗯，]|\w的\w"
)

Row = list[str]


def read_table(lines: list[str], name: str) -> Transcript | None:
    for at, line in enumerate(lines[:_MOST_HEADING_LINES]):
        for separator in _SEPARATORS:
            header = tuple(next(_rows([line[:2000]], separator), []))
            columns = fields_named(header)
            if "text" in columns and len(columns) > 1:
                rows = _all_rows(lines[at + 1 :], separator, name)
                body = [row for row in rows if tuple(row) != header]
                texts = [row[columns["text"]] for row in body if len(row) > columns["text"]]
                is_data = not _SPEAKER.search(line) and _has_figures(
                    [row for row in body if len(row) == len(header)], columns
                )
                if texts and not _is_speech(texts) and (is_data or not any(map(_has_words, texts))):
                    raise _no_speech(name, lines)
                heading = [above.strip(_SEPARATORS + '"') for above in lines[:at]]
                return _transcript(body, columns, len(header), separator, heading)
    if _is_table_of_data(lines):
        raise _no_speech(name, lines)
    return _read_by_content(lines, name) if name.lower().endswith((".csv", ".tsv")) else None


def _read_by_content(lines: list[str], name: str) -> Transcript | None:
    """A table whose header is missing or in other words."""
    for separator in reversed(_SEPARATORS):
        sample = list(islice(_rows([line[:2000] for line in lines[:200]], separator), 20))
        if len({len(row) for row in sample}) != 1 or len(sample[0]) < 2:
            continue
        columns = _guess_columns(sample[1:] or sample)
        if not columns:
            raise _no_speech(name, lines)
        rows = _all_rows(lines, separator, name)
        first = rows[0]
        has_header = (
            not _is_time(first[columns["start"]])
            if "start" in columns
            else len(first[columns["text"]].split()) == 1 and first[columns["text"]][-1].isalpha()
        )
        return _transcript(rows[has_header:], columns, len(first), separator, [])
    return None


def _guess_columns(rows: list[Row]) -> dict[str, int]:
    cells = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
    numeric = [at for at, column in enumerate(cells) if all(map(_is_time, column))]
    timed = [at for at in numeric if not all(cell.isdecimal() for cell in cells[at])]
    worded = [at for at in range(len(cells)) if at not in numeric]
    text = max(worded, key=lambda at: sum(map(len, cells[at])), default=None)
    if text is None or not _is_speech(cells[text]):
        return {}
    named = [at for at in worded if at != text and all(map(could_be_name, cells[at]))]
    columns = {"text": text, **dict(zip(("start", "end"), timed, strict=False))}
    return columns | ({"speaker": named[0]} if named else {})


def _is_table_of_data(lines: list[str]) -> bool:
    """Whether most lines are rows of figures or short names, whatever the file is called."""
    sample = [line.strip()[:2000] for line in lines if line.strip()][:200]
    spaced = [re.sub(r" {2,}", "\t", line) for line in sample]
    for separator, written in [*((each, sample) for each in _SEPARATORS), ("\t", spaced)]:
        rows = list(_rows([line.strip("|") for line in written], separator))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width = max(widths, key=widths.__getitem__, default=0)
        body = [row for row in rows if len(row) == width][1:]
        if len(body) < max(2, 0.6 * len(rows) - 1) or (separator == "," and _are_labelled(body)):
            continue
        has_speech = any(map(_is_speech, zip(*body, strict=True)))
        is_timed = any(all(map(_SPAN.fullmatch, column)) for column in zip(*body, strict=True))
        if _has_figures(body, {}):
            return not (has_speech and is_timed)
        is_prose = separator == "," and any(", " in line for line in written)
        if width > 2 and not (has_speech or is_timed or is_prose):
            return True
    return False


def _are_labelled(rows: list[Row]) -> bool:
    """Whether they are lines such as `Ana: Yes, 40`, which only happen to hold commas."""
    return all(re.search(r"\D[:：]|[\])][:：]? ", ",".join(row[:2])) for row in rows)


def _has_figures(rows: list[Row], taken: dict[str, int]) -> bool:
    """Whether a column holds days or amounts. Times, line numbers and confidences are neither."""
    for at, column in enumerate(zip(*rows, strict=True)):
        cells = [cell for cell in column if cell]
        if not cells or at in (taken.get("start"), taken.get("end"), taken.get("speaker")):
            continue
        if all(find_date(cell)[0] == cell for cell in cells) and len(set(cells)) > 1:
            return True
        if all(map(_FIGURE.fullmatch, cells)):
            numbers = [to_seconds(cell) for cell in cells]
            known = [number for number in numbers if number is not None]
            is_speaker = len(rows[0]) <= 4 and set(known) <= {0, 1, 2, 3} and at < len(rows[0]) - 1
            is_rising = known == sorted(known) and at < len(rows[0]) - 1
            if known != numbers or not (is_rising or is_speaker or max(known) <= 1):
                return True
    return False


def _is_speech(cells: Sequence[str]) -> bool:
    """Whether a fair share of the cells read as something said."""
    worded = [cell for cell in cells if _has_words(cell)]
    said = sum(
        is_sentence(cell) or bool(_SPOKEN.search(cell)) or len(cell.split()) > 5 for cell in worded
    )
    return 3 * said >= sum(map(bool, cells)) > 0


def _has_words(cell: str) -> bool:
    return bool(re.search(r"[^\W\d_]", cell.replace(find_date(cell)[0], ""))) and not _is_time(cell)


def _no_speech(name: str, lines: list[str]) -> DataError:
    first = next(filter(None, map(str.strip, lines)))
    return DataError(
        f"{name} is a table with no column of speech, not a transcript. It starts: {first[:80]}",
        code="UNSUPPORTED_FILE",
        suggestion="For a report on figures, use table_report. If it is a transcript, head the"
        " columns Speaker and Text, and Start if there are times.",
    )


def _transcript(
    rows: list[Row], columns: dict[str, int], width: int, separator: str, heading: list[str]
) -> Transcript:
    at = columns["text"]
    for row in rows:
        # Cells beyond the header's come from speech that holds the separator and is not quoted.
        if (extra := len(row) - width) > 0:
            row[at : at + extra + 1] = [f"{separator} ".join(filter(None, row[at:][: extra + 1]))]
    records = [{field: row[at] for field, at in columns.items() if at < len(row)} for row in rows]
    first_time = records[0].get("start", "") if records else ""
    return Transcript(segments_of(records), with_day_of(first_time, heading))


def _all_rows(lines: list[str], separator: str, name: str) -> list[Row]:
    try:
        return list(_rows(lines, separator))
    except csv.Error as error:
        raise DataError(
            f"{name} is not a valid table: {error}.",
            code="DAMAGED_FILE",
            suggestion="Look for a quotation mark that is never closed.",
        ) from None


def _rows(lines: list[str], separator: str) -> Iterator[Row]:
    ended = (f"{line}\n" for line in lines)
    for row in csv.reader(ended, delimiter=separator, skipinitialspace=True):
        if not _RULE.fullmatch("".join(row)):
            yield [cell.strip() for cell in row]


def _is_time(cell: str) -> bool:
    return to_seconds(cell) is not None or bool(_SPAN.fullmatch(cell))
