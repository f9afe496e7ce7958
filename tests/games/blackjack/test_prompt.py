from feltbench.core.display.picture import FACE_DOWN
from feltbench.core.registry import load_game
from feltbench.match.prompts import request_prompt
from tests.support.playthrough import assert_playthrough


def prompt(match):
    return request_prompt(match.game, match.game.observe(match.state, 0), match.decision)


def pictures(match, seat=None):
    return list(match.game.view.draw(e for e in match.record.events() if seat is None or e.visible_to(seat)))


def test_playthrough():
    assert_playthrough("blackjack", load_game("blackjack", {"rounds": 16}), ["random"])


def test_playthrough_with_a_resplit_under_other_rules():
    rules = {"decks": 3, "hit_soft_17": True, "blackjack_pays": 1.2, "double_after_split": False, "surrender": False}
    assert_playthrough("blackjack_resplit", load_game("blackjack", {"rounds": 6, **rules}), ["basic"])


def test_the_rules_follow_the_options():
    options = {"decks": 1, "hit_soft_17": True, "blackjack_pays": 1.2, "double_after_split": False, "surrender": False}
    rules = load_game("blackjack", options).view.rules()
    assert all(words in rules for words in ("1 deck ", "hits a soft 17", "pays 6:5", "not after a split"))
    assert "surrender" not in rules


def test_the_grid_asks_about_the_position_alone():
    game = load_game("blackjack", {"grid": True})
    state, _ = game.start("seed")
    game.apply(state, {"action": "stand"})
    text = game.view.rules() + request_prompt(game, game.observe(state, 0), game.pending(state))
    assert "Round 2 of 550" in text
    assert not any(words in text for words in ("balance", "Last rounds", "- bet:"))


def test_a_prompt_has_the_last_ten_rounds(stacked):
    text = prompt(stacked("10 9 10 10 " * 12, rounds=13).play("10 stand " * 12))
    assert text.count("bet $10, won $10") == 10
    assert "- Round 3:" in text
    assert "- Round 2:" not in text


def test_a_prompt_shows_every_split_hand(stacked):
    text = prompt(stacked("8 6 8 10 8 2 A").play("10 split split stand"))
    assert "Split hand 1, finished: 8♣ 2♣ (hard 10), bet $10" in text
    assert "Your hand (split hand 2 of 3): 8♣ A♣ (soft 19), bet $10" in text
    assert "Split hand 3, still to play: 8♣, bet $10" in text


def test_the_hole_card_lies_face_down_for_the_player(stacked):
    match = stacked("10 9 6 7").play("10")
    assert pictures(match, seat=0)[-1].areas[0].piles[0].faces[1] == FACE_DOWN
    assert pictures(match)[-1].areas[0].piles[0].faces[1].text == "7"


def test_the_picture_follows_stakes_and_results(stacked):
    match = stacked("8 A 8 7 3 9 2").play("10 insurance split double")
    own = pictures(match, seat=0)[-1].areas[1]
    assert [pile.label for pile in own.piles] == ["hard 20 · $20 · doubled", "hard 10 · $10 · in play"]
    assert own.note == "Balance $965 · insurance $5"
    last = pictures(match.play("stand"), seat=0)[-1]
    assert [pile.label for area in last.areas for pile in area.piles] == [
        "soft 18",
        "hard 20 · $20 · win",
        "hard 10 · $10 · lose",
    ]
    assert last.caption == f"Round 1 of {match.game.options.rounds}: +$5"
