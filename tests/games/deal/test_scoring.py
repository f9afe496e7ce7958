"""Shares of the win, the tallies, and the luck term."""

from collections import Counter
from dataclasses import replace
from statistics import fmean, stdev

import pytest

from feltbench.core import Event
from feltbench.core.registry import load_game
from feltbench.games.deal.engine.cards import DECK
from feltbench.games.deal.grading import luck as luck_module
from feltbench.games.deal.grading.luck import luck
from feltbench.match.selfplay import play_bots

GAME = load_game("deal")


def test_the_winner_gets_the_whole_share_and_its_turns_are_counted():
    record = play_bots(GAME, "scoring", ["random", "greedy"])
    own_turns = sum(event.kind == "turn" and event.data["seat"] == 1 for event in record.events())
    loser, winner = GAME.scoring.score(record).seats
    assert (loser.raw, winner.raw) == (0, 1)
    assert (winner.tallies["wins"], winner.tallies["winning_turns"]) == (1, own_turns)
    assert (loser.tallies["winning_turns"], loser.tallies["first_seat_games"]) == (0, 1)
    assert (winner.tallies["later_seat_games"], winner.tallies["later_seat_share"]) == (1, 1)
    named = {name for stat in GAME.scoring.metric.stats for name in (stat.of, stat.per)}
    assert named == {*loser.tallies, *winner.tallies, "graded_games", "chance_given_up", "mistakes"}


def test_a_draw_is_shared_and_counted():
    game = load_game("deal", {"seats": 4, "max_turns": 5})
    seats = game.scoring.score(play_bots(game, "scoring", ["greedy"] * 4)).seats
    assert [(seat.raw, seat.tallies["draws"]) for seat in seats] == [(0.25, 1)] * 4
    assert [seat.tallies["turns"] for seat in seats] == [2, 1, 1, 1]
    assert sum(seat.score for seat in seats) == pytest.approx(1)


def test_only_a_fallback_on_a_play_is_a_skipped_turn():
    record = play_bots(GAME, "scoring", ["random", "greedy"])
    own = [step for step in record.steps if step.seat == 0]
    ended = [step.number for step in own if step.move["action"] == "end_turn"]
    others = [step.number for step in own if step.kind != "play"]
    steps = [replace(step, fallback=step.number in ended + others) for step in record.steps]
    seats = GAME.scoring.score(replace(record, steps=steps)).seats
    assert ended and others
    assert [seat.tallies["skipped_turns"] for seat in seats] == [len(ended), 0]


def test_luck_is_measured_against_the_real_draw_pile(monkeypatch):
    game, decks, piles = load_game("deal", {"seats": 3}), [], []
    record = play_bots(game, "pictures", ["random"] * 3, lambda state, _: decks.append(Counter(state.deck)))

    def spy(players, seat, active, pile):
        piles.append(Counter(pile))
        return {card: [0.0] * 3 for card in pile}

    monkeypatch.setattr(luck_module, "luck_of_cards", spy)
    luck(record.events(), 3)
    drawn = sum(event.data["count"] for event in record.opening if event.kind == "draw")
    assert piles[0] == Counter(DECK) and any(event.kind == "reshuffle" for event in record.events())
    for deck, step in zip(decks, record.steps, strict=True):
        count = sum(event.data["count"] for event in step.events if event.kind == "draw")
        assert not (count and deck) or piles[drawn] == deck
        drawn += count


@pytest.mark.parametrize("earlier", [0, 3, 9, 15])
def test_the_luck_of_a_draw_averages_to_exactly_zero(earlier):
    """Every card that could have come last is put in its place, so nothing later can depend on it."""
    events = list(play_bots(GAME, "scoring", ["random", "greedy"]).events())
    at = [place for place, event in enumerate(events) if event.kind == "drawn"][earlier]
    seat, (*kept, _) = events[at].data["seat"], events[at].data["cards"]
    gone = [card for event in events[:at] if event.kind == "drawn" for card in event.data["cards"]]
    pile = Counter(DECK) - Counter(gone + kept)
    seen, real = [], luck_module.luck_of_cards

    def spy(*arguments):
        seen.append(real(*arguments))
        return seen[-1]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(luck_module, "luck_of_cards", spy)
        tables = []
        for card in (min(pile), max(pile)):
            luck([*events[:at], Event("drawn", {"seat": seat, "cards": [*kept, card]})], 2)
            tables.append(seen[-1])
    assert tables[0] == tables[1], "what a card is worth must not depend on which card came"
    assert sum(tables[0][card][seat] * count for card, count in pile.items()) == pytest.approx(0, abs=1e-12)
    assert max(gains[seat] for gains in tables[0].values()) > 0


@pytest.mark.slow
def test_luck_has_mean_zero_between_unequal_players():
    records = [play_bots(GAME, f"luck:{number}", ["greedy", "random"]) for number in range(16)]
    lucks = [luck(record.events(), 2)[0] for record in records]
    assert abs(fmean(lucks)) < 3 * stdev(lucks) / len(lucks) ** 0.5


def test_good_cards_are_good_luck():
    def dealt(*cards):
        return luck([Event("draw", {"seat": 0, "count": 5}), Event("drawn", {"seat": 0, "cards": list(cards)})], 2)

    good = dealt("deal_breaker", "just_say_no", "wild_any", "sly_deal", "brown")
    assert good[0] > 0 > dealt("1M", "1M", "1M", "hotel", "house")[0]
    assert sum(good) == pytest.approx(0)
