"""The parameters that several analyses share, and how each is typed and written back."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, ConfigDict

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.records import Record
from hra.model.query import Assumption
from hra.model.spec import Number
from networks.query import Mode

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


# A parameter of these two types follows when its node or state is renamed.
NodeName = Annotated[str, _NAMES_A_NODE]
Target = Annotated[
    NodeName,
    Ask("Target", "The probability to study, as NODE=STATE.", metavar="NODE=STATE"),
    Ask(empty="the last leaf's first state"),
]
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


class NetworkParameters(Record):
    """What every analysis takes."""

    # A command uses one analysis, and should not wait for the others.
    model_config = ConfigDict(defer_build=True)

    slices: Annotated[int | None, Ask("Slices", "How many slices.", empty="the model's")] = None
    policy: Annotated[Assumption, Ask("Policy", _POLICY_HELP)] = "saved"

    def keywords(self, **renamed: str) -> dict[str, Any]:
        """For a query of the network, which assumes the policy already."""
        return {renamed.get(name, name): value for name, value in self if name != "policy"}


class AnalysisParameters(NetworkParameters):
    """The base of an analysis's parameters. `evidence` is in any form that `infer` takes."""

    evidence: Annotated[
        Any, Ask("Evidence", "The findings.", flag="-e", typed=list[str], write=finding_texts)
    ] = ()
