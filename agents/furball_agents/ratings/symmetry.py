"""Orders players by their results alone, so that a seeded bootstrap cannot depend on names or entry order."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def canonical_order(counts: Ints, marks: NDArray[np.float64]) -> tuple[Ints, Ints]:
    """The players in order, and for each place in it a class shared by those whom no result tells apart.

    `counts[a, b]` is a's record against b. Players with different `marks` are told apart from the start.
    """
    records = _ranks(counts.reshape(-1, counts.shape[-1])).reshape(len(counts), len(counts))
    places = classes = _refined(records, _ranks(marks[:, None]))
    while (sizes := np.bincount(places)).max() > 1:
        # Any one of the tied will do, as they are alike; choosing it may tell the rest apart.
        chosen = np.argmax(places == np.argmax(sizes > 1))
        places = _refined(records, _ranks(np.column_stack([places, np.arange(len(places)) != chosen])))
    order = np.argsort(places)
    return order, classes[order]


def _refined(records: Ints, classes: Ints) -> Ints:
    """Splits classes until their members have the same records against the same classes."""
    while True:
        met = np.sort(records * len(classes) + classes, axis=1)
        finer = _ranks(np.column_stack([classes, met]))
        if finer.max() == classes.max():
            return finer
        classes = finer


def _ranks(rows: NDArray[np.generic]) -> Ints:
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()
