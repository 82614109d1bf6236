"""The square loss of AUC or ranking through its Gram matrix, and all neighbours at once.

Centre the rows at the sample's mean. Let label g have n_g examples, whose rows sum to u_g and whose
outer squares sum to M_g, and let lean_g count the examples below g less those above. Half the sum
over pairs then has the gradient A w - b, with

    A = sum_g (n - n_g) M_g + u_g u_g',      b = sum_g lean_g u_g.

Replacing an example of label g by one of label h adds M_g - M_h to A, and a term of rank 4.
"""

import numpy as np

from boundkit.engine.kernels.compiling import interruptible
from boundkit.engine.kernels.descent import descend
from boundkit.engine.kernels.quadratic import LANES, Gram, Swap, descend_neighbours
from boundkit.engine.kernels.vectors import aligned
from boundkit.engine.linear import leans_of
from boundkit.engine.plan import LARGEST_WEIGHT, Ints, Paths, Plan
from boundkit.terms import Floats

MOST_LABELS = 16
MOST_FEATURES = 2048
_CHUNK = 2**18


def pays(plan: Plan, rows: int, features: int, labels: int) -> bool:
    """Whether building a matrix for each trial takes less than O(n) steps would (nanoseconds)."""
    coordinatewise = plan.draws.shape[2] == 1
    step = rows * 0.5 if coordinatewise else rows * features * 0.2
    building = 100_000 + rows * features * (2 + features * 0.015)
    matrices = len(set(plan.trial.tolist())) if coordinatewise else len(plan.trial)
    small = labels <= MOST_LABELS and features <= min(MOST_FEATURES, rows)
    return small and matrices * building < len(plan.trial) * len(plan.etas) * step


class _Sample:
    def __init__(self, X: Floats, grades: Ints, members: Ints):
        weights = np.bincount(members, minlength=len(X)).astype(np.float64)
        self.n, self.counts = len(members), np.bincount(grades, weights).astype(np.float64)
        self.centre = weights @ X / self.n
        labels, d = len(self.counts), X.shape[1]
        self.sums, self.squares = np.zeros((labels, d)), np.zeros((labels, d, d))
        size = max(2 * d, _CHUNK // d)
        for grade in range(labels):
            present = np.flatnonzero((grades == grade) & (weights > 0))
            for start in range(0, len(present), size):
                rows = present[start : start + size]
                part, roots = X.take(rows, axis=0), np.sqrt(weights[rows])
                part -= self.centre
                if roots.max() > 1:
                    part *= roots[:, None]
                self.sums[grade] += roots @ part
                self.squares[grade] += part.T @ part

    def quadratic(self, counts: Floats) -> tuple[Gram, Floats]:
        """A and b for these counts of the labels, and the leans."""
        leans = leans_of(counts)
        matrix = np.einsum("g,gjk->jk", self.n - counts, self.squares) + self.sums.T @ self.sums
        return Gram(matrix, leans @ self.sums), leans


def run(X: Floats, grades: Ints, plan: Plan, divisor: float, ridge: float, paths: Paths) -> bool:
    """Fill in `paths`; or return False if a neighbour overflows, which its loop cannot halt."""
    d, (_, steps, drawn), removed = X.shape[1], plan.draws.shape, plan.removed
    alone = (removed == plan.added) | (drawn == 0)
    for at in np.flatnonzero(alone).tolist():
        sample, one = _Sample(X, grades, plan.sample(at)), slice(at, at + 1)
        model, work = sample.quadratic(sample.counts)[0], steps * d * (1 if drawn else d) / 8
        into = Paths(paths.last[one], paths.output[one], paths.halted[one])
        descend(model, len(X), plan.only(at), divisor / 2, ridge, into, work)
    for trial in sorted(set(plan.trial[~alone].tolist())):
        sample = _Sample(X, grades, plan.members[trial])
        places = np.flatnonzero((plan.trial == trial) & ~alone)
        runs = np.column_stack([places, removed[places], plan.added[places]])
        swaps, centred = grades[runs[:, 1]] * MOST_LABELS + grades[runs[:, 2]], X - sample.centre
        for code in np.unique(swaps):
            shared, swap = _swap(sample, *divmod(int(code), MOST_LABELS))
            shared.matrix[np.diag_indices(d)] += ridge * divisor / 2
            chosen, rates = runs[swaps == code], plan.etas * (2 / divisor)
            walk = plan.draws[trial].ravel(), rates, plan.stops, aligned(3 * d + 5, LANES)
            work = steps * d * max(len(chosen), LANES) / 8
            interruptible(
                descend_neighbours, work, shared, swap, centred, chosen, *walk, paths.last
            )
    return bool(abs(paths.last).max() <= LARGEST_WEIGHT)


def _swap(sample: _Sample, g: int, h: int) -> tuple[Gram, Swap]:
    counts = sample.counts.copy()
    counts[g] -= 1
    counts[h] += 1
    shared, leans = sample.quadratic(counts)
    aa, bb = counts[g] - sample.n, sample.n - counts[h]
    return shared, Swap(sample.sums[g], sample.sums[h], aa, float(g != h), bb, leans[g], leans[h])
