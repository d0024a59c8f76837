from collections.abc import Iterator
from contextlib import contextmanager

from elicitation.errors import ElicitationError
from event_reports.errors import ReportsError
from networks.errors import NetworkError


class HraError(ValueError):
    """A study, a file or a request that cannot be used as given.

    >>> try:
    ...     hra.read_network(42)
    ... except hra.HraError as error:
    ...     print(error)
    `path` takes a path, not 42.
    """


class NeedsInputError(HraError):
    """A table that is not wrong, but not finished. A study may hold one; no result uses it."""


class MissingPluginError(HraError):
    """A stored document is whole, but the plug-in that reads it is not installed."""

    def __init__(self, plugin: str, needed_by: str) -> None:
        super().__init__(plugin, needed_by)
        self.plugin, self.needed_by = plugin, needed_by

    def __str__(self) -> str:
        return f"{self.needed_by} needs the plug-in {self.plugin}. Install it."


class NeedsSoftwareError(HraError):
    """A sound document that a newer version wrote. It is kept, and no result is given from it."""


INPUT_ERRORS = (HraError, NetworkError, ElicitationError, ReportsError)
"""What bad input raises. Each is a ValueError.

>>> try:
...     network.infer({"training": "excellent"})
... except hra.INPUT_ERRORS:
...     print("refused")
refused
"""


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Puts the place before the message of any bad input."""
    try:
        yield
    except INPUT_ERRORS as error:
        raise HraError(f"{place}: {error}") from None
