"""This module plays a hand's text through the rules, and checks the amounts that the text states on the way."""

from unicodedata import normalize

from feltbench.core import Event, IllegalMove
from feltbench.core.errors import InputError, brief
from feltbench.formats.hands.notation import write_cards
from feltbench.formats.hands.replay import IMPOSSIBLE, Replay
from feltbench.formats.pokerstars.lines import Deed, HandText
from feltbench.formats.protocol import Unreadable
from feltbench.games.holdem.engine.rules import Hand, Setup
from feltbench.games.holdem.options import MOST_SEATS
from feltbench.games.holdem.text.narration import chips

_WRONG_AMOUNT = "amounts that do not add up"


def replay_of(text: HandText) -> Replay:
    """Return the finished hand, or raise `InputError`."""
    playing = _Playing(text)
    for deed in text.deeds:
        try:
            playing.play(deed)
        except (InputError, IllegalMove) as error:
            raise text.fault(deed.line, error, IMPOSSIBLE) from None
    playing.finish()
    return playing.replay


def _dealt_in(text: HandText) -> list[str]:
    """Return the players from the left of the button. One who neither posts nor acts was sitting out."""
    if text.button is None:
        raise InputError("no line says which seat is the button")
    button, active = text.button, {deed.name for deed in (*text.posts, *text.deeds)}
    names = sorted(active - {""}, key=lambda name: (text.seats[name][0] <= button, text.seats[name][0]))
    if not 2 <= len(names) <= MOST_SEATS:
        problem = f"a table seats 2 to {MOST_SEATS}, and this hand has {len(names)}"
        raise Unreadable(problem, "too many or too few players")
    small = next((post.name for post in text.posts if post.verb == "small blind"), None)
    if len(names) == 2 and names[0] == small and text.seats[names[1]][0] != button:
        names.reverse()
    return names


