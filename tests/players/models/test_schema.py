import pytest

from feltbench.core import Decision
from feltbench.core.registry import load_game
from feltbench.match.selfplay import play_bots
from feltbench.players.models import reply_schema

STRICT_KEYWORDS = {
    *("type", "enum", "anyOf", "properties", "required", "additionalProperties", "items"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "maxLength", "minItems", "maxItems"),
}
TYPES = {"object": dict, "array": list, "string": str, "integer": int, "boolean": bool, "null": type(None)}


def nodes(schema):
    yield schema
    for child in [
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ]:
        yield from nodes(child)


def allows(schema, value):
    """A field that a move leaves out counts as null."""
    if "anyOf" in schema:
        return any(allows(option, value) for option in schema["anyOf"])
    if not isinstance(value, TYPES[schema["type"]]) or value not in schema.get("enum", [value]):
        return False
    if isinstance(value, dict):
        fields = schema["properties"]
        return value.keys() <= fields.keys() and all(allows(fields[name], value.get(name)) for name in fields)
    if isinstance(value, list):
        return len(value) <= schema["maxItems"] and all(allows(schema["items"], item) for item in value)
    if isinstance(value, str):
        return len(value) <= schema.get("maxLength", len(value))
    return value is None or schema.get("minimum", value) <= value <= schema.get("maximum", value)


@pytest.mark.parametrize("name", ["blackjack", "roulette", "holdem", "deal"])
def test_every_schema_is_strict_and_allows_the_moves_that_are_played(name):
    game = load_game(name)
    decisions = []
    match = play_bots(game, "schema", ["random"] * game.seats, lambda _, decision: decisions.append(decision))
    for decision, step in zip(decisions, match.steps, strict=True):
        schema = reply_schema(game, decision)
        assert list(schema["properties"])[:2] == ["explanation", "action"]
        assert schema["properties"]["action"]["enum"] == list(decision.actions)
        assert allows(schema, {"explanation": "...", **step.move}), step.move
        for node in nodes(schema):
            assert node.keys() <= STRICT_KEYWORDS
            assert "type" in node or "anyOf" in node
            if node.get("type") == "object":
                assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)


def test_a_field_is_bounded_and_is_nullable_unless_every_action_needs_it():
    game = load_game("blackjack")

    def amount(*actions):
        return reply_schema(game, Decision(0, "bet", actions, {"amount": (5, 80)}))["properties"].get("amount")

    bounded = {"type": "integer", "minimum": 5, "maximum": 80}
    assert amount("bet") == bounded
    assert amount("stand", "bet") == {"anyOf": [bounded, {"type": "null"}]}
    assert amount("stand") is None
