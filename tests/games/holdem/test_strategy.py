import json
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feltbench import InputError, advise_holdem
from feltbench.games.holdem.engine.holdings import holding_cards, holding_number
from feltbench.games.holdem.solver.ranges import read_cards, read_range
from feltbench.games.holdem.solver.strategy import read_strategy, write_strategy
from feltbench.games.holdem.solver.subgame import Subgame
from feltbench.games.holdem.solver.tree import Betting
from tests.games.holdem.sequence_form import exact_value
from tests.games.holdem.test_solver import POLAR, flags
from tests.support.cli import feltbench

ANSWERS = [
    json.loads(line)
    for line in (Path(__file__).parents[2] / "data" / "holdem_strategies.jsonl").read_text().splitlines()
]
RIVER = Subgame(
    read_cards("Ks 9h 4d 2c 7s", "board"),
    [read_range("77+,AJ+,QJs"), read_range("22+,KT+")],
    Betting(2400, 9000, (0.5,), (1,)),
)


def shares(written, hand):
    (played,) = read_strategy(RIVER, written).values()
    return played[:, holding_number(read_cards(hand, "hand"))].tolist()


def test_the_narrower_term_wins_and_the_rest_makes_the_other_move():
    start = {"start": {"bet 1200": "AhAd:0,QQ+:0.5,AA", "all_in": "KK:0.25,32o", "otherwise": "check"}}
    assert shares(start, "AhAd") == [1, 0, 0]
    assert shares(start, "AsAd") == [0, 1, 0]
    assert shares(start, "KhKd") == [0.25, 0.5, 0.25]


def test_shares_over_one_are_scaled_down():
    start = {"start": {"bet 1200": "AA", "all_in": "AA:0.6", "check": "AA:0.4", "otherwise": "check"}}
    assert shares(start, "AhAd") == [0.2, 0.5, 0.3]


@pytest.mark.parametrize(
    "written",
    [
        {"Check; Bet 1,200": {"Raise 6000": "AA", "All-In": "KK", "Otherwise": "Fold"}},
        {"start, check, bet 1200": {"raise to 6,000": "AA", "raise to 9000": "KK", "call": "", "otherwise": "fold"}},
        {"check,bet_1200": {"5x": "AA", "all in for 9000": "KK", "call 1200": "none", "fold": "any,KK+:0"}},
    ],
)
def test_form_is_forgiven(written):
    plain = {"check, bet 1200": {"raise to 6000": "AA", "all_in": "KK", "otherwise": "fold"}}
    np.testing.assert_equal(read_strategy(RIVER, written), read_strategy(RIVER, plain))


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 2**32 - 1))
def test_a_written_strategy_reads_back_the_same(seed):
    played = np.random.default_rng(seed).multinomial(8, [0.7, 0.2, 0.1], 1326).T / 8
    held = RIVER.ranges[0] > 0
    assert np.allclose(read_strategy(RIVER, write_strategy(RIVER, {0: played}))[0][:, held], played[:, held])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"start": {"bet 50": "AA,KXs", "otherwise": "check"}}', """'KXs' in the range for "bet 50" at "start\""""),
        ('{"start": {"bet 50": "AA:1.5", "otherwise": "check"}}', "'AA:1.5'"),
        (
            '{"start": {"bet 70": "AA", "otherwise": "check"}}',
            """'bet 70' is not open at "start". Choose from: check""",
        ),
        ('{"start": {"bet": "AA", "otherwise": "check"}}', "'bet' is not open"),
        ('{"start": {"otherwise": "fold"}}', "'fold' is not open"),
        ('{"start": {"all_in": "AA"}}', 'some hands have no move, such as 6s5s. Name their move as "otherwise"'),
        ('{"start": {"all_in": "AA", "bet 100": "65s", "otherwise": "check"}}', '"all_in" is given twice'),
        ('{"start": {"all_in": "AA", "all_in": "65s", "otherwise": "check"}}', "gives 'all_in' twice"),
        ('{"start": {"all_in": 0.5, "otherwise": "check"}}', "'all_in' must be a range"),
        ('{"start": "check"}', "'start' needs a range for each move"),
        ('{"river": {"otherwise": "check"}}', "There is no decision 'river'"),
        ('{"check, check": {"otherwise": "check"}}', "nothing to decide"),
        ('{"all_in": {"otherwise": "call"}, "a": {"otherwise": "fold"}}', '"all_in" is given twice'),
        ('{"start": {"otherwise": "check"}, "check": {"otherwise": "check"}}', "A strategy is one player's"),
        ('{"decisions": {}}', "A strategy gives a range"),
        ('{"start": {"otherwise": "check"}}\n' * 2, "must hold one JSON object"),
        ("[]", "must hold one JSON object"),
        ('{\n"start": {', "line 2: This is not valid JSON"),
        ('{"a":' * 100_000, "too deeply"),
    ],
    ids=lambda case: case[:30],
)
def test_a_bad_strategy_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "strategy.json").write_text(text)
    ended = feltbench("advise", "holdem", *flags(strategy=tmp_path / "strategy.json"))
    assert ended.status == 2 and message in " ".join(ended.err.split())


