"""This module puts the position in words."""

import json
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import accumulate

from feltbench.core import Choice, Decision, Event, Move, Picture, View
from feltbench.games.deal.bots.candidates import play_meant
from feltbench.games.deal.engine.cards import SET_SIZE, cash
from feltbench.games.deal.engine.legal_moves import as_move, eligible, eligible_names, plays_of
from feltbench.games.deal.engine.move_forms import FORMS
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.engine.sets import Sets, address, complete_colours, properties, set_name
from feltbench.games.deal.engine.state import HAND_LIMIT, SETS_TO_WIN, Play, State
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.text import narration, picture
from feltbench.games.deal.text.choices import move_label, offered, question
from feltbench.games.deal.text.guide import guide
from feltbench.games.deal.text.narration import PLAYER_NAMES, plural, priced, tallied
from feltbench.games.deal.text.rulebook import rulebook

MOST_HISTORY_CHARS = 3_500

_PLAYER, _THEIRS = {"player": "<player number>"}, {"take": "<their property>"}
_FIELDS: dict[str, Move] = {
    "bank": {"card": "<card in hand>"},
    "lay": {"card": "<property in hand>", "set": "<colour>"},
    "rent": {"card": "<rent card>", "set": "<your set>", **_PLAYER, "double": "<0, 1 or 2>"},
    "debt_collector": _PLAYER,
    "sly_deal": _PLAYER | _THEIRS,
    "forced_deal": {**_PLAYER, **_THEIRS, "give": "<your property>"},
    "deal_breaker": {**_PLAYER, "set": "<their complete set>"},
    "house": {"set": "<your complete set>"},
    "hotel": {"set": "<your complete set>"},
    "move": {"card": "<your property>@<its set>", "set": "<colour>"},
    "pay": {"cards": ["<card>", "<card>@<its set>"]},
    "discard": {"cards": ["<card in hand>"]},
}


def move_formats(actions: Container[str]) -> list[Move]:
    """Return the form of each of these actions that a player may make on its turn."""
    return [
        {"action": action, **_FIELDS.get(action, {})}
        for action in FORMS
        if action in actions and action not in ("just_say_no", "double_rent")
    ]


def told_history(options: DealOptions, history: list[str]) -> list[str]:
    """Cut the history to a bounded length. The latest events are few, but a large payment makes a long line."""
    if options.full_history:
        return history
    sizes = accumulate(len(line) + 1 for line in reversed(history))
    return history[sum(size > MOST_HISTORY_CHARS for size in sizes) :]


def _set_line(sets: Sets, at: int) -> str:
    group = sets[at]
    size = f"{len(group.cards)}/{SET_SIZE[group.colour]}{' complete' if group.complete else ''}"
    return f"  Set {set_name(sets, at)}, {size}, rent {group.rent}M: {priced(group.cards + group.buildings)}"


def _player_lines(state: State, seat: int) -> list[str]:
    player, you = state.players[seat], " (you)" if seat == state.asked else ""
    progress = f"{len(complete_colours(player.sets))} of {SETS_TO_WIN} sets complete"
    return [
        f"{PLAYER_NAMES[seat]}{you}: {progress}, {plural(len(player.hand), 'card')} in hand",
        f"  Bank {cash(player.bank)}M: {priced(player.bank)}",
        *(_set_line(player.sets, at) for at in range(len(player.sets))),
    ]


def stakes(state: State) -> str:
    """Say what the pending action does if it goes through."""
    assert state.demand is not None
    play, (target, *_), debt, _ = state.demand
    actor, victim, their_sets = PLAYER_NAMES[state.active], PLAYER_NAMES[target], state.players[target].sets
    if debt:
        return f"{victim} owes {debt}M to {actor}"
    if play.action == "deal_breaker":
        return f"{actor} takes {victim}'s {set_name(their_sets, play.at)} set"
    given = f" and gives {address(state.players[state.active].sets, play.own)}" if play.own.card else ""
    return f"{actor} takes {victim}'s {address(their_sets, play.theirs, properties(their_sets))}{given}"


