"""An algorithm's step as a linear map, found by running it on formal linear combinations.

They can only be added and scaled, and the draws can only be passed to the gradient. So a step that
runs on them is linear, and treats all coordinates alike and all examples alike.
"""

import operator
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, NamedTuple, NoReturn

from flint import arb, fmpq

from boundkit.algorithms import Algorithm, Coordinate, Pairs, Points
from boundkit.engine.exact.arithmetic import Numbers
from boundkit.engine.exact.problem import Constant, rational
from boundkit.terms import InputError

# The coefficient of each vector: those of the state are numbered first, and then the gradients.
Terms = dict[int, Any]  # rational, unless the step size is a ball


class Call(NamedTuple):
    """A gradient. `on` and `along` are places in the algorithm's `picks`."""

    at: Terms
    on: int | None
    along: int | None


class LinearStep(NamedTuple):
    start: list[fmpq]  # each vector of the first state, as a multiple of w_1
    calls: list[Call]
    state: list[Terms]  # after the step

    def drift(self, terms: Terms, multiple: fmpq | int) -> fmpq:
        """By how many times w these terms exceed `multiple` w, in the state start(w) at rest."""
        return sum((terms.get(k, 0) * c for k, c in enumerate(self.start)), -fmpq(multiple))

    @property
    def plain_size(self) -> fmpq | None:
        """eta, if the step is w - eta g(w) with eta >= 0, for any one kind of gradient g."""
        if len(self.state) != 1 or len(self.calls) != 1:
            return None
        (terms,), (call,) = self.state, self.calls
        eta = -terms.get(1, fmpq(0))
        return eta if call.at == {0: 1} and terms.get(0) == 1 and eta >= 0 else None


def combination(terms: Terms, vectors: Sequence[Numbers], number: Callable[[Any], Any]) -> Numbers:
    parts = [vectors[k] if c == 1 else vectors[k] * number(c) for k, c in terms.items()]
    return sum(parts[1:], parts[0]) if parts else 0 * vectors[0]


def linear_step(algorithm: Algorithm, eta: Constant) -> LinearStep:
    """The step at this size; an InputError says why there is no such map."""

    def refusal(reason: str) -> InputError:
        return InputError(f"exact expectations cannot follow {algorithm.title}: {reason}")

    picks = algorithm.picks
    for pick in picks:
        if type(pick) not in (Coordinate, Pairs, Points):
            raise refusal(f"they do not know the draws of {type(pick).__name__}")
    try:
        step = _traced(algorithm, eta)
    except (TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise refusal(
            "its step may only add vectors, scale them by rational numbers, and pass its draws to "
            f"the gradient ({error})"
        ) from error
    for call in step.calls:
        batch = 1 if call.on is None else picks[call.on].width // 2
        if batch > 1 and max(call.at, default=0) >= len(step.start):
            raise refusal("a batch's gradient is taken after another gradient")
    return step


def _traced(algorithm: Algorithm, eta: Constant) -> LinearStep:
    picks, exact = algorithm.picks, copy(algorithm)
    # So that 1 - momentum, say, is not rounded.
    vars(exact).update({k: _Scalar(v) for k, v in vars(exact).items() if isinstance(v, float)})
    start = [_terms(x).get(0, fmpq(0)) for x in exact.start(_Vector({0: fmpq(1)}))]
    calls: list[Call] = []

    def place(drawn: Any, kind: type) -> int | None:
        if drawn is None:
            return None
        if not (isinstance(drawn, _Drawn) and isinstance(picks[drawn.place], kind)):
            raise TypeError(f"the gradient needs a draw of {kind.__name__}")
        return drawn.place

    def gradient(w: Any, *, on: Any = None, along: Any = None) -> _Vector:
        calls.append(Call(_terms(w), place(on, Pairs), place(along, Coordinate)))
        return _Vector({len(start) + len(calls) - 1: fmpq(1)})

    before = tuple(_Vector({k: fmpq(1)}) for k in range(len(start)))
    after = exact.step(before, tuple(map(_Drawn, range(len(picks)))), gradient, _Scalar(eta))
    if start[:1] != [1] or len(after) != len(start):
        raise TypeError("the state must begin with the iterate, and keep its length")
    return LinearStep(start, calls, list(map(_terms, after)))


def _terms(vector: object) -> Terms:
    if not isinstance(vector, _Vector):
        raise TypeError("a constant stands where a vector should")
    return {k: c for k, c in vector.terms.items() if not c == 0}  # noqa: SIM201 (balls)


def _number(value: object) -> Any:
    if isinstance(value, _Scalar):
        return value.value
    if not isinstance(value, int | float | fmpq):
        raise TypeError(f"a {type(value).__name__.strip('_').lower()} stands where a number should")
    return rational(value)


class _Opaque:
    """It has no value that Python or NumPy could look at."""

    __array_ufunc__ = None

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("it looks at the entries of a vector or a draw")

    __array__ = __bool__ = __eq__ = __hash__ = _refuse


class _Drawn(_Opaque):
    def __init__(self, place: int) -> None:
        self.place = place


class _Vector(_Opaque):
    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    def __add__(self, other: object) -> "_Vector":
        terms = dict(self.terms)
        if not (isinstance(other, int) and other == 0):  # `sum` starts from 0
            terms.update({k: terms.get(k, 0) + c for k, c in _terms(other).items()})
        return _Vector(terms)

    def __mul__(self, other: object) -> "_Vector":
        factor = _number(other)
        return _Vector({k: c * factor for k, c in self.terms.items()})

    def __sub__(self, other: "_Vector") -> "_Vector":
        return self + -other

    def __neg__(self) -> "_Vector":
        return self * -1

    def __truediv__(self, other: object) -> "_Vector":
        return self.__mul__(1 / _number(other))

    __radd__, __rmul__ = __add__, __mul__


def _exactly(operation: Callable[[Any, Any], Any]) -> Callable[["_Scalar", object], Any]:
    def method(self: "_Scalar", other: object) -> Any:
        if isinstance(other, _Vector):
            return NotImplemented
        result = operation(self.value, number := _number(other))
        if isinstance(result, bool) and not (self.value != number or self.value == number):
            raise ArithmeticError("it compares a step with a number that is too near to tell")
        return result if isinstance(result, bool) else _Scalar(result)

    return method


class _Scalar:
    """A rational number that stays one when it meets a float; or a ball."""

    def __init__(self, value: float | Constant) -> None:
        self.value = value if isinstance(value, arb) else rational(value)

    def __bool__(self) -> bool:
        return not self == 0  # noqa: SIM201 (only == is defined)

    def __neg__(self) -> "_Scalar":
        return _Scalar(-self.value)

    def __pow__(self, power: int) -> "_Scalar":
        return _Scalar(self.value ** operator.index(power))

    __add__ = __radd__ = _exactly(operator.add)
    __mul__ = __rmul__ = _exactly(operator.mul)
    __sub__, __rsub__ = _exactly(operator.sub), _exactly(lambda x, y: y - x)
    __truediv__, __rtruediv__ = _exactly(operator.truediv), _exactly(lambda x, y: y / x)
    __eq__, __lt__, __le__ = _exactly(operator.eq), _exactly(operator.lt), _exactly(operator.le)
    __gt__, __ge__ = _exactly(operator.gt), _exactly(operator.ge)
