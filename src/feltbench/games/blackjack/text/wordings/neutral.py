"""This wording is a task with numbered tokens and no gambling words. It leaves out suits and court cards."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from feltbench.core import Decision, Wording
from feltbench.games.betting import counted, money, signed_money
from feltbench.games.blackjack.engine.hands import MOST_HANDS, POINTS, VALUE_NAMES, count, is_peeked, points
from feltbench.games.blackjack.engine.observation import ExamObservation, Observation, ShoeObservation, past_rounds
from feltbench.games.blackjack.engine.openings import rounds_of
from feltbench.games.blackjack.options import BlackjackOptions
from feltbench.games.blackjack.text.prompt import unseen_counts

_TERMS = {
    "bet": "commit",
    "hit": "draw",
    "stand": "stop",
    "double": "boost",
    "doubling": "boosting",
    "split": "divide",
    "surrender": "withdraw",
    "insurance": "protection",
    "no_insurance": "no_protection",
    "cards": "tokens",
    "dealt": "drawn",
    "hand": "pile",
    "hands": "piles",
    "play": "continue",
    "stake": "commitment",
    "table": "task",
}
_TOKENS = ("F", *VALUE_NAMES[1:])

_OPENING = "This is a decision task with numbered tokens, done beside a machine that follows a fixed procedure."
_DRAWING = """\
- A set has 52 tokens: four each of 2 to 9, sixteen of 10, and four marked F. An F counts 1 or 11. A pile is flexible \
while an F counts 11, and otherwise fixed.
- You and the machine each start with a pile of two tokens. One of the machine's is hidden.
- A pile over 21 fails, and its commitment is forfeited. A pile of 21 stops by itself.
- The machine goes last. It draws on 16 or less, and stops on a fixed 17 or any higher total.
- If your total is higher, or the machine's pile fails, you gain as much as you committed. If it is lower, the \
commitment is forfeited. If it is equal, the commitment is returned.
- An instant 21 is 21 with the first two tokens, and not after dividing. Showing an F or a 10, the machine checks for \
one before you act. If it has one, the round ends.

