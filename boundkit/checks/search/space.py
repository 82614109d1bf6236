"""Where the search may go: the range of each number of a design, random designs, and moves."""

import math
from collections.abc import Mapping
from random import Random
from typing import Any

from boundkit.checks.exact.family import (
    AXES,
    CENTRES_X,
    CENTRES_Y,
    CURVATURES,
    FLOORS,
    PER_PAIR,
    PLAIN,
    TILTS,
    Design,
    unused,
)
from boundkit.engine.exact.moments import MAX_N, MAX_STEPS

RANGES = {
    "n": (2, MAX_N),
    "d": (1, 10**6),
    "T": (1, MAX_STEPS),
    "step": (1e-18, 2),
    "L": (1e-12, 1e12),
    "scale": (1e-12, 1e12),
    "p": (1e-15, 0.5),
}
WHOLE = ("n", "d", "T")
SWITCHES = ("plane", "additive")
_SIGNED = (*AXES, *TILTS, *CENTRES_X, *CENTRES_Y)
_NOISE = (*CENTRES_X, *CENTRES_Y, *FLOORS)  # if all are 0, one model has no loss on any pair
_MOST_VARIANCE = 2_500_000  # of the count of ones: past it, balls take too many terms to confirm
_LARGEST, _SMALLEST = 1e9, 1e-12  # of the other numbers, if not 0

# The bounds turn on products such as eta T / d and n p, so these pairs also move together.
COUPLED: tuple[Mapping[str, int], ...] = (
    {"T": 1, "step": -1},
    {"T": 1, "d": 1},
    {"d": 1, "step": 1},
    {"n": 1, "p": -1},
    {"n": 1, "T": 1},
    {"n": 2, "T": 1},
    {"L": 1, "step": 1},
    {"L": 2, "scale": -1},
)

Move = Mapping[str, float]  # the logarithm of each number's factor


def tidy(design: Design) -> dict[str, Any]:
    """The design within its ranges, with four digits to a number, and its largest curvature 1."""
    found = {**PLAIN, **design}
    found["d"] = max(found["d"], 1 + found["plane"])
    found["p"] = min(
        found["p"], 0.5 if found["n"] <= 4 * _MOST_VARIANCE else _MOST_VARIANCE / found["n"]
    )
    idle = unused(found)
    steepest = max(float(found[name]) for name in CURVATURES if name not in idle)
    for name, value in found.items():
        if name in idle:
            value = PLAIN[name]
        elif name in CURVATURES:
            value = float(value) / steepest if steepest else 1
        low, high = RANGES.get(name, (-_LARGEST, _LARGEST))
        value = float(f"{min(max(float(value), low), high):.4g}")
        value = value if name in RANGES or abs(value) >= _SMALLEST else 0
        found[name] = round(value) if name in WHOLE + SWITCHES else value
    return found


def random_design(rng: Random) -> Design:
    """Plain values are likely, since worst cases tend to have them."""

    def happens(chance: float) -> bool:
        return rng.random() < chance

    def draw(plain: float, *, chance: float, decades: tuple[float, float], bias: int = 1) -> float:
        """`plain` with this chance, or 10^x for x within `decades`; `bias` favours the first."""
        first, last = decades
        return plain if happens(chance) else 10 ** (first + (last - first) * rng.random() ** bias)

    n = draw(2, chance=0.1, decades=(0.3, 7), bias=2)
    d = draw(1, chance=0.6, decades=(0, 4), bias=2)
    step = draw(1, chance=0.3, decades=(0, -15), bias=2)
    design = {
        "plane": happens(0.25),
        "additive": happens(0.3),
        "n": n,
        "d": d,
        "step": step,
        "T": draw(0, chance=0.15, decades=(-2, 4)) * d / step,  # what is drawn is eta L T / d
        "L": draw(1, chance=0.5, decades=(-6, 6)),
        "scale": draw(1, chance=0.5, decades=(-6, 6)),
        "p": draw(0.5, chance=0.4, decades=(-0.3, -1.5 - math.log10(n))),
    }
    for name in CURVATURES:
        full_or_flat = 1 if happens(0.8) else 0
        design[name] = draw(full_or_flat, chance=0.5, decades=(0, -4), bias=2)
    design |= {x: rng.choice((-1, 1)) * draw(0, chance=0.3, decades=(-1, 1)) for x in _SIGNED}
    design |= {name: draw(0, chance=0.9, decades=(-3, 3)) for name in FLOORS}
    if happens(0.35):
        design |= dict.fromkeys(_NOISE, 0) | {"x": 1}
    return design


def random_move(design: Design, rng: Random) -> Move:
    move: dict[str, float] = {}
    # The run's own numbers matter in every claim, so they are listed twice.
    names = [*sorted(set(PLAIN) - unused(design) - set(SWITCHES)), "n", "T", "step", "p"]
    size = 10 ** rng.uniform(-1.7, 0.6)
    for _ in range(rng.choice((1, 1, 2, 3))):
        together = rng.choice(COUPLED) if rng.random() < 0.25 else {rng.choice(names): 1}
        shift = rng.gauss(0, size)
        move |= {name: power * shift for name, power in together.items()}
    return move


def onwards(earlier: Design, design: Design, rng: Random) -> Move:
    """Carry on in the direction from `earlier` to `design`, for a random part of that distance."""
    ratios = {x: float(design[x]) / float(earlier[x]) for x in PLAIN if earlier[x]}
    part = rng.random()
    return {x: part * math.log(ratio) for x, ratio in ratios.items() if 0 < ratio != 1}


def moved(design: Design, move: Move) -> Design:
    found = dict(design)
    for name, shift in move.items():
        value = float(design[name])
        found[name] = value * math.exp(min(max(shift, -50), 50))
        if name in WHOLE and abs(found[name] - value) < 1:
            found[name] = value + math.copysign(1, shift)
        elif value == 0:
            found[name] = shift if name in _SIGNED else shift**2
    return found


def jumped(design: Design, rng: Random) -> Design:
    """What no factor reaches: a plain value, 0, a changed sign, or another pair's value."""
    name = rng.choice(sorted(set(PLAIN) - unused(design)))
    options = [1 - design[name]] if name in SWITCHES else [PLAIN[name]]
    for names in PER_PAIR:
        if name in names:
            options += [0, design[rng.choice(names)]]
    if name in _SIGNED:
        options.append(-design[name])
    return {**design, name: rng.choice(options)}


def edges(design: Design) -> tuple[str, ...]:
    """The numbers that lie within a factor 10 of an end that only the search imposes."""
    low = [x for x in ("step", "L", "scale") if float(design[x]) <= 10 * RANGES[x][0]]
    high = [x for x in (*WHOLE, "L", "scale") if float(design[x]) >= RANGES[x][1] / 10]
    return (*high, *low)


def region(design: Design) -> tuple[object, ...]:
    """The search keeps the best design of each region, so that one plateau cannot fill it."""
    noisy = any(design[name] for name in _NOISE)
    time = math.log10(float(design["step"]) * design["T"] / design["d"])
    return noisy, min(max(round(time), -1), 3), design["n"] > 30, float(design["step"]) < 1e-3
