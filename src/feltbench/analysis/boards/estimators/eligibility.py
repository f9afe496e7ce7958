"""These rules say why a player's evidence cannot earn it a rank. Missing evidence must never pay."""

from collections.abc import Mapping

from feltbench.analysis.boards.completion import Completion
from feltbench.core.display.words import Words

MAX_FALLBACK_RATE = 0.10

# A kind of decision that came up less often is counted as if this often, so that one slip in it decides nothing.
_FEWEST_DECISIONS = 30


def why_incomplete(done: Completion, words: Words) -> str | None:
    """Say which of a player's matches are missing, since those may be the very ones that it would do worst in."""
    if done.withdrawn:
        return (
            f"{done.withdrawn:,} of its {words.count(done.planned + done.withdrawn)} {_were(done.withdrawn)} withdrawn"
        )
    if done.owed:
        return f"it has {words.finished} {done.finished:,} of its {words.count(done.planned)} so far"
    if done.gaps:
        return f"its {words.matches} have gaps, since the run lacks some that come before others that it holds"
    if done.ungradable:
        return f"the grader fails on {done.ungradable:,} of its {words.count(done.finished)}"
    return None


def _were(number: int) -> str:
    return "was" if number == 1 else "were"


def why_too_many_fallbacks(by_kind: Mapping[str, tuple[int, int]]) -> str | None:
    """Judge each kind of decision apart as well, so that easy decisions cannot hide a failure at hard ones."""
    fallbacks, decisions = (sum(counts[place] for counts in by_kind.values()) for place in (0, 1))
    if fallbacks > MAX_FALLBACK_RATE * decisions:
        return f"over {MAX_FALLBACK_RATE:.0%} of its moves were fallbacks ({fallbacks:,} of {decisions:,})"
    for kind, (failed, made) in by_kind.items():
        if failed > MAX_FALLBACK_RATE * max(made, min(_FEWEST_DECISIONS, decisions / 2)):
            return f"over {MAX_FALLBACK_RATE:.0%} of its “{kind}” moves were fallbacks ({failed:,} of {made:,})"
    return None
