"""These are thin adapters to outside libraries. Each needs the extra of its name, and nothing else imports it."""

from collections.abc import Iterator
from contextlib import contextmanager

from feltbench.core.errors import InputError


class MissingExtra(InputError, ImportError):
    """An adapter's library is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Put an adapter's imports of its library inside."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f'This needs {error.name}. Install the extra: pip install "feltbench[{extra}]"'
        raise MissingExtra(message) from error
