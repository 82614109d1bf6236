"""Which piecewise-quadratic designs a claim covers, and which of them are quick to evaluate."""

import math
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any, Self

from boundkit.algorithms import Algorithm, Pairs
from boundkit.checks.exact.family import (
    ACROSS,
    ALONG,
    AXES,
    CENTRES_X,
    CENTRES_Y,
    CURVATURES,
    FLOORS,
    KINKS,
    OUTER,
    REACHES,
    Design,
    plain,
)
from boundkit.checks.exact.needs import names, takes_quadratics
from boundkit.checks.search.budget import ONE_PROBLEM
from boundkit.checks.search.claim import needs_curvature
from boundkit.checks.search.space import Dice, random_design, rare_points
from boundkit.terms import Assumption, Quantity
from boundkit.theory.statement import Statement, Steps
from boundkit.theory.symbols import discounted_risk_sum

MOST_N = 10**8
MOST_T = 60
MOST_CLOSED_T = 10**6  # where the engine has closed forms
MOST_PATHS = 5200  # over the samples and the draws, where they do not merge
_MOST_SAMPLES = 40  # about as many as a rare point gives
MOST_RARE = 8  # the mean count of the rarer point in a sample
MOST_N_OF_THREE = 6

_CONVEX = {Assumption.CONVEX, Assumption.EACH_CONVEX, Assumption.STRONGLY_CONVEX}


@dataclass(frozen=True)
class Losses:
    """What a claim's class allows. Where it asks for convexity, each loss is convex."""

    lipschitz: bool
    strong: bool
    convex: bool
    smooth: bool
    decays: tuple[float, float]  # the range of a, in eta_t = eta / t^a
    varying: bool  # by a formula
    discounts: bool  # whether it needs the risk at each step

    @classmethod
    def of(cls, claim: Statement) -> Self:
        assumed, form = {*claim.assumptions}, claim.constant_step
        decays = {Steps.CONSTANT: (0, 0), Steps.NONINCREASING: (0, 4), Steps.ANY: (-4, 4)}
        return cls(
            lipschitz=Assumption.LIPSCHITZ in assumed,
            strong=needs_curvature(claim) or Quantity.RISK_LEAST in names(claim),
            convex=bool(assumed & _CONVEX),
            smooth=bool(assumed & {Assumption.SMOOTH, Assumption.COORDINATE_SMOOTH}),
            decays=decays[claim.steps if claim.schedule is None else Steps.CONSTANT],
            varying=claim.schedule is not None,
            discounts=(form.right - form.left).has(discounted_risk_sum),
        )

    @cached_property
    def fixed(self) -> set[str]:
        """The numbers of a design that must stay 0."""
        kinks = KINKS if self.smooth else ()
        outer = OUTER if self.lipschitz and self.convex else ()
        return {*kinks, *outer, *(["decay"] if self.decays == (0, 0) else [])}

    def fitted(self, design: Design, algorithm: Algorithm) -> dict[str, Any]:
        found = {**design, **dict.fromkeys(self.fixed, 0)}
        if self.convex:
            found |= {name: abs(found[name]) for name in (*ALONG, *ACROSS, *OUTER, *KINKS)}
        if self.lipschitz:
            found |= {name: min(found[name], 0) for name in OUTER}
        found["decay"] = min(max(found["decay"], self.decays[0]), self.decays[1])
        found["n"] = n = min(found["n"], MOST_N)
        found["p"] = min(found["p"], MOST_RARE / n)
        found["q"] = min(found["q"], 0.4) if found["additive"] and n <= MOST_N_OF_THREE else 0
        found["T"] = min(found["T"], self.most_steps(found, algorithm))
        return found

    def most_steps(self, design: Design, algorithm: Algorithm) -> int:
        """A run branches at each step, once for each kind of draw, unless its branches merge."""
        merges = algorithm.descends and not (self.varying or design["decay"] or algorithm.averages)
        kinds = 1
        for pick in algorithm.picks:
            if isinstance(pick, Pairs):
                single = 3 if algorithm.pointwise and not design["q"] else 5
                kinds *= math.comb(single + pick.batch - 1, pick.batch)
            elif design["d"] > 1 and not merges:
                kinds *= 2 + design["plane"]
        if kinds > 1:
            steps = int(math.log(MOST_PATHS / min(design["n"] + 1, _MOST_SAMPLES), kinds))
            return max(steps, 1 + algorithm.averages)  # the mean of one iterate is the start
        if design["plane"] or (algorithm.picks and design["d"] > 1):
            return MOST_T // 4 if design["plane"] else MOST_T
        bends = min(design[name] for name in (*ALONG, *OUTER)) < 0
        gentle = design["step"] <= 1 and not (bends or any(design[name] for name in KINKS))
        return MOST_CLOSED_T if merges and gentle and not self.discounts else MOST_T

    def random_quadratics(self, rng: Random) -> Design:
        design = {**random_design(rng), "additive": 0}
        flat = [name for name in CURVATURES if self.strong and not design[name]]
        return design | {name: 10 ** rng.uniform(-2, 0) for name in flat}

    def random_pieces(self, rng: Random) -> Design:
        """Plain values are likely, and so are losses that differ only in their centres."""
        dice = Dice(rng)
        n = dice.draw(2, chance=0.25, decades=(0.3, 1.2 if dice.happens(0.5) else 8))
        longest = 1 if self.smooth else 10
        design = {
            "pieces": 1,
            "plane": dice.happens(0.1),
            "additive": dice.happens(0.4),
            "n": n,
            "d": dice.draw(1, chance=0.7, decades=(0, 3), bias=2),
            "step": longest * dice.draw(1, chance=0.4, decades=(0, -4), bias=3),
            "T": dice.draw(1, chance=0.15, decades=(math.log10(MOST_T), 0.2), bias=2),
            "L": dice.draw(1, chance=0.6, decades=(-4, 4)),
            "scale": dice.draw(1, chance=0.6, decades=(-4, 4)),
            "p": dice.draw(0.5, chance=0.3, decades=(0.3, -2)) / max(n / 2, 1),
            "q": 0.3 * dice.happens(0.3),
            "decay": dice.sign() * dice.draw(0, chance=0.5, decades=(-1, 0.5)),
        }
        alike = dice.happens(0.5)

        def each(group: tuple[str, ...], usual: float, chance: float, low: float) -> None:
            for place, name in enumerate(group):
                value = dice.draw(usual, chance=chance, decades=(0, low), bias=2)
                value *= -1 if name not in REACHES and dice.happens(0.5) else 1
                design[name] = design[group[0]] if alike and place else value

        kinked = not self.smooth and dice.happens(0.7)
        for group in ALONG, ACROSS:
            each(group, 0 if dice.happens(0.6 if kinked else 0.1) else 1, 0.7, -3)
        each(OUTER, 0, 0 if self.strong else 0.6, -3)
        each(REACHES, 1, 0.6, -3)
        each(KINKS, int(kinked), 0.7 if kinked else 1, -2)
        for name in (*AXES, *CENTRES_X, *CENTRES_Y):
            design[name] = dice.sign() * dice.draw(0, chance=0.45, decades=(-1, 2), bias=2)
        if not self.strong and dice.happens(0.15):  # the common point's loss is flat
            design |= {group[0]: 0 for group in (ALONG, ACROSS, OUTER)}
        if dice.happens(0.2):  # there is no noise
            design |= dict.fromkeys((*CENTRES_X, *CENTRES_Y), 0)
        elif dice.happens(0.4):  # only the rare point moves the run
            design |= {axis: design[centres[0]] for axis, centres in AXES.items()}
        return design | {name: dice.draw(0, chance=0.95, decades=(-3, 3)) for name in FLOORS}


