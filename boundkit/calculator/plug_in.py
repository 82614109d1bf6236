"""The plug-in bound of a setting."""

from dataclasses import replace

from boundkit.calculator.bounds import Inapplicable, bound
from boundkit.calculator.setting import Setting
from boundkit.theory import plug_in as measured
from boundkit.theory.paper import RiskBound


def updates(plug_in: measured.PlugIn, setting: Setting) -> int | None:
    """The given T, or else the optimal one of the worst-case statements, if they apply.

    The least guarantee of all may stop far sooner, where these statements still say nothing.
    """
    found = bound(RiskBound("plug_in", "plug-in", plug_in.statements), setting)
    return found.T if found.applies else None


def estimate(
    plug_in: measured.PlugIn, setting: Setting, T: int, *, noise: float, fall: float
) -> float | Inapplicable:
    """Of the expected excess risk after T updates."""
    values = ((measured.noise.name, noise), (measured.fall.name, fall))
    given = replace(setting, T=T, parameters=(*setting.parameters, *values))
    found = bound(RiskBound("plug_in", "plug-in", plug_in.forms), given)
    return found.excess_risk if found.applies else found
