import shutil

import pytest

import feltbench
from tests.support import cli
from tests.support.runs import sql
from tests.support.server import StandIn, legal_move

BLACKJACK = """match_id = (SELECT id FROM matches JOIN players ON instr(players, key)
                           WHERE game = 'blackjack' AND seed_number = 0 AND name = '{}')"""
BOT, MODEL = BLACKJACK.format("bot:random"), BLACKJACK.format("m")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with StandIn(lambda call: "Hmm." if call.digest % 4 == 0 else legal_move(call)) as server:
        games, options = ["blackjack", "roulette", "holdem", "deal"], {"rounds": 3, "hands": 2, "max_turns": 4}
        feltbench.run(
            games, [f"m@{server.url}", "bot:random"], out=folder, seed="example", seeds=2, retries=1, options=options
        )
    return folder


def test_an_untouched_run_verifies(original):
    checked = feltbench.open_run(original).verify()
    assert (checked.matches, checked.decisions) == (16, sql(original, "SELECT count(*) FROM steps")[0][0])
    assert cli.feltbench("verify", original, "--commitment", checked.commitments[0].upper()).status == 0
    assert cli.feltbench("verify", original, "--commitment", "0" * 64).status == 1


@pytest.mark.parametrize(
    ("change", "found"),
    [
        (f"UPDATE steps SET events = replace(events, 'J♥', 'J♠') WHERE {BOT}", "step 0 (bet), event 2"),
        (f"UPDATE steps SET move = json_set(move, '$.amount', 499) WHERE {BOT} AND step = 0", "step 0 (bet), event 1"),
        (f"UPDATE steps SET move = json_set(move, '$.amount', 499) WHERE {MODEL} AND step = 0", "step 0, move, amount"),
        (f'UPDATE steps SET move = \'{{"action": "split"}}\' WHERE {BOT} AND step = 1', "step 1: the move"),
        (f"UPDATE steps SET move = 'x' WHERE {BOT} AND step = 1", "damaged value"),
        (f"UPDATE steps SET events = '[1]' WHERE {BOT} AND step = 1", "damaged value"),
        (f"UPDATE steps SET observation = '{{}}' WHERE {BOT} AND step = 1", "step 1, observation"),
        (f"UPDATE steps SET fallback = NOT fallback WHERE {MODEL} AND step = 1", "step 1, fallback"),
        (f"DELETE FROM steps WHERE {BOT} AND step = 2", "step 2 is missing"),
        (f"UPDATE results SET payoffs = '[999]' WHERE {BOT}", "the result"),
        (f"UPDATE scores SET score = score + 0.001 WHERE {BOT}", "the score"),
        ("UPDATE texts SET body = 'Hm!' WHERE body = 'Hmm.'", "was changed"),
        ("UPDATE matches SET options = json_set(options, '$.decks', 1) WHERE game = 'blackjack'", "its id"),
        ("UPDATE matches SET seed = 'lucky' WHERE seed_number = 1", "not one that the run committed to"),
        ("UPDATE seeds SET seed = 'lucky' WHERE number = 1", "do not give the commitment"),
        ("UPDATE matches SET opening = '[]' WHERE game = 'deal'", "the opening, event 1"),
    ],
    ids=lambda value: value[:30],
)
def test_any_change_is_found_and_named(original, tmp_path, change, found):
    folder = shutil.copytree(original, tmp_path / "run")
    sql(folder, change)
    ended = cli.feltbench("verify", folder)
    assert ended.status == 1
    assert found in ended.err
