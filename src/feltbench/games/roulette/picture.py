"""This module draws the roulette table as a picture, from a match's events or from an exam's question."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from feltbench.core import Area, Event, Face, Picture, Pile
from feltbench.games.betting import HISTORY_ROUNDS, counted, money, signed_money
from feltbench.games.roulette.layout import POCKETS, bet_name, colour, covered
from feltbench.games.roulette.observation import ExamObservation, options_of
from feltbench.games.roulette.options import RouletteOptions

PAINT = {"red": "#c62828", "black": "#212121", "green": "#1b7f4b"}
_CHIP = "#1f5fa8"
_WINNING_CHIP = "#8a6500"
_POCKET_FACES = [Face(str(n), note=colour(n), colours=(PAINT[colour(n)],), round=True) for n in range(POCKETS)]
_SPINNING = Pile((Face(round=True, face_down=True),), "No more bets")


def landing(pocket: int | None) -> str:
    return "not recorded" if pocket is None else f"{pocket} {colour(pocket)}"


def aim(target: int | None) -> str:
    return "" if target is None else f", aiming for ${target:,}"


def _chips(bets: Sequence[Mapping[str, Any]], pocket: int | None) -> tuple[Pile, ...]:
    piles = []
    for bet in bets:
        won = pocket in covered(bet)
        verdict = "" if pocket is None else "wins" if won else "loses"
        amount = f"${bet['amount']:,}" if "amount" in bet else "?"
        chip = Face(amount, note=verdict, colours=(_WINNING_CHIP if won else _CHIP,), round=True)
        piles.append(Pile((chip,), bet_name(bet)))
    return tuple(piles)


def draw_table(events: Iterable[Event], options: RouletteOptions) -> Iterator[Picture]:
    bets: Sequence[Mapping[str, Any]] = ()
    earlier: tuple[Face, ...] = ()
    board: tuple[Pile, ...] = ()
    for event in events:
        data = event.data
        ball: tuple[Pile, ...] = ()
        pocket, note = None, f"Balance {money(data['balance'])}{aim(options.target)}"
        caption = f"Spin {data.get('round', 1):,} of {options.rounds:,}"
        if event.kind == "bets":
            bets, ball = data["bets"], (_SPINNING,)
            board = (Pile(earlier, "Earlier, newest first"),) if earlier else ()
            caption += f": {money(data['staked'])} staked" if bets else ": pass"
        elif event.kind == "spin":
            pocket = data["pocket"]
            caption += f": {landing(pocket)}, {signed_money(data['payout'] - data['staked']) if bets else 'pass'}"
            if pocket is not None:
                ball = (Pile((_POCKET_FACES[pocket],), "Ball"),)
                earlier = (_POCKET_FACES[pocket], *earlier)[:HISTORY_ROUNDS]
        else:
            caption, ball = f"{caption}: place your bets", (_SPINNING._replace(label="Ball"),)
        yield Picture((Area(ball + board, "Wheel"), Area(_chips(bets, pocket), note=note, seat=0)), caption)


def draw_question(observation: ExamObservation) -> Picture:
    options = options_of(observation)
    low, high = options.stake_bounds(observation["balance"])
    wheel = Area((_SPINNING._replace(label="Ball"),), "Wheel", f"One bet of ${low:,} to ${high:,}, or a pass")
    seat = Area(note=f"Balance {money(observation['balance'])}{aim(options.target)}", seat=0)
    return Picture((wheel, seat), f"{counted(options.rounds, 'spin')} left")
