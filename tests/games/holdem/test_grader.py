from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

import feltbench
from benchmarks.holdem_luck import duel
from benchmarks.holdem_styles import STYLES
from feltbench.core import DECK, Decision
from feltbench.core.game import match_spec
from feltbench.formats.hands.notation import read_cards
from feltbench.games.holdem.engine.holdings import HOLDINGS, HOLE_CARDS, holding_cards, holding_number, one_set
from feltbench.games.holdem.engine.ranking import CARD_NUMBER, hand_value
from feltbench.games.holdem.grading.leaks import advantage_in
from feltbench.games.holdem.grading.position import Position
from feltbench.games.holdem.grading.rollouts.betting import EXACT, after_call, after_raise, play_out, strategy
from feltbench.games.holdem.grading.rollouts.cards import ranking, read_deals
from feltbench.games.holdem.grading.valuation import move_values, spot_of
from feltbench.games.holdem.house.abstraction import buckets
from feltbench.games.holdem.house.strategy import move_chances
from feltbench.match.facts import scored
from feltbench.match.selfplay import play_bots
from tests.games.holdem.hands import table
from tests.games.holdem.test_house import TABLES
from tests.support import cli

CALL, FOLD, ALL_IN = {"action": "call"}, {"action": "fold"}, {"action": "all_in"}


def raise_to(total):
    return {"action": "raise", "raise_amount": total}


def after(game, moves, holes="AsKs 7h7d", board="Qs7s2d3c9h"):
    state, _ = game.start("seed")
    state.hand.holes = dict(enumerate(map(read_cards, holes.split())))
    state.to_come = read_cards(board)
    for move in moves:
        game.apply(state, move)
    return state


def appraise(game, state, move):
    decision = game.pending(state)
    return game.grader.appraise(decision, game.observe(state, decision.seat), move)


def won_by_the_engine(game, state, seat):
    """What a seat wins in this hand on average, with the real engine as judge and the real house in both seats."""
    hand, decision = state.hand, game.pending(state)
    moves, chances = move_chances(game.observe(state, decision.seat))
    mix = chances[:, buckets(tuple(hand.board))[holding_number(hand.holes[decision.seat])]]
    return sum(chance * won_after(game, state, move, seat) for move, chance in zip(moves, mix, strict=True) if chance)


def won_after(game, state, move, seat):
    later = deepcopy(state)
    game.apply(later, move)
    goes_on = game.pending(later) and later.hand.setup.number == state.hand.setup.number
    return won_by_the_engine(game, later, seat) if goes_on else later.net[seat] - state.net[seat]


def test_compiled_buckets_and_showdowns_are_the_readable_ones():
    random = np.random.default_rng(0)
    # Half of the deals come from a short deck of two suits, which gives flushes, straights and pairs on the board.
    decks = [np.arange(52), np.r_[5:13, 18:26]] * 60
    deals = np.array([random.permutation(deck)[:9] for deck in decks])
    named = [[DECK[card] for card in deal] for deal in deals]
    holdings = np.array([[holding_number(cards[:2]), holding_number(cards[2:4])] for cards in named])
    found, showdowns = read_deals(ranking(), holdings, deals[:, 4:].copy(), 0)
    for cards, pair, by_seat, showdown in zip(named, holdings, found, showdowns, strict=True):
        assert by_seat.T.tolist() == [buckets(tuple(cards[4 : 4 + size]))[pair].tolist() for size in (0, 3, 4, 5)]
        assert showdown == np.sign(hand_value(cards[:2] + cards[4:]) - hand_value(cards[2:]))


