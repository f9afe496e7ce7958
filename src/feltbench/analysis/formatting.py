"""Figures as text, the same in the terminal and the report. An unknown figure never reads as zero."""

NOT_APPLICABLE = "–"
UNKNOWN = "unknown"


def figure(template: str, value: float | None) -> str:
    if value is None:
        return NOT_APPLICABLE
    text = template.format(value)
    # A tiny negative would otherwise be rounded to a zero with a minus sign.
    return template.format(0.0) if value < 0 and text == template.format(-0.0) else text


def span(template: str, low: float, high: float) -> str:
    return f"{figure(template, low)} to {figure(template, high)}"


def rank_text(rank: int | None, tied: bool) -> str:
    return NOT_APPLICABLE if rank is None else f"{'=' if tied else ''}{rank}"


def dollars(usd: float | None) -> str:
    if usd is None:
        return UNKNOWN
    if 0 < usd < 0.0001:
        return "<$0.0001"
    return f"${usd:.4f}" if 0 < usd < 1 else f"${usd:,.2f}"


def share(fraction: float | None) -> str:
    return UNKNOWN if fraction is None else f"{fraction:.1%}"


def count(number: int | None) -> str:
    return UNKNOWN if number is None else f"{number:,}"


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return NOT_APPLICABLE
    return f"{milliseconds:,.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.1f} s"


def plural(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def spoken(name: str) -> str:
    """An identifier as words."""
    return name.replace("_", " ")


def capital(text: str) -> str:
    """Unlike `str.capitalize`, this leaves `VPIP` and `bb/100` as they are."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].isalpha() else text
