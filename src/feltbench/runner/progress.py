"""A run tells the outside what it is doing through a reporter."""

import logging

_log = logging.getLogger("feltbench")


class Reporter:
    """This one only logs. A subclass shows progress."""

    patience: float | None = 5.0
    """An interrupted run waits this many seconds for its calls. With None it waits for another interrupt."""

    def inform(self, text: str) -> None:
        _log.info(text)

    def warn(self, text: str) -> None:
        _log.warning(text)

    def paused(self, reason: str) -> None:
        """Tell of the first match that is paused for this reason. Others may play on."""
        self.warn(reason)

    def planned(self, matches: int) -> None:
        """This many more matches are about to be played; or if negative, turn out to be played already."""

    def working(self, label: str, done: int, total: int) -> None:
        """Tell how far solving or grading has come."""

    def match_finished(self) -> None:
        pass

    def call_answered(self, cost_usd: float | None) -> None:
        pass
