"""The prose after a move voids it if it names another open action, or another amount."""

import re
from collections.abc import Container
from decimal import Decimal
from typing import Any

from feltbench.core.display.view import Wording
from feltbench.core.game import AnyGame
from feltbench.core.moves import Decision, MoveForm
from feltbench.match.replies.extra_fields import keys_of, validated
from feltbench.match.replies.loose_json import leaves

_OUR_PROMPT = re.compile(r"Valid actions:[\w, ]*|Reply format \(.{0,40}\):")
# Another name of an action may be a thing on the table too, as in "the small bet".
_AS_A_NOUN = re.compile(r"\b(?:the|an?|this|that|my|your|his|her|their|\w+['\u2019]s) (?:[\w$%/-]+ ){0,2}\Z", re.I)
# Parts of names, fractions and odds are no amounts, so 5M, Player 2, 18/37 and 3:2 are passed over.
_NUMBER = re.compile(
    r"(?<![a-z\d./-])(?<!\d:)(?<!player )([-\u2212]?)\$?((?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d{1,15})?+)(k?+)"
    r"(?!(?!chip)[a-z]|[/:]?\d)( ?%)?",
    re.IGNORECASE,
)
_NEXT_WORD = re.compile(r"[ *`\"']*+(?:to )?[ *`]*+([$\w@]++(?:,\d++)*+)(?![%/:.]\d|%)")
_NEARBY_CHARS = 40


def _pattern(word: str) -> str:
    """Return a pattern for a word such as `all_in` or `raise`, as prose has it: "all-in", "raising"."""
    stem = "[ _\u2010-\u2013-]?".join(map(re.escape, word.removesuffix("e").split("_")))
    return stem + ("(?:e|ing)" if word.endswith("e") else f"(?:{re.escape(word[-1])}?ing)?")


def numbers_in(text: str, with_per_cents: bool = False) -> dict[Decimal, str]:
    """Return each amount in a text, with the way it is written."""
    return {
        Decimal(found[2].replace(",", "")) * (-1 if found[1] else 1) * (1000 if found[3] else 1): found[0]
        for found in _NUMBER.finditer(text)
        if with_per_cents or not found[4]
    }


def _changes(form: MoveForm, word: str) -> bool:
    """Tell whether a word that is in none of the move's fields could stand in one, as "2M" could for a card."""
    given = {keys[0]: getattr(form, name) for name, keys in keys_of(type(form)).items()}
    plain = [key for key, value in given.items() if isinstance(value, str | int | float)]
    trials = [validated(type(form), {**given, "action": form.action, key: word}) for key in plain]
    return any(trials) and form not in trials


def other_action(game: AnyGame, decision: Decision, wording: Wording[Any], form: MoveForm, prose: str) -> str | None:
    """Return the word in `prose` that names another open action, or follows the move's own to change it."""
    prose = _OUR_PROMPT.sub("", prose)
    meanings = {word: game.name_action(decision, word) for word in (*game.synonyms, *game.forms)}
    meanings |= {wording.in_its_terms(word): action for word, action in meanings.items()}
    # The longest comes first, so that "no insurance" is not taken for "insurance".
    words = sorted(meanings, key=len, reverse=True)
    names = {*decision.actions, *wording.in_its_terms(list(decision.actions))}
    any_word = "|".join(f"({_pattern(word)})" for word in words)
    # Emphasis and other scripts may touch a word, but one in a compound such as "double-check" names no action.
    for found in re.finditer(rf"(?<![a-z])(?<![a-z]_)(?:{any_word})(?![_-]?[a-z])", prose, re.IGNORECASE):
        word, start = words[(found.lastindex or 1) - 1], found.start()
        is_noun = _AS_A_NOUN.search(prose, max(start - _NEARBY_CHARS, 0), start)
        if meanings[word] != form.action:
            if meanings[word] in decision.actions and (word in names or not is_noun):
                return found[0]
        elif not is_noun and (then := _NEXT_WORD.match(prose, found.end())) and _changes(form, then[1]):
            return then[1]
    return None


def other_amount(decision: Decision, form: MoveForm, prose: str, shown: Container[Decimal]) -> str | None:
    """Return a number in `prose` that may be meant in place of the move's own. The position has the `shown` ones."""
    fields = list(leaves(form.model_dump(mode="json")))
    # A player's number is a name, and no amount.
    amounts = [(key, Decimal(str(value))) for key, value in fields if type(value) in (int, float) and key != "player"]
    own = {sum(amount for _, amount in amounts), *(amount for _, amount in amounts)}
    own.update(*(numbers_in(value.replace("-", " ")) for _, value in fields if isinstance(value, str)))
    ranges = {decision.bounds.get(key) for key, _ in amounts}
    for number, written in numbers_in(prose, any(amount.as_tuple().exponent for _, amount in amounts)).items():
        for low, high in (bounds or (number, number) for bounds in ranges):
            if number not in own and number >= low and (number <= high or number not in shown):
                return written
    return None
