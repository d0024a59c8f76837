"""The kinds of number that a worksheet holds."""

from typing import Annotated

from pydantic import Field

from hra.model.spec import Number

Probability = Annotated[Number, Field(ge=0, le=1)]
ErrorFactor = Annotated[Number, Field(ge=1, le=1e6)]
