"""Luck is the part of each seat's share of the win that the cards gave it.

Each card dealt or drawn is equally likely to be any card of the draw pile. Its luck is the chance of winning with it,
less the mean of that chance over the pile. So luck has mean zero whatever the players do and however poor the values
are; good values only make it cancel more of the noise.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import exp

from feltbench.core import Event
from feltbench.games.deal.bots.house.strength import LOGIT, fitted
from feltbench.games.deal.engine.cards import DECK, UNSEEN
from feltbench.games.deal.engine.ledger import Ledger
from feltbench.games.deal.engine.state import OPENING_HAND, Player


def luck(events: Iterable[Event], seats: int) -> list[float]:
    """Return each seat's luck, from all of a game's events. The figures sum to zero."""
    ledger, pile, total = Ledger(seats), Counter(DECK), [0.0] * seats
    for event in events:
        if event.kind == "reshuffle":
            pile = Counter(event.data["cards"])
        elif event.kind == "drawn":
            seat, cards = event.data["seat"], event.data["cards"]
            waiting = (UNSEEN,) * OPENING_HAND if ledger.turn == 0 else ()
            players = [Player(player.hand or waiting, player.bank, player.sets) for player in ledger.players]
            held = players[seat].hand[: -len(cards)]
            for count, card in enumerate(cards, start=1):
                players[seat].hand = (*held, *[UNSEEN] * (len(cards) - count))
                gains = luck_of_cards(players, seat, ledger.active, pile)[card]
                total = [sum(pair) for pair in zip(total, gains, strict=True)]
                held += (card,)
                pile -= Counter([card])
        ledger.follow(event)
    return total


def luck_of_cards(players: list[Player], seat: int, active: int, pile: Mapping[str, int]) -> dict[str, list[float]]:
    """Return what each seat gains, for each card of the pile that `seat` may draw next."""
    values, drawer = fitted(), players[seat]
    breakers = pile.get("deal_breaker", 0) + sum(player.hand.count("deal_breaker") for player in players)
    odds = [exp(values.strength(players, each, active, breakers) / LOGIT) for each in range(len(players))]
    odds[seat] = 0.0
    rivals, trial, chances = sum(odds), [*players], {}
    for card in pile:
        trial[seat] = Player((*drawer.hand, card), drawer.bank, drawer.sets)
        own = exp(values.strength(trial, seat, active, breakers) / LOGIT)
        chances[card] = own / (own + rivals)
    mean = sum(chances[card] * count for card, count in pile.items()) / sum(pile.values())
    shares = [1.0 if each == seat else -odds[each] / rivals for each in range(len(players))]
    return {card: [(chance - mean) * share for share in shares] for card, chance in chances.items()}
