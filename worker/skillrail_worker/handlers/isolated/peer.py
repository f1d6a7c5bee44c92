"""Calls between two processes. Plain values are copied, and any other object stays where it is.

A call that is made while answering another is served by the thread that waits for that one. So
each thread has one counterpart, and threads do not hold each other up.
"""

import io
import operator
import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from queue import SimpleQueue
from types import BuiltinFunctionType, FunctionType
from typing import Any
from weakref import WeakSet

from skillrail.sdk.checkpoints import current_checkpoint, within_checkpoint
from skillrail_worker.handlers.isolated import exceptions

#: What these modules define is the same on both sides, and so is copied.
_COPIED = {"datetime", "decimal", "fractions", "pathlib", "uuid"}
_VALUES = f"{__package__}.values"

Chain = tuple[int, int]
#: Its kind, the number of the call, and what it holds.
Message = tuple[str, int, Any]

_peers: "WeakSet[Peer]" = WeakSet()


class Closed(BaseException):
    """The other process is gone."""


class Peer:
    def __init__(
        self,
        connection: Connection,
        root: object,
        start: Callable[[Callable[[], None]], object],
        as_value: Callable[[object], Any] = lambda _: NotImplemented,
    ) -> None:
        """`start` runs a call that no thread waits for. `as_value` is as `__reduce__` is."""
        self.connection, self.as_value, self._start = connection, as_value, start
        self.is_open = True
        #: By number, the objects that the other side has a `Remote` for.
        self.lent: dict[int, object] = {0: root}
        #: The numbers of the other side's objects that are no longer needed here.
        self.released: deque[int] = deque()
        self.numbers = count(1)
        self.root: Any = Remote(self, 0)
        self._inboxes: dict[Chain, SimpleQueue[Message]] = {}
        self._thread = threading.local()
        self._sending = threading.RLock()
        _peers.add(self)

    def listen(self) -> None:
        """Until the other process is gone."""
        try:
            with suppress(EOFError, OSError):
                while True:
                    self._deliver(*_Unpickler(self, self.connection.recv_bytes()).load())
        finally:
            self.is_open = False
            for inbox in list(self._inboxes.values()):
                inbox.put(("closed", 0, None))
            with self._sending:
                self.connection.close()

    def call(self, function: object, /, *args: object, **kwargs: object) -> Any:
        """Calls a `Remote`, or a built-in function, in the other process."""
        number = next(self.numbers)
        with self._in_chain((os.getpid(), number)) as chain:
            self._send(chain, ("call", number, (current_checkpoint(), function, args, kwargs)))
            while True:
                kind, about, content = self._inboxes[chain].get()
                if kind == "call":
                    self._answer(chain, about, content)
                elif kind == "closed":
                    self._inboxes[chain].put((kind, about, content))  # for the calls around it
                    raise Closed
                elif about == number and kind == "raise":
                    raise exceptions.rebuilt(*content)
                elif about == number:
                    return content

    def _deliver(self, chain: Chain, message: Message, released: list[int]) -> None:
        for number in released:
            self.lent.pop(number, None)
        if inbox := self._inboxes.get(chain):
            inbox.put(message)
        elif message[0] == "call":
            self._start(partial(self._serve, chain, *message[1:]))

    def _serve(self, chain: Chain, number: int, content: Any) -> None:
        with suppress(Closed), self._in_chain(chain):
            self._answer(chain, number, content)

    def _answer(self, chain: Chain, number: int, content: Any) -> None:
        checkpoint, function, args, kwargs = content
        try:
            with within_checkpoint(checkpoint):
                returned = function(*args, **kwargs)
            self._send(chain, ("return", number, returned))
        except (Closed, KeyboardInterrupt):
            raise
        except BaseException as error:
            self._send(chain, ("raise", number, exceptions.described(error)))

    @contextmanager
    def _in_chain(self, new: Chain) -> Iterator[Chain]:
        if chain := getattr(self._thread, "chain", None):
            yield chain
            return
        self._thread.chain, self._inboxes[new] = new, SimpleQueue()
        try:
            yield new
        finally:
            self._thread.chain = None
            del self._inboxes[new]

    def _send(self, chain: Chain, message: Message) -> None:
        if not self.is_open:
            raise Closed
        with self._sending:
            released = [self.released.popleft() for _ in range(len(self.released))]
            _Pickler(self, written := io.BytesIO()).dump((chain, message, released))
            try:
                self.connection.send_bytes(written.getbuffer())
            except OSError:
                raise Closed from None


