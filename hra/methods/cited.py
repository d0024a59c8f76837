"""A figure that is cited from elsewhere."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.blocks.document import Block, Paragraph
from hra.blocks.wording import probability, scientific
from hra.methods.dependence_levels import Level
from hra.methods.derivation import Basis, Derivation, lognormal_mean
from hra.methods.protocol import Context, Method
from hra.methods.spelling import ErrorFactor, Probability, Spelling

_MEDIAN = "Its error factor, to turn it into a mean."
_FINAL = "Whether it holds the time and dependence already."
_HELD_LEVEL = "The level that a final figure holds. The event's own takes its place."
_HELD_TIME = "The probability of running out of time that a final figure holds."


class Cited(Record):
    """With `median_factor` it is a median, with that error factor."""

    hep: Annotated[Probability, Ask("HEP", "A mean, such as 3e-3.", flag="value")]
    source: Annotated[str, Ask("Source", "Where the figure comes from.")] = ""
    median_factor: Annotated[ErrorFactor | None, Ask("If a median: EF", _MEDIAN)] = None

    @property
    def mean(self) -> float:
        return lognormal_mean(self.hep, self.median_factor or 1)

    def derivation(self, label: str, field: str) -> Derivation:
        basis = Basis(source=self.source, field=field)
        if not self.median_factor:
            return Derivation(label, self.hep, basis=basis)
        parts = (
            Derivation("Median", self.hep, shown=f"{self.hep:g}"),
            Derivation("Error factor", self.median_factor, shown=f"{self.median_factor:g}"),
        )
        shown = f"{probability(self.mean)}, the mean of the median {self.hep:g}"
        return Derivation(label, rule="lognormal mean", basis=basis, parts=parts, shown=shown)


class CitedValue(Cited):
    """A `final` one holds a dependence and a probability of running out of time already.

    Those are the event's own, unless the `held` ones say otherwise.
    """

    final: Annotated[bool, Ask("Is final", _FINAL)] = False
    held_dependence: Annotated[
        Level | None, Ask("It holds", _HELD_LEVEL, flag="final_dependence")
    ] = optional()
    held_time: Annotated[
        Probability | None, Ask("  and of time", _HELD_TIME, flag="final_time")
    ] = optional()


def source_text(cited: Derivation) -> str:
    source = cited.basis.source or "none given"
    if cited.rule != "lognormal mean":
        return source
    median, error_factor = cited.parts
    return f"{source} (median {median.shown}, error factor {error_factor.shown})"


class CitedMethod(Method[CitedValue]):
    name = "value"
    title = "cited value"
    reference = "Each event names its source."
    Worksheet = CitedValue
    spelling = Spelling(CitedValue, title)

    def quantify(self, sheet: CitedValue, context: Context) -> Derivation:
        cited = sheet.derivation("Cited", "source")
        if imported := context.as_imported.get("value"):
            source = f"{sheet.source}, which has {imported}; the figure was changed here"
            cited = replace(cited, basis=replace(cited.basis, source=source))
        return Derivation("By the cited value", rule="sum", parts=[cited])

    def blocks(self, id_: str, sheet: CitedValue, derivation: Derivation) -> Iterator[Block]:
        (cited,) = derivation.parts
        source = source_text(cited).rstrip(".")
        yield Paragraph(f"Cited value {scientific(cited.value)}. Source: {source}.")

    def error_factor(self, sheet: CitedValue) -> float | None:
        return sheet.median_factor
