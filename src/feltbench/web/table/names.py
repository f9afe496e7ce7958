"""The name that a person sits down under must not pass for a bot's or a model's on a leaderboard."""

import re
import unicodedata
from collections.abc import Iterable

from feltbench.core.errors import InputError, brief
from feltbench.core.records import Entrant
from feltbench.players.spec import PlayerSpec, checked_name

_FAMILIES = "claude|opus|sonnet|haiku|gemini|gemma|llama|mistral|mixtral|qwen|grok|kimi|glm|phi|smollm"
_READS_AS_A_PROGRAM = re.compile(
    # Claude and Gemma are people's names too, so a family counts only with a version or a model's own word.
    rf"[:@\u2236\ua789]|^bot\b|^bot_|^(chat)?gpt|deepseek|^o\d|\b({_FAMILIES})[\W_]*(\d|opus|sonnet|haiku|pro\b|flash|large)"
)


def _as_read(name: str) -> str:
    """Case, accents, width and invisible characters do not tell two names apart."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return " ".join("".join(each for each in letters if unicodedata.category(each) not in ("Cf", "Mn")).split())


def person_named(typed: str, others: Iterable[Entrant]) -> PlayerSpec:
    """Raise `InputError` for a name that is written as a program's is, or that one of `others` goes by."""
    name = checked_name(typed.strip() or "human")
    programs = (other for other in others if other.kind != "human")
    taken = {_as_read(text) for other in programs for text in (other.name, other.display_name, other.source) if text}
    if _READS_AS_A_PROGRAM.search(_as_read(name)) or _as_read(name) in taken:
        raise InputError(f"The name {brief(name)} reads as a bot's or a model's. Choose one of your own.")
    return PlayerSpec(name, "human", "human")
