"""What an analysis declares. Its command, form, plan entry and report section follow from that."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Protocol, get_args

from pydantic import BeforeValidator, ConfigDict

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.plugins import Registry
from hra.base.records import Record
from hra.blocks.document import Block
from hra.model.query import Assumption
from hra.model.spec import Number
from networks.engine.execute import Progress
from networks.query import Mode

Row = Mapping[str, Any]

_NAMES_A_NODE = "names a node"


def names_nodes(annotation: object) -> bool:
    """Whether it is `NodeName` or `Target`, or a list of them, or an optional one."""
    return annotation == _NAMES_A_NODE or any(map(names_nodes, get_args(annotation)))


def finding_texts(evidence: Mapping[str, str | Sequence[float]]) -> Iterator[str]:
    for node, value in evidence.items():
        yield f"{node}={value if isinstance(value, str) else ','.join(map(repr, value))}"


def _read_vary(texts: Iterable[str]) -> dict[str, list[str] | None]:
    """Each is NAME, NAME=LOW:HIGH, or NAME=A:B:C with the values themselves."""
    vary: dict[str, list[str] | None] = {}
    for text in filter(str.strip, texts):
        before, _, after = (part.strip() for part in text.rpartition("="))
        name = before or after
        if name in vary:
            raise HraError(f"{name} is varied twice. Name it once.")
        vary[name] = re.split(r"\s*:\s*|\s+to\s+", after) if before else None
    return vary


def _vary_texts(vary: Mapping[str, Sequence[float] | None]) -> Iterator[str]:
    for name, values in vary.items():
        yield f"{name}={':'.join(map(repr, values))}" if values else name


NodeName = Annotated[str, _NAMES_A_NODE]
"""The type of a plug-in's parameter that names a node. It follows when the node is renamed.

>>> class Parameters(hra.AnalysisParameters):
...     factors: list[hra.NodeName] = []
"""
Target = Annotated[
    NodeName,
    Ask("Target", "The probability to study, as NODE=STATE.", metavar="NODE=STATE"),
    Ask(empty="the last leaf's first state"),
]
"""The type of a plug-in's parameter that names a probability, as NODE=STATE. It follows a rename.

>>> class Parameters(hra.AnalysisParameters):
...     target: hra.Target = ""
"""
AnyTarget = Annotated[
    Target, Ask(help="NODE=STATE, a failure event's id, or total for the PSA's.", metavar="TARGET")
]
# An empty list means all, as None does.
SomeNodes = Annotated[tuple[NodeName, ...] | None, BeforeValidator(lambda value: value or None)]
Smoothing = Annotated[
    Mode, Ask("Mode", "smooth uses all findings; filter, for each slice, those up to it.")
]
# In YAML an empty value is empty text.
Span = Annotated[tuple[Number, ...] | None, BeforeValidator(lambda value: value or None)]
Vary = Annotated[
    dict[str, Span],
    Ask(
        "Inputs",
        "As sa.best=0.001:0.05; a name alone is halved and doubled. See hra inputs.",
        metavar="INPUT[=LOW:HIGH]",
        separator=";",
        suggest=lambda at: at.network.inputs.names(),
        typed=list[str],
        read=_read_vary,
        write=_vary_texts,
    ),
]
_POLICY_HELP = (
    "How a diagram's decisions are made. saved falls back on best; "
    "limited is the best found with limited memory; uniform leaves them to chance."
)
AssumedPolicy = Annotated[Assumption, Ask("Policy", _POLICY_HELP)]


class NetworkParameters(Record):
    """What every analysis takes."""

    # A command uses one analysis, and should not wait for the others.
    model_config = ConfigDict(defer_build=True)

    slices: Annotated[int | None, Ask("Slices", "How many slices.", empty="the model's")] = None
    policy: AssumedPolicy = "saved"

    def keywords(self, **renamed: str) -> dict[str, Any]:
        """For a query of the network, which assumes the policy already."""
        return {renamed.get(name, name): value for name, value in self if name != "policy"}


class AnalysisParameters(NetworkParameters):
    """The base of an analysis's parameters. `evidence` is in any form that `infer` takes.

    >>> class Parameters(hra.AnalysisParameters):
    ...     factor: float = 2.0
    >>> Parameters(evidence={"training": "poor"}).factor
    2.0
    """

    evidence: Annotated[
        Any, Ask("Evidence", "The findings.", flag="-e", typed=list[str], write=finding_texts)
    ] = ()


class Answer(Protocol):
    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints, a plan writes and a study records."""


class Analysis(ABC):
    """A question to a network, registered under its `name` in the entry-point group hra.analyses.

    The docstring of its module is the help of its command.

    >>> class Size(hra.Analysis):
    ...     name, title = "size", "The size of a network"
    ...     def run(self, network, parameters, progress):
    ...         return network.cost(parameters.evidence)
    ...     def blocks(self, result, top=None):
    ...         yield hra.Paragraph(f"It {result}")
    ...     def rows(self, result):
    ...         yield {"bytes": result.bytes}
    >>> cost = Size().run(network, Size.Parameters(), None)
    """

    name: ClassVar[str]
    title: ClassVar[str]
    Parameters: ClassVar[type[NetworkParameters]] = AnalysisParameters
    # What follows the name in the example of its command's help.
    example: ClassVar[str] = "plant.hra"
    # If set, its command has --top, and shows this many rows without it.
    top: ClassVar[int | None] = None
    # False for one that the Analysis tab shows already.
    in_menu: ClassVar[bool] = True
    # True for one whose target can only be a failure event, and so has no default.
    target_is_event: ClassVar[bool] = False

    @abstractmethod
    def run(self, network: Any, parameters: Any, progress: Progress | None) -> Answer:
        """`network` is a `hra.Network`, which already assumes the policy of the parameters."""

    def run_signed(self, number: Any, parameters: Any, progress: Progress | None) -> Answer:
        """`number` is a `hra.SignedTarget`, which has the evidence of the parameters already."""
        raise HraError(
            f"{self.name} cannot take an HEP or the total as its target. Give it NODE=STATE."
        )

    @property
    def takes_signed(self) -> bool:
        return type(self).run_signed is not Analysis.run_signed

    @abstractmethod
    def blocks(self, result: Any, top: int | None = None) -> Iterable[Block]:
        """What the command, the workbench and the report show. `top` limits a ranking's rows."""

    @abstractmethod
    def rows(self, result: Any) -> Iterable[Row]:
        """The tidy table that a plan writes as NAME.csv."""

    def further_rows(self, result: Any) -> Mapping[str, Iterable[Row]]:
        """Further tables, which a plan writes as NAME.KEY.csv."""
        return {}


class QueryAnalysis(Analysis):
    """Its `query` takes the network, and then the parameters as keywords."""

    query: ClassVar[Callable[..., Answer]]
    # What the query calls the parameter `nodes`.
    nodes_as: ClassVar[str] = "nodes"

    def run(self, network: Any, parameters: Any, progress: Progress | None) -> Answer:
        keywords = parameters.keywords(nodes=self.nodes_as)
        return type(self).query(network, **keywords, progress=progress)


ANALYSES = Registry("hra.analyses", "analysis", Analysis)
