"""This module writes the prompt, and the choices that a person is offered."""

from collections.abc import Iterable, Iterator, Sequence

from feltbench.core import AskNumber, Choice, Decision, Event, Move, Picture, View
from feltbench.games.holdem.engine.observation import Observation, actions_of, position_names
from feltbench.games.holdem.engine.pots import side_pots
from feltbench.games.holdem.engine.ranking import CATEGORIES
from feltbench.games.holdem.engine.rules import STREETS
from feltbench.games.holdem.engine.sizing import pot_raise
from feltbench.games.holdem.options import HoldemOptions
from feltbench.games.holdem.text import narration, picture
from feltbench.games.holdem.text.narration import neutral_name, street_lines

MOST_TOLD = 40
"""This many actions are told of one street of the hand in play."""

_RULES = """\
You are playing no-limit Texas Hold'em at a table of {seats}. Your aim is to win as many chips as you can.

{format}
The blinds are {small_blind} and {big_blind}{ante}. The button (BTN) moves each hand. The small blind (SB) and big \
blind (BB) sit to its left. With two players, the button posts the small blind, and acts first before the flop and \
last after it.

Each player gets two private cards. There is a round of betting before the flop, and after the flop (three shared \
cards), the turn and the river (one more each). At a showdown all players still in show their cards, and the best five \
of each player's seven count. From the lowest: {categories}. Equal hands split the pot. A player who is all-in can \
win from each opponent only as much as they put in themselves; the rest forms side pots."""

_ACTIONS = """\
Actions:
- fold: give up the hand.
- check: pass, when there is nothing to call.
- call: match the current bet.
- raise: bet or raise. "raise_amount" is the total that your bet on this street becomes, not the amount that you add. \
It must go above the current bet by at least {min_bet}, and by at least the last full raise on this street.
- all_in: put in all your chips. An all-in of less than a full raise does not let players who have acted raise again."""

_RAISING = """\
You raise to a total for the street. It must go above the current bet by at least {min_bet}, and by at least the last \
full raise. An all-in of less than that does not let players who have acted raise again."""


class HoldemView(View[Observation]):
    def __init__(self, options: HoldemOptions) -> None:
        self.options = options

    def rules(self) -> str:
        return f"{self._game_rules()}\n\n{_ACTIONS.format(min_bet=self.options.min_bet)}"

    def guide(self) -> str:
        return f"{self._game_rules()}\n\n{_RAISING.format(min_bet=self.options.min_bet)}"

    def _game_rules(self) -> str:
        options = self.options
        if options.format == "cash":
            match_format = f"This is a cash game. Every stack is reset to {options.stack} chips before each hand."
        else:
            left = max(options.elimination_count, 1)
            match_format = (
                f"This is a freezeout. Everyone starts with {options.stack} chips, stacks carry over, and a player "
                f"with no chips is out. It ends after hand {options.hands}, or when "
                f"{'one player is' if left == 1 else f'{left} players are'} left."
            )
        return _RULES.format(
            seats=options.seats,
            format=match_format,
            small_blind=options.small_blind,
            big_blind=options.big_blind,
            ante=f", and everyone antes {options.ante}" if options.ante else "",
            categories=", ".join(CATEGORIES),
        )

    def position(self, observation: Observation, decision: Decision) -> str:
        board = observation["board"]
        lines = ["Recent hands:", *observation["earlier"], ""] if observation["earlier"] else []
        lines += [
            f"Hand {observation['hand']} of {self.options.hands}. You are {neutral_name(observation['seat'])}.",
            *player_lines(observation),
            *street_lines(actions_of(observation), MOST_TOLD),
            "",
            f"Street: {STREETS[len(board)]}. Board: {' '.join(board) or 'no cards yet'}.",
            f"Your cards: {' '.join(observation['cards'])}.",
            _pot_line(observation),
            _price_line(observation),
        ]
        return "\n".join(lines)

    def examples(self, observation: Observation, decision: Decision) -> list[Move]:
        return [
            {"action": action, "raise_amount": decision.bounds["raise_amount"][0]}
            if action == "raise"
            else {"action": action}
            for action in decision.actions
        ]

    def formats(self, observation: Observation, decision: Decision) -> list[Move]:
        return reply_formats(decision, "<the total, a whole number>")

    def choices(self, observation: Observation, decision: Decision) -> list[Choice]:
        stack = observation["stacks"][observation["seat"]]
        labels = {"call": f"call {observation['to_call']}", "all_in": f"all in ({stack})"}
        choices = []
        for action in decision.actions:
            if action == "raise":
                choices += _raise_choices(observation, *decision.bounds["raise_amount"])
            else:
                choices.append(Choice(labels.get(action, action), {"action": action}))
        return choices

    def label(self, observation: Observation, decision: Decision, move: Move) -> str:
        return narration.move_label(observation, move)

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        return narration.narrate(event, names)

    def draw(self, events: Iterable[Event]) -> Iterator[Picture]:
        return picture.draw(events, self.options.hands)


