"""The symbols of every statement. A symbol's name is the name that users give its value by."""

from sympy import Function, IndexedBase, Symbol
from sympy.core import exprtools

# sympy 1.14 takes 2/(n*d) - 1 to be positive for whole n and d, and simplifies on that belief. The
# rule at fault may always answer "unknown", so it does so for such expressions.
_monotonic_sign = exprtools._monotonic_sign
exprtools._monotonic_sign = lambda x: (
    None if len(x.free_symbols) > 1 and not x.is_polynomial() else _monotonic_sign(x)
)

LATEX: dict[Symbol, str] = {}
MEANING: dict[str, str] = {}


def _symbol(name: str, latex: str, meaning: str, **facts: bool) -> Symbol:
    symbol = Symbol(name, **(facts or {"nonnegative": True}))
    LATEX[symbol] = latex
    MEANING[name] = meaning
    return symbol


# The problem and the run. The risks and the radius are upper bounds, and sigma is a lower bound.
n = _symbol("n", "n", "sample size", positive=True, integer=True)
d = _symbol("d", "d", "dimension", positive=True, integer=True)
T = _symbol("T", "T", "number of updates", positive=True, integer=True)
L = _symbol("L", "L", "smoothness of the loss", positive=True)
L_coordinate = _symbol("L_coordinate", r"\tilde{L}", "coordinate-wise smoothness", positive=True)
G = _symbol("G", "G", "Lipschitz constant of the loss")
sigma = _symbol("sigma", r"\sigma", "strong convexity; 0 if convex only")
eta = _symbol("eta", r"\eta", "step size", positive=True)
eta_max = _symbol("eta_max", r"\eta_{\max}", "largest step", positive=True)
risk_start = _symbol("risk_start", r"F_{1}", "population risk at the start, F(w_1)")
risk_best = _symbol("risk_best", r"F_{\ast}", "population risk of the best model, F(w*)")
radius = _symbol("radius", "R", "distance from the start to the best model")

# What is measured: one symbol for each `Quantity`, and the gap of a single run.
stability = _symbol("stability", r"\mathrm{stab}", "mean of E|A(S) - A(S_i)|^2 over i")
stability_l1 = _symbol("stability_l1", r"\mathrm{stab}_{1}", "mean of E|A(S) - A(S_i)| over i")
uniform_stability = _symbol(
    "uniform_stability",
    r"\mathrm{stab}_{\infty}",
    "largest E|A(S) - A(S')| over samples that differ in one point",
)
gap = _symbol("gap", r"\mathrm{gap}", "E[F(A(S)) - F_S(A(S))]", real=True)
excess_risk = _symbol("excess_risk", r"\mathrm{excess}", "E F(A(S)) - F(w*)", real=True)
risk = _symbol("risk", r"F_{\mathrm{out}}", "E F_S(A(S)), the training risk of the output")
risk_sum = _symbol("risk_sum", r"F_{\Sigma}", "F_1 + ... + F_T, where F_j = E F_S(w_j)")
risk_before = _symbol("risk_before", "F_{T}", "E F_S(w_T), one update before the output")
risk_least = _symbol("risk_least", r"F_{\min}", "E min F_S")
deviation = _symbol("deviation", r"\mathrm{dev}", "|F(A(S)) - F_S(A(S))| in one run")
start_error = _symbol("start_error", r"\Delta_{1}", "F(w_1) - F(w*)", real=True)
start_distance = _symbol(
    "start_distance", r"\|w_1 - w^\ast\|", "exact distance from the start to w*"
)

# A function g at two points w and w', for the assumptions and Lemmas 3 and 4.
value = _symbol("value", "g(w)", "the value of the function g at w")
rise = _symbol("rise", "(g(w) - g(w'))", "how much g rises from w' to w", real=True)
linear = _symbol(
    "linear", r"\langle \nabla g(w'), w - w' \rangle", "the rise of g's tangent at w'", real=True
)
distance = _symbol("distance", r"\|w - w'\|", "distance between any two models")
gradient = _symbol("gradient", r"\|\nabla g(w)\|", "norm of the gradient at w")
change = _symbol("change", r"\|\nabla g(w) - \nabla g(w')\|", "how far the gradient moves")
alignment = _symbol(
    "alignment",
    r"\langle w - w', \nabla g(w) - \nabla g(w') \rangle",
    "inner product of the move with the gradient's change",
    real=True,
)

# The symbols so far have one meaning everywhere. Those below mean what a statement says.
GIVEN = frozenset(LATEX)

# Free parameters of single statements.
gamma = _symbol("gamma", r"\gamma", "any positive number", positive=True)
beta = _symbol("beta", r"\beta", "any number between 0 and 1", positive=True)
delta = _symbol("delta", r"\delta", "probability of failure", positive=True)
epsilon = _symbol("epsilon", r"\epsilon_{u}", "uniform stability")
loss_max = _symbol("loss_max", r"f_{\max}", "largest loss of the output (the paper's R)")
C = _symbol("C", "C", "an unspecified constant", positive=True)

# Defined inside the statements.
H = _symbol("H", "H", "the trivial bound on F(w_1) - F(w*)")
B = _symbol("B", "B", "the budget of Lemma 2")
opt_T = _symbol("opt_T", r"\mathrm{opt}_{T}", "upper bound on the optimization error")
risk_T = _symbol("risk_T", r"\mathrm{risk}_{T}", "upper bound on the training risk")
v_T = _symbol("v_T", "v_{T}", "upper bound on the stability")
est_T = _symbol("est_T", r"\mathrm{est}_{T}", "upper bound on the estimation error")
s = _symbol("s", "s", "a parameter of a statement")
mu = _symbol("mu", r"\mu", "the weight that sets the proximal point")
c = _symbol("c", "c", "a positive constant of a statement", positive=True)
rho_T = _symbol("rho_T", r"\rho_{T}", "size of the pull of one point")

BY_NAME = {x.name: x for x in LATEX}

# Paths: step j, and F_j = E F_S(w_j).
j = Symbol("j", positive=True, integer=True)
k = Symbol("k", positive=True, integer=True)
step = IndexedBase("eta", positive=True)
path_risk = IndexedBase("F", nonnegative=True)

# r -> the sum over j = 1 .. T of (1 - r)^(T - j) F_j.
discounted_risk_sum = Function("discounted_risk_sum", nonnegative=True)
