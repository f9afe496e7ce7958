"""This module puts actions, hands and events into words."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import groupby
from operator import sub
from typing import Any, NamedTuple

from feltbench.core import Event, Move
from feltbench.games.holdem.engine.observation import Observation
from feltbench.games.holdem.engine.rules import Action, Hand
from feltbench.games.holdem.engine.sizing import kind_of, spelt_out

_VERBS = {"fold": "folds", "check": "checks", "call": "calls {amount}", "bet": "bets {to}", "raise": "raises to {to}"}
_MOST_RECALLED = 12
"""This many actions are told of one street of an earlier hand."""


UNKNOWN_STACK = 2**58
"""This stands for an imported stack of `inf`. It is so far above any real amount that no bet brings it near one."""


def is_known(amount: int) -> bool:
    return amount < UNKNOWN_STACK // 2


def neutral_name(seat: int) -> str:
    return f"Player {seat + 1}"


def chips(amount: int, decimals: int = 0) -> str:
    """Amounts are whole numbers. Those of an imported hand may count hundredths, say, with `decimals` as 2."""
    if not is_known(amount):
        return "inf"
    return f"{Decimal(amount).scaleb(-decimals):f}" if decimals else str(amount)


def action_words(action: Action, decimals: int = 0) -> str:
    words = _VERBS[action.action].format(amount=chips(action.amount, decimals), to=chips(action.to, decimals))
    return f"{words} (all-in)" if action.all_in else words


def move_label(observation: Observation, move: Move) -> str:
    """Name a move as a grade does, such as `call`, `bet 300` or `all-in`."""
    move, bounds = spelt_out(observation, move), observation["raise_to"]
    if not bounds or move["action"] != "raise":
        return str(move["action"])
    verb = "bet" if kind_of(observation, move) == "bet" else "raise to"
    return "all-in" if move["raise_amount"] == bounds[1] else f"{verb} {move['raise_amount']}"


def street_lines(actions: Sequence[Action], most: int) -> list[str]:
    """Return a line for each street, with its last `most` actions."""
    lines = []
    for street, group in groupby(actions, key=lambda action: action.street):
        told = [f"{neutral_name(action.seat)} {action_words(action)}" for action in group]
        skipped = [f"({len(told) - most} earlier actions)"] if len(told) > most else []
        lines.append(f"{street.capitalize()}: {', '.join(skipped + told[-most:])}.")
    return lines


class PastHand(NamedTuple):
    """This is a settled hand as the whole table saw it."""

    number: int
    button: int
    actions: tuple[Action, ...]
    board: str
    shown: tuple[tuple[int, str], ...]
    changes: tuple[int, ...]

    @classmethod
    def of(cls, hand: Hand) -> "PastHand":
        setup = hand.setup
        shown = tuple([(seat, " ".join(hand.holes[seat])) for seat in hand.shown])
        changes = tuple(map(sub, hand.stacks, setup.stacks))
        return cls(setup.number, setup.order[-1], tuple(hand.actions), " ".join(hand.board), shown, changes)


@lru_cache(maxsize=4096)
def recap(past: PastHand) -> str:
    parts = [f"Hand {past.number}, button {neutral_name(past.button)}.", *street_lines(past.actions, _MOST_RECALLED)]
    if past.board:
        parts.append(f"Board: {past.board}.")
    parts += [f"{neutral_name(seat)} showed {cards}." for seat, cards in past.shown]
    result = ", ".join(f"{neutral_name(seat)} {change:+}" for seat, change in enumerate(past.changes) if change)
    return " ".join([*parts, f"Result: {result or 'even'}."])


def deed(event: Event) -> str:
    """Return what the event's seat did, without its name."""
    data = event.data
    decimals = data.get("decimals", 0)
    amount = chips(data.get("amount", 0), decimals)
    match event.kind:
        case "action":
            return action_words(Action._make(data[name] for name in Action._fields), decimals)
        case "ante" | "blind":
            return f"posts {data.get('name', 'ante')} {amount}" + (" (all-in)" if data["all_in"] else "")
        case "hole":
            return f"is dealt {' '.join(data['cards'])}"
        case "return":
            return f"takes back {amount} uncalled"
        case "show":
            return f"shows {' '.join(data['cards'])}"
        case "muck":
            return "mucks"
        case "rake":
            return f"paid {amount} of that in rake, which the result leaves out"
        case "win":
            return f"wins {amount}" + (f" with {data['hand']}" if data["hand"] else "")
    return "is out of chips"


def narrate(event: Event, names: Sequence[str]) -> str:
    data = event.data
    if event.kind == "hand":
        stacks = _stack_list(data, sorted(data["order"]), names)
        return f"Hand {data['number']}. {names[data['order'][-1]]} has the button. Stacks: {stacks}"
    if event.kind == "recorded":
        return f"The file records other final stacks: {_stack_list(data, range(len(names)), names)}"
    if event.kind == "rerun":
        return f"The board is run again, for the other half of the pot: {' '.join(data['cards'])}"
    if event.kind == "board":
        return f"{data['street'].capitalize()}: {' '.join(data['cards'])}"
    return f"{names[data['seat']]} {deed(event)}"


def _stack_list(data: Mapping[str, Any], seats: Sequence[int], names: Sequence[str]) -> str:
    return ", ".join(f"{names[seat]} {chips(data['stacks'][seat], data.get('decimals', 0))}" for seat in seats)
