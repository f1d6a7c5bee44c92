"""Reads a request's body, within the limits: a JSON object, or a form with its uploads."""

import json
from collections.abc import AsyncGenerator, AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import Depends, Request
from pydantic_core import from_json
from python_multipart.multipart import parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import ClientDisconnect

from skillrail.sdk.errors import Refusal
from skillrail.sdk.inputs import MAX_INPUT_BYTES, check_value_count
from skillrail.sdk.values import Json
from skillrail.web.auth import CallersClient
from skillrail.web.uploads import MAX_PARTS, read_multipart, too_large_upload, too_much_text


class Form(ImmutableMultiDict[str, str | Path]):
    """A `Path` here is always an upload of this request, and lasts as long as the request."""

    def text(self, name: str) -> str:
        """With plain line ends: a browser sends CRLF, whatever the field showed."""
        value = self.get(name)
        return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def read_text(raw: bytes, what: str) -> str:
    """UTF-8; or UTF-16, which is how Windows PowerShell saves a file."""
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        raise Refusal(f"{what} is not UTF-8.", suggestion="Send it as UTF-8.") from error


def read_json(written: str, what: str) -> Any:
    check_value_count(written)
    try:
        return from_json(written, allow_inf_nan=False)
    except ValueError as error:
        raise Refusal(f"{what} is not valid JSON: {error}.") from error


async def _text_of(request: Request, limit: int) -> str:
    raw = bytearray()
    async for chunk in _chunks(request, limit, too_much_text(limit)):
        raw += chunk
    return read_text(bytes(raw), "The body").strip()


async def _read_any_json(request: Request) -> Any:
    written = await _text_of(request, MAX_INPUT_BYTES)
    return await run_in_threadpool(read_json, written, "The body") if written else None


async def read_text_body(request: Request, limit: int = MAX_INPUT_BYTES) -> Json | Form:
    written = await _text_of(request, limit)
    # `curl -d '{...}'` calls its JSON a form.
    is_form = request.headers.get("content-type", "").startswith("application/x-www-form")
    if is_form and not written.startswith(("{", "[")):
        try:
            return Form(parse_qsl(written, True, errors="strict", max_num_fields=MAX_PARTS))
        except ValueError as error:
            raise Refusal(f"The form cannot be read: {error}.") from error
    body = await run_in_threadpool(read_json, written, "The body") if written else None
    if not isinstance(body, dict | None):
        raise Refusal("The body must be a JSON object.")
    return body or {}


async def _read_body(request: Request, client: CallersClient) -> AsyncIterator[Json | Form]:
    kind, _ = parse_options_header(request.headers.get("content-type"))
    if kind.lower() != b"multipart/form-data":
        yield await read_text_body(request)
        return
    max_file_mb = client.settings.max_file_mb
    limit = max_file_mb * 2**20 + 2 * MAX_INPUT_BYTES
    with TemporaryDirectory(prefix="skillrail-upload-") as folder:
        chunks = _chunks(request, limit, too_large_upload(max_file_mb))
        yield Form(await read_multipart(request.headers, chunks, Path(folder), max_file_mb))


async def _chunks(
    request: Request, limit: float, too_large: Refusal
) -> AsyncGenerator[bytes, None]:
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    size = 0
    try:
        async for chunk in request.stream():
            if (size := size + len(chunk)) > limit:
                raise too_large
            yield chunk
    except ClientDisconnect as error:
        raise Refusal("The request was broken off.") from error


Body = Annotated[Json | Form, Depends(_read_body)]
AnyJson = Annotated[Any, Depends(_read_any_json)]


def as_form(body: Body) -> Form:
    if not isinstance(body, Form):
        raise Refusal("Expected a form.", suggestion="For JSON, use the routes in /openapi.json.")
    return body


FormBody = Annotated[Form, Depends(as_form)]
