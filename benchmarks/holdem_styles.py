"""These styles of play had no part in training the house, or in the making of any score."""

from feltbench.games.holdem.bots.scripted import Style, random_bot
from feltbench.games.holdem.engine.holdings import holding_number, strengths
from feltbench.games.holdem.engine.rules import STREETS
from feltbench.games.holdem.engine.sizing import check_or_call, check_or_fold, raise_or_call
from feltbench.games.holdem.house.strategy import house


def blind_bettor(turn):
    """It never reads a card. It opens and bets half the pot, and folds to every bet."""
    seen = turn.observation
    return {"action": "fold"} if seen["to_call"] and seen["actions"] else raise_or_call(seen, 0.5)


def limp_and_barrel(turn):
    seen = turn.observation
    return raise_or_call(seen, 1) if seen["board"] and not seen["to_call"] else check_or_call(seen)


def shove_or_fold(turn):
    seen = turn.observation
    return raise_or_call(seen, 1000) if strengths(())[holding_number(seen["cards"])] > 0.7 else check_or_fold(seen)


def erratic_house(turn):
    return random_bot(turn) if turn.chance.fraction() < 0.05 else house(turn)


def giving_up(street):
    """Return the house with one leak: on this street it only checks and folds."""
    return lambda turn: (
        check_or_fold(turn.observation) if STREETS[len(turn.observation["board"])] == street else house(turn)
    )


STYLES = {
    "blind bettor": blind_bettor,
    "limp and barrel": limp_and_barrel,
    "shove or fold": shove_or_fold,
    "erratic house": erratic_house,
    "rock": Style(calls=(0.25, 0.35), raises=(0.12, 0.15), respect=0.6, size=1.0),
    "small ball": Style(calls=(0.9, 0.75), raises=(0.7, 0.5), respect=0.6, size=0.3, bluffs=0.3),
    "overbettor": Style(calls=(0.6, 0.5), raises=(0.3, 0.2), respect=0.6, size=2.5, bluffs=0.1),
    "sticky": Style(calls=(0.95, 0.9), raises=(0.1, 0.1), respect=0.9, size=0.6),
}
