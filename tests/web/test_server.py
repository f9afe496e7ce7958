"""The server, by its addresses: who it answers, how a table behaves, and what it keeps to itself."""

import json
import socket
import threading

import pytest

import feltbench
from feltbench.core.errors import InputError
from feltbench.core.game import match_spec
from feltbench.core.records import Entrant
from feltbench.core.registry import load_game
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.cards import DECK
from feltbench.match.facts import Started
from feltbench.players.spec import PlayerSpec
from feltbench.store.reader import read_run
from feltbench.store.writer import write_run
from feltbench.web.server.routes import MAX_BODY_BYTES
from tests.support.browser import Served, play_run, script_data
from tests.support.runs import wait_until
from tests.support.server import Answer, Error
from tests.web.playing import BET, BLACKJACK, crawl, last_line, move, passive


def cards_in(lexicon):
    return {lexicon["texts"][text] + lexicon["texts"][suit] for text, suit, *_ in lexicon["faces"] if suit}


def test_only_its_own_pages_are_answered_and_play_needs_the_token(served, folder):
    status, text = served.ask("/", Authorization="")
    assert (status, "No matches yet" in text, served.token in text) == (200, True, False)
    assert served.headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in served.headers["Content-Security-Policy"]
    assert served.ask("/", Host=f"localhost:{served.port}")[0] == 200
    for headers in ({"Host": f"rebound.example:{served.port}"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}):
        assert served.ask("/", **headers)[0] == served.ask("/table/sit", BLACKJACK, **headers)[0] == 403
    for token in ("", "Bearer wrong", "Bearer é"):
        assert served.ask("/table", Authorization=token)[0] == 401
        assert served.ask("/table/sit", BLACKJACK, Authorization=token)[0] == 401
    assert not folder.exists()


def test_bad_requests_get_a_reason_and_leave_the_table_empty(served, folder):
    holdem = {"game": "holdem", "name": "Ada"}
    for body, reason in [
        (b"{", "Bad request"),
        (b"[" * 10_000, "Bad request"),
        ({"name": "Ada"}, "Bad game"),
        ({**BLACKJACK, "game": "blackjak"}, "Did you mean 'blackjack'"),
        ({**BLACKJACK, "options": {"rounds": 0}}, "option rounds"),
        ({**BLACKJACK, "name": "a\x1bb"}, "no control codes"),
        (holdem, "2 seats"),
        ({**holdem, "opponents": ["human"]}, "one person"),
        ({**holdem, "opponents": ["x=cmd:true"]}, "only with -p"),
        ({**holdem, "opponents": ["bot:nobody"]}, "Unknown holdem bot"),
    ]:
        status, text = served.ask("/table/sit", body)
        assert (status, reason in json.loads(text)["error"]) == (400, True), text
    assert served.ask("/table/sit", b" " * (MAX_BODY_BYTES + 1))[0] == 413
    assert served.ask("/table/move", {"stamp": 0, "move": BET})[0] == served.ask("/table/resume", {})[0] == 409
    assert served.at_rest()["status"] == "empty"
    assert not folder.exists()


def test_only_the_reports_own_files_are_served(served):
    served.act("sit", **BLACKJACK)
    for path in ("/run.sqlite", "/site/../run.sqlite", "/site/assets/../../site.py", "/site/replays/none.js"):
        assert served.ask(path)[0] == 404


def test_a_port_in_use_and_a_file_for_a_folder_are_refused(served, tmp_path):
    with pytest.raises(InputError, match=f"port {served.port}: it is in use"), Served(tmp_path, port=served.port):
        pass
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a file"), Served(tmp_path / "file"):
        pass


def test_the_run_has_one_writer_at_a_time(served, folder):
    with write_run(folder):
        assert "in use by another process" in served.ask("/table/sit", BLACKJACK)[1]
    served.act("sit", **BLACKJACK)
    status, text = served.ask("/table/sit", BLACKJACK)
    assert (status, "already under way" in text) == (409, True)
    with pytest.raises(InputError, match="in use"):
        play_run(folder, "blackjack", "bot:basic", seeds=1)


def test_a_move_is_judged_and_cannot_be_played_twice(served):
    asked = served.act("sit", game="roulette", name="Ada")
    refused = move(served, asked, {"action": "bet", "bets": [{"type": "red", "amount": 10**6}]})
    assert "maximum" in refused["question"]["rejection"]
    played = move(served, refused, {"action": "pass"})
    assert served.ask("/table/move", {"stamp": refused["stamp"], "move": {"action": "pass"}})[0] == 409
    assert served.at_rest() == played


def test_a_match_outlasts_leaving_and_a_stopped_server(folder):
    with Served(folder) as served:
        dealt = move(served, served.act("sit", **BLACKJACK), BET)
        assert served.act("leave")["status"] == "empty"
        assert served.act("sit", **BLACKJACK)["scene"] == dealt["scene"]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", served.port))
    with Served(folder) as served:
        assert served.act("sit", **BLACKJACK)["question"] == dealt["question"]


def test_leaving_stores_the_call_in_flight_first(served, stand_in):
    stand_in.delay, stand_in.responder = 0.3, lambda call: json.dumps(passive(call.prompt.rpartition(":")[2]))
    seating = {"game": "holdem", "name": "Ada", "opponents": [f"model@{stand_in.url}"]}
    state = served.act("sit", **seating)
    served.ask("/table/move", {"stamp": state["stamp"], "move": {"action": "call"}})
    wait_until(lambda: stand_in.count)
    assert served.act("leave")["status"] == "empty"
    assert served.act("sit", **seating)["status"] == "asking"
    assert len({call.prompt for call in stand_in.calls}) == stand_in.count


