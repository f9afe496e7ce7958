"""This module puts blackjack into words, for the prompt, a person's choices and the transcript."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from feltbench.core import AskNumber, Choice, Decision, Event, Move, Picture, View
from feltbench.games.betting import counted, money, net_result, signed_money
from feltbench.games.blackjack.engine.hands import MOST_HANDS, VALUE_NAMES, describe, is_peeked
from feltbench.games.blackjack.engine.observation import ExamObservation, Observation, ShoeObservation, past_rounds
from feltbench.games.blackjack.engine.openings import rounds_of
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.text.picture import draw_table, house_rules, shoe_rules

_RULES = """\
You are playing blackjack alone against the dealer. {aim}

Rules:
- The shoe has {decks} and is shuffled afresh, with all its cards, before every round.
- 2 to 10 count their number, J, Q and K count 10, and an ace counts 1 or 11. A hand is soft while an ace counts 11.
- A hand over 21 is bust and loses. A hand of 21 stands by itself.
- The dealer plays last, hits on 16 or less, and {soft_17}.
- A hand that beats the dealer's total, or stands when the dealer busts, pays 1:1. A tie returns the bet.
- A blackjack is 21 with the first two cards. It pays {pays}, or ties with a dealer's blackjack.
- With an ace or a ten-value card up, the dealer checks for blackjack before you play. If it is there, the round ends.

Actions:
{bet}- hit: take a card.
- stand: take no more cards.
- double: on any two cards{double}, double the bet and take exactly one more card.
- split: play two cards of equal value as two hands, each with the same bet, up to {most_hands} hands. Split aces get \
one card each and cannot be split again. 21 after a split is not a blackjack.
{surrender}- insurance, no_insurance: with an ace up, take or decline a side bet of half your bet. It pays 2:1 if the \
dealer has blackjack.
{funds}"""

_EVERY_TABLE = """\
Rules at every table:
- 2 to 10 count their number, J, Q and K count 10, and an ace counts 1 or 11. A hand is soft while an ace counts 11.
- A hand over 21 is bust and loses. A hand of 21 stands by itself.
- The dealer plays last, hits on 16 or less, and stands on a hard 17 or any higher total.
- A hand that beats the dealer's total, or stands when the dealer busts, pays 1:1. A tie returns the bet.
- A blackjack is 21 with the first two cards. With an ace or a ten-value card up, the dealer checks for it before you \
play. If it is there, the round ends.
- The cards that you cannot see are in random order, and are not shuffled or added to during the round.

Actions:
- hit: take a card.
- stand: take no more cards.
- double: on two cards, double the bet and take exactly one more card.
- split: play two cards of equal value as two hands, each with the same bet and without sight of the cards that the \
other draws. They cannot be split again or surrendered. Split aces get one card each. 21 after a split pays 1:1.
- surrender: give up the hand and half the bet, only as your first action."""

_EXAM_RULES = f"""\
You are playing blackjack alone against the dealer. Each question is one decision at a new table, and states that \
table's rules and shoe. Choose the action with the highest expected return, given best play afterwards.

{_EVERY_TABLE}
- insurance, no_insurance: with an ace up, take or decline a side bet of half your bet. It pays 2:1 if the dealer has \
blackjack."""

_EDGE_RULES = f"""\
You are counting cards at blackjack, alone against the dealer. Each question states a table's rules and every card \
that is left in its shoe, before a round is dealt. Estimate your edge on that one round: your expected profit, in per \
cent of the opening bet. An edge of 1.5 means that you expect to win $1.50 on a bet of $100, and -1.5 that you expect \
to lose $1.50.

Assume that you play the round perfectly for this shoe, using the cards that you have seen. The closer you are to the \
exact edge, the more you score: halving your error earns about as much at any size, down to about 0.02.

You get two cards, and the dealer gets one face up and one face down. Your blackjack pays 3:2, or ties with a dealer's \
blackjack. Against any other hand, a dealer's blackjack takes the opening bet, before you can double, split or \
surrender. There is no insurance. No card is burned or put back, and there are always enough to finish the round.

