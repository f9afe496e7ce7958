"""This module finds, exactly, whether a seat can win by laying and moving its own properties."""

from feltbench.games.deal.grading.rollouts import table as t
from feltbench.games.deal.grading.rollouts.piles import lowest
from feltbench.games.deal.grading.rollouts.table import NONE, Record, compiled, numbers

_BIT_COUNT = numbers(colours.bit_count() for colours in range(1 << t.COLOUR_COUNT))
_TOO_MANY = 1000


@compiled
def count_in(supply: int, colour: int) -> int:
    """Return one colour's count from a sum of `SUPPLY`."""
    return supply >> 4 * colour & 15


@compiled
def supply_with_hand(seat: Record) -> int:
    supply: int = seat.supply
    cards = seat.held & t.PROPERTY_CARDS
    while cards:
        supply += t.SUPPLY[lowest(cards)] * seat.hand[lowest(cards)]
        cards &= cards - 1
    return supply


@compiled
def _assigned(options: int, way: int) -> tuple[int, int]:
    """Read a card's colour from the last digit of `way`. Return it as a unit of supply, with the other digits."""
    count = _BIT_COUNT[options]
    if count > 1:
        for _ in range(way % count):
            options &= options - 1
        way //= count
    return 1 << 4 * lowest(options) if count else 0, way


@compiled
def _steps_one_way(seat: Record, trio: int, way: int, plays: int, moves: int) -> int:
    """Count the steps that complete three colours, when `way` gives each wild its colour.

    The answer is `_TOO_MANY` if they cannot be completed so, and `NONE` once `way` is past the last one.
    """
    staying = on_table = in_hand = any_wilds = 0
    for at in range(seat.set_count):
        group, here = seat.sets[at], 0
        for place in range(group.size):
            unit, way = _assigned(t.SHOWS[group.cards[place]] & trio, way)
            here += unit
            any_wilds += unit * (group.cards[place] == t.ANY_WILD)
        on_table += here
        staying += max(count_in(here, group.colour) - count_in(staying, group.colour), 0) << 4 * group.colour
    cards = seat.held & t.PROPERTY_CARDS if plays else 0
    while cards:
        for _ in range(seat.hand[lowest(cards)]):
            unit, way = _assigned(t.SHOWS[lowest(cards)] & trio, way)
            in_hand += unit
            any_wilds += unit * (lowest(cards) == t.ANY_WILD)
        cards &= cards - 1
    if way:
        return NONE
    steps = least_lays = most_lays = 0
    while trio:
        colour = lowest(trio)
        size, held = t.SET_SIZE[colour], count_in(in_hand, colour)
        if count_in(on_table, colour) + held < size or count_in(any_wilds, colour) >= size:
            return _TOO_MANY
        lacking = size - count_in(staying, colour)
        steps += lacking
        least_lays += max(size - count_in(on_table, colour), 0)
        most_lays += min(lacking, held)
        trio &= trio - 1
    return steps if least_lays <= plays and steps - min(most_lays, plays) <= moves else _TOO_MANY


@compiled
def _fewest_steps(seat: Record, supply: int, trio: int, plays: int, moves: int) -> int:
    short, colours = 0, trio
    while colours:
        short += max(t.SET_SIZE[lowest(colours)] - count_in(supply, lowest(colours)), 0)
        colours &= colours - 1
    fewest, way = _TOO_MANY, 0
    while short <= supply >> t.ANY_WILDS_AT:
        steps = _steps_one_way(seat, trio, way, plays, moves)
        if steps == NONE:
            break
        fewest, way = min(fewest, steps), way + 1
    return fewest


@compiled
def steps_to_win(seat: Record, plays: int, moves: int) -> int:
    """Return the fewest lays and free moves that give the seat three complete colours, or `NONE` if none do."""
    supply, first = supply_with_hand(seat) if plays else seat.supply, 0
    for colour in range(t.COLOUR_COUNT):
        count = count_in(supply, colour)
        first |= (count >= max(t.SET_SIZE[colour] - (supply >> t.ANY_WILDS_AT), 1)) << colour
    fewest = _TOO_MANY
    while first:
        second = first & first - 1
        while second:
            third = second & second - 1
            while third:
                trio = first & -first | second & -second | third & -third
                fewest = min(fewest, _fewest_steps(seat, supply, trio, plays, moves))
                third &= third - 1
            second &= second - 1
        first &= first - 1
    return NONE if fewest == _TOO_MANY else fewest
