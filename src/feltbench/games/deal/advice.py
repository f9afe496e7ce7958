"""This module values every move of a stored position, once it has checked that a game could reach it."""

import json
from collections import Counter
from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from feltbench.core import Answer, Decision, IllegalMove, InputError, brief
from feltbench.games.deal.bots.candidates import play_meant
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.cards import CARDS, DECK, FIXED_DEBTS, PROPERTIES, RENTS, SET_SIZE, UNSEEN
from feltbench.games.deal.engine.legal_moves import open_actions
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.engine.sets import PropertySet, loose
from feltbench.games.deal.engine.state import HAND_LIMIT, PLAYS, Play, State
from feltbench.games.deal.grading.grader import DealGrader
from feltbench.games.deal.options import MOST_FREE_MOVES, MOST_TURNS, DealOptions

_KINDS = ("play", "respond", "pay", "discard")
_MOST_CARDS_IN_HAND = HAND_LIMIT + 2 + PLAYS
_MOST_DEBT = 60


def advise_deal(row: Mapping[str, Any]) -> list[Answer]:
    """Value every move at a decision of Deal, and return them from the best down.

    `row` is one row of the `decisions` export, of which only `kind` and `observation` are needed. A value is a chance
    to win, and its `error` is the standard error of its distance from the best.
    """
    if row.get("game") not in (None, "deal"):
        raise InputError(f"This row is from {brief(row['game'])}, not from Deal.")
    if missing := [f'"{key}"' for key in ("kind", "observation") if key not in row]:
        raise InputError(f"The row has no {' and no '.join(missing)}. Give one row of `export --format decisions`.")
    if row["kind"] not in _KINDS:
        raise InputError(f'"kind" must be one of {", ".join(_KINDS)}, not {brief(row["kind"])}.')
    try:
        observation = TypeAdapter(Observation).validate_python({"history": [], **_object(row, "observation")})
        options = _options(row, observation)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f'This is no position of Deal: "{".".join(map(str, fault["loc"]))}": {fault["msg"]}.'
        ) from None
    _check_counts(observation, options)
    state = pictured(options, observation, Decision(observation["seat"], row["kind"], ()))
    _check_cards(state)
    _check_decision(state, observation["seat"])
    decision = Decision(state.asked, state.phase, open_actions(state))
    answers = DealGrader(options).answers(decision, observation, _cards_given_up(row, state))
    return sorted(answers, key=lambda answer: -answer.value)


def _options(row: Mapping[str, Any], seen: Observation) -> DealOptions:
    """Return the row's options. A limit that it does not give is the default, unless the position is past that."""
    usual = DealOptions()
    limits = {
        "max_turns": usual.max_turns if seen["turn"] <= usual.max_turns else MOST_TURNS,
        "max_moves": min(max(usual.max_moves, seen["moves_left"]), MOST_FREE_MOVES),
    }
    # An exam's row holds the exam's options, which are not the game's.
    given = {key: value for key, value in _object(row, "options").items() if key in limits}
    return DealOptions(seats=len(seen["hand_sizes"]), **limits | given)


def _cards_given_up(row: Mapping[str, Any], state: State) -> list[Play]:
    """Return the row's own payment or discard, if it has one. It is valued even where there are too many to list."""
    if state.phase not in ("pay", "discard") or not (move := _object(row, "move")):
        return []
    try:
        return [play_meant(state, {**move, "action": state.phase})]
    except (IllegalMove, ValidationError):
        raise InputError(f'The row\'s "move" is not a legal way to {state.phase} here.') from None


def _object(row: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    """Return a cell that holds a JSON object. The export writes one as text."""
    cell = row.get(key) or {}
    try:
        found = json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, Mapping):
        raise InputError(f'"{key}" must be a JSON object, or the text of one.')
    return found


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise InputError(f"No game of Deal reaches this position: {problem}.")


