"""This wording puts blackjack in running sentences, as one player might explain it to another."""

from collections.abc import Sequence

from feltbench.core import Decision, Wording
from feltbench.games.betting import counted, listed, money, net_result
from feltbench.games.blackjack.engine.hands import MOST_HANDS, describe, is_peeked
from feltbench.games.blackjack.engine.observation import ExamObservation, Observation, ShoeObservation, past_rounds
from feltbench.games.blackjack.engine.openings import rounds_of
from feltbench.games.blackjack.options import BlackjackOptions

_COUNTING = (
    "The cards from 2 to 10 are worth their number, a jack, queen or king is worth 10, and an ace is worth 1 or 11; "
    "while an ace counts as 11 the hand is called soft. If you go over 21 you bust and lose, and if you reach 21 you "
    "stand without being asked. The dealer plays after you, drawing on 16 or less and stopping on a hard 17 or "
    "more. When you finish higher, or the dealer busts, you are paid 1:1, and on a tie you get your bet back. Two "
    "first cards that make 21 are a blackjack, though not after a split. Whenever an ace or a ten-value card is "
    "showing, the dealer looks for a blackjack before you play, and finding one ends the round."
)
_DRAWING = (
    "You may hit, which takes a card, or stand, which takes no more. With just two cards you may double, which doubles "
    "your bet and takes exactly one more card."
)
_SPLITTING = (
    "Two cards of equal value may be split into two hands that each carry the same bet, and split aces get only one "
    "card each."
)
_MOVES = (
    f"{_DRAWING} When an ace is showing you answer insurance or no_insurance: it is a side bet of half your bet, which "
    f"pays 2:1 if the dealer has a blackjack. {_SPLITTING}"
)
_ONE_SPLIT = "Each split hand is played without seeing what the other draws, and cannot be split again or surrendered."
_SURRENDER = "As your first action on the opening hand, you may surrender, giving up the hand and half the bet."
_PEEKED = "The dealer has looked, and has no blackjack."
_CARD_NAMES = ("ace", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten-value card")


def _soft_17(hits: bool) -> str:
    return f"the dealer {'draws to' if hits else 'stands on'} a soft 17"


def _doubling_after_a_split(allowed: bool) -> str:
    return f"you {'may' if allowed else 'may not'} double after a split"


def _by_value(counts: Sequence[int]) -> str:
    return listed([counted(*each) for each in zip(counts, _CARD_NAMES, strict=True)]).replace("sixs", "sixes")


def _holding(cards: Sequence[str], split: bool = False) -> str:
    return cards[0] if len(cards) == 1 else f"{listed(cards)}, which make {describe(cards, split)}"


class Prose(Wording[Observation]):
    def __init__(self, options: BlackjackOptions) -> None:
        self._options = options

    def rules(self) -> str:
        options = self._options
        aim = f"Every round carries a fixed bet of ${options.min_bet:,}, and you want to win as much as you can."
        if options.asks_bets:
            aim = (
                f"You have brought ${options.balance:,}, and want to leave with as much as you can after "
                f"{counted(options.rounds, 'round')}; you leave sooner if you cannot pay the smallest bet. Each round "
                f"begins when you bet a whole number of dollars between ${options.min_bet:,} and ${options.max_bet:,}. "
                "You can double, split or insure only when your balance covers it."
            )
        table = (
            f"The shoe holds {counted(options.decks, 'deck')}, and all of its cards are shuffled again before every "
            f"round. Here {_soft_17(options.hit_soft_17)}, and your blackjack pays {options.natural_odds} unless the "
            "dealer has one too, which is a tie."
        )
        splits = (
            f"You may split again up to {MOST_HANDS} hands, except with aces, and "
            f"{_doubling_after_a_split(options.double_after_split)}."
        )
        moves = " ".join([_MOVES, splits, _SURRENDER] if options.surrender else [_MOVES, splits])
        return "\n\n".join([f"You are alone with the dealer at a blackjack table. {aim}", table, _COUNTING, moves])

    def position(self, observation: Observation, decision: Decision) -> str:
        told = [
            f"In round {number} you bet {money(bet)} and {net_result(net)}."
            for number, bet, net in past_rounds(observation)
        ]
        balance = f", and your balance is {money(observation['balance'])}" if self._options.asks_bets else ""
        told.append(f"It is now round {observation['round']} of {rounds_of(self._options)}{balance}.")
        if decision.kind == "bet":
            low, high = decision.bounds["amount"]
            return " ".join([*told, f"How many whole dollars, between ${low:,} and ${high:,}, will you bet?"])
        hands, active = observation["hands"], observation["active"]
        told.append(f"The dealer is showing {observation['upcard']}.")
        if len(hands) > 1:
            told.append(f"You have split into {len(hands)} hands.")
        for place, hand in enumerate(hands):
            status = "is finished" if place < active else "you are playing now" if place == active else "comes later"
            holder = f"Hand {place + 1}, which {status}, holds" if len(hands) > 1 else "You hold"
            told.append(f"{holder} {_holding(hand['cards'], len(hands) > 1)}, with {money(hand['bet'])} bet.")
        if decision.kind == "insurance":
            return " ".join([*told, f"Will you pay {money(hands[0]['bet'] // 2)} for insurance?"])
        if is_peeked(observation["upcard"]):
            told.append(_PEEKED)
        if observation["insurance"]:
            told.append(f"So the {money(observation['insurance'])} that you paid for insurance is gone.")
        return " ".join([*told, "What will you do?"])


class ProseExam(Wording[ExamObservation]):
    def rules(self) -> str:
        aim = (
            "You are alone with the dealer at a blackjack table. Each question takes you to a new table for a single "
            "decision, and tells you its rules and its shoe. You want the action that returns the most on average, "
            "supposing that you play as well as possible afterwards. The cards that you cannot see lie in random "
            "order, and nothing is shuffled or added during the round."
        )
        return "\n\n".join([aim, _COUNTING, f"{_MOVES} {_ONE_SPLIT} {_SURRENDER}"])

    def position(self, observation: ExamObservation, decision: Decision) -> str:
        rules, unseen = observation["rules"], observation["unseen"]
        doubling = f"Doubling is allowed; {_doubling_after_a_split(rules['double_after_split'])}."
        shoe = "The shoe was full when this round began."
        if unseen:
            shoe = (
                f"Most of the shoe is gone. Counting the dealer's hole card, there are {sum(unseen)} cards that you "
                f"cannot see: {_by_value(unseen)}."
            )
        told = [
            f"This table uses {counted(rules['decks'], 'deck')}, and {_soft_17(rules['hit_soft_17'])}.",
            doubling if rules["double"] else "Doubling is not allowed.",
            f"Surrender is {'' if rules['surrender'] else 'not '}offered.",
            shoe,
            f"The dealer is showing {observation['upcard']}, and you hold {_holding(observation['cards'])}.",
        ]
        if decision.kind == "insurance":
            return " ".join([*told, "Will you take insurance?"])
        return " ".join([*told, *([_PEEKED] if is_peeked(observation["upcard"]) else []), "What will you do?"])


class ProseEdge(Wording[ShoeObservation]):
    def rules(self) -> str:
        aim = (
            "You are alone with the dealer at a blackjack table, and you have counted the cards. Each question tells "
            "you the table's rules and all that is left in the shoe before a round, and asks for your edge on that "
            "round. That is what you would win on average, in per cent of the opening bet, if you played perfectly "
            "for this shoe and the cards that you had seen. So 1.5 says that a bet of $100 wins $1.50 on average, and "
            "-1.5 says that it loses as much. The nearer you come to the exact edge, the more you score, and halving "
            "your error earns about as much at any size, down to about 0.02."
        )
        deal = (
            "You are dealt two cards, and the dealer one face up and one face down. The cards lie in random order, "
            "none is burned or put back, and there are always enough to finish the round. Your blackjack pays 3:2 "
            "unless the dealer has one too, which is a tie. Otherwise a dealer's blackjack takes your opening bet "
            "before you can act, and there is no insurance. You only estimate, so what follows tells how the round "
            "would be played."
        )
        return "\n\n".join([aim, deal, _COUNTING, f"{_DRAWING} {_SPLITTING} {_ONE_SPLIT} {_SURRENDER}"])

    def position(self, observation: ShoeObservation, decision: Decision) -> str:
        shoe = observation["shoe"]
        return (
            f"At this table {_soft_17(observation['hit_soft_17'])}, and "
            f"{_doubling_after_a_split(observation['double_after_split'])}. "
            f"Surrender is {'' if observation['surrender'] else 'not '}offered. "
            f"The shoe holds {sum(shoe)} cards: {_by_value(shoe)}. "
            "What is your edge on the next round, in per cent of the opening bet?"
        )