def at_full_size(design: Design) -> Design:
    """The same losses and number of rare points, on the largest sample and in the longest run."""
    rare = rare_points({**plain(design), **design})
    return {**design, "n": MOST_N, "p": rare / MOST_N, "T": MOST_T}


def extent(claim: Statement) -> dict[str, str]:
    """In words, what is searched of the claim's class, and what is not."""
    losses = Losses.of(claim)
    shapes = ["Huber's", *["kinked"] * (not losses.smooth), *["nonconvex"] * (not losses.convex)]
    steps = max(
        losses.most_steps(plain({"pieces": 1}), algorithm) for algorithm in claim.algorithms
    )
    bent = (
        "sums of a piecewise quadratic in each coordinate"
        + f" ({', '.join(shapes)} and others)" * (not losses.strong)
        + f", on two or three points, with T <= {steps}"
        + ", and with steps that are a power of t" * (losses.decays != (0, 0))
    )
    missed = ["more than three points", "more than two coordinates that move"]
    if takes_quadratics(claim):
        bent = f"convex quadratic losses on two points, with a constant step; and {bent}"
        missed.append(f"other losses that couple the coordinates, or that run past T = {steps}")
    else:
        missed += ["losses that couple the coordinates", f"n above {MOST_N}", f"T above {steps}"]
    if steps > MOST_T:
        missed.append(f"T above {MOST_T} with pieces, but for smooth convex GD at eta <= 1/L")
    missed.append(f"problems that take the work of over {ONE_PROBLEM:.0%} of the budget")
    if losses.decays != (0, 0):
        missed.append("other steps")
    if Quantity.RISK_LEAST in names(claim) and not needs_curvature(claim):
        missed.append("sigma = 0, where risk_least is not computed")
    if "radius" in names(claim) and not needs_curvature(claim):
        missed.append("problems with several best models")
    if losses.convex and Assumption.EACH_CONVEX not in claim.assumptions:
        missed.append("a convex empirical risk whose losses are not each convex")
    return {"searched": bent, "unsearched": "; ".join(missed)}
