"""Gives each group of segments its number."""

from collections.abc import Mapping, Sequence

import numpy as np

from .voices import Span


def number_speakers(spans: Sequence[Span], groups: Mapping[int, int]) -> list[int]:
    """From 1, in order of first speech. A span with no group takes that of the nearest in time."""
    known = sorted(groups, key=spans.__getitem__)
    numbers = {group: n for n, group in enumerate(dict.fromkeys(groups[i] for i in known), 1)}
    starts, ends = np.array([spans[index] for index in known]).T

    def nearest(start: float, end: float) -> int:
        return known[int(np.argmin(np.maximum(starts - end, start - ends)))]

    return [numbers[groups[i if i in groups else nearest(*span)]] for i, span in enumerate(spans)]
