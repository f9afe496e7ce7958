"""The terminal and the report write figures in the same way. An unknown figure never reads as zero."""

from collections.abc import Sequence

NOT_APPLICABLE = "–"
UNKNOWN = "unknown"

_LEAST_SHOWN_USD = 0.0001


def figure(template: str, value: float | None) -> str:
    """Write a value in a scale's format."""
    if value is None:
        return NOT_APPLICABLE
    text = template.format(value)
    # A tiny negative would otherwise be rounded to a zero with a minus sign.
    return template.format(0.0) if value < 0 and text == template.format(-0.0) else text


def span(template: str, low: float, high: float) -> str:
    return f"{figure(template, low)} to {figure(template, high)}"


def dollars(usd: float | None) -> str:
    """Write a cost, with four decimals if it is under a dollar."""
    if usd is None:
        return UNKNOWN
    if 0 < usd < _LEAST_SHOWN_USD:
        return "<$0.0001"
    return f"${usd:.4f}" if 0 < usd < 1 else f"${usd:,.2f}"


def cost_text(known_usd: float, whole: bool) -> str:
    """Return a cost in words. Unless it is the `whole` cost, the known part is given as a floor.

    >>> cost_text(1.5, whole=True), cost_text(1.5, whole=False), cost_text(0, whole=False)
    ('$1.50', 'over $1.50', 'unknown')
    """
    if whole:
        return dollars(known_usd)
    return f"over {dollars(known_usd)}" if known_usd >= _LEAST_SHOWN_USD else UNKNOWN


def share(fraction: float | None) -> str:
    """Write a fraction as a percentage."""
    return UNKNOWN if fraction is None else f"{fraction:.1%}"


def count(number: int | None) -> str:
    return UNKNOWN if number is None else f"{number:,}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOT_APPLICABLE
    return f"{milliseconds:,.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.1f} s"


def plural(number: int, one: str, many: str = "") -> str:
    """Write a number with its noun."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(items: Sequence[str]) -> str:
    """Join items as a sentence would.

    >>> listed(["a"]), listed(["a", "b", "c"])
    ('a', 'a, b and c')
    """
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def spoken(name: str) -> str:
    """Write an identifier as words."""
    return name.replace("_", " ")


def capital(text: str) -> str:
    """Unlike `str.capitalize`, this leaves `VPIP` and `bb/100` as they are."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].replace("-", "").isalpha() else text
