"""Finds the moves that a reply states. It forgives form and never content: it does not choose, complete or correct."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from feltbench.core.calls import TOOL_CALL, RejectionCause, Reply
from feltbench.core.errors import FeltbenchError, IllegalMove
from feltbench.core.moves import Move
from feltbench.core.parsing import read_word
from feltbench.match.replies.loose_json import MAX_NESTING, Found, TooDeep, objects_in
from feltbench.match.replies.thinking import parts_of

MAX_REPLY_CHARS = 1_000_000

_COMMENT = re.compile(r"reason|explan|rationale|analysis|thought|thinking|note|comment")
_NOT_CHOSEN = re.compile(rf"instead_of|reject|alternat|consider|^not|previous|last|opponent|history|{_COMMENT.pattern}")
_ACTION_NAMED = re.compile(r"""\baction(["'”]?)\**\s*[:=][\s*"'“`]*([\w -]{0,40})""", re.IGNORECASE)
_ANOTHER_TRY = re.compile(
    r"""[{\uff5b]|["“]action["”]|```json\s*\Z|(?:\A|[.!?\n])[^\w.!?\n]{0,20}(?:(?:no|but|oh|hmm+)\W{1,3})?"""
    r"(?:wait(?=[,.!:…])|actually|instead[,:]|on second thought|correction|"
    r"scratch that|never ?mind|sorry|oops|i meant?\b)",
    re.IGNORECASE,
)
"""What follows a move and begins another, or takes it back."""


class NoMove(FeltbenchError):
    """The reply holds no move. The message is for the model."""

    def __init__(self, failure: RejectionCause, reason: str) -> None:
        super().__init__(reason)
        self.failure: RejectionCause = failure


def ambiguous(problem: str) -> IllegalMove:
    return IllegalMove(f"{problem} Give exactly one move.", "ambiguous")


class Stated(NamedTuple):
    moves: list[Move]
    """At least one. Whether they are all the same is for the game to say."""
    afterthoughts: list[dict[str, Any]]
    """Objects that follow the first move and have no action."""


def _moves_within(value: Any, everywhere: bool = False) -> Iterator[Move]:
    if isinstance(value, dict):
        if "action" in value:
            yield value
        value = [child for key, child in value.items() if everywhere or not _NOT_CHOSEN.search(read_word(key))]
    for child in value if isinstance(value, list) else ():
        yield from _moves_within(child, everywhere)


def _objects(text: str) -> list[Found]:
    try:
        return list(objects_in(text))
    except TooDeep:
        raise NoMove("unparsable", f"Your reply nests JSON more than {MAX_NESTING} levels deep.") from None


def _outside_objects(text: str, whole: list[Found], start: int, end: int) -> str:
    edges = [edge for found in whole if start <= found.start < end for edge in (found.start, found.end)]
    return " ".join(text[left:right] for left, right in zip([start, *edges[1::2]], [*edges[::2], end], strict=True))


def _may_say_otherwise(before: str, after: str, action: str) -> bool:
    """Whether the text around a move, less its whole objects, holds what may be a broken try at another."""
    if _ANOTHER_TRY.search(after):
        return True
    for text, follows in ((before, False), (after, True)):
        for quote, named in _ACTION_NAMED.findall(text):
            differs = not f"{read_word(named)}_".startswith(f"{read_word(action)}_")
            if (quote and follows) or (differs and (quote or follows)):
                return True
    return False


def stated_in(reply: Reply) -> Stated:
    """Or raise `NoMove`."""
    if reply.refusal is not None:
        raise NoMove("refused", "Your reply was a refusal, and held no move.")
    if len(reply.text) > MAX_REPLY_CHARS:
        raise NoMove("unparsable", f"Your reply is over the limit of {MAX_REPLY_CHARS:,} characters.")
    answer, _, ends_in_thought = parts_of(reply.text)
    objects = _objects(answer)
    whole = [found for found in objects if found.value is not None]
    with_moves = [(found, moves) for found in whole if (moves := list(_moves_within(found.value)))]
    # Words that were cut off after an object may have been about to take it back.
    if reply.truncated and (not with_moves or ends_in_thought or answer[with_moves[-1][0].end :].strip("` \t\r\n")):
        raise NoMove("truncated", "Your reply was cut off at the token limit. Be briefer.")
    if not reply.text.strip():
        is_tool_call = reply.finish_reason == TOOL_CALL
        raise NoMove(
            "empty", "Your reply was a tool call. Answer in text." if is_tool_call else "Your reply was empty."
        )
    if not with_moves or ends_in_thought:
        raise NoMove("unparsable", 'Your reply had no complete, valid JSON object with an "action".')
    first, (move, *_) = with_moves[0]
    before, after = (_outside_objects(answer, whole, *span) for span in ((0, first.start), (first.start, len(answer))))
    # An object that broke off may hold this one, as a draft that it quotes or lists.
    is_enclosed = any(found.value is None for found in objects) and before.count("{") > before.count("}")
    if is_enclosed or _may_say_otherwise(before, after, str(move["action"])):
        raise NoMove("unparsable", "Your reply had a move, and also a broken or changed one. Give exactly one.")
    for key in (key for found, _ in with_moves for key in found.repeated if not _COMMENT.search(key)):
        raise NoMove("unparsable", f'Your reply gives "{key[:40]}" twice, with different values.')
    holders = {found.start for found, _ in with_moves}
    later = [found.value for found in whole if found.start > first.start and found.start not in holders and found.value]
    return Stated([move for _, moves in with_moves for move in moves], later)


def parse_reply(reply: Reply) -> Move:
    """A reply's one move, where there is no game to read it by; or raise `NoMove`.

    >>> parse_reply(Reply("I would not hit. {'Action': 'stand',}"))
    {'action': 'stand'}
    """
    moves = stated_in(reply).moves
    first, *others = ({key: value for key, value in move.items() if not _COMMENT.search(key)} for move in moves)
    if any(other != first for other in others):
        raise NoMove("unparsable", "Your reply had different moves. Give exactly one.")
    return moves[-1]


def ever_stated(text: str) -> Iterator[Move]:
    """Every move anywhere in the text, thinking too. An earlier reader can have taken no other."""
    for part in (text, *re.split(r"(?i)</?think(?:ing)?>", text)):
        try:
            for found in objects_in(part):
                yield from _moves_within(found.value, everywhere=True)
        except TooDeep:
            continue
