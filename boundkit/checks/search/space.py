"""Where the search may go: the range of each number of a design, random designs, and moves."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

from boundkit.checks.exact.family import (
    AXES,
    CENTRES_X,
    CENTRES_Y,
    CURVATURES,
    FLOORS,
    KINKS,
    OUTER,
    PER_PAIR,
    PER_PIECEWISE_PAIR,
    REACHES,
    TILTS,
    Design,
    curvatures,
    plain,
    unused,
)
from boundkit.engine.exact.run import MAX_N, MAX_STEPS

RANGES = {
    "n": (2, MAX_N),
    "d": (1, 10**6),
    "T": (1, MAX_STEPS),
    "step": (1e-18, 1e6),
    "L": (1e-12, 1e12),
    "scale": (1e-12, 1e12),
    "p": (1e-15, 0.5),
}
WHOLE = ("n", "d", "T")
SWITCHES = ("plane", "additive")
_BENT = (*CURVATURES, *OUTER, *KINKS, "decay")  # signed too, in a design with pieces
_SIGNED = (*AXES, *TILTS, *CENTRES_X, *CENTRES_Y)
_NOISE = (*CENTRES_X, *CENTRES_Y, *FLOORS)  # if all are 0, one model has no loss on any pair
_MOST_VARIANCE = 2_500_000  # of the count of ones: past it, balls take too many terms to confirm
_LARGEST, _SMALLEST = 1e9, 1e-12  # of the other numbers, if not 0
# The same with pieces, where floats find the stability as the difference of two runs.
_LARGEST_BENT, _SMALLEST_BENT = 1e5, 1e-7
_LONG_STEPS = 50  # updates of a coordinate, at a step so long that the run may diverge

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
_ALIKE = tuple(dict.fromkeys(names, 1) for names in (REACHES, KINKS, ("x", *CENTRES_X)))

Move = Mapping[str, float]  # the logarithm of each number's factor


def tidy(design: Design, longest: float = 2) -> dict[str, Any]:
    """The design within its ranges, with four digits to a number, and its largest curvature 1."""
    usual, bent = plain(design), design.get("pieces")
    largest, smallest = (_LARGEST_BENT, _SMALLEST_BENT) if bent else (_LARGEST, _SMALLEST)
    found = {**usual, **design}
    found["step"] = min(max(float(found["step"]), smallest if bent else 0), longest)
    if found["step"] > 2:
        found["T"] = min(found["T"], _LONG_STEPS * found["d"])
    found["d"] = max(found["d"], 1 + found["plane"])
    found["p"] = min(
        found["p"], 0.5 if found["n"] <= 4 * _MOST_VARIANCE else _MOST_VARIANCE / found["n"]
    )
    idle, curved = unused(found), curvatures(found)
    steepest = max(abs(float(found[name])) for name in curved)
    for name, value in found.items():
        if name in idle:
            value = usual[name]
        elif name in curved:
            value = float(value) / steepest if steepest else int(not bent)
        low, high = RANGES.get(name, (-largest, largest))
        value = float(f"{min(max(float(value), low), high):.4g}")
        value = value if name in RANGES or abs(value) >= smallest else 0
        found[name] = round(value) if name in WHOLE + SWITCHES else value
    return found


@dataclass(frozen=True)
class Dice:
    rng: Random

    def happens(self, chance: float) -> bool:
        return self.rng.random() < chance

    def sign(self) -> int:
        return self.rng.choice((-1, 1))

    def draw(
        self, usual: float, *, chance: float, decades: tuple[float, float], bias: int = 1
    ) -> float:
        """`usual` with this chance, or 10^x for x within `decades`; `bias` favours the first."""
        if self.happens(chance):
            return usual
        first, last = decades
        return 10 ** (first + (last - first) * self.rng.random() ** bias)


def random_design(rng: Random) -> Design:
    """Of quadratics. Plain values are likely, since worst cases tend to have them."""
    happens, draw = Dice(rng).happens, Dice(rng).draw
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


def _movable(design: Design, fixed: Collection[str]) -> list[str]:
    """A climb adds no third point and no varying steps, as they clutter a witness."""
    absent = [name for name in ("q", "decay") if not design.get(name)]
    return sorted(set(plain(design)) - unused(design) - {"pieces", *fixed, *absent})


def random_move(design: Design, rng: Random, fixed: Collection[str] = ()) -> Move:
    move: dict[str, float] = {}
    # The run's own numbers matter in every claim, so they are listed twice.
    names = [*_movable(design, (*SWITCHES, *fixed)), "n", "T", "step", "p"]
    coupled = (*COUPLED, *_ALIKE) if design.get("pieces") else COUPLED
    size = 10 ** rng.uniform(-1.7, 0.6)
    for _ in range(rng.choice((1, 1, 2, 3))):
        together = rng.choice(coupled) if rng.random() < 0.25 else {rng.choice(names): 1}
        shift = rng.gauss(0, size)
        move |= {name: power * shift for name, power in together.items()}
    return move


def onwards(earlier: Design, design: Design, rng: Random) -> Move:
    """Carry on in the direction from `earlier` to `design`, for a random part of that distance."""
    ratios = {x: float(design[x]) / float(earlier[x]) for x in earlier if earlier[x]}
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


def jumped(design: Design, rng: Random, fixed: Collection[str] = ()) -> Design:
    """What no factor reaches: a plain value, 0, a changed sign, or another pair's value."""
    name = rng.choice(_movable(design, fixed))
    options = [1 - design[name]] if name in SWITCHES else [plain(design)[name]]
    for names in (*PER_PAIR, *PER_PIECEWISE_PAIR):
        if name in names:
            options += [0, design[rng.choice(names)]]
    if name in _SIGNED or (design.get("pieces") and name in _BENT):
        options.append(-design[name])
    return {**design, name: rng.choice(options)}


def stretched(design: Design, rng: Random) -> Design:
    """The same losses on a far larger sample, or in a far longer run, or both."""
    larger, longer = rng.choice(((1, 0), (0, 1), (1, 1), (1, 1)))
    size, length = larger * rng.uniform(2, 14), longer * rng.uniform(1, 4)
    return moved(design, {x: y for x, y in (("n", size), ("p", -size), ("T", length)) if y})


def edges(design: Design) -> tuple[str, ...]:
    """The numbers that lie within a factor 10 of an end that only the search imposes."""
    low = [x for x in ("step", "L", "scale") if float(design[x]) <= 10 * RANGES[x][0]]
    high = [x for x in (*WHOLE, "L", "scale") if float(design[x]) >= RANGES[x][1] / 10]
    return (*high, *low)


def region(design: Design) -> tuple[object, ...]:
    """The search keeps the best design of each region, so that one plateau cannot fill it."""
    noisy = any(design[name] for name in _NOISE)
    time = math.log10(float(design["step"]) * design["T"] / design["d"])
    traits = noisy, min(max(round(time), -1), 3), design["n"] > 30, float(design["step"]) < 1e-3
    if not design.get("pieces"):
        return traits
    return *traits, any(design[name] for name in KINKS), design["h0"] < 0
