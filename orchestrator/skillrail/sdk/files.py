"""Files are kept by content; runs carry only a reference."""

import hashlib
import io
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

from pydantic import BaseModel, ConfigDict, Field

from skillrail.sdk.errors import DataError, Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.private import private_file, private_folder, replacing

FILE_SCHEMA = {"type": "object", "format": "file"}
#: How long a worker keeps its copy of a remote file after the last use.
DOWNLOAD_KEPT_SECONDS = 86_400
#: How the id of bytes that are kept by name begins.
KEPT = "kept/"


class File(BaseModel):
    """A stored file. `ctx.path` gives its bytes, and `ctx.save` makes one."""

    model_config = ConfigDict(frozen=True)

    name: str
    size: int
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    uri: str

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, Any]:
        return dict(FILE_SCHEMA)


def is_file(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == File.model_fields.keys()


def files_in(value: object) -> Iterator[File]:
    """Every file reference in a JSON value."""
    if is_file(value):
        yield File.model_validate(value)
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from files_in(part)


def kept_id(name: str) -> str:
    return KEPT + hashlib.sha256(name.encode()).hexdigest()


class FileStore:
    """A folder, or any place that fsspec reaches, with each file under its SHA-256.

    A file is always found by its hash and never by its `uri`, so a forged reference cannot
    name a path outside the store.
    """

    def __init__(
        self, url: str, options: dict[str, Any], downloads: Path, *, is_private: bool = False
    ) -> None:
        self._is_private = is_private
        self.url = url
        #: The URL without a password.
        self.name = re.sub(r"(?<=://)[^/]*@", "", url)
        self._options = options
        self._downloads = downloads

    def put(
        self,
        name: str,
        content: bytes | Path | IO[bytes],
        hold: Callable[[str], None] | None = None,
    ) -> File:
        """Stores `content`. `hold` gets the hash first, to keep retention's hands off it."""
        with _reading(content) as source:
            sha256 = hashlib.file_digest(source, "sha256").hexdigest()  # type: ignore[call-overload]
            size = source.seek(0, io.SEEK_END)
            if hold:
                hold(sha256)
            with self._reaching() as fs:
                path = self._path(sha256)
                if not fs.exists(path):
                    source.seek(0)
                    self._write(source, path)
                uri = fs.unstrip_protocol(path)
        name = re.sub("[\ud800-\udfff]", "\ufffd", Path(name).name)  # it need not be UTF-8
        return File(name=name, size=size, sha256=sha256, uri=uri)

    def has(self, sha256: str) -> bool:
        with self._reaching() as fs:
            return bool(fs.exists(self._path(sha256)))

    def local_path(self, file: File) -> Path:
        """A path on this machine with the file's bytes. Do not write to it."""
        if not self.has(file.sha256):
            raise DataError(
                f"{file.name} is not in the file store.",
                code="FILE_NOT_FOUND",
                suggestion="Give every worker the same storage_url, or submit the file again.",
            )
        if self.is_local:
            return Path(self._path(file.sha256))
        copy = self._downloads / file.sha256
        try:
            os.utime(copy)
        except FileNotFoundError:
            self._download(file.sha256, copy)
        return copy

    def keep(self, name: str, content: bytes) -> None:
        """Apart from the files by content, a few are kept by name, beyond their runs."""
        with self._reaching():
            self._write(io.BytesIO(content), self._path(kept_id(name)))

    def kept(self, name: str) -> bytes | None:
        with self._reaching() as fs, suppress(FileNotFoundError):
            return bytes(fs.cat_file(self._path(kept_id(name))))
        return None

    def delete(self, id: str) -> None:
        """By its hash, or its `kept_id`."""
        with self._reaching() as fs, suppress(FileNotFoundError):
            (self._downloads / id).unlink(missing_ok=True)
            fs.rm_file(self._path(id))

    def _download(self, sha256: str, copy: Path) -> None:
        """Makes room first: retention reaches the store, but not each machine's copies."""
        with self._reaching() as fs:
            private_folder(self._downloads)
            for other in self._downloads.iterdir():
                with suppress(FileNotFoundError):
                    if other.stat().st_mtime < time.time() - DOWNLOAD_KEPT_SECONDS:
                        other.unlink()
            with replacing(copy) as partial:
                fs.get_file(self._path(sha256), str(private_file(partial)))

    def _write(self, source: IO[bytes], path: str) -> None:
        fs, _ = self._place
        if not self.is_local:
            # Left to commit itself on closing, an interrupted upload would pass for the file.
            upload = fs.open(path, "wb", autocommit=False)
            try:
                with upload:
                    shutil.copyfileobj(source, upload)
            except BaseException:
                upload.discard()
                raise
            upload.commit()
            return
        with replacing(Path(path)) as partial:
            if self._is_private:
                private_file(partial)
            else:  # other users' workers may share it
                partial.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("wb") as target:
                shutil.copyfileobj(source, target)
                target.flush()
                os.fsync(target.fileno())

    def _path(self, id: str) -> str:
        return f"{self._place[1]}/{id if id.startswith(KEPT) else f'{id[:2]}/{id}'}"

    @property
    def is_local(self) -> bool:
        with self._reaching() as fs:
            return "file" in fs.protocol

    @lazy
    def _place(self) -> tuple[Any, str]:
        import fsspec

        options = self._options
        if self.url.startswith(("s3://", "s3a://")):
            options = _with_plain_uploads(options)
        fs, root = fsspec.url_to_fs(self.url, use_listings_cache=False, **options)
        return fs, root.rstrip("/")

    @contextmanager
    def _reaching(self) -> Iterator[Any]:
        try:
            yield self._place[0]
        except Exception as error:  # each fsspec backend has errors of its own
            raise Unavailable(
                f"The file store at {self.name} cannot be used: {error}",
                code="STORAGE_UNAVAILABLE",
                suggestion="Install that package. For S3, run `pip install 'skillrail[s3]'`."
                if isinstance(error, ImportError)
                else "Check storage_url, its credentials and its free space.",
            ) from error


def _with_plain_uploads(options: dict[str, Any]) -> dict[str, Any]:
    """botocore's own default is `aws-chunked` checksums, which some compatible stores refuse."""
    names = ("request_checksum_calculation", "response_checksum_validation")
    plain = {name: os.environ.get(f"AWS_{name.upper()}", "when_required") for name in names}
    return options | {"config_kwargs": plain | options.get("config_kwargs", {})}


def _reading(content: bytes | Path | IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    if isinstance(content, Path):
        return content.open("rb")
    return nullcontext(io.BytesIO(content) if isinstance(content, bytes) else content)
