"""How a run tells the outside what it is doing."""

import logging

_log = logging.getLogger("feltbench")


class Reporter:
    """This one only logs. A subclass shows progress."""

    patience: float | None = 5.0
    """Seconds that an interrupted run waits for its calls in flight. None waits until it is interrupted again."""

    def inform(self, text: str) -> None:
        _log.info(text)

    def warn(self, text: str) -> None:
        _log.warning(text)

    def paused(self, reason: str) -> None:
        """The first match that is paused for this reason. Others may play on."""
        self.warn(reason)

    def planned(self, matches: int) -> None:
        """This many more matches are about to be played; or if negative, turn out to be played already."""

    def working(self, label: str, done: int, total: int) -> None:
        """How far solving or grading has come."""

    def match_finished(self) -> None:
        pass

    def call_answered(self, cost_usd: float | None) -> None:
        pass
