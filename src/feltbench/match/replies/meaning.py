"""This module finds the one move that a reply means. Where it could mean two, the player is asked again."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from decimal import Decimal
from functools import cache
from typing import Any

from feltbench.core.calls import Reply
from feltbench.core.display.view import Wording
from feltbench.core.errors import IllegalMove
from feltbench.core.exam.exam import Exam
from feltbench.core.game import AnyGame
from feltbench.core.moves import Decision, Move, MoveForm
from feltbench.core.parsing import read_word
from feltbench.match.replies.extra_fields import Pairs, dropped_keys, keys_of, keys_read, pairs_of
from feltbench.match.replies.retraction import numbers_in, other_action, other_amount
from feltbench.match.replies.stated import MAX_REPLY_CHARS, NoMove, moves_within, stated_in, without_asides

_AS_ASKED = re.compile(
    r"""\s*\{\s*(?:"(?:explanation|reasoning)":\s*"(?:[^"\\]++|\\.)*+",\s*)?"action":\s*"([a-z_]+)"
    (?:,\s*"([a-z_]+)":\s*([0-9]{1,15}))?\s*\}\s*""",
    re.VERBOSE,
)


def _ambiguous(problem: str) -> IllegalMove:
    return IllegalMove(f"{problem} Give exactly one move.", "ambiguous")


def _named_actions(game: AnyGame, decision: Decision, pairs: Pairs) -> Iterator[str]:
    """Yield the open actions that fields name, as `"final": "fold"` and `"all_in": true` do."""
    read = keys_read(*game.forms.values())
    for key, value in (pair for pair in pairs if pair[0] not in read and without_asides(dict([pair]))):
        for word in [key] if value is True else value if isinstance(value, list) else [value]:
            if isinstance(word, str) and (action := game.name_action(decision, read_word(word))) in decision.actions:
                yield action


def _steps(game: AnyGame, form: MoveForm, move: Move) -> Iterator[tuple[MoveForm, Move]]:
    """Yield each move of the game that an exam's answer lists, as it was read and as it was written."""
    forms = game.game.forms if isinstance(game, Exam) else {}
    for name, keys in keys_of(type(form)).items():
        if isinstance(listed := getattr(form, name), list) and isinstance(written := move.get(keys[0]), list):
            for step, given in zip(listed, written, strict=False):
                if isinstance(given, dict) and isinstance(step, dict) and step.get("action") in forms:
                    yield forms[step["action"]].model_validate(step), given


def _rival_action(game: AnyGame, state: Any, decision: Decision, move: Move) -> str | None:
    """Return another action for which the move's amounts make a legal move, as when a call has a raise's size."""
    amounts = {key: value for key, value in move.items() if value and isinstance(value, int | float | list)}
    for action in decision.actions if amounts else ():
        if game.forms[action] is not MoveForm:
            with suppress(IllegalMove):
                rival, own = (game.apply(deepcopy(state), each) for each in ({**amounts, "action": action}, move))
                if isinstance(game, Exam) and len({game.label(state.question, each[0]) for each in (rival, own)}) == 1:
                    continue
                # An amount may only say what the move costs, as an all-in's stack does.
                costs = [value for event in own[1][:1] for value in event.data.values()]
                if rival[1] != own[1] and not all(amount in costs for amount in amounts.values()):
                    return action
    return None


def _form_or_refusal(game: AnyGame, state: Any, move: Move) -> MoveForm | str:
    try:
        return game.read_move(state, move)
    except IllegalMove as error:
        return error.reason


def _move_as_asked(game: AnyGame, reply: Reply) -> Move | None:
    """Read a reply that is just what the prompt shows. Most are, and this is far faster than the full reader."""
    found = len(reply.text) <= MAX_REPLY_CHARS and reply.refusal is None and _AS_ASKED.fullmatch(reply.text)
    if not found or (form := game.forms.get(found[1])) is None:
        return None
    action, key, amount = found.groups()
    if key is None:
        return {"action": action}
    return {"action": action, key: int(amount)} if [*keys_of(form)] == [key] and key in keys_read(form) else None


