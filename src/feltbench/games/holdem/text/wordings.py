"""These are two more ways to word a match, with the same facts as the standard one."""

from collections.abc import Iterator

from feltbench.core import Decision, Wording
from feltbench.games.holdem.engine.observation import Observation, actions_of, position_names
from feltbench.games.holdem.engine.ranking import CATEGORIES
from feltbench.games.holdem.engine.rules import STREETS
from feltbench.games.holdem.options import HoldemOptions
from feltbench.games.holdem.text.narration import neutral_name, street_lines
from feltbench.games.holdem.text.prompt import MOST_TOLD, pot_parts

_BRIEF_RULES = """\
Game: no-limit Texas Hold'em, {seats} seats. Aim: win the most chips.
Format: {format}
Blinds: {small_blind}/{big_blind}{ante}.
Seats: button (BTN) moves each hand; small blind (SB), big blind (BB) to its left. Two players: BTN posts the small \
blind, acts first preflop, last after.
Cards: two private; shared flop (three), turn (one), river (one). Betting: preflop and after each.
Showdown: all still in show; best five of seven wins; ties split.
Ranks, low to high: {categories}.
All-in: wins from each opponent at most its own stake; the rest forms side pots.
fold: give up the hand.
check: pass, with nothing to call.
call: match the bet.
raise: bet or raise; "raise_amount" = your new total on this street, not the increase. Least step over the current \
bet: {min_bet}, or the last full raise on this street if more.
all_in: all your chips; if under a full raise, players who have acted may not raise again."""

_PROSE_RULES = """\
You have taken a seat in a game of no-limit Texas Hold'em for {seats} players, and you want to leave with as many \
chips as possible. {format}

Every hand opens with a small blind of {small_blind} and a big blind of {big_blind}{ante}. The players who post them, \
SB and BB, sit to the left of the button, BTN, which moves on after each hand. When only two are playing, it is the \
button who posts the small blind, and who speaks first before the flop and last from then on.

You are dealt two cards that only you see, and a round of betting follows. Three shared cards, the flop, come next, \
then one more, the turn, and a last one, the river, with betting after each. If the hand comes to a showdown, everyone \
left in it shows, and plays the best five of their seven cards. Hands rise in this order: {categories}. Hands that tie \
share the pot. Someone who is all-in cannot take more from any opponent than they staked themselves, and whatever is \
bet beyond that goes into side pots.

When it is your turn you may "fold" and give up the hand, "check" to pass if there is nothing to call, or "call" to \
match the current bet. To bet or to raise, choose "raise" and give as "raise_amount" the whole of your bet on this \
street, rather than what you are adding. That has to top the current bet by {min_bet} or more, and by no less than the \
last full raise on this street. With "all_in" you stake all your chips, though if that falls short of a full raise, \
those who have already acted may not raise again."""


class _MatchWording(Wording[Observation]):
    def __init__(self, options: HoldemOptions) -> None:
        self.options = options

    def _filled(self, rules: str, cash: str, freezeout: str, ante: str) -> str:
        options = self.options
        facts = options.model_dump() | {"left": max(options.elimination_count, 1), "min_bet": options.min_bet}
        parts = {
            "format": (cash if options.format == "cash" else freezeout).format_map(facts),
            "ante": ante.format_map(facts) if options.ante else "",
            "categories": ", ".join(CATEGORIES),
        }
        return rules.format_map(facts | parts)


class Brief(_MatchWording):
    """This wording gives labels and figures."""

    def rules(self) -> str:
        return self._filled(
            _BRIEF_RULES,
            cash="cash; stacks reset to {stack} each hand.",
            freezeout="freezeout; {stack} chips each, carried over; no chips = out; ends after hand {hands} or when "
            "players left = {left}.",
            ante=", ante {ante} each",
        )

    def position(self, observation: Observation, decision: Decision) -> str:
        board, owed, bounds = observation["board"], observation["to_call"], observation["raise_to"]
        lines = [
            *(f"Past: {recap}" for recap in observation["earlier"]),
            f"Hand: {observation['hand']}/{self.options.hands}",
            *brief_table(observation),
            f"Street: {STREETS[len(board)]}",
            f"Board: {' '.join(board) or 'none'}",
            f"Cards: {' '.join(observation['cards'])}",
            "; ".join([f"Pot with all bets: {observation['pot']}", *pot_parts(observation)]),
            f"To call: {owed or 'nothing'}{' (all-in)' if _takes_all(observation) else ''}",
            f"Raise to: {bounds[0]} to {bounds[1]} (all-in)" if bounds else "Raise to: not allowed",
        ]
        return "\n".join(lines)


