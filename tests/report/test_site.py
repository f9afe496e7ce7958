"""The report's files, read without a browser."""

import subprocess
import sys
from dataclasses import replace

import pytest

import feltbench
from feltbench.analysis.boards.spending import Spending
from feltbench.core.errors import InputError
from feltbench.core.registry import load_game
from feltbench.match.facts import Played, Started, facts_of
from feltbench.match.selfplay import play_bots
from feltbench.report import write_report
from feltbench.report.site import Site
from feltbench.store.writer import write_run
from tests.support.browser import play_run
from tests.support.pages import Page, contents, reachable_matches, read, replay_of, words


def store(folder, facts):
    with write_run(folder) as writer:
        writer.add(facts)
        writer.commit()


def unfinished(record):
    return [Started(record.spec, record.opening), *(Played(record.spec.id, step) for step in record.steps[:2])]


@pytest.fixture
def begun(tmp_path):
    """A run whose one match is unfinished, so that its report has no charts to wait for."""
    record = play_bots(load_game("blackjack", {"rounds": 2}), "begun", ["basic"])
    store(tmp_path / "run", unfinished(record))
    return tmp_path / "run", record.spec.id


def test_every_match_of_every_board_is_reachable_and_no_link_is_broken(tmp_path, monkeypatch, kuhn):
    monkeypatch.setattr("feltbench.report.replay.catalogue._MATCHES_A_PAGE", 2)
    play_run(tmp_path, "kuhn", ["bot:sound", "bot:random"], seeds=3, options={"hands": 2})
    game = load_game("kuhn", {"hands": 3})
    finished, waiting = (play_bots(game, seed, ["sound", "random"]) for seed in "ab")
    store(tmp_path, [*facts_of(finished, game), *unfinished(waiting)])

    index = write_report(tmp_path, tmp_path)

    assert index == tmp_path / "index.html"
    matches = reachable_matches(index)
    assert len(matches) == 8
    assert {replay_of(tmp_path, match)["finished"] for match in matches} == {True, False}
    overview = Page(read(index)).text
    assert all(part in overview for part in ("Kuhn poker (hands=2)", "Kuhn poker (hands=3)", "Across games"))


@pytest.mark.slow
def test_an_imported_run_has_exhibits_and_replays_but_no_seed_or_cost(tmp_path):
    run = play_run(tmp_path / "played", "roulette", "bot:martingale", seeds=2, options={"rounds": 4})
    run.export("casino", tmp_path / "casino.parquet")
    feltbench.import_file(tmp_path / "casino.parquet", tmp_path / "run", options={"roulette.rounds": 4})

    index = write_report(tmp_path / "run", tmp_path / "out")

    assert "unknown" in Page(read(index)).text
    assert [replay_of(index.parent, match)["seed"] for match in reachable_matches(index)] == [None, None]
    everything = " ".join(Page(read(page)).text for page in index.parent.rglob("*.html"))
    assert all(words in everything for words in ("Bankroll", "Betting behaviour", "cannot be verified"))


def test_a_player_in_several_seats_is_told_apart(tmp_path):
    record = play_bots(load_game("deal", {"seats": 3, "max_turns": 3}), "twins", ["random", "greedy", "random"])
    store(tmp_path, unfinished(record))
    write_report(tmp_path, tmp_path)
    names = [player["name"] for player in replay_of(tmp_path, record.spec.id)["players"]]
    assert names == ["bot:random #1", "bot:greedy", "bot:random #3"]


def test_an_empty_run_has_a_first_page(tmp_path):
    store(tmp_path, [])
    assert "No matches yet" in read(write_report(tmp_path, tmp_path / "out"))


def test_a_folder_with_no_run_is_refused_and_nothing_is_made(tmp_path):
    with pytest.raises(InputError, match="no run"):
        write_report(tmp_path, tmp_path / "out")
    assert list(tmp_path.iterdir()) == []


def test_events_that_todays_game_cannot_draw_are_listed(tmp_path):
    record = play_bots(load_game("roulette", {"rounds": 2}), "old", ["flat"])
    store(tmp_path, [Started(record.spec, [replace(record.opening[0], data={"chips": 7})])])
    write_report(tmp_path, tmp_path)
    assert 'start: {"chips": 7}' in replay_of(tmp_path, record.spec.id)["lexicon"]["texts"]


