"""The matches and exams that people have left unfinished in a run, and how to seat their players again."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from feltbench.core.errors import InputError
from feltbench.core.exam.exam import AnyExam
from feltbench.core.exam.paper import paper_of
from feltbench.core.game import AnyGame, setup_key
from feltbench.core.records import Entrant, MatchSpec
from feltbench.core.registry import game_of, load_exam
from feltbench.core.seeds import STANDARD_SEED, TEXT_SERIES
from feltbench.core.text import printable
from feltbench.players.spec import PlayerSettings, PlayerSpec, parse_player
from feltbench.store.reader import RunReader


class UnfinishedExam(NamedTuple):
    exam: AnyExam
    person: Entrant
    answered: int
    planned: int


def papers_in(reader: RunReader | None) -> dict[str, str]:
    """The seed text of the standard paper, and of each private one that the run holds, by the paper's name."""
    texts = [series.removeprefix(TEXT_SERIES) for series in (reader.seeds() if reader else ())]
    sat = {spec.options["paper"] for spec in (reader.specs() if reader else ()) if spec.question}
    return {paper_of(text): text for text in [STANDARD_SEED, *(text for text in texts if paper_of(text) in sat)]}


def unfinished_matches(reader: RunReader) -> dict[str, MatchSpec]:
    """By id, those with one person that today's rules can play on."""
    unfinished = reader.unfinished_ids()
    return {
        spec.id: spec
        for spec in reader.specs()
        if spec.id in unfinished
        and not spec.question
        and sum(player.kind == "human" for player in spec.players) == 1
        and (spec.rules_version, spec.prompt_version) == (game_of(spec).rules_version, game_of(spec).prompt_version)
    }


def unfinished_exams(reader: RunReader) -> Iterator[UnfinishedExam]:
    plans = [plan for plan in reader.planned() if plan.player.kind == "human"]
    if not plans:
        return
    finished, key_of = reader.finished_ids(), cache(setup_key)
    asked = [spec for spec in reader.specs() if spec.question and spec.players[0].kind == "human"]
    exams = {key_of(game_of(spec)): spec for spec in asked}
    answered = Counter((key_of(game_of(spec)), spec.players[0].key) for spec in asked if spec.id in finished)
    for plan in plans:
        if (spec := exams.get(plan.setup)) and (done := answered[plan.setup, plan.player.key]) < plan.matches:
            yield UnfinishedExam(load_exam(spec.game, spec.options["paper"]), plan.player, done, plan.matches)


def _chosen_options(game: AnyGame) -> str:
    chosen = game.options.model_dump(mode="json", exclude_defaults=True)
    return printable(", ".join(f"{name.replace('_', ' ')} {value}" for name, value in chosen.items()))


def describe_match(reader: RunReader, spec: MatchSpec, known: Mapping[str, PlayerSpec]) -> dict[str, Any]:
    """It counts only the person's own moves. `retype` has the models whose address, if any, must be given again."""
    game, seat = game_of(spec), [player.kind for player in spec.players].index("human")
    others = [player for player in spec.players if player.kind != "human"]
    return {
        "match": spec.id,
        "game": game.name,
        "title": game.title,
        "options": _chosen_options(game),
        "name": printable(spec.players[seat].name),
        "opponents": [printable(player.display_name or player.name) for player in others],
        "moves": sum(step.seat == seat for step in reader.record(spec.id).steps),
        "retype": [
            {"key": player.key, "name": printable(player.name), "source": printable(player.source)}
            for player in others
            if player.kind == "model" and player.key not in known
        ],
    }


def seated_again(player: Entrant, typed: str | None) -> PlayerSpec:
    """A stored player. A run keeps no address, so a model is `typed` again, and gets its stored settings."""
    if player.kind in ("bot", "human"):
        return PlayerSpec(player.name, player.source, player.kind)
    if player.kind == "model" and typed:
        settings = dict(player.settings)
        template = settings.pop("template", None)
        read = PlayerSettings.read({**settings, "display_name": player.display_name}, "player setting")
        again = replace(parse_player(typed), name=player.name, settings=read, template_text=template)
        if again.entrant().key == player.key:
            return again
    how = f"Give it as {player.source}, with @URL if it has an address." if player.kind == "model" else ""
    raise InputError(f"This match was begun against {player.name}. {how or 'Start the server with that player.'}")
