"""Reads tables as people save them, and writes them as workbooks and Markdown.

The names here are the stable ones. The modules below hold the parts of the built-in reports.
"""

from skillrail.sdk.tables.cells import Cell, as_text, fold, is_blank
from skillrail.sdk.tables.columns import Column
from skillrail.sdk.tables.formats.markdown import markdown_table
from skillrail.sdk.tables.formats.workbook_writer import Worksheet, write_workbook
from skillrail.sdk.tables.layout.headers import Wanted
from skillrail.sdk.tables.reader import read_table
from skillrail.sdk.tables.table import ReadOptions, Table
from skillrail.sdk.tables.values.dates import dates
from skillrail.sdk.tables.values.labels import labels
from skillrail.sdk.tables.values.numbers import numbers

__all__ = [
    "Cell",
    "Column",
    "ReadOptions",
    "Table",
    "Wanted",
    "Worksheet",
    "as_text",
    "dates",
    "fold",
    "is_blank",
    "labels",
    "markdown_table",
    "numbers",
    "read_table",
    "write_workbook",
]
