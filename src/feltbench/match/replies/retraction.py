"""The prose after a move voids it if it names another open action, or another amount."""

import re
from decimal import Decimal
from typing import Any

from feltbench.core.display.view import Wording
from feltbench.core.game import AnyGame
from feltbench.core.moves import Decision, MoveForm
from feltbench.match.replies.loose_json import leaves

_OUR_LISTING = re.compile(r"Valid actions:[\w, ]*")
# Another name of an action may be a thing on the table too, as in "the small bet".
_AS_A_NOUN = re.compile(
    r"\b(?:the|an?|this|that|my|your|his|her|their|\w+['\u2019]s) (?:[\w$%/-]+ ){0,2}\Z", re.IGNORECASE
)
# Parts of names, fractions and odds are no amounts, so 5M, 18/37 and 3:2 are passed over.
_NUMBER = re.compile(
    r"(?<![a-z\d./-])(?<!\d:)([-\u2212]?)\$?((?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d{1,15})?+)(k?+)"
    r"(?!(?!chip)[a-z]|[/:]?\d)( ?%)?",
    re.IGNORECASE,
)
_NEARBY_CHARS = 40


def _pattern(word: str) -> str:
    """Return a pattern for a word such as `all_in` or `raise`, as prose has it: "all-in", "raising"."""
    stem = "[ _-]?".join(map(re.escape, word.removesuffix("e").split("_")))
    return stem + ("(?:e|ing)" if word.endswith("e") else f"(?:{re.escape(word[-1])}?ing)?")


def _amounts(form: MoveForm) -> dict[Decimal, str]:
    """Return each number in a move, with its field's name. A player's number is a name, and no amount."""
    numbers = ((key, value) for key, value in leaves(form.model_dump(mode="json")) if type(value) in (int, float))
    return {Decimal(str(value)): key for key, value in numbers if key != "player"}


def retraction(game: AnyGame, decision: Decision, wording: Wording[Any], form: MoveForm, prose: str) -> str | None:
    """Return the word or the number in `prose` that names another move than `form`, if there is one."""
    prose = _OUR_LISTING.sub("", prose)
    if not prose.strip("` \t\r\n"):
        return None
    meanings = {word: game.name_action(decision, word) for word in (*game.synonyms, *game.forms)}
    meanings |= {wording.in_its_terms(word): action for word, action in meanings.items()}
    # The longest comes first, so that "no insurance" is not taken for "insurance".
    words = sorted(meanings, key=len, reverse=True)
    names = {*decision.actions, *wording.in_its_terms(list(decision.actions))}
    restated_at: set[int] = set()
    any_word = "|".join(f"({_pattern(word)})" for word in words)
    # Emphasis and other scripts may touch a word, but one in a compound such as "double-check" names no action.
    for found in re.finditer(rf"(?<![a-z])(?<![a-z]_)(?:{any_word})(?![_-]?[a-z])", prose, re.IGNORECASE):
        word, start = words[(found.lastindex or 1) - 1], found.start()
        is_noun = _AS_A_NOUN.search(prose, max(start - _NEARBY_CHARS, 0), start)
        if meanings[word] == form.action and not is_noun:
            restated_at.update(range(found.end(), found.end() + len(" to **")))
        elif meanings[word] in decision.actions and meanings[word] != form.action and (word in names or not is_noun):
            return found[0]
    amounts = _amounts(form)
    ranges = [decision.bounds.get(key) for key in set(amounts.values())]
    is_decimal = any(amount.as_tuple().exponent for amount in amounts)
    for found in _NUMBER.finditer(prose) if amounts else ():
        sign, digits, thousands, per_cent = found.groups()
        number = Decimal(digits.replace(",", "")) * (-1 if sign else 1) * (1000 if thousands else 1)
        could_be_played = any(bounds is None or bounds[0] <= number <= bounds[1] for bounds in ranges)
        if number not in amounts and (is_decimal or not per_cent) and (could_be_played or found.start() in restated_at):
            return found[0]
    return None
