"""These are the `random` and `greedy` bots. A policy reads no hand but that of the seat that is asked."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

from feltbench.core import Bot, Chance, Move, Turn
from feltbench.games.deal.engine.cards import ANY_WILD, CARDS, FIXED_DEBTS, PROPERTIES, SET_SIZE, VALUE, cash
from feltbench.games.deal.engine.legal_moves import all_plays, as_move, discarding, open_actions, plays_of
from feltbench.games.deal.engine.observation import Observation, pictured
from feltbench.games.deal.engine.payments import cheapest, payable
from feltbench.games.deal.engine.sets import BANK, Held, Sets, with_property, without
from feltbench.games.deal.engine.state import HAND_LIMIT, SETS_TO_WIN, Play, Player, State
from feltbench.games.deal.options import DealOptions

Policy: TypeAlias = Callable[[State, Chance], Play]

_COMPLETE = 100
_WIN = 10_000
_SAFE_BANK = 5
_KEEP = {"deal_breaker": 20, "just_say_no": 18, "sly_deal": 12, "forced_deal": 8, "debt_collector": 6, "birthday": 4}


def as_bot(policy: Policy, options: DealOptions) -> Bot[Observation]:
    def bot(turn: Turn[Observation]) -> Move:
        state = pictured(options, turn.observation, turn.decision)
        return as_move(state, policy(state, turn.chance))

    return bot


def random_policy(state: State, chance: Chance) -> Play:
    """Pick an open action at random, then one of its legal moves."""
    player = state.players[state.asked]
    if state.phase == "discard":
        return Play("discard", cards=tuple(map(Held, chance.sample(player.hand, len(player.hand) - HAND_LIMIT))))
    if state.phase == "pay":
        prices = {held: chance.fraction() for held in payable(player)}
        return Play("pay", cards=cheapest(payable(player), state.debt, prices.__getitem__))
    return chance.choice(list(plays_of(state, chance.choice(open_actions(state)))))


@lru_cache(maxsize=4096)
def progress(sets: Sets) -> int:
    """Say how near these sets are to a win. The best three colours count most, and a complete set counts 100."""
    best: dict[str, int] = {}
    for group in sets:
        points = _COMPLETE if group.complete else 70 * len(group.cards) ** 2 // SET_SIZE[group.colour] ** 2
        best[group.colour] = max(best.get(group.colour, 0), points)
    ranked = sorted(best.values(), reverse=True)
    leading = sum(ranked[:SETS_TO_WIN])
    return _WIN if leading == SETS_TO_WIN * _COMPLETE else leading + sum(ranked[SETS_TO_WIN:]) // 3


def sparing_payment(player: Player, debt: int) -> Play:
    """Pay with money first, then buildings, then the properties that matter least."""
    return _sparing_payment(player.bank, player.sets, debt)


@lru_cache(maxsize=256)
def _sparing_payment(bank: tuple[str, ...], sets: Sets, debt: int) -> Play:
    """This is cached because a search meets the same debt along many plans."""
    before = progress(sets)

    def cost(held: Held) -> float:
        if held.at == BANK:
            return VALUE[held.card]
        if held.card not in PROPERTIES:
            return 3 * VALUE[held.card]
        wild = len(CARDS[held.card].colours) > 1
        return 15 + 5 * wild + (before - progress(without(sets, [held])[0])) / 2

    means = list(map(Held, bank)) if cash(bank) >= debt else payable(Player(bank=bank, sets=sets))
    return Play("pay", cards=cheapest(means, debt, cost))


def worth_keeping(card: str) -> float:
    return 14 + (card == ANY_WILD) if card in PROPERTIES else _KEEP.get(card, VALUE[card])


def _property_gain(state: State, play: Play) -> float:
    """Return what a play adds to the player's progress, and half of what it takes from an opponent's."""
    before = sets = state.players[state.active].sets
    if play.target is None:
        sets = with_property(sets, play.card or play.own.card, play.colour, play.at)
        return progress(without(sets, [play.own])[0] if play.own.card else sets) - progress(before)
    theirs = state.players[play.target].sets
    if play.action == "deal_breaker":
        return progress((*sets, theirs[play.at])) - progress(before) + _COMPLETE / 2
    left = without(theirs, [play.theirs])[0]
    if play.own.card:
        left = with_property(left, play.own.card, sets[play.own.at].colour)
        sets = without(sets, [play.own])[0]
    sets = with_property(sets, play.theirs.card, theirs[play.theirs.at].colour)
    return progress(sets) - progress(before) + 0.5 * (progress(theirs) - progress(left))


@lru_cache(maxsize=256)
def _sets_value(sets: Sets) -> int:
    return sum(cash(group.cards + group.buildings) for group in sets)


def _takings(state: State, play: Play) -> int:
    debt = FIXED_DEBTS.get(play.action) or state.players[state.active].sets[play.at].rent * 2**play.double
    targets = state.opponents if play.target is None else (play.target,)
    payers = [state.players[seat] for seat in targets]
    return sum(min(debt, cash(payer.bank) + _sets_value(payer.sets)) for payer in payers)


def urgency(state: State, play: Play) -> float:
    """Rank a play by the rules of thumb. `end_turn` is 0, so a play below that is never made."""
    player = state.players[state.active]
    match play.action:
        case "move":
            gain = _property_gain(state, play)
            return 50 + gain / 100 if gain > 0 else -1
        case "deal_breaker":
            return 40 + _property_gain(state, play) / 100
        case "sly_deal" | "forced_deal" | "lay":
            gain = _property_gain(state, play)
            worthwhile = play.action == "lay" or gain > (15 if play.action == "sly_deal" else 30)
            return 10 + gain / 10 if worthwhile else -1
        case "pass_go":
            return 16 if state.plays_left > 1 and len(player.hand) <= HAND_LIMIT else 2
        case "rent" | "birthday" | "debt_collector":
            takings = _takings(state, play)
            return 8 + takings - 2 * play.double if takings >= 2 else -1
        case "house" | "hotel":
            return 7
        case "bank" if play.card not in _KEEP:
            short = cash(player.bank) < _SAFE_BANK
            if CARDS[play.card].kind == "money":
                return (12 if short else 4) + VALUE[play.card] / 10
            return 1 + VALUE[play.card] / 10 if short or len(player.hand) > HAND_LIMIT else -1
    return 0 if play.action == "end_turn" else -1


def _worth_refusing(state: State) -> bool:
    assert state.demand is not None
    if not state.debt:
        return True
    return state.debt >= _SAFE_BANK or state.debt > cash(state.players[state.demand.targets[0]].bank) + 1


def greedy_policy(state: State, chance: Chance) -> Play:
    """Take what helps the sets most right now, keep some money, and refuse thefts and large debts."""
    player = state.players[state.asked]
    if state.phase == "respond":
        return Play("just_say_no", "just_say_no") if _worth_refusing(state) else Play("accept")
    if state.phase == "pay":
        return sparing_payment(player, state.debt)
    if state.phase == "discard":
        return discarding(player, worth_keeping)
    return max(all_plays(state), key=lambda play: urgency(state, play))
