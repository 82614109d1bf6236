"""Compute and verify stability and excess-risk bounds for pairwise learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each name is imported on first use, so that `rate` does not pay for numba or matplotlib.
_PUBLIC = {
    "InputError": "terms",
    "rate": "api.rate",
    "solve": "api.solve",
    "show": "api.show",
    "verify": "api.verify",
    "check": "api.check",
    "check_witness": "api.check",
    "check_assumptions": "api.assumptions",
    "data_constants": "api.data",
    "experiment": "api.experiment",
    "draw_report": "api.report",
    "replay": "api.replay",
    "fit": "api.fit",
    "AUCClassifier": "estimators.models",
    "Ranker": "estimators.models",
    "MetricLearner": "estimators.models",
    "read_data": "problems.files.dataset",
    "rcd": "api.train",
    "gd": "api.train",
    "sgd": "api.train",
    "measure": "api.train",
    "empirical_risk": "api.train",
    "auc_score": "engine.auc",
    "Statement": "theory.statement",
    "Definition": "theory.statement",
    "Recurrence": "theory.statement",
    "Steps": "theory.statement",
    "Terms": "theory.statement",
    "Paper": "theory.paper",
    "HardProblem": "theory.paper",
    "Assumption": "terms",
    "Loss": "problems.losses",
    "Problem": "problems.problem",
    "Population": "engine.population",
    "family": "engine.population",
}

if TYPE_CHECKING:
    from boundkit import symbols as symbols
    from boundkit.api.assumptions import check_assumptions as check_assumptions
    from boundkit.api.check import check as check
    from boundkit.api.check import check_witness as check_witness
    from boundkit.api.data import data_constants as data_constants
    from boundkit.api.experiment import experiment as experiment
    from boundkit.api.fit import fit as fit
    from boundkit.api.rate import rate as rate
    from boundkit.api.replay import replay as replay
    from boundkit.api.report import draw_report as draw_report
    from boundkit.api.show import show as show
    from boundkit.api.solve import solve as solve
    from boundkit.api.train import empirical_risk as empirical_risk
    from boundkit.api.train import gd as gd
    from boundkit.api.train import measure as measure
    from boundkit.api.train import rcd as rcd
    from boundkit.api.train import sgd as sgd
    from boundkit.api.verify import verify as verify
    from boundkit.engine.auc import auc_score as auc_score
    from boundkit.engine.population import Population as Population
    from boundkit.engine.population import family as family
    from boundkit.estimators.models import AUCClassifier as AUCClassifier
    from boundkit.estimators.models import MetricLearner as MetricLearner
    from boundkit.estimators.models import Ranker as Ranker
    from boundkit.problems.files.dataset import read_data as read_data
    from boundkit.problems.losses import Loss as Loss
    from boundkit.problems.problem import Problem as Problem
    from boundkit.terms import Assumption as Assumption
    from boundkit.terms import InputError as InputError
    from boundkit.theory.paper import HardProblem as HardProblem
    from boundkit.theory.paper import Paper as Paper
    from boundkit.theory.statement import Definition as Definition
    from boundkit.theory.statement import Recurrence as Recurrence
    from boundkit.theory.statement import Statement as Statement
    from boundkit.theory.statement import Steps as Steps
    from boundkit.theory.statement import Terms as Terms

__all__ = ["symbols", *_PUBLIC]


def __getattr__(name: str) -> Any:
    if name == "symbols":
        return import_module("boundkit.symbols")
    if name not in _PUBLIC:
        raise AttributeError(f"module 'boundkit' has no attribute {name!r}")
    return getattr(import_module(f"boundkit.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return __all__
