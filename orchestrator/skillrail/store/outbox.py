"""The events that wait to be sent to the channels that their runs name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Event:
    """A run came to rest. `queue_events` in lib/runs.lua writes it."""

    channel: str
    entry: str
    run: str
    #: Counts the run's events.
    number: int
    state: str
    at_ms: int


class Outbox:
    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def take(self, channels: Sequence[str], seconds: float) -> list[Event]:
        """The first due of each channel. One that is not settled in `seconds` comes again."""
        taken = self._call("take_events", channels=channels, lease_ms=seconds * 1000)
        return [
            Event(channel, entry, run, int(number), state, int(at))
            for channel, entry in taken
            for run, number, state, at in [entry.split()]
        ]

    def settle(self, event: Event, line: str | None, again_in: float | None = None) -> None:
        which = {"channel": event.channel, "event": event.entry, "run": event.run}
        again_in_ms = None if again_in is None else round(again_in * 1000)
        self._call("settle_event", **which, line=line, again_in_ms=again_in_ms)

    def pending(self) -> dict[str, int]:
        """By channel."""
        return dict(self._call("read/events"))
