"""This module reads bets as models write them. Form is forgiven, but no bet is guessed at or moved."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ModelWrapValidatorHandler, model_validator

from feltbench.core import IllegalMove, MoveForm, Whole, brief, read_whole, read_word
from feltbench.games.roulette.layout import PAYS, PLACES, PLACES_BY_TYPE, POCKETS, joined
from feltbench.games.roulette.options import RouletteOptions

MAX_BETS = 200
"""A spin takes so many bets at most. The layout has 157 places."""

_LONGEST_VALUE = 200
_TYPE_NAMES = {
    "straight_up": "straight",
    "single": "straight",
    "number": "straight",
    "trio": "street",
    "square": "corner",
    "sixline": "six_line",
    "line": "six_line",
    "double_street": "six_line",
    "dozens": "dozen",
    "columns": "column",
}
_FAMILIES = {
    **dict.fromkeys(("color", "colour", "red_black"), ("red", "black")),
    **dict.fromkeys(("parity", "odd_even", "even_odd"), ("odd", "even")),
    **dict.fromkeys(("half", "low_high", "high_low"), ("low", "high")),
}
_NO_VALUE = ("", "none", "null", "n/a")
_ORDINALS = {"1st": "1", "first": "1", "2nd": "2", "second": "2", "3rd": "3", "third": "3"}
_SEPARATOR = re.compile(r"\s*[-–,/]\s*|\s+")
# "00" is a pocket of another wheel, so it must not be read as 0.
_NUMBER = re.compile(r"(?!00)([0-9]{1,4})(?:\.0)?")

_VALUES = {
    "straight": "one number from 0 to 36",
    "split": 'two numbers that touch on the layout, such as "17-18" or "17-20", or 0 with 1, 2 or 3',
    "street": 'the three numbers of a row, such as "4-5-6", or "0-1-2" or "0-2-3"',
    "corner": 'four numbers that meet on the layout, such as "4-5-7-8", or "0-1-2-3"',
    "six_line": 'the six numbers of two neighbouring rows, such as "4-5-6-7-8-9"',
    "dozen": "1, 2 or 3",
    "column": "1, 2 or 3",
}


def describe_value(kind: str) -> str:
    return _VALUES.get(kind, "no value")


def _numbers(text: str) -> list[int] | None:
    found = [_NUMBER.fullmatch(part) for part in _SEPARATOR.split(text.strip("[]() "))]
    numbers = [int(match[1]) for match in found if match]
    return sorted(numbers) if len(numbers) == len(found) else None


def _other_spellings() -> dict[tuple[str, str], str | None]:
    """A place may be named by all its numbers, or a run of numbers by its ends, as in street 4-6 or dozen 13-24."""
    spellings = {}
    for place in PLACES.values():
        spellings[place.type, joined(place.numbers)] = place.value
        first, last = min(place.numbers), max(place.numbers)
        if first > 0 and last - first + 1 == len(place.numbers) > 2:
            spellings[place.type, f"{first}-{last}"] = place.value
    return spellings


_SPELLINGS = _other_spellings()


def standard_place(kind: str, value: Any) -> tuple[str, str | None]:
    """Return a bet's type and value as the layout spells them. What names no place comes back much as it was.

    >>> standard_place("Split", [20, 17]), standard_place("dozen", "2nd"), standard_place("red", "")
    (('split', '17-20'), ('dozen', '2'), ('red', None))
    """
    kind = read_word(kind)
    kind = _TYPE_NAMES.get(kind, kind)
    text = "-".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    text = text.strip().lower()[:_LONGEST_VALUE]
    if text in _FAMILIES.get(kind, ()):
        return text, None
    if text in _NO_VALUE or text == kind:
        return kind, None
    if kind in ("dozen", "column"):
        text = _ORDINALS.get(text, text)
    numbers = _numbers(text)
    if numbers is None:
        return kind, text
    return kind, _SPELLINGS.get((kind, joined(numbers)), joined(numbers))


class Bet(BaseModel):
    model_config = ConfigDict(extra="ignore", frozen=True)

    type: str = Field(json_schema_extra={"enum": list(PAYS)})
    value: str | None = None
    amount: Whole

    @model_validator(mode="before")
    @classmethod
    def _forgive_form(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            raise ValueError(f'a bet is an object with a "type" and an "amount", not {brief(given)}')
        fields = {read_word(str(key)).removeprefix("bet_"): value for key, value in given.items() if value is not None}
        if isinstance(fields.get("type"), str):
            fields["type"], fields["value"] = standard_place(fields["type"], fields.get("value"))
            named = read_word(str(fields.get("color", fields.get("colour"))))
            if {named, fields["type"]} == {"red", "black"}:
                raise ValueError("it names both red and black")
        return fields

    def check_place(self) -> None:
        """Raise `IllegalMove` unless this bet names a place on the layout."""
        if (self.type, self.value) in PLACES:
            return
        if self.type not in PLACES_BY_TYPE:
            raise IllegalMove(f"{brief(self.type)} is not a bet type. Use: {', '.join(PAYS)}.", "unknown_bet_type")
        takes = f'A bet of type "{self.type}" takes {describe_value(self.type)}.'
        if self.value is None:
            raise IllegalMove(f'The "value" is missing. {takes}', "bad_bet_value")
        numbers = _numbers(self.value) or []
        size = len(PLACES_BY_TYPE[self.type][0].numbers)
        if 1 < size <= 6 and len(set(numbers)) == len(numbers) == size and numbers[-1] < POCKETS:
            raise IllegalMove(f"{self.value} is not a {self.type} on the layout. {takes}", "numbers_not_adjacent")
        raise IllegalMove(f'{brief(self.value)} is not a valid "value". {takes}', "bad_bet_value")


class BetForm(MoveForm):
    bets: list[Bet]

    @model_validator(mode="before")
    @classmethod
    def _forgive_form(cls, given: Any) -> Any:
        """A lone bet may come without its list, or as fields of the move itself."""
        bets = given.get("bets", given if "type" in given or "bet_type" in given else None)
        if isinstance(bets, list) and len(bets) > MAX_BETS:
            raise ValueError(f"a spin takes at most {MAX_BETS} bets")
        return {**given, "bets": [bets]} if isinstance(bets, Mapping) else given

    @model_validator(mode="wrap")
    @classmethod
    def _has_one_total(cls, given: Any, read: ModelWrapValidatorHandler[Self]) -> Self:
        form = read(given)
        if "amount" in given and read_whole(given["amount"]) != sum(bet.amount for bet in form.bets):
            raise ValueError('its "amount" is not the total of its "bets"')
        return form


def check_bets(options: RouletteOptions, bets: list[Bet], balance: int) -> None:
    """Raise `IllegalMove` unless a balance in cents may make all these bets on one spin."""
    if not bets:
        raise IllegalMove('"bets" is empty. List at least one bet, or use the action "pass".', "no_bets")
    least = options.min_bet
    for number, bet in enumerate(bets, 1):
        try:
            bet.check_place()
            if bet.amount < least:
                raise IllegalMove(f"Each bet must be at least ${least:,}, not {bet.amount:,}.", "bet_under_minimum")
        except IllegalMove as error:
            raise IllegalMove(f"Bet {number}: {error.reason}", error.kind) if len(bets) > 1 else error from None
    try:
        options.check_stake(sum(bet.amount for bet in bets), balance)
    except IllegalMove as error:
        raise IllegalMove(f"{error.reason} That limit is for all of a spin's bets together.", error.kind) from None
