"""The advanced Hold'em exam on a private paper: what bots and rules that ignore the cards score, and its speed.

Times are processor seconds in one process, halved for two cores. With `answers`, it checks instead the losses of 44
real answers against those that a prototype found.
"""

import json
import statistics
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.populations import mean_skill
from feltbench import advise_holdem
from feltbench.core.exam.paper import solved
from feltbench.core.registry import load_exam
from feltbench.core.seeds import seeds_from_text
from feltbench.games.holdem.engine.holdings import HOLDINGS, one_set
from feltbench.games.holdem.exam.advanced.key import key_of
from feltbench.games.holdem.exam.advanced.problem import COMPLETE_RIVER, TOPICS, as_move, asked_in, subgame_of
from feltbench.games.holdem.solver.leanings import frequencies
from feltbench.games.holdem.solver.strategy import read_strategy, same_for_all, write_strategy
from feltbench.games.holdem.solver.tree import Kind
from feltbench.match.selfplay import play_bots

ANSWERS = Path(__file__).parents[1] / "tests" / "data" / "holdem_strategies.jsonl"
SUBGAME = ("board", "first", "second", "pot", "stack", "bets", "raises")
CORES, LARGEST_GAP = 2, 0.05
LEAST_FOR_THE_KEY, MOST_FOR_A_BLIND_RULE = 97, 25
MOST_TO_SET, MOST_TO_GRADE, MOST_FOR_A_RIVER = 90, 20, 0.005


def by_defence(subgame, solution, number):
    folds = subgame.bluff_price(number) if subgame.tree.nodes[number].level else 2 / 3
    return [folds, 1 - folds]


def as_the_solver(subgame, solution, number):
    return frequencies(solution.strategy[number], subgame.reach(number, solution.strategy))


# Each rule gives shares for the first moves of a decision, whatever the cards.
BLIND_RULES = {
    "check or fold": lambda *_: [1],
    "check or call": lambda subgame, _, number: [0, 1] if subgame.tree.nodes[number].level else [1],
    "bet small or call": lambda *_: [0, 1],
    "toss a coin": lambda *_: [0.5, 0.5],
    "bet a third, defend the minimum": by_defence,
    "the solver's frequencies": as_the_solver,
}


def blind_bot(rule, turn):
    subgame, solution = key_of(turn.imagine().question)
    strategy = {}
    for number in asked_in(subgame, turn.observation):
        shares = np.array(rule(subgame, solution, number), float)
        strategy[number] = same_for_all(np.pad(shares, (0, len(subgame.tree.moves(number)) - len(shares))))
    return as_move(write_strategy(subgame, strategy))


def plain_loss(question, move):
    """Find a complete river strategy's loss by a best response in plain matrices, hand against hand."""
    subgame, player = subgame_of(question.observation), question.observation["player"]
    strategy, pot = read_strategy(subgame, move["decisions"]), subgame.betting.pot
    own, rivals = (np.flatnonzero(subgame.ranges[each]) for each in (player, 1 - player))
    strengths = HOLDINGS.join(one_set(subgame.board)).values().astype(int)
    dealt = (HOLDINGS.mask[rivals, None] & HOLDINGS.mask[own] == 0) * subgame.ranges[1 - player][rivals, None]
    rival_share = dealt * (1 + np.sign(strengths[rivals, None] - strengths[own])) / 2

    def rival_gets(number, reach):
        node = subgame.tree.nodes[number]
        if node.kind != Kind.DECISION:
            share = rival_share if node.kind == Kind.SHOWDOWN else dealt * (node.player == player)
            return (share @ reach) * (pot + sum(node.paid)) - (dealt @ reach) * node.paid[1 - player]
        if node.player == player:
            rows = zip(node.children, strategy[number], strict=True)
            return sum(rival_gets(child, reach * row[own]) for child, row in rows)
        return np.max([rival_gets(child, reach) for child in node.children], axis=0)

    reach, value = subgame.ranges[player][own], question.data["value"]
    return 100 * (rival_gets(0, reach).sum() / (dealt @ reach).sum() - (value if player else pot - value)) / pot


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def sit(exam, paper, bot):
    """Print a bot's mastery. Return it with its interval, and the seconds that its answers took to grade."""
    records = [play_bots(exam, str(number), [bot], question=asked) for number, asked in enumerate(paper)]
    scores, seconds = timed(lambda: [exam.scoring.score(record).seats[0].score for record in records])
    estimate = mean_skill([{bot: [(score, 1)]} for score in scores], bot).estimate(exam.scoring.metric.score)
    low, high = estimate.interval()
    by_topic = " ".join(f"{statistics.fmean(scores[place :: len(TOPICS)]):5.1f}" for place in range(len(TOPICS)))
    print(f"{bot:32} {estimate.value:5.1f} ({low:.1f} to {high:.1f})  {by_topic}  {seconds:.1f} s", flush=True)
    return estimate.value, low, high, seconds


