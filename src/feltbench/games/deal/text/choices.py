"""This module words what a person is asked and offered, at the terminal or in the browser."""

from collections.abc import Sequence

from feltbench.core import AskItems, Choice, Decision, Move
from feltbench.games.deal.engine.cards import FIXED_DEBTS, VALUE, in_order
from feltbench.games.deal.engine.legal_moves import as_move, default_play, eligible, eligible_names, plays_of
from feltbench.games.deal.engine.plans import read_plan
from feltbench.games.deal.engine.sets import address, set_name
from feltbench.games.deal.engine.state import HAND_LIMIT, Play, State
from feltbench.games.deal.text.guide import card_title, placed_title, set_title
from feltbench.games.deal.text.narration import PLAYER_NAMES, plural, titled
from feltbench.games.deal.text.picture import face_of

_FREE_MOVES = "Move a property (free)"


def _effect(state: State, play: Play) -> str:
    """Say what a play does, leaving out the card from the hand that does it."""
    move = as_move(state, play)
    target = "everyone" if play.target is None else PLAYER_NAMES[play.target]
    home = set_title(move.get("set", ""))
    match play.action:
        case "bank":
            return f"bank as {VALUE[play.card]}M"
        case "lay":
            return f"lay as {home}" if home else "lay"
        case "move":
            return f"move {placed_title(move['card'])} to {home}"
        case "rent":
            rent = state.players[state.active].sets[play.at].rent * 2**play.double
            doubled = ("", ", doubled", ", doubled twice")[play.double]
            return f"charge {target} {rent}M for {home}{doubled}"
        case "birthday" | "debt_collector":
            return f"charge {target} {FIXED_DEBTS[play.action]}M"
        case "pass_go":
            return "draw 2 cards"
        case "sly_deal":
            return f"take {placed_title(move['take'])} from {target}"
        case "forced_deal":
            return f"take {placed_title(move['take'])} from {target}, give {placed_title(move['give'])}"
        case "deal_breaker":
            return f"take the {home} set from {target}"
        case "house" | "hotel":
            return f"build on {home}"
        case "pay" | "discard":
            return f"{play.action} {titled(move['cards'])}"
    return play.action.replace("_", " ")


def move_label(state: State, play: Play) -> str:
    """Put a play in a person's words. No two legal plays of a position share one."""
    if play.action == "bank":
        return f"bank {card_title(play.card)}"
    if play.action == "lay":
        return f"lay {card_title(play.card)}{_effect(state, play).removeprefix('lay')}"
    if play.action == "just_say_no":
        return card_title(play.action)
    return f"{card_title(play.card)}: {_effect(state, play)}" if play.card else _effect(state, play)


def plan_label(state: State, moves: Sequence[Move]) -> str:
    """Put a legal plan into a person's words."""
    return (
        "; ".join(move_label(*step) for step in read_plan(state, moves) if step[1].action != "end_turn") or "end turn"
    )


def _selection(state: State) -> Choice:
    pool, suggested = eligible(state), []
    for held in default_play(state).cards:
        suggested.append(next(at for at, other in enumerate(pool) if other == held and at not in suggested))
    items = tuple(
        (name, name if name[0].isdigit() else f"{placed_title(name)} ({VALUE[held.card]}M)")
        for name, held in zip(eligible_names(state), pool, strict=True)
    )
    shown = ("cards", items, tuple(sorted(suggested)))
    if state.phase == "pay":
        values = tuple(VALUE[held.card] for held in pool)
        return Choice(f"pay at least {state.debt}M", {"action": "pay"}, AskItems(*shown, values, "M", state.debt))
    ask = AskItems(*shown, (1,) * len(pool), needed=len(suggested), exact=True)
    return Choice(f"discard {plural(len(suggested), 'card')}", {"action": "discard"}, ask)


def offered(state: State, decision: Decision) -> list[Choice]:
    """List the choices. On a turn they are sorted under the cards of the hand, and the free moves come last."""
    if state.phase in ("pay", "discard"):
        return [_selection(state)]
    plays = [play for action in decision.actions for play in plays_of(state, action)]
    from_hand = in_order({play.card for play in plays if play.card}) if state.phase == "play" else []
    choices = [
        Choice(
            move_label(state, play), as_move(state, play), None, card_title(card), face_of(card), _effect(state, play)
        )
        for card in from_hand
        for play in sorted((play for play in plays if play.card == card), key=lambda play: play.action == "bank")
    ]
    return choices + [
        Choice(move_label(state, play), as_move(state, play), group=_FREE_MOVES if play.action == "move" else "")
        for play in plays
        if play.card not in from_hand
    ]


def _outcome(state: State) -> str:
    """Say what the pending action does if it stands, told to whichever of its two players is asked."""
    assert state.demand is not None
    play, (target, *_), debt, _ = state.demand
    is_ours, their_sets = state.asked == state.active, state.players[target].sets
    actor, victim = PLAYER_NAMES[state.active], PLAYER_NAMES[target]
    if debt:
        return f"{victim} pays you {debt}M" if is_ours else f"you pay {debt}M"
    if play.action == "deal_breaker":
        prize = f"{set_title(set_name(their_sets, play.at))} set"
    else:
        prize = placed_title(address(their_sets, play.theirs))
    swap = f" in return for {card_title(play.own.card)}" if play.own.card else ""
    return f"you take {victim}'s {prize}{swap}" if is_ours else f"{actor} takes your {prize}{swap}"


def question(state: State) -> str:
    """Say what the seat is asked, as "you"."""
    if state.phase == "play":
        if not state.plays_left:
            return "You have no plays left. You may still move a property."
        return f"Your turn: {plural(state.plays_left, 'play')} left."
    if state.demand is None:
        surplus = len(state.players[state.asked].hand) - HAND_LIMIT
        return f"You may keep {HAND_LIMIT} cards. Choose {surplus} to discard."
    actor, card = PLAYER_NAMES[state.active], card_title(state.demand.play.card)
    if state.phase == "pay":
        return f"You owe {actor} {state.debt}M for {card}. Choose what to pay with. No change is given."
    if state.asked == state.active:
        victim = PLAYER_NAMES[state.demand.targets[0]]
        return f"{victim} says no to your {card}. Accept that, or say no in turn, so that {_outcome(state)}."
    deed = "answers your Just Say No with another" if state.demand.refusals else f"plays {card} against you"
    return f"{actor} {deed}. If you accept, {_outcome(state)}."
