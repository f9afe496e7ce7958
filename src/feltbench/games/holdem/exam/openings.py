"""These are the usual ways to reach a heads-up flop. Their ranges are model-written, not solved."""

from typing import NamedTuple

from feltbench.core import Move


class Opening(NamedTuple):
    moves: tuple[Move, ...]
    big_blind: str
    button: str


def _called(*totals: int) -> tuple[Move, ...]:
    return (*({"action": "raise", "raise_amount": total} for total in totals), {"action": "call"})


_WIDE_OPEN = "22+,A2+,K2+,Q2s+,Q4o+,J2s+,J6o+,T2s+,T6o+,93s+,96o+,84s+,86o+,74s+,75o+,63s+,65o,53s+,54o,43s"
_TIGHT_OPEN = "22+,A2+,K2s+,K7o+,Q4s+,Q8o+,J6s+,J8o+,T6s+,T8o+,96s+,98o,85s+,75s+,64s+,54s"
_WIDE_CALL = (
    "77-22,A9s-A2s,ATo-A2o,KTs-K2s,KJo-K4o,QTs-Q2s,Q7o+,J9s-J2s,J7o+,T8s-T4s,T7o+,95s+,97o+,85s+,86o+,74s+,76o,"
    "63s+,65o,53s+,43s"
)
_TIGHT_CALL = "88-22,ATs-A2s,AJo-A5o,KJs-K5s,K9o+,Q7s+,Q9o+,J7s+,J9o+,T7s+,T9o,97s+,86s+,75s+,65s,54s"
_VALUE_RERAISE = "77+,A9s+,A5s-A4s,ATo+,KTs+,KJo+,QTs+,J9s+,T9s,T8s:0.5,98s-54s:0.5"
_POLAR_RERAISE = "99+,ATs+,AJo+,KJs+,KQo,A5s-A2s,A5o-A4o:0.5,K6s-K4s:0.5,T8s-53s,T9s-54s"
_WIDE_DEFENCE = "TT-22,AJs-A2s,AQo-A9o,K6s+,KTo+,Q8s+,QTo+,J8s+,JTo,T7s+,97s+,86s+,75s+,65s,54s,AA:0.5"
_TIGHT_DEFENCE = "JJ-44,AQs-A7s,A5s,AQo-ATo,K9s+,KJo+,Q9s+,J9s+,T8s+,98s-65s"

OPENINGS = (
    Opening(_called(250), _WIDE_CALL, _WIDE_OPEN),
    Opening(_called(250), _WIDE_CALL, _TIGHT_OPEN),
    Opening(_called(300), _TIGHT_CALL, _WIDE_OPEN),
    Opening(_called(300), _TIGHT_CALL, _TIGHT_OPEN),
    Opening(_called(250, 800), _VALUE_RERAISE, _WIDE_DEFENCE),
    Opening(_called(300, 1000), _POLAR_RERAISE, _TIGHT_DEFENCE),
)
