"""Numbers and names are read as people and models type them. Form is forgiven, but no value is changed."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator

from feltbench.core.errors import brief

_LARGEST = 10**15
_NUMBER = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:[,_ \u00a0\u202f]\d{3})+|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][-+]?\d{1,2})?")
_DOT_AS_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.000")
_SEPARATORS = re.compile(r"[,_\s]")
_WORD_BREAKS = re.compile(r"[\s_-]+")


def _exact(value: object) -> Decimal:
    if isinstance(value, str):
        text = value.strip().removeprefix("$").removesuffix("$").strip()
        if len(text) > 40 or not _NUMBER.fullmatch(text):
            raise ValueError(f"{brief(value)} is not a number")
        exact = Decimal(_SEPARATORS.sub("", text))
    elif isinstance(value, int | float) and not isinstance(value, bool):
        exact = Decimal(value)
    else:
        raise ValueError(f"{brief(value)} is not a number")
    if not exact.is_finite():
        raise ValueError(f"{brief(value)} is not a number")
    if abs(exact) > _LARGEST:
        raise ValueError("the number is too large")
    return exact


def read_number(value: object) -> float:
    """Read a number, or raise `ValueError`. A dollar sign and thousands separators are forgiven.

    >>> read_number("$1,000.50")
    1000.5
    """
    return float(_exact(value))


def read_whole(value: object) -> int:
    """Read a whole number as `read_number` does, and refuse any fraction.

    >>> read_whole("$1,000"), read_whole(50.0)
    (1000, 50)
    """
    if type(value) is int and abs(value) <= _LARGEST:
        return value
    exact = _exact(value)
    if exact != exact.to_integral_value():
        raise ValueError(f"{brief(value)} is not a whole number")
    if isinstance(value, str) and _DOT_AS_THOUSANDS.search(value):
        raise ValueError(f"{brief(value)} is ambiguous: write it without the dot")
    return int(exact)


def read_word(text: str) -> str:
    """Return a name in lower case, with an underscore between its words.

    >>> read_word(" All-In ")
    'all_in'
    """
    if text.isalpha():
        return text.lower()
    return _WORD_BREAKS.sub("_", text.strip().lower())


Whole = Annotated[int, BeforeValidator(read_whole)]
Number = Annotated[float, BeforeValidator(read_number)]
