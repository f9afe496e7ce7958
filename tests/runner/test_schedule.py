from collections import Counter
from hashlib import sha256

import pytest

import feltbench
from feltbench.config.resolve import make_plan
from feltbench.core.seeds import seeds_from_text
from feltbench.runner.schedule import Schedule
from tests.support import cli
from tests.support.runs import rows_of, sql


def matches(players, seats, seeds=2, **arguments):
    plan = make_plan("holdem", players, {"seeds": seeds, "options": {"seats": seats}, **arguments})
    schedule, (task,) = Schedule(plan, seeds_from_text("s", seeds)), plan.tasks
    specs = [spec for number in range(seeds) for spec in schedule.block(task, number)]
    assert schedule.count(task, seeds) == len(specs)
    seated = Counter(key for spec in specs for key in {player.key for player in spec.players})
    assert {share.player.key: share.matches for share in schedule.planned(task, seeds)} == seated
    return specs


def copies(count):
    return [f"p{number}=bot:random" for number in range(count)]


@pytest.mark.parametrize(("players", "seats"), [(2, 2), (5, 2), (4, 3), (6, 6), (14, 6), (20, 9)])
def test_on_each_seed_everyone_sits_in_each_seat_equally_often(players, seats):
    specs = matches(copies(players), seats)
    sat = Counter((spec.seed, seat, player.name) for spec in specs for seat, player in enumerate(spec.players))
    assert len(sat) == 2 * seats * players and len(set(sat.values())) == 1
    assert len({spec.id for spec in specs}) == len(specs)
    assert [spec.seed_number for spec in specs] == sorted(spec.seed_number for spec in specs)


def test_the_order_of_players_changes_no_match_and_a_new_one_only_adds():
    def ids(players):
        return {spec.id for spec in matches(players, 3)}

    assert ids(copies(4)) == ids(copies(4)[::-1]) < ids(copies(5))


@pytest.mark.parametrize("seats", [2, 4])
def test_against_one_opponent_cost_grows_with_the_number_of_players(seats):
    specs = matches(copies(5), seats, against="bot:tight")
    assert len({spec.id for spec in specs}) == 5 * seats * 2
    assert all([player.name for player in spec.players].count("bot:tight") == seats - 1 for spec in specs)


def test_the_common_opponent_plays_itself_only_when_alone():
    def names(players):
        return {player.name for spec in matches(players, 2, against="bot:tight") for player in spec.players}

    assert names(["bot:tight", "bot:loose"]) == {"bot:tight", "bot:loose"}
    assert names(["bot:tight"]) == {"bot:tight", "bot:tight #2"}


def test_a_person_never_sees_a_deal_twice():
    assert [spec.seed_number for spec in matches(["human", "bot:tight"], 2, seeds=3)] == [0, 1, 2]


def test_seeds_from_text_and_the_commitment_printed_before_play(tmp_path):
    ended = cli.feltbench("run", "roulette", "-p", "bot:flat", "--seed", "example", "--seeds", 2, "-o", tmp_path)
    seeds = [seed for (seed,) in sql(tmp_path, "SELECT seed FROM seeds ORDER BY number")]
    assert seeds[0] == "46755d2ebf4f636d6b267053e05c3abefcfe6d335c8d4ab21c8f6d0397f6a27c"
    assert ended.err.splitlines()[0].endswith(sha256(f"{seeds[0]}\n{seeds[1]}\n".encode()).hexdigest())


def test_a_seed_read_from_a_windows_file_is_the_same_seed(tmp_path):
    for text in ("café", "\ufeffcafe\u0301\r\n"):
        run = feltbench.run("roulette", "bot:flat", out=tmp_path, seed=text, seeds=1)
    assert [run.match(match).spec.seed for match in run.match_ids()] == [sha256("café:0".encode()).hexdigest()]


def test_random_seeds_differ_between_runs_and_each_named_bot_has_its_own_stream(tmp_path):
    runs = [feltbench.run("roulette", copies(2), out=tmp_path / name, seeds=1) for name in "ab"]
    records = [run.match(match_id) for run in runs for match_id in run.match_ids()]
    assert len({record.spec.seed for record in records}) == 2
    assert len({str([step.move for step in record.steps]) for record in records}) == 4


def test_a_bot_against_itself_scores_zero(tmp_path):
    run = feltbench.run("holdem", ["a=bot:station", "b=bot:station"], out=tmp_path, seeds=3, options={"hands": 10})
    assert [(row.score, row.raw, row.rank) for row in run.leaderboard()] == [(0, 0, 1)] * 2


def test_basic_against_dealer_is_settled_within_40_seeds_and_stays_so(tmp_path):
    for _ in range(2):
        run = feltbench.run("blackjack", ["bot:basic", "bot:dealer"], out=tmp_path, seed="s", until_decided=True)
        assert [(row.player, row.rank) for row in run.leaderboard()] == [("bot:basic", 1), ("bot:dealer", 2)]
        assert 10 <= rows_of(run)["bot:basic"].seeds <= 40
    assert run.compare("bot:basic", "bot:dealer")[0].better == "bot:basic"


def test_only_players_whose_place_is_open_get_more_seeds(tmp_path):
    players = ["a=bot:basic", "b=bot:basic", "bot:random"]
    run = feltbench.run("blackjack", players, out=tmp_path, seed="s", seeds=22, until_decided=True, margin=0)
    assert {name: (row.rank, row.seeds) for name, row in rows_of(run).items()} == {
        "a": (1, 22),
        "b": (1, 22),
        "bot:random": (3, 10),
    }


def test_equal_players_stop_once_within_the_margin(tmp_path):
    run = feltbench.run("blackjack", ["a=bot:basic", "b=bot:basic"], out=tmp_path, until_decided=True, margin=0.05)
    assert [row.seeds for row in run.leaderboard()] == [10, 10]


@pytest.mark.parametrize(("seats", "against"), [(2, None), (3, None), (3, "bot:tight")])
def test_matches_are_counted_without_being_made(seats, against):
    def schedule_of(bots, seeds, hands=1):
        arguments = {"seeds": seeds, "against": against, "options": {"seats": seats, "hands": hands}}
        plan = make_plan("holdem", [f"{name}=bot:random" for name in bots], arguments)
        schedule, (task,) = Schedule(plan, seeds_from_text("s", seeds)), plan.tasks
        return schedule, task, [spec for number in range(seeds) for spec in schedule.block(task, number)]

    schedule, task, specs = schedule_of("abcd", 3)
    finished = schedule_of("abce", 2)[2] + schedule_of("abcd", 1, hands=2)[2] + schedule_of("abc", 5)[2][-seats:]
    left = [spec for spec in specs if spec.id not in {each.id for each in finished}]
    assert schedule.count(task, 3) == len(specs) > len(left)
    assert schedule.left(task, finished) == Counter(key for spec in left for key in {p.key for p in spec.players})