def test_a_reply_can_be_pasted_as_a_model_wrote_it(tmp_path):
    decisions = {"start": {"all_in": "AA", "otherwise": "check"}}
    reply = f'Here it is.\n```json\n{{"action": "strategy", "decisions": {json.dumps(decisions)},}}\n```\n'
    (tmp_path / "reply.txt").write_text(reply)
    advice = feltbench("advise", "holdem", *flags(strategy=tmp_path / "reply.txt"), "--json").json
    assert advice["loss"] == advise_holdem(**POLAR, strategy=decisions).loss > 0


def test_python_callers_get_the_same_errors():
    with pytest.raises(InputError, match="no decision 'turn'"):
        advise_holdem(**POLAR, strategy={"turn": {"otherwise": "check"}})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("decisions", "loss", "remark"),
    [
        ({"all_in": {"call": "QQ:0.5", "otherwise": "fold"}}, 0, "cannot be exploited"),
        ({"all_in": {"otherwise": "fold"}}, 25, "folds 100% .* so any two cards can bluff"),
        ({"all_in": {"otherwise": "call"}}, 25, "calls with 100% .* pays off"),
        ({"start": {"all_in": "AA", "otherwise": "check"}}, 25, "weak hands .* bluffs too little"),
        ({"start": {"otherwise": "all_in"}}, 25, "all-in with 100% of its weak hands .* can call"),
    ],
)
def test_losses_in_the_textbook_game(tmp_path, decisions, loss, remark):
    """The polar range is worth 75. It gets 100 if it is never or always called, and 50 with no bluffs or all."""
    reply = {"explanation": "...", "action": "strategy", "decisions": decisions}
    (tmp_path / "reply.json").write_text(json.dumps(reply), encoding="utf-8-sig")
    advice = feltbench("advise", "holdem", *flags(bets="none", strategy=tmp_path / "reply.json"), "--json").json
    assert advice["loss"] == pytest.approx(loss, abs=0.02)
    assert re.search(remark, advice["remark"])


@pytest.mark.slow
@pytest.mark.parametrize("row", [*ANSWERS[:20], ANSWERS[24], *ANSWERS[30:]], ids=lambda row: row["board"])
def test_real_answers_lose_what_the_prototype_found(row):
    """The other nine turns are slow, and benchmarks/holdem_advanced.py checks them."""
    subgame = {name: row[name] for name in ("board", "first", "second", "pot", "stack", "bets", "raises", "strategy")}
    assert advise_holdem(**subgame).loss == pytest.approx(row["loss"], abs=0.0005 * row["pot"])


def by_rank(**by_top_card):
    return lambda hand: by_top_card.get(hand[0][0], by_top_card["rest"])


SMALL_RIVER = ("Ks 9h 4d 2c 7s", "AA:0.5,AKs:0.5,QJs,TT", "AKs,KQs:0.3,99,65s", 400)
SMALL_TURN = ("Kh 9h 4d 2c", "AhQh,KsQs,7c6c:0.5", "KdJd,QhJh,4s4c:0.2", 300)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subgame", "written", "locked"),
    [
        (
            SMALL_RIVER,
            {"start": {"bet 50": "AA,AK,QJ:0.7", "all_in": "QJ:0.1", "otherwise": "check"}},
            {(): by_rank(A={50: 1}, Q={50: 0.7, 400: 0.1, "call": 0.2}, rest={"call": 1})},
        ),
        (
            SMALL_RIVER,
            {"check, bet 50": {"call": "AA:0.5,AK:0.5", "raise to 250": "QJ", "otherwise": "fold"}},
            {("call", 50): by_rank(A={"call": 0.5, "fold": 0.5}, Q={250: 1}, rest={"fold": 1})},
        ),
        (
            SMALL_RIVER,
            {
                "check": {"all_in": "AK,65:0.5", "otherwise": "check"},
                "bet 50": {"call": "AK,KQ", "otherwise": "fold"},
                "all_in": {"call": "AK", "otherwise": "fold"},
                "check, bet 50, raise to 250": {"otherwise": "call"},
                "check, bet 50, all_in": {"otherwise": "call"},
                "bet 50, raise to 250, all_in": {"otherwise": "call"},
            },
            {
                ("call",): by_rank(A={400: 1}, **{"6": {400: 0.5, "call": 0.5}}, rest={"call": 1}),
                (50,): by_rank(A={"call": 1}, K={"call": 1}, rest={"fold": 1}),
                (400,): by_rank(A={"call": 1}, rest={"fold": 1}),
            },
        ),
        (
            SMALL_TURN,
            {"bet 50": {"all_in": "QJ:0.5", "call": "KJ", "otherwise": "fold"}},
            {(50,): by_rank(Q={300: 0.5, "fold": 0.5}, K={"call": 1}, rest={"fold": 1})},
        ),
    ],
    ids=["first decision", "later decision", "complete river", "turn"],
)
def test_losses_agree_with_a_linear_program(subgame, written, locked):
    board, first, second, stack = subgame
    ranges = [
        {tuple(holding_cards(number)): weights[number] for number in np.flatnonzero(weights)}
        for weights in map(read_range, (first, second))
    ]
    free, fixed = (exact_value(read_cards(board, "board"), *ranges, 100, stack, 0.5, 1, by) for by in (None, locked))
    advice = advise_holdem(board, first, second, 100, stack, bets=[50], raises=[100], strategy=written)
    assert abs(free - fixed) > 1
    assert advice.loss == pytest.approx(abs(free - fixed), abs=0.03)