def _forwarded(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args: self._peer_.call(function, self, *args)


class Remote:
    """Stands for an object in the other process."""

    _peer_: Peer
    _number_: int

    def __init__(self, peer: Peer, number: int) -> None:
        vars(self).update(_peer_=peer, _number_=number)

    __getattr__, __setattr__ = _forwarded(getattr), _forwarded(setattr)
    __getitem__, __setitem__ = _forwarded(operator.getitem), _forwarded(operator.setitem)
    __delitem__ = _forwarded(operator.delitem)
    __contains__, __len__ = _forwarded(operator.contains), _forwarded(len)
    __str__, __repr__, __format__ = _forwarded(str), _forwarded(repr), _forwarded(format)
    __bool__, __int__, __float__ = _forwarded(bool), _forwarded(int), _forwarded(float)
    __eq__, __hash__, __next__ = _forwarded(operator.eq), _forwarded(hash), _forwarded(next)
    __or__ = _forwarded(operator.or_)  # for a class in a type hint

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        return self._peer_.call(self, *args, **kwargs)

    def __iter__(self) -> Iterator[Any]:
        yield from self._peer_.call(list, self)

    def __enter__(self) -> Any:
        return self.__getattr__("__enter__")()

    def __exit__(self, *_: object) -> None:
        self.__getattr__("__exit__")(None, None, None)

    def __del__(self) -> None:
        self._peer_.released.append(self._number_)


class _Pickler(pickle.Pickler):
    def __init__(self, peer: Peer, file: io.BytesIO) -> None:
        super().__init__(file)
        self._peer = peer

    def reducer_override(self, value: Any) -> Any:
        """Python asks it of all but the plain built-in types."""
        if type(value) is Remote and value._peer_ is self._peer:
            return _yours, (value._number_,)
        if value is _yours or value is _mine or _is_copied(value):
            return NotImplemented
        for plain in (str, int, float):
            if isinstance(value, plain):
                return plain, (plain.__getnewargs__(value)[0],)  # type: ignore[arg-type]
        if (reduced := self._peer.as_value(value)) is not NotImplemented:
            return reduced
        self._peer.lent[number := next(self._peer.numbers)] = value
        return _mine, (number,)


def _is_copied(value: object) -> bool:
    if isinstance(value, BuiltinFunctionType) and value.__module__ in ("builtins", "_operator"):
        return True
    if isinstance(value, type | FunctionType):
        return (
            value.__module__.partition(".")[0] in (*_COPIED, "builtins")
            or value.__module__ == _VALUES
        )
    return isinstance(value, range) or type(value).__module__.partition(".")[0] in _COPIED


def _yours(number: int) -> None:
    """Like `_mine`, a name in a pickle, which `_Unpickler` gives its meaning."""


def _mine(number: int) -> None: ...


class _Unpickler(pickle.Unpickler):
    def __init__(self, peer: Peer, written: bytes) -> None:
        super().__init__(io.BytesIO(written))
        self._peer = peer

    def find_class(self, module: str, name: str) -> Any:
        if module != __name__:
            return super().find_class(module, name)
        return self._peer.lent.get if name == "_yours" else partial(Remote, self._peer)


def _let_go() -> None:
    """A forked process that kept a connection would hide its parent's death."""
    for peer in list(_peers):
        peer.is_open = False
        peer.connection.close()


os.register_at_fork(after_in_child=_let_go)
