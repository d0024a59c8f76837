"""Names, as they are compared, listed in messages and made up."""

from collections.abc import Container
from itertools import count

from event_reports.names import fold as fold
from event_reports.names import listing as listing
from networks.model import choices as choices


def free_name(stem: str, taken: Container[str]) -> str:
    return next(name for n in count(1) if (name := stem + f" {n}" * (n > 1)) not in taken)
