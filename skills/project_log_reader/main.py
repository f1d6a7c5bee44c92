"""Reads a period's work log entries from a file or the configured source."""

from typing import Any

from _shared.table_source import open_table
from _shared.work_logs.copies import keep_copy
from _shared.work_logs.entries import LogQuery, read_log, select
from skillrail import Context


def run(params: LogQuery, ctx: Context) -> dict[str, Any]:
    with open_table(params, ctx, "project_log_reader") as opened:
        table = read_log(opened, params)
        keep_copy(opened, ctx)  # only now, so that an error page never replaces a good copy
    return select(table, params)
