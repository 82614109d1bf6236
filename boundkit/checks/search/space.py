"""Where the search may go: the range of each number of a design, random designs, and moves."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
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
QUICK = 1000  # the most `rare_points` at which balls are quick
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
# These keep the contraction eta sigma T, or the pull of the rare point, or both.
_BALANCED: tuple[Mapping[str, int], ...] = (
    {"h0": -1, "step": 1},
    {"h1": 1, "p": -1},
    {"h0": -1, "step": 1, "p": -1},
)
_ALIKE = tuple(dict.fromkeys(names, 1) for names in (REACHES, KINKS, ("x", *CENTRES_X)))

Move = Mapping[str, float]  # the logarithm of each number's factor
Direction = tuple[tuple[str, int], ...]  # each number that moves, and the power of its factor


def tidy(design: Design, longest: float = 2) -> dict[str, Any]:
    """The design within its ranges, with four digits to a number, and its largest curvature 1."""
    usual, bent = plain(design), bool(design.get("pieces"))
    found = {**usual, **design}
    found["step"] = min(max(float(found["step"]), _SMALLEST_BENT if bent else 0), longest)
    if found["step"] > 2:
        found["T"] = min(found["T"], _LONG_STEPS * found["d"])
    found["d"] = max(found["d"], 1 + found["plane"])
    found["p"] = min(
        found["p"], 0.5 if found["n"] <= 4 * _MOST_VARIANCE else _MOST_VARIANCE / found["n"]
    )
    curved = {name: float(found[name]) for name in curvatures(found)}
    steepest = max(map(abs, curved.values()))
    found |= {name: x / steepest if steepest else int(not bent) for name, x in curved.items()}
    found |= {name: usual[name] for name in unused(found) & found.keys()}
    return {name: _rounded(name, float(value), bent) for name, value in found.items()}


@lru_cache(maxsize=4096)  # a move leaves most numbers as they were
def _rounded(name: str, value: float, bent: bool) -> float:
    largest, smallest = (_LARGEST_BENT, _SMALLEST_BENT) if bent else (_LARGEST, _SMALLEST)
    low, high = RANGES.get(name, (-largest, largest))
    value = float(f"{min(max(value, low), high):.4g}")
    value = value if name in RANGES or abs(value) >= smallest else 0
    return round(value) if name in WHOLE + SWITCHES else value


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


def movable(design: Design, fixed: Collection[str] = ()) -> list[str]:
    return sorted(plain(design).keys() - unused(design) - {"pieces", *fixed})


def directions(design: Design, names: Iterable[str]) -> list[Direction]:
    """Each of these numbers alone, and those that move together."""
    alone = [((name, 1),) for name in names if name not in SWITCHES]
    together = (*COUPLED, *(_ALIKE if design.get("pieces") else _BALANCED))
    return [*alone, *(tuple(x.items()) for x in together)]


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


def jumped(design: Design, name: str, rng: Random) -> Design:
    """What no factor reaches: a plain value, 0, a changed sign, or another pair's value."""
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


def shaken(design: Design, rng: Random) -> Design:
    """With about half of its numbers moved at once."""
    names = [x for x in movable(design, SWITCHES) if design[x] and rng.random() < 0.5]
    return moved(design, {name: rng.gauss(0, 1) for name in names})


def edges(design: Design) -> tuple[str, ...]:
    """The numbers that lie within a factor 10 of an end that only the search imposes."""
    low = [x for x in ("step", "L", "scale") if float(design[x]) <= 10 * RANGES[x][0]]
    high = [x for x in (*WHOLE, "L", "scale") if float(design[x]) >= RANGES[x][1] / 10]
    return (*high, *low)


def rare_points(design: Design) -> float:
    """Their mean number in a sample. A sum in balls has about its root in terms."""
    return float(design["n"] * design["p"])


def is_noisy(design: Design) -> bool:
    return any(design[name] for name in _NOISE)


def region(design: Design) -> tuple[object, ...]:
    """The traits that set one kind of worst case apart from another."""
    time = float(design["step"]) * design["T"] / design["d"]  # eta L T / d
    settled = time * min(float(design[name]) for name in curvatures(design))  # eta sigma T / d
    phase = ("settled", settled > 30) if settled > 3 else (time > 0.3, time > 10)
    overshoots = design["step"] > 2
    traits = is_noisy(design), phase, overshoots, design["n"] > 100
    if not design.get("pieces"):
        return traits
    kinked, hilly = any(design[name] for name in KINKS), design["h0"] < 0
    return *traits, kinked, hilly, design["q"] > 0, design["decay"] < 0
