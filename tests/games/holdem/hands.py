"""Hands set up card by card, and hand histories as text."""

from feltbench.formats.hands.notation import read_cards, swap_heads_up
from feltbench.games.holdem import Holdem
from feltbench.games.holdem.engine.rules import Hand, Setup
from feltbench.games.holdem.options import HoldemOptions

HISTORY = """\
variant = 'NT'
antes = [0, 0, 0]
blinds_or_straddles = [500, 1000, 0]
min_bet = 1000
starting_stacks = [20000, 30000, 40000]
actions = [
  'd dh p1 AsTd',
  'd dh p2 ????',
  'd dh p3 7h7c',
  'p3 cbr 2500',
  'p1 cc',
  'p2 f',
  'd db Ah9c2d',
  'p1 cbr 4000',
  'p3 cc',
  'd db 3s',
  'p1 cc',
  'p3 cc',
  'd db Jd',
  'p1 cc',
  'p3 cc',
  'p1 sm AsTd',
  'p3 sm',
]
players = ['Zoë', 'Bo', 'Cy']
"""
HISTORY_STACKS = [27500, 29000, 33500]


def table(**options):
    return Holdem(HoldemOptions(**options))


def begin(stacks, blinds=(50, 100), holes="", antes=None, min_bet=None, dead_antes=False):
    """Seats are in PHH's order: the button is last."""
    seats = len(stacks)
    posted = swap_heads_up([*blinds] + [0] * (seats - len(blinds)))
    setup = Setup(1, [*range(seats)], stacks, antes or [0] * seats, posted, blinds[1], min_bet or blinds[1], dead_antes)
    return Hand.begin(setup, dict(enumerate(map(read_cards, holes.split() or ["????"] * seats))))[0]


def play(hand, *moves):
    """Each move is "f", "c", or a total to raise to."""
    for move in moves:
        {"f": hand.fold, "c": hand.check_or_call}.get(move, lambda total=move: hand.raise_to(total))()
    return hand


def check_down(hand, board):
    cards = read_cards(board)
    while hand.waiting or hand.cards_due:
        if hand.waiting:
            hand.check_or_call()
        else:
            hand.deal_board([cards.pop(0) for _ in range(hand.cards_due)])
    hand.settle()
    return hand.stacks
