from collections.abc import Iterator
from contextlib import contextmanager

from elicitation.errors import ElicitationError
from event_reports.errors import ReportsError
from networks.errors import NetworkError


class HraError(ValueError):
    """A study, a file or a request that cannot be used as given."""


class NeedsInputError(HraError):
    """A table that is not wrong, but not finished. A study may hold one; no result uses it."""


INPUT_ERRORS = (HraError, NetworkError, ElicitationError, ReportsError)


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Puts the place before the message of any bad input."""
    try:
        yield
    except INPUT_ERRORS as error:
        raise HraError(f"{place}: {error}") from None
