"""The stepper holds a match. It does no I/O, so runs, checks, self-play and training can all drive it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from feltbench.core.calls import EXCUSED, Rejection, Reply, ToolResult
from feltbench.core.chance import Chance
from feltbench.core.errors import IllegalMove
from feltbench.core.game import AnyGame, bot_turn
from feltbench.core.moves import Decision, Move, Result
from feltbench.core.records import Entrant, MatchRecord, MatchSpec, Step
from feltbench.match.facts import Answered, Fact, Finished, Played, Rejected, Started, ToolRan
from feltbench.match.prompts import Prompt, asked_again, first_prompt, with_tool_results
from feltbench.match.replies.meaning import move_meant
from feltbench.match.replies.stated import NoMove
from feltbench.match.tools import CALLS, USED_UP

DEFAULT_RETRIES = 3


class Verdict(NamedTuple):
    """A verdict is what came of a reply. It has both parts when the last retry failed and the default was played."""

    step: Step | None
    rejection: Rejection | None = None


class Stepper:
    """While there is a `decision`, feed it a reply or a move. The facts that follow gather until they are taken."""

    def __init__(self, game: AnyGame, spec: MatchSpec) -> None:
        self.game = game
        self.spec = spec
        self.state, self.opening = game.start_match(spec)
        self.number = 0
        """This is the number of the step that is to be played."""
        self.result: Result | None = None
        self._facts: list[Fact] = [Started(spec, self.opening)]
        self._advance()

    def _advance(self) -> None:
        self._decision = self.game.pending(self.state)
        self._observation: Mapping[str, Any] | None = None
        self._prompt: Prompt | None = None
        self._call = 0
        """This numbers the decision's next call. The prompt counts the retries among them."""
        if self._decision is None:
            self.result = self.game.result(self.state)
            self._facts.append(Finished(self.spec.id, self.result))

    @property
    def is_over(self) -> bool:
        return self._decision is None

    @property
    def decision(self) -> Decision:
        if self._decision is None:
            raise IllegalMove("The match is over.", "match_over")
        return self._decision

    @property
    def player(self) -> Entrant:
        """Return the player whose turn it is."""
        return self.spec.players[self.decision.seat]

    @property
    def observation(self) -> Mapping[str, Any]:
        if self._observation is None:
            self._observation = self.game.observe(self.state, self.decision.seat)
        return self._observation

    @property
    def prompt(self) -> Prompt:
        """Return what to ask now, in the player's own wording."""
        if self._prompt is None:
            self._prompt = first_prompt(self.game, self.decision, self.observation, self.player.settings)
        return self._prompt

    @property
    def is_last_try(self) -> bool:
        """Return whether the default move is played if the next reply is unusable."""
        retries: int = self.player.settings.get("retries", DEFAULT_RETRIES)
        return self.player.kind != "human" and self.prompt.attempt >= retries

    def bot_move(self, bot: str | None = None) -> Move:
        """Return the choice of the bot whose turn it is, or of another in its place."""
        game, state = self.game, self.state
        question, sample = self.spec.question, self.spec.sample
        key = (question.id, sample) if question else game.decision_key(state)
        chance = Chance(self.spec.seed, "bot", self.player.name, *(key or (self.number,)))
        turn = bot_turn(game, state, self.decision, chance, self.observation)
        return game.bots[bot or self.player.source.removeprefix("bot:")](turn)

    def play(self, move: Mapping[str, Any], fallback: bool = False) -> Step:
        """Play a move. If it is illegal, raise `IllegalMove` and change nothing."""
        step = Step.of(self.number, self.decision, self.observation, *self.game.apply(self.state, move), fallback)
        self._facts.append(Played(self.spec.id, step))
        self.number += 1
        self._advance()
        return step

    def answered(self, reply: Reply) -> Answered:
        """Return the fact of a reply, to be stored before `answer` plays it."""
        asked = self.prompt
        return Answered(
            self.spec.id, self.number, self._call, asked.decision.seat, self.player.key, asked.messages, reply
        )

    def calls_tools(self, reply: Reply) -> bool:
        """Say whether a reply is due tool results and not a verdict. A player gets one error for passing the limit."""
        return bool(reply.tool_calls) and self.prompt.tool_calls <= CALLS

    def tool_ran(self, place: int, result: ToolResult) -> ToolRan:
        """Return the fact of a tool's result, to be stored before `give_results` uses it."""
        return ToolRan(self.spec.id, self.number, self._call, place, result)

    def give_results(self, reply: Reply, results: Sequence[ToolResult]) -> None:
        """Ask again with the result of each of the reply's tool calls. This uses up no retry."""
        self._prompt = with_tool_results(self.prompt, reply, results)
        self._call += 1

    def answer(self, reply: Reply, excused: bool = False) -> Verdict:
        """Play the move that a reply states, or refuse it. An `excused` reply that is cut off uses up no retry."""
        wording, structured = self.prompt.wording, self.player.settings.get("structured", False)
        try:
            return Verdict(self.play(move_meant(self.game, self.state, reply, wording, structured)))
        except NoMove as error:
            if reply.tool_calls:
                return self.refuse(reply, Rejection("illegal", "tool_limit", USED_UP))
            kind = EXCUSED if excused and reply.truncated else error.failure
            return self.refuse(reply, Rejection(error.failure, kind, str(error)))
        except IllegalMove as error:
            return self.refuse(reply, Rejection("illegal", error.kind, error.reason))

    def refuse(self, reply: Reply, rejection: Rejection) -> Verdict:
        """Ask again with the reason, and after the last retry fall back. A person is asked until the move is legal."""
        asked = self.prompt
        self._facts.append(Rejected(self.spec.id, self.number, self._call, rejection))
        self._call += 1
        if rejection.kind == EXCUSED:
            return Verdict(None, rejection)
        if self.is_last_try:
            return Verdict(self.play(self.game.default_move(self.state), fallback=True), rejection)
        self._prompt = asked_again(asked, reply, rejection)
        return Verdict(None, rejection)

    def take_facts(self) -> list[Fact]:
        facts, self._facts = self._facts, []
        return facts

    def record(self) -> MatchRecord:
        """Return the match so far, for a driver that takes no facts."""
        steps = [fact.step for fact in self._facts if isinstance(fact, Played)]
        return MatchRecord(self.spec, self.opening, steps, self.result)
