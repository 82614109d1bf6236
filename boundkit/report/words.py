"""Numbers and lists in words."""

from collections.abc import Iterable

from boundkit.report.text import number


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def all_of(names: Iterable[str]) -> str:
    """Each once, the last after an "and"."""
    *first, last = dict.fromkeys(names)
    return f"{', '.join(first)} and {last}" if first else last


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def upper_bound(value: float | None, untrained: float) -> str:
    """A bound on the excess risk, marked unless it is below the excess risk with no training."""
    return number(value, up=True) + " (vacuous)" * (value is not None and value >= untrained)


def lower_bound(value: float | None, digits: int = 3) -> str:
    """Rounded down."""
    return number(-value, digits, up=True).removeprefix("-") if value else number(value)


def ratio(value: float) -> str:
    """With enough digits to show that it is not 1."""
    return number(value, next((k for k in range(3, 17) if number(value, k) != "1"), 17))
