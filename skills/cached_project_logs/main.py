"""Reads the last good copy of a work log whose source is down."""

from datetime import UTC, datetime
from typing import Any

from babel.dates import format_timedelta

from _shared.work_logs.copies import open_copy
from _shared.work_logs.entries import LogQuery, read_log, select
from skillrail import Context, DataError


def run(params: LogQuery, ctx: Context) -> dict[str, Any]:
    copy = None if params.file else open_copy(params, ctx)
    if not copy:
        raise DataError(
            "The work log could not be read in time, and there is no cached copy of it.",
            code="NO_CACHED_COPY",
            suggestion="Retry the run once the source is back. The log has its error.",
            hints={"logs": {}},
        )
    opened, fetched = copy
    age = format_timedelta(datetime.now(UTC) - fetched, threshold=2, locale="en")
    warning = (
        f"The source did not answer, so this is from a cached copy that is {age} old "
        f"({fetched:%Y-%m-%d %H:%M} UTC)."
    )
    ctx.degrade(warning)
    table = read_log(opened, params)
    table.notes.insert(0, warning)
    try:
        return select(table, params)
    except DataError as error:
        message = f"{error.message} {warning}"
        raise DataError(message, code=error.code, suggestion=error.suggestion) from None
