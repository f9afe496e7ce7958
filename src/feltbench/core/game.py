"""Every game follows this protocol, which is an explicit state machine on plain dataclasses."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from pydantic import ValidationError

from feltbench.core.chance import Chance
from feltbench.core.display.view import ObservationT, View, Wording
from feltbench.core.errors import IllegalMove, brief
from feltbench.core.grader import Grader
from feltbench.core.moves import Decision, Event, Move, MoveForm, Result
from feltbench.core.options import Options, explain
from feltbench.core.parsing import read_word
from feltbench.core.question import Question
from feltbench.core.records import REQUEST_VERSION, Entrant, MatchSpec, Versions, fingerprint
from feltbench.core.scoring import Scoring

OptionsT = TypeVar("OptionsT", bound=Options)
StateT = TypeVar("StateT")


@dataclass(frozen=True, slots=True)
class Turn(Generic[ObservationT]):
    """A turn is all that a bot gets. `chance` is its own stream for this decision, so it needs no memory."""

    observation: ObservationT
    decision: Decision
    chance: Chance
    imagine: Callable[[], Any]
    """This returns a fresh copy of the state, with all that the seat cannot see redrawn."""


Bot: TypeAlias = Callable[[Turn[ObservationT]], Move]


@cache
def _bare_form(action: str) -> MoveForm:
    """Most moves have no fields, and Pydantic would take a good part of their time."""
    return MoveForm(action=action)


class Game(ABC, Generic[OptionsT, StateT, ObservationT]):
    """An instance is a game with its options chosen. It serves many matches, so all that changes is in the state."""

    name: ClassVar[str]
    title: ClassVar[str]
    rules_version: ClassVar[int] = 1
    """Raise it when the same seed and moves give other events, or when an option's default changes."""
    prompt_version: ClassVar[int] = 1
    bot_versions: ClassVar[Mapping[str, int]] = {}
    """Raise a bot's here, from 1, when its play changes. Matches without that bot are not affected."""
    options_type: ClassVar[type[Options]] = Options
    forms: ClassVar[Mapping[str, type[MoveForm]]]
    """This gives every action of the game the form of its fields."""
    synonyms: ClassVar[Mapping[str, str]] = {}
    """These are other common names of actions, in lower case with underscores."""
    secret_kinds: ClassVar[tuple[str, ...]] = ()
    """No other seat may learn that a decision of these kinds was asked, such as whether to use a held card."""
    unannounced_kinds: ClassVar[tuple[str, ...]] = ()
    """These kinds may follow a secret one at once, so to say who is awaited would give that one away."""
    round_key: ClassVar[str] = "round"
    """This key of an observation counts the rounds, hands or turns. Exports give it a column."""
    is_exam: ClassVar[bool] = False

    seats: int = 1
    view: View[ObservationT]
    wordings: Mapping[str, Wording[ObservationT]] = {}
    """These are other ways to word what `view` says, by name."""
    scoring: Scoring
    grader: Grader | None = None
    """A game whose moves cannot be graded has none."""
    bots: Mapping[str, Bot[ObservationT]]
    """The first of these should play sensibly, since it fills empty seats and stands in for models in estimates."""
    slow_bots: ClassVar[tuple[str, ...]] = ()
    """These bots think too long for a dry run to play them."""

    def __init__(self, options: OptionsT) -> None:
        self.options = options

    @property
    def versions(self) -> Versions:
        """Return the versions under which a new match is played."""
        return Versions(self.rules_version, self.prompt_version, REQUEST_VERSION)

    @property
    def grader_version(self) -> int:
        """Return the version by which an exam's keys are kept."""
        return self.grader.version if self.grader else 1

    @property
    def review_version(self) -> int:
        """Return the version by which a slow grader's reviews are kept, or 0 if the game has none."""
        return self.grader.version if self.grader and self.grader.is_slow else 0

    @property
    def score_version(self) -> int:
        """Return the version by which scores are kept. It rises with the scoring's, and with a quick grader's."""
        return self.scoring.version + (0 if self.review_version else self.grader_version - 1)

    def why_ungraded(self, spec: MatchSpec, seat: int) -> str | None:
        """Say in a clause why a seat's moves cannot be graded in this match, or return None if they can."""
        return self.grader.why_not(spec, seat) if self.grader else f"{self.title} has no grader"

    @abstractmethod
    def start(self, seed: str) -> tuple[StateT, list[Event]]:
        """Return the state at the first decision, and the events that led to it."""

    @abstractmethod
    def pending(self, state: StateT) -> Decision | None:
        """Return the next decision, or None once the match is over."""

    @abstractmethod
    def observe(self, state: StateT, seat: int) -> ObservationT:
        """Return what a seat may know, as plain JSON that shares nothing mutable with the state."""

    @abstractmethod
    def transition(self, state: StateT, move: MoveForm) -> list[Event]:
        """Play a well-formed move of an open action, on to the next decision.

        Raise `IllegalMove` before changing anything.
        """

    @abstractmethod
    def default_move(self, state: StateT) -> Move:
        """Return the legal move that is played when a player gives no usable answer."""

    @abstractmethod
    def result(self, state: StateT) -> Result:
        """Say how a finished match ended."""

    @abstractmethod
    def redraw(self, state: StateT, seat: int, chance: Chance) -> StateT:
        """Return a copy that looks the same to `seat`, with its unseen cards and the seed drawn afresh."""

    def exam(self) -> "AnyGame | None":
        """Return the game's `Exam`, if it has one."""
        return None

    def advanced_exam(self) -> "AnyGame | None":
        """Return the game's `AdvancedExam`, if it has one."""
        return None

    def start_match(self, spec: MatchSpec) -> tuple[StateT, list[Event]]:
        """Start a match as `start` does. An exam takes its question from the specification."""
        return self.start(spec.seed)

    def decision_key(self, state: StateT) -> tuple[str | int, ...] | None:
        """Name the pending decision within its match, such as by its hand, street and place in the betting.

        A bot's dice follow it, so two players who differed in one hand still meet the same bot in the next. No two
        decisions of one seat may share a key. None stands for the step number.
        """
        return None

    def units(self, opening: Sequence[Event]) -> Mapping[str, str]:
        """Tell exports what the amounts in a match's `observation`, `move`, `payoff` and `outcome` are counted in."""
        return {}

    def audit(self, state: StateT) -> None:
        """Raise `AssertionError` if cards or chips were made or lost."""

    def name_action(self, decision: Decision, word: str) -> str:
        """Return the action that a word means at this decision."""
        return self.synonyms.get(word, word)

    def refusal(self, state: StateT, move: Mapping[str, Any]) -> IllegalMove:
        """Say why an action of this game is not open now. The move's other fields have not been validated."""
        return IllegalMove(f"You cannot {move['action']} now.", "action_not_open")

    def read_move(self, state: StateT, move: Mapping[str, Any]) -> MoveForm:
        """Check a move's form. Letter case, nulls and extra fields are forgiven."""
        decision = self.pending(state)
        if decision is None:
            raise IllegalMove("The match is over.", "match_over")
        if not isinstance(move, Mapping):
            raise IllegalMove('A move is a JSON object with an "action".', "malformed")
        fields = {read_word(str(key)): value for key, value in move.items() if value is not None}
        word = fields.get("action")
        if not isinstance(word, str):
            raise IllegalMove('"action" must be the name of one action.', "malformed")
        action = fields["action"] = self.name_action(decision, read_word(word))
        if action not in self.forms:
            raise IllegalMove(f"{brief(word)} is not an action.", "unknown_action")
        if action not in decision.actions:
            raise self.refusal(state, fields)
        if self.forms[action] is MoveForm:
            return _bare_form(action)
        try:
            return self.forms[action].model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            subject = f'"{where}"' if where else "move"
            raise IllegalMove(f"Bad {subject} for {action}: {explain(first)}.", "malformed") from None

    def apply(self, state: StateT, move: Mapping[str, Any]) -> tuple[Move, list[Event]]:
        """Judge and play a move. Return its standard form and the events that followed, or raise `IllegalMove`."""
        form = self.read_move(state, move)
        events = self.transition(state, form)
        if type(form) is MoveForm:
            return {"action": form.action}, events
        return form.model_dump(mode="json", exclude_none=True), events


