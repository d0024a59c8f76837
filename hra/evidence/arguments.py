"""The parameters that applying, attaching and watching share, as they are asked for."""

from collections.abc import Mapping
from typing import Annotated

from hra.base.files import PathLike, TableLike
from hra.base.parameters import Ask
from hra.evidence.generated import Map
from hra.evidence.registry import Maker

_MAKER_HELP = "A name, or a fitted generator's file."
_MAP_HELP = "As high=poor. Like names need none."
_INPUTS_HELP = "The node that an input is, NODE reversed, or none. Like names need none."
_SETTINGS_HELP = "A setting, as hra evidence list shows them."

NamedMaker = Annotated[Maker, Ask(help=_MAKER_HELP, metavar="GENERATOR|FITTED", typed=str)]
_DATA = Ask("Data", "A table, a recording, or a folder of them.")
DataPath = Annotated[TableLike, _DATA]
GrowingPath = Annotated[PathLike, _DATA]
NodeName = Annotated[str, Ask("Node", "The node that it speaks of.", flag="--node")]
ClassStates = Annotated[
    Map,
    Ask("Class=state", _MAP_HELP, flag="--map", metavar="CLASS=STATE", separator=";", typed=list),
]
InputNodes = Annotated[
    Mapping[str, str] | None, Ask("Input=node", _INPUTS_HELP, flag="--input", metavar="COLUMN=NODE")
]
GivenSettings = Annotated[
    Mapping[str, object] | None, Ask("Settings", _SETTINGS_HELP, flag="--set", metavar="NAME=VALUE")
]
Synthetic = Annotated[bool, Ask("Synthetic", "The data is made up, and is marked so.")]
