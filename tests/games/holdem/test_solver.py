import csv
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from feltbench import InputError, advise_holdem, advise_push_fold
from feltbench.games.holdem.engine.holdings import holding_cards
from feltbench.games.holdem.solver.ranges import read_cards, read_range
from tests.games.holdem.sequence_form import exact_value
from tests.support.cli import COMMAND, feltbench

SOLVED = list(csv.DictReader((Path(__file__).parents[2] / "data" / "holdem_solved.csv").read_text().splitlines()))
# The first player has the best hand or nothing, equally often, and the second can only catch a bluff.
POLAR = {"board": "Ks 9h 4d 2c 7s", "first": "AA,65s:0.75,63s:0.75", "second": "QQ", "pot": 100, "stack": 100}


def flags(**changes):
    return [part for name, value in (POLAR | changes).items() if value is not None for part in (f"--{name}", value)]


@pytest.mark.slow
@pytest.mark.parametrize("row", [*SOLVED[:13], SOLVED[-1]], ids=lambda row: row["board"])
def test_values_agree_with_an_independent_solver(row):
    advice = advise_holdem(row["board"], row["first"], row["second"], row["pot"], row["stack"])
    assert advice.value == pytest.approx(float(row["first_value"]), abs=0.001 * int(row["pot"]))
    assert 0 <= advice.exploitability <= 0.0002 * int(row["pot"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("board", "first", "second", "stack", "bet", "raise_by"),
    [
        ("Ks 9h 4d 2c 7s", "AA:0.5,AKs,QJs,99", "AKs,KQs:0.3,TT,65s", 900, 50, 60),
        ("As Ks 8s 8d 2h", "QsJs,AhKh,AdQs,7h6h,QhJh:0.4", "AhKh,AdQs,Qs9s,8h7h,JsJd", 2000, 33, 5),
        ("Kh 9h 4d 2c", "AhQh,KsQs,7c6c:0.5", "KdJd,QhJh,4s4c:0.2", 300, 75, 100),
    ],
    ids=["re-raises", "shared cards and the least raise", "turn"],
)
def test_values_agree_with_a_linear_program(board, first, second, stack, bet, raise_by):
    ranges = [
        {tuple(holding_cards(number)): weights[number] for number in np.flatnonzero(weights)}
        for weights in map(read_range, (first, second))
    ]
    exact = exact_value(read_cards(board, "board"), *ranges, 100, stack, bet / 100, raise_by / 100)
    advice = advise_holdem(board, first, second, 100, stack, bets=[bet], raises=[raise_by])
    assert abs(advice.value - exact) <= advice.exploitability + 1e-3 <= 0.021


@pytest.mark.slow
def test_the_textbook_game_of_a_polar_range_against_a_bluff_catcher():
    """With a bet of the pot, half the bluffs bet, half the bluff-catchers call, and the bettor gets 3/4 of the pot."""
    nuts = feltbench("advise", "holdem", *flags(bets="none", hand="Ah Ad"), "--json").json
    assert nuts["value"] == pytest.approx(75, abs=0.02)
    assert nuts["values"] == pytest.approx({"check": 100, "all_in": 150}, abs=1)
    assert nuts["best"] == "all_in"
    assert nuts["frequencies"]["all_in"] == pytest.approx(0.75, abs=0.01)
    catcher = advise_holdem(**POLAR, bets="none", hand="QhQd", after="All-in")
    assert catcher.mix == pytest.approx({"fold": 0.5, "call": 0.5}, abs=0.01)
    assert catcher.values == pytest.approx({"fold": 0, "call": 0}, abs=0.5)
    assert "Best: all_in" in feltbench("advise", "holdem", *flags(bets="none", hand="A♥A♦")).out
    assert feltbench("advise", "holdem", *flags(), "--json").json.keys() == {"value", "exploitability", "frequencies"}


@pytest.mark.slow
def test_with_no_chips_behind_the_value_is_the_share_of_showdowns():
    # Of 44 river cards, the two queens that are left win it for the second player.
    assert advise_holdem("Ks 9h 4d 2c", "AA", "QQ", 44, 0).value == pytest.approx(42, abs=1e-4)


@pytest.mark.slow
def test_only_the_first_use_compiles_and_says_so(tmp_path):
    command = [*COMMAND, "advise", "holdem", *map(str, flags()), "--json"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (subprocess.run(command, env=environment, capture_output=True, text=True) for _ in range(2))
    assert "Compiling" in first.stderr and "Compiling" not in second.stderr
    assert first.stdout == second.stdout and "exploitability" in first.stdout


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"board": "Ks 9h 4d"}, "it has 3"),
        ({"board": "Ks 9h 4d 2c Ks"}, "has Ks twice"),
        ({"board": "Ks 9h 4d 2c 7x"}, "Cannot read the board"),
        ({"first": "AA,KXs"}, "'KXs' in the first range"),
        ({"second": ""}, "second range is empty"),
        ({"second": "KsKd"}, "second range uses a card that is on the board"),
        ({"first": "AhAd", "second": "AhKh"}, "cannot both be dealt"),
        ({"hand": "Ks Ah"}, "Ks is used twice"),
        ({"hand": "Ah"}, "two cards"),
        ({"hand": "Jh Jd"}, "not in the first range"),
        ({"pot": 0}, "pot must be from"),
        ({"pot": "nan"}, "Cannot read the pot"),
        ({"stack": -1}, "stack must be from"),
        ({"stack": 10**6}, "over the limit"),
        ({"bets": "50,half"}, "'half' is not a number"),
        ({"bets": "0.5%"}, "percentage of the pot in the bets must be from 1"),
        ({"bets": "0"}, "must be from 1"),
        ({"bets": "1.5"}, "would be 1.5% of it. Did you mean 150%?"),
        ({"bets": "50,0.75"}, "Did you mean 75%?"),
        ({"raises": "3"}, "Did you mean 300%, or 3x"),
        ({"bets": "2x"}, "Only a raise can be a multiple"),
        ({"raises": "1.5x"}, "must be from 2"),
        ({"after": "bet 7"}, "Choose from: check, bet 50, all_in"),
        ({"after": "check, check"}, "nothing to decide"),
        ({"stack": 90_000, "bets": "1%,2%,3%", "raises": "1%,2%,3%"}, "over 50,000 nodes"),
        ({"board": "Ks 9h 4d 2c", "first": "any", "second": "any", "stack": 9000, "raises": "50,100"}, "GB of memory"),
        ({"first": None, "pot": None}, "needs --first, --pot"),
        ({"upcard": "K"}, "does not take --upcard"),
    ],
    ids=lambda case: case if isinstance(case, str) else "",
)
def test_bad_input_is_refused_with_its_cause(changes, message):
    ended = feltbench("advise", "holdem", *flags(**changes))
    assert ended.status == 2 and message in " ".join(ended.err.split())


@pytest.mark.slow
def test_sizes_and_moves_are_read_as_other_solvers_write_them():
    river = POLAR | {"stack": 2000, "second": "QQ,KK:0.2"}
    pasted = advise_holdem(**river, bets="1.5 %, 50%, a", raises="3x, A", after="bet 50, 3x")
    assert list(pasted.frequencies) == ["fold", "call", "raise to 450", "all_in"]
    assert pasted == advise_holdem(**river, bets=["1.5%", 50], raises=["3x"], after="bet 50, raise to 150")
    assert list(advise_holdem(**river, raises=50, bets="all in", after="a").frequencies) == ["fold", "call"]
    assert advise_push_fold(10, after="a") == advise_push_fold(10, after="all_in")


def test_python_callers_get_the_same_errors():
    with pytest.raises(InputError, match="Cannot read the stack"):
        advise_holdem(**POLAR | {"stack": float("inf")})
