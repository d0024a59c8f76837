"""A figure that is cited from elsewhere."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.blocks.document import Block, Paragraph
from hra.blocks.wording import probability, scientific
from hra.methods.dependence_levels import Level
from hra.methods.derivation import Basis, Derivation, Spread, lognormal_mean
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
        return cited_figure(label, self.hep, self.median_factor, bool(self.median_factor), basis)


def cited_figure(
    label: str, hep: float, error_factor: float | None, is_median: bool, basis: Basis
) -> Derivation:
    spread = Spread(error_factor) if error_factor else None
    if not (is_median and error_factor):
        return Derivation(label, hep, basis=basis, spread=spread)
    parts = (
        Derivation("Median", hep, shown=f"{hep:g}"),
        Derivation("Error factor", error_factor, shown=f"{error_factor:g}"),
    )
    shown = f"{probability(lognormal_mean(hep, error_factor))}, the mean of the median {hep:g}"
    return Derivation(label, None, "lognormal mean", basis, parts, shown=shown, spread=spread)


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
        factor = cited.spread and cited.spread.error_factor
        return f"{source} (error factor {factor:g})" if factor else source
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
        return Derivation("By the cited value", rule="sum", parts=[cited], spread=cited.spread)

    def blocks(self, id_: str, sheet: CitedValue, derivation: Derivation) -> Iterator[Block]:
        (cited,) = derivation.parts
        source = source_text(cited).rstrip(".")
        yield Paragraph(f"Cited value {scientific(cited.value)}. Source: {source}.")
