"""Texts as sets of character n-grams, which survive typos and need no word boundaries."""

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

Sparse = Any

LONGEST_GRAM = 5
BUCKET_BITS = 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)
#: BM25's constant: a gram in this many of a skill's texts has half the weight that it can have.
SATURATION = 3.0


def grams(texts: Sequence[str]) -> Sparse:
    """A row a text, with a one for each of its n-grams."""
    rows = [_buckets(text) for text in texts]
    columns, ends = np.concatenate(rows), np.cumsum([0, *map(len, rows)], dtype=np.int32)
    ones = np.ones(len(columns), dtype=np.float32)
    return csr_array((ones, columns, ends), shape=(len(texts), 2**BUCKET_BITS))


def rarity(counts: Sparse) -> Any:
    """For each gram, from 0 when every row of `counts` has it to 1 when at most one has."""
    rows = counts.shape[0] + 1
    holders = np.bincount(counts.indices, minlength=counts.shape[1]).clip(1)
    return (np.log(rows / holders) / np.log(rows)).astype(np.float32)


def bm25(counts: Sparse, weights: Any) -> Sparse:
    """How much each gram speaks for each row, given in how many of the row's texts it occurs."""
    lengths = counts.sum(axis=1)
    damping = np.repeat(SATURATION * (1 + lengths / lengths.mean()) / 2, np.diff(counts.indptr))
    scored = counts.copy()
    scored.data = (counts.data / (counts.data + damping) * weights[counts.indices]).astype("f4")
    return scored


def unit_rows(rows: Sparse, weights: Any = None) -> Sparse:
    scaled = rows.copy()
    if weights is not None:
        scaled.data = scaled.data * weights[scaled.indices]
    lengths = np.sqrt(np.add.reduceat(scaled.data**2, scaled.indptr[:-1]))
    scaled.data /= np.repeat(lengths + 1e-9, np.diff(scaled.indptr))
    return scaled


def _buckets(text: str) -> Any:
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().split())
    letters = np.frombuffer(f" {plain} ".encode("utf-32-le", "replace"), dtype=np.uint32)
    hashes, found = letters * _MIXER, []
    for length in range(2, LONGEST_GRAM + 1):
        hashes = (hashes[:-1] + letters[length - 1 :]) * _MIXER
        found.append(hashes >> np.uint64(64 - BUCKET_BITS))
    return np.unique(np.concatenate(found)).astype(np.int32)
