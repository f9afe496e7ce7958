"""A person plays at the terminal, from a menu of numbered choices."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from feltbench.core.calls import Reply
from feltbench.core.display.choices import AskItems, AskNumber, AskStakes, Choice
from feltbench.core.errors import Paused, brief
from feltbench.core.game import AnyGame
from feltbench.core.moves import Event, Move
from feltbench.core.parsing import read_whole, read_word
from feltbench.core.text import printable
from feltbench.match.prompts import Prompt
from feltbench.match.replies.stated import NoMove, parse_reply
from feltbench.players.person import fallback_line
from feltbench.players.threads import in_daemon_thread

_NUMBER_AT_END = re.compile(r"(.*?)\s+(\$?\d[\d,.]*)")


def _say(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, flush=True)


async def _ask(prompt: str) -> str:
    _say(prompt, end=" ")
    line = await in_daemon_thread(sys.stdin.readline)
    if not line or line.strip().lower() in ("q", "quit"):
        _say("")
        raise Paused("You left the table.")
    return line.strip()


def _menu(choices: Sequence[Choice]) -> list[Choice]:
    """Return the choices, led by a ready-made one where the only choice needs more typing."""
    match choices:
        case [Choice(label, move, AskNumber(field, low, _)) as only]:
            return [Choice(f"{label} {low}", {**move, field: low}), replace(only, label=f"{label} another amount")]
        case [Choice(label, move, AskItems(field, items, suggested)) as only] if suggested:
            values, labels = zip(*(items[index] for index in suggested), strict=True)
            ready = Choice(f"{label}: {', '.join(labels)}", {**move, field: list(values)})
            return [ready, replace(only, label="Pick for yourself")]
    return list(choices)


def _read_stakes(text: str, ask: AskStakes) -> list[Move]:
    spots = {read_word(spot.label): spot for spot in ask.spots}
    stakes = []
    for part in re.split(r";|,(?!\d{3}\b)", text):
        found = _NUMBER_AT_END.fullmatch(part.strip())
        if not found or read_word(found[1]) not in spots:
            raise ValueError(f"{brief(part.strip())} is not a place followed by an amount")
        stakes.append({**spots[read_word(found[1])].entry, "amount": read_whole(found[2])})
    return stakes


def _read_items(text: str, ask: AskItems) -> list[str]:
    numbers = [read_whole(word) for word in text.replace(",", " ").split()]
    if len(set(numbers)) < len(numbers) or not all(1 <= number <= len(ask.items) for number in numbers):
        raise ValueError(f"give numbers from 1 to {len(ask.items)}, each once")
    return [ask.items[number - 1][0] for number in numbers]


async def _completed(choice: Choice) -> Move:
    match ask := choice.ask:
        case AskNumber(field, low, high):
            return {**choice.move, field: await _ask(f"How much ({low:,} to {high:,})?")}
        case AskItems(field, items):
            for number, (_, label) in enumerate(items, 1):
                _say(f"  {number:2}. {label}")
            return {**choice.move, field: _read_items(await _ask("Which (numbers, with spaces between)?"), ask)}
        case AskStakes(field, spots):
            one_of_each = {spot.group: spot.label for spot in spots}.values()
            _say(f"Places are written like: {', '.join(one_of_each)}.")
            return {
                **choice.move,
                field: _read_stakes(await _ask("Each place and its stake, with commas between:"), ask),
            }
    return choice.move


async def _understood(typed: str, menu: Sequence[Choice]) -> Move:
    """Read a number from the menu, an action's name with any amount, stakes, or a move in JSON."""
    if typed.startswith("{"):
        return parse_reply(Reply(typed))
    if typed.isdecimal() and 1 <= int(typed[:9]) <= len(menu):
        return await _completed(menu[int(typed) - 1])
    with_amount = _NUMBER_AT_END.fullmatch(typed)
    word, amount = with_amount.groups() if with_amount else (typed, None)
    named = [choice for choice in menu if choice.move["action"] == read_word(word)]
    if len(named) == 1 and amount is None:
        return await _completed(named[0])
    for choice in menu:
        if isinstance(choice.ask, AskNumber):
            if choice in named and amount:
                return {**choice.move, choice.ask.field: amount}
            if all(other.move["action"] == choice.move["action"] for other in menu):
                return {**choice.move, choice.ask.field: read_whole(typed)}
        if isinstance(choice.ask, AskStakes) and amount:
            return {**choice.move, choice.ask.field: _read_stakes(typed, choice.ask)}
    raise ValueError(f"type a number from 1 to {len(menu)}, or q to leave")


def print_events(game: AnyGame, names: Sequence[str], events: Sequence[Event]) -> None:
    for event in events:
        if line := game.view.commentary(event, names):
            _say(line)


class TerminalPerson:
    def see(self, game: AnyGame, names: Sequence[str], seat: int, events: Sequence[Event]) -> None:
        print_events(game, names, events)

    def see_fallback(self, name: str) -> None:
        _say(fallback_line(name))

    def wait_for(self, seat: int) -> None:
        """The terminal has shown every event so far."""

    async def choose(self, prompt: Prompt) -> Move:
        view = prompt.game.view
        menu = _menu(view.choices(prompt.observation, prompt.decision))
        if prompt.rejection:
            _say(prompt.rejection.reason)
        else:
            _say(f"\n{view.position(prompt.observation, prompt.decision).strip()}\n")
            for number, choice in enumerate(menu, 1):
                if choice.group and (number == 1 or choice.group != menu[number - 2].group):
                    _say(choice.group)
                _say(f"  {number:2}. {choice.label}")
        while True:
            try:
                return await _understood(await _ask("Your move:"), menu)
            except (ValueError, NoMove) as error:
                _say(f"Not understood: {str(error).rstrip('.')}.")
