"""This module finds the one move that a reply means. Where it could mean two, the player is asked again."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from functools import cache
from typing import Any

from pydantic import AliasChoices, BaseModel, ValidationError

from feltbench.core.calls import Reply
from feltbench.core.display.view import Wording
from feltbench.core.errors import IllegalMove
from feltbench.core.game import AnyGame
from feltbench.core.moves import Decision, Move, MoveForm
from feltbench.core.parsing import read_word
from feltbench.match.replies.retraction import retraction
from feltbench.match.replies.stated import MAX_REPLY_CHARS, NoMove, ambiguous, moves_within, stated_in

_USUAL_KEYS = {"action", "explanation", "reasoning"}
_WORDS_IN_A_SENTENCE = 5
_AS_ASKED = re.compile(
    r"""\s*\{\s*(?:"(?:explanation|reasoning)":\s*"(?:[^"\\]++|\\.)*+",\s*)?"action":\s*"([a-z_]+)"
    (?:,\s*"([a-z_]+)":\s*([0-9]{1,15}))?\s*\}\s*""",
    re.VERBOSE,
)


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each word is in the singular. A key with one of these talks about the move, and is no part of it.
_COMMENTARY = _vocabulary("""reason reasoning explanation rationale why note comment analysi thought strategy plan
    confidence probability chance odd equity ev expected estimate estimated risk strength frequency percent percentage
    pct fraction ratio bb current previous last remaining left after before min minimum max maximum legal valid
    available alternative other pot stack balance call hand dealer worth owed due received payout potential""")
# A key made of these alone names the move itself.
_NAMES_THE_MOVE = _vocabulary("""action move decision choice answer play final actual chosen correction corrected
    instead then next also second my 2""")
# A key with one of these may be a figure about a field, such as a card's value, where it cannot be the field itself.
_FIGURES = _vocabulary("value total count size number type")
_NEAR_WORDS = {
    "amount": _vocabulary("bet wager stake size sizing chip dollar total"),
    "value": _vocabulary("number pocket"),
    "player": _vocabulary("opponent victim against"),
    "set": _vocabulary("destination group"),
    "card": _vocabulary("property payment cash money"),
    "double": _vocabulary("doubled doubling multiplier"),
}
# Words so common that they name a field only as a whole key.
_NEAR_KEYS = {"to": "amount", "by": "amount", "unit": "amount", "units": "amount", "as": "set"}
_CHIP_UNITS = ("chip", "chips", "dollar", "dollars", "usd", "$")
_HOLDS_FIELDS = _vocabulary("params parameters args arguments fields details options")


def _words(key: str) -> set[str]:
    return {re.sub(r"ies$", "y", word).removesuffix("s") for word in re.findall(r"[a-z]+|\d+", key)}


@cache
def _spellings(model: type[BaseModel]) -> dict[str, tuple[list[str], set[str]]]:
    """Return for each field the keys that it is read from, and the words by which another key may be meant as it."""
    found = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        keys = [str(key) for key in alias.choices] if isinstance(alias, AliasChoices) else [str(alias or name)]
        words = {word for key in keys for word in _words(key) if len(word) > 2}
        found[name] = keys, words.union(*(_NEAR_WORDS.get(word, ()) for word in words))
    found.pop("action", None)
    return found


def _own_keys(model: type[BaseModel]) -> set[str]:
    return {key for keys, _ in _spellings(model).values() for key in keys}


def _action_named(game: AnyGame, decision: Decision, word: object) -> str:
    return game.name_action(decision, read_word(str(word)))


def _validated(model: type[BaseModel], fields: Mapping[str, Any]) -> BaseModel | None:
    with suppress(ValidationError, IllegalMove):
        return model.model_validate(fields)
    return None


def _pairs(given: Mapping[str, Any]) -> list[tuple[str, Any]]:
    return [(read_word(str(key)), value) for key, value in given.items() if value is not None]


def _implied_pairs(form: MoveForm, pairs: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Yield the fields that are given indirectly, as in `"params": {"amount": 5}` or `"with": "double_rent"`."""
    own_keys = _own_keys(type(form))
    for key, value in pairs:
        if isinstance(value, dict) and key in _HOLDS_FIELDS:
            yield from _pairs(value)
        elif key not in own_keys | _USUAL_KEYS and not _words(key) & _COMMENTARY:
            named = (
                read_word(item) for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
            )
            yield from ((word, True) for word in named if word in own_keys and "_" in word)


