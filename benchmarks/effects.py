"""The work of a step in the chaos run, for our skills and for the peer's tasks alike."""

import os
import time
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

#: Before the effect and after it, so that kills land on both sides.
PAUSE_SECONDS = 0.1

_opener = build_opener(ProxyHandler({}))


def visit(receiver: str, of: str, key: str, label: str = "") -> None:
    """See tests/receiver.py."""
    _get(f"{receiver}/gate", of=of, name="start", pid=os.getpid())
    time.sleep(PAUSE_SECONDS)
    _get(f"{receiver}/effect", of=of, key=key, label=label)
    time.sleep(PAUSE_SECONDS)


def has_applied(receiver: str, of: str, label: str) -> bool:
    try:
        _get(f"{receiver}/find", of=of, label=label)
    except HTTPError as error:
        if error.code == 404:
            return False
        raise
    return True


def _get(url: str, **query: object) -> None:
    _opener.open(f"{url}?{urlencode(query)}").close()
