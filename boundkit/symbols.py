"""The sympy symbols that statements are written in: `from boundkit.symbols import L, T, eta`."""

from boundkit.theory.symbols import *  # noqa: F403