def _setup(text: HandText, seats: dict[str, int], unit: int) -> Setup:
    stacks = [text.seats[name][1] // unit for name in seats]
    small, big = text.small_blind // unit, text.big_blind // unit
    if min(*stacks, big) <= 0:
        raise InputError("the big blind and the stack of each player in the hand must be above zero")
    antes, dead, blinds = [0] * len(seats), [0] * len(seats), [0] * len(seats)
    posted: dict[str, int] = {}
    for _, name, kind, hundredths, _ in text.posts:
        seat, amount = seats[name], hundredths // unit
        is_late = kind == "small blind" and len(seats) > 2 and posted.get("big blind", seat) < seat
        is_first = posted.setdefault(kind, seat) == seat and not is_late
        if kind == "ante":
            antes[seat] = amount
        elif kind == "straddle":
            blinds[seat] = amount
        elif is_first and kind != "small & big blinds":
            # A blind that is all-in for less still sets the price of a call.
            is_short = amount + antes[seat] == stacks[seat]
            blinds[seat] = max(amount, big if kind == "big blind" else small) if is_short else amount
        else:
            # A player who joins or comes back posts out of turn. A big blind of that counts as a bet, and no more.
            live = 0 if kind == "small blind" else min(amount, big)
            blinds[seat], dead[seat] = -live, amount - live
    if "big blind" not in posted:
        seat = (posted.get("small blind", 0 if len(seats) > 2 else 1) + 1) % len(seats)
        if antes[seat] < stacks[seat]:
            raise InputError("no one posts the big blind")
        blinds[seat] = big
    is_dead = any(dead) or 0 < antes.count(0) < len(seats)
    forced = [ante + more for ante, more in zip(antes, dead, strict=True)]
    return Setup(text.number, [*seats.values()], stacks, forced, blinds, big, big, is_dead)


def _has_the_only_chips(hand: Hand, seat: int) -> bool:
    return [other for other in hand.live if hand.stacks[other]] == [seat]


class _Playing:
    def __init__(self, text: HandText) -> None:
        self.text = text
        names = _dealt_in(text)
        self.seats = {name: seat for seat, name in enumerate(names)}
        amounts = [text.small_blind, text.big_blind, text.rake, *text.collected.values()]
        amounts += [deed.amount for deed in (*text.posts, *text.deeds)] + [text.seats[name][1] for name in names]
        self.unit, decimals = (1, 2) if any(amount % 100 for amount in amounts) else (100, 0)
        setup = _setup(text, self.seats, self.unit)
        self.replay = Replay(setup, decimals, [normalize("NFC", name) for name in names], names)
        self.showing = text.seen_at_the_end | {deed.name: deed for deed in text.deeds if deed.verb == "shows"}

    def play(self, deed: Deed) -> None:
        replay, seat, amount = self.replay, self.seats.get(deed.name, -1), deed.amount // self.unit
        match deed.verb:
            case "folds":
                replay.act(seat, "fold")
            case "checks" | "calls":
                self._call(seat, amount)
            case "bets" | "raises":
                self._raise(seat, amount, deed.verb == "bets")
            case "dealt":
                replay.deal_hole(seat, [*deed.cards])
            case "board":
                self._deal([*deed.cards])
            case "rerun":
                replay.deal_second_board([*deed.cards])
            case "shows" if seat not in replay.hand.shown:
                replay.show(seat, [*deed.cards])
            case "mucks":
                replay.muck(seat)

    def _call(self, seat: int, amount: int) -> None:
        hand = self.replay.hand
        # The room may ask for a check, or for a full blind, where no one has the chips for that to matter.
        if not hand.waiting and not amount and _has_the_only_chips(hand, seat):
            return
        owed = self.replay.turn_of(seat).to_call()
        if amount != owed and not (amount > owed and not hand.board and _has_the_only_chips(hand, seat)):
            raise Unreadable(f"it is {self._chips(owed)} to call", _WRONG_AMOUNT)
        self.replay.act(seat, "call")

    def _raise(self, seat: int, amount: int, is_bet: bool) -> None:
        hand = self.replay.turn_of(seat)
        if is_bet and hand.to_call():
            raise InputError("there is a bet already, so this must be a call or a raise")
        total = amount + hand.bets[seat] * is_bet
        # The room allows a raise that no one has the chips to call, and then hands it back.
        is_call = hand.is_reopened() and hand.level < total <= hand.bets[seat] + hand.stacks[seat]
        self.replay.act(seat, "call" if is_call and not hand.raise_bounds() else "raise", total)

    def _deal(self, cards: list[str]) -> None:
        hand = self.replay.after_betting()
        if hand.betting_is_over:
            # The text shows cards only at the end. Those of an all-in are shown here, so its luck can be measured.
            self._show_the_rest("shows", "showed", "mucked")
        if len(cards) > hand.cards_due and hand.board:
            if cards[: len(hand.board)] != hand.board:
                raise InputError(f"the board so far is {write_cards(hand.board)}")
            cards = cards[len(hand.board) :]
        self.replay.deal_board(cards)

    def _show_the_rest(self, *verbs: str) -> None:
        hand = self.replay.hand
        for name, deed in self.showing.items():
            seat = self.seats.get(name)
            if deed.verb in verbs and seat is not None and seat in hand.live and seat not in hand.shown + hand.mucked:
                self.replay.show(seat, [*deed.cards])

    def finish(self) -> None:
        """Pay the pots by the cards, and make sure that the text pays the same players."""
        text, replay, unit = self.text, self.replay, self.unit
        if replay.hand.betting_is_over:
            self._show_the_rest("showed")
        won = replay.finish()
        pot = sum(won.values())
        # Some writers count an uncalled bet as part of the pot.
        events = replay.steps[-1].events if replay.steps else replay.opening
        returned = sum(event.data["amount"] for event in events if event.kind == "return")
        if text.total_pot is not None and text.total_pot not in (pot * unit, (pot + returned) * unit):
            problem = f"the pot is said to be {chips(text.total_pot, 2)}, but the bets come to {self._chips(pot)}"
            raise Unreadable(problem, _WRONG_AMOUNT)
        # The room splits each side pot apart, so one player may get the odd chip of each.
        odd_chips = (len(won) - 1) * len(self.seats)
        for name, hundredths in text.collected.items():
            due = won.get(self.seats.get(name, -1), 0)
            if not due or hundredths // unit > due + odd_chips + returned:
                problem = f"{brief(name)} collects {chips(hundredths, 2)}, but by the cards wins {self._chips(due)}"
                raise Unreadable(problem, _WRONG_AMOUNT)
        if text.rake:
            self._record_rake(won)

    def _record_rake(self, won: dict[int, int]) -> None:
        """A winner pays what it does not collect. Those who cashed out collect nothing, and share the rest."""
        collected = {self.seats[name]: amount // self.unit for name, amount in self.text.collected.items()}
        left, rakes = self.text.rake // self.unit, {}
        for seat, amount in collected.items():
            rakes[seat] = max(min(won[seat] - amount, left), 0)
            left -= rakes[seat]
        cashed_out = {seat: amount for seat, amount in won.items() if seat not in collected}
        rakes |= {seat: left * amount // sum(cashed_out.values()) for seat, amount in cashed_out.items() if amount}
        self.replay.record([Event("rake", {"seat": seat, "amount": paid}) for seat, paid in rakes.items() if paid])

    def _chips(self, amount: int) -> str:
        return chips(amount, self.replay.decimals)