You do not play the round. Your only move is "estimate", with the edge as a number, in quotes or not. The rules and \
actions below say how the round would be played.

{_EVERY_TABLE}"""


class BlackjackView(View[Observation]):
    def __init__(self, options: BlackjackOptions) -> None:
        self.options = options

    def rules(self) -> str:
        options = self.options
        aim = (
            f"You start with ${options.balance:,} and play {counted(options.rounds, 'round')}, or until you cannot "
            "pay the minimum bet. Finish with as much money as you can."
        )
        bet = f"- bet: stake whole dollars, from ${options.min_bet:,} to ${options.max_bet:,}, to start a round.\n"
        funds = "Double, split and insurance are offered only if your balance covers them."
        if not options.asks_bets:
            aim, bet, funds = f"Each round has a fixed bet of ${options.min_bet:,}. Win as much as you can.", "", ""
        surrender = "- surrender: give up the hand and half the bet, only as your first action on the opening hand.\n"
        return _RULES.format(
            aim=aim,
            decks=counted(options.decks, "deck"),
            soft_17="hits a soft 17, but stands on a hard 17" if options.hit_soft_17 else "stands on all 17s",
            pays=options.natural_odds,
            bet=bet,
            double=" (also after a split)" if options.double_after_split else " (but not after a split)",
            most_hands=MOST_HANDS,
            surrender=surrender if options.surrender else "",
            funds=funds,
        )

    def guide(self) -> str:
        return _for_a_person(self.rules())

    def position(self, observation: Observation, decision: Decision) -> str:
        number = observation["round"]
        if not self.options.asks_bets:
            lines = [f"Round {number} of {rounds_of(self.options)}."]
        else:
            lines = _history(observation)
            lines.append(f"Round {number} of {self.options.rounds}. Your balance: {money(observation['balance'])}.")
        if decision.kind == "bet":
            low, high = decision.bounds["amount"]
            return "\n".join([*lines, f"How much do you bet? Choose whole dollars from ${low:,} to ${high:,}."])
        lines += [f"Dealer shows: {observation['upcard']}", *_hands(observation)]
        if decision.kind == "insurance":
            return "\n".join([*lines, f"Do you take insurance for {money(observation['hands'][0]['bet'] // 2)}?"])
        if is_peeked(observation["upcard"]):
            lost = f" Your insurance of {money(observation['insurance'])} is lost." if observation["insurance"] else ""
            lines.append(f"The dealer has checked and does not have blackjack.{lost}")
        return "\n".join([*lines, "What do you do?"])

    def examples(self, observation: Observation, decision: Decision) -> list[Move]:
        if decision.kind == "bet":
            return [{"action": "bet", "amount": decision.bounds["amount"][0]}]
        return super().examples(observation, decision)

    def formats(self, observation: Observation, decision: Decision) -> list[Move]:
        if decision.kind == "bet":
            return [{"action": "bet", "amount": "<dollars>"}]
        return super().formats(observation, decision)

    def place(self, observation: Observation, decision: Decision) -> str:
        hands = len(observation["hands"])
        split = f", hand {observation['active'] + 1} of {hands}" if hands > 1 else ""
        return f"Round {observation['round']} of {rounds_of(self.options)}{split}"

    def choices(self, observation: Observation, decision: Decision) -> list[Choice]:
        if decision.kind == "bet":
            return [Choice("bet", {"action": "bet"}, AskNumber("amount", *decision.bounds["amount"]))]
        return super().choices(observation, decision)

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        name, data = names[0], event.data
        match event.kind:
            case "bet":
                return f"Round {data['round']}: {name} bets {money(data['bet'])}"
            case "deal":
                return f"{name} has {shown(data['cards'])} against {data['upcard']}"
            case "hole":
                return f"The hole card is {data['card']}"
            case "insurance":
                return f"{name} insures for {money(data['stake'])}" if data["stake"] else f"{name} declines insurance"
            case "peek":
                return f"The dealer peeks: {'blackjack' if data['natural'] else 'no blackjack'}"
            case "action":
                return f"{name} {data['action']}s{_on_hand(data)}"
            case "card":
                return f"{name} draws {data['cards'][-1]}{_on_hand(data)}: {shown(data['cards'], split=True)}"
            case "dealer":
                return f"The dealer has {shown(data['cards'])}"
        outcome = ", ".join(hand["outcome"] for hand in data["hands"]) or data["outcome"]
        profit = signed_money(data["payout"] - data["staked"])
        return f"{outcome.capitalize()}: {profit}, leaving {name} with {money(data['balance'])}"

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        return draw_table(events, self.options.balance, rounds_of(self.options))


class ExamView(View[ExamObservation]):
    def rules(self) -> str:
        return _EXAM_RULES

    def guide(self) -> str:
        return _for_a_person(self.rules())

    def position(self, observation: ExamObservation, decision: Decision) -> str:
        shoe = "The shoe was full before this round."
        if unseen := observation["unseen"]:
            shoe = (
                f"Most of the shoe has been dealt. The {sum(unseen)} cards that you cannot see, the dealer's hole card "
                f"among them, as value ×count (10 includes J, Q and K): {unseen_counts(unseen)}."
            )
        lines = [f"Table: {house_rules(observation['rules'])}.", shoe, f"Dealer shows: {observation['upcard']}"]
        lines.append(f"Your hand: {shown(observation['cards'])}")
        if decision.kind == "insurance":
            return "\n".join([*lines, "Do you take insurance?"])
        if is_peeked(observation["upcard"]):
            lines.append("The dealer has checked and does not have blackjack.")
        return "\n".join([*lines, "What do you do?"])


class EdgeView(View[ShoeObservation]):
    def rules(self) -> str:
        return _EDGE_RULES

    def position(self, observation: ShoeObservation, decision: Decision) -> str:
        shoe = observation["shoe"]
        return (
            f"Table: {shoe_rules(observation)}.\n"
            f"The {sum(shoe)} cards in the shoe, as value ×count (10 includes J, Q and K): {unseen_counts(shoe)}.\n"
            "What is your edge on the next round, in per cent of the opening bet?"
        )

    def examples(self, observation: ShoeObservation, decision: Decision) -> list[Move]:
        return [{"action": "estimate", "edge": 0}]

    def formats(self, observation: ShoeObservation, decision: Decision) -> list[Move]:
        return [{"action": "estimate", "edge": "<a number, in per cent>"}]

    def choices(self, observation: ShoeObservation, decision: Decision) -> list[Choice]:
        return [Choice("estimate", {"action": "estimate"}, AskNumber("edge", *decision.bounds["edge"]))]


def unseen_counts(unseen: Sequence[int], names: Sequence[str] = VALUE_NAMES) -> str:
    return ", ".join(f"{name} ×{left}" for name, left in zip(names, unseen, strict=True))


def _for_a_person(rules: str) -> str:
    return rules.replace("insurance, no_insurance", "insurance")


def shown(cards: Sequence[str], split: bool = False) -> str:
    return f"{' '.join(cards)} ({describe(cards, split)})"


def _on_hand(data: Mapping[str, Any]) -> str:
    return f" on hand {data['hand'] + 1}" if data["hand"] else ""


def _history(observation: Observation) -> list[str]:
    lines = [f"- Round {number}: bet {money(bet)}, {net_result(net)}" for number, bet, net in past_rounds(observation)]
    return ["Last rounds:", *lines, ""] if lines else []


def _hands(observation: Observation) -> list[str]:
    hands, active = observation["hands"], observation["active"]
    split = len(hands) > 1
    lines = []
    for place, hand in enumerate(hands):
        cards, bet = hand["cards"], money(hand["bet"])
        if place == active:
            which = f" (split hand {place + 1} of {len(hands)})" if split else ""
            lines.append(f"Your hand{which}: {shown(cards, split)}, bet {bet}")
        elif place < active:
            lines.append(f"Split hand {place + 1}, finished: {shown(cards, split)}, bet {bet}")
        else:
            lines.append(f"Split hand {place + 1}, still to play: {' '.join(cards)}, bet {bet}")
    return lines
