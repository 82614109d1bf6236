"""The wording and layout of `rate`, from its JSON form."""

from collections.abc import Mapping, Sequence
from typing import Any

from boundkit.calculator.bounds import NEGLIGIBLE, TITLES
from boundkit.report.document import Document, Figure, Mark, Panel, Series
from boundkit.report.table import Table
from boundkit.report.text import Strong, Text, number
from boundkit.terms import Floats

Answer = Mapping[str, Any]

_ALGORITHMS = {"rcd": "RCD", "gd": "Gradient descent", "sgd": "Pairwise SGD (averaged iterate)"}
_CEILINGS = {
    "stability": "stability (squared)",
    "optimization": "optimization error",
    "estimation": "estimation error",
    "excess_risk": "excess risk",
}


def up(value: float) -> str:
    return number(value, 6, up=True)


def updates(count: int) -> str:
    return f"{count} update{'s' * (count > 1)}"


def screen(answer: Answer) -> Document:
    bounds = {name: x for name, x in answer["bounds"].items() if x["applies"]}
    rows = [
        [
            "updates T" + ("" if answer["T"] else " (optimal)"),
            *(str(x["T"]) for x in bounds.values()),
        ],
        ["the paper's order of T", *(number(x["paper_T"]) for x in bounds.values())],
        ["cost in pair gradients", *(number(x["cost"]) for x in bounds.values())],
        *([label, *(up(x[key]) for x in bounds.values())] for key, label in _CEILINGS.items()),
        ["trivial bound", *(up(answer["trivial"]) for _ in bounds)],
    ]
    headers = [TITLES[name] + " (vacuous)" * x["vacuous"] for name, x in bounds.items()]
    return Document(
        [
            preamble(answer),
            Table(["", *headers], rows) if bounds else [],
            [note for name, x in answer["bounds"].items() for note in _notes(name, x)],
            [Strong(answer["advice"]), *meaning(answer), *_comparison(answer)],
        ],
        flat([answer]),
    )


def preamble(answer: Answer, skip: Sequence[str] = ()) -> list[Text]:
    """The inputs, and where each came from."""
    data = answer.get("data", {})
    origins = data.get("origins", {})
    inputs = {k: x for k, x in answer["inputs"].items() if k not in skip and x is not None}

    def listed(names: Sequence[str]) -> str:
        return ", ".join(f"{name} = {number(inputs[name], 6)}" for name in names if name in inputs)

    lines: list[Text] = []
    if data:
        ridge = f", ridge {data['ridge']:g}" * ("ridge" not in skip)
        lines += [
            data["read"],
            f"Task {data['task']}, {data['loss']} loss{ridge}:",
        ]
        lines += [
            f"- {listed([k]) or k} ({origin})" for k, origin in origins.items() if k not in skip
        ]
    rest = listed([name for name in inputs if name not in (*origins, *answer["assumed"])])
    varying = "; the steps vary, and eta is the largest" * answer["varying_steps"]
    lines.append(f"{_ALGORITHMS[answer['algorithm']]} with {rest}{varying}")
    if assumed := listed(answer["assumed"]):
        lines.append(f"Assumed, because not given: {assumed}")
    return lines


def in_words(name: str) -> str:
    return "the sharp bound" if name == "sharp" else TITLES[name]


def _notes(name: str, found: Answer) -> list[Text]:
    title = in_words(name).capitalize()
    if not found["applies"]:
        return [f"{title} gives no number: it {found['reason']}."]
    if found["vacuous"]:
        first = found["useful_from"]
        until = f" until n = {first}" if first else ", whatever n is"
        return [f"{title} is vacuous (not below the trivial bound){until}."]
    if found["vanishes"]:
        return [
            f"{title} tends to 0, so T is where it reaches {NEGLIGIBLE:g} of the trivial bound."
        ]
    return []


def advice(answer: Answer) -> str:
    """When to stop, and what is then guaranteed."""
    trivial = up(answer["trivial"])
    if answer["best"] is None:
        return f"No theorem applies. With no training, the excess risk is at most {trivial}."
    best = answer["bounds"][answer["best"]]
    if best["vacuous"]:
        return (
            f"No bound shows that training helps: with none, the excess risk is at most {trivial}."
        )
    run = updates(best["T"])
    start = f"After {run}" if answer["T"] else f"Stop after {run}:"
    return f"{start} {guarantee(best)}, against {trivial} with no training."


def guarantee(found: Answer) -> str:
    return f"the expected excess risk is at most {up(found['excess_risk'])}"


def meaning(answer: Answer) -> list[Text]:
    """What the guarantee is about, and what it rests on."""
    lines: list[Text] = []
    if sum(x["applies"] for x in answer.get("bounds", {}).values()) > 1:
        lines.append(
            "Every bound shown is valid, so trust the least. The theorems are the paper's, with "
            "their constants written out; the sharp bound is boundkit's own tighter analysis, "
            "whose proof boundkit verify checks."
        )
    if data := answer.get("data"):
        penalised = "penalised " * (data["ridge"] > 0)
        score = {"auc": "AUC", "ranking": "a ranking metric"}.get(data["task"], "accuracy")
        lines.append(f"This is about the {penalised}{data['loss']} surrogate loss, not {score}.")
        if answer["inputs"]["L"] and "L" in data["origins"] and "L" not in data["by_construction"]:
            lines.append("It holds only if this L is right for every pair of future rows too.")
    radius = number(answer["inputs"]["radius"], 6)
    if not answer["inputs"]["sigma"]:
        lines.append(f"The excess is over the best model within distance {radius} of the start.")
    elif answer["radius_given"]:
        lines.append(f"It holds only if the minimiser is within distance {radius} of the start.")
    return lines