@pytest.mark.slow
@pytest.mark.parametrize("options", [*TABLES, {"stack": 30_000}, {"format": "freezeout", "stack": 260}], ids=str)
def test_compiled_play_wins_exactly_what_the_engine_and_the_house_do(options):
    game, met = table(hands=3, **options), []

    def compare(state, decision):
        hand, seat = state.hand, decision.seat
        stakes, spot = spot_of(Position.of(game.options, game.observe(state, seat)))
        holdings = np.array([[holding_number(hand.holes[each]) for each in (seat, 1 - seat)]])
        board = np.array([[CARD_NUMBER[card] for card in hand.board + state.to_come]])
        won = play_out(strategy(), stakes, np.array([spot]), *read_deals(ranking(), holdings, board, 0), EXACT)
        met.append(won[0, 0])
        assert won[0, 0] == pytest.approx(won_by_the_engine(game, state, seat), rel=1e-9, abs=1e-6)

    for bots in (["random", "station"], ["loose", "maniac"]):
        play_bots(game, "seed", bots, compare)
    assert any(met)


def test_sampling_the_betting_has_the_mean_of_following_every_line():
    game = table()
    stakes, spot = spot_of(Position.of(game.options, game.observe(after(game, []), 0)))
    holdings = np.array([[holding_number(read_cards(hole)) for hole in ("AsKs", "7h7d")]] * 4000)
    deals = read_deals(
        ranking(), holdings, np.array([[CARD_NUMBER[card] for card in read_cards("Qs7s2d3c9h")]] * 4000), 0
    )
    exact = play_out(strategy(), stakes, np.array([spot]), deals[0][:1], deals[1][:1], EXACT)[0, 0]
    sampled = play_out(strategy(), stakes, np.array([spot]), *deals, 1)
    assert 0 < abs(sampled.mean() - exact) < 3 * sampled.std() / 4000**0.5


@pytest.mark.slow
def test_a_river_bet_is_valued_exactly_at_its_own_size_against_every_holding():
    game = table(hands=1, stack=900)
    state = after(game, [raise_to(300), *[CALL] * 6], "AsQd 8h8d")
    seen = game.observe(state, 0)
    weights, worth, alike = Position.of(game.options, seen).weights, 0.0, {}
    for holding in np.flatnonzero(weights):
        state.hand.holes[1] = holding_cards(holding)
        if (value := hand_value(state.hand.holes[1] + state.hand.board)) not in alike:
            alike[value] = won_after(game, state, raise_to(137), 0) + 300
        worth += weights[holding] * alike[value] / weights.sum() / 100
    found = appraise(game, state, raise_to(137))
    assert (found.played, found.error) == ("bet 137", 0)
    assert found.values["bet 137"] == pytest.approx(worth, abs=1e-3)
    assert found.loss == pytest.approx(max(found.values.values()) - worth, abs=2e-3)


def test_the_range_is_the_chance_of_the_houses_moves_with_each_holding():
    game = table()
    moves, chances = move_chances(game.observe(after(game, []), 0))
    weights = Position.of(game.options, game.observe(after(game, [raise_to(300)]), 1)).weights
    free = HOLDINGS.apart_from(one_set(read_cards("7h7d")))
    assert weights == pytest.approx(chances[moves.index(raise_to(300)), buckets(())] * free)
    assert appraise(game, after(game, [raise_to(333)]), CALL) is None


@pytest.mark.slow
def test_calling_an_all_in_is_worth_the_equity_against_the_range():
    game = table(stack=800)
    state = after(game, [raise_to(300), *[CALL] * 3, ALL_IN])
    seen, won, met = game.observe(state, 0), 0.0, 0.0
    weights = Position.of(game.options, seen).weights
    for holding in np.flatnonzero(weights):
        for (river,) in combinations(set(DECK) - {*seen["cards"], *seen["board"], *holding_cards(holding)}, 1):
            ours, theirs = (
                hand_value([*hole, *seen["board"], river]) for hole in (seen["cards"], holding_cards(holding))
            )
            won, met = won + weights[holding] * ((ours > theirs) + (ours == theirs) / 2), met + weights[holding]
    found = appraise(game, state, FOLD)
    assert found.values == {"fold": 0, "call": pytest.approx(16 * won / met - 5, abs=1e-3)} and found.error == 0


