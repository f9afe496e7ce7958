"""This package serves the live report, and a table where a person plays in the browser, on 127.0.0.1 only."""

from feltbench.web.server.running import serve

__all__ = ["serve"]
