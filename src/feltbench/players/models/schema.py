"""The JSON schema of a reply, for players with `structured` on."""

from collections.abc import Iterable, Mapping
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
_KEPT = ("type", "enum", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minItems", "maxItems")

Schema = dict[str, Any]


def reply_schema(game: AnyGame, decision: Decision | None, wording: Wording[Any] | None = None) -> Schema:
    """One closed object with every field required, as OpenAI's strict mode asks. It is shared: do not change it.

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
    variants: dict[str, list[Schema]] = {}
    for form in whole:
        for name, field in form["properties"].items():
            variants.setdefault(name, []).append(_strict(field, form.get("$defs", {}), limits, name))
    fields: dict[str, Schema] = {
        EXPLANATION: {"type": "string", "maxLength": MAX_EXPLANATION_CHARS},
        "action": {"type": "string", "enum": [action for action, _ in forms]},
    }
    for name, kinds in variants.items():
        always = all(name in form.get("required", ()) for form in whole)
        fields.setdefault(name, _any_of(kinds if always else [*kinds, _NULL]))
    return _closed(fields)


@lru_cache(maxsize=1024)
def _form_schema(form: type[MoveForm]) -> Schema:
    return form.model_json_schema()


def _closed(fields: Mapping[str, Schema]) -> Schema:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _any_of(kinds: Iterable[Schema]) -> Schema:
    flat = [option for kind in kinds for option in kind.get("anyOf", [kind])]
    distinct = [option for place, option in enumerate(flat) if option not in flat[:place]]
    distinct.sort(key=lambda option: option == _NULL)
    return distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _strict(node: Schema, definitions: Schema, limits: Mapping[str, Schema], name: str) -> Schema:
    """A field's schema with references inlined, and without the titles and defaults that some providers refuse."""
    if "$ref" in node:
        return _strict(definitions[node["$ref"].rpartition("/")[2]], definitions, limits, name)
    if options := node.get("anyOf") or node.get("oneOf"):
        return _any_of(_strict(option, definitions, limits, name) for option in options)
    if "properties" in node:
        fields = {key: _strict(field, definitions, limits, key) for key, field in node["properties"].items()}
        required = node.get("required", ())
        return _closed({key: field if key in required else _any_of([field, _NULL]) for key, field in fields.items()})
    strict = {key: node[key] for key in _KEPT if key in node}
    if "const" in node:
        strict["enum"] = [node["const"]]
    if node.get("type") == "array":
        items = node.get("prefixItems") or [node.get("items", {})]
        strict["items"] = _any_of(_strict(item, definitions, limits, name) for item in items)
        strict.setdefault("maxItems", MAX_LIST_ITEMS)
    elif node.get("type") == "string" and "enum" not in strict:
        strict["maxLength"] = node.get("maxLength", MAX_FIELD_CHARS)
    elif node.get("type") in ("integer", "number") and name in limits:
        strict = {"type": node["type"], **limits[name]}
    return strict
