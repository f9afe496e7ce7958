"""A trainer's completion is text, a move or chat messages. This module finds the reply in it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from feltbench.core.calls import Reply
from feltbench.core.errors import InputError, brief
from feltbench.match.replies.stated import MAX_REPLY_CHARS, NoMove, stated_in
from feltbench.match.replies.thinking import parts_of
from feltbench.training.seating import ReplyLike, as_reply

Completion: TypeAlias = ReplyLike | Sequence[Mapping[str, Any]]

_TEXT_TYPES = ("text", "output_text")
# A trainer may leave a tokenizer's end-of-turn and padding tokens in the text.
_SPECIAL_TOKENS = re.compile(r"(?:\s*+<(?:[|\uff5c]?\w[\w\u2581]{0,30}[|\uff5c]|/s|eos|pad|end_of_turn)>)++|\s++")
# These close a reply and say nothing: a full stop, a fence, emphasis, a bracket or a closing tag.
_CLOSERS = re.compile(r"[\s.!*`$}\])\\]|</\w{1,20}>")


def _text_of(content: Any) -> str:
    """Return what a message says. Reasoning and any other part that is not plain text is left out."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, Mapping):
        is_said = content.get("type", "text") in _TEXT_TYPES and not content.get("thought")
        return _text_of(content.get("text")) if is_said else ""
    if not isinstance(content, Sequence):
        raise InputError(f"A message's content is text or a list of parts, not {brief(content)}.")
    return "".join(map(_text_of, content))


def _ends_with_move(answer: str) -> bool:
    try:
        stated = stated_in(Reply(answer), has_working=True)
    except NoMove:
        return False
    return not stated.afterthoughts and not _CLOSERS.sub("", stated.closing_words)


def _whole_reply(text: str) -> Reply:
    """Text that goes on after its last move counts as cut off, since that may be a draft in unfinished thinking."""
    if len(text) > MAX_REPLY_CHARS:
        return Reply(text)
    parts = parts_of(text)
    answer = _SPECIAL_TOKENS.sub(lambda run: "" if run.end() == len(run.string) else run[0], parts.answer.rstrip())
    return Reply(answer) if not parts.ends_in_thought and _ends_with_move(answer) else Reply("", truncated=True)


def reply_in(completion: Completion) -> Reply:
    """Return a completion's reply. Text has no finish reason, so it counts as whole only if it ends with its move."""
    if isinstance(completion, str):
        return _whole_reply(completion)
    if isinstance(completion, Mapping) and "action" not in completion and {"role", "type"} & completion.keys():
        completion = [completion]
    if not isinstance(completion, Sequence):
        return as_reply(completion)
    if not all(isinstance(item, Mapping) for item in completion):
        raise InputError(f"A completion is text, a move, or a list of chat messages, not {brief(completion)}.")
    if not any("role" in item for item in completion):
        return _whole_reply(_text_of(completion))
    # A conversation that ends with a tool's result, or with more thinking, stopped before its answer.
    last: Any = completion[-1]
    return _whole_reply(_text_of(last.get("content")) if last.get("role") == "assistant" else "")
