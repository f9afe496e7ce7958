"""The moves that a person is offered, at the terminal or in the browser."""

from feltbench.core import AskItems, Choice, Decision, Move
from feltbench.games.deal.cards import VALUE
from feltbench.games.deal.legal_moves import as_move, default_play, eligible, eligible_names, plays_of
from feltbench.games.deal.narration import PLAYER_NAMES, listing, plural, priced, spoken
from feltbench.games.deal.state import Play, State

_HEADINGS = {
    "bank": "Bank a card",
    "lay": "Lay a property",
    "rent": "Charge rent",
    "sly_deal": "Sly Deal",
    "forced_deal": "Forced Deal",
    "deal_breaker": "Deal Breaker",
    "move": "Move a property (free)",
    "end_turn": "Finish",
    **dict.fromkeys(("pass_go", "birthday", "debt_collector", "house", "hotel"), "Play an action"),
}


def _label(state: State, play: Play, move: Move) -> str:
    target = "everyone" if play.target is None else PLAYER_NAMES[play.target]
    match play.action:
        case "bank":
            return f"bank {priced([play.card])}"
        case "lay":
            return f"lay {play.card}" + (f" as {move['set']}" if "set" in move else "")
        case "move":
            return f"move {move['card']} to {move['set']}"
        case "rent":
            rent = state.players[state.active].sets[play.at].rent * 2**play.double
            return f"{listing([play.card, *['double_rent'] * play.double])}: {rent}M from {target} for {move['set']}"
        case "debt_collector":
            return f"debt collector: 5M from {target}"
        case "sly_deal":
            return f"take {move['take']} from {target}"
        case "forced_deal":
            return f"take {move['take']} from {target}, give {move['give']}"
        case "deal_breaker":
            return f"take the {move['set']} set from {target}"
        case "house" | "hotel":
            return f"{play.action} on {move['set']}"
    return play.action


def _selection(state: State) -> Choice:
    pool, suggested = eligible(state), []
    for held in default_play(state).cards:
        suggested.append(next(at for at, other in enumerate(pool) if other == held and at not in suggested))
    items = tuple(
        (name, name if name[0].isdigit() else f"{spoken(name)} ({VALUE[held.card]}M)")
        for name, held in zip(eligible_names(state), pool, strict=True)
    )
    label = f"pay at least {state.debt}M" if state.phase == "pay" else f"discard {plural(len(suggested), 'card')}"
    return Choice(label, {"action": state.phase}, AskItems("cards", items, tuple(sorted(suggested))))


def offered(state: State, decision: Decision) -> list[Choice]:
    if state.phase in ("pay", "discard"):
        return [_selection(state)]
    groups: dict[str, list[Choice]] = {}
    for action in decision.actions:
        heading = _HEADINGS.get(action, "")
        for play in plays_of(state, action):
            move = as_move(state, play)
            groups.setdefault(heading, []).append(Choice(spoken(_label(state, play, move)), move, group=heading))
    return [choice for group in groups.values() for choice in group]