def _comparison(answer: Answer) -> list[Text]:
    if "data" not in answer or answer["best"] is None:
        return []
    gain = answer["data"]["gain"]
    if not gain:
        return ["Training was not tried on the file: the steps vary, or the model is too large."]
    best = answer["bounds"][answer["best"]]
    rows = "this file" if gain["rows"] == answer["data"]["rows"] else f"{gain['rows']} of its rows"
    fall = (
        "diverged" if gain["trained"] is None else f"lowered the risk by {number(gain['trained'])}"
    )
    judged = (
        "The guarantee is larger than that, so it tells you little."
        if best["excess_risk"] >= gain["most"]
        else f"The guarantee is {best['excess_risk'] / gain['most']:.1%} of that ceiling."
    )
    steps = "the first " * (gain["steps"] < best["T"]) + updates(gain["steps"])
    rival = "no model" if answer["inputs"]["sigma"] else "no model within the radius"
    return [
        f"Measured on {rows}: {steps} {fall} from {number(gain['start'])}, and {rival} "
        f"lowers it by more than {number(gain['most'], up=True)}. {judged}"
    ]


def flat(answers: Sequence[Answer]) -> Table:
    """A row for each setting and bound, with every digit."""
    keys = ["applies", "T", *_CEILINGS, "vacuous", "cost", "paper_T", "reason"]
    rows = [
        [answer["algorithm"], *answer["inputs"].values(), answer["trivial"], name]
        + [found.get(key) for key in keys]
        for answer in answers
        for name, found in answer["bounds"].items()
    ]
    return Table(
        ["algorithm", *answers[0]["inputs"], "trivial", "bound", *keys],
        [["" if cell is None else str(cell) for cell in row] for row in rows],
    )


def swept_value(answer: Answer, name: str) -> Any:
    return answer["inputs"][name] if name in answer["inputs"] else answer[name]


def sweep_screen(sweep: Answer) -> Document:
    rates = sweep["rates"]
    first = rates[0] | {key: sweep[key] for key in ("data",) if key in sweep}
    moving = [
        k for k in first["inputs"] if any(x["inputs"][k] != first["inputs"][k] for x in rates)
    ]
    shown = list(dict.fromkeys([*sweep["swept"], *moving]))

    def cells(found: Answer) -> list[str]:
        if not found["applies"]:
            return ["–", "–"]
        return [str(found["T"]), "*" * found["vacuous"] + up(found["excess_risk"])]

    rows = [
        [number(swept_value(x, name), 6) for name in shown]
        + [cell for found in x["bounds"].values() for cell in cells(found)]
        + [up(x["trivial"])]
        for x in rates
    ]
    headers = [*shown, *(label for title in TITLES.values() for label in ("T", title)), "trivial"]
    reasons = {
        note: None
        for x in rates
        for name, found in x["bounds"].items()
        if not found["applies"]
        for note in _notes(name, found)
    }
    legend = "Each bound is on the expected excess risk after its T updates; * marks a vacuous one."
    about = (
        meaning(first | {"bounds": {}}) if "sigma" not in moving and "radius" not in moving else []
    )
    return Document(
        [preamble(first, shown), Table(headers, rows), [legend, *reasons, *about]], flat(rates)
    )


def figure(answer: Answer, curves: Mapping[str, tuple[Floats, Floats, Floats]]) -> Figure:
    """`curves` holds T, the optimization error and the estimation error of each bound."""
    panels = []
    for name, (counts, optimization, estimation) in curves.items():
        found, x, total = answer["bounds"][name], counts.tolist(), optimization + estimation
        series = [
            Series("excess risk", x, total.tolist()),
            Series("optimization", x, optimization.tolist(), style="dashed"),
            Series("estimation", x, estimation.tolist(), style="dotted"),
        ]
        label = f"{'given' if answer['T'] else 'optimal'} T = {number(found['T'])}"
        marks = [
            Mark(label, found["T"], found["excess_risk"]),
            Mark("trivial", y=answer["trivial"]),
        ]
        least = min(x["excess_risk"] for x in answer["bounds"].values() if x["applies"])
        limits = (least / 30, 30 * max(found["excess_risk"], answer["trivial"]))
        panels.append(
            Panel("updates T", "bound", series, TITLES[name], marks, "log", "log", limits)
        )
    return Figure("rate", panels, columns=len(panels))


def sweep_figure(sweep: Answer) -> Figure:
    (name,), rates = sweep["swept"], sweep["rates"]
    rates = sorted(rates, key=lambda answer: swept_value(answer, name))
    x = [swept_value(answer, name) for answer in rates]

    def series(key: str) -> list[Series]:
        return [
            Series(
                title,
                x,
                [answer["bounds"][bound].get(key) for answer in rates],
                style="line-points",
            )
            for bound, title in TITLES.items()
        ]

    trivial = Series("trivial", x, [answer["trivial"] for answer in rates], style="dashed")
    panels = [
        Panel(name, "bound on the excess risk", [*series("excess_risk"), trivial]),
        Panel(name, "updates T", series("T")),
    ]
    return Figure("sweep", panels)