def _out_of_strict_form(value: Any) -> Any:
    """A strict schema has a null for each field that is left out, and lists of keys and values for free keys."""
    if isinstance(value, dict):
        return {key: _out_of_strict_form(child) for key, child in value.items() if child is not None or key == "action"}
    if not isinstance(value, list):
        return value
    items = list(map(_out_of_strict_form, value))
    if not items or not all(isinstance(item, dict) and item.keys() == {"key", "value"} for item in items):
        return items
    fields: dict[str, Any] = {}
    for key, child in ((str(item["key"]).strip().lower(), item["value"]) for item in items):
        if fields.setdefault(key, child) != child:
            raise _ambiguous(f'Your reply gives "{key[:40]}" twice, with different values.')
    return fields


def _contenders(game: AnyGame, state: Any, decision: Decision, moves: list[Move]) -> list[Move]:
    """Return the moves that a reply could mean, with its last one first."""
    *earlier, last = moves
    # A move that another holds is a rival to it, unless it is in one of its fields, as the moves of a plan are.
    fields = keys_read(*(game.forms[action] for action in decision.actions))
    held = [inner for move in moves for inner in moves_within({key: move[key] for key in move.keys() - fields})]
    if earlier:
        formats = game.view.formats(game.observe(state, decision.seat), decision)
        quoted = [{"explanation": "...", **example} for example in formats]
        earlier = [move for move in earlier if move not in quoted]
    if len(decision.actions) == 1:
        named = ((game.name_action(decision, read_word(str(move["action"]))), move) for move in earlier)
        earlier = [move for action, move in named if action in decision.actions]
    return [last, *earlier, *held]


def move_meant(game: AnyGame, state: Any, reply: Reply, wording: Wording[Any], structured: bool = False) -> Move:
    """Return the move that a reply means, which the game has still to judge, or raise `NoMove` or `IllegalMove`.

    A schema makes a `structured` player write the fields of every action, so those of the others then say nothing.
    """
    if not wording.terms and (move := _move_as_asked(game, reply)):
        return move
    if (decision := game.pending(state)) is None:
        raise IllegalMove("The match is over.", "match_over")
    # A question with one action asks for a whole strategy or a figure, which takes working and drafts.
    stated = stated_in(reply, has_working=game.is_exam and len(decision.actions) == 1)
    moves = list(map(wording.in_game_terms, stated.moves))
    moves = _contenders(game, state, decision, _out_of_strict_form(moves) if structured else moves)
    first = _form_or_refusal(game, state, moves[0])
    if any(_form_or_refusal(game, state, other) != first for other in moves[1:]):
        raise _ambiguous(f"Your reply had {len(moves)} moves that are not all the same.")
    form = game.read_move(state, moves[0]) if isinstance(first, str) else first
    for word in stated.broken_actions:
        action = game.name_action(decision, read_word(wording.in_game_terms({"action": word})["action"]))
        if action in decision.actions and action != form.action:
            raise NoMove("unparsable", "Your reply had a move, and also a broken one. Give exactly one.")

    @cache
    def shown() -> dict[Decimal, str]:
        return numbers_in(game.view.position(game.observe(state, decision.seat), decision))

    def is_figure(field: str, value: Any) -> bool:
        is_amount = "amount" in field and isinstance(value, int | float)
        return is_amount and (value < decision.bounds.get(field, (0, 0))[0] or value in shown())

    prose = stated.closing_words.strip("` \t\r\n")
    if prose and (
        named := other_action(game, decision, wording, form, prose) or other_amount(decision, form, prose, shown())
    ):
        raise _ambiguous(f'The words after your move name "{named}". Write nothing after the JSON object.')
    later = [pair for extra in stated.afterthoughts for pair in pairs_of(wording.in_game_terms(extra))]
    for move in moves:
        # What follows is checked against one of the equal moves, which keeps the time linear.
        pairs, later = pairs_of(move) + later, []
        for action in set(_named_actions(game, decision, pairs)) - {form.action}:
            raise _ambiguous(f"Your reply names both {form.action} and {action}.")
        for read, given in () if structured else [(form, move), *_steps(game, form, move)]:
            fields = dict(pairs_of(given), action=read.action)
            for key in dropped_keys(read, fields, pairs if read is form else pairs_of(given), is_figure):
                names = ", ".join(f'"{name}"' for name in keys_of(type(read)))
                raise _ambiguous(f'"{key[:40]}" would change your move. {read.action} is read from {names} alone.')
    if not structured and type(form) is MoveForm and (rival := _rival_action(game, state, decision, moves[0])):
        raise _ambiguous(f"Your reply says {form.action}, but has the fields of {rival}.")
    return moves[0]
