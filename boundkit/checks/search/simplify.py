"""From the design that a search ends on to a small one with round numbers."""

import math
from collections.abc import Callable, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from boundkit.checks.exact.family import (
    AXES,
    CENTRES_X,
    CENTRES_Y,
    CURVATURES,
    FLOORS,
    KINKS,
    REACHES,
    Design,
    plain,
    unused,
)
from boundkit.checks.search.space import COUPLED, RANGES, SWITCHES, moved

_PASSES = 6
_LENGTHS = (*AXES, *CENTRES_X, *CENTRES_Y)


def simplify(
    design: Design,
    fit: Callable[[Design], Design],
    good_enough: Callable[[Design], bool],
    goes_on: Callable[[], bool],
) -> Design:
    """Take each change that makes the design simpler and leaves it good enough."""
    for _ in range(_PASSES):
        before = design
        for name in plain(design):
            if not goes_on():
                return design
            options = sorted(map(fit, _options(design, name)), key=complexity)
            simpler = (x for x in options if complexity(x) < complexity(design) - 1e-9)
            design = next(filter(good_enough, simpler), design)
        if design == before:
            break
    return design


def _simplest(design: Design) -> Design:
    """Beside a kink, a straight line is simpler than a curve."""
    kinked = any(design.get(name) for name in KINKS)
    flat = {name: 0 for name in {*CURVATURES} - unused(design) if kinked}
    return {**plain(design), **flat}


def complexity(design: Design) -> float:
    """Roughly, the ink that it takes to write the design down."""
    total = 0.0
    for name, usual in _simplest(design).items():
        value = float(design[name])
        if value != usual:
            digits = len(Decimal(f"{value:.15g}").normalize().as_tuple().digits)
            size = abs(math.log10(abs(value))) + digits if value else 0
            # An untilted or undisplaced loss is the shortest, even with a curvature of 0.
            total += {"plane": 30, "additive": 3, "q": 20, "decay": 10}.get(name, 1 + size)
    return total


def _options(design: Design, name: str) -> Iterator[Design]:
    value, usual = float(design[name]), _simplest(design)[name]
    if value == usual:
        return
    yield {**design, name: usual}
    if name in SWITCHES:
        return
    values = [
        float(Context(prec=digits, rounding=rounding).create_decimal(repr(value)))
        for digits in (1, 2, 3)
        for rounding in (ROUND_FLOOR, ROUND_CEILING)
    ]
    decades = round(math.log10(abs(value))) if value else 0
    powers = {decades * part // 8 for part in range(9)} | {decades - 1, decades + 1}
    values += [math.copysign(10.0**power, value) for power in sorted(powers)]
    for other in dict.fromkeys([*values, *([] if name in RANGES else [0])]):
        yield {**design, name: other}
        for together in COUPLED:
            if name in together and other != value:
                shift = math.log(other / value) / together[name]
                yield moved(design, {x: power * shift for x, power in together.items()})
    if name in AXES:  # move the origin to the start, or to a centre
        places = [name, *AXES[name]]
        for origin in places:
            yield {**design, **{x: design[x] - design[origin] for x in places}}
    if name in (*_LENGTHS, *REACHES, *KINKS) and value:  # measure lengths in units of this one
        sizes = {x: design[x] / abs(value) for x in (*REACHES, *KINKS) if x in design}
        unit = abs(value) if sizes else value  # a loss with pieces is not its own mirror image
        lengths = {x: design[x] / unit for x in _LENGTHS} | sizes
        floors = {x: design[x] / value**2 for x in FLOORS}
        for scale in (1, float(design["scale"]) * abs(value)):
            yield {**design, **lengths, **floors, "scale": scale}
