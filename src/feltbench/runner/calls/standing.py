"""A standing says what one player's calls may cost, how often they are tried again, and when it is paused."""

import time

from feltbench.core.calls import Reply
from feltbench.match.facts import Answered
from feltbench.players.backend import Fault
from feltbench.players.models import Pricing, cost_of
from feltbench.players.spec import PlayerSpec

_EXTRA_RETRIES_WHEN_RATE_LIMITED = 2
_RETRIES_IF_NEVER_REACHED = 2
_BAD_REQUESTS_IN_A_ROW = 3
_ABOUT_ONE_PROMPT = ("context_window", "bad_request")
_REFUSALS_IN_A_ROW = 8
_REFUSALS_FROM_THE_START = 4


class CallStanding:
    """It learns from each of the player's replies and faults. `paused` is the reason, once the player is paused."""

    def __init__(self, player: PlayerSpec, pricing: Pricing | None) -> None:
        self.player = player
        self.pricing = pricing
        self.last_success: float | None = None
        self.paused: str | None = None
        self._markup = 1.0
        self.dearest = 0.0
        """This is the highest cost of a call that no price could foretell."""
        self._bad_requests = self._refusals = 0
        self._refusals_allowed = _REFUSALS_FROM_THE_START

    @property
    def has_sure_price(self) -> bool:
        """Return False where only a bill can tell what the player's calls cost."""
        return self.player.kind == "model" and self.pricing is not None and not self.pricing.is_a_guide

    def worst_case(self, most_input: int, most_output: int, in_batch: bool = False) -> float:
        """Return the most that a call can cost, allowing for any earlier call that cost more than its price said."""
        pricing = self.pricing.in_batch if self.pricing and in_batch else self.pricing
        listed = pricing.worst_case(most_input, most_output) if pricing else 0.0
        return max(listed * self._markup, self.dearest)

    def answered(self, answer: Answered) -> None:
        """Learn from a reply that has been priced."""
        self.last_success, self._bad_requests = time.monotonic(), 0
        self._learn_price(answer.reply)
        if answer.reply.refusal is None:
            self._refusals, self._refusals_allowed = 0, _REFUSALS_IN_A_ROW
        elif answer.call == 0:
            self._refusals += 1
            if self._refusals >= self._refusals_allowed:
                why = answer.reply.refusal.rstrip(".")
                self.paused = self.paused or (
                    f"{self.player.name} refused {self._refusals} requests in a row: {why}."
                    " Another --wording may be accepted, or a model or account with another content filter."
                )

    def _learn_price(self, reply: Reply) -> None:
        if self.player.kind != "model":
            self.dearest = max(self.dearest, reply.cost_usd or 0)
            return
        # Another model may have answered, or the provider's bill may say otherwise than the list.
        if self.pricing is None or not reply.cost_usd or (reply.billed_usd is None and reply.served_model is None):
            return
        listed = cost_of(self.pricing, Reply("", usage=reply.usage, sent=reply.sent))
        if listed:
            self._markup = max(self._markup, reply.cost_usd / listed)
        else:
            self.dearest = max(self.dearest, reply.cost_usd)

    def retries_allowed(self, fault: Fault) -> int:
        """Return how often a call that keeps failing in this way is sent again."""
        retries = self.player.settings.fault_retries
        if not fault.passing:
            return 0
        if fault.kind == "unreachable" and self.last_success is None:
            return min(retries, _RETRIES_IF_NEVER_REACHED)
        # Rate limits are mostly by the minute, which the usual retries do not span.
        return retries + _EXTRA_RETRIES_WHEN_RATE_LIMITED if fault.kind == "rate_limit" and retries else retries

    def is_down(self, fault: Fault, failing_since: float) -> bool:
        """Return whether a call that was given up speaks for all of the player's calls, and not only its match."""
        if fault.kind in _ABOUT_ONE_PROMPT:
            self._bad_requests += 1
            return self._bad_requests >= _BAD_REQUESTS_IN_A_ROW
        return not fault.passing or (self.last_success or 0) < failing_since
