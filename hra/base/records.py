"""What every stored document is made of."""

from typing import Any

from pydantic import Field

from event_reports.records import Record as Record
from event_reports.records import Source as Source


def optional(default: object = None) -> Any:
    """It is stored only where it is set, so that a document without it keeps its hash."""
    return Field(default=default, exclude_if=lambda value: value == default)
