"""The square loss over a block in O(n): it depends on the other side only through its mean."""

from boundkit.engine.kernels.blocks import Block, Space
from boundkit.engine.kernels.compiling import inner, summing
from boundkit.engine.kernels.vectors import dot, total
from boundkit.terms import Floats


def square_pairs(block: Block, space: Space, valued: bool) -> float:
    return power_pairs(block, 2.0, valued)


@inner
def power_pairs(block: Block, power: float, valued: bool) -> float:
    """phi(t) = (1 - t)^power, for 1 or 2: also the hinges, while every margin is below 1."""
    uppers, scores, weights, slopes = block.uppers, block.scores, block.weights, block.slopes
    upper = scores[:uppers], weights[:uppers], slopes[:uppers]
    lower = scores[uppers:], weights[uppers:], slopes[uppers:]
    upper_weight, lower_weight = total(upper[1]), total(lower[1])
    upper_mean = lower_mean = 0.0
    if (power == 2 or valued) and upper_weight * lower_weight > 0:
        upper_mean = dot(upper[0], upper[1]) / upper_weight
        lower_mean = dot(lower[0], lower[1]) / lower_weight
    gap = 1 - (upper_mean - lower_mean)
    rate, level = (2.0, 2 * gap) if power == 2 else (0.0, 1.0)
    _affine(*upper, rate * lower_weight, -level * lower_weight, upper_mean)
    _affine(*lower, rate * upper_weight, level * upper_weight, lower_mean)
    if power == 1 or not valued:
        return upper_weight * lower_weight * gap
    lower_part = lower_weight * gap * gap + _scatter(lower[0], lower[1], lower_mean)
    return upper_weight * lower_part + lower_weight * _scatter(upper[0], upper[1], upper_mean)


@inner
def _affine(
    scores: Floats, weights: Floats, slopes: Floats, rate: float, level: float, mean: float
) -> None:
    for at in range(len(scores)):
        slopes[at] = weights[at] * (rate * (scores[at] - mean) + level)


@summing
def _scatter(scores: Floats, weights: Floats, mean: float) -> float:
    found = 0.0
    for at in range(len(scores)):
        found += weights[at] * (scores[at] - mean) * (scores[at] - mean)
    return found
