"""Rows scaled to unit norm, with or without standardising the columns first."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from boundkit.problems.rows import Matrix, dense, shifted
from boundkit.terms import Floats, choice

UNIT_SCALES = ("unit", "standard")  # those that leave no row with a norm above 1
SCALES = ("none", *UNIT_SCALES)


@dataclass(frozen=True, eq=False)
class Scaling:
    """One of SCALES, with what it took from the training data."""

    kind: str = "none"
    means: Floats | None = None  # 0 for a column that is not centred
    deviations: Floats | None = None  # infinite for a constant column, which so becomes 0
    uncentred: int = 0  # columns

    @classmethod
    def of(cls, scale: str, X: Matrix) -> "Scaling":
        """Centring fills a column, so in data under a quarter full it spares the columns that are.

        The mean of such a column is small beside its deviation. X's layout plays no part.
        """
        if choice("scale", scale, SCALES) != "standard":
            return cls(scale)
        high, low = dense(X.max(axis=0)).ravel(), dense(X.min(axis=0)).ravel()
        sizes = np.where(high > low, np.maximum(high, -low), np.inf)
        small, n = _divided(X, sizes, axis=1), X.shape[0]  # so that no square overflows
        means = small.sum(axis=0) / n
        if sparse.issparse(X):
            squares = np.bincount(X.indices, (small.data - means[X.indices]) ** 2, len(means))
            zeros = n - np.bincount(X.indices, minlength=len(means))
            spread = np.sqrt((squares + zeros * means**2) / n)
        else:
            spread = small.std(axis=0)
        filled = (X != 0).sum(axis=0)
        spared = (high > low) & (np.maximum(filled, filled.mean()) < n / 4)
        centres = means * np.where((high > low) & ~spared, sizes, 0)
        return cls(scale, centres, sizes * np.where(high > low, spread, 1), int(spared.sum()))

    def __call__(self, X: Matrix) -> Matrix:
        """A row of zeros stays as it is."""
        if self.kind == "none":
            return X
        X = X if sparse.issparse(X) else np.ascontiguousarray(X)  # fixes the order of the sums
        if self.means is not None and self.deviations is not None:
            X = _divided(shifted(X, self.means), self.deviations, axis=1)
        # Dividing by the largest entry first keeps the squares from overflowing or vanishing.
        X = _divided(X, dense(abs(X).max(axis=1)).ravel(), axis=0)
        return _divided(X, np.sqrt((X * X).sum(axis=1)), axis=0)

    @property
    def notes(self) -> list[str]:
        notes = [] if self.kind == "none" else ["rows scaled to unit norm"]
        if self.deviations is not None:
            spared = f" ({self.uncentred} sparse ones not centred)" * bool(self.uncentred)
            notes.insert(0, f"columns standardised{spared}")
        return notes


def _divided(X: Matrix, sizes: Floats, axis: int) -> Matrix:
    """Each row (axis 0) or column (axis 1) over its size, if that is not 0."""
    sizes = np.where(sizes > 0, sizes, 1.0)
    if sparse.issparse(X):
        each = sizes[X.indices] if axis else np.repeat(sizes, np.diff(X.indptr))
        return sparse.csr_array((X.data / each, X.indices, X.indptr), shape=X.shape)
    return X / (sizes if axis else sizes[:, None])
