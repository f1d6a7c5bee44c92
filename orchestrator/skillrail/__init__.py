"""Skillrail's public names. With `skillrail.testing`, they are all that is kept stable."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skillrail.client import models
    from skillrail.client.aio import AsyncClient, AsyncRun
    from skillrail.client.client import Client
    from skillrail.client.run import Run
    from skillrail.sdk.context import Context
    from skillrail.sdk.errors import (
        DataError,
        Refusal,
        SkillError,
        SkillrailError,
        Snooze,
        TransientError,
        Unavailable,
    )
    from skillrail.sdk.files import File
    from skillrail.sdk.llm.client import Llm
    from skillrail.sdk.secrets import bearer
    from skillrail.settings import Settings

__all__ = [
    "AsyncClient",
    "AsyncRun",
    "Client",
    "Context",
    "DataError",
    "File",
    "Llm",
    "Refusal",
    "Run",
    "Settings",
    "SkillError",
    "SkillrailError",
    "Snooze",
    "TransientError",
    "Unavailable",
    "bearer",
    "models",
]

_HOMES = {
    "AsyncClient": "client.aio",
    "AsyncRun": "client.aio",
    "Client": "client.client",
    "Context": "sdk.context",
    "File": "sdk.files",
    "Llm": "sdk.llm.client",
    "Run": "client.run",
    "Settings": "settings",
    "bearer": "sdk.secrets",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `skillrail --help` does not wait for pydantic and Redis.
    if name not in __all__:
        raise AttributeError(f"module 'skillrail' has no attribute {name!r}")
    if name == "models":
        return import_module("skillrail.client.models")
    return getattr(import_module(f"skillrail.{_HOMES.get(name, 'sdk.errors')}"), name)
