"""This module turns a file in the layout into finished matches, which the games' own scoring can regrade."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from io import BufferedReader
from pathlib import Path
from typing import Any

import pyarrow as pa

from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError, brief
from feltbench.core.game import AnyGame, match_spec
from feltbench.core.parsing import read_word
from feltbench.core.records import Entrant, MatchRecord
from feltbench.core.registry import game_type, load_game
from feltbench.formats.casino import blackjack_rebuild, roulette_rebuild
from feltbench.formats.casino.columns import OPTIONS_KEY, Round, Row
from feltbench.formats.casino.parquet import LayoutFile, Survey
from feltbench.formats.protocol import Unreadable
from feltbench.games.betting import MAX_DOLLARS

_GAMES: Mapping[str, Any] = {"blackjack": blackjack_rebuild, "roulette": roulette_rebuild}
_NEEDED = (
    *("sim_id", "game_type", "step", "game_num", "model_id", "action"),
    *("bet_amount", "balance_before", "outcome", "bet_total", "payout", "profit"),
)
_LONGEST_NAME = 200


def _rounds(rows: Sequence[Row]) -> Iterator[Round]:
    by_number = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row["game_num"], row["step"])):
        by_number[row["game_num"]].append(row)
    for number, own in by_number.items():
        decisions = [row for row in own if read_word(row["row_type"]) in ("", "decision")]
        endings = [row for row in own if row["outcome"].strip()]
        if number < 1:
            raise InputError(f"game_num is {number}, and rounds count from 1")
        if len(endings) != 1:
            raise InputError(f"round {number}: {len(endings)} rows have an outcome, and exactly one must")
        if not decisions:
            raise InputError(f"round {number}: no row is a decision")
        yield Round(number, decisions, endings[0])


def _recorded_options(file: LayoutFile, name: str) -> dict[str, Any]:
    """Return the rules that an export kept in the file's metadata. Other writers keep none."""
    try:
        recorded = json.loads(file.metadata.get(OPTIONS_KEY, b"{}")).get(name, {})
        return {key: value for key, value in recorded.items() if key in game_type(name).options_type.model_fields}
    except (ValueError, AttributeError, RecursionError):
        raise InputError(f"its metadata {OPTIONS_KEY.decode()} is damaged") from None


def _game(file: LayoutFile, survey: Survey, spelling: str, options: Mapping[str, Mapping[str, Any]]) -> AnyGame:
    """Return the game as the user sets it, or else as the file records it, as its rows show it, or by default."""
    name = read_word(spelling)
    if name not in _GAMES:
        raise InputError(f"game_type is {brief(spelling)}, and the layout has only {' and '.join(_GAMES)}")
    file.require(_GAMES[name].NEEDED)
    stated = {**_recorded_options(file, name), **{read_word(key): set_ for key, set_ in options.get(name, {}).items()}}
    last_round, balance = survey.last_round[spelling], survey.balance[spelling]
    defaults = game_type(name).options_type().model_dump()
    # Matches played to a target stop early, so the last round seen says little about how many were allowed.
    shown = {"rounds": max(last_round, defaults["rounds"] if stated.get("target") else 1)}
    if defaults["min_bet"] <= balance <= MAX_DOLLARS:
        shown["balance"] = int(balance)
    game = load_game(name, {**shown, **stated})
    if last_round > game.options.rounds:
        raise InputError(f"it has {last_round:,} rounds of {name} in a match, and `rounds` is {game.options.rounds:,}")
    return game


def _entrant(row: Row) -> Entrant:
    name, display_name = row["model_id"].strip(), row["model_name"].strip()
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"model_id must have 1 to {_LONGEST_NAME} characters")
    return Entrant(name, name, "imported", display_name="" if display_name == name else display_name[:_LONGEST_NAME])


def _matches(
    path: Path, opened: BufferedReader, options: Mapping[str, Mapping[str, Any]]
) -> Iterator[MatchRecord | Unreadable]:
    file = LayoutFile(opened)
    file.require(_NEEDED)
    survey = file.survey()
    games = {spelling: _game(file, survey, spelling, options) for spelling in survey.last_round}
    opened.seek(0)
    digest = hashlib.file_digest(opened, "sha256").hexdigest()
    places = {key: place for place, key in enumerate(survey.rows)}
    for key, rows in file.matches(survey.rows):
        game = games[key.game_type]
        try:
            player = _entrant(rows[0])
            facts = _GAMES[game.name].rebuild(game, list(_rounds(rows)))
        except InputError as error:
            problem = f"{path}: sim_id {key.sim_id}, {str(error).rstrip('.')}."
            yield Unreadable(problem, f"rows that do not make a match of {game.name}")
            continue
        seed = hash_hex(json.dumps([digest, *key]))
        yield MatchRecord(match_spec(game, seed, places[key], [player], imported=True), *facts)


def read_dataset(path: Path, options: Mapping[str, Mapping[str, Any]]) -> Iterator[MatchRecord | Unreadable]:
    try:
        with path.open("rb") as opened:
            yield from _matches(path, opened, options)
    except InputError as error:
        raise InputError(f"Cannot import {path}: {str(error).rstrip('.')}.") from None
    except (OSError, UnicodeDecodeError, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or f"it is not a whole Parquet file ({brief(str(error), 160)})"
        raise InputError(f"Cannot import {path}: {cause}.") from None
