"""The reply to a request that the user gave none for. It grows until the skill can read it."""

from skillrail.sdk.values import Json
from skillrail_worker.crash_test.trial import Trial

#: Success, as most services and each of the chats spell it.
_SUCCESS: Json = {"id": "1", "ok": True, "code": 0, "errcode": 0}
#: What a field may turn out to be, in the order in which they are tried.
_SHAPES = ("text", "object", "list", "number", "empty")
_EMPTY = _SHAPES.index("empty")
_DEPTH = 3


class Guesses:
    def __init__(self) -> None:
        #: By name, the fields that the skill has missed, each with the number of its shape.
        self._fields: dict[str, int] = {}

    def reply(self, depth: int = _DEPTH) -> Json:
        """An inner object has every field too, since a skill does not say where it looked."""
        inner = self.reply(depth - 1) if depth else _SUCCESS
        values = {"text": "1", "object": inner, "list": [inner], "number": 1, "empty": []}
        return _SUCCESS | {name: values[_SHAPES[shape]] for name, shape in self._fields.items()}

    def learn_from(self, trial: Trial) -> bool:
        """Whether there is another reply to try."""
        newest = next((name for name in reversed(self._fields) if self._fields[name] != _EMPTY), "")
        if trial.missed and trial.missed not in self.reply(0):
            self._fields[trial.missed] = 0
        elif newest and trial.is_mistyped:
            self._fields[newest] += 1
        elif newest and trial.is_endless:  # it may be what leads to the next page
            self._fields[newest] = _EMPTY
        else:
            return False
        return True
