"""Played hands are written out as PokerStars would, for the benchmarks and tests of its reader."""

from feltbench.formats.hands.notation import write_cards
from feltbench.games.holdem.engine.ledger import Ledger

_VERBS = {"fold": "folds", "check": "checks", "call": "calls {amount}", "bet": "bets {amount}"}


def _cards(cards):
    return f"[{' '.join(write_cards([card]) for card in cards)}]"


def hand_text(events, names, number, cents=False, hero=None):
    """Return one hand's text. With a `hero`, only that seat's cards are dealt face up."""
    ledger = Ledger(events[0])
    setup = ledger.setup

    def money(amount):
        return f"${amount / 100:.2f}" if cents else str(amount)

    stakes = f"{money(min(filter(None, setup.blinds)))}/{money(setup.big_blind)}"
    lines = [
        f"PokerStars Hand #{number}: Hold'em No Limit ({stakes}) - 2026/01/05 10:00:00 ET",
        f"Table 'Felt' {len(setup.stacks)}-max Seat #{setup.order[-1] + 1} is the button",
        *(f"Seat {seat + 1}: {names[seat]} ({money(setup.stacks[seat])} in chips)" for seat in sorted(setup.order)),
    ]
    shows, pot = [], 0
    for event in events[1:]:
        data, level = event.data, max(*ledger.bets, 0 if ledger.board else setup.big_blind)
        name, amount = names[data.get("seat", 0)], money(data.get("amount", 0))
        all_in = " and is all-in" if data.get("all_in") else ""
        match event.kind:
            case "ante" | "blind":
                lines.append(f"{name}: posts {data.get('name', 'the ante')} {amount}{all_in}")
            case "hole":
                lines += ["*** HOLE CARDS ***"] * (data["seat"] == setup.order[0])
                lines += [f"Dealt to {name} {_cards(data['cards'])}"] * (hero in (None, data["seat"]))
            case "action" if data["action"] == "raise":
                lines.append(f"{name}: raises {money(data['to'] - level)} to {money(data['to'])}{all_in}")
            case "action":
                lines.append(f"{name}: {_VERBS[data['action']].format(amount=amount)}{all_in}")
            case "return":
                lines.append(f"Uncalled bet ({amount}) returned to {name}")
            case "board":
                so_far = f"{_cards(ledger.board)} " if ledger.board else ""
                lines.append(f"*** {data['street'].upper()} *** {so_far}{_cards(data['cards'])}")
            case "show":
                shows.append(f"{name}: shows {_cards(data['cards'])}")
            case "win":
                lines += [*["*** SHOW DOWN ***"] * bool(shows), *shows, f"{name} collected {amount} from pot"]
                shows, pot = [], pot + data["amount"]
        ledger.follow(event)
    lines += ["*** SUMMARY ***", f"Total pot {money(pot)} | Rake {money(0)}"]
    lines += [f"Board {_cards(ledger.board)}"] * bool(ledger.board)
    lines += [f"Seat {seat + 1}: {names[seat]} folded" for seat in sorted(setup.order) if seat not in ledger.live]
    return "\n".join(lines) + "\n\n\n"
