"""A trained support system, as a file of JSON: its diagram, its agents and its HMM."""

import json
from functools import cache
from pathlib import Path
from typing import Literal

from hra.base.files import PathLike, write_file
from hra.base.records import Record
from hra.base.validation import validated
from hra.evidence.fitted import Fitted, read_trained
from hra.model.spec import NetworkSpec
from hra.network.files import SUPPORT_SYSTEM
from hra.support.agents import Layer
from hra.support.process import Process

# Training takes its runs from here on, and trials only from below.
TRAINING_SEEDS = 10**9


class SupportSystem(Record):
    format: Literal["hra support system"] = "hra support system"
    version: Literal[1] = 1
    process: Process
    diagram: NetworkSpec
    agents: dict[str, tuple[Layer, ...]]
    monitor: Fitted
    settings: dict[str, int]

    def write(self, path: PathLike, replace: bool = False) -> Path:
        stated = {"format": self.format} | self.model_dump(mode="json", exclude_defaults=True)
        return write_file(path, json.dumps(stated, separators=(",", ":")).encode(), replace=replace)


def read_support(path: PathLike | None = None) -> SupportSystem:
    """Without a path, the one that comes with the built-in plant."""
    if path is None:
        return _built_in()
    stated = read_trained(path, "support system", "hra support train")
    return validated(SupportSystem, stated, Path(path).name)


@cache
def _built_in() -> SupportSystem:
    return SupportSystem.model_validate_json(SUPPORT_SYSTEM.read_bytes())
