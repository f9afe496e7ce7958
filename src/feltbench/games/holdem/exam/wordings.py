"""These are two more ways to word a basic question, with the same facts as the standard one."""

from feltbench.core import Decision, Wording
from feltbench.games.holdem.engine.ranking import CATEGORIES
from feltbench.games.holdem.exam.position import BIG_BLIND, SMALL_BLIND, Position
from feltbench.games.holdem.exam.prompt import percent_list, priced_offers, raise_sizes
from feltbench.games.holdem.text.wordings import brief_table, prose_table

_BRIEF_RULES = f"""\
Task: one heads-up no-limit Texas Hold'em decision. Aim: most chips on average. Opponent: an equilibrium of the stated \
game.
Blinds: {SMALL_BLIND}/{BIG_BLIND}. Button (BTN): posts the small blind, acts first preflop, last after. Other player: \
big blind (BB).
Showdown: best five of two own and five shared cards; ties split. Ranks, low to high: {", ".join(CATEGORIES)}.
River questions: both ranges as the river was dealt, and the only sizes allowed; both players know them.
Notation: T = ten; s = suited; o = offsuit; 77+ = sevens or a higher pair; K9s+ = K9s up to KQs; A5o-A2o = all from \
one to the other; :0.5 = held half as often.
Push or fold: both hold any two cards; BTN goes all-in or folds; BB then calls or folds.
fold: give up the hand.
check: pass, with nothing to call.
call: match the bet.
raise: bet or raise; "raise_amount" = your new total on this street, one of those on offer.
all_in: all your chips."""

_PROSE_RULES = f"""\
You will be shown a single decision from a hand of no-limit Texas Hold'em between two players. Your opponent plays an \
equilibrium of the game as it is described, and you should find the move that earns the most chips on average.

The button, BTN, puts up a small blind of {SMALL_BLIND}, and speaks first before the flop and last from then on. The \
other player, BB, puts up a big blind of {BIG_BLIND}. If it comes to a showdown, each plays the best five out of their \
own two cards and the five shared ones, and a tie shares the pot. Hands rise in this order: {", ".join(CATEGORIES)}.

When the decision is on the river, you are told what range each of you held as that card was dealt, and which sizes \
the two of you are limited to. Your opponent knows all this as well. Ranges write a ten as T, suited hands with an s \
and offsuit hands with an o. So 77+ means sevens and every higher pair, K9s+ runs from K9s up to KQs, and A5o-A2o \
takes in those two hands and all between them. Hands that are followed by :0.5 are held only half as often.

When the game is push or fold, either of you may have been dealt any two cards. The button must go all-in or fold, and \
after an all-in the big blind must call or fold.

You may "fold" and give up the hand, "check" to pass if there is nothing to call, or "call" to match the current bet. \
To bet or to raise, choose "raise" and give as "raise_amount" the whole of your bet on this street, which has to be \
one of the amounts on offer. With "all_in" you stake all your chips."""


class Brief(Wording[Position]):
    """This wording uses labels and figures."""

    def rules(self) -> str:
        return _BRIEF_RULES

    def position(self, observation: Position, decision: Decision) -> str:
        river = observation["river"]
        kind = "river" if river else f"push or fold, ante {observation['ante'] or 'none'}"
        lines = [f"Question: {kind}", *brief_table(observation)]
        if river:
            lines += [
                f"Board: {' '.join(observation['board'])}",
                f"At the river card: pot {river['pot']}, {river['stack']} behind each",
                f"Your range then: {river['ranges'][0]}",
                f"Opponent's range then: {river['ranges'][1]}",
                f"Bets: {percent_list(river['bets'])} of the pot, or all-in",
                f"Raises: {raise_sizes(river['raises'])}",
            ]
        lines += [
            f"Cards: {' '.join(observation['cards'])}",
            f"Pot with all bets: {observation['pot']}",
            f"On offer: {', '.join(priced_offers(observation, decision))}",
        ]
        return "\n".join(lines)


class Prose(Wording[Position]):
    """This wording uses whole sentences."""

    def rules(self) -> str:
        return _PROSE_RULES

    def position(self, observation: Position, decision: Decision) -> str:
        river, ante = observation["river"], observation["ante"]
        antes = f"each player has paid an ante of {ante}" if ante else "there is no ante"
        kind = "This decision is on the river." if river else f"The game is push or fold, and {antes}."
        paragraphs = [f"{kind} {prose_table(observation)}"]
        if river:
            paragraphs.append(
                f"The board shows {' '.join(observation['board'])}. When its last card came, there was {river['pot']} "
                f"in the pot and you each had {river['stack']} behind. At that point your range was "
                f"{river['ranges'][0]} and your opponent's was {river['ranges'][1]} in all. Either of you may bet "
                f"{percent_list(river['bets'])} of the pot or go all-in, and may raise {raise_sizes(river['raises'])}."
            )
        *others, last = priced_offers(observation, decision)
        paragraphs.append(
            f"You hold {' '.join(observation['cards'])}, and with every bet so far the pot comes to "
            f"{observation['pot']}. Your choices are {', '.join(others)} and {last}."
        )
        return "\n\n".join(paragraphs)