def _check_counts(seen: Observation, options: DealOptions) -> None:
    seats = list(range(options.seats))
    _require([each["seat"] for each in seen["holdings"]] == seats, '"holdings" must list every seat in order')
    for name, count, least, most in [
        ("seat", seen["seat"], 0, options.seats - 1),
        ("turn", seen["turn"], 1, options.max_turns),
        ("plays_left", seen["plays_left"], 0, PLAYS),
        ("moves_left", seen["moves_left"], 0, options.max_moves),
        ("deck", seen["deck"], 0, len(DECK)),
        *(("hand_sizes", size, 0, _MOST_CARDS_IN_HAND) for size in seen["hand_sizes"]),
        *(("discards", count, 0, len(DECK)) for count in seen["discards"].values()),
    ]:
        _require(least <= count <= most, f'"{name}" must be from {least} to {most}, not {brief(count)}')
    _require(len(seen["hand"]) == seen["hand_sizes"][seen["seat"]], '"hand_sizes" does not match the hand')
    on_sets = (each["cards"] + each.get("buildings", []) for held in seen["holdings"] for each in held["sets"])
    for cards in [seen["hand"], list(seen["discards"]), *(held["bank"] for held in seen["holdings"]), *on_sets]:
        for card in cards:
            _require(card in CARDS, f"there is no card called {brief(card)}")


def _is_sound(group: PropertySet) -> bool:
    fits = all(card in PROPERTIES and group.colour in CARDS[card].colours for card in group.cards)
    if not (group.cards and fits and len(group.cards) <= SET_SIZE[group.colour]):
        return False
    can_build = group._replace(buildings=()).next_building is not None
    return not group.buildings or (can_build and group.buildings in (("house",), ("house", "hotel")))


def _check_cards(state: State) -> None:
    cards = Counter(state.cards())
    for card in cards.keys() & CARDS.keys():
        _require(cards[card] <= CARDS[card].copies, f"the deck has {CARDS[card].copies} {card}, not {cards[card]}")
    _require(
        cards.total() == len(DECK), f"it has {cards.total()} cards, {cards[UNSEEN]} of them unseen, not {len(DECK)}"
    )
    for player in state.players:
        _require(PROPERTIES.isdisjoint(player.bank), "a property is in a bank")
        for group in player.sets:
            _require(_is_sound(group), f"the set {brief(group.colour)} cannot hold those cards")


def _is_sound_demand(state: State) -> bool:
    assert state.demand is not None
    play, targets, debt, refusals = state.demand
    first = state.opponents.index(targets[0]) if targets and targets[0] in state.opponents else None
    if first is None or targets != state.opponents[first : first + len(targets)]:
        return False
    if not 0 <= refusals <= (0 if state.phase == "pay" and refusals % 2 else state.discards.count("just_say_no")):
        return False
    ours, theirs = state.players[state.active].sets, state.players[targets[0]].sets
    if play.action == "rent" or play.action in FIXED_DEBTS:
        is_named = (
            play.card in RENTS and 0 <= play.at < len(ours) if play.action == "rent" else play.card == play.action
        )
        return is_named and 0 < debt <= _MOST_DEBT and not (play.own.card or play.theirs.card)
    if debt or state.phase == "pay" or len(targets) > 1 or play.card != play.action:
        return False
    if play.action == "deal_breaker":
        return 0 <= play.at < len(theirs) and theirs[play.at].complete and not (play.own.card or play.theirs.card)
    gives = play.own in loose(ours) if play.action == "forced_deal" else play.action == "sly_deal" and not play.own.card
    return gives and play.theirs in loose(theirs)


def _check_decision(state: State, seat: int) -> None:
    is_answer = state.phase in ("respond", "pay")
    _require(is_answer == bool(state.demand), 'only a "respond" or a "pay" has a "demand", and each must have one')
    _require(not is_answer or _is_sound_demand(state), 'its "demand" does not fit the table')
    _require(state.asked == seat, f"seat {seat} is not the one that is asked in turn {state.turn}")
    _require(not rules.has_won(state.players[state.active]) or is_answer, "the game is already won")
    has_choice = state.phase != "discard" or len(state.players[seat].hand) > HAND_LIMIT
    _require(has_choice and not rules.forced_play(state), f'the seat has no choice of the kind "{state.phase}"')
