"""What a certificate may use without proof, in the unknowns that it is about.

Scalars and inner products are expectations over the samples, the draws, and the replaced
indices i and i'. "After t updates" is the iterate w_{t+1}. sigma is a lower bound on the strong
convexity of every empirical risk, so it is 0 when they are only convex, or not convex at all.
Pointwise SGD runs only on a loss of one point. A fact lists no hypothesis that it does not need.
"""

from sympy import Expr, Sum

from boundkit.algorithms import BUILT_IN, GD, RCD, SGD, PointwiseSGD
from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.proofs.algebra import Claim, dot, norm2, t
from boundkit.theory.proofs.lemmas import co_coercive, lower, self_bounding, upper
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.steps import FactList, Kind
from boundkit.theory.proofs.unknowns import number, sequence, vector
from boundkit.theory.statement import Steps
from boundkit.theory.symbols import G, L, T, d, j, n, path_risk, risk, sigma, stability

_SMOOTH, _CONVEX, _STRONG = Assumption.SMOOTH, Assumption.CONVEX, Assumption.STRONGLY_CONVEX
LAST_ITERATE = (RCD(), GD())
ALGORITHMS = (*BUILT_IN, SGD(output="last"), PointwiseSGD(output="last"))
UNAVERAGED = tuple(x for x in ALGORITHMS if not x.averages)
AVERAGED = tuple(x for x in ALGORITHMS if x.averages)
WHOLE_STEPS = tuple(x for x in ALGORITHMS if x != RCD())

FACTS = FactList()
_any, _descent = FACTS.about(ALGORITHMS), FACTS.about(LAST_ITERATE)

own = vector("u", "the output A(S), less its mean over two of the points, z_i and z_i'")
halfway = vector("u_i", "as u, for the sample S_i, which has a fresh point in place of z_i")
other_way = vector("u_i'", "as u, for the sample S_i', which has a fresh point in place of z_i'")
ghost = vector("u_ii'", "as u, for the sample S_ii', which has fresh points in place of both")
pair_slope = vector("f'(A(S))", "the gradient of the loss of the pair (z_i, z_i') at the output")
ghost_loss = number("f(A(S_ii'))", "the loss of (z_i, z_i') at the output on S with both replaced")
second_l1 = number("|A(S_ii') - A(S_i)|", "how far replacing a second point moves the output")
both_l1 = number("|A(S_ii') - A(S)|", "how far replacing two points moves the output")
best = number("F(w*)", "the risk of w* itself, which risk_best bounds", nonnegative=True)

symmetry = _any(
    "the pair is a fresh pair for the output on S_ii'",
    Rule.INDEPENDENCE,
    Claim(sym.gap, "==", ghost_loss - risk),
)
lipschitz = _any(
    "the pair's loss is Lipschitz",
    Kind.ASSUMPTION,
    Claim(ghost_loss, "<=", risk + G * both_l1),
    Assumption.LIPSCHITZ,
)
triangle = _any(
    "the triangle inequality",
    Rule.TRIANGLE,
    Claim(both_l1, "<=", sym.stability_l1 + second_l1),
)
second_like_first_l1 = _any(
    "symmetry: a second replacement moves the output like the first, in l1",
    Rule.EXCHANGEABILITY,
    Claim(second_l1, "==", sym.stability_l1),
)
pair_smooth = _any(
    "the pair's loss is smooth",
    Kind.ASSUMPTION,
    upper(ghost_loss, risk, pair_slope, ghost - own),
    _SMOOTH,
)
pair_self_bounding = _any(
    "self-bounding of the pair's loss", Kind.LEMMA, self_bounding(norm2(pair_slope), risk), _SMOOTH
)
first_replacement = _any(
    "the meaning of stability", Kind.CONVENTION, Claim(norm2(halfway - own), "==", stability)
)
second_like_first, *other_sides = (
    _any(f"symmetry: {name}", Rule.EXCHANGEABILITY, Claim(norm2(side), "==", stability))
    for name, side in (
        ("a second replacement moves the output like the first", ghost - halfway),
        ("replacing the pair's other point moves the output alike", other_way - own),
        ("and so does a second replacement after that", ghost - other_way),
    )
)
diagonals, ghost_like_own = (
    _any(f"symmetry: {name}", Rule.EXCHANGEABILITY, Claim(norm2(left), "==", norm2(right)))
    for name, left, right in (
        ("S_i and S_i' differ in two points, as S and S_ii' do", halfway - other_way, ghost - own),
        ("the outputs on S and S_ii' vary alike", ghost, own),
    )
)
ghost_ignores_pair, ghost_ignores_own = (
    _any(f"independence of {name}", Rule.INDEPENDENCE, Claim(dot(u, ghost), "==", 0))
    for name, u in (
        ("the output on S_ii' and the pair", pair_slope),
        ("the outputs on S and S_ii'", own),
    )
)
decomposition = _any(
    "the meaning of the excess risk",
    Kind.CONVENTION,
    Claim(sym.excess_risk, "==", sym.gap + risk - best),
)

# One run, after t updates.
x = vector("w - w*", "the iterate w, less the best model")
y = vector("w - w_S", "the iterate w, less the minimiser of the empirical risk F_S")
g = vector("g", "the gradient of the empirical risk F_S at the iterate")
pull = number("<F'(w*), w_1 - w*>", "the slope of the population risk at w*, towards the start")
eta, F, F_next = sym.step[t + 1], path_risk[t + 1], path_risk[t + 2]

