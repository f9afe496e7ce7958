"""This module reads blackjack's cards, actions and split hands from cells, as any writer may spell them."""

import json
import re
from typing import Any, NamedTuple

from feltbench.core.errors import InputError, brief
from feltbench.core.parsing import read_number, read_word
from feltbench.formats.casino.columns import Row
from feltbench.games.betting import CENTS
from feltbench.games.blackjack import Blackjack
from feltbench.games.blackjack.engine.events import Outcome, SettledHand

_CARD = re.compile(r"(10|11|[1-9TJQKA])([♣♦♥♠♧♢♡♤CDHS]?)")
_BETWEEN_CARDS = re.compile(r"""[\s,;\[\]"'\ufe0e\ufe0f]+""")
_RANKS = {"T": "10", "1": "A", "11": "A"}
# A card with no suit needs one to be drawn. No value depends on it.
_SUITS = {**dict(zip("♧♢♡♤CDHS", "♣♦♥♠" * 2, strict=True)), "": "♠"}
_INSURANCE_ANSWERS = {
    **dict.fromkeys(("yes", "true", "accept", "take"), "insurance"),
    **dict.fromkeys(("no", "false", "decline"), "no_insurance"),
}
_OUTCOMES: dict[str, Outcome] = {
    "win": "win",
    "lose": "lose",
    "push": "push",
    "blackjack": "blackjack",
    "mixed": "mixed",
}


def read_cards(text: str) -> list[str]:
    """
    >>> read_cards("5♣ 10♣"), read_cards('["Th", "a"]')
    (['5♣', '10♣'], ['10♥', 'A♠'])
    """
    cards = []
    for word in filter(None, _BETWEEN_CARDS.split(text.upper())):
        card = _CARD.fullmatch(word)
        if card is None:
            raise InputError(f"{brief(text)} is not a list of cards such as '5♣ 10♣'")
        cards.append(_RANKS.get(card[1], card[1]) + _SUITS.get(card[2], card[2]))
    return cards


def read_action(text: str) -> str:
    word = read_word(text)
    return Blackjack.synonyms.get(word) or _INSURANCE_ANSWERS.get(word, word)


def read_actions(text: str) -> tuple[str, ...]:
    """Return the game's own actions among those listed, whether as a JSON array or with commas."""
    actions = map(read_action, re.findall(r"[A-Za-z][A-Za-z _-]*", text))
    return tuple(dict.fromkeys(action for action in actions if action in Blackjack.forms))


def read_outcome(text: str, profit: int) -> Outcome:
    """Return a round's outcome. For an unknown word, such as `bust` or `surrender`, the profit decides."""
    return _OUTCOMES.get(read_word(text)) or ("win" if profit > 0 else "lose" if profit < 0 else "push")


class SplitHand(NamedTuple):
    """This is an entry of `hands_detail`. Only its cards are required."""

    cards: list[str]
    settled: SettledHand | None
    decisions: int | None


def _split_hand(entry: dict[str, Any]) -> SplitHand:
    listed = entry.get("cards") or entry["hand_cards"]
    cards = read_cards(listed if isinstance(listed, str) else " ".join(listed))
    try:
        bet, payout = (round(read_number(entry[key]) * CENTS) for key in ("bet", "payout"))
    except (KeyError, ValueError):
        return SplitHand(cards, None, None)
    outcome = read_outcome(str(entry.get("outcome")), payout - bet)
    decisions = entry.get("decisions")
    settled = SettledHand(cards=cards, bet=bet, outcome=outcome, payout=payout)
    return SplitHand(cards, settled, decisions if isinstance(decisions, int) else None)


def read_split_hands(row: Row) -> list[SplitHand]:
    """Return a row's split hands, or none if the cell has another form, since the layout does not fix one."""
    try:
        return [_split_hand(entry) for entry in json.loads(row["hands_detail"])]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return []
