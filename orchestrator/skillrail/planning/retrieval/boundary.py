"""Where a skill's own requests end and its `not_for` begins."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from skillrail.planning.retrieval.encoder import Vectors
from skillrail.planning.retrieval.ngrams import Sparse

RIDGE = 0.5
#: The weight of spelling beside that of meaning, which is 1.
SPELLING = 1.0


class Boundary:
    """A ridge regression that tells a skill's own texts, which come first, from its `not_for`."""

    def __init__(self, points: Vectors, spellings: Sparse, own: int) -> None:
        self._grams, columns = np.unique(spellings.indices, return_inverse=True)
        spellings = csr_array((spellings.data, columns, spellings.indptr))
        likeness = points @ points.T + SPELLING * (spellings @ spellings.T).toarray()
        sides = np.where(np.arange(len(points)) < own, -1.0, 1.0)
        duals = np.linalg.solve(likeness + RIDGE * np.eye(len(points)), sides).astype("f4")
        self._meaning, self._spelling = duals @ points, SPELLING * duals @ spellings

    def beyond(self, point: Vectors, own_grams: Any, weights: Any) -> float:
        """How far a request lies on the side of `not_for`, from about -1 to 1."""
        at = np.searchsorted(self._grams, own_grams).clip(max=len(self._grams) - 1)
        spelling = (self._spelling[at] * (self._grams[at] == own_grams)) @ weights
        return float(self._meaning @ point + spelling)
