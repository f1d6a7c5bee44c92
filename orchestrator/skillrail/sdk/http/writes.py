"""The requests of one attempt that may change something: their keys, and which took effect."""

import hashlib
from collections import defaultdict

import httpx

from skillrail.sdk.checkpoints import Checkpoints
from skillrail.sdk.values import digest


class Writes:
    def __init__(self, step_key: str, checkpoints: Checkpoints) -> None:
        self._step_key = step_key
        self._checkpoints = checkpoints
        # Both go by the checkpoint in which a request is made, or None outside any.
        self._positions: dict[str | None, dict[object, int]] = defaultdict(dict)
        self._applied_in: set[str | None] = set()

    def key_for(self, request: httpx.Request) -> str:
        """The step's own key for its first write, and one derived from it for each other.

        A key goes by position and not by content, since a later attempt's request may hold
        a newer time stamp. A request that is sent again as it was keeps its key.
        """
        try:
            identity: object = request.method, request.url, hashlib.sha256(request.content).digest()
        except httpx.RequestNotRead:  # a stream or a file
            identity = object()
        checkpoint = self._checkpoints.current
        positions = self._positions[checkpoint]
        position = positions.setdefault(identity, len(positions))
        is_first = checkpoint is None and position == 0
        return self._step_key if is_first else digest(self._step_key, checkpoint, position)

    def note_applied(self) -> None:
        self._applied_in.add(self._checkpoints.current)

    @property
    def would_repeat(self) -> bool:
        """Whether another attempt would send again what may have taken effect."""
        return not self._applied_in.isdisjoint({None, *self._checkpoints.open})
