"""Waits for a replica to have the writes whose loss in a failover would break the promise."""

import re
import time
from contextlib import suppress
from typing import Any

import redis
from redis.exceptions import OutOfMemoryError, ReadOnlyError

from skillrail.sdk.errors import Unavailable
from skillrail.sdk.values import Json
from skillrail.store.sentinel import Address, Sentinels

#: How long a replica has to confirm. A worker then asks again, which also renews a claim's lease.
CONFIRM_SECONDS = 1.5
WAIT_MS = 250
#: How long it is believed that there is no replica.
ALONE_SECONDS = 0.5

#: What a caller is told has happened, and what a skill relies on not to do something twice.
_ALWAYS = {
    *("submit", "signal", "approve", "resolve", "cancel", "retry", "delete", "pause"),
    *("admit", "checkpoint", "set_idempotency"),
}
_FOR_AN_EFFECT = {"commit", "fail", "suspend"}


def _needs_a_replica(script: str, args: Json, answer: Any) -> bool:
    if script == "claim":
        step = answer and answer["steps"][0]
        return bool(step) and is_effect(step.get("idempotent"), step.get("has_undo"))
    return script in _ALWAYS or (script in _FOR_AN_EFFECT and args["lease"].is_effect)


def is_effect(idempotent: object, has_undo: bool | None) -> bool:
    """A keyed step too: its key follows from the outputs before it, which must not be lost."""
    return idempotent is not True or bool(has_undo)


class Replication:
    def __init__(self, counter: str, sentinels: Sentinels | None) -> None:
        self._counter = counter
        self._sentinels = sentinels
        self._has_replica = False
        #: By address, since another thread's socket may still lead to an earlier primary.
        self._alone_until: dict[Address, float] = {}

    def check(self, socket: Any, script: str, args: Json, answer: Any) -> None:
        """Returns once the script's answer counts. A `ConnectionError` has it sent again."""
        if _needs_a_replica(script, args, answer):
            self._confirm(socket)
        elif self._sentinels:
            # A step is killed on that word, and an earlier primary does not know its claim.
            is_grave = script == "renew" and "lost" in answer.values()
            if self._sentinels.have_replaced(_address(socket), afresh=is_grave):
                raise redis.ConnectionError("it is no longer the primary")

    def _confirm(self, socket: Any) -> None:
        """Returns once a replica has all that was written on this socket, or there is none."""
        began, address = time.monotonic(), _address(socket)
        if began < self._alone_until.get(address, 0):
            return
        while self._has_replica or "state=online" in str(_ask(socket, "INFO", "replication")):
            # A replayed script writes nothing, and `WAIT` covers only this socket's writes.
            with suppress(OutOfMemoryError):
                socket.send_command("INCR", self._counter)
                socket.read_response()
            if (confirmed := _ask(socket, "WAIT", 1, WAIT_MS)) is None:
                break
            self._has_replica = confirmed > 0
            if self._has_replica:
                return
            if time.monotonic() > began + CONFIRM_SECONDS:
                raise Unavailable(
                    "Redis's replica is connected, and does not confirm writes.",
                    code="REDIS_UNAVAILABLE",
                    suggestion="Mend or stop the replica. With none, work goes on.",
                )
        # A primary also loses its replica when that is promoted, and takes writes for a while yet.
        if self._sentinels and not self._sentinels.vouch_for(address):
            raise redis.ConnectionError("the sentinels do not confirm that it is the primary")
        self._alone_until = {address: time.monotonic() + ALONE_SECONDS}


def _address(socket: Any) -> Address:
    return getattr(socket, "host", ""), getattr(socket, "port", 0)


def _ask(socket: Any, *command: object) -> Any:
    """None if this Redis does not allow the command, which `doctor` reports."""
    socket.send_command(*command)
    try:
        return socket.read_response()
    except redis.ResponseError as error:
        if re.search("replica|UNBLOCKED", str(error)) and command[0] == "WAIT":
            raise ReadOnlyError(str(error)) from error
        return None
