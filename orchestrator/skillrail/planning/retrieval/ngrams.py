"""Texts as sets of character n-grams, which survive typos and need no word boundaries.

This needs only NumPy: SciPy's sparse arrays would add 140 MB to the plain install.
"""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Grams = NDArray[np.int32]

LONGEST_GRAM = 5
BUCKET_BITS = 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)
#: BM25's constant: a gram in this many of a skill's texts has half the weight that it can have.
SATURATION = 3.0


class Weighted(NamedTuple):
    """A sparse vector."""

    grams: Grams
    weights: Any


class InvertedIndex:
    def __init__(self, rows: Sequence[Weighted]) -> None:
        grams = np.concatenate([row.grams for row in rows])
        order = np.argsort(grams)
        self._grams, self._count = grams[order], len(rows)
        self._weights = np.concatenate([row.weights for row in rows])[order]
        self._rows = np.repeat(np.arange(len(rows)), [len(row.grams) for row in rows])[order]

    def dot(self, query: Weighted) -> Any:
        """Its product with each row."""
        starts, ends = (self._grams.searchsorted(query.grams, side) for side in ("left", "right"))
        lengths = ends - starts
        at = np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        products = self._weights[at] * np.repeat(query.weights, lengths)
        return np.bincount(self._rows[at], products, self._count).astype(np.float32)


def grams_of(text: str) -> Grams:
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    letters = np.frombuffer(f" {plain} ".encode("utf-32-le", "replace"), dtype=np.uint32)
    hashes, found = letters * _MIXER, []
    for length in range(2, LONGEST_GRAM + 1):
        hashes = (hashes[:-1] + letters[length - 1 :]) * _MIXER
        found.append(hashes >> np.uint64(64 - BUCKET_BITS))
    return np.unique(np.concatenate(found)).astype(np.int32)


def counted(texts: Sequence[Grams]) -> Weighted:
    """In how many of the texts each gram occurs."""
    return Weighted(*np.unique(np.concatenate(texts), return_counts=True))


def rarity(counts: Sequence[Weighted]) -> Any:
    """For each gram, from 0 when every row of `counts` has it to 1 when at most one has."""
    rows = len(counts) + 1
    holders = np.bincount(np.concatenate([row.grams for row in counts]), minlength=2**BUCKET_BITS)
    return (np.log(rows / holders.clip(1)) / np.log(rows)).astype(np.float32)


def bm25(counts: Sequence[Weighted], weights: Any) -> list[Weighted]:
    """How much each gram speaks for each row."""
    lengths = np.array([row.weights.sum() for row in counts])
    dampings = SATURATION * (1 + lengths / lengths.mean()) / 2
    return [
        Weighted(grams, (count / (count + damping) * weights[grams]).astype(np.float32))
        for (grams, count), damping in zip(counts, dampings, strict=True)
    ]


def unit_weighted(grams: Grams, weights: Any) -> Weighted:
    return Weighted(grams, weights[grams] / (np.linalg.norm(weights[grams]) + 1e-9))
