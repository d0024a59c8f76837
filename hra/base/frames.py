"""pandas's DataFrame, named and recognised without loading pandas."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pandas import DataFrame as DataFrame
    from typing_extensions import TypeIs
else:

    class DataFrame:
        """It stands for pandas's in signatures, which a command reads for its help."""


def is_frame(value: object) -> "TypeIs[DataFrame]":
    return "pandas" in sys.modules and isinstance(value, sys.modules["pandas"].DataFrame)