AnyGame: TypeAlias = Game[Any, Any, Any]


def bot_turn(game: AnyGame, state: Any, decision: Decision, chance: Chance, observation: Any = None) -> Turn[Any]:
    seat = decision.seat
    return Turn(observation or game.observe(state, seat), decision, chance, lambda: game.redraw(state, seat, chance))


def setup_key(game: AnyGame, versions: Versions | None = None) -> str:
    """Name a game with its versions and options. Only matches with the same key are pooled."""
    # A name never changes, so whatever has its first or default value is left out of it.
    chosen = game.options.model_dump(mode="json", exclude_defaults=True)
    rules, prompt, request = versions or game.versions
    return fingerprint([game.name, (rules, prompt), chosen, *([request, game.is_exam] if request > 1 else [])])


def match_id(game: AnyGame, spec: MatchSpec) -> str:
    """Name a match by all that affects play, and nothing else."""
    later = {"bots": spec.bot_versions, "sample": spec.sample}
    parts = [spec.question and spec.question.id, {name: value for name, value in later.items() if value}]
    seated = [player.key for player in spec.players]
    return fingerprint([setup_key(game, spec.versions), spec.seed, seated, *filter(None, parts)])


def _bots_among(players: Sequence[Entrant]) -> list[str]:
    return sorted({player.source.removeprefix("bot:") for player in players if player.kind == "bot"})


def match_spec(
    game: AnyGame,
    seed: str,
    seed_number: int,
    players: Sequence[Entrant],
    rotations: int = 1,
    imported: bool = False,
    question: Question | None = None,
    sample: int = 0,
) -> MatchSpec:
    rules, prompt, request = game.versions
    bots = {bot: version for bot in _bots_among(players) if (version := game.bot_versions.get(bot, 1)) > 1}
    options = game.options.model_dump(mode="json")
    if imported:
        # An import had no requests or bots of ours, and must keep its name when it is imported again.
        request, bots = 1, {}
    named = (game.name, rules, prompt, options, seed, seed_number, tuple(players), rotations, imported, request)
    spec = MatchSpec("", *named, question, bots, sample)
    return replace(spec, id=match_id(game, spec))


def outdated_bots(game: AnyGame, spec: MatchSpec) -> dict[str, int]:
    """Return the version of each bot of a match that no longer plays as it did."""
    if spec.imported or not (game.bot_versions or spec.bot_versions):
        return {}
    played = {bot: spec.bot_versions.get(bot, 1) for bot in _bots_among(spec.players)}
    return {bot: version for bot, version in played.items() if version != game.bot_versions.get(bot, 1)}


def outdated_parts(game: AnyGame, spec: MatchSpec) -> list[str]:
    """Name what has changed since a match was played, of its rules or paper and its prompts."""
    changed = {
        game.scoring.metric.words.rules: spec.rules_version != game.rules_version,
        "prompts": (spec.prompt_version, spec.request_version) != game.versions[1:] and not spec.imported,
    }
    return [part for part, differs in changed.items() if differs]