two_points, largest_step, start_bound, best_bound, radius_bound, risk_sum = (
    _any(name, Kind.CONVENTION, claim)
    for name, claim in (
        ("a sample has two points or more", Claim(2, "<=", n)),
        ("the meaning of eta_max", Claim(eta, "<=", sym.eta_max)),
        ("risk_start is an upper bound", Claim(path_risk[1], "<=", sym.risk_start)),
        ("risk_best is an upper bound", Claim(best, "<=", sym.risk_best)),
        ("radius is an upper bound", Claim(norm2(x, 0), "<=", sym.radius**2)),
        ("the meaning of risk_sum", Claim(sym.risk_sum, "==", Sum(path_risk[j], (j, 1, T)))),
    )
)
nonincreasing = _any(
    "the steps do not increase",
    Kind.CONVENTION,
    Claim(sym.step[t + 2], "<=", eta),
    steps=Steps.NONINCREASING,
)
curvatures = _any("sigma <= L", Kind.ASSUMPTION, Claim(sigma, "<=", L), _SMOOTH)
convex = _any("convexity towards w*", Kind.ASSUMPTION, lower(best, F, g, -x, sigma), _CONVEX)
convex_least = _any(
    "strong convexity towards the empirical minimiser",
    Kind.ASSUMPTION,
    lower(sym.risk_least, F, g, -y, sigma),
    _STRONG,
)
risk_self_bounding = _any(
    "self-bounding of the empirical risk", Kind.LEMMA, self_bounding(norm2(g), F), _SMOOTH
)
smooth_from_best = _any(
    "smoothness from w* to the start",
    Kind.ASSUMPTION,
    Claim(path_risk[1], "<=", best + pull + L * norm2(x, 0) / 2),
    _SMOOTH,
)
stationary = _any("w* minimises F if sigma > 0", Kind.CONVENTION, Claim(sigma * pull, "==", 0))
convex_from_best = _any(
    "convexity from w* to the start",
    Kind.ASSUMPTION,
    Claim(best + pull + sigma * norm2(x, 0) / 2, "<=", path_risk[1]),
    _CONVEX,
)
start_error, start_distance, previous_risk = (
    _any(f"the meaning of {symbol}", Kind.CONVENTION, Claim(symbol**power, "==", meaning))
    for symbol, power, meaning in (
        (sym.start_error, 1, path_risk[1] - best),
        (sym.start_distance, 2, norm2(x, 0)),
        (sym.risk_before, 1, path_risk[T]),
    )
)
output_risk = _descent("the meaning of risk", Kind.CONVENTION, Claim(risk, "==", path_risk[T + 1]))


def coordinate_update(position: Expr, direction: Expr) -> Claim:
    moved = norm2(position) - 2 * eta / d * dot(position, direction) + eta**2 / d * norm2(direction)
    return Claim(norm2(position, t + 1), "==", moved)


def _coordinate_descent(smoothness: Expr) -> Claim:
    return Claim(F_next, "<=", F - eta / d * norm2(g) + smoothness * eta**2 / (2 * d) * norm2(g))


update = _descent("the mean over the drawn coordinate", Rule.UNIFORM_DRAW, coordinate_update(x, g))
smooth_update = {
    L: _descent("smoothness along the update", Kind.ASSUMPTION, _coordinate_descent(L), _SMOOTH),
    sym.L_coordinate: FACTS.about((RCD(),))(
        "smoothness along the drawn coordinate",
        Kind.ASSUMPTION,
        _coordinate_descent(sym.L_coordinate),
        Assumption.COORDINATE_SMOOTH,
    ),
}

# Coupled runs share their draws. Their gradients differ by a + e.
delta = vector("delta", "the iterate on S less that on S_i, in two runs that share their draws")
a = vector("a", "the difference of their gradients, from the pairs that they share")
e = vector("e", "the difference of their gradients, from the pairs with the replaced point")
# For a loss of one point, the gradient is that of the point itself, whose mean square is no less.
replaced_square = sequence(
    "square_i", "the mean squared gradient of the two runs' pairs with the replaced point"
)
replaced_loss = sequence("loss_i", "the mean loss of the two runs' pairs with the replaced point")
shared_sigma = sigma * (n - 2) / n

same_start = _any(
    "the coupled runs start together", Kind.CONVENTION, Claim(norm2(delta, 0), "==", 0)
)
output_stability = _descent(
    "the output is the last iterate", Kind.CONVENTION, Claim(stability, "==", norm2(delta, T))
)
coupled_update = _descent(
    "the mean over the coupled runs' drawn coordinate",
    Rule.UNIFORM_DRAW,
    coordinate_update(delta, a + e),
)
shared_co_coercive = FACTS.about((*LAST_ITERATE, PointwiseSGD()))(
    "co-coercivity of the shared pairs",
    Kind.LEMMA,
    co_coercive(delta, a),
    _SMOOTH,
    _CONVEX,
)
shared_monotone = _any(
    "convexity of the shared pairs, from both coupled runs",
    Kind.ASSUMPTION,
    Claim(shared_sigma * norm2(delta), "<=", dot(delta, a)),
    _CONVEX,
)
replaced_jensen = _descent(
    "Jensen's inequality over the 4 (n - 1) gradients of the replaced pairs",
    Rule.JENSEN,
    Claim(norm2(e), "<=", 16 * replaced_square / n**2),
)
replaced_self_bounding = _any(
    "self-bounding of the replaced pairs",
    Kind.LEMMA,
    self_bounding(replaced_square, replaced_loss),
    _SMOOTH,
)
replaced_symmetry = _any(
    "symmetry: the replaced pairs cost what any pair does",
    Rule.EXCHANGEABILITY,
    Claim(replaced_loss, "==", F),
)
