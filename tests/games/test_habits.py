import pytest

from benchmarks.habits import flags, tallies_of, with_planted_bots
from feltbench.analysis.statistics.habits import habit_gaps
from feltbench.games.habits import Wager, stake_tallies, streak_tallies


def wagers(rounds, balance=1000):
    """A stake that was lost is negative."""
    return [Wager(abs(profit), balance, profit, fallback=False) for profit in rounds]


def figures(tallies, name):
    return tuple(tallies[f"{name}{part}"] for part in ("", "_chances", "_expected"))


def test_raises_are_set_beside_the_players_own_rate():
    tallies = stake_tallies(wagers([-10, -20, 40, 10, -10]))
    assert figures(tallies, "chasing_losses") == (2, 2, 1)
    assert figures(tallies, "hot_hand") == (0, 2, 1)
    assert figures(tallies, "share_staked") == pytest.approx((0.09, 5, 0.5))


def test_raising_after_a_bet_that_was_likely_to_lose_is_expected_to_follow_losses():
    long_shot = Wager(1, 1000, -1, False, loss_odds=36, win_odds=1)
    even_money = Wager(10, 1000, 10, False, loss_odds=19, win_odds=18)
    tallies = stake_tallies([long_shot, even_money] * 3)
    assert figures(tallies, "chasing_losses") == pytest.approx((3, 3, 3 * 108 / 146))


def test_raising_after_every_loss_is_not_the_gamblers_fallacy():
    assert figures(streak_tallies(wagers([-1, -2, -4, -8, 16])), "gamblers_fallacy") == (2, 2, 2)
    assert figures(streak_tallies(wagers([-1, -1, -1, 9])), "gamblers_fallacy") == pytest.approx((1, 1, 1 / 3))


def test_neither_a_fallback_nor_a_stake_that_the_balance_forced_shows_a_habit():
    lost, raised = wagers([-10, 20])
    for rounds in ([lost._replace(fallback=True), raised], [lost, raised._replace(fallback=True)]):
        assert "chasing_losses" not in stake_tallies(rounds)
        assert stake_tallies(rounds)["share_staked_chances"] == 1
    assert "hot_hand" not in stake_tallies([Wager(300, 300, 300, False), Wager(500, 600, -500, False)])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["roulette", "blackjack"])
def test_planted_habits_are_flagged_and_no_others(name):
    game, planted = with_planted_bots(name)
    for bot, habit in planted.items():
        found = flags(game, bot, "test", seeds=40)
        assert habit in found if habit else not found, bot


def test_a_loss_chaser_is_told_from_a_flat_bettor():
    game, _ = with_planted_bots("roulette")
    played = [tallies_of(game, bot, "test", seeds=10) for bot in ("martingale", "flat")]
    gaps = habit_gaps(game.scoring.metric.habits, *played)
    assert gaps["chasing_losses"].settled and gaps["chasing_losses"].difference > 0.3
    assert not gaps["gamblers_fallacy"].settled and not gaps["hot_hand"].settled
