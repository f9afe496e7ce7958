"""A study says how much of a score is the prompt's wording, and which orderings hold under every wording."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TypeAlias

from feltbench.analysis.boards.labels import display_label, labels_of, setting_text
from feltbench.analysis.boards.leaderboard import Board
from feltbench.analysis.formatting import listed
from feltbench.analysis.statistics.intervals import ALPHA
from feltbench.core.records import Entrant, fingerprint
from feltbench.match.prompts import STANDARD_WORDING

_OWN_TEXTS = ("template", "instructions")

Variants: TypeAlias = dict[str, str]
"""These are one model's player keys, by wording."""


@dataclass(frozen=True, slots=True, kw_only=True)
class WordingEffect:
    """This gives one model's scores by wording. `spread` is its best less its worst, with a 95% interval."""

    player: str
    scores: Mapping[str, float]
    best: str
    worst: str
    spread: float
    low: float
    high: float
    depends: bool
    """Some two wordings surely give it different scores."""
    verdict: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Ordering:
    """This compares two models under each wording that both had. `ahead` names any that is surely better."""

    a: str
    b: str
    differences: Mapping[str, float]
    ahead: Mapping[str, str | None]
    holds: bool
    """The same one is surely better under every wording of the study, so both must have sat them all."""
    reverses: bool
    """Each is surely better under some wording."""
    verdict: str


@dataclass(frozen=True, slots=True, kw_only=True)
class WordingStudy:
    """A study covers those of one board's models that played under more than one wording."""

    game: str
    title: str
    wordings: list[str]
    effects: list[WordingEffect]
    orderings: list[Ordering]


def _wording_of(player: Entrant) -> str:
    added = (f"{name} {setting_text(player.settings[name])}" for name in _OWN_TEXTS if name in player.settings)
    return " + ".join([player.settings.get("wording", STANDARD_WORDING), *added])


def _models(board: Board) -> dict[str, Variants]:
    """Return, by label, the variants of the models with more than one wording."""
    alike: dict[str, list[tuple[Entrant, Entrant]]] = defaultdict(list)
    for key in {**board.rows, **board.entries}:
        player = board.entries[key].player
        rest = {name: value for name, value in player.settings.items() if name not in ("wording", *_OWN_TEXTS)}
        bare = Entrant(player.name, player.source, player.kind, rest, player.display_name)
        alike[fingerprint([player.source, player.kind, rest])].append((bare, player))
    found: dict[str, Variants] = {}
    models: dict[str, Entrant] = {}
    for group in alike.values():
        # Variants may each have a name of their own. But two names under one wording are two models, as on two servers.
        one_model = len({_wording_of(player) for _, player in group}) == len(group)
        for bare, player in group:
            if one_model and len({each.name for each, _ in group}) > 1:
                bare = Entrant(bare.source, bare.source, bare.kind, bare.settings)
            models[bare.key] = bare
            found.setdefault(bare.key, {})[_wording_of(player)] = player.key
    labels = labels_of(models.values())
    return {display_label(model, labels[key]): found[key] for key, model in models.items() if len(found[key]) > 1}


def _effect(board: Board, model: str, variants: Variants, wordings: Sequence[str]) -> WordingEffect:
    estimator, margin = board.estimator, board.metric.margin
    scores = {wording: board.rows[key].score for wording, key in variants.items()}
    pairs = [pair for pair in combinations(variants.values(), 2) if estimator.comparable(*pair)]
    alpha = min(board.alpha, ALPHA / len(pairs))
    ends = [estimator.difference(*pair).interval(alpha, estimator.watched) for pair in pairs]
    best, worst = max(scores, key=scores.__getitem__), min(scores, key=scores.__getitem__)
    spread = scores[best] - scores[worst]
    low = max(0.0, *(max(low, -high) for low, high in ends))
    high = max(spread, *(max(high, -low) for low, high in ends))
    if low > 0:
        verdict = f"Depends on the wording: best under {best}, worst under {worst}"
    elif high <= margin:
        tried = "every wording" if len(variants) == len(wordings) else listed(list(variants))
        verdict = f"The same under {tried}, within the margin"
    else:
        verdict = "No effect of wording is shown"
    return WordingEffect(
        player=model,
        scores=scores,
        best=best,
        worst=worst,
        spread=spread,
        low=min(low, spread),
        high=high,
        depends=low > 0,
        verdict=verdict,
    )


def _ordering(board: Board, a: str, b: str, pairs: Mapping[str, tuple[str, str]], wordings: Sequence[str]) -> Ordering:
    ahead = {wording: {1: a, -1: b}.get(board.sure_sign(*pair)) for wording, pair in pairs.items()}
    under = {name: [wording for wording, leader in ahead.items() if leader == name] for name in (a, b)}
    holds, reverses = len(wordings) in (len(under[a]), len(under[b])), bool(under[a] and under[b])
    leads = "; ".join(f"{name} is ahead under {listed(under[name])}" for name in (a, b) if under[name])
    if holds:
        verdict = f"Holds: {a if under[a] else b} is ahead under every wording"
    elif reverses:
        verdict = f"Reverses: {leads}"
    else:
        verdict = f"Not under all: {leads} only" if leads else "Not settled under any wording"
    if untried := [wording for wording in wordings if wording not in pairs]:
        verdict += f"; not compared under {listed(untried)}"
    differences = {wording: board.estimator.difference(*pair).value for wording, pair in pairs.items()}
    return Ordering(a=a, b=b, differences=differences, ahead=ahead, holds=holds, reverses=reverses, verdict=verdict)


def _orderings(board: Board, models: Mapping[str, Variants], wordings: Sequence[str]) -> Iterator[Ordering]:
    for (a, ours), (b, theirs) in combinations(models.items(), 2):
        pairs = {wording: (key, theirs[wording]) for wording, key in ours.items() if wording in theirs}
        pairs = {wording: pair for wording, pair in pairs.items() if board.estimator.comparable(*pair)}
        if len(pairs) > 1:
            yield _ordering(board, a, b, pairs, wordings)


def wording_study(board: Board) -> WordingStudy | None:
    """Return a board's study, or None unless some model played under more than one wording."""
    found = _models(board)
    # A wording that was asked for counts, even if nobody has a score under it.
    wordings = sorted(
        {name for variants in found.values() for name in variants}, key=lambda w: (w != STANDARD_WORDING, w)
    )
    models = {
        model: {wording: variants[wording] for wording in wordings if variants.get(wording) in board.rows}
        for model, variants in found.items()
        if any(board.estimator.comparable(*pair) for pair in combinations(variants.values(), 2))
    }
    if not models:
        return None
    return WordingStudy(
        game=board.game,
        title=board.title,
        wordings=wordings,
        effects=[_effect(board, model, variants, wordings) for model, variants in models.items()],
        orderings=list(_orderings(board, models, wordings)) if board.metric.ranked else [],
    )
