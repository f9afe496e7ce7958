import pytest

from feltbench.players.models import is_reasoning, reply_limit
from feltbench.players.spec import parse_player

THINK = """o3 o4-mini gpt-5-mini gpt-6.1-sol openai/gpt-oss-120b deepseek-reasoner DeepSeek-R1 deepseek-v4-pro QwQ-32B
Qwen/Qwen3-32B kimi-k2-thinking kimi-k3 glm-4.7 MiniMax-M2 grok-4-0709 gemini-2.5-pro claude-opus-5-5"""
ANSWER = """smol gpt-4o gpt-4.1-mini gpt-5-chat-latest llama3.2:latest deepseek-chat Qwen3-235B-A22B-Instruct-2507
kimi-k2-0905 grok-4-fast-non-reasoning gemini-2.5-flash-lite claude-haiku-4-5 claude-3-5-haiku command-r7b olmo3"""


def test_a_name_tells_whether_a_model_thinks():
    names = [*THINK.split(), *ANSWER.split()]
    assert [name for name in names if is_reasoning(parse_player(f"{name}@http://127.0.0.1:1/v1"))] == THINK.split()


@pytest.mark.parametrize(
    ("name", "settings", "thinks", "limit"),
    [
        ("openai:gpt-4o", {}, False, 64_000),
        ("openai:gpt-4o", {"reasoning": True}, True, 64_000),
        ("openai:o3", {"reasoning": False, "reasoning_effort": "high"}, False, 64_000),
        ("openai:o3", {"reasoning_effort": "none"}, True, 64_000),
        ("openai:gpt-5.2", {"reasoning_effort": "none"}, False, 64_000),
        ("openai:o3", {"max_tokens": 500}, True, 500),
        ("anthropic:claude-opus-5-5", {"reasoning_effort": "max"}, True, 128_000),
        ("mistral:mistral-large-4", {}, True, 64_000),
        ("ollama:unheard-of", {}, False, 64_000),
        ("declared", {}, True, 64_000),
        ("aliased", {}, True, 64_000),
        ("4o", {}, False, 64_000),
    ],
)
def test_settings_come_first_and_then_what_a_library_knows(llm_models, name, settings, thinks, limit):
    server = {"api_base": "http://127.0.0.1:1/v1"}
    llm_models(
        {"model_id": "declared", "model_name": "x", "reasoning": True, **server},
        {"model_id": "aliased", "model_name": "deepseek-r1", **server},
    )
    player = parse_player(name, settings)
    assert (is_reasoning(player), reply_limit(player)) == (thinks, limit)
