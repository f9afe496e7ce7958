"""A function, a command or an answer sheet can give its reply together with its tokens and cost."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from feltbench.core.calls import Reply, Usage
from feltbench.core.options import Options
from feltbench.match.replies.thinking import split_thinking

_MOST_TOKENS = 10**9


class _Spent(Options):
    input_tokens: int | None = Field(None, ge=0, le=_MOST_TOKENS)
    output_tokens: int | None = Field(None, ge=0, le=_MOST_TOKENS)
    cost_usd: float | None = Field(None, ge=0)


def is_report(answer: object) -> bool:
    """Return whether this is a reply wrapped with its costs. A move has an action, and a report has none."""
    return isinstance(answer, Mapping) and "reply" in answer and "action" not in answer


def plain_reply(answer: object) -> Reply:
    """Return the reply for some text, or for a move, which is written as JSON."""
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False, default=str)
    # JSON can spell half a character, which could be neither stored nor sent back in a retry.
    text = text.encode(errors="replace").decode()
    return Reply(text, split_thinking(text)[1])


def reported_reply(report: Mapping[str, Any]) -> Reply:
    """Read `reply`, with `input_tokens`, `output_tokens` and `cost_usd` if given. A bad figure raises `InputError`."""
    spent = _Spent.read({name: report.get(name) for name in _Spent.model_fields}, "figure")
    counts = (spent.input_tokens, spent.output_tokens)
    usage = None if counts == (None, None) else Usage(spent.input_tokens or 0, spent.output_tokens or 0)
    said = plain_reply(report["reply"] or "")
    return Reply(said.text, said.thinking, usage=usage, billed_usd=spent.cost_usd)
