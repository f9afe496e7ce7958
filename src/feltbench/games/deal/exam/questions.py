"""Finds positions that tell players apart, and values each of their moves. Importing this imports Numba."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from feltbench.core import Answer, AnyGame, Chance, Question
from feltbench.games.deal.bots.candidates import effect, legal_plays, overpays, standard, subset_count
from feltbench.games.deal.bots.simple import Policy, greedy_policy, random_policy
from feltbench.games.deal.engine import rules
from feltbench.games.deal.engine.legal_moves import as_move, open_actions, plays_of
from feltbench.games.deal.engine.state import Play, State
from feltbench.games.deal.grading.grader import Grader, Sample
from feltbench.games.deal.grading.rollouts.worlds import Worlds
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.text.choices import move_label

TOPICS = {
    "lay": "laying a property",
    "bank": "banking",
    "move": "moving a wild",
    "end_turn": "holding back",
    **dict.fromkeys(("rent", "birthday", "debt_collector"), "charging"),
    **dict.fromkeys(("sly_deal", "forced_deal", "deal_breaker"), "stealing"),
    **dict.fromkeys(("pass_go", "house", "hotel"), "drawing and building"),
    **dict.fromkeys(("just_say_no", "accept"), "Just Say No"),
    "pay": "paying a debt",
    "discard": "discarding",
}
"""By the action of the best move."""


class Wanted(NamedTuple):
    """A kind of question."""

    actions: tuple[str, ...]
    """The best move is of one of them."""
    stakes: float
    """The least chance to win that random play gives up. It is lower where large stakes are rare."""
    most_stakes: float = 0.25
    """No question may outweigh many others."""
    lead: float = 0.0
    """By which that move beats all other actions. Many moves differ only in their order within a turn."""
    habit: tuple[str, ...] = ()
    """An order of actions to trap: the first move of the first open one does about as badly as random play."""


def _trap(habit: str) -> Wanted:
    return Wanted(tuple(TOPICS), 0.055, habit=tuple(habit.split()))


# Each is about the order that earns most on the questions that trap the others.
_TRAPS = (
    _trap("deal_breaker hotel move rent house pass_go lay debt_collector birthday sly_deal bank"),
    _trap("move lay birthday rent pass_go sly_deal debt_collector deal_breaker hotel house end_turn"),
    _trap("birthday hotel move deal_breaker house lay rent debt_collector end_turn"),
    _trap("hotel deal_breaker pass_go house lay birthday sly_deal debt_collector rent end_turn"),
)
_THEFT = Wanted(("sly_deal", "forced_deal", "deal_breaker"), 0.07, lead=0.015)
ROUND = (
    *_TRAPS[:2],
    Wanted(("pay",), 0.05, habit=("pay",)),
    _THEFT,
    Wanted(("just_say_no",), 0.04, 0.08),
    *_TRAPS[2:],
    Wanted(("rent", "birthday", "debt_collector"), 0.07, lead=0.015),
    Wanted(("discard",), 0.04, habit=("discard",)),
    *_TRAPS[:2],
    Wanted(("accept",), 0.04),
    _THEFT,
    *_TRAPS[2:],
)
"""Taken in turn, so that no action, and no order of actions, is right often enough to be a strategy."""

TRAP_DEPTH = 0.75
"""A trap costs at least this share of what random play gives up."""
MOST_ANSWERS = 64
MOST_SUBSETS = 1024
SCREENING_WORLDS = (24, 72, 240)
RACE_ROLLOUTS = 2000
MEASURING_ROLLOUTS = 20_000
ERROR = 0.005
"""No more rollouts are spent on a move once its distance from the best is this sure."""
_DISLIKED = 6.0
"""Logits below the rollout policy's own move."""
_GLANCE_WORLDS = 64
_LEAST_STAKES = 0.015
_LONGEST_GAME = 40
_PILOT_WORLDS, _FEWEST_WORLDS = 80, 200
_LEAST_SPREAD = 0.12
_DIGITS = 4


def _rollout_policy(state: State, chance: Chance) -> Play:
    return standard(state, Worlds(state).policy_move())


def _careless_policy(state: State, chance: Chance) -> Play:
    return (greedy_policy if chance.below(4) else random_policy)(state, chance)


_PLAYERS: Sequence[Policy] = (_rollout_policy, _rollout_policy, greedy_policy, _careless_policy)


class _Position(NamedTuple):
    state: State
    seed: str
    plays: list[Play]
    """Those that led to it."""


def _positions(options: DealOptions, seed: str) -> list[_Position]:
    """The first seat's, in one game, in random order."""
    state, chance, silent = rules.new_game(options, seed), Chance(seed, "players"), rules.Log()
    rules.deal(state, silent)
    players, found = [chance.choice(_PLAYERS) for _ in state.players], []
    plays: list[Play] = []
    while state.phase != "over" and state.turn <= _LONGEST_GAME:
        if state.asked == 0:
            found.append(_Position(state.copy(), seed, plays.copy()))
        plays.append(standard(state, players[state.asked](state, chance)))
        rules.perform(state, plays[-1], silent)
    return chance.shuffled(found)


def _odds(state: State, plays: Sequence[Play]) -> list[float]:
    """Of random play: an open action, then one of its moves. Like the game's own `bot:random`, it never overpays."""
    alike = Counter(play.action for play in plays if not overpays(state, play))
    return [0.0 if overpays(state, play) else 1 / len(alike) / alike[play.action] for play in plays]


