"""Deal's moves that name cards, read from a request as a model would."""

import re

_CARD = re.compile(r"(\w+)(?: \(\d+M\))?(?: x(\d+))?(?:, |$)")


def _cards(listing):
    return [card for card, copies in _CARD.findall(listing) if card != "empty" for _ in range(int(copies or 1))]


def moves_with_cards(request):
    """Legal ones: bank or lay a card, pay with everything, or discard the first cards. None for another game."""
    hand = re.search(r"^Your hand: (.*)$", request, re.MULTILINE)
    own = re.search(r"\(you\): .*\n  Bank \d+M: (.*)\n((?:  Set .*\n)*)", request)
    if not (hand and own):
        return []
    held, sets = _cards(hand[1]), re.findall(r"Set (\w+), .*M: (.*)", own[2])
    means = [f"{card}@bank" for card in _cards(own[1])]
    means += [f"{card}@{name}" for name, cards in sets for card in _cards(cards) if card != "wild_any"]
    colours = ["brown", "light_blue", "pink", "orange", "red", "yellow", "green", "dark_blue", "railroad", "utility"]
    return [
        *({"action": "bank", "card": card} for card in held if card[0].isdigit()),
        *({"action": "lay", "card": card} for card in held if card in colours),
        {"action": "pay", "cards": means},
        {"action": "discard", "cards": held[:-7]},
    ]
