"""A field that the game does not read is forgiven, unless it could be meant to change the move."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeAlias

from pydantic import AliasChoices, BaseModel, ValidationError

from feltbench.core.errors import IllegalMove
from feltbench.core.parsing import read_word
from feltbench.match.replies.stated import without_asides

Pairs: TypeAlias = list[tuple[str, Any]]

_MOST_FIELDS = 100
# Besides a field's own names, a key with one of these words may be meant as it.
_NEAR_WORDS = {
    "amount": "bet wager stake size sizing total by unit chip dollar usd",
    "value": "number pocket",
    "set": "as destination",
    "double": "doubled multiplier",
}


@cache
def keys_of(model: type[BaseModel]) -> dict[str, list[str]]:
    """Return the keys from which each field but the action is read."""
    aliases = {name: field.validation_alias or name for name, field in model.model_fields.items() if name != "action"}
    return {name: [*map(str, by.choices if isinstance(by, AliasChoices) else [by])] for name, by in aliases.items()}


def keys_read(*models: type[BaseModel]) -> set[str]:
    return {key for model in models for keys in keys_of(model).values() for key in keys} | {"action"}


def pairs_of(given: Mapping[str, Any]) -> Pairs:
    return [(read_word(str(key)), value) for key, value in given.items() if value is not None]


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"[a-z]+|\d+", text.lower())} - {"the"}


def validated(model: type[BaseModel], fields: Mapping[str, Any]) -> BaseModel | None:
    with suppress(ValidationError, IllegalMove):
        return model.model_validate(fields)
    return None


def _implied(model: type[BaseModel], pairs: Pairs) -> Iterator[tuple[str, Any]]:
    """Yield the fields that are given indirectly, as in `"params": {"amount": 5}` or `"with": "double_rent"`."""
    own = keys_read(model)
    for value in (value for key, value in pairs if key not in own):
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                yield from (pair for pair in pairs_of(item) if pair[0] in own - {"action"})
            elif isinstance(item, str) and "_" in read_word(item) and read_word(item) in own:
                yield read_word(item), True


def dropped_keys(
    read: BaseModel, given: dict[str, Any], pairs: Pairs, is_figure: Callable[[str, Any], bool]
) -> Iterator[str]:
    """Yield the keys among `pairs` that say otherwise than what was `read` from `given`.

    `is_figure` tells whether a value for an amount only describes the table, as that of `"pot_size"` may.
    """
    if len(given) > _MOST_FIELDS:
        raise IllegalMove(f"Your move has over {_MOST_FIELDS} fields.", "malformed")
    model, action = type(read), _words(getattr(read, "action", ""))
    pairs = [(key, value) for key, value in pairs if key in keys_read(model) or without_asides({key: value})]
    pairs += _implied(model, pairs)
    for name, keys in keys_of(model).items():
        rest, entries = {key: value for key, value in given.items() if key not in keys}, getattr(read, name)
        if isinstance(entries, list) and entries and isinstance(entries[0], BaseModel):
            listed = given.get(keys[0], given)
            for entry, written in zip(entries, listed if isinstance(listed, list) else [listed], strict=False):
                yield from dropped_keys(entry, dict(pairs_of(written)), pairs_of(written), is_figure)
            # A lone entry may also stand among the move's own fields.
            if validated(model, rest) not in (None, read):
                yield name
            continue
        own = _words(" ".join(keys))
        near = own.union(*(_words(_NEAR_WORDS.get(word, "")) for word in own))
        # The action's own name says little, as in `rent_amount`, but beside an amount it is one: `raise_by`.
        near -= set() if "amount" in near else action
        for key, value in pairs:
            if key in keys or (value and _words(key) & near and not _words(str(value)) <= near | action):
                trial = validated(model, {**{other: rest[other] for other in rest if other != key}, keys[0]: value})
                if trial is None:
                    is_harmless = not _words(key) <= own | {"unit"}
                else:
                    is_loose = not _words(key) <= near | action
                    is_harmless = trial == read or (is_loose and is_figure(name, getattr(trial, name)))
                if not is_harmless:
                    yield key
