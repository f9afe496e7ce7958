"""This module puts events in words, for the history in a request, for transcripts, and for a person."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from feltbench.core import Event
from feltbench.games.deal.engine.cards import VALUE, cash, counted
from feltbench.games.deal.text.guide import card_title, placed_title, set_title

PLAYER_NAMES = tuple(f"Player {number}" for number in range(1, 6))


def listing(cards: Iterable[str]) -> str:
    """
    >>> listing(["red", "1M", "1M"])
    '1M x2, red'
    """
    return tallied(counted(cards))


def tallied(counts: Mapping[str, int]) -> str:
    return ", ".join(card if count == 1 else f"{card} x{count}" for card, count in counts.items())


def priced(cards: Iterable[str]) -> str:
    """List cards with their cash values, which money has in its name."""
    named = {card if card[0].isdigit() else f"{card} ({VALUE[card]}M)": count for card, count in counted(cards).items()}
    return tallied(named) or "empty"


def titled(cards: Iterable[str]) -> str:
    """
    >>> titled(["sly_deal", "1M", "1M", "house@red"])
    'Sly Deal, 1M ×2, House in red'
    """
    return ", ".join(placed_title(card) + (f" ×{count}" if count > 1 else "") for card, count in Counter(cards).items())


def plural(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"


class Naming(NamedTuple):
    """A naming says how a card, a colour and several cards are written."""

    card: Callable[[str], str]
    colour: Callable[[str], str]
    cards: Callable[[Iterable[str]], str]


AS_IN_A_REPLY = Naming(str, str, listing)
FOR_A_PERSON = Naming(card_title, set_title, titled)


def _action(facts: Mapping[str, Any], names: Sequence[str], say: Naming) -> str:
    text = f"plays {say.card(facts['card'])}"
    if "targets" not in facts:
        return text
    target = names[facts["targets"][0]] if len(facts["targets"]) == 1 else "everyone"
    colour = say.colour(facts.get("colour", ""))
    if facts.get("double"):
        text += f" with {say.cards(['double_rent'] * facts['double'])}"
    if "debt" in facts:
        return f"{text}: {target} owes {facts['debt']}M" + (f" for {colour}" if colour else "")
    wanted = say.card(facts["take"]) if facts.get("take") else f"{colour} set"
    return f"{text} for {target}'s {wanted}" + (f", offering {say.card(facts['give'])}" if "give" in facts else "")


def _deed(kind: str, facts: Mapping[str, Any], names: Sequence[str], say: Naming) -> str:
    card = say.card(facts["card"]) if "card" in facts else ""
    colour = say.colour(facts.get("colour", ""))
    match kind:
        case "draw":
            return f"draws {plural(facts['count'], 'card')}"
        case "drawn":
            return f"gets {', '.join(map(say.card, facts['cards']))}"
        case "bank":
            return f"banks {card}"
        case "lay":
            return f"lays {card}" + ("" if facts["card"] == facts["colour"] else f" as {colour}")
        case "build":
            return f"puts a {card} on {colour}"
        case "move":
            other = f"another {colour} set" if facts["was"] == facts["colour"] else colour
            return f"moves {card} from {say.colour(facts['was'])} to {other}"
        case "action":
            return _action(facts, names, say)
        case "just_say_no":
            return f"{'counters' if facts['counter'] else 'answers'} with {say.card('just_say_no')}"
        case "blocked":
            return f"is safe from {card}"
        case "take":
            given = f" and gives {say.card(facts['give'])}" if "give" in facts else ""
            return f"takes {say.cards(facts['cards'])} from {names[facts['target']]}{given}"
        case "pay" if facts["cards"]:
            return f"pays {cash(facts['cards'])}M to {names[facts['target']]} with {say.cards(facts['cards'])}"
        case "pay":
            return "has nothing to pay with"
        case "discard":
            return f"discards {say.cards(facts['cards'])}"
        case _:
            return f"wins with {', '.join(map(say.colour, facts['colours']))}"


def narrate(event: Event, names: Sequence[str], say: Naming = AS_IN_A_REPLY) -> str:
    facts = event.data
    if event.kind == "turn":
        return f"Turn {facts['number']}: {names[facts['seat']]}"
    if event.kind == "reshuffle":
        return f"The discards are shuffled into a new draw pile of {plural(len(facts['cards']), 'card')}"
    if event.kind == "no_winner":
        return f"No winner after {plural(facts['turns'], 'turn')}: the game is drawn"
    fallen = f", and banks the {' and '.join(facts['fallen'])} from the set" if facts.get("fallen") else ""
    return f"{names[facts['seat']]} {_deed(event.kind, facts, names, say)}{fallen}"
