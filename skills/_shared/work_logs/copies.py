"""The last good download of each work log, for when its source is down."""

from datetime import UTC, datetime

from pydantic import BaseModel

from _shared.table_source import Opened, TableInput, with_defaults
from skillrail import Context, Unavailable


class _Label(BaseModel):
    """The first line of a copy."""

    fetched: datetime
    options: TableInput


def keep_copy(opened: Opened, ctx: Context) -> None:
    if not opened.url:
        return
    label = _Label(fetched=datetime.now(UTC), options=opened.options).model_dump_json().encode()
    try:
        ctx.keep(f"work log {opened.url}", b"\n".join([label, opened.path.read_bytes()]))
    except Unavailable as error:  # the report itself does not need it
        ctx.log.warning(f"No copy of the log was kept: {error}")


def open_copy(given: TableInput, ctx: Context) -> tuple[Opened, datetime] | None:
    """The copy, to be read as it was when fetched, and when that was."""
    if not (kept := ctx.kept(f"work log {ctx.config.get('source')}")):
        return None
    first_line, _, content = kept.partition(b"\n")
    label = _Label.model_validate_json(first_line)
    path = ctx.path(ctx.save("copy", content))
    return Opened(path, "The cached copy", with_defaults(given, label.options)), label.fetched
