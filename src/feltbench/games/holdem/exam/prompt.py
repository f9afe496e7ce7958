"""This module puts a basic question into the standard wording, and lists what a person is offered."""

from collections.abc import Iterable, Iterator

from feltbench.core import Choice, Decision, Move, View
from feltbench.games.holdem.engine.observation import actions_of
from feltbench.games.holdem.engine.ranking import CATEGORIES
from feltbench.games.holdem.exam.position import BIG_BLIND, SMALL_BLIND, Position, Terms, all_in_total
from feltbench.games.holdem.text.narration import neutral_name, street_lines
from feltbench.games.holdem.text.prompt import MOST_TOLD, player_lines, reply_formats

_RULES = f"""\
You are answering one question about heads-up no-limit Texas Hold'em. Choose the move that wins the most chips on \
average, against an opponent who plays an equilibrium of the game that the question states.

The blinds are {SMALL_BLIND} and {BIG_BLIND}. The button (BTN) posts the small blind, and acts first before the flop \
and last after it. The other player is the big blind (BB). At a showdown the best five of each player's two cards and \
the five shared cards count. From the lowest: {", ".join(CATEGORIES)}. Equal hands split the pot.

A river question gives both players' ranges as the river was dealt, and the only sizes that either may use. Both \
players know these. In a range, T is a ten, s is suited and o is offsuit; 77+ is sevens or a higher pair; K9s+ is K9s \
up to KQs; A5o-A2o is every hand from the one to the other; and :0.5 marks hands that are held half as often.

In a push-or-fold question, both players are dealt any two cards. The button may only go all-in or fold, and the big \
blind may then only call or fold."""

_ACTIONS = """\
Actions:
- fold: give up the hand.
- check: pass, when there is nothing to call.
- call: match the current bet.
- raise: bet or raise. "raise_amount" is the total that your bet on this street becomes, and must be one on offer.
- all_in: put in all your chips."""


class ExamView(View[Position]):
    def rules(self) -> str:
        return f"{_RULES}\n\n{_ACTIONS}"

    def position(self, observation: Position, decision: Decision) -> str:
        river, ante = observation["river"], observation["ante"]
        antes = f"an ante of {ante} each" if ante else "no ante"
        kind = "A river question." if river else f"Push or fold, with {antes}."
        lines = [
            f"{kind} You are {neutral_name(observation['seat'])}.",
            *player_lines(observation),
            *street_lines(actions_of(observation), MOST_TOLD),
            *(_river_lines(river, observation["board"]) if river else []),
            "",
            f"Your cards: {' '.join(observation['cards'])}.",
            f"Pot: {observation['pot']}, counting all bets so far.",
            f"On offer: {', '.join(priced_offers(observation, decision))}.",
        ]
        return "\n".join(lines)

    def examples(self, observation: Position, decision: Decision) -> list[Move]:
        return list({choice.move["action"]: choice.move for choice in offers(observation, decision)}.values())

    def formats(self, observation: Position, decision: Decision) -> list[Move]:
        return reply_formats(decision, "<a total on offer>")

    def guide(self) -> str:
        return _RULES

    def question(self, observation: Position, decision: Decision) -> str:
        return "Which move wins the most on average?"

    def choices(self, observation: Position, decision: Decision) -> list[Choice]:
        return list(offers(observation, decision))


def offers(position: Position, decision: Decision) -> Iterator[Choice]:
    verb = "raise to" if position["to_call"] else "bet"
    for action in decision.actions:
        if action == "raise":
            for total in position["menu"]:
                yield Choice(f"{verb} {total}", {"action": action, "raise_amount": total})
        else:
            yield Choice(action.replace("_", " "), {"action": action})


def priced_offers(position: Position, decision: Decision) -> list[str]:
    prices = {"call": f" {position['to_call']}", "all in": f" for {all_in_total(position)}"}
    return [choice.label + prices.get(choice.label, "") for choice in offers(position, decision)]


def percent_list(sizes: Iterable[int]) -> str:
    return " or ".join(f"{size}%" for size in sizes)


def raise_sizes(raises: list[int]) -> str:
    return f"by {percent_list(raises)} of the pot after a call, or all-in" if raises else "all-in only"


def _river_lines(river: Terms, board: list[str]) -> list[str]:
    return [
        "",
        f"Board: {' '.join(board)}.",
        f"As the river was dealt, the pot was {river['pot']} and each player had {river['stack']} behind.",
        f"Your range then: {river['ranges'][0]}",
        f"{neutral_name(1)}'s range then: {river['ranges'][1]}",
        f"A bet is {percent_list(river['bets'])} of the pot, or all-in. A raise is {raise_sizes(river['raises'])}.",
    ]