def test_a_rebuild_drops_its_own_stale_files_and_keeps_everyone_elses(tmp_path, begun):
    run, match_id = begun
    write_report(run, run)
    replay = run / "site" / "replays" / f"{match_id}.js"
    mine = {"notes.txt": b"mine", "site/mine.html": b"mine", "site/replays/copy.js": replay.read_bytes()}
    for name, data in mine.items():
        (run / name).write_bytes(data)
    before = contents(run)
    write_report(run, run)
    assert contents(run) == before

    store(tmp_path / "empty", [])
    write_report(tmp_path / "empty", run)
    assert not replay.exists()
    assert {name: contents(run)[name] for name in (*mine, "run.sqlite")} == {**mine, "run.sqlite": before["run.sqlite"]}


@pytest.mark.parametrize("name", ["index.html", "site", "site/replays", "site/assets/base.css"])
def test_a_file_in_the_way_is_refused_and_left_alone(tmp_path, begun, name):
    out = tmp_path / "out"
    (out / name).parent.mkdir(parents=True)
    (out / name).write_bytes(b"mine")
    with pytest.raises(InputError, match="is not part of a Feltbench report"):
        write_report(begun[0], out)
    assert contents(out) == {name: b"mine"}


def test_an_interrupted_rebuild_leaves_the_earlier_report_whole(tmp_path, begun, monkeypatch):
    out = tmp_path / "out"
    write_report(begun[0], out)
    before = contents(out)

    def changed_then_interrupted(_, path, reader):
        if "replays/" in path:
            raise KeyboardInterrupt
        return "changed"

    monkeypatch.setattr(Site, "file", changed_then_interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_report(begun[0], out)
    assert contents(out) == before
    assert sorted(path.name for path in out.iterdir()) == ["index.html", "site"]


_KILLED = """
import os, sys
from pathlib import Path
from feltbench.report import write_report
from feltbench.report.site import Site

def then_killed(site, reader, files=Site.files):
    yield from files(site, reader)
    os._exit(9)

Site.files = then_killed
write_report(Path(sys.argv[1]), Path(sys.argv[2]))
"""


@pytest.mark.slow
def test_a_killed_build_leaves_nothing_behind(tmp_path, begun):
    assert subprocess.run([sys.executable, "-c", _KILLED, begun[0], tmp_path / "out"], check=False).returncode == 9
    assert list((tmp_path / "out").iterdir()) == []


def test_a_build_clears_what_a_killed_one_of_an_earlier_release_left(tmp_path, begun):
    out = tmp_path / "out"
    for name in (".feltbench-k3x9/0", ".feltbench-k3x9/1", ".feltbench-notes/mine.txt", "site/replay.html"):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).touch()
    write_report(begun[0], out)
    assert [name for name in contents(out) if name.startswith(".")] == [".feltbench-notes/mine.txt"]


def test_a_replay_holds_each_text_and_area_once(tmp_path):
    record = play_bots(load_game("deal", {"max_turns": 8}), "once", ["greedy", "random"])
    store(tmp_path, [Started(record.spec, record.opening), *(Played(record.spec.id, step) for step in record.steps)])
    write_report(tmp_path, tmp_path)
    replay = replay_of(tmp_path, record.spec.id)
    assert len(replay["views"]["all"]["frames"]) == len(list(record.events()))
    for table in replay["lexicon"].values():
        assert len(set(map(repr, table))) == len(table)


def test_a_verdict_does_not_deny_the_lead_of_a_common_opponent(tmp_path):
    players = ["one=bot:random", "two=bot:random"]
    run = feltbench.run("deal", players, against="bot:greedy", seeds=2, options={"max_turns": 4}, out=tmp_path)
    assert "No ranked player is yet surely better than another." in words(run.report(tmp_path / "report"))


def test_a_cost_reads_the_same_whatever_order_its_calls_were_added_in():
    assert Spending(known_usd=0.04255 + 1e-15).cost == Spending(known_usd=0.04255 - 1e-15).cost
