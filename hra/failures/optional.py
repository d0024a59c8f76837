"""Fields that most documents leave empty."""

from typing import Any

from pydantic import Field


def optional(default: object = None) -> Any:
    """It is stored only where it is set, so that a document without it keeps its hash."""
    return Field(default=default, exclude_if=lambda value: value == default)