def test_folding_aces_is_a_sure_mistake_and_an_all_in_is_the_raise_that_it_stands_for():
    game = table()
    state = after(game, [], "AsAd 7h2c")
    grade = appraise(game, state, FOLD).grade()
    assert grade.is_mistake and 5 < grade.regret < 15 and grade.values["fold"] == 0
    assert appraise(game, state, ALL_IN) == appraise(game, state, raise_to(10_000))
    answers = game.grader.answers(game.pending(state), game.observe(state, 0))
    assert {answer.label for answer in answers} == set(grade.values) and answers[1].error > 0


@pytest.mark.slow
def test_the_move_that_a_grade_names_heads_its_values_by_the_regret():
    game = table(hands=6)
    record = play_bots(game, "seed", ["loose", "house"])
    appraisals = [game.grader.appraise_step(step) for step in record.steps if step.seat == 0]
    for found in appraisals:
        grade = found.grade()
        assert max(grade.values, key=grade.values.get) == grade.best
        assert grade.values[grade.best] - grade.values[found.played] == pytest.approx(grade.regret, abs=2e-3)
    assert any(found.error and len(set(found.values.values())) < len(found.values) for found in appraisals)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["small ball", "limp and barrel", "rock"])
def test_a_rivers_advantages_add_up_exactly_to_what_a_style_wins_beyond_the_house(style):
    game = table(hands=1, stack=1500)
    start = after(game, [raise_to(300), *[CALL] * 5], "8h8d KsQd")

    def played_out(state):
        """Return the mean winnings and the mean sum of advantages, in hundredths of a big blind."""
        if not (decision := game.pending(state)):
            return np.array([state.net[1], 0.0])
        seen = game.observe(state, decision.seat)
        if decision.seat == 1:
            move = STYLES[style](SimpleNamespace(observation=seen))
            lines, gained = [(move, 1.0)], advantage_in(appraise(game, state, move).tallies)
        else:
            moves, chances = move_chances(seen)
            mix = chances[:, buckets(tuple(seen["board"]))[holding_number(seen["cards"])]]
            lines, gained = [line for line in zip(moves, mix, strict=True) if line[1]], 0.0
        means = np.array([0.0, gained])
        for move, chance in lines:
            game.apply(later := deepcopy(state), move)
            means += chance * played_out(later)
        return means

    weights, alike, gaps = Position.of(game.options, game.observe(start, 1)).weights, {}, []
    for holding in np.flatnonzero(weights):
        start.hand.holes[0] = holding_cards(holding)
        if (value := hand_value(start.hand.holes[0] + start.hand.board)) not in alike:
            alike[value] = played_out(start) - [won_by_the_engine(game, start, 1), 0]
        gaps.append(alike[value])
    beyond_the_house, advantages = np.average(gaps, 0, weights[weights > 0])
    assert abs(advantages) > 1 and advantages == pytest.approx(beyond_the_house, abs=1e-6)


@pytest.mark.slow
def test_sampled_values_on_the_turn_have_the_mean_of_every_holding_and_river():
    game = table(stack=1500)
    state = after(game, [raise_to(300), *[CALL] * 3, raise_to(300)])
    position = Position.of(game.options, game.observe(state, 0))
    (stakes, spot), board = spot_of(position), [CARD_NUMBER[card] for card in state.hand.board]
    unseen = [CARD_NUMBER[card] for card in DECK if card not in state.hand.board + state.hand.holes[0]]
    rivals, rivers = np.array(
        [
            (rival, card)
            for card in unseen
            for rival in np.flatnonzero(position.weights)
            if card not in HOLE_CARDS[rival]
        ]
    ).T
    holdings = np.stack([np.full(len(rivals), holding_number(state.hand.holes[0])), rivals], axis=1)
    deals = read_deals(ranking(), holdings, np.array([[*board, river] for river in rivers]), 2)
    starts = np.array([after_call(stakes, spot), after_raise(spot, 1100)])
    exact = np.average(play_out(strategy(), stakes, starts, *deals, EXACT), 0, position.weights[rivals]) + spot.paid
    sampled = move_values(position, [CALL, raise_to(800)], 2000, np.random.default_rng(0))
    errors = sampled.std(axis=0) / 2000**0.5
    assert all(errors < 3) and all(abs(sampled.mean(axis=0) - exact) < 3 * errors)


