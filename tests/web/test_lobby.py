"""Names, unfinished matches, and the folder that they are kept in."""

import json

import pytest

import feltbench
from feltbench.api import tables
from feltbench.core.errors import InputError
from feltbench.core.records import Entrant
from feltbench.web.table.names import person_named
from tests.support import cli
from tests.support.browser import Served, play_run
from tests.support.pages import words
from tests.web.playing import BET, BLACKJACK, get, move, passive, play_on

RIVAL = Entrant("Champion", "openai:gpt-4o", "model", display_name="The Champ")


@pytest.mark.parametrize(
    "name",
    [
        *("bot:basic", " BOT:basic", "bot\uff1abasic", "bot basic", "b\u00f6t-basic", "openai:anything", "smol@here"),
        *("gpt-4o", "ChatGPT", "o3", "Claude Opus", "claude-3", "Qwen3", "Gemini 2.5", "champion", "the  champ"),
    ],
)
def test_a_name_that_reads_as_a_program_is_refused(name):
    with pytest.raises(InputError, match="reads as a bot's or a model's"):
        person_named(name, [RIVAL])


@pytest.mark.parametrize("name", ["Claude", "Gemma Li", "Botond", "Abbot", "Philip 2", "O'Neil", "李明", "Ada"])
def test_peoples_names_are_not(name):
    assert person_named(name, [RIVAL, Entrant("Ada", "human", "human")]).name == name


def test_the_name_of_a_player_in_the_run_is_taken(served, folder):
    play_run(folder, "roulette", "steady=bot:flat", seeds=1, options={"rounds": 1})
    assert "reads as a bot's" in served.ask("/table/sit", {**BLACKJACK, "name": "Steady"})[1]


def test_plain_serve_keeps_to_one_folder_and_says_how_to_come_back(tmp_path, monkeypatch):
    async def serve(folder, on_ready, **_):
        folder.mkdir(parents=True, exist_ok=True)
        on_ready("address")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("feltbench.web.serve", serve)
    said = [cli.feltbench("serve").out for _ in range(2)]
    tables.serve(on_ready=said.append)
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["table"]
    assert f"feltbench serve {tmp_path / 'runs' / 'table'}" in said[1]


def test_an_unfinished_match_is_offered_after_a_restart_until_it_is_over(folder):
    with Served(folder) as served:
        assert get(served, "/table/lobby")["unfinished"] == []
        dealt = move(served, served.act("sit", **BLACKJACK), BET)
    with Served(folder) as served:
        (left,) = get(served, "/table/lobby")["unfinished"]
        assert (left["name"], left["options"], left["moves"]) == ("Ada", "rounds 2", 1)
        state = served.act("continue", match=left["match"])
        assert state["question"] == dealt["question"]
        assert play_on(served, state)["status"] == "over"
        assert get(served, "/table/lobby")["unfinished"] == []
        assert "not waiting" in served.ask("/table/continue", {"match": left["match"]})[1]
    assert feltbench.open_run(folder).match_ids() == [left["match"]]


def test_a_models_address_is_asked_for_again_only_after_a_restart(folder, stand_in):
    stand_in.responder = lambda call: json.dumps(passive(call.prompt.rpartition(":")[2]))
    with Served(folder) as served:
        served.act("sit", game="holdem", name="Ada", opponents=[f"rival=smol@{stand_in.url}"])
        served.act("leave")
        assert served.ask("/table/sit", {"game": "holdem", "name": "Ada", "opponents": ["rival=smol"]})[0] == 400
        (left,) = get(served, "/table/lobby")["unfinished"]
        assert (left["retype"], served.act("continue", match=left["match"])["status"]) == ([], "asking")
    with Served(folder) as served:
        (left,) = get(served, "/table/lobby")["unfinished"]
        ((key, name, source),) = (model.values() for model in left["retype"])
        assert (name, source) == ("rival", "smol")
        for typed in ({}, {key: f"another@{stand_in.url}"}):
            assert "begun against rival" in served.ask("/table/continue", {"match": left["match"], "typed": typed})[1]
        state = served.act("continue", match=left["match"], typed={key: f"smol@{stand_in.url}"})
        assert (move(served, state, {"action": "call"})["status"], stand_in.count > 0) == ("asking", True)


def test_an_address_that_failed_is_asked_for_again(served, stand_in):
    wrong = f"smol@{stand_in.url}"
    stand_in.inject("not_found")
    state = served.act("sit", game="holdem", name="Ada", opponents=[wrong])
    assert move(served, state, {"action": "call"})["status"] == "paused"
    served.act("leave")
    (left,) = get(served, "/table/lobby")["unfinished"]
    assert [field["source"] for field in left["retype"]] == [wrong]


def test_only_an_abandoned_match_can_be_withdrawn_from_the_lobby(served, folder):
    state = move(served, served.act("sit", **BLACKJACK), BET)
    (match,) = feltbench.open_run(folder).match_ids()
    assert served.ask("/table/withdraw", {"match": match})[0] == 400
    play_on(served, state)
    assert "always counts" in served.ask("/table/withdraw", {"match": match})[1]


@pytest.mark.slow
def test_a_withdrawn_match_is_neither_resumed_nor_awaited_but_costs_the_rank(served, folder):
    move(served, served.act("sit", **BLACKJACK), BET)
    served.act("leave")
    (left,) = get(served, "/table/lobby")["unfinished"]
    served.act("withdraw", match=left["match"])
    assert get(served, "/table/lobby")["unfinished"] == []
    assert "unfinished" not in words(feltbench.open_run(folder).report(folder / "report")).lower()
    assert play_on(served, served.act("sit", **BLACKJACK))["status"] == "over"
    assert len(feltbench.open_run(folder).match_ids()) == 2
    assert "Ada is not ranked: 1 of its 2 matches was withdrawn" in served.ask("/")[1]
