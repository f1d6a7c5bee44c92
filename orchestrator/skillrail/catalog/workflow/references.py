"""The syntax of bindings: dotted paths from `$input`, `$steps`, `$last_output` or `$item`."""

import re
from collections.abc import Iterator
from typing import Any, TypeGuard

_REFERENCE = re.compile(r"\$(input|steps|last_output|item)(\.[^.\s]+)*")
_LOOKALIKE = re.compile(r"(\$\{?|\{\{\s*)(inputs?|steps?|last_output|items?)\b|^\$[a-z_]+\.\w")


def is_reference(binding: object) -> TypeGuard[str]:
    return isinstance(binding, str) and _REFERENCE.fullmatch(binding) is not None


def alternatives(binding: object) -> list[Any] | None:
    """The bindings in `{first: [a, b]}`, which stands for the first that has a value."""
    if isinstance(binding, dict) and binding.keys() == {"first"}:
        options = binding["first"]
        return options if isinstance(options, list) else None
    return None


def references_in(binding: object) -> Iterator[str]:
    return filter(is_reference, _texts_in(binding))


def lookalikes_in(binding: object) -> Iterator[str]:
    """Texts that were probably meant as references, such as `$inputs.n` or `Hi $input.name`."""
    return (t for t in _texts_in(binding) if _LOOKALIKE.search(t) and not _REFERENCE.fullmatch(t))


def _texts_in(binding: object) -> Iterator[str]:
    if isinstance(binding, str):
        yield binding
    elif isinstance(binding, dict | list):
        for part in binding.values() if isinstance(binding, dict) else binding:
            yield from _texts_in(part)
