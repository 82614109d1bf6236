"""The square loss over a block in O(n): it depends on the other side only through its mean."""

from typing import NamedTuple

from boundkit.engine.kernels.blocks import Block, put
from boundkit.engine.kernels.compiling import inline, inner
from boundkit.engine.kernels.lanes import WIDTH, fma, load, spread, total
from boundkit.engine.kernels.vectors import dot, summed


class Square(NamedTuple):
    squared: bool = True

    def pairs(self, block: Block, valued: bool) -> float:
        return power_pairs(block, self.squared, valued)


@inner
def power_pairs(block: Block, squared: bool, valued: bool) -> float:
    """phi(t) = (1 - t)^2, or 1 - t: also the hinges, while every margin is below 1."""
    uppers, size = block.uppers, len(block.scores)
    upper_mass, lower_mass = summed(block.masses[:uppers]), summed(block.masses[uppers:])
    upper_mean = lower_mean = 0.0
    if (squared or valued) and upper_mass * lower_mass > 0:
        upper_mean = dot(block.masses[:uppers], block.scores[:uppers]) / upper_mass
        lower_mean = dot(block.masses[uppers:], block.scores[uppers:]) / lower_mass
    gap = 1 - (upper_mean - lower_mean)
    if not squared:
        _affine(block, 0, uppers, 0.0, -lower_mass, 0.0)
        _affine(block, uppers, size, 0.0, upper_mass, 0.0)
        return upper_mass * lower_mass * gap
    upper_scatter = _affine(block, 0, uppers, 2 * lower_mass, -2 * lower_mass * gap, upper_mean)
    lower_scatter = _affine(block, uppers, size, 2 * upper_mass, 2 * upper_mass * gap, lower_mean)
    return upper_mass * (lower_mass * gap * gap + lower_scatter) + lower_mass * upper_scatter


@inline
def _affine(block: Block, start: int, stop: int, rate: float, level: float, mean: float) -> float:
    """Slopes mass * (rate * (score - mean) + level); returns the sum of mass * (score - mean)^2."""
    scatter = spread(0.0)
    for at in range(start, stop, WIDTH):
        masses, deviations = load(block.masses, at, stop), load(block.scores, at, stop) - mean
        put(block.slopes, at, stop, masses * fma(rate, deviations, level), block.adding)
        scatter = fma(masses * deviations, deviations, scatter)
    return float(total(scatter))
