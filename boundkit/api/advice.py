"""What `rate` adds on data: the plug-in bound, the measured run, and the call that repeats it."""

from dataclasses import replace

from boundkit.algorithms import GD, RCD, SGD, Algorithm, PointwiseSGD
from boundkit.api.data import DataConstants
from boundkit.calculator import plug_in
from boundkit.calculator.bounds import Bound, Inapplicable
from boundkit.calculator.setting import Setting
from boundkit.engine.gain import Gain
from boundkit.engine.plan import MOST_STEPS
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Task
from boundkit.report.calculator.setting import DataNote
from boundkit.terms import Schedule
from boundkit.theory.library import Library

_MOST_LISTED = 12  # steps


def completed(note: DataNote, data: DataConstants, chosen: Bound, library: Library) -> DataNote:
    """With what is known of the run that the `chosen` bound is about."""
    T = plug_in.updates(library.plug_in, chosen.setting) or chosen.T
    found = _plug_in(data, chosen.setting, T, library)
    note = replace(note, call=_call(data, chosen))
    if isinstance(found, Inapplicable):
        return replace(note, plug_in_reason=found.reason)
    return replace(note, plug_in=found, plug_in_T=T, plug_in_reason=None)


def measured_run(data: DataConstants, chosen: Bound) -> Gain | None:
    setting = chosen.setting
    if setting.algorithm not in _trainers(data):
        return None
    eta = chosen.eta if setting.steps is None else setting.steps
    return data.gain(
        chosen.T, eta, setting.radius, algorithm=setting.algorithm, schedule=_schedule(setting)
    )


def _plug_in(
    data: DataConstants, setting: Setting, T: int, library: Library
) -> float | Inapplicable:
    room = data.room(setting.radius)
    if not data.sigma:
        return Inapplicable("needs a ridge")
    if room is None or not room.most_reached:
        return Inapplicable("needs the minimiser of this file's risk, which takes too long to find")
    if room.noise is None:
        return Inapplicable("needs three rows")
    return plug_in.estimate(library.plug_in, setting, T, noise=room.noise, fall=room.most)


def _trainers(data: DataConstants) -> dict[Algorithm, str]:
    sgd = PointwiseSGD() if data.problem.task is Task.POINTWISE else SGD()
    return {RCD(): "rcd", GD(): "gd", sgd: "sgd"}


def _schedule(setting: Setting) -> Schedule:
    """A bound's eta already has the square root of T in it."""
    return Schedule.DECAY if setting.schedule is Schedule.DECAY else Schedule.CONSTANT


def _call(data: DataConstants, chosen: Bound) -> str | None:
    """Python, in which a user's text is a literal. An argument with no literal goes by its name."""
    setting, problem = chosen.setting, data.problem
    trainer = _trainers(data).get(setting.algorithm)
    if trainer is None or setting.n != data.n or chosen.T > MOST_STEPS:
        return None
    reading = [repr(data.path) if data.path else "data"]
    reading += [f"{name}={value!r}" for name, value in data.reading.items()]
    loss = repr(problem.loss.name) if problem.loss in LOSSES.values() else "loss"
    eta = repr(float(chosen.eta))
    if setting.steps is not None:
        eta = repr(setting.steps.tolist()) if chosen.T <= _MOST_LISTED else "schedule"
    steps = f"eta={eta}, steps={chosen.T}"
    if _schedule(setting) is not Schedule.CONSTANT:
        steps += f", schedule={str(setting.schedule)!r}"
    start = f"run = boundkit.{trainer}("
    return (
        f"X, y = boundkit.read_data({', '.join(reading)})\n"
        f"{start}X, y, task={str(problem.task)!r}, loss={loss}, ridge={problem.ridge!r},\n"
        f"{' ' * len(start)}{steps})"
    )
