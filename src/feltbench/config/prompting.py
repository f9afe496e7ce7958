"""The settings that shape prompts are laid over the players here, and tried before any call."""

import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from feltbench.core.chance import hash_hex
from feltbench.core.errors import InputError
from feltbench.core.exam.exam import Exam
from feltbench.core.exam.paper import shipped, solved
from feltbench.core.game import AnyGame
from feltbench.core.moves import Decision
from feltbench.core.parsing import read_word
from feltbench.core.text import read_text_file
from feltbench.match.prompts import STANDARD_WORDING, first_prompt, wording_of
from feltbench.match.selfplay import play_bots
from feltbench.match.templates import NO_POSITION, BrokenTemplate
from feltbench.players.spec import PlayerSpec

ALL_WORDINGS = "all"

_MOST_TEMPLATE_BYTES = 100_000
_POSITIONS_TRIED = 200
_MATCHES_TRIED = 4
_POSITIONS_TOLD_APART = 5
_MOST_SECONDS_TRYING = 5.0


def with_template(player: PlayerSpec) -> PlayerSpec:
    """The file's text is what names the player, so a run resumes when the file moves and not when it changes."""
    if not player.settings.template or not player.is_called:
        return player
    path = Path(player.settings.template).expanduser()
    text = read_text_file(path, _MOST_TEMPLATE_BYTES).strip()
    if not text:
        raise BrokenTemplate(f"The template {path} is empty.")
    return replace(player, template_text=text)


def wording_names(names: Sequence[str], games: Sequence[AnyGame]) -> list[str]:
    """Return the wordings that are named. `all` stands for those that every one of the games has."""
    shared = [name for name in games[0].wordings if all(name in game.wordings for game in games)] if games else []
    words = (read_word(word) for name in names for word in name.split(",") if word.strip())
    return list(
        dict.fromkeys(
            one for word in words for one in ([STANDARD_WORDING, *shared] if word == ALL_WORDINGS else [word])
        )
    )


def under_each(player: PlayerSpec, wordings: Sequence[str]) -> list[PlayerSpec]:
    if not wordings or not player.is_called:
        return [player]
    return [replace(player, settings=player.settings.model_copy(update={"wording": name})) for name in wordings]


def _positions(game: AnyGame) -> Iterator[tuple[Decision, Any]]:
    if isinstance(game, Exam):
        by_seed = list(islice(shipped(game), _POSITIONS_TRIED)) or [
            solved(game, hash_hex("template"), n) for n in (0, 1)
        ]
        yield from ((question.decision, question.observation) for questions in by_seed for question in questions)
        return
    seen: list[tuple[Decision, Any]] = []
    bots = [next(iter(game.bots))] * game.seats
    for match in range(_MATCHES_TRIED):
        if len(seen) < _POSITIONS_TRIED:
            seed = hash_hex(f"template:{match}")
            play_bots(game, seed, bots, lambda state, asked: seen.append((asked, game.observe(state, asked.seat))))
    yield from seen


def _try_template(game: AnyGame, positions: Sequence[tuple[Decision, Any]], settings: Mapping[str, Any]) -> None:
    """A template that reads `observation` shows the position only if its prompts tell positions apart."""
    wording = wording_of(game, settings.get("wording", STANDARD_WORDING))
    deadline = time.thread_time() + _MOST_SECONDS_TRYING
    by_choice: dict[tuple[str, tuple[str, ...]], dict[str, object]] = defaultdict(dict)
    for decision, observation in positions:
        prompt = first_prompt(game, decision, observation, settings)
        by_choice[decision.kind, decision.actions][wording.position(observation, decision)] = prompt.messages
        if time.thread_time() > deadline:
            raise BrokenTemplate(f"The template is too slow: trying it took over {_MOST_SECONDS_TRYING:g} s.")
    for prompts in by_choice.values():
        if len(prompts) >= _POSITIONS_TOLD_APART and len(set(prompts.values())) == 1:
            raise BrokenTemplate(NO_POSITION)


def check_prompts(game: AnyGame, players: Sequence[PlayerSpec]) -> None:
    """Refuse a wording that the game lacks, and a template that fails at any of a sample of its positions."""
    prompted = [player for player in players if player.is_called]
    for player in prompted:
        wording_of(game, player.settings.wording)
    templated = {(player.template_text, player.settings.wording): player for player in prompted if player.template_text}
    positions = list(_positions(game)) if templated else []
    for player in templated.values():
        try:
            _try_template(game, positions, player.entrant().settings)
        except BrokenTemplate as error:
            raise InputError(f"{player.settings.template}: {error}") from None
