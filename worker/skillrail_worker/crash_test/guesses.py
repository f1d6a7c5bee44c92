"""The reply to a request that the user gave none for. It grows until the skill can read it."""

from skillrail.sdk.values import Json

#: Success, as most services and each of the chats spell it.
_SUCCESS: Json = {"id": "1", "ok": True, "code": 0, "errcode": 0}
#: What a field may turn out to be, in the order in which they are tried.
_SHAPES = ("text", "object", "list", "number")
_DEPTH = 3


class Guesses:
    def __init__(self) -> None:
        #: By name, the fields that the skill has missed, each with the number of its shape.
        self._fields: dict[str, int] = {}

    def reply(self, depth: int = _DEPTH) -> Json:
        """An inner object has every field too, since a skill does not say where it looked."""
        inner = self.reply(depth - 1) if depth else _SUCCESS
        values = {"text": "1", "object": inner, "list": [inner], "number": 1}
        return _SUCCESS | {name: values[_SHAPES[shape]] for name, shape in self._fields.items()}

    def add(self, missed: str) -> bool:
        """False if that field is there already."""
        if missed in _SUCCESS or missed in self._fields:
            return False
        self._fields[missed] = 0
        return True

    def reshape(self) -> bool:
        """Tries the newest field as another type. False if none is left."""
        newest = next(reversed(self._fields), None)
        if newest is None or self._fields[newest] == len(_SHAPES) - 1:
            return False
        self._fields[newest] += 1
        return True
