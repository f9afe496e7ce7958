import json

import pytest

from feltbench.core import Decision
from feltbench.core.calls import Reply
from feltbench.core.registry import load_game
from feltbench.match.replies.meaning import move_meant
from feltbench.match.selfplay import play_bots
from feltbench.players.models import reply_schema
from tests.support.routes import QUICK_AND_SLOW_ROUTES, ask, player_at
from tests.support.whole_answers import ANSWERS, WholeAnswers

STRICT_KEYWORDS = {
    *("type", "enum", "anyOf", "properties", "required", "additionalProperties", "items"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "maxLength", "minItems", "maxItems"),
}
TYPES = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "number": float,
    "boolean": bool,
    "null": type(None),
}


def nodes(schema):
    yield schema
    for child in [
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ]:
        yield from nodes(child)


def assert_strict(schema):
    for node in nodes(schema):
        assert node.keys() <= STRICT_KEYWORDS
        assert "type" in node or "anyOf" in node
        if node.get("type") == "object":
            assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
    # Anthropic allows no more unions than this.
    assert sum("anyOf" in node for node in nodes(schema)) <= 16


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
        assert_strict(schema)


def test_a_field_is_bounded_and_is_nullable_unless_every_action_needs_it():
    game = load_game("blackjack")

    def amount(*actions):
        return reply_schema(game, Decision(0, "bet", actions, {"amount": (5, 80)}))["properties"].get("amount")

    bounded = {"type": "integer", "minimum": 5, "maximum": 80}
    assert amount("bet") == bounded
    assert amount("stand", "bet") == {"anyOf": [bounded, {"type": "null"}]}
    assert amount("stand") is None


def as_pairs(value):
    return [{"key": key, "value": as_pairs(item)} for key, item in value.items()] if isinstance(value, dict) else value


STRICT_ANSWERS = {
    "strategy": {"decisions": as_pairs(ANSWERS["strategy"]["decisions"])},
    "plan": {"moves": [{"card": None, **move} for move in ANSWERS["plan"]["moves"]]},
    "estimate": {"edge": -1.25},
}


@pytest.mark.parametrize("kind", ANSWERS)
def test_a_whole_answer_fits_a_strict_schema_and_is_read_back(kind):
    game, written = WholeAnswers(), {"explanation": "...", "action": kind, **STRICT_ANSWERS[kind]}
    schema = reply_schema(game, game.pending(kind))
    assert_strict(schema)
    assert allows(schema, written)
    for reply in (written, ANSWERS[kind]):
        move = move_meant(game, kind, Reply(json.dumps(reply)), game.view, structured=True)
        assert game.read_move(kind, move).model_dump() == ANSWERS[kind]


@pytest.mark.parametrize("route", QUICK_AND_SLOW_ROUTES)
def test_every_library_sends_the_schema_of_whole_answers_with_all_of_its_fields(server, route):
    ask(player_at(server.url, route, structured=True), schema=reply_schema(WholeAnswers(), None))
    sent = json.dumps(server.calls[0].body)
    assert all(f'"{word}"' in sent for word in ("decisions", "key", "value", "moves", "card", "end_turn", "number"))
