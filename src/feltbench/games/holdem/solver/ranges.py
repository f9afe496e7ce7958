"""Cards and ranges are read and written in poker's usual notation. A range weighs each of the 1,326 holdings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby

import numpy as np

from feltbench.core import DECK, SUITS, InputError, brief
from feltbench.games.holdem.engine.holdings import STARTING_HAND, Flags, Floats, Ints, holding_cards, holding_number

RANK_LETTERS = "23456789TJQKA"

_LONGEST = 30_000
"""So many characters leave room for every holding with a weight of its own."""
_SUIT_LETTERS = "cdhs"
_PLAIN = str.maketrans("♣♦♥♠♧♢♡♤–—−", "cdhscdhs---", "\ufe0f\ufeff")
_CARD = "([2-9tjqka])([cdhs])"
_HAND = "([2-9tjqka])([2-9tjqka])([so]?)"
_EVERYTHING = ("any", "all", "random", "100%")
_GROUP = re.compile(r"\[ ?(\d+\.?\d*|\.\d+)(%?) ?\]([^\[\]]*)\[ ?/ ?(\d+\.?\d*|\.\d+)%? ?\]")
"""Some solvers write hands that share a percentage as `[40]JJ,TT[/40]`."""
_SPACE_IN_A_TERM = re.compile(r" (?:(?=[-:@])|(?<=[-:@] ))")
_TERM = re.compile(r"[^\s,;]+")
_DECIMAL = re.compile(r"(\d+\.?\d*|\.\d+)(e-\d+)?")
_FORMS = "Write terms such as QQ+, 99-66, AK, A2s+, KQo-K9o, AhKh or JTs:0.5, with commas between them."


@cache
def hand_name(number: int) -> str:
    """
    >>> hand_name(168), hand_name(167), hand_name(155)
    ('AA', 'AKs', 'AKo')
    """
    row, column = divmod(number, 13)
    kind = "" if row == column else "s" if row > column else "o"
    return RANK_LETTERS[max(row, column)] + RANK_LETTERS[min(row, column)] + kind


def read_cards(text: str, what: str) -> list[str]:
    """
    >>> read_cards("Ks, 10h 4♦Tc", "board")
    ['K♠', '10♥', '4♦', '10♣']
    """
    plain = re.sub(r"""[\s,;'"\[\]]""", "", _plain(text, what)).replace("10", "t")
    if not re.fullmatch(f"(?:{_CARD})*", plain):
        raise InputError(f'Cannot read the {what} {brief(text)}. Give each card\'s rank and suit, such as "Ks Th 4d".')
    cards = [_card(rank, suit) for rank, suit in re.findall(_CARD, plain)]
    for card, times in Counter(cards).items():
        if times > 1:
            raise InputError(f"The {what} has {card_letters(card)} twice.")
    return cards


def card_letters(card: str) -> str:
    """
    >>> card_letters("10♥")
    'Th'
    """
    return card[:-1].replace("10", "T") + _SUIT_LETTERS[SUITS.index(card[-1])]


def read_range(text: str, what: str = "range") -> Floats:
    """Read a range that holds some hand. Where terms overlap, the narrower one sets the weight.

    >>> float(read_range("QQ+, AKs:0.5").sum()), float(read_range("[50]JJ,TT[/50], 99@0.5").sum())
    (20.0, 9.0)
    """
    weights = read_weights(text, what)
    if not weights.any():
        raise InputError(f"The {what} is empty. {_FORMS}")
    return weights


def read_weights(text: str, what: str) -> Floats:
    """Read a range as `read_range` does, but allow it to be empty."""
    plain = _SPACE_IN_A_TERM.sub("", " ".join(_plain(text, what).split()))
    if "[" in plain:
        plain = _without_groups(plain, what)
    if "@" in plain:
        plain = _with_colons(plain, what)
    terms = []
    for term in _TERM.findall(plain):
        try:
            terms.append(_term(term))
        except ValueError as fault:
            # The term is quoted as it was typed, so that its writer can find it.
            typed = re.search(re.escape(term[:100]), text, re.IGNORECASE)
            raise InputError(
                f"Cannot read {brief(typed[0] if typed else term)} in the {what}: {fault}. {_FORMS}"
            ) from None
    weights = np.zeros(len(STARTING_HAND))
    for holdings, share in sorted(terms, key=lambda term: -len(term[0])):
        weights[holdings] = share
    return weights


def write_range(weights: Sequence[float]) -> str:
    """Write a weight for each of the 169 starting hands in the shortest usual notation."""
    lines = [[14 * rank for rank in reversed(range(13))]]
    lines += [[13 * high + low for low in reversed(range(high))] for high in reversed(range(1, 13))]
    lines += [[13 * low + high for low in reversed(range(high))] for high in reversed(range(1, 13))]
    return ",".join(term for line in lines for term in _runs(line, weights))


def write_holdings(weights: Floats, among: Flags) -> str:
    """Write the weights of the holdings `among` these. A holding is named alone only where its suits matter."""
    by_hand, alone = [0.0] * 169, []
    for hand in np.unique(STARTING_HAND[among & (weights > 0)]):
        holdings = np.flatnonzero(among & (hand == STARTING_HAND))
        shares = weights[holdings].tolist()
        by_hand[hand] = usual = Counter(shares).most_common(1)[0][0]
        for holding, share in zip(holdings.tolist(), shares, strict=True):
            if share != usual:
                alone.append(_weighted("".join(map(card_letters, holding_cards(holding))), share))
    return ",".join(filter(None, [write_range(by_hand), *alone]))


def _weighted(hands: str, weight: float) -> str:
    return hands if weight == 1 else f"{hands}:{weight:g}"


def _runs(line: list[int], weights: Sequence[float]) -> Iterator[str]:
    for weight, group in groupby(line, key=weights.__getitem__):
        run = list(group)
        top, bottom = hand_name(run[0]), hand_name(run[-1])
        hands = top if top == bottom else f"{bottom}+" if run[0] == line[0] else f"{top}-{bottom}"
        if weight:
            yield _weighted(hands, weight)


def _plain(text: str, what: str) -> str:
    if len(text) > _LONGEST:
        raise InputError(f"The {what} is over the limit of {_LONGEST:,} characters.")
    return text.lower() if text.isascii() else text.lower().translate(_PLAIN)


def _card(rank: str, suit: str) -> str:
    return DECK[13 * _SUIT_LETTERS.index(suit) + RANK_LETTERS.index(rank.upper())]


def _without_groups(plain: str, what: str) -> str:
    """Give each term of a group its percentage."""
    groups = _GROUP.findall(plain)
    for opening, _, _, closing in groups:
        if float(opening) != float(closing):
            raise InputError(
                f"In the {what}, {brief(f'[{opening}]')} is closed by {brief(f'[/{closing}]')}. Make them alike."
            )
    if 0 < (most := max((100 if sign else float(opening) for opening, sign, _, _ in groups), default=0)) < 1:
        raise InputError(
            f"In the {what}, [{most:g}] would be {most:g}% of the time. Did you mean [{100 * most:g}]? For so small a "
            f"weight, write [{most:g}%]."
        )
    return _GROUP.sub(lambda group: "".join(f",{term}:{group[1]}%," for term in _TERM.findall(group[3])), plain)


def _with_colons(plain: str, what: str) -> str:
    """Rewrite weights that follow `@`, which some solvers give as shares of 1 and others as percentages."""
    bare = re.compile(r"@(\d+\.?\d*|\.\d+)(?![^\s,;])")
    weights = [float(weight) for weight in bare.findall(plain)]
    if max(weights, default=0) > 1:
        if small := [weight for weight in weights if 0 < weight < 1]:
            raise InputError(
                f"The {what} has both @{max(weights):g} and @{small[0]:g}, so its weights may be percentages or shares "
                "of 1. Write % after each percentage."
            )
        plain = bare.sub(r":\1%", plain)
    return plain.replace("@", ":")


@lru_cache(maxsize=4096)
def _term(term: str) -> tuple[Ints, float]:
    if "[" in term or "]" in term:
        raise ValueError("a group of hands opens and closes with its percentage, as in [40]JJ,TT[/40]")
    hands, colon, weight = term.partition(":")
    return _holdings(hands), _weight(weight) if colon else 1.0


def _weight(text: str) -> float:
    number = text.removesuffix("%")
    if _DECIMAL.fullmatch(number) and (weight := float(number) / (1 if number == text else 100)) <= 1:
        return weight
    raise ValueError("a weight is a number from 0 to 1, or a percentage such as 40%")


@lru_cache(maxsize=4096)
def _holdings(term: str) -> Ints:
    if term in _EVERYTHING:
        return np.arange(len(STARTING_HAND))
    term = term.replace("10", "t")
    if exact := re.fullmatch(_CARD * 2, term):
        cards = [_card(*exact.group(1, 2)), _card(*exact.group(3, 4))]
        if cards[0] == cards[1]:
            raise ValueError(f"it has {card_letters(cards[0])} twice")
        return np.array([holding_number(cards)])
    found = re.fullmatch(rf"{_HAND}(?:(\+)|-{_HAND})?", term)
    if not found:
        raise ValueError("it is not a hand")
    start, kind = _ranks(*found.group(1, 2)), found[3]
    high, low = end = start
    if high == low and kind:
        raise ValueError("a pair is neither suited nor offsuit")
    if found[4]:
        # Pairs and connectors climb together, and otherwise only the lower card does.
        end = (12, 12 - high + low) if high - low <= 1 else (high, high - 1)
    elif found[5]:
        end = _ranks(*found.group(5, 6))
        if found[7] != kind:
            raise ValueError("its ends must both be suited, or offsuit, or neither")
    return np.concatenate([_holdings_of(*ranks, kind) for ranks in _between(*sorted([start, end]))])


def _ranks(first: str, second: str) -> tuple[int, int]:
    low, high = sorted(RANK_LETTERS.index(letter.upper()) for letter in (first, second))
    return high, low


def _between(bottom: tuple[int, int], top: tuple[int, int]) -> list[tuple[int, int]]:
    if top[0] - top[1] == bottom[0] - bottom[1]:
        return [(bottom[0] + step, bottom[1] + step) for step in range(top[0] - bottom[0] + 1)]
    if top[0] == bottom[0] != top[1]:
        return [(top[0], low) for low in range(bottom[1], top[1] + 1)]
    raise ValueError("its ends must have the same top card or the same gap")


@cache
def _holdings_of(high: int, low: int, kind: str) -> Ints:
    suited, offsuit = 13 * high + low == STARTING_HAND, 13 * low + high == STARTING_HAND
    return np.flatnonzero({"s": suited, "o": offsuit, "": suited | offsuit}[kind])
