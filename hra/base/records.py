"""What every stored document is made of."""

from functools import partial
from operator import eq
from typing import Any

from pydantic import Field

from event_reports.records import Record as Record
from event_reports.records import Source as Source


def optional(default: object = None) -> Any:
    """It is stored only where it is set, so that a document without it keeps its hash."""
    is_unset = partial(eq, default)
    if default == {}:
        # pydantic would make a deep copy of it for each document that it reads.
        return Field(default_factory=dict, exclude_if=is_unset)
    return Field(default=default, exclude_if=is_unset)
