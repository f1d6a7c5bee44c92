"""The guest's `File` and `bearer`, which need no pydantic; and how its arguments reach the host."""

import io
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class File:
    """A stored file. It is a field's type for pydantic 1 and 2 alike."""

    name: str
    size: int
    sha256: str
    uri: str

    @classmethod
    def model_validate(cls, value: Any) -> "File":
        return value if isinstance(value, cls) else cls(**value)

    def model_dump(self, **_: object) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> dict[str, Any]:
        return {"type": "object", "format": "file"}


def bearer(token: Any) -> dict[str, str]:
    text = (token.get_secret_value() if hasattr(token, "get_secret_value") else token or "").strip()
    return {"Authorization": f"Bearer {text.removeprefix('Bearer ')}"} if text else {}


def as_value(value: object) -> Any:
    """What the host's libraries would not take from a stand-in, as `__reduce__` gives it."""
    kind = type(value)
    if isinstance(value, File):
        return dict, (asdict(value),)
    if isinstance(value, Mapping):
        return dict, (list(value.items()),)
    if isinstance(value, list | tuple):
        return list if isinstance(value, list) else tuple, (list(value),)
    if isinstance(value, io.IOBase):
        return open_file, (str(getattr(value, "name", "upload")), value.read())
    if kind.__module__.startswith("httpx") and kind.__name__ in ("Timeout", "BasicAuth"):
        return of_httpx, (kind.__name__, vars(value))
    return NotImplemented


def open_file(name: str, content: bytes | str) -> io.BytesIO:
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def of_httpx(name: str, state: dict[str, Any]) -> object:
    import httpx

    made = object.__new__(getattr(httpx, name))
    vars(made).update(state)
    return made
