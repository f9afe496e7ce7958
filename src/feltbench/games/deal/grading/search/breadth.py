"""This module picks the moves that a search follows from a position, since a turn can go millions of ways."""

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.moves import list_moves
from feltbench.games.deal.grading.rollouts.policy import POINTLESS, appeal, consider, is_pointless
from feltbench.games.deal.grading.rollouts.sets import is_complete
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled, inlined
from feltbench.games.deal.grading.search.wins import count_in, supply_with_hand

CHOSEN = -POINTLESS
"""This appeal marks a move that is followed."""
_MOST_DISCARDS = 3


@compiled
def likeness(action: int, card: int, colour: int, own: int, theirs: int, is_early: bool) -> int:
    """Number a move so that it is known again in another order of play. A free move is early if plays are left."""
    return ((((action * 64 + card) * 64 + colour) * 64 + own) * 64 + theirs) * 2 + (is_early and action == t.MOVE)


@compiled
def _is_favourite(tree: Record, table: Record, play: Record) -> bool:
    wanted = likeness(play.action, play.card, play.colour, play.own, play.theirs, table.plays_left > 0)
    found = False
    for number in range(tree.favourite_count):
        found |= tree.favourites[number] == wanted
    return found


@compiled
def _prepares(mind: Record, seat: Record, play: Record) -> bool:
    """Say whether a free move prepares a rent, a building or a swap. Any other can wait until the plays are made."""
    size = 1 if play.at == NONE else seat.sets[play.at].size + 1
    left, full = seat.sets[play.own_at], t.SET_SIZE[play.colour]
    if (left.colour == play.colour and left.size >= size) or (play.own == t.ANY_WILD and size == 1):
        return False
    if seat.hand[t.FORCED_CARD] and is_complete(left) and size > 1:
        return True
    if size >= full and seat.hand[t.HOUSE_CARD] and t.TAKES_BUILDINGS[play.colour]:
        return True
    rent = t.RENT_OF[play.colour, min(size, full)]
    return bool(mind.rentable >> play.colour & 1 and rent + (size < full) > mind.rent_ready)


@compiled
def _has_point(tree: Record, mind: Record, table: Record, play: Record) -> bool:
    seat = table.seats[table.active]
    if play.action == t.MOVE:
        return _prepares(mind, seat, play) if table.plays_left else not is_pointless(mind, table, play)
    if tree.attacks_only:
        return bool(play.action >= t.RENT or table.phase == t.DISCARDING)
    if play.action == t.LAY and play.card == t.ANY_WILD and play.at == NONE:
        return bool(seat.set_count == seat.complete or count_in(supply_with_hand(seat), play.colour))
    return True


@inlined
def has_free_move(tree: Record, mind: Record, table: Record) -> bool:
    """Say whether a seat with no plays left has a free move that is worth following."""
    mind.seat = table.active
    list_moves(mind, table)
    for number in range(1, mind.count):
        if not is_pointless(mind, table, mind.plays[number]) or _is_favourite(tree, table, mind.plays[number]):
            return True
    return False


@inlined
def pick_moves(tree: Record, mind: Record, table: Record, width: int, fitted: Record) -> None:
    """List the moves, and mark as `CHOSEN` the end of the turn, the favourites, and the policy's `width` best."""
    is_arranging = table.phase == t.PLAYING and not table.plays_left
    if is_arranging:
        mind.seat = table.active
        list_moves(mind, table)
    else:
        consider(mind, table)
    for number in range(mind.count):
        play = mind.plays[number]
        if play.action == t.END_TURN:
            mind.appeals[number] = CHOSEN
        elif not _has_point(tree, mind, table, play):
            mind.appeals[number] = POINTLESS
        else:
            mind.appeals[number] = 0 if is_arranging else appeal(mind, table, play, fitted.policy)
    if table.phase == t.DISCARDING:
        width = min(width, _MOST_DISCARDS)
    for _ in range(width + (is_arranging and width > 0)):
        best, most = NONE, POINTLESS
        for number in range(mind.count):
            if most < mind.appeals[number] < CHOSEN:
                best, most = number, mind.appeals[number]
        if best == NONE:
            break
        mind.appeals[best] = CHOSEN
    for number in range(mind.count if tree.favourite_count else 0):
        if _is_favourite(tree, table, mind.plays[number]):
            mind.appeals[number] = CHOSEN
