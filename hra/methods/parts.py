"""An event in parts, each by another of its methods."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, model_validator

from hra.base.names import fold
from hra.base.parameters import Ask
from hra.base.records import Record
from hra.base.typed_lists import split_pairs
from hra.blocks.document import Block, Table
from hra.blocks.wording import scientific
from hra.methods.derivation import Basis, Derivation, Spread
from hra.methods.protocol import Context, Method
from hra.methods.spelling import Spelling, as_text
from hra.methods.spread import propagated
from hra.methods.updating import usual_alpha

_EXAMPLE = "diagnosis=network; execution=steps"
_PARTS = Ask(
    "Parts",
    f"Each part and its method, as {_EXAMPLE}.",
    flag="parts_by",
    read=lambda text: split_pairs(text, _EXAMPLE),
    write=as_text,
)


class Parts(Record):
    by: Annotated[dict[str, str], Field(min_length=2), _PARTS]
    reason: Annotated[str, Ask("Reason", "Why the parts cover the event, and do not overlap.")] = ""

    @model_validator(mode="after")
    def _has_each_method_once(self) -> Self:
        if len({fold(method) for method in self.by.values()}) < len(self.by):
            raise ValueError("two parts have one method, whose worksheet would count twice")
        return self


class PartsMethod(Method[Parts]):
    """An event in parts fails if any part does. The parts' figures are added, up to 1."""

    name = "parts"
    title = "sum of parts"
    reference = "Each part names its method."
    Worksheet = Parts
    spelling = Spelling(Parts, title, prefix=name)

    def rests_on(self, sheet: Parts) -> Iterable[str]:
        return sheet.by.values()

    def quantify(self, sheet: Parts, context: Context) -> Derivation:
        figures = {part: context.other(method) for part, method in sheet.by.items()}
        parts = [
            Derivation(
                part, rule="sum", parts=[figure], choice=sheet.by[part], spread=figure.spread
            )
            for part, figure in figures.items()
        ]
        basis = Basis(sheet.reason, field="parts_reason")
        total = Derivation("By the sum of parts", rule="sum", basis=basis, parts=parts)
        if not any(part.spread for part in parts):
            return total
        # A part with no spread of its own has the one that it would have as an HEP.
        spread = [replace(p, spread=p.spread or Spread(alpha=usual_alpha(p.figure))) for p in parts]
        return replace(total, spread=propagated(replace(total, parts=spread)))

    def blocks(self, id_: str, sheet: Parts, derivation: Derivation) -> Iterator[Block]:
        rows = [(p.label, p.parts[0].label, scientific(p.value)) for p in derivation.parts]
        rows.append(("Sum", sheet.reason, scientific(derivation.value)))
        yield Table(f"{id_}: its parts", ("Part", "Basis", "Figure"), rows, labels=2)
