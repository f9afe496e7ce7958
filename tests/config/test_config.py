import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

import feltbench
from feltbench.config.file import SHIPPED
from feltbench.config.resolve import make_plan
from feltbench.config.yaml_tree import read_yaml

ROOT = Path(__file__).parents[2]
CLEAN = """\
seeds: 1000
seed: 010
tasks:
  - game: holdem
    options:
      stack: 2000
      format: freezeout
settings:
  structured: true
players:
  - bot:tight
  - player: m@http://127.0.0.1:1/v1
    name: Zoë
    price: [1.5, 6]
    reasoning_effort: low
    extra_body: {top_K: 20, think: false}
"""


def plan_of(tmp_path, text, encoding="utf-8", players=(), **arguments):
    path = tmp_path / "my config é.yaml"
    path.write_bytes(text.encode(encoding))
    return make_plan((), players, {"config": path, **arguments})


def meaning(plan):
    return [(task.game.options, task.seeds) for task in plan.tasks], plan.players, plan.settings


def test_a_config_says_what_it_seems_to(tmp_path):
    plan = plan_of(tmp_path, CLEAN)
    model = plan.players[1]
    assert (plan.settings.seed, plan.tasks[0].seeds, plan.tasks[0].game.options.stack) == ("010", 1000, 2000)
    assert (model.name, model.settings.price, model.settings.structured) == ("Zoë", (1.5, 6), True)
    assert model.settings.extra_body == {"top_K": 20, "think": False}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (f"```yaml\n{CLEAN}```\n", "utf-8"),
        (CLEAN.replace("  ", "\t"), "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-16"),
        (
            CLEAN.replace("  - ", "\t-\t").replace("      ", "\t\t\t").replace("    ", "\t  ").replace(": ", ":\t"),
            "utf-8",
        ),
        (CLEAN.replace("holdem", "HoldEm").replace("freezeout", "FREEZEOUT").replace("true", "Yes"), "utf-8"),
        (CLEAN.replace("low", "Low").replace("seeds", "Seeds").replace("bot:tight", "Bot:Tight"), "utf-8"),
        (CLEAN.replace("1000", "1,000").replace("2000", "$2,000").replace("[1.5, 6]", "$1.50/$6"), "utf-8"),
        (CLEAN.replace("010", "“010”").replace("  structured", "\u00a0\u00a0structured"), "utf-8"),
        (CLEAN.replace("settings:", "settings: &all").replace("    name", "    <<: *all\n    name"), "utf-8"),
    ],
)
def test_a_config_as_people_save_it_reads_the_same(tmp_path, text, encoding):
    assert meaning(plan_of(tmp_path, text, encoding)) == meaning(plan_of(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"A:\tB"', "A:\tB"),
        ("'a,\xa0b\t# c'\t# a comment", "a,\xa0b\t# c"),
        ('"a\n```\n\t\t\t\xa0b"', "a ``` \xa0b"),
        ("|\t# a comment\n\t\t\t\tA:\tB\t\n\t\t\t\t-\tC", "A:\tB\t\n-\tC\n"),
        ("|-\n        if a:\n        \tb", "if a:\n\tb"),
    ],
)
def test_quoted_text_is_never_altered(tmp_path, written, meant):
    text = CLEAN.replace("  ", "\t").replace(" {top_K: 20, think: false}", f"\n\t\t\tstop:\t{written}\n\t\t\tn:\t1")
    assert plan_of(tmp_path, text).players[1].settings.extra_body == {"stop": meant, "n": 1}


