"""This module writes finished matches as a .phhs file, with a section for each hand."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from feltbench.core import Event, MatchRecord
from feltbench.formats.hands.notation import swap_heads_up, write_cards
from feltbench.games.holdem.engine.ledger import Ledger, split_hands
from feltbench.games.holdem.engine.pots import pots_by_winners, side_pots
from feltbench.games.holdem.engine.ranking import hand_value
from feltbench.games.holdem.text.narration import chips

_SHORT_BLIND = "the big blind was all-in for less and a call still cost a full one. PokerKit lowers the call"
_ODD_CHIPS = "three or more players shared a pot unevenly, an odd chip each. PokerKit gives them all to one player"
_FREE_FOLD = "a player folded with nothing to call. PokerKit replays that with a warning"
_RUN_TWICE = "the board was run twice. PHH holds only the first, so only `finishing_stacks` has the true result"
_EQUAL_BLINDS = "two players posted equal blinds and the button acted first. PokerKit starts with the other player"


def write_hands(records: Iterable[MatchRecord], path: Path) -> list[str]:
    """Write the hands, and return a note for each way in which PokerKit would play some of them differently."""
    counts: Counter[str] = Counter()
    first_section: dict[str, int] = {}
    hands = ((record, events) for record in records for events in split_hands(record.events()))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for section, (record, events) in enumerate(hands, 1):
            file.write(f"[{section}]\n{_hand_text(record, events)}\n")
            for difference in dict.fromkeys(differences_from_pokerkit(events)):
                counts[difference] += 1
                first_section.setdefault(difference, section)
    return [
        f"In {count:,} hand{'s' * (count > 1)} (first in section {first_section[difference]}), {difference}."
        for difference, count in counts.items()
    ]


def differences_from_pokerkit(events: Sequence[Event]) -> Iterator[str]:
    ledger = Ledger(events[0])
    setup = ledger.setup
    if len(setup.order) == 2 and setup.blinds[setup.order[0]] == setup.blinds[setup.order[1]] > 0:
        yield _EQUAL_BLINDS
    if any(event.kind == "rerun" for event in events):
        yield _RUN_TWICE
    for event in events[1:]:
        highest = max(ledger.bets)
        if event.kind == "action":
            data = event.data
            if not ledger.board and highest < max(setup.blinds) and data["to"] > highest and data["action"] == "call":
                yield _SHORT_BLIND
            if data["action"] == "fold" and data["to"] == highest:
                yield _FREE_FOLD
        if event.kind == "win":
            break
        ledger.follow(event)
    if _has_several_odd_chips(ledger, [event for event in events if event.kind == "win" and event.data["hand"]]):
        yield _ODD_CHIPS


def _has_several_odd_chips(ledger: Ledger, wins: Sequence[Event]) -> bool:
    if len(wins) < 3:
        return False
    values = {seat: hand_value(ledger.holes[seat] + ledger.board) for seat in (win.data["seat"] for win in wins)}
    pots = pots_by_winners(
        side_pots(ledger.paid, [seat for seat in ledger.live if seat in values], ledger.dead), values
    )
    return any(amount % len(winners) > 1 for winners, amount in pots.items())


def _hand_text(record: MatchRecord, events: Sequence[Event]) -> str:
    ledger = Ledger(events[0])
    for event in events[1:]:
        ledger.follow(event)
    setup = ledger.setup
    players = [record.spec.players[seat] for seat in setup.order]

    def by_player(amounts: Sequence[int]) -> list[str]:
        return [chips(amounts[seat], ledger.decimals) for seat in setup.order]

    fields = {
        "variant": "'NT'",
        "ante_trimming_status": "false" if setup.dead_antes else "true",
        "antes": _array(swap_heads_up(by_player(setup.antes))),
        "blinds_or_straddles": _array(swap_heads_up(by_player(setup.blinds))),
        "min_bet": chips(setup.min_bet, ledger.decimals),
        "starting_stacks": _array(by_player(setup.stacks)),
        "actions": _array(f"'{action}'" for event in events if (action := _action(event, ledger))),
        "hand": str(setup.number),
        "players": _array(_quoted(player.name) for player in players),
        "finishing_stacks": _array(by_player(ledger.stacks)),
        "_match": _quoted(record.spec.id),
    }
    if any(player.settings for player in players):
        fields["_settings"] = _array(_quoted(json.dumps(player.settings, ensure_ascii=False)) for player in players)
    return "".join(f"{key} = {value}\n" for key, value in fields.items())


def _action(event: Event, ledger: Ledger) -> str:
    data = event.data
    player = f"p{ledger.setup.order.index(data['seat']) + 1}" if "seat" in data else ""
    match event.kind, data.get("action"):
        case "hole", _:
            return f"d dh {player} {write_cards(data['cards'])}"
        case "board", _:
            return f"d db {write_cards(data['cards'])}"
        case "show", _:
            return f"{player} sm {write_cards(data['cards'])}"
        case "muck", _:
            return f"{player} sm"
        case "action", "fold":
            return f"{player} f"
        case "action", "check" | "call":
            return f"{player} cc"
        case "action", _:
            return f"{player} cbr {chips(data['to'], ledger.decimals)}"
    return ""


def _array(values: Iterable[str]) -> str:
    return f"[{', '.join(values)}]"


def _quoted(text: str) -> str:
    """A JSON string is a TOML string too, once the delete character is escaped."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
