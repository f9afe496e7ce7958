"""Real matches among bots, from which the statistical benchmarks draw their experiments."""

from dataclasses import replace

from feltbench.analysis.estimator import Estimator
from feltbench.analysis.pools import Pool, ScoredMatch
from feltbench.core.chance import hash_hex
from feltbench.core.facts import graded
from feltbench.core.selfplay import play_bots
from feltbench.store.reader import SeatSummary


def add_careless_bot(game, name, bot, rate):
    """Plays as `bot` does, but at random now and then: the rare, large mistakes that a good model makes."""
    careful, careless = game.bots[bot], game.bots["random"]
    game.bots = {**game.bots, name: lambda turn: (careless if turn.chance.fraction() < rate else careful)(turn)}


def population(game, tables, seeds):
    """For each seed, the scored matches of each table in each seat rotation."""

    def scored(seed, bots):
        record = play_bots(game, seed, bots)
        end = graded(record, game.scoring)
        counts = zip(end.score.seats, end.counts, strict=True)
        return ScoredMatch(record.spec, [SeatSummary(replace(seat, detail={}), kinds) for seat, kinds in counts])

    seatings = [table[shift:] + table[:shift] for table in tables for shift in range(len(table))]
    return [[scored(hash_hex(f"population:{number}"), bots) for bots in seatings] for number in range(seeds)]


def as_fresh_seeds(blocks):
    """A block that was drawn twice stands for two seeds."""
    return [
        [ScoredMatch(replace(spec, id=f"{number}:{spec.id}", seed=str(number)), seats) for spec, seats in block]
        for number, block in enumerate(blocks)
    ]


def estimator_of(game, blocks, watched=False):
    matches = [match for block in blocks for match in block]
    return Estimator(Pool("benchmark", game, [match.spec for match in matches], matches, watched))


def key_of(estimator, bot):
    return next(key for key, player in estimator.pool.players.items() if player.source == f"bot:{bot}")
