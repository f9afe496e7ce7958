import tracemalloc

import pytest

import feltbench
from feltbench.formats import sources
from feltbench.formats.protocol import Format, load_format
from feltbench.store.reader import read_run
from tests.games.holdem.hands import HISTORY
from tests.support import cli

FAULTS = [
    ("'NT'", "'PO'", "another variant"),
    ("'NT'", "'FT'", "another variant"),
    ("p3 cbr 2500", "p1 cbr 2500", "an action out of turn"),
    ("p3 cbr 2500", "p3 cbr 1500", "a raise of an illegal size"),
    ("d db 3s", "d db As", "a card that is dealt twice"),
    ("min_bet = 1000", "", "a missing or malformed field"),
    ("[0, 0, 0]", "[0, 0, 0", "not valid TOML"),
]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def sections(hands):
    return "".join(f"[{number}]\n{hand}\n" for number, hand in enumerate(hands, 1))


def first_names(run):
    return [run.match(match_id).spec.players[0].name for match_id in run.match_ids()]


def test_unreadable_hands_are_skipped_on_request_and_counted_by_reason(tmp_path):
    hands = [hand for old, new, _ in FAULTS for hand in (HISTORY.replace(old, new), HISTORY)]
    path = write(tmp_path / "hands.phhs", sections(hands))
    refused = cli.feltbench("import", path, "-o", tmp_path / "run")
    assert refused.status == 2 and "--skip-unreadable" in refused.err and not (tmp_path / "run").exists()
    ended = cli.feltbench("import", path, "-o", tmp_path / "run", "--skip-unreadable")
    assert ended.status == 0 and "Zoë" in ended.out and "Imported 7 matches, and skipped 7." in ended.err
    assert f"Skipped 2 for another variant. The first is {path}, section [1]: the variant is 'PO'" in ended.err
    run = feltbench.import_file(path, tmp_path / "run", skip_unreadable=True)
    assert run.skipped == {reason: 1 for *_, reason in FAULTS} | {"another variant": 2}
    assert run.imported == len(run.match_ids()) == 7


def test_a_long_file_is_refused_without_being_read_to_its_end(tmp_path):
    path = write(tmp_path / "hands.phhs", sections(["variant = 'PO'", *[HISTORY] * 200, "variant = 'FT'"]))
    with pytest.raises(feltbench.InputError, match=r"'PO'.*\nAny later matches were not checked"):
        feltbench.import_file(path, tmp_path / "run")


def test_skipping_every_hand_is_an_error_that_says_why(tmp_path):
    path = write(tmp_path / "hand.phh", HISTORY.replace("'NT'", "'PO'"))
    with pytest.raises(feltbench.InputError, match=r"(?s)no match to import.*1 for another variant"):
        feltbench.import_file(path, tmp_path / "run", skip_unreadable=True)
    assert not (tmp_path / "run").exists()


def test_folders_and_files_are_read_once_each_in_their_natural_order(tmp_path):
    for name in ("set/a/10.phh", "set/a/2.PHH", "set/b/1.phh", "more.phh"):
        write(tmp_path / name, HISTORY.replace("Zoë", name))
    for name in ("set/README.md", "set/a/._2.phh", "set/.trash/3.phh"):
        write(tmp_path / name, "not a hand")
    named = [tmp_path / "set", str(tmp_path / "more.phh"), tmp_path / "set/b/1.phh"]
    run = feltbench.import_file(named, tmp_path / "run")
    assert first_names(run) == ["set/a/2.PHH", "set/a/10.phh", "set/b/1.phh", "more.phh"] and run.imported == 4
    assert [run.match(match_id).spec.seed_number for match_id in run.match_ids()] == [0, 1, 2, 3]
    assert cli.feltbench("import", *named, "-o", run.folder).status == 0 and len(run.match_ids()) == 4
    with pytest.raises(feltbench.InputError, match="has nothing to import"):
        feltbench.import_file(run.folder, tmp_path / "other")


class Halting(Format):
    """A third party's, which knows nothing of skipping."""

    name, games, suffixes = "phh", ("holdem",), (".phh",)

    def write(self, specs, load, path):
        return []

    def read(self, path, options):
        yield from load_format("phh").read(path, options)
        if path.stem == "bad":
            raise feltbench.InputError(f"{path} ends too soon.")


def test_a_file_that_fails_part_way_is_skipped_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "load_format", lambda _: Halting())
    for name in ("a", "bad", "c"):
        write(tmp_path / "set" / f"{name}.phh", HISTORY.replace("Zoë", name))
    with pytest.raises(feltbench.InputError, match=r"bad\.phh ends too soon"):
        feltbench.import_file(tmp_path / "set", tmp_path / "run")
    run = feltbench.import_file(tmp_path / "set", tmp_path / "run", skip_unreadable=True)
    assert (first_names(run), run.imported, run.skipped) == (["a", "c"], 2, {"a whole file that cannot be read": 1})


def test_an_imported_run_can_be_read_while_more_is_imported(tmp_path):
    run = feltbench.import_file(write(tmp_path / "a.phh", HISTORY), tmp_path / "run")
    with read_run(run.folder) as reader:
        feltbench.import_file(write(tmp_path / "b.phh", HISTORY.replace("Zoë", "Bo")), run.folder)
        assert len(reader.finished_ids()) == 1
    assert first_names(run) == ["Zoë", "Bo"]


def test_a_file_is_never_held_in_memory(tmp_path):
    path = write(tmp_path / "long.phhs", sections([f"{HISTORY}_note = '{'x' * 50_000}'"] * 60))
    next(load_format("phh").read(write(tmp_path / "short.phh", HISTORY), {}))
    tracemalloc.start()
    count = sum(1 for _ in load_format("phh").read(path, {}))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 60 and peak < path.stat().st_size / 3
