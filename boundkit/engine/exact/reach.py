"""How far any run can go, whatever its sample and draws. This bounds the tails that are cut."""

from typing import Any

from flint import arb, fmpq

from boundkit.engine.exact.linear import LinearStep, Terms
from boundkit.engine.exact.problem import Constant, FiniteProblem, length
from boundkit.engine.exact.run import ExactRun
from boundkit.terms import Assumption


def reach(problem: FiniteProblem[Any], run: ExactRun) -> tuple[arb, arb]:
    """Upper bounds on |w_t - w_1| and on any loss at w_t, for t up to T + 1.

    A gradient at w is no longer than `steep` + L |w - w_1|.
    """
    largest, L, steep = problem.growth()
    size = length(problem.start)
    convex = Assumption.EACH_CONVEX in problem.assumptions
    stretch, push = arb(1), arb(0)
    for step in run.updates:
        own_stretch, own_push = _one_step(step, size, arb(L), steep)
        push = push.max(own_push)
        if not (convex and _never_stretches(step, L)):
            stretch = stretch.max(own_stretch)
    distance = run.steps * push * stretch**run.steps
    return distance, largest + distance * (steep + L * distance / 2)


def _one_step(step: LinearStep, size: Constant, L: arb, steep: arb) -> tuple[arb, arb]:
    """Let r be the largest distance of a state's vector from its first value. |w_1| is `size`.

    The triangle inequality gives r <= stretch * r + push from each step to the next.
    """
    bounds = [(arb(1), arb(0))] * len(step.start)  # the stretch and push of each vector

    def bound(terms: Terms, multiple: fmpq | int) -> tuple[arb, arb]:
        stretch, push = arb(0), arb(abs(step.drift(terms, multiple)) * size)
        for k, coefficient in terms.items():
            stretch += abs(coefficient) * bounds[k][0]
            push += abs(coefficient) * bounds[k][1]
        return stretch, push

    for call in step.calls:
        stretch, push = bound(call.at, 1)
        bounds.append((L * stretch, steep + L * push))
    stretch, push = arb(1), arb(0)
    for own_stretch, own_push in map(bound, step.state, step.start):
        stretch, push = stretch.max(own_stretch), push.max(own_push)
    return stretch, push


def _never_stretches(step: LinearStep, L: Constant) -> bool:
    """Whether the step is w - eta g(w) with eta L <= 2, and so adds at most the push to r.

    If g is a whole gradient of a convex loss, the step is nonexpansive but for the kinks, which
    `steep` covers. If it is a partial derivative of F_S, the same holds of each coordinate of a
    separable loss; and the step never raises a smooth F_S, so g stays within sqrt(2 L f).
    """
    eta = step.plain_size
    return eta is not None and None in (step.calls[0].on, step.calls[0].along) and L * eta <= 2
