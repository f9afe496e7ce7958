"""This module draws the table after each event."""

from collections.abc import Iterable, Iterator, Sequence

from feltbench.core import FACE_DOWN, Area, Event, Face, Picture, Pile, card_face
from feltbench.games.holdem.engine.ledger import Ledger
from feltbench.games.holdem.engine.observation import Observation, actions_of, position_names
from feltbench.games.holdem.engine.ranking import UNKNOWN
from feltbench.games.holdem.engine.rules import STREETS
from feltbench.games.holdem.text.narration import action_words, chips, deed, neutral_name

_BUTTON = Pile((Face("D", colours=("#f4f1e8",), round=True),))
_CHIP_COLOURS = ("#b3261e",)


def draw(events: Iterable[Event], hands: int) -> Iterator[Picture]:
    for event in events:
        if event.kind == "hand":
            ledger = Ledger(event)
        ledger.follow(event)
        if event.kind in ("hand", "board"):
            deeds = [""] * len(ledger.stacks)
            seats = [_seat_area(ledger, seat, "") for seat in range(len(deeds))]
            board = (Pile(_faces(ledger.board)),) if ledger.board else ()
            caption = _caption(ledger, hands)
        elif "seat" in event.data:
            seat = event.data["seat"]
            if event.kind not in ("hole", "return", "rake"):
                deeds[seat] = deed(event)
            # A win also sweeps every bet off the table.
            for changed in range(len(seats)) if event.kind == "win" else (seat,):
                seats[changed] = _seat_area(ledger, changed, deeds[changed])
        pot = f"Pot {chips(ledger.pot, ledger.decimals)}" if ledger.pot else ""
        yield Picture((Area(board, "Board", pot), *seats), caption)


def seen_by(observation: Observation) -> Picture:
    """Draw an exam's table as the seat that is asked sees it. No player sits in the other seat."""
    board, street = observation["board"], STREETS[len(observation["board"])]
    deeds = {action.seat: action_words(action) for action in actions_of(observation) if action.street == street}

    def area(seat: int, cards: list[str]) -> Area:
        bet, stack = str(observation["bets"][seat] or ""), str(observation["stacks"][seat])
        return _area(seat, observation["order"], Pile(_faces(cards), deeds.get(seat, "")), bet, stack)

    own, rival = area(0, observation["cards"]), area(1, [UNKNOWN] * 2)
    rival = rival._replace(title=f"{neutral_name(1)}, {rival.title}", seat=None)
    middle = Area((Pile(_faces(board)),) if board else (), "Board", f"Pot {observation['pot']}")
    return Picture((rival, middle, own), f"{street} · big blind {observation['big_blind']}")


def _caption(ledger: Ledger, hands: int) -> str:
    setup = ledger.setup
    blinds = "/".join(chips(blind, ledger.decimals) for blind in sorted(setup.blinds) if blind > 0)
    # An imported hand is a match of its own, and keeps the number that it had in its file.
    hand = f"Hand {setup.number} of {hands}" if hands > 1 else f"Hand {setup.number}"
    return " · ".join([hand, STREETS[len(ledger.board)], f"blinds {blinds or 'none'}"])


def _faces(cards: Sequence[str]) -> tuple[Face, ...]:
    return tuple(FACE_DOWN if card == UNKNOWN else card_face(card) for card in cards)


def _seat_area(ledger: Ledger, seat: int, last_deed: str) -> Area:
    order = ledger.setup.order
    if seat not in order:
        return Area(note="Out", seat=seat, dimmed=True)
    bet = chips(ledger.bets[seat], ledger.decimals) if ledger.bets[seat] else ""
    stack = chips(ledger.stacks[seat], ledger.decimals)
    area = _area(seat, order, Pile(_faces(ledger.holes[seat]), last_deed), bet, stack)
    return area._replace(dimmed=seat not in ledger.live)


def _area(seat: int, order: list[int], cards: Pile, bet: str, stack: str) -> Area:
    piles = [cards]
    if bet:
        piles.append(Pile((Face(bet, colours=_CHIP_COLOURS, round=True),), "bet"))
    if seat == order[-1]:
        piles.append(_BUTTON)
    return Area(tuple(piles), position_names(len(order))[order.index(seat)], f"Stack {stack}", seat)
