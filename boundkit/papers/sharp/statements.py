"""S1-S6: this project's analysis of RCD. docs/theory.md derives each."""

from dataclasses import replace
from functools import partial

from sympy import Expr, Ge, Gt, Le, Piecewise, Sum, cbrt, exp, log, sqrt

from boundkit.algorithms import BUILT_IN
from boundkit.papers.sharp.notation import (
    Lambda,
    M,
    Q,
    Y,
    beta_n,
    bias_T,
    kappa,
    o_0,
    o_T,
    risk_x,
    tau,
    theta_1,
    theta_T,
    zeta,
)
from boundkit.papers.wu_hu_lei.lemmas import BUDGET
from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.definitions import Definition, Recurrence, least
from boundkit.theory.start import TRIVIAL_BOUND
from boundkit.theory.statement import Deferred, Edition, Statement, Steps, Terms
from boundkit.theory.symbols import (
    H,
    L,
    T,
    d,
    est_T,
    eta,
    eta_max,
    j,
    mu,
    n,
    opt_T,
    radius,
    risk,
    risk_best,
    risk_start,
    risk_T,
    sigma,
    stability,
    step,
    v_T,
)


def _proof(module: str, name: str) -> Deferred:
    return Deferred(f"boundkit.papers.sharp.proofs.{module}", name)


_sharp = partial(
    Statement, edition=Edition.SHARP, assumptions=(Assumption.SMOOTH, Assumption.CONVEX)
)
_THREE_POINTS, _STRONG = Ge(n, 3, evaluate=False), Gt(sigma, 0, evaluate=False)

estimation = _sharp(
    "sharp.estimation",
    "The gap from l2 stability, halved",
    "S1",
    sym.gap,
    sqrt(2 * L * risk * stability) + L * stability,
    assumptions=(Assumption.SMOOTH,),
    algorithms=BUILT_IN,
    steps=Steps.ANY,
    proof=_proof("estimation", "S1"),
)

ESTIMATION = Definition(est_T, estimation.right.xreplace({risk: risk_T, stability: v_T}))
TRAINING_RISK = Definition(risk_T, least(risk_start, risk_best + opt_T))
NOISE = Definition(beta_n, 2 * L * risk_best / (n * sigma))

# S5's K is bias_T + beta_n.
_STRONG_TERMS = (
    Definition(bias_T, L * (o_T + 2 * sqrt(o_T) * sqrt(2 * risk_best / n)) / sigma),
    Definition(M, (L - sigma) * v_T),
    Definition(est_T, beta_n + 3 * cbrt((bias_T + beta_n) * M**2 / 16) + M),
)

_PULL = 8 * L / ((n - 1) * (n - 2))  # times a risk, twice the squared pull of the point left out

plateau = _sharp(
    "sharp.stability.plateau",
    "Stability of RCD for every T and d",
    "S3, its fixed point",
    stability,
    _PULL * risk_start / sigma**2,
    conditions=(Le(eta_max, 1 / L, evaluate=False), _STRONG, _THREE_POINTS),
    assumptions=(Assumption.SMOOTH, Assumption.STRONGLY_CONVEX),
    steps=Steps.ANY,
    proof=_proof("stability", "PLATEAU"),
)

_WEIGHTED_RISKS = Sum(step[j] ** 2 * sym.path_risk[j], (j, 1, T))

closed = _sharp(
    "sharp.stability.closed",
    "Stability of RCD, in the shape of (10)",
    "S3 in closed form",
    stability,
    16 * L * (T / d + 1) / (n**2 * d) * _WEIGHTED_RISKS,
    conditions=(Le(eta_max, 2 / L, evaluate=False), _THREE_POINTS),
    steps=Steps.ANY,
    proof=_proof("stability", "CLOSED"),
)

pointwise = replace(
    closed,
    id="sharp.pointwise.stability",
    title="Stability of RCD on a loss of one point",
    right=7 * L * (T / d + 1) / (n**2 * d) * _WEIGHTED_RISKS,
    conditions=closed.conditions[:1],
    assumptions=(*closed.assumptions, Assumption.POINTWISE),
    proof=_proof("stability", "POINTWISE"),
)


def proximal_terms(first: Expr, largest: Expr) -> tuple[Definition, ...]:
    """S6, from the first step and the largest. Only its proof uses mu."""
    return (
        Definition(theta_1, 1 / L - largest + first / (d * kappa)),
        Definition(theta_T, 1 / L - largest + tau / kappa),
        Definition(Lambda, first / (d * theta_1) + kappa * log(theta_T / theta_1)),
        Definition(Y, tau + tau / Lambda - 1 / L),
        Definition(risk_x, least(risk_start, risk_best + radius**2 / (2 * Y))),
        Definition(Q, 2 * risk_x * (L * tau**2 + 2 * tau - Y) / (n * (Y + 1 / L))),
        Definition(M, L * v_T + radius**2 / (tau * n**2)),
        Definition(zeta, sqrt(radius**2 * (2 * tau - Y) + 2 * Q * Y**2) / sqrt(M)),
        Definition(mu, (2 * tau + zeta) / (Y * (tau + zeta))),
        Definition(bias_T, radius**2 / (2 * Y)),
        Definition(est_T, Q + M * (Y / 2 + tau + zeta) / Y),
    )


