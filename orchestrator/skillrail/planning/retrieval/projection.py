"""A space in which requests for one skill lie close, learnt from the catalogue's own examples."""

import numpy as np
from numpy.typing import NDArray

from skillrail.planning.retrieval.encoder import Vectors

#: How much each of the encoder's views counts.
VIEW_WEIGHTS = np.array([0.25, 0.3, 0.3, 0.15], dtype=np.float32)
#: How far the examples' variation is distrusted, and more so when they are few.
SHRINKAGE = 1.0
FEW_TEXTS = 100


class Space:
    """Plays down the directions in which one skill's examples differ from each other."""

    def __init__(self, vectors: Vectors, starts: NDArray[np.intp], background: Vectors) -> None:
        """`starts` says where each skill's `vectors` begin."""
        self._origin = np.concatenate([vectors, background]).mean(axis=0)
        centred = unit(vectors - self._origin)
        counts = np.diff(starts, append=len(vectors))
        centres = np.add.reduceat(centred, starts) / counts[:, None, None].astype(np.float32)
        deviations = (centred - np.repeat(centres, counts, axis=0)).transpose(1, 0, 2)
        scatter = np.array([view.T @ view for view in map(np.ascontiguousarray, deviations)])
        variances, axes = np.linalg.eigh(scatter)
        floor = SHRINKAGE * (1 + FEW_TEXTS / len(vectors)) * variances.mean(axis=1, keepdims=True)
        self._whitening = axes / np.sqrt(variances + floor + 1e-4)[:, None, :]

    def place(self, vectors: Vectors) -> Vectors:
        """One unit vector a text."""
        views = unit(
            np.ascontiguousarray((vectors - self._origin).transpose(1, 0, 2)) @ self._whitening
        )
        return np.hstack(list(views * np.sqrt(VIEW_WEIGHTS)[:, None, None]))


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