def river_speed(exam, paper):
    rivers = [asked for asked in paper if asked.topic == COMPLETE_RIVER]
    answers = [(asked, play_bots(exam, "", ["simple"], question=asked).steps[0].move) for asked in rivers]
    ours, peers = ([timed(grade, *answer) for answer in answers] for grade in (exam.appraise, plain_loss))
    seconds, peer = (statistics.fmean(seconds for _, seconds in runs) for runs in (ours, peers))
    gap = max(abs(appraisal.loss - plain) for (appraisal, _), (plain, _) in zip(ours, peers, strict=True))
    print(f"A complete river: {1000 * seconds:.1f} ms with its remark. Plain matrices: {1000 * peer:.1f} ms.")
    print(f"They give the loss alone, which differs by at most {gap:.5f}% of the pot.")
    return seconds <= MOST_FOR_A_RIVER and gap <= LARGEST_GAP


def private_paper():
    exam = load_exam("holdem", advanced=True)
    exam.bots = {**exam.bots, **{name: partial(blind_bot, rule) for name, rule in BLIND_RULES.items()}}
    solved(exam, "warming up", 0)
    seeds = enumerate(seeds_from_text("benchmark", exam.default_questions))
    made = [timed(solved, exam, seed, number) for number, seed in seeds]
    paper, times = [asked for (asked,), _ in made], [seconds for _, seconds in made]
    each = ", ".join(f"{topic} {statistics.fmean(times[at :: len(TOPICS)]):.2f} s" for at, topic in enumerate(TOPICS))
    print(f"Set in {sum(times):.0f} s of CPU: {each}.\nMastery, then by those topics, and the time to grade:")
    found = {bot: sit(exam, paper, bot) for bot in ("best", "simple", "random", *BLIND_RULES)}
    is_quick = sum(times) / CORES <= MOST_TO_SET and found["simple"][-1] / CORES <= MOST_TO_GRADE
    is_fair = found["best"][0] >= LEAST_FOR_THE_KEY and found["random"][1] <= 0 <= found["random"][2]
    is_fair &= all(found[rule][0] <= MOST_FOR_A_BLIND_RULE for rule in BLIND_RULES)
    return river_speed(exam, paper) and is_quick and is_fair


def real_answers():
    gaps = {}
    for row in map(json.loads, ANSWERS.read_text().splitlines()):
        loss = advise_holdem(**{name: row[name] for name in (*SUBGAME, "strategy")}).loss
        gaps.setdefault(row["kind"], []).append(100 * abs(loss - row["loss"]) / row["pot"])
    for kind, found in gaps.items():
        print(f"{kind}: {len(found)} answers, with a largest gap of {max(found):.4f}% of the pot")
    return max(map(max, gaps.values())) <= LARGEST_GAP


if __name__ == "__main__":
    sys.exit(int(not (real_answers() if sys.argv[1:] == ["answers"] else private_paper())))
