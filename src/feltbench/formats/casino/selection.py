"""The file gets one set of rules for each game, on the seeds that every player finished."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from feltbench.core.errors import InputError
from feltbench.core.records import MatchSpec
from feltbench.formats.casino.columns import MODES


class Selection(NamedTuple):
    specs: list[MatchSpec]
    options: dict[str, Mapping[str, Any]]
    """These are keyed by game."""
    names: dict[str, str]
    """This gives each player's `model_id` by its key."""
    notes: list[str]


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _rules(spec: MatchSpec) -> dict[str, Any]:
    return {**spec.options, "rules_version": spec.rules_version, "prompt_version": spec.prompt_version}


def _on_shared_seeds(specs: Sequence[MatchSpec]) -> tuple[list[MatchSpec], int]:
    """Return the matches to keep, and how many seeds are left out. Imported matches have no seeds, so all are kept."""
    by_seed: dict[str, dict[str, MatchSpec]] = defaultdict(dict)
    for spec in sorted(specs, key=lambda spec: (spec.seed_number, spec.seed, spec.players[0].name)):
        if not spec.imported:
            by_seed[spec.seed].setdefault(spec.players[0].key, spec)
    players = {key for block in by_seed.values() for key in block}
    whole = [block for block in by_seed.values() if len(block) == len(players)]
    kept = [spec for block in whole for spec in block.values()]
    return kept + [spec for spec in specs if spec.imported], len(by_seed) - len(whole)


def _select_game(game: str, specs: Sequence[MatchSpec], notes: list[str]) -> list[MatchSpec]:
    setups: dict[str, list[MatchSpec]] = defaultdict(list)
    for spec in specs:
        setups[json.dumps(_rules(spec), sort_keys=True)].append(spec)
    largest = max(setups.values(), key=lambda setup: len(_on_shared_seeds(setup)[0]))
    for other in setups.values():
        if other is not largest:
            differences = _rules(other[0]).items() - _rules(largest[0]).items()
            which = ", ".join(f"{name}={json.dumps(value)}" for name, value in sorted(differences)) or "other options"
            notes.append(
                f"{game}: left out {counted(len(other), 'match', 'matches')} played with {which}. "
                "The layout has no column for rules, so a file holds one set of them for each game."
            )
    kept, left_out = _on_shared_seeds(largest)
    if not all(spec.imported for spec in largest):
        seeds = len({spec.seed for spec in kept if not spec.imported})
        notes.append(f"{game}: {counted(seeds, 'seed')} that every player finished; {left_out:,} left out.")
    if imported := sum(spec.imported for spec in kept):
        notes.append(f"{game}: {counted(imported, 'imported match', 'imported matches')}, whose seeds are unknown.")
    return kept


def _distinct_names(specs: Sequence[MatchSpec]) -> dict[str, str]:
    """Two players of one game may share a name, such as a model and its imported results."""
    seated = {(spec.game, spec.players[0].name, spec.players[0].key) for spec in specs}
    uses = Counter((game, name) for game, name, _ in seated)
    shared = {name for (_, name), players in uses.items() if players > 1}
    return {key: f"{name} ({key[:6]})" if name in shared else name for _, name, key in seated}


def select(specs: Sequence[MatchSpec]) -> Selection:
    notes: list[str] = []
    kept: list[MatchSpec] = []
    for game in MODES:
        of_game = [spec for spec in specs if spec.game == game]
        played_for_money = [spec for spec in of_game if spec.options.get("bets", True) and not spec.options.get("grid")]
        if unstaked := len(of_game) - len(played_for_money):
            notes.append(
                f"{game}: left out {counted(unstaked, 'match', 'matches')} with no bets (grid=true or bets=false); "
                "`--format decisions` exports them."
            )
        if played_for_money:
            kept += _select_game(game, played_for_money, notes)
    if not kept:
        why = " ".join(notes) or "The run has no finished match of blackjack or roulette."
        raise InputError(f"There is nothing to export in the casino layout. {why}")
    return Selection(kept, {spec.game: spec.options for spec in kept}, _distinct_names(kept), notes)
