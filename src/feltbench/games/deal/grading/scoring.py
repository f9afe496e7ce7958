"""A match is scored as each seat's share of the win, with and without the luck of the cards."""

from collections.abc import Mapping

from feltbench.core import Appraisal, MatchRecord, MatchScore, Metric, Scale, Scoring, SeatScore, Stat
from feltbench.games.deal.grading.luck import luck

METRIC = Metric(
    name="rating",
    score=Scale("rating (Elo scale)", bounds=(0, 3000), format="{:.0f}"),
    raw=Scale("share of games won", bounds=(0, 1), format="{:.1%}", shocks=(1, 1)),
    method=(
        "Every seed is played in every seat rotation. A game is one win, shared equally if it is drawn. "
        "The luck of each card dealt or drawn is taken out: the chance of winning with that card, less the mean over "
        "the draw pile, by a fitted value function. That term has mean zero however anyone plays. "
        "Ratings are Bradley-Terry strengths on the Elo scale, fitted to the adjusted shares of all games at once. "
        "Apart from the rating, each decision of a model or a person is graded by its chance to win in rollouts, from "
        "what the seat could see. The chance given up is summed over a game, so it can pass 100%, and is no win rate."
    ),
    stats=(
        Stat("turns_to_win", "turns to win", "winning_turns", "wins", "{:.1f}", headline=True),
        Stat("chance_given_up", "chance given up per game", "chance_given_up", "graded_games", headline=True),
        Stat("mistakes", "mistakes per game", "mistakes", "graded_games", "{:.1f}"),
        Stat("draws", "drawn games", "draws", "games"),
        Stat("skipped_turns", "skipped turns", "skipped_turns", "turns", headline=True),
        Stat("first_seat_wins", "won from the first seat", "first_seat_share", "first_seat_games"),
        Stat("later_seat_wins", "won from a later seat", "later_seat_share", "later_seat_games"),
    ),
    rating=True,
    anchor="bot:house",
    margin=25,
    grades=Scale("chance to win", (0, 1), "{:.1%}"),
)


def _tallies(record: MatchRecord, seat: int) -> dict[str, float]:
    assert record.result is not None
    winner, seats = record.result.data["winner"], len(record.result.payoffs)
    turns = len(range(seat, record.result.data["turns"], seats))
    place = "later_seat" if seat else "first_seat"
    return {
        "games": 1,
        "wins": int(winner == seat),
        "draws": int(winner is None),
        "turns": turns,
        "winning_turns": turns if winner == seat else 0,
        "skipped_turns": sum(bool(step.fallback) for step in record.steps if step.seat == seat and step.kind == "play"),
        f"{place}_games": 1,
        f"{place}_share": record.result.payoffs[seat],
    }


class DealScoring(Scoring):
    def score(self, record: MatchRecord) -> MatchScore:
        assert record.result is not None
        shares = record.result.payoffs
        gifts = luck(record.events(), len(shares))
        return MatchScore(
            tuple(SeatScore(share - gifts[seat], share, 1, _tallies(record, seat)) for seat, share in enumerate(shares))
        )

    def review_tallies(self, record: MatchRecord, seat: int, appraisals: Mapping[int, Appraisal]) -> dict[str, float]:
        made = [(appraisal, record.steps[number].fallback) for number, appraisal in appraisals.items()]
        return {
            "graded_games": 1,
            # A loss is summed before it is held at zero, so that the sum has no bias.
            "chance_given_up": round(sum(appraisal.charge(fallback) for appraisal, fallback in made), 4),
            "mistakes": sum(appraisal.grade(fallback).is_mistake for appraisal, fallback in made),
        }
