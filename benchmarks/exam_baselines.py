"""What an exam gives to players who know nothing: random play, the answer key, and rules that ignore the position.

Name games to measure only those. A blind rule sees the moves on offer, in their order, and nothing else.
"""

import sys
from collections import Counter, defaultdict
from itertools import chain

from benchmarks.populations import exam_population, exam_questions, mean_skill
from feltbench.analysis.statistics.skill import skill
from feltbench.core.exam.paper import DEFAULT_QUESTIONS, seeds_needed, shipped
from feltbench.core.registry import load_exam

GAMES = ("blackjack", "roulette", "holdem", "deal")
MOST_FOR_A_BLIND_RULE = 25
MOST_FOR_A_BOT = {("blackjack", "basic"): 80, ("roulette", "flat"): 25}
PLACES = {"first": 0.0, "middle": 0.5, "last": 1.0}
RULES_SHOWN = 5


def family(answer):
    """Moves that differ only in size or target: an action, and at roulette the type of its bet."""
    return " ".join([answer.move["action"], *(bet["type"] for bet in answer.move.get("bets", ()))])


def at(answers, place):
    """The answer that lies so far along the moves, counting those that each stands for."""
    left = place * sum(answer.weight for answer in answers)
    return next((answer for answer in answers if (left := left - answer.weight) < 0), answers[-1])


def gain(question, answer):
    """Over random play."""
    return question.random_regret - (question.best.value - answer.value)


def blind_rules(questions):
    """By rule, its skill. A rule plays at random where its move is not on offer."""
    gains = Counter()
    for question in questions:
        answers, families = question.answers, defaultdict(list)
        for answer in answers:
            families[family(answer)].append(answer)
        for name, place in PLACES.items():
            gains[f"the {name} of all moves"] += gain(question, at(answers, place))
            for kind, members in families.items():
                gains[f"the {name} {kind}"] += gain(question, at(members, place))
        for name, action in (("first", question.decision.actions[0]), ("last", question.decision.actions[-1])):
            members = [answer for answer in answers if answer.move["action"] == action] or answers
            gains[f"the {name} valid action"] += gain(question, members[0])
    at_stake = sum(question.random_regret for question in questions)
    return {rule: 100 * total / at_stake for rule, total in gains.items()}


def best_by_menu(fitted, questions):
    """The skill of a rule that learns, from `fitted`, a family of moves to play for each list of valid actions."""
    gains = defaultdict(Counter)
    for question in fitted:
        for kind, answer in {family(answer): answer for answer in question.answers}.items():
            gains[question.decision.actions][kind] += gain(question, answer)
    total = 0.0
    for question in questions:
        on_offer = {family(answer): answer for answer in question.answers}
        total += gain(question, on_offer[max(on_offer, key=gains[question.decision.actions].__getitem__)])
    return 100 * total / sum(question.random_regret for question in questions)


def measure(exam, by_seed):
    """Prints the figures, and says whether they meet their targets."""
    blocks, met = exam_population(exam, by_seed, list(exam.bots)), True
    for bot in exam.bots:
        estimate = skill([mean_skill(blocks, bot)], exam.scoring.metric.score)
        low, high = estimate.interval()
        print(f"  bot:{bot:10} {estimate.value:6.1f} ({low:.1f} to {high:.1f})")
        met &= {"random": low <= 0 <= high, "best": estimate.value == 100}.get(bot, True)
        met &= estimate.value < MOST_FOR_A_BOT.get((exam.name, bot), 101)
    questions = list(chain(*by_seed))
    rules = sorted(blind_rules(questions).items(), key=lambda rule: -rule[1])
    print(
        f"  best of {len(rules)} blind rules:", "; ".join(f"{rule} {value:.1f}" for rule, value in rules[:RULES_SHOWN])
    )
    half = len(questions) // 2
    print(
        f"  a move for each list of actions, fitted on one half: {best_by_menu(questions[:half], questions[half:]):.1f}"
    )
    return met and rules[0][1] <= MOST_FOR_A_BLIND_RULE


def main(games):
    met = True
    for name in games or GAMES:
        exam = load_exam(name)
        everything = max(DEFAULT_QUESTIONS, exam.per_seed * sum(1 for _ in shipped(exam)))
        by_seed = exam_questions(exam, everything)
        for questions in sorted({DEFAULT_QUESTIONS, everything}):
            print(f"{name}, {questions:,} questions", flush=True)
            met &= measure(exam, by_seed[: seeds_needed(exam, questions)])
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
