"""This module finds what people have played in a run, so that they can go on with it or read its review again."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from feltbench.core.errors import InputError
from feltbench.core.exam.exam import AnyExam
from feltbench.core.game import AnyGame, outdated_bots, outdated_parts, setup_key
from feltbench.core.records import Entrant, MatchSpec
from feltbench.core.registry import game_of
from feltbench.core.text import printable
from feltbench.players.spec import PlayerSettings, PlayerSpec, parse_player
from feltbench.store.reader import RunReader
from feltbench.store.sittings import sittings, withdrawn_matches
from feltbench.web.exam.papers import basic_answers
from feltbench.web.table.seat import seat_of_person


class SatExam(NamedTuple):
    """This is one person's progress with one paper. `latest` is the last question that they were asked."""

    exam: AnyExam
    latest: MatchSpec
    answered: int
    planned: int


class Earlier:
    """These are the matches and exam questions that had one person in them, the newest first."""

    def __init__(self, reader: RunReader) -> None:
        self._reader, self._finished = reader, reader.finished_ids()
        own = {spec.id: spec for spec in reader.specs() if sum(each.kind == "human" for each in spec.players) == 1}
        self._specs = [own[match_id] for match_id in reader.ids_by_age() if match_id in own]

    def last_name(self) -> str:
        """Return the name of the person who sat down last."""
        return next((spec.players[seat_of_person(spec)].name for spec in self._specs), "")

    def _matches(self) -> Iterator[MatchSpec]:
        return (each for each in self._specs if not each.question and each.rules_version == game_of(each).rules_version)

    def finished_matches(self) -> dict[str, MatchSpec]:
        return {spec.id: spec for spec in self._matches() if spec.id in self._finished}

    def unfinished_matches(self) -> dict[str, MatchSpec]:
        """Return those that today's rules, prompts and bots can play on and that were not withdrawn, by id."""
        closed = self._finished | withdrawn_matches(self._reader)
        waiting = (spec for spec in self._matches() if spec.id not in closed)
        return {
            spec.id: spec
            for spec in waiting
            if not outdated_parts(game_of(spec), spec) and not outdated_bots(game_of(spec), spec)
        }

    def exams(self) -> Iterator[SatExam]:
        asked = [spec for spec in self._specs if spec.question]
        exams = {spec.id: exam for exam, spec in basic_answers(self._reader)} if asked else {}
        key_of = cache(setup_key)
        keyed = [((key_of(exams[spec.id]), spec.players[0].key), spec) for spec in asked if spec.id in exams]
        answered = Counter(key for key, spec in keyed if spec.id in self._finished)
        planned = {(plan.setup, plan.player.key): plan.matches for plan in self._reader.planned()}
        withdrawn = {key for key, sitting in sittings(self._reader).items() if sitting.state == "withdrawn"}
        latest = dict(reversed(keyed))
        for key in dict(keyed):
            yield SatExam(
                exams[latest[key].id], latest[key], answered[key], 0 if key in withdrawn else planned.get(key, 0)
            )

    def moves_made(self, spec: MatchSpec) -> int:
        """Count the person's own moves, since the others' could tell who was asked something in secret."""
        seat = seat_of_person(spec)
        return sum(step.seat == seat for step in self._reader.record(spec.id).steps)


def _chosen_options(game: AnyGame) -> str:
    chosen = game.options.model_dump(mode="json", exclude_defaults=True)
    return printable(", ".join(f"{name.replace('_', ' ')} {value}" for name, value in chosen.items()))


def describe_match(spec: MatchSpec) -> dict[str, Any]:
    game = game_of(spec)
    return {
        "match": spec.id,
        "game": game.name,
        "title": game.title,
        "options": _chosen_options(game),
        "name": printable(spec.players[seat_of_person(spec)].name),
        "opponents": [printable(each.display_name or each.name) for each in spec.players if each.kind != "human"],
    }


def describe_exam(sat: SatExam) -> dict[str, Any]:
    return {
        "game": sat.exam.name,
        "title": sat.exam.title,
        "paper": sat.exam.options.paper,
        "name": printable(sat.latest.players[0].name),
        "answered": sat.answered,
    }


def address_fields(spec: MatchSpec, known: Container[str], typed: Mapping[str, str]) -> list[dict[str, str]]:
    """List the models of a match that are not `known`, each with what was last `typed` for it, or else its source."""
    return [
        {"key": each.key, "name": printable(each.name), "source": printable(typed.get(each.key, each.source))}
        for each in {player.key: player for player in spec.players}.values()
        if each.kind == "model" and each.key not in known
    ]


def seated_again(player: Entrant, typed: str | None) -> PlayerSpec:
    """Rebuild a stored player. A run keeps no address, so a model is `typed` again, and gets its stored settings."""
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
