"""Where a table comes from: the input `file`, else the `source` in the skill's config."""

import tempfile
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from skillrail import Context, DataError, File, SkillError
from skillrail.sdk.tables import ReadOptions, Table, Wanted, read_table
from skillrail.sdk.tables.reader import MAX_FILE_MB

#: Each field's usual column names, and the keywords of longer ones. Both are comma-separated.
Fields = Mapping[str, tuple[str, str]]


class Source(ReadOptions):
    """The config of a skill that reads a table. Its options hold for `source` alone."""

    source: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    http_timeout: float = Field(20, gt=0)
    columns: dict[str, str] = Field(default_factory=dict)


class TableInput(ReadOptions):
    file: File | None = None
    #: The table's own names for columns that are not found under a usual one.
    columns: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class Opened:
    path: Path
    name: str
    options: TableInput
    #: Set if it was downloaded.
    url: str | None = None

    def read(self, fields: Fields, required: Set[str], *, keep_totals: bool = False) -> Table:
        own = self.options.columns
        wanted = {
            field: Wanted([own[field]])
            if field in own
            else Wanted(names.split(", "), field in required, keywords=keywords.split(", "))
            for field, (names, keywords) in fields.items()
        }
        table = read_table(self.path, self.name, wanted, self.options, keep_totals=keep_totals)
        if self.url and table.is_partial:
            raise _paged()
        return table


@contextmanager
def open_table(given: TableInput, ctx: Context, skill: str) -> Iterator[Opened]:
    if given.file:
        yield Opened(ctx.path(given.file), given.file.name, given)
        return
    config = ctx.config_as(Source)
    options = with_defaults(given, config)
    if not config.source:
        raise SkillError(
            "There is no table to read.",
            code="NO_SOURCE",
            suggestion=f"Give a file with -f, or set skills.{skill}.config.source in the "
            "settings to a path or a URL.",
        )
    if config.source.lower().startswith(("http://", "https://")):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "download")
            path.write_bytes(_download(config.source, config, ctx))
            yield Opened(path, "The source", options, config.source)
    elif (path := Path(config.source).expanduser()).is_file():
        yield Opened(path, path.name, options)
    else:
        raise DataError(
            f"The configured source, {path}, is not a file.",
            code="FILE_NOT_FOUND",
            suggestion="Set `source` to an absolute path that the workers can read.",
        )


def with_defaults(given: TableInput, defaults: BaseModel) -> TableInput:
    values = defaults.model_dump() | given.model_dump(exclude_defaults=True)
    return TableInput.model_validate(values)


def _download(url: str, config: Source, ctx: Context) -> bytes:
    headers = {name.encode(): value.strip().encode() for name, value in config.headers.items()}
    http = ctx.http.with_options(service="the source", max_mb=MAX_FILE_MB)
    reply = http.get(url, headers=headers, timeout=config.http_timeout)
    if 'rel="next"' in reply.headers.get("link", ""):
        raise _paged()
    return reply.content


def _paged() -> DataError:
    return DataError(
        "The source answered with only the first page of its table.",
        code="PAGED_SOURCE",
        suggestion="Set `source` to a URL that exports the whole table.",
    )