def _trapped_move(state: State, habit: Sequence[str]) -> Play | None:
    """The move of a player who never looks at a card."""
    actions = open_actions(state)
    return next((standard(state, next(plays_of(state, action))) for action in habit if action in actions), None)


def _may_be_trap(grader: Grader, sample: Sample, trap: Play, stakes: float) -> bool:
    """By the rollout policy's opinion, and then by a glance at two moves. Both cost far less than trying every move."""
    if effect(trap) == effect(grader.favourite):
        return False
    appeals = grader.appeals()
    if trap in appeals and appeals[trap] > max(appeals.values()) - _DISLIKED:
        return False
    sample.extend([grader.favourite, trap], _GLANCE_WORLDS)
    return sample.lead(grader.favourite, trap).mean >= TRAP_DEPTH * stakes


def _suits(state: State, wanted: Wanted) -> bool:
    """Whether the wanted move is best, with enough at stake. Most positions fail within a few worlds."""
    actions = open_actions(state)
    if set(wanted.actions).isdisjoint(actions) or (wanted.habit and set(wanted.habit).isdisjoint(actions)):
        return False
    # A free move can often be taken back, and then it dodges the question at no cost.
    if "move" in actions and "move" not in wanted.habit:
        return False
    if state.phase in ("pay", "discard") and subset_count(state) > MOST_SUBSETS:
        return False
    grader, trap = Grader(state), _trapped_move(state, wanted.habit)
    sample = grader.sample(0)
    if trap and not _may_be_trap(grader, sample, trap, wanted.stakes):
        return False
    if state.phase == "play" and grader.favourite.action not in wanted.actions:
        return False
    if not 1 < len(plays := legal_plays(state)) <= MOST_ANSWERS:
        return False
    odds = {play: share for play, share in zip(plays, _odds(state, plays), strict=True) if share or play == trap}
    for worlds in SCREENING_WORLDS:
        sample.extend(list(odds), worlds)
        chances = {play: sample.chance(play).mean for play in odds}
        best = max(chance for play, chance in chances.items() if play.action in wanted.actions)
        others = max((chance for play, chance in chances.items() if play.action not in wanted.actions), default=0.0)
        stakes = best - sum(chances[play] * share for play, share in odds.items())
        slack = 0.0 if worlds == SCREENING_WORLDS[-1] else 1 / worlds
        if not wanted.stakes <= stakes <= wanted.most_stakes + 2 * slack or best + slack < others + wanted.lead:
            return False
        if trap and best - chances[trap] + slack < TRAP_DEPTH * stakes:
            return False
    return True


def _allotted(race: Sample, plays: Sequence[Play], best: Play, odds: Mapping[Play, float]) -> dict[Play, int]:
    """Worlds for each move: more where its distance from the best is noisy, and where players are likely to pick it."""
    race.extend(plays, _PILOT_WORLDS)
    ranked = sorted(plays, key=lambda play: race.lead(best, play).mean)
    spreads = {play: max(race.spread(best, play), _LEAST_SPREAD) for play in plays}
    needs = {play: spreads[play] * (odds[play] + 1 / (place + 2)) ** 0.5 for place, play in enumerate(ranked)}
    scale = MEASURING_ROLLOUTS / sum(needs.values())
    return {play: max(_FEWEST_WORLDS, round(min(scale * needs[play], (spreads[play] / ERROR) ** 2))) for play in plays}


def answers(state: State, seed: str = "") -> tuple[Answer, ...]:
    """Every legal move. The best is picked in one sample, and all are measured in another."""
    grader, plays = Grader(state, seed), legal_plays(state)
    odds = dict(zip(plays, _odds(state, plays), strict=True))
    sound = list({effect(play): play for play in plays if odds[play]}.values())
    race, fresh = grader.sample(1), grader.sample(2)
    best = race.race(sound, grader.favourite, RACE_ROLLOUTS)
    for play, worlds in _allotted(race, sound, best, odds).items():
        fresh.extend([play, best], worlds)
    fresh.extend(plays, _FEWEST_WORLDS // 2)
    top = fresh.chance(best).mean
    return tuple(
        Answer(
            move_label(state, play),
            as_move(state, play),
            round(max(0.0, top - max(0.0, fresh.lead(best, play).mean)), _DIGITS),
            round(fresh.chance(play).error, _DIGITS),
            round(odds[play], 2 * _DIGITS),
        )
        for play in plays
    )


def _posed(game: AnyGame, position: _Position) -> Question:
    """The game is played again, this time with its history."""
    state = game.start(position.seed)[0]
    for play in position.plays:
        game.apply(state, as_move(state, play))
    decision, valued = game.pending(state), answers(state)
    assert decision is not None
    best = max(valued, key=lambda answer: answer.value)
    return Question(TOPICS[best.move["action"]], decision, game.observe(state, 0), valued)


def set_question(game: AnyGame, seed: str, number: int) -> Question:
    """The first position that suits, and still has something at stake once it is measured."""
    wanted, chance = ROUND[number % len(ROUND)], Chance(seed, "question")
    while True:
        for position in _positions(game.options, chance.new_seed()):
            if _suits(position.state, wanted):
                question = _posed(game, position)
                if question.random_regret > _LEAST_STAKES:
                    return question
