"""A run's files, served so that a browser saves them and never runs them."""

from collections.abc import Iterator
from functools import partial

from fastapi.responses import FileResponse

from skillrail.sdk.errors import DataError, Refusal
from skillrail.sdk.files import File, files_in
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord
from skillrail.web.uploads import own_name


def download(run: RunRecord, wanted: str) -> FileResponse:
    """Of several files with one name, the output's comes first."""
    file = next((file for file in _files_of(run) if wanted in (file.sha256, file.name)), None)
    if not file:
        raise Refusal(
            f"Run {run.id} has no file {wanted!r:.200}.",
            code="NOT_FOUND",
            suggestion="Give the `name` or the `sha256` of a file in the run.",
        )
    try:
        path = run.payloads.files.local_path(file)
    except DataError as error:
        raise Refusal(error.message, code="NOT_FOUND", suggestion=error.suggestion) from error
    return FileResponse(
        path,
        filename=own_name(file.name),
        media_type="application/octet-stream",
        headers={"Content-Security-Policy": "default-src 'none'; sandbox"},
    )


def _files_of(run: RunRecord) -> Iterator[File]:
    yield from files_in(if_readable(lambda: run.output))
    for step in run.steps.values():
        yield from files_in(if_readable(partial(run.result_of, step.id)))
        yield from files_in(if_readable(partial(run.edits_of, step)))
    yield from files_in(if_readable(lambda: [run.inputs, run.run_request.inputs]))
