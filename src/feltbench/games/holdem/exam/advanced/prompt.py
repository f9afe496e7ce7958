"""These classes put an advanced question into words. Every wording carries the same facts."""

from collections.abc import Iterator
from typing import NamedTuple

from feltbench.core import Decision, Move, View, Wording
from feltbench.games.holdem.engine.ranking import CATEGORIES
from feltbench.games.holdem.exam.advanced.bots import meekest
from feltbench.games.holdem.exam.advanced.problem import COMPLETE_RIVER, TURN_DECISION, Problem, as_move
from feltbench.games.holdem.exam.position import betting_of
from feltbench.games.holdem.exam.prompt import percent_list, raise_sizes
from feltbench.games.holdem.solver.names import find_decision
from feltbench.games.holdem.solver.strategy import OTHERWISE
from feltbench.games.holdem.solver.tree import build_tree

_EXAMPLE = '{"bet 500": "QQ+,AhKh,T9s:0.4", "all_in": "77:0.5", "otherwise": "check"}'

_RULES = f"""\
You are answering one question about heads-up no-limit Texas Hold'em. You are not dealt a hand. Instead you say how \
you play every hand of your range, at each decision that the question lists. Your opponent will know your answer, \
though not your cards, and will exploit it as well as it can be exploited. Lose as few chips as you can, beside an \
equilibrium strategy. Any decision of yours that is not listed, earlier or later, is played for you as well as it can \
be, given your answer. So after an earlier move of yours, any hand of your range may be there, and needs a good move.

The question states the board, the pot, the stacks, both ranges and the only sizes that either player may use. Both \
players know these. The two hands are dealt from the ranges, and share no card with each other or the board. At a \
showdown the best five of each player's two cards and the five shared cards count. From the lowest: \
{", ".join(CATEGORIES)}. Equal hands split the pot. There is no rake. A size that would take a \
player's whole stack or more is the all-in.

A range is a list of terms with commas between them. T is a ten, and the suits are c, d, h and s. AKs is suited, AKo \
is offsuit, AK is both, AhKh is those two cards, and "any" is every hand. 77+ is sevens or a higher pair. On \
connectors, + raises both cards: T9s+ is T9s, JTs, QJs, KQs and AKs. On any hand with a gap, it raises only the lower \
card: K9s+ is K9s up to KQs, and T8s+ is T8s and T9s. 99-66, A5o-A2o and T8s-64s are every hand from the one to the \
other. A weight from 0 to 1, such as :0.5, applies to the term that it ends, and is 1 if left out. In the question's \
ranges, it marks hands that are held that much less often.

Your action is "strategy". Its "decisions" has an entry for each decision that is listed, and for no other. A decision \
is named by the moves of both players that lead to it on this street, and the street's first is "start". An entry \
gives ranges to moves, spelled as they are listed, and names one "otherwise" move, such as {_EXAMPLE}. Any of the \
ranges, or all, may be left out.
- In your answer, a weight is how often the hand makes that move, of the times that it gets to that decision. The \
hand's weight in your range plays no part in it.
- Where terms of one range overlap, the one with fewer hands wins, or the later of two that are as large. :0 is \
allowed, so "AK,AhKh:0" is every AK but AhKh. A term never overrides the range of another move.
- If a hand's weights over a decision's moves add up to more than 1, they are scaled down. If they add up to less, the \
rest of the hand makes the "otherwise" move.
- A hand that is outside your range, or that never gets to the decision, is ignored. So a decision that you never get \
to costs nothing, though it needs its entry."""

_BRIEF_RULES = f"""\
Task: heads-up no-limit Texas Hold'em; say how your whole range plays at each listed decision. No hand is dealt to you.
Opponent: knows your answer, not your cards; exploits it fully. Aim: lose the fewest chips beside an equilibrium.
Your unlisted decisions, earlier or later: played for you as well as possible, given your answer. After an earlier \
one, any hand of your range may be there, and needs a good move.
Known to both: board, pot, stacks, both ranges, the only sizes allowed. Hands come from the ranges, and share no card \
with each other or the board. No rake. A size of the whole stack or more is the all-in.
Showdown: best five of two own and five shared cards; ties split. Ranks, low to high: {", ".join(CATEGORIES)}.
Notation: commas between terms; T = ten; suits c d h s; AKs suited; AKo offsuit; AK both; AhKh those two cards; any = \
every hand; 77+ = sevens or a higher pair; + on connectors raises both cards (T9s+ = T9s, JTs, QJs, KQs, AKs); + with \
any gap raises only the lower (K9s+ = K9s up to KQs, T8s+ = T8s and T9s); 99-66, A5o-A2o, T8s-64s = all from one to \
the other; :0.5 = a weight from 0 to 1 on that term, 1 if left out.
Weight in the question's ranges: how often the hand is held.
Action: "strategy", with "decisions": one entry for each listed decision, and no other.
Decision's name: both players' moves that lead to it on this street; the first is "start".
Entry: ranges for any moves or for none, spelled as listed, and one "otherwise" move. Example: {_EXAMPLE}
Weight in your answer: how often the hand makes that move, of the times that it gets there; its weight in your range \
plays no part.
Overlap within one range: the term with fewer hands wins, or the later if equal; :0 is allowed ("AK,AhKh:0" = every AK \
but AhKh). No term overrides another move's range.
A hand's weights over a decision's moves: over 1, scaled down; under 1, the rest makes the "otherwise" move.
Ignored: hands outside your range, or that never get to the decision. A decision that you never get to costs nothing, \
but needs its entry."""