@given(st.lists(st.text("a:,-#`'\" \t\xa0\n", max_size=8), max_size=4), st.sampled_from(["'", '"']))
def test_quoted_text_is_read_as_pyyaml_reads_it(tmp_path_factory, texts, quote):
    written = "".join(f"  {n}: {quote}{text.replace(quote, '')}{quote}\n" for n, text in enumerate(["", *texts]))
    path = tmp_path_factory.getbasetemp() / "quoted.yaml"
    path.write_bytes(f"```yaml\nall:\t\t# untidy\n{written}```".encode())
    assert read_yaml(path).value() == yaml.safe_load(f"all:\n{written}")


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 13), ("utf-32", 1)])
def test_an_encoding_that_pyyaml_lacks_is_refused_with_the_cure(tmp_path, encoding, line):
    with pytest.raises(feltbench.InputError, match=f"line {line}: .*Save the file as UTF-8"):
        plan_of(tmp_path, CLEAN, encoding)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds:", "seads:", "line 1, at seads: Unknown key 'seads'. Did you mean"),
        ("seeds: 1000", "seeds: 1,000,000", "line 1, at seeds: .*less than or equal to 100000"),
        ("seed: 010", "seeds: 5", "line 2, at seeds: This key was already given on line 1"),
        ("holdem", "holdum", "line 4, at tasks.game: .*Did you mean 'holdem'"),
        ("stack: 2000", "stack: lots", "line 6, at tasks.options.stack: .*'lots' is not a number"),
        ("stack:", "stak:", "line 6, at tasks.options.stak: .*Did you mean 'stack'"),
        ("low", "lots", "line 15, at players.reasoning_effort"),
        ("  - player: m@", "  - model: m@", "line 12, at players.model: Unknown key"),
        ("name: Zoë", "key_env: sk-SECRET", "line 13, at players.key_env: .*never the key itself"),
        ("name: Zoë", "api_key: sk-SECRET", "line 13, at players.api_key: Unknown key"),
        ("name: Zoë", "name: [sk-SECRET", "line 14: This is not valid YAML.*on line 13"),
        ("{top_K", "{a: !!python/name:os.system , top_K", "line 16, at players.extra_body: This is not plain data"),
        ("seed: 010", "seed: " + "[" * 5000, "line 2: This is past the limit of 20 levels"),
        ("seed: 010", "seed: &a [*a]", "line 2: This is past the limit of 50,000 values"),
        ("seed: 010", "# " + "x" * 1_000_000, "is over the limit of 1,000,000 bytes"),
    ],
    ids=lambda value: value[:24],
)
def test_an_error_gives_the_file_line_and_key(tmp_path, old, new, message):
    with pytest.raises(feltbench.InputError, match=f"my config é.yaml,? {message}") as refusal:
        plan_of(tmp_path, CLEAN.replace(old, new))
    assert "SECRET" not in str(refusal.value)


def test_a_billion_laughs_are_refused(tmp_path):
    lines = ["a0: &a0 [x, x]"] + [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
    with pytest.raises(feltbench.InputError, match="aliases expanded"):
        plan_of(tmp_path, "\n".join(lines))


def test_the_more_specific_setting_wins(tmp_path):
    text = CLEAN.replace("structured: true", "reasoning_effort: high\n  temperature: 1\n  retries: 9")
    plan = plan_of(
        tmp_path, text, players=["n@http://127.0.0.1:1/v1", "Zoë"], reasoning_effort="medium", retries=1, seeds=3
    )
    found = [(p.settings.reasoning_effort, p.settings.retries, p.settings.temperature) for p in plan.players[1:]]
    assert (found, plan.tasks[0].seeds) == ([("low", 1, 1), ("medium", 1, 1)], 3)


def test_eval_yaml_is_the_standard_protocol():
    assert (ROOT / "eval.yaml").read_bytes() == (SHIPPED / "eval.yaml").read_bytes()
    plan = make_plan((), ["openai:gpt-4o", "openai:o3"], {"config": ROOT / "eval.yaml"})
    tasks = [(task.game.name, task.seeds, task.game.options.rounds, task.game.options.balance) for task in plan.tasks]
    assert tasks == [("blackjack", 50, 25, 1000), ("roulette", 50, 25, 1000)]
    settings = [(p.settings.temperature, p.settings.max_tokens, p.settings.retries) for p in plan.players]
    assert settings == [(0.7, 500, 0), (0.6, 16000, 0)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["quick", "standard"])
def test_a_shipped_config_plays_all_four_games_and_states_its_cost(name):
    estimates = [row for row in feltbench.estimate(players="m@http://127.0.0.1:1/v1", config=name) if row.player == "m"]
    assert {row.game for row in estimates} == {"blackjack", "roulette", "holdem", "deal"}
    stated = re.search(r"([\d,]+) to ([\d,]+) calls", (SHIPPED / f"{name}.yaml").read_text(encoding="utf-8"))
    ends = [sum(row.calls_range[end] for row in estimates) for end in (0, 1)]
    assert ends == pytest.approx([int(end.replace(",", "")) for end in stated.groups()], rel=0.1)


def test_the_example_with_many_providers_needs_no_key_to_be_estimated():
    assert len({row.player for row in feltbench.estimate(config=ROOT / "examples" / "providers.yaml", seeds=1)}) >= 12
