"""A trainer's completion is text, a move or chat messages. This module finds the reply in it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from feltbench.core.calls import Reply
from feltbench.core.errors import InputError, brief
from feltbench.match.replies.stated import NoMove, stated_in
from feltbench.training.seating import ReplyLike, as_reply

Completion: TypeAlias = ReplyLike | Sequence[Mapping[str, Any]]

_TEXT_TYPES = ("text", "output_text")
# These close a reply and say nothing: a full stop, a fence, emphasis, a closing tag, or an end-of-turn token.
_CLOSERS = re.compile(r"(?:[\s.*`$]|</\w{1,20}>|<\|\w{1,20}\|>|<eos>|<end_of_turn>)+\Z")
_LONGEST_CLOSERS = 200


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


def _is_cut_off(text: str) -> bool:
    """Say whether the text goes on after its last move, which may then be a draft in thinking that never ended."""
    bare = text[:-_LONGEST_CLOSERS] + _CLOSERS.sub("", text[-_LONGEST_CLOSERS:])
    try:
        stated_in(Reply(bare, truncated=True))
    except NoMove as error:
        return error.failure == "truncated"
    return False


def reply_in(completion: Completion) -> Reply:
    """Return a completion's reply. Text has no finish reason, so it counts as whole only if it ends with its move."""
    if isinstance(completion, Mapping) and "role" in completion:
        completion = [completion]
    if not isinstance(completion, Sequence):
        return as_reply(completion)
    if isinstance(completion, str):
        text = completion
    elif not all(isinstance(item, Mapping) for item in completion):
        raise InputError(f"A completion is text, a move, or a list of chat messages, not {brief(completion)}.")
    else:
        text = _text_of(completion[-1].get("content") if completion and "role" in completion[-1] else completion)
    return Reply(text, truncated=_is_cut_off(text))
