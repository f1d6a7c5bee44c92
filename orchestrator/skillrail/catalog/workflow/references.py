"""The syntax of bindings: dotted paths from `$input`, `$steps`, `$last_output` or `$item`."""

import re
from collections.abc import Iterator
from typing import Any, TypeGuard

from skillrail.sdk.values import leaves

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
    return filter(is_reference, leaves(binding))


def lookalikes_in(binding: object) -> Iterator[str]:
    """Texts that were probably meant as references, such as `$inputs.n` or `Hi $input.name`."""
    texts = (leaf for leaf in leaves(binding) if isinstance(leaf, str))
    return (text for text in texts if _LOOKALIKE.search(text) and not _REFERENCE.fullmatch(text))