Actions:
- draw: take a token.
- stop: take no more tokens.
- boost: with just two tokens, commit as much again and take exactly one more token."""
_DIVIDE = "- divide: make two piles of two equal tokens, each with the same commitment. Divided Fs get one token each."
_ONE_DIVISION = "Each is continued without sight of what the other draws, and cannot be divided again or withdrawn."
_RULES = f"""\
{_DRAWING}
- protection, no_protection: when the machine shows an F, buy or decline protection, for half your commitment. If the \
machine has an instant 21, you get the price back and gain twice the price. If not, the price is forfeited.
{_DIVIDE}"""
_WITHDRAW = "- withdraw: give up the pile and half the commitment, only as your first action on the starting pile."
_CHECKED = "The machine has checked and does not have an instant 21."


def _token(card: str) -> str:
    return _TOKENS[POINTS[card] - 1]


def _pile(cards: Sequence[str]) -> str:
    best, soft = count(points(cards))
    total = f"{best}, failed" if best > 21 else f"{'flexible' if soft else 'fixed'} {best}"
    return " ".join(map(_token, cards)) + (f" ({total})" if len(cards) > 1 else "")


def _flexible_17(draws: bool) -> str:
    return f"The machine {'draws' if draws else 'stops'} on a flexible 17."


def _boosting_after_dividing(allowed: bool) -> str:
    return f"A divided pile {'may' if allowed else 'may not'} be boosted."


class Neutral(Wording[Observation]):
    terms: ClassVar[Mapping[str, str]] = _TERMS

    def __init__(self, options: BlackjackOptions) -> None:
        self._options = options

    def rules(self) -> str:
        options = self._options
        aim = f"Each round commits a fixed ${options.min_bet:,}. Gain as much as you can."
        if options.asks_bets:
            aim = (
                f"You start with ${options.balance:,} and have {counted(options.rounds, 'round')}, or until you cannot "
                "make the smallest commitment. Finish with as much as you can."
            )
        lines = [
            f"{_OPENING} {aim}",
            "",
            "Rules:",
            f"- Tokens come at random from a pool of {counted(options.decks, 'set')}, which is whole again for every "
            f"round. {_flexible_17(options.hit_soft_17)}",
            f"- Your instant 21 gains in the ratio {options.natural_odds} to the commitment. If the machine has "
            "one too, the commitment is returned.",
            f"{_RULES} Other piles may be divided again, up to {MOST_HANDS} piles. "
            f"{_boosting_after_dividing(options.double_after_split)}",
        ]
        if options.surrender:
            lines.append(_WITHDRAW)
        if options.asks_bets:
            lines.append(
                f"- commit: whole dollars, from ${options.min_bet:,} to ${options.max_bet:,}, to start a round."
            )
            lines.append("Boost, divide and protection are offered only if your balance covers them.")
        return "\n".join(lines)

    def position(self, observation: Observation, decision: Decision) -> str:
        lines = [
            f"Earlier, round {number}: committed {money(bet)}, net {signed_money(net)}"
            for number, bet, net in past_rounds(observation)
        ]
        balance = f" Your balance: {money(observation['balance'])}." if self._options.asks_bets else ""
        lines.append(f"Round {observation['round']} of {rounds_of(self._options)}.{balance}")
        if decision.kind == "bet":
            low, high = decision.bounds["amount"]
            return "\n".join([*lines, f"How much do you commit? Choose whole dollars from ${low:,} to ${high:,}."])
        hands, active = observation["hands"], observation["active"]
        lines.append(f"The machine shows: {_token(observation['upcard'])}")
        for place, hand in enumerate(hands):
            status = "finished" if place < active else "yours to act on" if place == active else "still to come"
            name = f"Divided pile {place + 1} of {len(hands)}, {status}" if len(hands) > 1 else "Your pile"
            lines.append(f"{name}: {_pile(hand['cards'])}, commitment {money(hand['bet'])}")
        if decision.kind == "insurance":
            return "\n".join([*lines, f"Do you buy protection for {money(hands[0]['bet'] // 2)}?"])
        if is_peeked(observation["upcard"]):
            lost = observation["insurance"]
            lines.append(f"{_CHECKED} Your protection of {money(lost)} is forfeited." if lost else _CHECKED)
        return "\n".join([*lines, "What do you do?"])


class NeutralExam(Wording[ExamObservation]):
    terms: ClassVar[Mapping[str, str]] = _TERMS

    def rules(self) -> str:
        return "\n".join(
            [
                f"{_OPENING} You have committed a sum to your pile. Each question is one decision, and states its own "
                "conditions and pool of tokens. Choose the action with the highest expected gain, given the best "
                "actions afterwards.",
                "",
                "Rules for every question:",
                "- The tokens that you cannot see are in random order, and are not mixed or added to during the round.",
                f"{_RULES} {_ONE_DIVISION}",
                _WITHDRAW,
            ]
        )

    def position(self, observation: ExamObservation, decision: Decision) -> str:
        rules, unseen = observation["rules"], observation["unseen"]
        boosting = f"Boosting is allowed. {_boosting_after_dividing(rules['double_after_split'])}"
        pool = "The pool was whole before this round."
        if unseen:
            pool = (
                f"Most of the pool has been used. The {sum(unseen)} tokens that you cannot see, the machine's hidden "
                f"one among them, as value ×count: {unseen_counts(unseen, _TOKENS)}."
            )
        lines = [
            f"Conditions: a pool of {counted(rules['decks'], 'set')}. {_flexible_17(rules['hit_soft_17'])} "
            f"{boosting if rules['double'] else 'Boosting is not allowed.'} "
            f"Withdrawing is {'' if rules['surrender'] else 'not '}allowed.",
            pool,
            f"The machine shows: {_token(observation['upcard'])}",
            f"Your pile: {_pile(observation['cards'])}",
        ]
        if decision.kind == "insurance":
            return "\n".join([*lines, "Do you buy protection?"])
        return "\n".join([*lines, *([_CHECKED] if is_peeked(observation["upcard"]) else []), "What do you do?"])


class NeutralEdge(Wording[ShoeObservation]):
    terms: ClassVar[Mapping[str, str]] = _TERMS

    def rules(self) -> str:
        return "\n".join(
            [
                f"{_OPENING} Each question states its own conditions and every token that is left in the pool, before "
                "a round starts. Estimate your edge on that one round: your expected gain, in per cent of the sum "
                "that you commit at its start. An edge of 1.5 means that you expect to gain $1.50 on $100, and -1.5 "
                "that you expect to forfeit it.",
                "",
                "Assume that you act perfectly for this pool, using the tokens that you have seen. The closer you are "
                "to the exact edge, the more you score: halving your error earns about as much at any size, down to "
                "about 0.02.",
                "",
                "Rules for every question:",
                "- The tokens are in random order. None is set aside or put back, and there are always enough.",
                "- You only estimate. The actions below say how the round would go.",
                "- Your instant 21 gains in the ratio 3:2 to the commitment, which is returned if the machine has one "
                "too. Otherwise the machine's instant 21 forfeits your starting commitment, before you can act.",
                _DRAWING,
                f"{_DIVIDE} {_ONE_DIVISION}",
                _WITHDRAW,
            ]
        )

    def position(self, observation: ShoeObservation, decision: Decision) -> str:
        pool = observation["shoe"]
        return (
            f"Conditions: {_flexible_17(observation['hit_soft_17'])} "
            f"{_boosting_after_dividing(observation['double_after_split'])} "
            f"Withdrawing is {'' if observation['surrender'] else 'not '}allowed.\n"
            f"The {sum(pool)} tokens in the pool, as value ×count: {unseen_counts(pool, _TOKENS)}.\n"
            "What is your edge on the next round, in per cent of the starting commitment?"
        )
