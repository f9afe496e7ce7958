"""These opponents are scripted. All but `random` always play a position the same way."""

from dataclasses import dataclass

from feltbench.core import Bot, Chance, Move, Turn
from feltbench.games.holdem.engine.holdings import OPEN_ENDED, draws, holding_number, strengths
from feltbench.games.holdem.engine.observation import Observation, raises_of
from feltbench.games.holdem.engine.sizing import check_or_call, check_or_fold, raise_or_call


@dataclass(frozen=True, slots=True)
class Style:
    """A style plays by how high its hand stands among all hands. Its shares are for before and after the flop."""

    calls: tuple[float, float]
    """It goes on with this share of hands, at a small price."""
    raises: tuple[float, float]
    """It makes the first bet or raise with this share of hands."""
    respect: float
    """Each raise on this street multiplies both shares by this, and so does a bet of over the pot."""
    size: float
    """It bets and raises this share of the pot."""
    bluffs: float = 0.0

    def __call__(self, turn: Turn[Observation]) -> Move:
        seen = turn.observation
        board, holding = tuple(seen["board"]), holding_number(seen["cards"])
        street_raises = len(raises_of(seen)[1])
        overbet = 2 * seen["to_call"] > seen["pot"]
        caution = self.respect ** (street_raises + overbet) * (2 / len(seen["live"])) ** 0.5
        top = 1 - strengths(board)[holding]
        # The cards choose the bluffs, so that the same deal is played the same way from any seat.
        bluffing = not street_raises and Chance(*seen["cards"], *board).fraction() < self.bluffs
        if bluffing or top < self.raises[bool(board)] * caution * self.respect**street_raises:
            return raise_or_call(seen, self.size)
        drawing = draws(board)[holding] >= OPEN_ENDED and not overbet and street_raises < 2
        if drawing or top < self.calls[bool(board)] * caution:
            return check_or_call(seen)
        return check_or_fold(seen)


def station(turn: Turn[Observation]) -> Move:
    return check_or_call(turn.observation)


def random_bot(turn: Turn[Observation]) -> Move:
    """Choose any open action and any legal amount, but never fold where a check is free."""
    actions = turn.decision.actions
    action = turn.chance.choice([action for action in actions if action != "fold" or "check" not in actions])
    if action == "raise":
        return {"action": action, "raise_amount": turn.chance.between(*turn.decision.bounds["raise_amount"])}
    return {"action": action}


SCRIPTED: dict[str, Bot[Observation]] = {
    "tight": Style(calls=(0.5, 0.6), raises=(0.35, 0.33), respect=0.7, size=0.7),
    "loose": Style(calls=(0.8, 0.66), raises=(0.42, 0.35), respect=0.7, size=0.7, bluffs=0.03),
    "station": station,
    "maniac": Style(calls=(1.0, 1.0), raises=(0.9, 0.85), respect=0.95, size=1.25, bluffs=0.5),
    "random": random_bot,
}
