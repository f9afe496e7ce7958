"""The guide has the cards and rules for a person. A model reads `rulebook`, which names them as a reply must."""

import re

from feltbench.games.deal.engine.cards import (
    ANY_RENT,
    ANY_WILD,
    BUILDING_RENT,
    CARDS,
    COLOURS,
    FIXED_DEBTS,
    SET_SIZE,
    VALUE,
)
from feltbench.games.deal.engine.state import HAND_LIMIT
from feltbench.games.deal.options import DealOptions

_ACTIONS = {
    "pass_go": "Draw 2 cards.",
    "double_rent": "Doubles a rent that you play with it, and uses a play of its own.",
    "birthday": f"Everyone pays you {FIXED_DEBTS['birthday']}M.",
    "debt_collector": f"One player pays you {FIXED_DEBTS['debt_collector']}M.",
    "sly_deal": "Take one property that is not in a complete set.",
    "forced_deal": "Swap one of your properties for another player's. Neither may be in a complete set.",
    "house": f"Adds {BUILDING_RENT['house']}M to the rent of a complete set, but not a railroad or utility.",
    "hotel": f"Adds {BUILDING_RENT['hotel']}M to the rent of a complete set that has a house.",
    "just_say_no": "Keep it in your hand to cancel a rent or action against you, or another Just Say No.",
    "deal_breaker": "Take a complete set, with its buildings.",
}
_NUMBERED_SET = re.compile(r"(.*)_(\d+)")


def set_title(name: str) -> str:
    """
    >>> set_title("light_blue"), set_title("red_2")
    ('light blue', 'red (set 2)')
    """
    return _NUMBERED_SET.sub(r"\1 (set \2)", name).replace("_", " ")


def card_title(name: str) -> str:
    """
    >>> [card_title(name) for name in ("wild_light_blue_brown", "rent_any", "sly_deal", "dark_blue", "2M")]
    ['Light blue / brown wild', 'Any-colour rent', 'Sly Deal', 'Dark blue', '2M']
    """
    card = CARDS[name]
    if not card.colours:
        return name.replace("_", " ").title()
    colours = "any-colour" if name in (ANY_WILD, ANY_RENT) else " / ".join(map(set_title, card.colours))
    kind = "" if name in COLOURS else " rent" if card.kind == "rent" else " wild"
    return f"{colours}{kind}".capitalize()


def placed_title(address: str) -> str:
    """Name a card on the table, with its set where its name does not tell.

    >>> placed_title("wild_red_yellow@red"), placed_title("red")
    ('Red / yellow wild in red', 'Red')
    """
    card, _, home = address.partition("@")
    return card_title(card) + (f" in {set_title(home)}" if home else "")


def _rents(colour: str) -> str:
    return f"{SET_SIZE[colour]} make a set. Rent {', '.join(f'{rent}M' for rent in COLOURS[colour].rents)}."


def card_hint(name: str) -> str:
    """Say what a card does."""
    card = CARDS[name]
    either = " or ".join(map(set_title, card.colours))
    if name in COLOURS:
        return f"A property. {_rents(name)}"
    if name == ANY_WILD:
        return "A property of any colour. It cannot pay a debt, and earns no rent alone."
    if name == ANY_RENT:
        return "One player pays you the rent of any one of your sets."
    return {
        "money": "Money. Bank it to pay debts with.",
        "property": f"A property that counts as {either}. You may switch it on your turn.",
        "rent": f"Everyone pays you the rent of your {either} set.",
    }.get(card.kind) or _ACTIONS[name]


def guide(options: DealOptions) -> str:
    """Return the whole of the rules."""
    colours = "\n".join(f"{card_title(name)} (worth {VALUE[name]}M): {_rents(name)}" for name in COLOURS)
    actions = "\n".join(f"{card_title(name)} (worth {VALUE[name]}M): {hint}" for name, hint in _ACTIONS.items())
    return f"""\
Be the first to hold three complete property sets of different colours, on your own turn. After {options.max_turns} \
turns in all, the game is drawn.
# Your turn
You draw 2 cards, or 5 if your hand is empty. Then make up to 3 plays: lay a property, put a money, rent or action \
card in your bank, or use a rent or action card. A banked card is only money from then on.
Moving a wild to another of its colours, or a property to another set of its colour, is free, up to \
{options.max_moves} times a turn. At the end of your turn, discard down to {HAND_LIMIT} cards. When the draw pile \
runs out, the discards are shuffled into a new one.
# Paying
Pay from your bank, your properties and your buildings, never from your hand. You choose the cards, and get no change. \
If you have too little, you pay all that you have. Properties that you pay with join the other player's sets.
# Properties
A set's rent grows with each card in it. Further cards of its colour start a second set.
{colours}
A two-colour wild counts as either of its colours. An any-colour wild counts as any, but cannot pay a debt, and \
such wilds alone neither earn rent nor complete a set. If a set is broken, its buildings go to their owner's bank, \
and so does a hotel that loses its house.
# Rent cards
A two-colour rent card charges everyone the rent of one of your sets in either colour. An any-colour rent card \
charges one player, for any one set.
# Action cards
{actions}
A Just Say No uses no play, and protects only you. You are asked only if you hold one, and nobody is told so."""
