"""The parameters that the analyses of an experiment share, as they are asked for."""

from typing import Annotated, Literal

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.numbers import number_in
from hra.base.parameters import Ask

# The fields of a design that a check of predictions has no use for.
NOT_FOR_A_CHECK = ("columns", "skip_columns", "groups", "baseline", "normalise", "unit")

TablePath = Annotated[TableLike, Ask("Table", "A table, or a workbook whose sheets are joined.")]
Sheets = Annotated[
    str | None, Ask("Sheets", "Only these sheets.", flag="--sheet", metavar="A,B", empty="all")
]
Person = Annotated[
    str | None, Ask("Participant", "The participants.", metavar="COL", empty="by its heading")
]
Ids = Annotated[
    Literal["exact", "loose"] | None,
    Ask("Ids", "Whether P4 and p04 are two people (exact) or one.", empty="one, or it asks"),
]
KeepLabels = Annotated[bool, Ask(help="The groups' labels are no people's names: keep them.")]


def two_numbers(text: str, example: str) -> tuple[float, float]:
    if len(parts := text.replace("x", ",").replace("×", ",").split(",")) != 2:
        raise HraError(f"{text} is not two numbers. Write them as {example}.")
    return number_in(parts[0]), number_in(parts[1])
