"""Finds positions that tell players apart, and values each of their moves. Importing this imports Numba."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from feltbench.core import Answer, Chance, Question
from feltbench.core.game import AnyGame
from feltbench.games.deal import rules
from feltbench.games.deal.bots import Policy, greedy_policy, random_policy
from feltbench.games.deal.candidates import effect, legal_plays, overpays, standard, subset_count
from feltbench.games.deal.choices import move_label
from feltbench.games.deal.grader import Grader
from feltbench.games.deal.legal_moves import as_move, open_actions
from feltbench.games.deal.options import DealOptions
from feltbench.games.deal.rollouts.worlds import Worlds
from feltbench.games.deal.state import Play, State


class Topic(NamedTuple):
    name: str
    actions: tuple[str, ...]
    """The best move is of one of them."""
    stakes: float
    """The least chance to win that random play gives up. It is lower where large stakes are rare."""


_LAYING = Topic("laying a property", ("lay",), 0.07)
TOPICS = (
    _LAYING,
    Topic("charging", ("rent", "birthday", "debt_collector"), 0.07),
    Topic("paying a debt", ("pay",), 0.06),
    Topic("banking", ("bank",), 0.06),
    Topic("stealing", ("sly_deal", "forced_deal", "deal_breaker"), 0.07),
    Topic("Just Say No", ("just_say_no",), 0.05),
    Topic("moving a wild", ("move",), 0.06),
    Topic("holding back", ("end_turn",), 0.04),
    _LAYING,
    Topic("discarding", ("discard",), 0.04),
    Topic("drawing and building", ("pass_go", "house", "hotel"), 0.05),
    Topic("Just Say No", ("accept",), 0.04),
)
"""Taken in turn, so that no action is right often enough to be a strategy."""

MOST_STAKES = 0.25
"""No question may outweigh many others."""
LEAD = 0.015
"""By which the topic's best move must beat all other actions. Many moves differ only in their order within a turn."""
MOST_ANSWERS = 64
MOST_SUBSETS = 1024
SCREENING_WORLDS = (24, 72, 240)
RACE_ROLLOUTS = 3000
MEASURING_ROLLOUTS = 16_000
_LONGEST_GAME = 40
_FEWEST_WORLDS, _MOST_WORLDS = 200, 3000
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


def _suits(state: State, topic: Topic) -> bool:
    """Whether the topic's move is clearly best, with enough at stake. Most positions fail within a few worlds."""
    if set(topic.actions).isdisjoint(open_actions(state)):
        return False
    if state.phase in ("pay", "discard") and subset_count(state) > MOST_SUBSETS:
        return False
    grader = Grader(state)
    if not grader.may_favour(topic.actions) or not 1 < len(plays := legal_plays(state)) <= MOST_ANSWERS:
        return False
    odds = {play: share for play, share in zip(plays, _odds(state, plays), strict=True) if share}
    sample = grader.sample(0)
    for worlds in SCREENING_WORLDS:
        sample.extend(list(odds), worlds)
        chances = {play: sample.chance(play).mean for play in odds}
        best = max(chance for play, chance in chances.items() if play.action in topic.actions)
        others = max((chance for play, chance in chances.items() if play.action not in topic.actions), default=0.0)
        stakes = best - sum(chances[play] * share for play, share in odds.items())
        slack = 0.0 if worlds == SCREENING_WORLDS[-1] else 1 / worlds
        if not topic.stakes <= stakes <= MOST_STAKES + 2 * slack or best + slack < others + LEAD:
            return False
    return True


def answers(state: State, seed: str = "") -> tuple[Answer, ...]:
    """Every legal move. The best is picked in one sample, and all are measured in another, the closest most surely."""
    grader, plays = Grader(state, seed), legal_plays(state)
    odds = dict(zip(plays, _odds(state, plays), strict=True))
    sound = list({effect(play): play for play in plays if odds[play]}.values())
    race, fresh = grader.sample(1), grader.sample(2)
    best = race.race(sound, grader.favourite, RACE_ROLLOUTS)
    leaders = sorted(sound, key=lambda play: race.lead(best, play).mean)
    # Each gets worlds in proportion to the chance that random play picks it, or that good play does.
    for place, play in enumerate(leaders):
        share = (odds[play] + 0.5 ** (place + 1)) / 2
        fresh.extend([play, best], min(max(round(MEASURING_ROLLOUTS * share), _FEWEST_WORLDS), _MOST_WORLDS))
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


def _posed(game: AnyGame, position: _Position, topic: Topic) -> Question:
    """The game is played again, this time with its history."""
    state = game.start(position.seed)[0]
    for play in position.plays:
        game.apply(state, as_move(state, play))
    decision = game.pending(state)
    assert decision is not None
    return Question(topic.name, decision, game.observe(state, 0), answers(state))


def set_question(game: AnyGame, seed: str, number: int) -> Question:
    """The first position of the topic that still suits it once it is measured."""
    topic, chance = TOPICS[number % len(TOPICS)], Chance(seed, "question")
    while True:
        for position in _positions(game.options, chance.new_seed()):
            if _suits(position.state, topic):
                question = _posed(game, position, topic)
                if question.best.move["action"] in topic.actions and question.random_regret > topic.stakes / 2:
                    return question