def _analysis(
    steps: Steps,
    largest: Expr,
    time: Definition,
    errors: tuple[Expr, Expr],
    stable: tuple[Definition | Recurrence, ...],
) -> tuple[Statement, ...]:
    """S2 to S6, from S2's sublinear bound and its linear rate, and what defines v_T."""
    constant, (sublinear, rate) = steps is Steps.CONSTANT, errors
    prefix, words = ("sharp", "") if constant else ("sharp.schedule", ", for a schedule")
    proof = partial(_proof, "constant" if constant else "schedule")
    start = (TRIVIAL_BOUND, Definition(kappa, 1 / (2 - largest * L)), *([] if constant else [time]))
    optimization = _sharp(
        f"{prefix}.optimization",
        f"Optimization error of RCD{words}",
        f"S2{words}",
        risk - risk_best,
        opt_T,
        where=(*start, Definition(opt_T, least(sublinear, rate * H))),
        conditions=(Le(largest, 1 / L, evaluate=False),),
        steps=steps if constant else Steps.ANY,
        proof=proof("S2"),
    )
    path = replace(
        optimization,
        id=f"{prefix}.stability",
        title=f"Stability of RCD{words}",
        source=f"S3{words}",
        left=stability,
        right=v_T,
        where=(*optimization.where, TRAINING_RISK, *stable) if constant else (time, *stable),
        conditions=(*optimization.conditions, _THREE_POINTS),
        steps=steps,
        proof=proof("S3"),
    )
    shared = (*optimization.where, TRAINING_RISK, *stable)
    excess = replace(
        path,
        id=f"{prefix}.excess_risk",
        title=f"Excess risk of RCD{words}",
        source=f"S4{words}",
        left=sym.excess_risk,
        right=opt_T + est_T,
        terms=Terms(),
        where=(*shared, ESTIMATION),
        proof=proof("S4"),
    )
    each_pair = partial(replace, excess, right=bias_T + est_T, terms=Terms(optimization=bias_T))
    error = Definition(o_0, least(risk_start, H + beta_n)), Definition(o_T, rate * o_0)
    strong = each_pair(
        id=f"{prefix}.excess_risk.strong",
        title=f"Excess risk of RCD under strong convexity{words}",
        source=f"S5{words}",
        where=(*(shared if constant else (*start, *stable)), NOISE, *error, *_STRONG_TERMS),
        conditions=(*path.conditions, _STRONG),
        assumptions=(Assumption.SMOOTH, Assumption.EACH_CONVEX, Assumption.STRONGLY_CONVEX),
        note="It needs the loss of each pair, averaged over its two orders, to be sigma-strongly "
        "convex. That is Assumption 5 for a sample of two points.",
        proof=proof("S5"),
    )
    proximal = (time, *proximal_terms(eta, eta)) if constant else proximal_terms(step[1], largest)
    long_enough = Ge(time.expression, 1 / L, evaluate=False)
    convex = each_pair(
        id=f"{prefix}.excess_risk.convex",
        title=f"Excess risk of RCD by a proximal point{words}",
        source=f"S6{words}",
        where=(*shared, *proximal),
        conditions=(*path.conditions, Gt(radius, 0, evaluate=False), long_enough),
        assumptions=(Assumption.SMOOTH, Assumption.EACH_CONVEX),
        proof=proof("S6"),
    )
    return optimization, path, excess, strong, convex


CONSTANT = _analysis(
    Steps.CONSTANT,
    eta,
    Definition(tau, eta * T / d),
    ((radius**2 / (2 * eta) + kappa * H) / (T / d + kappa), (1 - eta * sigma / (kappa * d)) ** T),
    (
        Recurrence(
            v_T,
            decay=eta * sigma * (2 - eta * sigma) / d,
            cross=2 * eta * (1 - eta * sigma) / d,
            noise=eta**2 / d,
            drive=_PULL * risk_T,
        ),
    ),
)

_SQUARES = Sum(step[j] ** 2, (j, 1, T))
_GROWTH = (
    _PULL * risk_start * (tau + sqrt(d - 1) * sqrt(_SQUARES) / d) ** 2,
    closed.right.xreplace({_WEIGHTED_RISKS: risk_best * _SQUARES + d * step[1] * sym.B / 2}),
)
SCHEDULE = _analysis(
    Steps.NONINCREASING,
    eta_max,
    Definition(tau, Sum(step[j], (j, 1, T)) / d),
    ((radius**2 / 2 + eta_max * kappa * H) / (tau + eta_max * kappa), exp(-sigma * tau / kappa)),
    (
        BUDGET,
        Definition(
            v_T,
            Piecewise(
                (least(*_GROWTH, plateau.right), sigma > 0), (least(*_GROWTH), True), evaluate=False
            ),
        ),
    ),
)

EXCESS_RISKS = tuple(x for x in (*CONSTANT, *SCHEDULE) if x.left == sym.excess_risk)


def _for_gradient_descent(statement: Statement) -> Statement:
    return replace(
        statement.for_gradient_descent,
        id=statement.id.replace("sharp", "gd"),
        title=statement.title.replace("RCD", "gradient descent"),
        source=f"{statement.source} with d = 1",
    )


GRADIENT_DESCENT = (
    *map(_for_gradient_descent, CONSTANT),
    replace(
        _for_gradient_descent(pointwise),
        right=4 * L * T / n**2 * _WEIGHTED_RISKS,
        proof=_proof("stability", "POINTWISE_GD"),
    ),
)

STATEMENTS = (estimation, *CONSTANT, plateau, closed, pointwise, *SCHEDULE, *GRADIENT_DESCENT)
