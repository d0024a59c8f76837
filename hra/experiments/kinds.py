"""The documents that a study keeps of experiments."""

from typing import Any

from hra.base.records import Record
from hra.store.kinds import Kind


class Experiment(Record):
    """A trial of decision support, or an analysis of an experiment, with the network it used."""

    kind: str
    network: str | None = None
    result: dict[str, Any]


EXPERIMENT = Kind("experiment", Experiment)
