"""Where a skill's own requests end and its `not_for` begins."""

import numpy as np

from skillrail.planning.retrieval.encoder import Vectors
from skillrail.planning.retrieval.ngrams import InvertedIndex, Weighted

RIDGE = 0.5
#: The weight of spelling beside that of meaning, which is 1.
SPELLING = 1.0


class Boundary:
    """A ridge regression that tells a skill's own texts, which come first, from its `not_for`."""

    def __init__(self, points: Vectors, spellings: list[Weighted], own: int) -> None:
        self._spellings = InvertedIndex(spellings)
        shared = np.array([self._spellings.dot(spelling) for spelling in spellings])
        likeness = points @ points.T + SPELLING * shared
        sides = np.where(np.arange(len(points)) < own, -1.0, 1.0)
        self._duals = np.linalg.solve(likeness + RIDGE * np.eye(len(points)), sides).astype("f4")
        self._meaning = self._duals @ points

    def beyond(self, point: Vectors, spelling: Weighted) -> float:
        """How far a request lies on the side of `not_for`, from about -1 to 1."""
        return float(self._meaning @ point + SPELLING * self._duals @ self._spellings.dot(spelling))
