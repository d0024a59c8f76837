"""The documents of the register of failure events."""

from typing import Literal

from hra.base.records import Record, optional
from hra.failures.dependence import Combination
from hra.failures.events import FailureEvent, Settings
from hra.failures.variations import Variation
from hra.store.reads import Part
from hra.store.store import FROZEN, THE_ONE, Kind, Store


class Review(Record):
    """It holds while the event's `inputs` have these hashes, and its HEP is the one reviewed.

    `edition` is that of the rules which gave the HEP.
    """

    status: Literal["checked", "approved"]
    by: str
    time: str
    inputs: dict[str, str | None]
    edition: int = optional(1)
    hep: float | None = optional()


class Freeze(Record):
    """`content` is the study's hash then, and `heps`, single and joint, are as they were signed."""

    preparer: str
    checker: str
    approver: str
    time: str
    content: str
    heps: dict[str, float]
    edition: int = optional(1)


FAILURE = Kind("failure event", FailureEvent)
FAILURE_SETTINGS = Kind("failure settings", Settings)
REVIEW = Kind("review", Review)
COMBINATION = Kind("combination", Combination)
VARIATION = Kind("variation", Variation)
FREEZE = Kind(FROZEN, Freeze)


def stored_settings(store: Store) -> Settings:
    return store.get(FAILURE_SETTINGS, THE_ONE) or Settings()


def _draws(store: Store, _: str) -> tuple[int, int]:
    settings = stored_settings(store)
    return settings.samples, settings.seed


FLOOR = Part("the floor", lambda store, _: stored_settings(store).floor)
DRAWS = Part("the draws", _draws)
