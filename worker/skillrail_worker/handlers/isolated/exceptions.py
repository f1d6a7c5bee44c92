"""Carries an exception to the other process, where its class may not exist."""

import sys
import traceback
from collections.abc import Collection
from typing import Any

from skillrail.sdk import errors

#: Where a class means the same on both sides.
_COMMON = {*sys.stdlib_module_names, "httpx"}
_FIELDS = (
    *("message", "code", "suggestion", "hints", "applied", "retry_after"),
    *("seconds", "may_have_applied"),
)


def described(error: BaseException) -> tuple[Any, ...]:
    """The arguments of `rebuilt`. One that came from the other process goes back as itself."""
    if "_original" in vars(error):
        return (vars(error)["_original"],)
    classes = [(kind.__module__, kind.__name__) for kind in type(error).__mro__]
    args = [arg if type(arg) in (str, int, float) else str(arg) for arg in error.args]
    if isinstance(error, errors.SkillrailError | errors.Snooze):
        fields = {name: getattr(error, name) for name in _FIELDS if hasattr(error, name)}
        fields["is_from_sdk"] = errors.is_from_sdk(error)
        return None, classes, args, fields
    trace = "".join(traceback.format_exception(error))
    return error, classes, args, {}, str(error), trace, list(vars(error))


def rebuilt(
    original: Any,
    classes: list[tuple[str, str]] | None = None,
    args: tuple[object, ...] = (),
    fields: dict[str, Any] | None = None,
    text: str = "",
    trace: str = "",
    attributes: Collection[str] = (),
) -> BaseException:
    """`attributes`, such as an HTTP error's `response`, are fetched from `original` when used."""

    def fetch(_: object, wanted: str) -> Any:
        if wanted not in attributes:
            raise AttributeError(wanted)
        return getattr(original, wanted)

    if not classes:
        assert isinstance(original, BaseException)
        return original
    kind = next(filter(None, (_known(*name) for name in classes)))
    if original is not None:
        module, name = classes[0]
        members = {"__module__": module, "__str__": lambda _: text, "__getattr__": fetch}
        kind = type(name, (kind,), members)
        fields = {"_original": original, "__notes__": [f"In the other process:\n{trace}"]}
    error = kind.__new__(kind)
    error.args = tuple(args)
    vars(error).update(fields or {})
    return error


def _known(module: str, name: str) -> type[BaseException] | None:
    if module != errors.__name__ and module.partition(".")[0] not in _COMMON:
        return None
    kind = getattr(sys.modules.get(module), name, None)
    is_usable = isinstance(kind, type) and not issubclass(kind, BaseExceptionGroup)
    return kind if is_usable and kind and issubclass(kind, BaseException) else None
