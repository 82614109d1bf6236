"""How far a run can go, whatever its sample and draws. This bounds the tails that are cut."""

from flint import arb, fmpq

from boundkit.engine.exact.linear import LinearStep, Terms
from boundkit.engine.exact.moments import ExactRun
from boundkit.engine.exact.problem import Constant, QuadraticProblem


def reach(problem: QuadraticProblem, run: ExactRun) -> tuple[arb, arb]:
    """Upper bounds on |w_t - w_1| and on any loss at w_t, for t up to T + 1.

    Let r be the largest distance of a vector of the state from its first value, and f the largest
    loss at w_1. A gradient at w is no longer than sqrt(2 L f) + L |w - w_1|, so the triangle
    inequality gives r <= stretch * r + push from each step to the next.
    """
    step, first, L = run.update, problem.first_state, arb(problem.constants["L"])
    largest = arb((problem.forms @ first @ first).max() / 2)
    length = arb(sum(x * x for x in problem.start)).sqrt()
    bounds = [(arb(1), arb(0))] * len(step.start)  # the stretch and push of each vector

    def bound(terms: Terms, multiple: fmpq | int) -> tuple[arb, arb]:
        stretch, push = arb(0), abs(step.drift(terms, multiple)) * length
        for k, coefficient in terms.items():
            stretch += abs(coefficient) * bounds[k][0]
            push += abs(coefficient) * bounds[k][1]
        return stretch, push

    for call in step.calls:
        stretch, push = bound(call.at, 1)
        bounds.append((L * stretch, (2 * L * largest).sqrt() + L * push))
    stretch, push = arb(1), arb(0)
    for own_stretch, own_push in map(bound, step.state, step.start):
        stretch, push = stretch.max(own_stretch), push.max(own_push)
    distance = run.steps * push
    if not _never_stretches(step, problem.constants["L"]):
        distance *= stretch**run.steps
    return distance, (largest.sqrt() + (L / 2).sqrt() * distance) ** 2


def _never_stretches(step: LinearStep, L: Constant) -> bool:
    """Whether the step is w - eta g(w) with eta L <= 2, and so adds at most the push to r.

    If g is a whole gradient, the step is nonexpansive. If it is a partial derivative of F_S, the
    step never raises F_S, so g stays within sqrt(2 L f). One of a single pair's loss does neither.
    """
    if len(step.state) != 1 or len(step.calls) != 1:
        return False
    (terms,), (call,) = step.state, step.calls
    plain = call.at == {0: 1} and terms.get(0) == 1 and None in (call.on, call.along)
    eta = -terms.get(1, fmpq(0))
    return bool(plain and eta >= 0 and L * eta <= 2)
