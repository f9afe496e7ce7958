"""Opponents fill the seats that are not being trained. They are asked from code that needs no event loop."""

import weakref
from collections.abc import Mapping
from contextlib import ExitStack

from anyio.from_thread import start_blocking_portal

from feltbench.config.arguments import PlayerLike
from feltbench.config.file import Config, Player
from feltbench.config.plan import check_bots
from feltbench.config.players import resolve_players
from feltbench.core.errors import InputError, brief, unknown_name
from feltbench.core.game import AnyGame
from feltbench.core.records import Step
from feltbench.match.stepper import Stepper
from feltbench.players.backend import Fault
from feltbench.players.spec import PlayerSpec
from feltbench.runner.calls.asking import Unrecorded, ask
from feltbench.runner.calls.tool_use import run_tools
from feltbench.runner.players import open_players


def opponent_spec(game: AnyGame, opponent: PlayerLike | None) -> PlayerSpec:
    """Read an opponent, who may be any player but a person. A bare word names a bot, and None is the game's first."""
    opponent = opponent or next(iter(game.bots))
    if isinstance(opponent, str):
        if (bot := opponent.removeprefix("bot:")) in game.bots:
            return PlayerSpec(f"bot:{bot}", f"bot:{bot}", "bot")
        if opponent.isidentifier() and opponent != "human":
            raise unknown_name(f"{game.name} bot", opponent, game.bots)
    if not isinstance(opponent, str | Player) and not callable(opponent):
        raise InputError(f"An opponent is a bot's or a model's name, a function or a Player, not {brief(opponent)}.")
    (spec,) = resolve_players([opponent], {}, Config())
    if spec.kind == "human":
        raise InputError("A person cannot be the opponent here. To play one, use feltbench.play.")
    check_bots(game, [spec])
    return spec


class Opponents:
    """Models and functions are asked on an event loop in another thread. Bots need none."""

    def __init__(self, by_seat: Mapping[int, PlayerSpec]) -> None:
        self._by_seat = by_seat
        self.entrants = {seat: spec.entrant() for seat, spec in by_seat.items()}
        asked = [spec for spec in by_seat.values() if spec.kind != "bot"]
        with ExitStack() as stack:
            if asked:
                self._portal = stack.enter_context(start_blocking_portal())
                self._open = stack.enter_context(self._portal.wrap_async_context_manager(open_players(asked)))
            self.close = weakref.finalize(self, stack.pop_all().close)

    def move(self, match: Stepper) -> Step | None:
        """Give the opponent whose turn it is one try. Return None if its reply was refused, and it is asked again."""
        player = self._by_seat[match.decision.seat]
        if player.kind == "bot":
            return match.play(match.bot_move())
        backend, gate = self._open.backends[player.key], Unrecorded(player, player.settings.fault_retries)
        try:
            while match.calls_tools(reply := self._portal.call(ask, player, backend, match.prompt, gate)):
                self._portal.call(run_tools, match, reply, self._open.sandbox)
            return match.answer(reply).step
        except Fault as fault:
            raise Fault(fault.kind, f"{player.name}: {fault}", fault.retry_after) from None
