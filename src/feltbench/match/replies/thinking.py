"""This module tells a model's thinking from its answer, where a server sends both as one text."""

import re
from contextlib import suppress
from typing import NamedTuple

from feltbench.match.replies.loose_json import TooDeep, objects_in

_TAGS = (
    "think",  # DeepSeek, Qwen, GLM, Nemotron, Phi, OLMo and most others
    "thinking",
    "thought",  # EXAONE
    "thoughts",
    "reason",
    "reasoning",
    "reflection",
    "analysis",
    "scratchpad",
    "seed:think",
    "mm:think",
    "longcat_think",
)
# How each family opens its thinking, and how it closes it. Servers often leave the opening out.
_MARKERS = (
    *((rf"<{tag}(?:\s[^<>]{{0,80}})?>", rf"</{tag}\s?>") for tag in _TAGS),
    (r"\[THINK\]", r"\[/THINK\]"),  # Mistral
    ("◁think▷", "◁/think▷"),  # Kimi
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),  # Command
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),  # OpenThinker
    (r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),  # Apertus
    (r"<\|channel>thought", r"<channel\|>"),  # Gemma
    ("<unused94>", "<unused95>"),  # MedGemma
    (r"<\|think(?:ing)?\|>", r"<\|content\|>|<\|/think(?:ing)?\|>"),  # Solar
    (r"<\|im_start\|>think", r"<\|im_start\|>answer"),  # s1
    (r"\A\s*Thinking\.\.\.\n", r"\.\.\.done thinking\."),  # Ollama's command line
    (
        r"<\|channel\|>\s*(?:analysis|commentary)(?:<\|message\|>)?",
        r"<\|channel\|>\s*final(?:<\|message\|>)?",
    ),  # gpt-oss
    (r"\A\s*(?-i:analysis(?=[A-Z{]))", "assistantfinal"),  # gpt-oss, where the server drops its special tokens
    (r"\A\s*Here(?: is|'s) my thought process:", "Here(?: is|'s) my response:"),  # Granite
    (r"\A\s*Here are my reasoning steps:", r"\[BEGIN FINAL RESPONSE\]"),  # Apriel
)
_ANY_MARKER = re.compile("|".join(f"(?:{marker})" for pair in _MARKERS for marker in pair), re.IGNORECASE)
# Its closing is that of any block of code, so it cannot be a marker.
_FENCED_THOUGHT = re.compile(r"\A\s*```(?:think|thinking|thought|reasoning)\n(.*?)\n```(?!\w)", re.DOTALL)
_PATTERNS = [tuple(re.compile(marker, re.IGNORECASE) for marker in pair) for pair in _MARKERS]


class Parts(NamedTuple):
    answer: str
    thinking: str
    ends_in_thought: bool = False


def _is_one_object(text: str) -> bool:
    text = text.strip().removeprefix("```json").strip("`").strip()
    with suppress(TooDeep):
        first = next(objects_in(text), None)
        return first is not None and first.value is not None and (first.start, first.end) == (0, len(text))
    return False


def parts_of(text: str) -> Parts:
    text = _FENCED_THOUGHT.sub(r"<think>\1</think>", text)
    if not _ANY_MARKER.search(text) or _is_one_object(text):
        return Parts(text, "")
    answer: list[str] = []
    thinking: list[str] = []
    at, inside = 0, False
    while found := _ANY_MARKER.search(text, at):
        answer.append(text[at : found.start()])
        closing = next((end for start, end in _PATTERNS if start.match(text, found.start())), None)
        if closing is None:
            thinking += answer
            answer, at = [], found.end()
            continue
        # Only a block's own closing ends it, whatever other markers it mentions.
        end = closing.search(text, found.end())
        thinking.append(text[found.end() : end.start() if end else None])
        at, inside = end.end() if end else len(text), end is None
    answer.append(text[at:])
    return Parts("".join(answer), "\n".join(part.strip() for part in thinking if part.strip()), inside)


def split_thinking(text: str) -> tuple[str, str]:
    """Return the answer and the thinking."""
    return parts_of(text)[:2]