def reply_formats(decision: Decision, amount: str) -> list[Move]:
    """`amount` is the placeholder for a raise's total."""
    raises: list[Move] = [{"action": "raise", "raise_amount": amount}] if "raise" in decision.actions else []
    return [{"action": "<a valid action>"}, *raises]


def player_lines(observation: Observation) -> Iterator[str]:
    order = observation["order"]
    for seat, position in zip(order, position_names(len(order)), strict=True):
        stack = observation["stacks"][seat]
        facts = [f"stack {stack}"]
        if seat not in observation["live"]:
            facts.append("folded")
        elif not stack:
            facts.append("all-in")
        if observation["bets"][seat]:
            facts.append(f"{observation['bets'][seat]} bet on this street")
        if observation["hand"] > 1:
            facts.append(f"{observation['net'][seat]:+} in earlier hands")
        you = ", you" if seat == observation["seat"] else ""
        yield f"- {neutral_name(seat)} ({position}{you}): {', '.join(facts)}"


def pot_parts(observation: Observation) -> list[str]:
    """Return the main pot and the side pots, where there is more than one."""
    paid, live = observation["paid"], observation["live"]
    # Those with chips can still match any bet, so only all-in players cap a pot.
    capped = [seat for seat in live if not observation["stacks"][seat] and paid[seat] < max(paid)]
    if not capped:
        return []
    parts = []
    for number, pot in enumerate(side_pots(paid, [*capped, paid.index(max(paid))])):
        without = ", ".join(neutral_name(seat) for seat in capped if seat not in pot.seats)
        parts.append(f"side pot {pot.amount} (without {without})" if number else f"Main pot {pot.amount}")
    return parts


def _pot_line(observation: Observation) -> str:
    line, parts = f"Pot: {observation['pot']}, counting all bets so far.", pot_parts(observation)
    return f"{line} {'; '.join(parts)}." if parts else line


def _price_line(observation: Observation) -> str:
    owed, stack = observation["to_call"], observation["stacks"][observation["seat"]]
    line = f"To call: {owed}{', all your chips' if owed == stack else ''}." if owed else "There is nothing to call."
    if observation["raise_to"] is None:
        return f"{line} You cannot raise."
    least, most = observation["raise_to"]
    amounts = str(most) if least == most else f"any total from {least} to {most}"
    return f"{line} You may raise to {amounts} (all-in)."


def _raise_choices(observation: Observation, least: int, most: int) -> list[Choice]:
    if least == most:
        return []
    verb = "raise to" if any(observation["bets"]) else "bet"
    sizes = {pot_raise(observation, share): name for share, name in ((0.5, "half pot"), (1, "pot"))}
    return [
        Choice(verb, {"action": "raise"}, AskNumber("raise_amount", least, most)),
        *(
            Choice(f"{verb} {total} ({name})", {"action": "raise", "raise_amount": total})
            for total, name in sizes.items()
            if least < total < most
        ),
    ]
