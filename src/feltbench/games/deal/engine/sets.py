"""A player's properties are grouped in sets. Nothing here is changed in place."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from feltbench.games.deal.engine.cards import ANY_WILD, BUILDING_RENT, COLOURS, NO_BUILDINGS, SET_SIZE, less

BANK = -1
"""This is the place of a card that is in no set."""
NEW_SET = -1


class Held(NamedTuple):
    """This is a card, and the position of its set among its owner's sets."""

    card: str
    at: int = BANK


class PropertySet(NamedTuple):
    colour: str
    cards: tuple[str, ...]
    buildings: tuple[str, ...] = ()

    @property
    def only_any_wilds(self) -> bool:
        return self.cards.count(ANY_WILD) == len(self.cards)

    @property
    def complete(self) -> bool:
        return len(self.cards) == SET_SIZE[self.colour] and not self.only_any_wilds

    @property
    def rent(self) -> int:
        if self.only_any_wilds:
            return 0
        rent = COLOURS[self.colour].rents[len(self.cards) - 1]
        return rent + sum(map(BUILDING_RENT.__getitem__, self.buildings)) if self.buildings else rent

    @property
    def next_building(self) -> str | None:
        """A complete set takes one house and then one hotel."""
        if not self.complete or self.colour in NO_BUILDINGS:
            return None
        return ("house", "hotel", None)[len(self.buildings)]

    def has_room_for(self, card: str) -> bool:
        return len(self.cards) < SET_SIZE[self.colour] or (self.only_any_wilds and card != ANY_WILD)


Sets: TypeAlias = tuple[PropertySet, ...]


def complete_colours(sets: Sets) -> list[str]:
    return list(dict.fromkeys(group.colour for group in sets if group.complete))


def set_name(sets: Sets, at: int) -> str:
    """Name a set `red`, or `red_1`, `red_2` and so on where a player has several."""
    colour = sets[at].colour
    alike = of_colour(sets, colour)
    return colour if len(alike) == 1 else f"{colour}_{alike.index(at) + 1}"


def of_colour(sets: Sets, colour: str) -> list[int]:
    return [at for at, group in enumerate(sets) if group.colour == colour]


def properties(sets: Sets) -> list[Held]:
    """Return each different property of each set, once."""
    return [Held(card, at) for at, group in enumerate(sets) for card in dict.fromkeys(group.cards)]


def loose(sets: Sets) -> list[Held]:
    """Return the properties outside complete sets: those that Sly Deal and Forced Deal can reach."""
    return [
        Held(card, at) for at, group in enumerate(sets) if not group.complete for card in dict.fromkeys(group.cards)
    ]


def homes(sets: Sets, card: str, colour: str, leaving: int | None = None) -> list[int]:
    """Return the sets of a colour that a property may join, fullest first. Only a surplus card starts another set."""
    found = [at for at, group in enumerate(sets) if group.colour == colour and group.has_room_for(card)]
    if leaving is not None and sets[leaving].colour == colour:
        found = [at for at in found if at != leaving]
    elif not found:
        return [NEW_SET]
    if len(found) > 1:
        found.sort(key=lambda at: (-len(sets[at].cards), sets[at].only_any_wilds))
    return found


def with_property(sets: Sets, card: str, colour: str, at: int | None = None) -> Sets:
    if at is None:
        at = homes(sets, card, colour)[0]
    if at == NEW_SET:
        return (*sets, PropertySet(colour, (card,)))
    cards = sets[at].cards
    if len(cards) < SET_SIZE[colour]:
        return replaced(sets, at, PropertySet(colour, (*cards, card)))
    # The set is all any-colour wilds. This card completes it, and one of the wilds is the surplus.
    return with_property(replaced(sets, at, PropertySet(colour, (*cards[1:], card))), ANY_WILD, colour)


def replaced(sets: Sets, at: int, group: PropertySet) -> Sets:
    return (*sets[:at], group, *sets[at + 1 :])


def without(sets: Sets, leaving: Iterable[Held]) -> tuple[Sets, tuple[str, ...]]:
    """Return the sets that remain, and the buildings that fall from a broken set or from a house that was paid."""
    remaining = list(sets)
    for card, at in leaving:
        colour, cards, buildings = remaining[at]
        if card in BUILDING_RENT:
            remaining[at] = PropertySet(colour, cards, less(buildings, card))
        else:
            remaining[at] = PropertySet(colour, less(cards, card), buildings)
    fallen: tuple[str, ...] = ()
    for at, group in enumerate(remaining):
        if group.buildings and not (group.complete and "house" in group.buildings):
            fallen += group.buildings
            remaining[at] = PropertySet(group.colour, group.cards)
    return tuple([group for group in remaining if group.cards]), fallen


def address(sets: Sets, held: Held, others: Sequence[Held] = ()) -> str:
    """Return `card@set`, or the card's name alone if that says where it lies and none of `others` shares it."""
    card, at = held
    if at == BANK or (card in COLOURS and all(other.card != card or other.at == at for other in others)):
        return card
    return f"{card}@{set_name(sets, at)}"
