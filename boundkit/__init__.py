"""Compute and verify stability and excess-risk bounds for pairwise learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from boundkit.terms import InputError as InputError

# Each name is imported on first use, so that `rate` does not pay for numba or matplotlib.
_PUBLIC = {
    "rate": "api.rate",
}

if TYPE_CHECKING:
    from boundkit.api.rate import rate as rate

__all__ = ["InputError", *_PUBLIC]


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'boundkit' has no attribute {name!r}")
    return getattr(import_module(f"boundkit.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
