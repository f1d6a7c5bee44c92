"""What people and tokens have done to a run."""

import getpass
import os
from datetime import UTC, datetime

from skillrail.sdk.values import to_json


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"


def written(actor: str, action: str, step: str | None = None, **options: object) -> str:
    """`options` never hold an input's value, which may be a secret."""
    at = datetime.now(UTC).isoformat(timespec="milliseconds")
    given = {name: value for name, value in options.items() if value}
    entry = {"at": at, "actor": actor, "action": action, "step": step}
    return to_json(entry | {"options": given} if given else entry)
