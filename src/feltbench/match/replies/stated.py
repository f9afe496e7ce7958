"""This module finds the moves that a reply states. It forgives form, but never chooses, completes or corrects."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from feltbench.core.calls import TOOL_CALL, RejectionCause, Reply
from feltbench.core.errors import FeltbenchError
from feltbench.core.moves import Move
from feltbench.core.parsing import read_word
from feltbench.match.replies.loose_json import MAX_NESTING, Found, TooDeep, closing_object, leaves, objects_in
from feltbench.match.replies.thinking import parts_of

MAX_REPLY_CHARS = 1_000_000
WORKING_CHARS = 2_000
"""This much text before an answer counts as the working that led to it."""

_ASIDE = re.compile(
    r"reason|explan|rationale|analysis|thought|think|^not|comment|instead_of|reject|alternat|consider|previous|last"
    r"|opponent|history|valid|legal|available|expected|percent"
)
_PLACEHOLDER = re.compile(r"<[^<>]+>(?:\W<[^<>]+>)*|\.\.\.")
_ACTION_FIELD = re.compile(r"""(?:["'“]action["'”]|\{\s*action)\s*[:=][\s"'“]*([\w -]{0,40})([^{}\n]{0,200})""", re.I)
_JSON_MARKS = re.compile(r"""[{}]|["'],\s*["']""")
_LEFT_OPEN = re.compile(r"(?<!\\)[{\uff5b][^{}\uff5b\uff5d]*+\Z|```json\s*+\Z")


class NoMove(FeltbenchError):
    """The reply holds no move. The message is for the model."""

    def __init__(self, failure: RejectionCause, reason: str) -> None:
        super().__init__(reason)
        self.failure: RejectionCause = failure


class Stated(NamedTuple):
    moves: list[Move]
    """There is at least one. Whether they are all the same is for the game to say."""
    afterthoughts: list[dict[str, Any]]
    """These objects follow the first move and have no action."""
    closing_words: str
    """This is the prose that follows the last move."""
    broken_actions: list[str]
    """These actions are named by broken objects before the last move."""


def without_asides(fields: dict[str, Any]) -> dict[str, Any]:
    """Leave out the fields that only talk about a move, such as "reasoning" and "rejected"."""
    return {key: value for key, value in fields.items() if not _ASIDE.search(read_word(key))}


def moves_within(value: Any) -> Iterator[Move]:
    """Yield the outermost objects that have an action."""
    if isinstance(value, dict) and "action" in value:
        yield value
    elif isinstance(value, dict | list):
        for child in without_asides(value).values() if isinstance(value, dict) else value:
            yield from moves_within(child)


def _said(found: Found) -> list[str]:
    return [str(leaf) for key, leaf in leaves(found.value) if not _ASIDE.search(key)]


def _is_blank_form(found: Found) -> bool:
    """Tell whether an object still has a `<placeholder>`, as the prompt's reply formats do."""
    return any(map(_PLACEHOLDER.fullmatch, _said(found)))


def _prose(text: str, whole: list[Found], start: int, end: int) -> str:
    """Return a span of the text without its whole objects. A blank form that is partly filled in stays, as prose."""
    pieces = []
    for found in (found for found in whole if start <= found.start < end):
        filled_in = _PLACEHOLDER.sub("", " ".join(_said(found))) if _is_blank_form(found) else ""
        is_quoted = "..." in (found.value or {}).values() and not re.search(r"\d", filled_in)
        pieces += [text[start : found.start], "" if is_quoted else filled_in]
        start = found.end
    return " ".join([*pieces, text[start:end]])


def _broken_actions(prose: str) -> list[str]:
    """Return the actions of what was meant as JSON but is not, leaving out forms with a `<placeholder>`."""
    return [action for action, rest in _ACTION_FIELD.findall(prose) if "<" not in rest]


def stated_in(reply: Reply, has_working: bool = False) -> Stated:
    """Return the moves that a reply states, or raise `NoMove` if it states none.

    With `has_working`, a long reply that ends with a move states that move alone, whatever drafts come before it.
    """
    if reply.refusal is not None:
        raise NoMove("refused", "Your reply was a refusal, and held no move.")
    if len(reply.text) > MAX_REPLY_CHARS:
        raise NoMove("unparsable", f"Your reply is over the limit of {MAX_REPLY_CHARS:,} characters.")
    answer, _, ends_in_thought = parts_of(reply.text)
    try:
        last = closing_object(answer) if has_working and not reply.truncated else None
        if last and last.start >= WORKING_CHARS and any(moves_within(last.value)) and not _is_blank_form(last):
            answer = answer[last.start :]
        objects = list(objects_in(answer))
    except TooDeep:
        raise NoMove("unparsable", f"Your reply nests JSON more than {MAX_NESTING} levels deep.") from None
    whole = [found for found in objects if found.value is not None]
    holders = [found for found in whole if any(moves_within(found.value))]
    holders = [found for found in holders if not _is_blank_form(found)] or holders
    # Words that were cut off after an object may have been about to take it back.
    if reply.truncated and (not holders or ends_in_thought or answer[holders[-1].end :].strip("` \t\r\n")):
        raise NoMove("truncated", "Your reply was cut off at the token limit. Be briefer.")
    if not reply.text.strip():
        what = "a tool call. Answer in text" if reply.finish_reason == TOOL_CALL else "empty"
        raise NoMove("empty", f"Your reply was {what}.")
    if not holders or ends_in_thought:
        raise NoMove("unparsable", 'Your reply had no complete, valid JSON object with an "action".')
    before, after = _prose(answer, whole, 0, holders[-1].start), _prose(answer, whole, holders[-1].end, len(answer))
    # An object that broke off may hold this one, as a draft that it quotes or lists.
    around = before.rpartition("\n\n")[2] if after.count("}") <= after.count("{") else before
    is_enclosed = len(whole) < len(objects) and around.count("{") > around.count("}")
    has_another_try = _broken_actions(after) and _JSON_MARKS.search(after)
    if is_enclosed or has_another_try or _LEFT_OPEN.search(after):
        raise NoMove("unparsable", "Your reply had a move, and also a broken or changed one. Give exactly one.")
    for key in (key for found in holders for key in found.repeated if not _ASIDE.search(key)):
        raise NoMove("unparsable", f'Your reply gives "{key[:40]}" twice, with different values.')
    later = [found.value for found in whole if found.start > holders[0].start and found.value]
    moves = [move for found in holders for move in moves_within(found.value)]
    return Stated(moves, [value for value in later if not any(moves_within(value))], after, _broken_actions(before))


def parse_reply(reply: Reply) -> Move:
    """Return a reply's one move where there is no game to read it by, or raise `NoMove`.

    >>> parse_reply(Reply("I would not hit. {'Action': 'stand',}"))
    {'action': 'stand'}
    """
    *others, last = stated_in(reply, has_working=True).moves
    if any(without_asides(other) != without_asides(last) for other in others):
        raise NoMove("unparsable", "Your reply had different moves. Give exactly one.")
    return last
