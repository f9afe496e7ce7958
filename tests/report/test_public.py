"""A report that is safe to publish, and what every report says of itself."""

import json
import re
import zlib
from datetime import UTC, datetime
from importlib.metadata import version
from types import SimpleNamespace

import pytest

import feltbench
from feltbench.analysis.formatting import span
from feltbench.core.errors import InputError
from feltbench.store.reader import read_run
from tests.support.cli import feltbench as command
from tests.support.pages import Page, contents, reachable_matches, words
from tests.support.server import Answer, StandIn, legal_move

pytestmark = pytest.mark.slow

SEED = "heron-on-the-weir"
OWN_TEXTS = ["Mind the otter", "Mind the mink"]


def chatty(call):
    if call.digest % 7 == 0:
        return '{"action": "kingfisher"}'
    return Answer(json.dumps({**json.loads(legal_move(call)), "explanation": "a moorhen told me"}), "coots first")


@pytest.fixture(scope="module")
def published(tmp_path_factory, quizzes):
    """All four games and a private exam, in a folder named after the seed, published over a full report."""
    folder, out = tmp_path_factory.mktemp(SEED), tmp_path_factory.mktemp("out")
    with StandIn(chatty) as server:
        model, shared = f"m=model@{server.url}", {"out": folder, "seed": SEED, "prices": {"m": "1/2"}}
        short = {"rounds": 3, "hands": 2, "max_turns": 2}
        feltbench.run(
            ["blackjack", "roulette", "holdem", "deal"], [model, "bot:random"], seeds=1, options=short, **shared
        )
        for text in OWN_TEXTS:
            run = feltbench.exam(quizzes, [model, "bot:best"], questions=6, instructions=text, **shared)
    run.report(out)
    full = everything_in(out)
    front = words(out / "index.html")
    assert command("report", folder, "-o", out, "--public").status == 0
    return SimpleNamespace(run=run, out=out, full=full, full_front=front)


def everything_in(folder):
    """Each file's name and bytes, with a page's and a script's escapes undone and a PDF's streams unpacked."""
    found = []
    for name, data in contents(folder).items():
        if name.endswith(".pdf"):
            streams = re.findall(rb"/FlateDecode.*?stream\n(.*?)endstream", data, re.DOTALL)
            data += b"".join(zlib.decompressobj().decompress(each) for each in streams).replace(b"\0", b"")
        text = data.decode(errors="replace")
        found += [name, text, Page(text).text if name.endswith(".html") else text.replace('\\"', '"')]
    return "\n".join(found)


def secrets_of(run):
    with read_run(run.folder) as reader:
        seeds = [seed for series in reader.seeds().values() for seed in series]
        records = [reader.record(spec.id) for spec in reader.specs()]
    attempts = [attempt for record in records for step in record.steps for attempt in step.attempts]
    lines = {line for attempt in attempts for _, text in attempt.messages for line in text.splitlines()}
    questions = [record.spec.question for record in records if record.spec.question]
    return {
        "seed text": [SEED],
        "seeds": [seed[:12] for seed in seeds],
        "matches": [record.spec.id[:12] for record in records],
        "questions": [text for each in questions for text in (each.id[:12], json.dumps(each.observation["cards"]))],
        "own texts": OWN_TEXTS,
        "prompts": [line for line in lines if len(line) > 24],
        "replies": ["kingfisher", "a moorhen told me", "coots first"],
    }


def test_no_file_of_a_public_report_holds_a_secret(published):
    public = everything_in(published.out)
    for kind, secrets in secrets_of(published.run).items():
        assert any(secret in published.full for secret in secrets), f"the search misses {kind} in a full report"
        assert [secret for secret in secrets if secret in public] == []


def test_nothing_of_one_match_is_left_to_work_a_deal_out_from(published):
    assert reachable_matches(published.out / "index.html") == set()
    assert {name.rpartition(".")[2] for name in contents(published.out) if "assets/" not in name} == {
        "html",
        "svg",
        "pdf",
    }
    public = everything_in(published.out)
    for of_one_match in ("Bankroll", "Seed 0", 'class="grid"', "Costliest"):
        assert of_one_match in published.full
        assert of_one_match not in public


def test_it_keeps_every_row_with_its_chart_and_method(published):
    boards = " ".join(words(page) for page in published.out.glob("site/*-??????.html"))
    assert boards.count("Method Skill is") + boards.count("Method Overall skill is") == 3
    assert all(f"m [instructions=withheld {number}]" in boards for number in (1, 2))
    for row in published.run.leaderboard():
        assert row.metric != "skill" or span("{:.1f}", row.low, row.high) in boards
    charts = [name for name in contents(published.out) if name.startswith("site/charts/overall")]
    assert {name.rpartition("-")[2] for name in charts} >= {"score.svg", "score.pdf", "cost.svg", "cost.pdf"}


def test_every_report_shows_its_date_version_models_and_commitment(published):
    with read_run(published.run.folder) as reader:
        digests = [commitment.digest for commitment in reader.commitments()]
        served = {call.served_model for call in reader.calls() if call.served_model}
    assert served
    facts = [f"{datetime.now(UTC):%Y-%m-%d}", f"Feltbench {version('feltbench')}", *digests, *served]
    for front in (published.full_front, words(published.out / "index.html")):
        assert [fact for fact in facts if fact not in front.partition("About this report")[2]] == []


def test_it_is_never_written_beside_the_run_itself(published):
    with pytest.raises(InputError, match="holds a run"):
        published.run.report(published.run.folder, public=True)


@pytest.mark.parametrize(("seed", "warned"), [("2024", True), (SEED, False), (None, False)])
def test_a_seed_that_could_be_guessed_from_its_commitment_is_warned_of(tmp_path, quizzes, caplog, seed, warned):
    feltbench.exam("red", "bot:best", out=tmp_path, seed=seed, questions=1).report(tmp_path / "out", public=True)
    assert ("test guesses" in caplog.text) == warned
