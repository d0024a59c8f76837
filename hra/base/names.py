"""Names, as they are compared, listed in messages and made up."""

from collections.abc import Container
from itertools import count

from event_reports.names import fold as fold
from event_reports.names import listing as listing
from networks.model import choices as choices


def free_name(stem: str, taken: Container[str], separator: str = " ") -> str:
    """The stem, or else the stem with the first number from 2 that is not taken."""
    if stem not in taken:
        return stem
    return next(name for n in count(2) if (name := f"{stem}{separator}{n}") not in taken)