_PROSE_RULES = f"""\
You will be shown a situation from no-limit Texas Hold'em between two players. No hand is dealt to you, because your \
task is to say what you would do with every hand that you might hold, at each of the decisions that are listed. Your \
opponent cannot see your cards, but will be told your answer and will take full advantage of it. Try to give up as few \
chips as you can, compared with an equilibrium. Wherever you have a decision that is not listed, whether it comes \
before or after, it will be made for you in the best way that your answer allows. If one comes before, any of your \
hands may have made that move, so play each of them well.

Both of you know the board, the pot, the stacks, the two ranges and the sizes that you are limited to. Your hands are \
drawn from those ranges, and cannot share a card with each other or with the board. If it comes to a showdown, each \
plays the best five out of their own two cards and the five shared ones, and a tie shares the pot. No rake is taken. \
Hands rise in this order: {", ".join(CATEGORIES)}. Any size that comes to a whole stack or more is simply the all-in.

Ranges are written as terms that are separated by commas, with T for a ten and c, d, h and s for the suits. AKs means \
the suited hands, AKo the offsuit ones and AK both, while AhKh means just those two cards and "any" means every hand. \
77+ covers sevens and every higher pair. With connectors a + lifts both cards, so that T9s+ covers T9s, JTs, QJs, KQs \
and AKs. Wherever there is a gap it lifts the lower card alone, so that K9s+ runs from K9s up to KQs and T8s+ covers \
T8s and T9s. Terms such as 99-66, A5o-A2o and T8s-64s take in both ends and all between them. A term may end in a \
weight between 0 and 1, such as :0.5, and otherwise has a weight of 1. In the ranges that you are given, the weight \
tells how often those hands are held.

Answer with the action "strategy", and put into "decisions" one entry for every listed decision and nothing else. Each \
decision takes its name from the moves that the two of you made on this street to get there, and the very first is \
called "start". In an entry, name one move as "otherwise", and give ranges to as many or as few moves as you wish, \
spelled as in the list. An entry might read {_EXAMPLE}.

In your answer, a weight tells how often a hand makes that move out of the times that it arrives at the decision, \
whatever its weight in your range. Where two terms of one range overlap, the one with fewer hands decides, or the \
later if they have as many. You may write :0, so that "AK,AhKh:0" leaves out AhKh alone, but no term has any effect \
on the range of another move. Should a hand's weights over the moves of a decision come to more than 1, they will be \
scaled down, and should they come to less, what is left makes the "otherwise" move. Hands that are not in your range, \
or that never arrive at the decision, are passed over. A decision that you never arrive at must still have an entry, \
but cannot cost you anything."""


class _Asked(NamedTuple):
    """These are the facts of one decision that is asked."""

    name: str
    story: str
    """This says who made each of the moves that lead to it."""
    pot: str
    to_call: str
    moves: str


def _asked(problem: Problem) -> Iterator[_Asked]:
    tree = build_tree(betting_of(problem), card_to_come=False)
    for name, moves in problem["decisions"].items():
        number, deeds = find_decision(tree, name), []
        for step in (tree.nodes[step] for step in tree.path(number)):
            who = "you" if tree.nodes[step.parent].player == problem["player"] else "the opponent"
            verb = {"check": "checked", "bet": "bet", "raise": "raised to", "all_in": "went all-in for"}[step.action]
            deeds.append(f"{who} {verb} {step.level:g}" if step.level else f"{who} {verb}")
        paid = tree.nodes[number].paid
        story = ", then ".join(deeds) or "no one has acted yet"
        owed = f"{max(paid) - min(paid):g}" if max(paid) else ""
        yield _Asked(name, story, f"{problem['pot'] + sum(paid):g}", owed, ", ".join(f'"{move}"' for move in moves))