def test_a_playing_browser_gets_no_hidden_card_seed_or_prompt_of_the_opponent(served, folder, stand_in, deal_from):
    def opponent(call):
        return Answer(json.dumps({"reasoning": "SECRET", **passive(call.prompt.rpartition(":")[2])}), "SECRET")

    deal_from("5eed" * 16)
    stand_in.responder = opponent
    stand_in.inject(Error(400, "Could not read this prompt: SECRET"))
    state = served.act("sit", game="holdem", options={"hands": 1}, name="Ada", opponents=[f"model@{stand_in.url}"])
    state = move(served, state, {"action": "call"})
    assert (state["status"], "model cannot go on" in state["reason"]) == ("paused", True)
    state = served.act("resume")
    with read_run(folder) as reader:
        (spec,) = reader.specs()
        hidden = [event for event in reader.record(spec.id).events() if not event.visible_to(0)]
    assert served.ask(f"/site/replays/{spec.id}.js")[0] == 404
    crawl(served)
    assert spec.id not in "".join(served.heard)

    assert move(served, state, {"action": "raise", "raise_amount": 100})["status"] == "asking"
    stand_in.inject(Answer(json.dumps({"reasoning": "SECRET", "action": "fold"})))
    review = move(served, served.at_rest(), {"action": "all_in"})["review"]
    replay = script_data(crawl(served)[f"/site/replays/{spec.id}.js"])

    assert spec.id in review["replay"]
    assert list(replay["views"]) == ["0"]
    assert [(made["seat"], made["step"]) for made in replay["decisions"]] == [(0, 0), (0, 1), (0, 2)]
    scenes = [json.loads(text).get("scene") for text in served.heard if text.startswith("{")]
    drawn = set().union(cards_in(replay["lexicon"]), *(cards_in(scene) for scene in scenes if scene))
    (theirs,) = [event.data["cards"] for event in hidden]
    assert len(drawn) == 2 + 4
    assert not drawn & set(theirs)
    everything = "".join(served.heard)
    for secret in (spec.seed, "SECRET", "You are Player 2", *theirs, *(json.dumps(card)[1:-1] for card in theirs)):
        assert secret not in everything
    assert [row.matches for row in feltbench.open_run(folder).leaderboard() if row.player == "Ada"] == [1]


def birthday_against(last_card, reply, folder, monkeypatch):
    """What a browser is told while it charges an opponent who holds this card, and how often that one was asked."""
    top = ["birthday", "red", "red", "green", "green", "1M", "2M", "3M", "4M", last_card, "yellow", "yellow"]
    deck = list(DECK)
    for card in top:
        deck.remove(card)
    shuffled = rules.new_game

    def stacked(options, seed):
        state = shuffled(options, seed)
        state.deck = (*top, *deck)
        return state

    monkeypatch.setattr(rules, "new_game", stacked)
    asked, may_answer = threading.Event(), threading.Event()

    def rival(system, request):
        asked.set()
        may_answer.wait(60)
        return reply

    with Served(folder, players=[PlayerSpec("rival", "rival", "function", function=rival)]) as served:
        before = served.act("sit", game="deal", name="Ada", opponents=["rival"])
        pages = crawl(served)
        served.ask("/table/move", {"stamp": before["stamp"], "move": {"action": "birthday"}})
        if last_card == "just_say_no":
            assert asked.wait(60)
            meanwhile = json.loads(served.ask("/table")[1])
            assert (meanwhile["awaited"], last_line(meanwhile)) == (["rival"], "Ada plays Birthday: rival owes 2M")
        may_answer.set()
        after = served.at_rest()
        assert crawl(served) == pages
        return (before, after, pages), asked.is_set()


@pytest.mark.parametrize("reply", [{"action": "accept"}, "no move, so a fallback"])
def test_nothing_tells_that_an_opponent_was_asked_about_a_just_say_no(reply, tmp_path, monkeypatch):
    told, was_asked = birthday_against("just_say_no", reply, tmp_path / "a" / "run", monkeypatch)
    told_otherwise, was_asked_otherwise = birthday_against("5M", reply, tmp_path / "b" / "run", monkeypatch)
    assert (was_asked, was_asked_otherwise) == (True, False)
    assert told == told_otherwise


def test_the_live_report_has_no_seeds_and_hides_one_that_a_person_is_playing(served, folder):
    run = play_run(folder, "blackjack", "bot:basic", seeds=2, options={"rounds": 2})
    game, (shared, other) = load_game("blackjack", {"rounds": 2}), (run.match(id).spec for id in run.match_ids())
    assert served.ask(f"/site/replays/{shared.id}.js")[0] == 200
    with write_run(folder) as writer:
        writer.add([Started(match_spec(game, shared.seed, 0, [Entrant("Ada", "human", "human")]), [])])
        writer.commit()
    assert served.ask(f"/site/replays/{shared.id}.js")[0] == 404
    assert f"/site/replays/{other.id}.js" in crawl(served)
    assert not any(spec.seed in text for spec in (shared, other) for text in served.heard)