def _dropped_keys(read: BaseModel, pairs: list[tuple[str, Any]], base: dict[str, Any]) -> Iterator[str]:
    """Yield the keys that say otherwise than what was `read` from `base`."""
    model, spellings = type(read), _spellings(type(read))
    action_words = _words(getattr(read, "action", ""))
    for name, (keys, _) in spellings.items():
        entries = getattr(read, name)
        if isinstance(entries, list) and entries and isinstance(entries[0], BaseModel):
            listed = base.get(keys[0], base)
            for entry, given in zip(entries, listed if isinstance(listed, list) else [listed], strict=False):
                yield from _dropped_keys(entry, _pairs(given), dict(_pairs(given)))
            # A lone entry may also stand among the move's own fields.
            if _validated(model, {key: value for key, value in base.items() if key not in keys}) not in (None, read):
                yield name
            return
    for key, value in pairs:
        words = _words(_NEAR_KEYS.get(key, key) if value not in _CHIP_UNITS else "")
        exact = [name for name, (keys, _) in spellings.items() if key in keys]
        # The action's own name says little, as in `rent_amount`, but beside an amount it is one: `raise_by`.
        near = [
            name for name, (_, own) in spellings.items() if words & (own if "amount" in own else own - action_words)
        ]
        is_sentence = isinstance(value, str) and len(value.split()) >= _WORDS_IN_A_SENTENCE
        if not exact and (not near or not value or is_sentence or words & _COMMENTARY):
            continue
        trials = []
        for keys in (spellings[name][0] for name in exact or near):
            rest = {other: kept for other, kept in base.items() if other not in keys and other != key}
            trials.append(_validated(model, {**rest, keys[0]: value}))
        names_the_action = isinstance(value, str) and read_word(value) == getattr(read, "action", None)
        is_figure = not any(trials) and words & _FIGURES and not exact
        if read not in trials and not is_figure and not names_the_action:
            yield key


def _other_actions(game: AnyGame, decision: Decision, form: MoveForm, pairs: list[tuple[str, Any]]) -> Iterator[str]:
    """Yield the actions that are named beside the move's own, as in `"final": "fold"` or `"all_in": true`."""
    own_keys = _own_keys(type(form))
    for key, value in pairs:
        named = [key] if value is True and key not in own_keys else []
        if _words(key) <= _NAMES_THE_MOVE and key not in own_keys:
            named += [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
        for word in named:
            if (action := _action_named(game, decision, word)) in game.forms and action != form.action:
                yield action


def _rival_action(game: AnyGame, state: Any, decision: Decision, move: Move) -> str | None:
    """Return another action for which the move's amounts make a legal move, as when a call has a raise's size."""
    amounts = {key: value for key, value in move.items() if value and isinstance(value, int | float | list)}
    for action in decision.actions if amounts else ():
        if game.forms[action] is not MoveForm:
            with suppress(IllegalMove):
                rival, own = (game.apply(deepcopy(state), each)[1] for each in ({**amounts, "action": action}, move))
                # An amount may only say what the move costs, as an all-in's stack does.
                costs = [value for event in own[:1] for value in event.data.values()]
                if rival != own and not all(amount in costs for amount in amounts.values()):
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
    spellings = _spellings(form)
    is_the_only_field = len(spellings) == 1 and key in spellings and key in spellings[key][0]
    return {"action": action, key: int(amount)} if is_the_only_field else None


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
            raise ambiguous(f'Your reply gives "{key[:40]}" twice, with different values.')
    return fields


def _contenders(game: AnyGame, state: Any, decision: Decision, moves: list[Move]) -> list[Move]:
    """Return the moves that a reply could mean, with its last one first."""
    *earlier, last = moves
    # A move that another holds is a rival to it, unless it is in one of its fields, as the moves of a plan are.
    fields = {key for action in decision.actions for key in _own_keys(game.forms[action])} | {"action"}
    held = [inner for move in moves for inner in moves_within({key: move[key] for key in move.keys() - fields})]
    if earlier:
        formats = game.view.formats(game.observe(state, decision.seat), decision)
        quoted = [{"explanation": "...", **example} for example in formats]
        earlier = [move for move in earlier if move not in quoted]
    if len(decision.actions) == 1:
        earlier = [move for move in earlier if _action_named(game, decision, move["action"]) in decision.actions]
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
        raise ambiguous(f"Your reply had {len(moves)} moves that are not all the same.")
    form = game.read_move(state, moves[0]) if isinstance(first, str) else first
    for word in stated.broken_actions:
        action = _action_named(game, decision, wording.in_game_terms({"action": word})["action"])
        if action in decision.actions and action != form.action:
            raise NoMove("unparsable", "Your reply had a move, and also a broken one. Give exactly one.")
    if named := retraction(game, decision, wording, form, stated.closing_words):
        raise ambiguous(f'The words after your move name "{named}". Write nothing after the JSON object.')
    later = [pair for extra in stated.afterthoughts for pair in _pairs(wording.in_game_terms(extra))]
    for move in moves:
        # What follows is checked against one of the equal moves, which keeps the time linear.
        pairs, later = _pairs(move) + later, []
        pairs += list(_implied_pairs(form, pairs))
        for action in _other_actions(game, decision, form, pairs):
            raise ambiguous(f"Your reply names both {form.action} and {action}.")
        if not structured:
            for key in _dropped_keys(form, pairs, {**dict(_pairs(move)), "action": form.action}):
                fields = ", ".join(f'"{name}"' for name in _spellings(type(form)))
                raise ambiguous(f'"{key[:40]}" would change your move. {form.action} is read from {fields} alone.')
    if not structured and type(form) is MoveForm and (rival := _rival_action(game, state, decision, moves[0])):
        raise ambiguous(f"Your reply says {form.action}, but has the fields of {rival}.")
    return moves[0]
