"""What an analysis declares. Its command, form, plan entry and report section follow from that."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Protocol

from hra.analyses.parameter_types import NetworkParameters
from hra.base.plugins import Registry
from hra.blocks.document import Block
from networks.engine.execute import Progress

Row = Mapping[str, Any]


class Answer(Protocol):
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, a plan writes and a study records."""


class Analysis(ABC):
    """A question to a network, registered under its `name` in the entry-point group hra.analyses.

    The docstring of its module is the help of its command.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    Parameters: ClassVar[type[NetworkParameters]]
    # What follows the name in the example of its command's help.
    example: ClassVar[str] = "plant.hra"
    # If set, its command has --top, and shows this many rows without it.
    top: ClassVar[int | None] = None
    # False for one that the Analysis tab shows already.
    in_menu: ClassVar[bool] = True

    @abstractmethod
    def run(self, network: Any, parameters: Any, progress: Progress | None) -> Answer:
        """`network` is a `hra.Network`, which already assumes the policy of the parameters."""

    @abstractmethod
    def blocks(self, result: Any, top: int | None = None) -> Iterable[Block]:
        """What the command, the workbench and the report show. `top` limits a ranking's rows."""

    @abstractmethod
    def rows(self, result: Any) -> Iterable[Row]:
        """The tidy table that a plan writes as NAME.csv."""

    def further_rows(self, result: Any) -> Mapping[str, Iterable[Row]]:
        """Further tables, which a plan writes as NAME.KEY.csv."""
        return {}


ANALYSES = Registry("hra.analyses", "analysis", Analysis)
