"""These are the fields of each action, and the names of cards, sets and players as people and models write them."""

import re
from collections.abc import Iterator
from itertools import permutations
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field

from feltbench.core import IllegalMove, MoveForm, Whole, brief, read_whole
from feltbench.games.deal.engine.cards import CARDS, COLOURS, DECK

_IGNORED = re.compile(r"[\s_\-–/'\u2019$#!()]+")
_SET = re.compile(r"([a-z]+?)(?:set)?([1-9]\d?)?")
_PLAYER = re.compile(r"^\s*p(?:layer)?[\s_#-]*", re.IGNORECASE)


def _squashed(text: str) -> str:
    return _IGNORED.sub("", text.lower())


def _spellings(name: str) -> Iterator[str]:
    yield name
    kind, colours = name.partition("_")[0], CARDS[name].colours
    if len(colours) == 1:
        yield f"{name} property"
    elif colours:
        for part in map("".join, permutations(colours)) if len(colours) == 2 else ("any", "anycolour", "anycolor"):
            yield from (kind + part, part + kind)


_CARD_NAMES = {_squashed(spelling): name for name in CARDS for spelling in _spellings(name)} | {
    "doubletherent": "double_rent",
    "itsmybirthday": "birthday",
}
_COLOUR_NAMES = {_squashed(colour): colour for colour in COLOURS} | {"railroads": "railroad", "utilities": "utility"}


def read_card(text: str) -> str:
    """
    >>> read_card("Wild Yellow/Red"), read_card("$5m")
    ('wild_red_yellow', '5M')
    """
    card = text if text in CARDS else _CARD_NAMES.get(_squashed(text))
    if card is None:
        raise IllegalMove(f"There is no card called {brief(text)}. Copy a card's name as it is shown.", "unknown_card")
    return card


def read_set(text: str) -> str:
    """
    >>> read_set("Light Blue"), read_set("red 2")
    ('light_blue', 'red_2')
    """
    found = _SET.fullmatch(_squashed(text))
    if found is None or found[1] not in _COLOUR_NAMES:
        raise IllegalMove(f"{brief(text)} is not a set. The colours are {', '.join(COLOURS)}.", "unknown_set")
    return _COLOUR_NAMES[found[1]] + (f"_{found[2]}" if found[2] else "")


def read_address(text: str) -> str:
    """
    >>> read_address("Wild-Any @ Red")
    'wild_any@red'
    """
    card, _, place = text.partition("@")
    if not place:
        return read_card(card)
    return f"{read_card(card)}@{'bank' if _squashed(place) == 'bank' else read_set(place)}"


def split_set(name: str) -> tuple[str, int | None]:
    """Return a set's colour, and its number if its name has one."""
    colour, _, number = name.rpartition("_")
    return (colour, int(number)) if number.isdigit() else (name, None)


def _read_player(value: object) -> int:
    return read_whole(_PLAYER.sub("", value) if isinstance(value, str) else value)


def _read_list(value: object) -> object:
    if isinstance(value, list) and len(value) > len(DECK):
        raise ValueError(f"there are only {len(DECK)} cards")
    return [value] if isinstance(value, str) else value


def _read_doubles(value: object) -> object:
    return int(value) if isinstance(value, bool) else value


CardName = Annotated[str, AfterValidator(read_card)]
Address = Annotated[str, AfterValidator(read_address)]
SetName = Annotated[str, AfterValidator(read_set)]
PlayerNumber = Annotated[int, BeforeValidator(_read_player)]


class CardForm(MoveForm):
    card: CardName


class SetForm(MoveForm):
    set: SetName | None = Field(None, validation_alias=AliasChoices("set", "to", "colour", "color"))


class PlayerForm(MoveForm):
    player: PlayerNumber | None = Field(None, validation_alias=AliasChoices("player", "target"))


class LayForm(SetForm, CardForm):
    pass


class MovePropertyForm(SetForm):
    card: Address


class RentForm(PlayerForm, SetForm):
    card: CardName | None = None
    double: Annotated[Whole, BeforeValidator(_read_doubles)] | None = Field(
        None, validation_alias=AliasChoices("double", "doubles", "double_rent")
    )


class SlyDealForm(PlayerForm):
    take: Address


class ForcedDealForm(SlyDealForm):
    give: Address


class DealBreakerForm(SetForm, PlayerForm):
    pass


class PayForm(MoveForm):
    cards: Annotated[list[Address], BeforeValidator(_read_list)]


class DiscardForm(MoveForm):
    cards: Annotated[list[CardName], BeforeValidator(_read_list)]


FORMS: dict[str, type[MoveForm]] = {
    "bank": CardForm,
    "lay": LayForm,
    "rent": RentForm,
    "pass_go": MoveForm,
    "birthday": MoveForm,
    "debt_collector": PlayerForm,
    "sly_deal": SlyDealForm,
    "forced_deal": ForcedDealForm,
    "deal_breaker": DealBreakerForm,
    "house": SetForm,
    "hotel": SetForm,
    "move": MovePropertyForm,
    "end_turn": MoveForm,
    "just_say_no": MoveForm,
    "accept": MoveForm,
    "pay": PayForm,
    "discard": DiscardForm,
    # Never open. It is listed so that a player who leads it is told why not.
    "double_rent": MoveForm,
}
SYNONYMS = {
    **dict.fromkeys(("end", "pass", "endturn"), "end_turn"),
    **dict.fromkeys(("play_property", "lay_property"), "lay"),
    **dict.fromkeys(("move_wild", "move_property", "regroup"), "move"),
    **dict.fromkeys(("charge_rent", "play_rent"), "rent"),
    **dict.fromkeys(("its_my_birthday", "it's_my_birthday"), "birthday"),
    "build_house": "house",
    "build_hotel": "hotel",
    "double_the_rent": "double_rent",
}