@pytest.mark.slow
def test_the_stated_error_is_the_spread_of_a_value_over_fresh_samples():
    game = table()
    seen = game.observe(after(game, [raise_to(300), CALL]), 1)
    answers = [game.grader.answers(Decision(1, "flop", ()), {**seen, "hand": hand})[0] for hand in range(60)]
    assert np.std([each.value for each in answers]) == pytest.approx(np.mean([each.error for each in answers]), rel=0.3)


def test_a_score_does_not_depend_on_the_cards_that_the_house_really_held():
    game = table(hands=4)
    record = play_bots(game, "seed", ["house", "station"])

    def hidden(events):
        return [
            replace(event, data={**event.data, "cards": ["??"] * 2})
            if event.kind in ("hole", "show") and event.data["seat"] == 0
            else event
            for event in events
        ]

    steps = [
        replace(step, events=hidden(step.events), observation=step.observation if step.seat else {})
        for step in record.steps
    ]
    score = game.scoring.score(record)
    assert game.scoring.score(replace(record, opening=hidden(record.opening), steps=steps)) == score
    assert list(score.grades) == [step.number for step in record.steps if step.seat == 1]
    leaks = sum(score.seats[1].tallies.get(leak.won, 0) for leak in game.scoring.metric.leaks.parts)
    assert leaks / 4 == pytest.approx(score.seats[1].score, abs=1e-5) and score.seats[0].score == -score.seats[1].score


@pytest.mark.slow
@pytest.mark.parametrize(("rival", "options"), [("random", {}), ("maniac", {"stack": 1500, "ante": 25})])
def test_the_house_wins_and_advantages_keep_the_mean_with_a_third_of_the_variance(rival, options):
    found = duel(table(hands=1, **options), "house", rival, 100)
    assert found.low > 0 and abs(found.bias_z) < 3 and found.variance_cut > 3


@pytest.mark.parametrize("change", [{"imported": True}, {"bot_versions": {"house": 0}}])
def test_a_house_that_may_have_played_otherwise_gets_only_the_luck_of_the_cards(change):
    game = table(hands=3)
    record = play_bots(game, "seed", ["house", "loose"])
    strangers = tuple(replace(player, source="bot:other") for player in record.spec.players)
    plain = scored(replace(record, spec=replace(record.spec, players=strangers)), game).score
    changed = scored(replace(record, spec=replace(record.spec, **change)), game).score
    assert [seat.score for seat in changed.seats] == [seat.score for seat in plain.seats] and not changed.grades
    assert game.why_ungraded(match_spec(game, "", 0, record.spec.players), 1) is None


def test_step_rewards_are_regrets_against_the_house_and_refused_against_anyone_else():
    environment = feltbench.Environment("holdem", options={"hands": 2}, step_rewards=True)
    environment.reset("seed")
    told = environment.step(ALL_IN)
    assert told.grade.values and told.reward == (told.score or 0) - told.grade.regret
    for arguments in ({"opponent": "tight"}, {"options": {"seats": 3}}):
        with pytest.raises(feltbench.InputError, match=r"step_rewards needs .* heads-up against bot:house"):
            feltbench.Environment("holdem", step_rewards=True, **arguments)
    plain = feltbench.Environment("holdem", opponent="tight")
    plain.reset("seed")
    assert plain.step(FOLD).grade is None


@pytest.mark.slow
def test_show_says_whose_mistake_it_is(tmp_path):
    run = feltbench.run("holdem", ["bot:random", "bot:house"], out=tmp_path, seeds=1, seed="show", options={"hands": 4})
    shown = "".join(cli.feltbench("show", tmp_path, match).out for match in run.match_ids())
    assert shown.count("Mistake: ") == shown.count(" by bot:random gave up ") > 0


def test_grade_says_which_matches_have_no_grades(tmp_path):
    feltbench.run("holdem", ["bot:tight", "bot:loose"], out=tmp_path, seeds=1, options={"hands": 1})
    said = cli.feltbench("grade", tmp_path).out
    assert "already graded" not in said and "The moves of 2 matches cannot be graded: Hold'em's moves" in said
