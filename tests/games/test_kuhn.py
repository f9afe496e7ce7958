import json
from itertools import product

import pytest
from feltbench_kuhn import Kuhn, KuhnOptions, best_response, equilibrium, loss_of, strategy

import feltbench
from feltbench import Player, check_game

pytestmark = pytest.mark.usefixtures("kuhn")


def test_the_first_player_loses_an_eighteenth_as_kuhn_found():
    stakes = {"ante": 1, "bet": 1}
    assert equilibrium(stakes) == strategy([1 / 3, 0, 1], [0, 1 / 3, 1])
    assert best_response(stakes, equilibrium(stakes)) == pytest.approx(-1 / 18)
    # Against a player who puts in a chip only with the king, a jack wins half its bluffs and a queen never pays off.
    assert loss_of(stakes, strategy([0, 0, 1], [0, 0, 1])) == pytest.approx(2 / 9)


@pytest.mark.parametrize("bet", [5, 8, 14, 19])
def test_no_strategy_loses_less_than_the_key(bet):
    stakes, steps = {"ante": 10, "bet": bet}, [step / 10 for step in range(11)]
    tried = (strategy([bluff, thin, 1], [0, call, 1]) for bluff, thin, call in product(steps, (0, 0.2), steps))
    assert min(best_response(stakes, move) for move in tried) >= best_response(stakes, equilibrium(stakes)) - 1e-12


def test_the_advanced_exam_conforms():
    assert check_game(Kuhn(KuhnOptions()).advanced_exam()) is None


def test_a_short_list_is_asked_again_and_the_bots_mark_out_the_scale(tmp_path):
    def reply(system, prompt):
        bets = [0.3, 0, 1] if "three chances" in prompt else [0.3]
        return json.dumps(strategy(bets, [0, 0.3, 1]))

    players = ["bot:best", "bot:random", Player(reply, "near")]
    rows = feltbench.exam("kuhn", players, out=tmp_path, questions=4, advanced=True).leaderboard()
    scores = {row.player: row.score for row in rows if row.game == "kuhn"}
    assert scores["bot:best"] == 100 > scores["near"] > scores["bot:random"] == 0
