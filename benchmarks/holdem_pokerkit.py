"""Random hands with 2 to 9 seats and uneven stacks are played move for move by our rules and by PokerKit's."""

import random
import sys
import warnings
from collections import Counter
from functools import cached_property, lru_cache

from pokerkit import Automation, Mode, NoLimitTexasHoldem, StandardHighHand

from feltbench.core.cards import DECK
from feltbench.formats.hands.notation import swap_heads_up, write_cards
from feltbench.games.holdem.engine.rules import Hand, Setup

HANDS = 100_000
AGREED = "agreed to the end"
SHORT_BLIND = "stopped at a call of a short big blind"
NOT_REOPENED = "PokerKit let a short all-in reopen the betting"
ODD_CHIPS = "PokerKit gave one winner several odd chips"

_DEALING = (Automation.HOLE_DEALING, Automation.BOARD_DEALING, Automation.CARD_BURNING)
_AUTOMATIONS = tuple(automation for automation in Automation if automation not in _DEALING)


class _RememberedHand(StandardHighHand):
    """This is PokerKit's own ranking. At a showdown it ranks each hand many times over, so its answers are kept."""

    entry = cached_property(StandardHighHand.entry.fget)

    @classmethod
    def from_game(cls, hole_cards, board_cards=()):
        return cls._best(tuple(hole_cards), tuple(board_cards))

    @classmethod
    @lru_cache(maxsize=100)
    def _best(cls, hole_cards, board_cards):
        return super().from_game(hole_cards, board_cards)


class _Peer(NoLimitTexasHoldem):
    hand_types = (_RememberedHand,)


def random_setup(chance: random.Random) -> Setup:
    seats = chance.randint(2, 9)
    small, big = chance.choice([(1, 2), (2, 5), (10, 20), (50, 100)])
    stacks = [chance.randint(1, big * chance.choice([3, 10, 10, 30, 30, 200])) for _ in range(seats)]
    antes = [chance.choice([0, 0, 1, small])] * seats
    blinds = swap_heads_up([small, big] + [0] * (seats - 2))
    return Setup(1, list(range(seats)), stacks, antes, blinds, big, big * chance.choice([1, 1, 1, 5]))


def compare_hand(chance: random.Random) -> set[str]:
    """Play one hand, and raise `AssertionError` at any difference but the three that are known."""
    setup = random_setup(chance)
    # A deck of few ranks makes for many split pots.
    deck = DECK if chance.random() < 0.7 else [card for card in DECK if card[0] in "91JQKA"]
    cards = chance.sample(deck, 5 + 2 * len(setup.order))
    hand, _ = Hand.begin(setup, {seat: [cards.pop(), cards.pop()] for seat in setup.order})
    blinds, seats = swap_heads_up(setup.blinds), len(setup.order)
    peer = _Peer.create_state(
        _AUTOMATIONS, True, setup.antes, blinds, setup.min_bet, setup.stacks, seats, mode=Mode.CASH_GAME
    )
    for seat in setup.order:
        peer.deal_hole(write_cards(hand.holes[seat]), seat)
    found = set()
    while True:
        assert peer.actor_index == (hand.waiting[0] if hand.waiting else None), "who acts"
        if hand.waiting:
            found |= _play_turn(hand, peer, chance)
            if SHORT_BLIND in found:
                return found
        elif hand.cards_due:
            dealt = [cards.pop() for _ in range(hand.cards_due)]
            hand.deal_board(dealt)
            peer.burn_card("??")
            peer.deal_board(write_cards(dealt))
        else:
            break
    winners = len(hand.settle())
    assert not peer.status and sum(peer.stacks) == sum(hand.stacks), "the end of the hand"
    if peer.stacks == hand.stacks:
        return found | {AGREED}
    gaps = [abs(ours - theirs) for ours, theirs in zip(hand.stacks, peer.stacks, strict=True)]
    assert winners >= 3 and max(gaps) <= (winners - 1) * (winners - 2) // 2, "the payouts"
    return found | {ODD_CHIPS}


def _play_turn(hand: Hand, peer, chance: random.Random) -> set[str]:
    owed, bounds, found = hand.to_call(), hand.raise_bounds(), set()
    least, most = peer.min_completion_betting_or_raising_to_amount, peer.max_completion_betting_or_raising_to_amount
    if owed != peer.checking_or_calling_amount or bounds != (None if least is None else (least, most)):
        if not hand.board and max(hand.bets) < hand.setup.big_blind:
            return {SHORT_BLIND}
        no_full_raise = peer.completion_betting_or_raising_amount < hand.setup.min_bet
        assert owed == peer.checking_or_calling_amount, "the call"
        assert no_full_raise and not hand.is_reopened(), "the raise bounds"
        found = {NOT_REOPENED}
    roll = chance.random()
    if bounds and roll < 0.3:
        total = chance.choice([*bounds, bounds[0], chance.randint(*bounds)])
        hand.raise_to(total)
        peer.complete_bet_or_raise_to(total)
    elif owed and roll > 0.75:
        hand.fold()
        peer.fold()
    else:
        hand.check_or_call()
        peer.check_or_call()
    return found


def compare(hands: int) -> Counter[str]:
    """Deal until so many hands have been compared to their end."""
    outcomes = Counter()
    while outcomes[AGREED] + outcomes[ODD_CHIPS] < hands:
        outcomes["dealt"] += 1
        try:
            with warnings.catch_warnings(action="ignore"):
                outcomes.update(compare_hand(random.Random(outcomes["dealt"])))
        except AssertionError as error:
            outcomes[f"DISAGREED on {error}, in hand {outcomes['dealt']}"] += 1
    return outcomes


def main() -> int:
    outcomes = compare(int(sys.argv[1]) if sys.argv[1:] else HANDS)
    for outcome, count in outcomes.most_common():
        print(f"{count:8,}  {outcome}")
    return int(any(outcome.startswith("DISAGREED") for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
