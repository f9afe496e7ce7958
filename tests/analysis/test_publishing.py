import csv
import io
import re

import pytest
from markdown_it import MarkdownIt

import feltbench
from feltbench import Player
from tests.support.cli import feltbench as command

NAMES = ['=HYPERLINK("x"),1', "a|b *c* _d_ `e` <i>f</i> [g](h) &amp; \\", "50% $x^2$ #1 {a}~--b \\input{z}", "模型 é"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    players = [Player("bot:random", name) for name in NAMES]
    return feltbench.run("blackjack", players, out=tmp_path_factory.mktemp("names"), seeds=2, options={"rounds": 2})


def test_csv_has_exact_figures_and_no_formula(run):
    lines = list(csv.DictReader(io.StringIO(command("leaderboard", run.folder, "--format", "csv").out)))
    rows = run.leaderboard()
    assert [float(line["score"]) for line in lines] == [row.score for row in rows]
    assert {line["player"] for line in lines} == {f"'{NAMES[0]}", *NAMES[1:]}


def test_markdown_renders_each_name_as_it_is(run):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(run.leaderboard_text("markdown"))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert {"".join(part.content for part in cell) for cell in cells} >= set(NAMES)


def test_latex_leaves_no_special_character_of_a_name_bare(run):
    text = run.leaderboard_text("LaTeX")
    assert r"50\% \$x\textasciicircum{}2\$ \#1 \{a\}\textasciitilde{}-{}-b \textbackslash{}input\{z\}" in text
    lines = [line for line in text.splitlines() if line.endswith(r"\\")]
    columns = len(re.search(r"tabular}{(\w+)}", text)[1])
    assert [len(re.split(r"(?<!\\)&", line)) for line in lines] == [columns] * (1 + len(NAMES))


def test_an_unknown_format_names_the_known_ones(run):
    ended = command("leaderboard", run.folder, "--format", "html")
    assert ended.status == 2 and "csv, markdown, latex" in ended.err
