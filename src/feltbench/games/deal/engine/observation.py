"""An observation is what a seat may know, as JSON. From it the seat can picture a state."""

from typing import NotRequired, cast

from typing_extensions import TypedDict  # Pydantic cannot check the standard one before Python 3.12.

from feltbench.core import Decision
from feltbench.games.deal.engine.cards import UNSEEN, counted, in_order
from feltbench.games.deal.engine.sets import NEW_SET, Held, PropertySet, Sets
from feltbench.games.deal.engine.state import NO_CARD, Demand, Phase, Play, Player, State
from feltbench.games.deal.options import DealOptions


class SeenSet(TypedDict):
    colour: str
    cards: list[str]
    buildings: NotRequired[list[str]]


class Holdings(TypedDict):
    """These are the cards that lie face up before one player."""

    seat: int
    bank: list[str]
    sets: list[SeenSet]


class SeenCard(TypedDict):
    card: str
    set: int


class SeenDemand(TypedDict):
    """Each `set` is a position among its owner's sets."""

    action: str
    card: str
    targets: list[int]
    debt: int
    refusals: int
    set: NotRequired[int]
    take: NotRequired[SeenCard]
    give: NotRequired[SeenCard]


class Observation(TypedDict):
    seat: int
    turn: int
    plays_left: int
    moves_left: int
    hand: list[str]
    hand_sizes: list[int]
    holdings: list[Holdings]
    deck: int
    discards: dict[str, int]
    demand: SeenDemand | None
    history: list[str]


def holdings(state: State, seat: int) -> Holdings:
    player = state.players[seat]
    sets: list[SeenSet] = [
        {"colour": colour, "cards": list(cards), "buildings": list(buildings)}
        if buildings
        else {"colour": colour, "cards": list(cards)}
        for colour, cards, buildings in player.sets
    ]
    return {"seat": seat, "bank": in_order(player.bank), "sets": sets}


def _seen_demand(demand: Demand) -> SeenDemand:
    play, targets, debt, refusals = demand
    seen = SeenDemand(action=play.action, card=play.card, targets=list(targets), debt=debt, refusals=refusals)
    if play.at != NEW_SET:
        seen["set"] = play.at
    if play.theirs.card:
        seen["take"] = {"card": play.theirs.card, "set": play.theirs.at}
    if play.own.card:
        seen["give"] = {"card": play.own.card, "set": play.own.at}
    return seen


def observe(state: State, seat: int) -> Observation:
    return {
        "seat": seat,
        "turn": state.turn,
        "plays_left": state.plays_left,
        "moves_left": state.moves_left,
        "hand": in_order(state.players[seat].hand),
        "hand_sizes": [len(player.hand) for player in state.players],
        "holdings": [holdings(state, owner) for owner in range(len(state.players))],
        "deck": len(state.deck),
        "discards": counted(state.discards),
        "demand": _seen_demand(state.demand) if state.demand and state.asked == seat else None,
        "history": list(state.history),
    }


def sets_of(seen: Holdings) -> Sets:
    return tuple(
        [PropertySet(each["colour"], tuple(each["cards"]), tuple(each.get("buildings", ()))) for each in seen["sets"]]
    )


def _demand_of(seen: SeenDemand) -> Demand:
    theirs, own = (Held(it["card"], it["set"]) if it else NO_CARD for it in (seen.get("take"), seen.get("give")))
    play = Play(seen["action"], seen["card"], seen.get("set", NEW_SET), own=own, theirs=theirs)
    return Demand(play, tuple(seen["targets"]), seen["debt"], seen["refusals"])


def pictured(options: DealOptions, observation: Observation, decision: Decision) -> State:
    """Return the state as far as the seat knows it. Every other hand, and the draw pile, is `UNSEEN` cards."""
    players = [
        Player((UNSEEN,) * size, tuple(seen["bank"]), sets_of(seen))
        for size, seen in zip(observation["hand_sizes"], observation["holdings"], strict=True)
    ]
    players[observation["seat"]].hand = tuple(observation["hand"])
    return State(
        options,
        seed="",
        players=players,
        deck=(UNSEEN,) * observation["deck"],
        discards=tuple([card for card, count in observation["discards"].items() for _ in range(count)]),
        turn=observation["turn"],
        phase=cast(Phase, decision.kind),
        plays_left=observation["plays_left"],
        moves_left=observation["moves_left"],
        demand=_demand_of(observation["demand"]) if observation["demand"] else None,
    )


def as_seen(state: State) -> State:
    """Return the state as the seat that is asked pictures it."""
    return pictured(state.options, observe(state, state.asked), Decision(state.asked, state.phase, ()))
