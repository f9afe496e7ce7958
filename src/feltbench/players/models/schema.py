"""This module writes the JSON schema of a reply, within the rules of every provider's strict mode."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from feltbench.core.display.view import Wording
from feltbench.core.game import AnyGame
from feltbench.core.moves import Decision, MoveForm
from feltbench.match.prompts import EXPLANATION

# Well above real use. Without them a small model can repeat itself inside a string or a list until it is cut off.
MAX_EXPLANATION_CHARS = 600
MAX_FIELD_CHARS = 80
MAX_LIST_ITEMS = 50

_NULL = {"type": "null"}
_PLAIN = [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]
_KEPT = ("type", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems")

Schema = dict[str, Any]


def reply_schema(game: AnyGame, decision: Decision | None, wording: Wording[Any] | None = None) -> Schema:
    """Return one closed object with every field required. It is shared, so do not change it.

    With no `decision`, it is the one schema that serves for all of a game's.
    """
    forms = tuple((action, game.forms[action]) for action in (decision.actions if decision else game.forms))
    bounds = tuple((name, low, high) for name, (low, high) in decision.bounds.items()) if decision else ()
    schema = _reply_schema(forms, bounds)
    return _reworded(schema, wording) if wording and wording.terms else schema


def _reworded(node: Schema, wording: Wording[Any]) -> Schema:
    """The names of actions and fields are put into the wording's terms, and the schema's own keywords are not."""
    if "properties" in node:
        return _closed(
            {wording.in_its_terms(name): _reworded(field, wording) for name, field in node["properties"].items()}
        )
    if "anyOf" in node:
        return {"anyOf": [_reworded(option, wording) for option in node["anyOf"]]}
    if "items" in node:
        return node | {"items": _reworded(node["items"], wording)}
    return node | {"enum": wording.in_its_terms(node["enum"])} if "enum" in node else node


@lru_cache(maxsize=4096)
def _reply_schema(forms: tuple[tuple[str, type[MoveForm]], ...], bounds: tuple[tuple[str, int, int], ...]) -> Schema:
    limits = {name: {"minimum": low, "maximum": high} for name, low, high in bounds}
    whole = [_form_schema(form) for _, form in forms]
    definitions = {name: each for form in whole for name, each in form.get("$defs", {}).items()}
    first: dict[str, Schema] = {
        EXPLANATION: {"type": "string", "maxLength": MAX_EXPLANATION_CHARS},
        "action": {"type": "string", "enum": [action for action, _ in forms]},
    }
    fields = _Strict(definitions, limits).merged(whole)["properties"]
    return _closed(first | {name: field for name, field in fields.items() if name not in first})


@lru_cache(maxsize=1024)
def _form_schema(form: type[MoveForm]) -> Schema:
    return form.model_json_schema()


def _closed(fields: Mapping[str, Schema]) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _any_of(kinds: Iterable[Schema]) -> Schema:
    flat = [option for kind in kinds for option in kind.get("anyOf", [kind])]
    if all(option.keys() == {"type", "enum"} and option["type"] == "string" for option in flat):
        return {"type": "string", "enum": list(dict.fromkeys(word for option in flat for word in option["enum"]))}
    distinct = [option for place, option in enumerate(flat) if option not in flat[:place]]
    distinct.sort(key=lambda option: option == _NULL)
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


class _Strict:
    """It inlines references, and drops the titles and defaults that some providers refuse."""

    def __init__(self, definitions: Schema, limits: Mapping[str, Schema]) -> None:
        self._definitions = definitions
        self._limits = limits

    def _resolved(self, node: Schema) -> Schema:
        return self._definitions[node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    def merged(self, objects: Sequence[Schema]) -> Schema:
        """Return one object with the fields of all of these. Anthropic allows too few unions to keep them apart."""
        variants: dict[str, list[Schema]] = {}
        for each in objects:
            for name, field in each["properties"].items():
                variants.setdefault(name, []).append(self.field(field, name))
        always = {"action"} | set.intersection(*(set(each.get("required", ())) for each in objects))
        return _closed(
            {name: _any_of(kinds if name in always else [*kinds, _NULL]) for name, kinds in variants.items()}
        )

    def field(self, node: Schema, name: str, most_chars: int | None = MAX_FIELD_CHARS) -> Schema:
        node = self._resolved(node)
        if "properties" in node:
            return self.merged([node])
        if options := [self._resolved(option) for option in node.get("anyOf") or node.get("oneOf") or ()]:
            objects = [option for option in options if "properties" in option]
            others = [self.field(option, name, most_chars) for option in options if "properties" not in option]
            return _any_of([self.merged(objects), *others] if objects else others)
        if node.get("type") == "object":
            return self._free_keys(node.get("additionalProperties"))
        strict = {key: node[key] for key in _KEPT if key in node}
        if "const" in node:
            strict["enum"] = [node["const"]]
        if node.get("type") == "array":
            items = node.get("prefixItems") or [node.get("items", {})]
            strict["items"] = _any_of(self.field(item, name, most_chars) for item in items)
            strict.setdefault("maxItems", MAX_LIST_ITEMS)
        elif node.get("type") == "string" and "enum" not in strict and (most := node.get("maxLength", most_chars)):
            strict["maxLength"] = most
        elif node.get("type") in ("integer", "number") and name in self._limits:
            strict = {"type": node["type"], **self._limits[name]}
        return strict or _any_of([*_PLAIN, {"type": "array", "items": _any_of(_PLAIN), "maxItems": MAX_LIST_ITEMS}])

    def _free_keys(self, values: object) -> Schema:
        """No strict mode takes an object with free keys, so it becomes a list of pairs, which the reader turns back.

        A value, such as a range of hands, can be longer than llama.cpp's grammars can count.
        """
        value = self.field(values if isinstance(values, dict) else {}, "", most_chars=None)
        pair = _closed({"key": {"type": "string", "maxLength": MAX_FIELD_CHARS}, "value": value})
        return {"type": "array", "items": pair, "minItems": 1, "maxItems": MAX_LIST_ITEMS}
