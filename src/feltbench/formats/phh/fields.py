"""This module checks the fields of one PHH hand, and turns every amount into a whole number."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from feltbench.core.errors import InputError, brief
from feltbench.core.parsing import read_number, read_word
from feltbench.formats.hands.notation import swap_heads_up
from feltbench.formats.hands.replay import LONGEST_NAME
from feltbench.formats.protocol import Unreadable
from feltbench.games.holdem.engine.rules import Setup
from feltbench.games.holdem.options import MOST_SEATS
from feltbench.games.holdem.text.narration import UNKNOWN_STACK

_MOST_DECIMALS = 8
_MOST_ACTIONS = 10_000
_MOST_UNITS = 2**53
_INFINITY = ("inf", "+inf", "infinity")


@dataclass(frozen=True, slots=True)
class History:
    setup: Setup
    names: list[str]
    actions: list[str]
    decimals: int
    """Amounts count units of 10 to the minus this."""
    recorded_stacks: list[Decimal] | None


def action_words(action: str) -> list[str]:
    """Return the words of an action in lower case, without any comment."""
    return action.partition("#")[0].lower().split()


def read_amount(value: object) -> Decimal:
    try:
        number = read_number(value)
    except ValueError as error:
        raise InputError(str(error)) from None
    return Decimal(int(number) if number.is_integer() else repr(number))


def in_units(amount: Decimal, decimals: int) -> int:
    if amount.is_infinite():
        return UNKNOWN_STACK
    units = int(amount.scaleb(decimals))
    if abs(units) > _MOST_UNITS:
        raise InputError(f"the amount {amount} is too large")
    return units


def read_history(table: Mapping[str, Any], place: int) -> History:
    fields = {read_word(key): value for key, value in table.items()}
    variant = _required(fields, "variant")
    if not isinstance(variant, str) or variant.strip().upper() != "NT":
        problem = f"the variant is {brief(variant)}, and only no-limit Texas Hold'em ('NT') can be imported"
        raise Unreadable(problem, "another variant")
    stacks = _amounts(fields, "starting_stacks")
    seats = len(stacks)
    if not 2 <= seats <= MOST_SEATS:
        problem = f"a table seats 2 to {MOST_SEATS}, and starting_stacks lists {seats}"
        raise Unreadable(problem, "too many or too few players")
    antes, blinds = (swap_heads_up(_amounts(fields, key, seats)) for key in ("antes", "blinds_or_straddles"))
    min_bet = _amount("min_bet", _required(fields, "min_bet"))
    if min(*stacks, min_bet) <= 0 or min(antes) < 0:
        raise InputError("starting_stacks and min_bet must be above zero, and antes cannot be below it")
    trimmed = fields.get("ante_trimming_status", False)
    if not isinstance(trimmed, bool):
        raise InputError(f"ante_trimming_status must be true or false, not {brief(trimmed)}")
    actions = _actions(fields)

    decimals = _decimals([*filter(Decimal.is_finite, stacks), *antes, *blinds, min_bet, *_raises(actions)])
    number = fields.get("hand")
    setup = Setup(
        number=number if type(number) is int and 0 <= number < _MOST_UNITS else place + 1,
        order=list(range(seats)),
        stacks=[in_units(stack, decimals) for stack in stacks],
        antes=[in_units(ante, decimals) for ante in antes],
        blinds=[in_units(blind, decimals) for blind in blinds],
        big_blind=in_units(max(*blinds[:2], Decimal(0)) or min_bet, decimals),
        min_bet=in_units(min_bet, decimals),
        dead_antes=not trimmed,
    )
    return History(setup, _names(fields, seats), actions, decimals, _recorded_stacks(fields, seats))


def _required(fields: Mapping[str, Any], key: str) -> Any:
    if key not in fields:
        raise InputError(f"{key} is missing")
    return fields[key]


def _list(fields: Mapping[str, Any], key: str, length: int | None = None) -> list[Any]:
    values = _required(fields, key)
    if not isinstance(values, list):
        raise InputError(f"{key} must be a list, not {brief(values)}")
    if length not in (None, len(values)):
        raise InputError(f"{key} has {len(values)} entries for {length} players")
    return values


def _amount(key: str, value: object) -> Decimal:
    """An infinite stack is PHH's way to say that it is unknown."""
    if key in ("starting_stacks", "finishing_stacks") and str(value).strip().lower() in _INFINITY:
        return Decimal("inf")
    try:
        return read_amount(value)
    except InputError as error:
        raise InputError(f"in {key}, {error}") from None


def _amounts(fields: Mapping[str, Any], key: str, length: int | None = None) -> list[Decimal]:
    return [_amount(key, value) for value in _list(fields, key, length)]


def _recorded_stacks(fields: Mapping[str, Any], seats: int) -> list[Decimal] | None:
    return _amounts(fields, "finishing_stacks", seats) if "finishing_stacks" in fields else None


def _actions(fields: Mapping[str, Any]) -> list[str]:
    actions = _list(fields, "actions")
    if len(actions) > _MOST_ACTIONS:
        raise InputError(f"it is over the limit of {_MOST_ACTIONS:,} actions")
    for action in actions:
        if not isinstance(action, str):
            raise InputError(f"an action must be text in quotes, not {brief(action)}")
    return actions


def _raises(actions: list[str]) -> list[Decimal]:
    split = [(action, action_words(action)) for action in actions]
    return [_amount(brief(action), " ".join(words[2:])) for action, words in split if words[1:2] == ["cbr"]]


def _decimals(amounts: list[Decimal]) -> int:
    """Return 0 if all amounts are whole. Otherwise they are money, which splits to the cent or finer."""
    finest = min(amounts, key=lambda amount: int(amount.as_tuple().exponent))
    places = -int(finest.as_tuple().exponent)
    if places > _MOST_DECIMALS:
        raise InputError(f"the amount {finest} has more than {_MOST_DECIMALS} decimal places")
    return max(places, 2) if places > 0 else 0


def _names(fields: Mapping[str, Any], seats: int) -> list[str]:
    given = _list(fields, "players", seats) if "players" in fields else [""] * seats
    names = []
    for seat, name in enumerate(given):
        if type(name) not in (str, int) or len(str(name)) > LONGEST_NAME:
            raise InputError(f"a player's name must be text of at most {LONGEST_NAME} characters, not {brief(name)}")
        names.append(normalize("NFC", str(name)).strip() or f"p{seat + 1}")
    return names
