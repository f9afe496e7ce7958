"""This module reads the lines of one hand. It judges nothing, and every amount is in hundredths."""

import re
from collections import Counter
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError, brief
from feltbench.core.parsing import read_number
from feltbench.formats.hands.matches import located
from feltbench.formats.hands.notation import read_cards
from feltbench.formats.hands.replay import LONGEST_NAME, MALFORMED, UNFINISHED
from feltbench.formats.protocol import Unreadable
from feltbench.store.codec import game_json

HEADING = re.compile(
    r"""(?:[^\s:"]+ +){0,5}(?:Hand|Game) +#[A-Z]{0,3}(\d{1,18}): +(?!posts|shows|folds).*[(/]""", re.IGNORECASE
)
HOLE_CARDS = "*** HOLE CARDS ***"

_NO_LIMIT_HOLDEM = re.compile(r"(?<!6\+ )(?<!Split )Hold\W?em +No[ -]Limit", re.IGNORECASE)
_STAKES = re.compile(r"(?:\(|, )([^\s()/]*\d)/([^\s()/]*\d)(?: - (\S+) Cap)?")
_BUTTON = re.compile(r"Seat #(\d{1,2}) is the button")
_SEAT = re.compile(r"Seat (\d{1,2}): (.+) \((\S+) in chips[,)]")
_COLLECTED = re.compile(r"(.+) collected (\S+) from (?:the )?(?:main |side )?pot(?:-\d+)?")
_DEALT = re.compile(r"Dealt to (.+) \[([^\[\]]+)\]")
_CARDS = re.compile(r"\[([^\[\]]+)\]")
_TOTAL = re.compile(r"Total pot (\S*\d)(?:.*?\| *Rake (\S*\d))?")
_SEEN_AT_THE_END = re.compile(r"(?: \([a-z ]+\))* (showed|mucked) \[([^\[\]]+)\]")
_POSTS = re.compile(r"posts (?:the )?(ante|small blind|big blind|small & big blinds|straddle) (\S+)(?: and .*)?")
_STREETS = ("*** FLOP", "*** TURN", "*** RIVER", "*** FIRST ", "*** SECOND RIVER")
_CURRENCIES = "$€£₹¥"
_LONGEST_LINE = 1000


class Deed(NamedTuple):
    """One line that bears on the hand. `verb` is the file's word, such as `calls`, or `dealt`, `board` or `rerun`."""

    line: int
    name: str
    verb: str
    amount: int = 0
    cards: tuple[str, ...] = ()


@lru_cache(maxsize=8192)
def _amount(text: str) -> int:
    try:
        number = read_number(text.strip(_CURRENCIES))
    except ValueError:
        raise InputError(f"{brief(text)} is not an amount, such as $1,234.50") from None
    if not 0 <= number < 10**13 or len(text.partition(".")[2].strip(_CURRENCIES)) > 2:
        raise InputError(f"{brief(text)} is not an amount with at most two decimal places, such as $1,234.50")
    return round(number * 100)


@lru_cache(maxsize=8192)
def _cards(text: str) -> tuple[str, ...]:
    return tuple(read_cards("".join(text.split())))


