"""A budget that cannot cover every line's worst case at once splits an exam into rounds, which may take a day each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from feltbench.analysis.formatting import plural


class Lines(NamedTuple):
    """These are one player's questions at one game. Each reserves `worst_usd`, and is expected to cost `likely_usd`."""

    number: int
    worst_usd: float
    likely_usd: float
    usual_worst_usd: float
    """A small budget lowers the default reply limit. This is what each reserves under a budget that does not."""


@dataclass(frozen=True, slots=True)
class BatchRounds:
    """This says how many batches in a row a whole exam is likely to take, not counting retries."""

    rounds: int
    questions_left: int
    """The budget is likely to run out with this many questions still unasked."""
    one_round_budget_usd: float
    """A budget of this much lets every question go in the first round."""

    def __str__(self) -> str:
        budget = f"--budget {self.one_round_budget_usd:.2f}"
        if self.rounds <= 1 and not self.questions_left:
            return f"In batches, this takes 1 round of up to a day, with no budget or with at least {budget}."
        left = f", and then pauses with about {plural(self.questions_left, 'question')} left" * bool(
            self.questions_left
        )
        return (
            f"In batches, this takes about {plural(self.rounds, 'round')} of up to a day each{left}, because each "
            f"question reserves the cost of its longest possible reply. {budget} makes it one round, at the same cost."
        )


def batch_rounds(lines: Sequence[Lines], budget: float | None, spent: float) -> BatchRounds | None:
    """Return None if there is nothing to submit. `spent` is what the run has already used of its budget."""
    if not (left := sum(each.number for each in lines)):
        return None
    # Games and players take turns, so each round has about the same mix of lines.
    worst = sum(each.number * each.worst_usd for each in lines) / left
    likely = sum(each.number * each.likely_usd for each in lines) / left
    enough = math.ceil((spent + sum(each.number * each.usual_worst_usd for each in lines)) * 100) / 100
    if budget is None or budget >= enough or not worst:
        return BatchRounds(1, 0, enough)
    rounds, room = 0, budget - spent
    while left and (fitting := min(left, int(room / worst))) > 0:
        rounds, left, room = rounds + 1, left - fitting, room - fitting * likely
    return BatchRounds(rounds, left, enough)