def _ranges(problem: Problem) -> tuple[str, str]:
    """Return the range of the player who is asked, and then its opponent's."""
    return (problem["second"], problem["first"]) if problem["player"] else (problem["first"], problem["second"])


class StrategyView(View[Problem]):
    def rules(self) -> str:
        return _RULES

    def position(self, observation: Problem, decision: Decision) -> str:
        is_turn, (own, rivals) = decision.kind == TURN_DECISION, _ranges(observation)
        street, order = "turn" if is_turn else "river", "second" if observation["player"] else "first"
        lines = [
            f"The {street} has been dealt. You act {order}{', here and on the river' * is_turn}.",
            f"Board: {observation['board']}.",
            f"As the {street} was dealt, the pot was {observation['pot']} and each player had {observation['stack']} "
            "behind.",
            f"Your range then: {own}",
            f"The opponent's range then: {rivals}",
            f"A bet is {percent_list(observation['bets'])} of the pot, or all-in. A raise is "
            f"{raise_sizes(observation['raises'])}.",
            *["A river card is still to come, with a round of betting under the same rules."] * is_turn,
            "",
            "Give your complete strategy. These are all of your decisions:"
            if decision.kind == COMPLETE_RIVER
            else "Give your strategy at this one decision:",
        ]
        for asked in _asked(observation):
            price = f", and a call costs {asked.to_call}" if asked.to_call else ""
            lines.append(f'- "{asked.name}": {asked.story}. The pot is {asked.pot}{price}. Moves: {asked.moves}.')
        return "\n".join(lines)

    def examples(self, observation: Problem, decision: Decision) -> list[Move]:
        return [meekest(observation)]

    def formats(self, observation: Problem, decision: Decision) -> list[Move]:
        listed = observation["decisions"].items()
        return [as_move({name: {**dict.fromkeys(moves[1:], "<range>"), OTHERWISE: moves[0]} for name, moves in listed})]

    def question(self, observation: Problem, decision: Decision) -> str:
        return "How does your whole range play?"


class Brief(Wording[Problem]):
    """This wording uses labels and figures."""

    def rules(self) -> str:
        return _BRIEF_RULES

    def position(self, observation: Problem, decision: Decision) -> str:
        is_turn, (own, rivals) = decision.kind == TURN_DECISION, _ranges(observation)
        lines = [
            "Street: turn; a river follows, with the same order and sizes" if is_turn else "Street: river",
            f"You act: {'second' if observation['player'] else 'first'}",
            f"Board: {observation['board']}",
            f"As the street began: pot {observation['pot']}, {observation['stack']} behind each",
            f"Your range then: {own}",
            f"Opponent's range then: {rivals}",
            f"Bets: {percent_list(observation['bets'])} of the pot, or all-in",
            f"Raises: {raise_sizes(observation['raises'])}",
            "Decisions (all of yours):" if decision.kind == COMPLETE_RIVER else "Decision (this one only):",
        ]
        for asked in _asked(observation):
            price = f", to call {asked.to_call}" if asked.to_call else ""
            lines.append(f'"{asked.name}" | {asked.story} | pot {asked.pot}{price} | {asked.moves}')
        return "\n".join(lines)


class Prose(Wording[Problem]):
    """This wording uses whole sentences."""

    def rules(self) -> str:
        return _PROSE_RULES

    def position(self, observation: Problem, decision: Decision) -> str:
        is_turn, (own, rivals) = decision.kind == TURN_DECISION, _ranges(observation)
        river = " After this round of betting the river is dealt, and played in the same order with the same sizes."
        paragraphs = [
            f"We are on the {'turn' if is_turn else 'river'}, where you speak "
            f"{'after' if observation['player'] else 'before'} your opponent, and the board shows "
            f"{observation['board']}. When its last card came, there was {observation['pot']} in the pot and you each "
            f"had {observation['stack']} behind. At that point your range was {own} and your opponent's was {rivals} "
            f"in all. Either of you may bet {percent_list(observation['bets'])} of the pot or go all-in, and may raise "
            f"{raise_sizes(observation['raises'])}.{river * is_turn}",
            "You are asked about every decision that you can meet."
            if decision.kind == COMPLETE_RIVER
            else "You are asked about a single decision.",
        ]
        for asked in _asked(observation):
            price = f" and it costs {asked.to_call} to call" if asked.to_call else ""
            paragraphs.append(
                f'At the decision called "{asked.name}", {asked.story}. The pot stands at {asked.pot}{price}, and you '
                f"choose among {asked.moves}."
            )
        return "\n\n".join(paragraphs)
