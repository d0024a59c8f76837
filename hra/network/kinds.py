"""The documents that a study keeps of its networks."""

from hra.base.records import Record
from hra.model.spec import NetworkSpec
from hra.network.standard_analysis import Question
from hra.store.results import Result
from hra.store.store import Kind


class Versus(Record):
    """What a network is compared with in the report: another, or itself after an earlier action."""

    other: str
    action: str | None = None


NETWORK = Kind("network", NetworkSpec)
QUESTION = Kind("question", Question)
NETWORK_RESULT = Kind("network result", Result)
VERSUS = Kind("comparison of networks", Versus)