def _question(state: State) -> str:
    if state.phase == "play":
        return f"It is your turn. Plays left: {state.plays_left}. Free moves left: {state.moves_left}."
    if state.demand is None:
        surplus = len(state.players[state.asked].hand) - HAND_LIMIT
        return f"Your turn is ending. Discard exactly {plural(surplus, 'card')} from your hand."
    actor, card = PLAYER_NAMES[state.active], state.demand.play.card
    if state.phase == "pay":
        return f"You owe {state.debt}M to {actor} for {card}. Choose cards worth at least that from your bank and sets."
    if state.asked == state.active:
        return (
            f"{PLAYER_NAMES[state.demand.targets[0]]} played just_say_no against your {card}. If you accept, it is "
            f"cancelled for that player. If you counter with just_say_no and that stands, {stakes(state)}."
        )
    deed = f"countered your just_say_no to {card}" if state.demand.refusals else f"played {card} against you"
    return f"{actor} {deed}. If you accept, {stakes(state)}. You may play just_say_no instead."


def legal_lines(state: State, decision: Decision) -> list[str]:
    """List the legal moves, if `list_moves` is set."""
    if not state.options.list_moves:
        return []
    if state.phase in ("pay", "discard"):
        return [f'"cards" may come from: {", ".join(eligible_names(state))}']
    lines = ["Legal moves (a|b means that either may be used):"]
    for action in decision.actions:
        moves = [as_move(state, play) for play in plays_of(state, action)]
        # With one field held fixed, the other fields of an action combine freely.
        fixed = "card" if action in ("lay", "move", "rent") else "player"
        merged: dict[object, dict[str, dict[str, None]]] = {}
        for move in moves:
            fields = merged.setdefault(move.get(fixed), {})
            if action == "rent":
                move.setdefault("double", 0)
            for field, value in list(move.items())[1:]:
                fields.setdefault(field, {})[json.dumps(value).strip('"')] = None
        for fields in merged.values():
            lines.append(" ".join([f"  {action}", *(f"{name}={'|'.join(values)}" for name, values in fields.items())]))
    return lines


def _example(state: State, action: str) -> Play:
    """Return the first legal move, whatever its merit. For a payment, that is the first cards that cover the debt."""
    if action == "discard":
        return Play(action, cards=tuple(eligible(state)[:-HAND_LIMIT]))
    if action == "pay":
        pool = eligible(state)
        count = next(n for n in range(len(pool) + 1) if cash(held.card for held in pool[:n]) >= state.debt)
        return Play(action, cards=tuple(pool[:count]))
    return next(plays_of(state, action))


class DealView(View[Observation]):
    def __init__(self, options: DealOptions) -> None:
        self.options = options

    def rules(self) -> str:
        return rulebook(self.options)

    def position(self, observation: Observation, decision: Decision) -> str:
        state = pictured(self.options, observation, decision)
        lines = [
            "All events so far:" if self.options.full_history else "Latest events:",
            *told_history(self.options, observation["history"]),
            "",
            f"Turn {state.turn} of at most {self.options.max_turns}. You are {PLAYER_NAMES[decision.seat]}.",
            f"Draw pile: {plural(len(state.deck), 'card')}. Discards: {tallied(observation['discards']) or 'none'}.",
            *(line for seat in range(len(state.players)) for line in _player_lines(state, seat)),
            f"Your hand: {priced(observation['hand'])}",
            "",
            _question(state),
        ]
        return "\n".join(lines + legal_lines(state, decision))

    def examples(self, observation: Observation, decision: Decision) -> list[Move]:
        state = pictured(self.options, observation, decision)
        return [as_move(state, _example(state, action)) for action in decision.actions]

    def guide(self) -> str:
        return guide(self.options)

    def question(self, observation: Observation, decision: Decision) -> str:
        return question(pictured(self.options, observation, decision))

    def formats(self, observation: Observation, decision: Decision) -> list[Move]:
        forms = [{"action": action, **_FIELDS[action]} for action in decision.actions if action in _FIELDS]
        return forms if len(forms) == len(decision.actions) else [{"action": "<a valid action>"}, *forms]

    def choices(self, observation: Observation, decision: Decision) -> list[Choice]:
        return offered(pictured(self.options, observation, decision), decision)

    def label(self, observation: Observation, decision: Decision, move: Move) -> str:
        state = pictured(self.options, observation, decision)
        return move_label(state, play_meant(state, move))

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        return narration.narrate(event, names)

    def commentary(self, event: Event, names: Sequence[str]) -> str:
        return narration.narrate(event, names, narration.FOR_A_PERSON)

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        return picture.draw(self.options.seats, events)
