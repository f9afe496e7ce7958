"""A plan is a whole turn at two seats, given in advance. This module reads one, and says whether it could be played."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, WithJsonSchema

from feltbench.core import IllegalMove, Move, MoveForm, brief, read_word
from feltbench.games.deal.engine import judge, rules
from feltbench.games.deal.engine.legal_moves import as_move, default_play, open_actions
from feltbench.games.deal.engine.move_forms import FORMS, SYNONYMS
from feltbench.games.deal.engine.payments import payable
from feltbench.games.deal.engine.sets import BANK
from feltbench.games.deal.engine.state import HAND_LIMIT, Play, State

_MOST_MOVES = 16
_MOST_COURSES = 200
_SILENT = rules.Log()
_MOVE_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "action": {
            "enum": [action for action in FORMS if action not in ("just_say_no", "accept", "pay", "double_rent")]
        },
        **{field: {"type": "string"} for field in ("card", "set", "take", "give")},
        **{field: {"type": "integer"} for field in ("player", "double")},
        "cards": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["action"],
}


def _read_move(move: object) -> Move:
    """Return one move of a plan in its standard form. An action that has no fields may be given by its name alone."""
    named = move if isinstance(move, Mapping) else {"action": move}
    fields = {read_word(str(key)): value for key, value in named.items() if value is not None}
    if not isinstance(word := fields.get("action"), str):
        raise IllegalMove('Each of the "moves" must be a JSON object with an "action".', "malformed")
    action = SYNONYMS.get(read_word(word), read_word(word))
    if action not in FORMS:
        raise IllegalMove(f"{brief(word)} is not an action.", "unknown_action")
    return FORMS[action].model_validate(fields | {"action": action}).model_dump(mode="json", exclude_none=True)


class PlanForm(MoveForm):
    moves: list[Annotated[Move, BeforeValidator(_read_move), WithJsonSchema(_MOVE_SCHEMA)]] = Field(
        max_length=_MOST_MOVES
    )


def play_in_plan(state: State, move: Move) -> Play:
    """Return the play that a move of a plan makes here, or raise `IllegalMove`. A discard also ends the turn."""
    player = state.players[state.active]
    if move["action"] == "discard" and len(player.hand) <= HAND_LIMIT:
        raise IllegalMove(f"You would hold no more than {HAND_LIMIT} cards, so you cannot discard.", "action_not_open")
    if move["action"] not in (*open_actions(state), "discard"):
        raise judge.refusal(state, move)
    return judge.judge(state, FORMS[move["action"]].model_validate(move))


def _courses(state: State, play: Play) -> Iterator[State]:
    """Yield the ways in which a play can turn out. In the first, nobody says no and any payment is the cheapest."""
    played = state.copy()
    if play.action not in ("end_turn", "discard"):
        rules.act(played, play, _SILENT)
    if played.phase == "play":
        yield played
        return
    accepted = played.copy()
    rules.act(accepted, Play("accept"), _SILENT)
    if accepted.phase == "play":
        yield accepted
    else:
        means, usual = payable(accepted.players[accepted.asked]), default_play(accepted).cards
        # A payer may overpay, so any of its properties may come, alone or with all the others.
        for cards in dict.fromkeys([usual, tuple(means), *((held,) for held in means if held.at != BANK)]):
            paid = accepted.copy()
            rules.act(paid, Play("pay", cards=cards), _SILENT)
            yield paid
    played.phase, played.demand = "play", None
    yield played


def read_plan(state: State, moves: Sequence[Move]) -> list[tuple[State, Play]]:
    """Return each play of a plan with its position, in the first course of the opponent's replies that allows them all.

    If no course does, the plan is illegal on its face, and this raises `IllegalMove`.
    """
    courses: list[tuple[State, list[tuple[State, Play]]]] = [(state, [])]
    for number, move in enumerate(moves, start=1):
        before, named = moves[number - 2]["action"] if number > 1 else "", f"Move {number}, {move['action']}"
        if before == "discard" or (before == "end_turn" and move["action"] != "discard"):
            raise IllegalMove(f"{named}, comes after the end of the turn.", "action_not_open")
        onward, refusals = [], []
        for position, made in courses[:_MOST_COURSES]:
            try:
                play = play_in_plan(position, move)
            except IllegalMove as refusal:
                refusals.append(refusal)
                if refusal.kind == "ambiguous" and position is courses[0][0]:
                    break
            else:
                onward += [(after, [*made, (position, play)]) for after in _courses(position, play)]
        if not onward:
            raise IllegalMove(f"{named}, cannot be played. {refusals[0]}", refusals[0].kind)
        courses = onward
    return courses[0][1]


def plan_of(state: State, choose: Callable[[State], Play]) -> Move:
    """Return the turn that a player makes move by move, if nobody says no and every payment is the cheapest."""
    moves = []
    while not rules.has_won(state.players[state.active]) and (play := choose(state)).action != "end_turn":
        moves.append(as_move(state, play))
        state = next(_courses(state, play))
    return {"action": "plan", "moves": moves}
