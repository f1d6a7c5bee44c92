"""The guest's `File` and `bearer`, which need no pydantic; and how its arguments reach the host."""

import io
import json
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

    def model_dump_json(self, **_: object) -> str:
        return json.dumps(asdict(self), ensure_ascii=False)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: object) -> dict[str, Any]:
        return {"type": "object", "format": "file"}


def bearer(token: Any) -> dict[str, str]:
    text = (token.get_secret_value() if hasattr(token, "get_secret_value") else token or "").strip()
    return {"Authorization": f"Bearer {text.removeprefix('Bearer ')}"} if text else {}


def as_value(value: object) -> Any:
    """What the host's libraries would not take from a stand-in, as `__reduce__` gives it."""
    if isinstance(value, File):
        return dict, (asdict(value),)
    if reduced := _httpx_value(value):
        return reduced
    if isinstance(value, Mapping):
        return dict, (list(value.items()),)
    if isinstance(value, list | tuple):
        return list if isinstance(value, list) else tuple, (list(value),)
    if isinstance(value, io.IOBase):
        return open_file, (str(getattr(value, "name", "upload")), value.read())
    return NotImplemented


def _httpx_value(value: Any) -> Any:
    """The skill's httpx may be of another version than the host's, so it goes by public names."""
    kinds = {kind.__name__ for kind in type(value).__mro__ if kind.__module__.startswith("httpx")}
    if "Timeout" in kinds:
        return of_httpx, ("Timeout", [], value.as_dict())
    if pairs := kinds & {"Headers", "QueryParams"}:  # in which a name may come twice
        return of_httpx, (pairs.pop(), [value.multi_items()], {})
    if "Request" in kinds:
        parts = {"content": value.read(), "headers": value.headers}
        return of_httpx, ("Request", [value.method, str(value.url)], parts)
    if "Auth" in kinds:
        return of_auth, (value.sync_auth_flow,)
    return None


def open_file(name: str, content: bytes | str) -> io.BytesIO:
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def of_httpx(name: str, args: list[object], kwargs: dict[str, object]) -> object:
    import httpx

    return getattr(httpx, name)(*args, **kwargs)


def of_auth(flow: object) -> object:
    """The skill's own flow goes on running in its process."""
    vars(auth := of_httpx("Auth", [], {}))["sync_auth_flow"] = flow
    return auth