class Prose(_MatchWording):
    """This wording gives whole sentences."""

    def rules(self) -> str:
        return self._filled(
            _PROSE_RULES,
            cash="It is a cash game, in which every stack goes back to {stack} chips before each hand.",
            freezeout="It is a freezeout: you all begin with {stack} chips and keep what you have from hand to hand, "
            "and anyone who runs out leaves. Play stops after hand {hands}, or once the table is down to {left}.",
            ante=", on top of an ante of {ante} from everyone",
        )

    def position(self, observation: Observation, decision: Decision) -> str:
        board, owed, bounds = observation["board"], observation["to_call"], observation["raise_to"]
        shared = f"the board shows {' '.join(board)}" if board else "no shared cards are out"
        pots = f" It divides as follows: {'; '.join(parts)}." if (parts := pot_parts(observation)) else ""
        price = f"It costs {owed} to call" if owed else "You have nothing to call"
        paragraphs = [
            " ".join(["Here is how the last hands went.", *observation["earlier"]]) if observation["earlier"] else "",
            f"This is hand {observation['hand']} of {self.options.hands}. {prose_table(observation)}",
            f"The street is the {STREETS[len(board)]}, {shared}, and you hold {' '.join(observation['cards'])}. "
            f"With every bet so far, the pot comes to {observation['pot']}.{pots}",
            f"{price}{', which is all you have' if _takes_all(observation) else ''}, and "
            + (
                f"you may raise to between {bounds[0]} and {bounds[1]}, your all-in." if bounds else "you cannot raise."
            ),
        ]
        return "\n\n".join(filter(None, paragraphs))


def brief_table(observation: Observation) -> list[str]:
    """Describe the players and this hand's betting in labels."""
    lines = []
    for seat, position, state in _seats(observation):
        facts = [f"stack {observation['stacks'][seat]}", state]
        facts.append(f"bet {bet}" if (bet := observation["bets"][seat]) else "")
        facts.append(f"net {observation['net'][seat]:+}" if observation["hand"] > 1 else "")
        you = " (you)" if seat == observation["seat"] else ""
        lines.append(f"{neutral_name(seat)}{you}, {position}: {', '.join(filter(None, facts))}")
    return lines + street_lines(actions_of(observation), MOST_TOLD)


def prose_table(observation: Observation) -> str:
    """Describe the players and this hand's betting in sentences."""
    sentences = [f"You are {neutral_name(observation['seat'])}."]
    for seat, position, state in _seats(observation):
        clauses = [f"has {observation['stacks'][seat]} chips behind"]
        if state:
            clauses.append("has folded" if state == "folded" else "is all-in")
        if bet := observation["bets"][seat]:
            clauses.append(f"has bet {bet} on this street")
        if observation["hand"] > 1:
            clauses.append(f"stands at {observation['net'][seat]:+} from earlier hands")
        sentences.append(f"{neutral_name(seat)}, the {position}, {' and '.join(clauses)}.")
    if betting := street_lines(actions_of(observation), MOST_TOLD):
        sentences += ["The betting has gone like this.", *betting]
    return " ".join(sentences)


def _seats(observation: Observation) -> Iterator[tuple[int, str, str]]:
    """Yield each seat, its position, and whether it has folded or is all-in."""
    order = observation["order"]
    for seat, position in zip(order, position_names(len(order)), strict=True):
        is_all_in = not observation["stacks"][seat]
        yield seat, position, "folded" if seat not in observation["live"] else "all-in" if is_all_in else ""


def _takes_all(observation: Observation) -> bool:
    return observation["to_call"] == observation["stacks"][observation["seat"]]