class HandText:
    """This holds what the lines of a hand say. Chat and the comings and goings at the table are passed over."""

    def __init__(self, lines: list[str], first_line: int) -> None:
        self.lines, self.first_line = lines, first_line
        self.seats: dict[str, tuple[int, int]] = {}
        """This gives each player's seat number and stack."""
        self.button: int | None = None
        self.posts: list[Deed] = []
        self.deeds: list[Deed] = []
        self.seen_at_the_end: dict[str, Deed] = {}
        self.collected: Counter[str] = Counter()
        self.total_pot: int | None = None
        self.rake = 0
        self._odd_names: list[str] = []
        self._taken: set[int | str] = set()
        self._seats_dealt_to = 0
        self._read_heading(lines[0])
        read = self._read_play
        for number, line in enumerate(lines[1:], first_line + 1):
            try:
                if line == "*** SUMMARY ***":
                    read = self._read_summary
                elif 0 < len(line) <= _LONGEST_LINE and not (line[-1] == '"' and ' said, "' in line):
                    read(number, line)
            except InputError as error:
                raise self.fault(number, error, MALFORMED) from None
        if self.total_pot is None and not self.collected:
            raise Unreadable("the text stops before anyone has collected the pot", UNFINISHED)

    def fault(self, line: int, error: Exception, reason: str) -> Unreadable:
        """Return a fault that quotes the line on which it was found."""
        return located(f"line {line}, {brief(self.lines[line - self.first_line])}", error, reason)

    def identity(self, label: str) -> str:
        """Return a name for the hand that is the same in any file that holds it, whatever the chat and the spacing."""
        # Each player's own file shows only that player's cards, so they tell hands apart only where all are listed.
        deeds = [deed[1:] for deed in self.deeds if deed.verb != "dealt" or self._seats_dealt_to > 1]
        return hash_hex(game_json([label, self.number, self.seats, deeds]))

    def _read_heading(self, line: str) -> None:
        if not (heading := HEADING.match(line)):
            raise InputError("its heading, a line such as `PokerStars Hand #1: Hold'em No Limit ($1/$2)`, is missing")
        if not (game := _NO_LIMIT_HOLDEM.search(line, line.rfind("}") + 1)):
            problem = f"its game is {brief(line.partition(':')[2].strip())}, and only no-limit Hold'em can be imported"
            raise Unreadable(problem, "another variant")
        if not (stakes := _STAKES.search(line, game.end(), _LONGEST_LINE)):
            raise InputError("its heading does not give the blinds, as in ($1/$2)")
        self.number = int(heading[1])
        self.small_blind, self.big_blind = _amount(stakes[1]), _amount(stakes[2])
        self._cap = _amount(stakes[3]) if stakes[3] else None

    def _speaker(self, line: str) -> tuple[str, str]:
        """Split a line into a player's name and what follows the colon. A name may hold a colon itself."""
        for name in self._odd_names:
            if line.startswith(f"{name}: "):
                return name, line[len(name) + 2 :]
            # This is news of that player, such as a win, and not the action of another whose name begins the same.
            if line.startswith(f"{name} ") and line[len(name) + 1].isalpha():
                return "", ""
        name, _, said = line.partition(": ")
        return name.rstrip(), said

    def _read_play(self, number: int, line: str) -> None:
        name, said = self._speaker(line)
        if name in self.seats and self._read_action(number, name, said.split()):
            return
        if line.startswith("Seat ") and (seat := _SEAT.match(line)):
            self._add_seat(int(seat[1]), seat[2].strip(), _amount(seat[3]))
        elif line.startswith(_STREETS) and (cards := _CARDS.findall(line)):
            self.deeds.append(Deed(number, "", "rerun" if "SECOND" in line else "board", 0, _cards(" ".join(cards))))
        elif line.startswith("Dealt to ") and (dealt := _DEALT.fullmatch(line)):
            self.deeds.append(Deed(number, self._seated(dealt[1]), "dealt", 0, _cards(dealt[2])))
            self._seats_dealt_to += 1
        elif " collected " in line and (collected := _COLLECTED.fullmatch(line)):
            self.collected[self._seated(collected[1])] += _amount(collected[2])
        elif line.startswith("Table ") and (button := _BUTTON.findall(line)):
            self.button = int(button[-1])
        elif line == "Hand cancelled":
            raise Unreadable("the hand was cancelled", UNFINISHED)
        elif said.partition(" ")[0] in ("posts", "folds", "checks", "calls", "bets", "raises") and '"' not in line:
            self._seated(name)

    def _read_action(self, number: int, name: str, words: list[str]) -> bool:
        """Note what a player does, and say whether it is part of the hand."""
        match words:
            case ["folds" | "checks" | "mucks" as verb, *_]:
                self.deeds.append(Deed(number, name, verb))
            case ["calls" | "bets" as verb, amount, *_] | ["raises" as verb, _, "to", amount, *_]:
                self.deeds.append(Deed(number, name, verb, _amount(amount)))
            case ["posts", *_] if posts := _POSTS.fullmatch(" ".join(words)):
                self.posts.append(Deed(number, name, posts[1], _amount(posts[2])))
            case ["shows", *_] if cards := _CARDS.search(" ".join(words)):
                self.deeds.append(Deed(number, name, "shows", 0, _cards(cards[1])))
            case ["calls" | "bets" | "raises" | "posts" | "shows", *_]:
                raise InputError("this is not how PokerStars writes that action")
            case _:
                return False
        return True

    def _read_summary(self, number: int, line: str) -> None:
        if total := _TOTAL.match(line):
            self.total_pot, self.rake = _amount(total[1]), _amount(total[2] or "0")
        elif "[" in line:
            for name, (seat, _) in self.seats.items():
                start = f"Seat {seat}: {name}"
                if line.startswith(start) and (seen := _SEEN_AT_THE_END.match(line, len(start))):
                    self.seen_at_the_end[name] = Deed(number, name, seen[1], 0, _cards(seen[2]))

    def _add_seat(self, seat: int, name: str, stack: int) -> None:
        if not 0 < len(name) <= LONGEST_NAME:
            raise InputError(f"a player's name must have from 1 to {LONGEST_NAME} characters")
        if not self._taken.isdisjoint(wanted := (seat, normalize("NFC", name))):
            raise InputError("another player has this seat or this name")
        self._taken.update(wanted)
        self.seats[name] = (seat, min(stack, self._cap or stack))
        if ":" in name:
            self._odd_names = sorted([*self._odd_names, name], key=len, reverse=True)

    def _seated(self, name: str) -> str:
        if (name := name.strip()) not in self.seats:
            raise InputError(f"{brief(name)} has no seat")
        return name
