"""The statistical benchmarks draw their experiments from these real matches among bots."""

from dataclasses import replace
from itertools import islice

from feltbench.analysis.boards.estimators import estimator_for
from feltbench.analysis.boards.pools import MatchPool, ScoredMatch
from feltbench.analysis.statistics.means import Mean, Sample
from feltbench.core.chance import hash_hex
from feltbench.core.exam.paper import seeds_needed, shipped, solved
from feltbench.match.facts import scored
from feltbench.match.selfplay import play_bots
from feltbench.store.grades import SeatSummary


def add_careless_bot(game, name, bot, rate):
    """Add a copy of `bot` that moves at random now and then, as a good model makes rare, large mistakes."""
    careful, careless = game.bots[bot], game.bots["random"]
    game.bots = {**game.bots, name: lambda turn: (careless if turn.chance.fraction() < rate else careful)(turn)}


def population(game, tables, seeds):
    """Return, for each seed, the scored matches of each table in each seat rotation."""

    def played(seed, bots):
        record = play_bots(game, seed, bots)
        end = scored(record, game)
        counts = zip(end.score.seats, end.counts, strict=True)
        return ScoredMatch(record.spec, [SeatSummary(replace(seat, detail={}), kinds) for seat, kinds in counts])

    seatings = [table[shift:] + table[:shift] for table in tables for shift in range(len(table))]
    return [[played(hash_hex(f"population:{number}"), bots) for bots in seatings] for number in range(seeds)]


def as_fresh_seeds(blocks):
    """A block that was drawn twice stands for two seeds."""
    return [
        [ScoredMatch(replace(spec, id=f"{number}:{spec.id}", seed=str(number)), seats) for spec, seats in block]
        for number, block in enumerate(blocks)
    ]


def estimator_of(game, blocks, watched=False):
    matches = [match for block in blocks for match in block]
    return estimator_for(MatchPool("benchmark", game, [match.spec for match in matches], matches, watched))


def key_of(estimator, bot):
    return next(key for key, player in estimator.pool.players.items() if player.source == f"bot:{bot}")


def exam_questions(exam, questions):
    """Return up to so many shipped questions, seed by seed. An exam that ships none is solved afresh."""
    seeds = seeds_needed(exam, questions)
    by_seed = list(islice(shipped(exam), seeds)) or [
        solved(exam, hash_hex(f"population:{number}"), number) for number in range(seeds)
    ]
    return [[question for question in asked if question.scored] for asked in by_seed]


def exam_population(exam, by_seed, bots, sittings=1):
    """Return, for each seed, each bot's skill and weight on each question. Each further sitting has fresh dice."""

    def answered(seed, bot, question):
        (seat,) = exam.scoring.score(play_bots(exam, seed, [bot], question=question)).seats
        return seat.score, seat.weight

    return [
        {bot: [answered(f"{sitting}:{number}", bot, question) for question in asked] for bot in bots}
        for sitting in range(sittings)
        for number, asked in enumerate(by_seed)
    ]


def mean_skill(blocks, bot):
    """Each block stands for a seed of its own."""
    return Mean.of([Sample(str(unit), *answer) for unit, block in enumerate(blocks) for answer in block[bot]])
