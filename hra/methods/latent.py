"""An error in a test, in maintenance or in a calibration, which lies hidden until a demand."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from hra.base.parameters import Ask
from hra.base.records import Record, optional
from hra.blocks.document import Block, Table
from hra.blocks.wording import scientific
from hra.methods.cited import source_text
from hra.methods.dependence_levels import Level
from hra.methods.derivation import CERTAINTY, Basis, Derivation, with_level
from hra.methods.factors import Path
from hra.methods.protocol import Context, Lookup, Method, Unused
from hra.methods.spelling import NoItems
from hra.methods.steps import Recovery, Task, library_offers, recovery_row, with_spread
from hra.model.spec import Number

Days = Annotated[Number, Field(gt=0, le=1e6)]
_EVERY = Ask("Done every", "The days between two performances of the activity.")
_TESTED = Ask("Tested every", "The days between two tests that would show the error.")
_TEST = Ask("Test misses it", "The probability that the periodic test misses the error.")
_TRAINS = Ask("Trains", "How many the error is common to.")
_BETWEEN = Ask("Dependence", "Of each further train on the one before.")


class Latent(Record):
    error: Annotated[Task, Ask("The error")]
    checks: Annotated[tuple[Recovery, ...], NoItems, Ask("Check", "Straight after the work.")] = ()
    every: Annotated[Days | None, _EVERY] = optional()
    tested_every: Annotated[Days | None, _TESTED] = optional()
    test: Annotated[Task | None, _TEST] = optional()
    trains: Annotated[int, Field(ge=1, le=100), _TRAINS] = 1
    dependence: Annotated[Level, _BETWEEN] = "complete"
    dependence_reason: Annotated[str, Ask("  why", "Needed unless it is complete.")] = ""
    activity: Annotated[str, Ask("Activity", "The one in the study's list, if any.")] = ""

    @model_validator(mode="after")
    def _has_its_intervals(self) -> Self:
        if self.test and not (self.every and self.tested_every):
            raise ValueError("a test takes credit only with both intervals: every and tested_every")
        return self


class LatentMethod(Method[Latent]):
    """An error before an initiator counts if every check after the work misses it. A periodic test
    ends it, unless the test misses it, and then it stays until the work is next done. An error
    that is common to several trains takes THERP's dependence for each further one, and its checks
    and its test count once."""

    name = "latent"
    title = "latent error"
    reference = "Each figure names its source. Dependence is as in NUREG/CR-1278."
    Worksheet = Latent

    def quantify(self, sheet: Latent, context: Context) -> Derivation:
        error = sheet.error.alone(context.study)
        parts = [error, *(check.after(context.study) for check in sheet.checks)]
        if sheet.trains > 1:
            parts.append(_in_further_trains(sheet, error))
        elif sheet.dependence != "complete":
            reason = "the error is in one train"
            context.unused.append(Unused("The trains' dependence", ("latent_dependence",), reason))
        if sheet.test:
            parts.append(_until_found(sheet, sheet.test.alone(context.study)))
        elif sheet.every or sheet.tested_every:
            reason = "a test takes no credit without the probability that it misses the error"
            fields = ("latent_every", "latent_tested_every")
            context.unused.append(Unused("The intervals", fields, reason))
        tree = Derivation("By the latent error", rule="product", parts=parts)
        if sheet.trains == 1 and not sheet.test:
            return with_spread(tree, context)
        if any(node.spread for _, node in tree.walk()) and context.is_of_record:
            context.notes.append("Its figures' error factors do not give its distribution.")
        return tree

    def blocks(self, id_: str, sheet: Latent, derivation: Derivation) -> Iterator[Block]:
        error, *others = derivation.parts
        rows = [(error.label, source_text(error), scientific(error.value))]
        for part in others:
            if part.rule == "dependence":
                label, source, figure, _ = recovery_row(part)
                rows.append((label.replace("recovery", "check", 1), source, figure))
                continue
            basis = f"{sheet.dependence.capitalize()} dependence. {sheet.dependence_reason}"
            if part.rule == "union":
                missed = part.parts[1]
                basis = (
                    f"Done every {sheet.every:g} days, and tested every {sheet.tested_every:g}. "
                    f"{missed.label}: {missed.figure:.3g}. {source_text(missed)}"
                )
            rows.append((f"– {part.label}", basis.strip(), scientific(part.value)))
        rows.append(("Product", "", scientific(derivation.value)))
        caption = f"{id_}: latent error" + (f", of {sheet.activity}" if sheet.activity else "")
        yield Table(caption, ("Item", "Basis", "Gives"), rows, labels=2)

    def offers(self, path: Path, document: Any, study: Lookup) -> Mapping[str, str]:
        return library_offers(path, study)


def all_of(count: int) -> str:
    return "both" if count == 2 else f"all {count}"


def _in_further_trains(sheet: Latent, error: Derivation) -> Derivation:
    again = with_level(
        f"In a further train ({sheet.dependence} dependence)", error, sheet.dependence
    )
    reason = sheet.dependence_reason or (None if sheet.dependence == "complete" else "")
    return Derivation(
        f"It is made in {all_of(sheet.trains)} trains",
        rule="power",
        basis=Basis(reason, field="latent_dependence_reason"),
        parts=[again, Derivation("Further trains", sheet.trains - 1, shown=f"{sheet.trains - 1}")],
    )


def _until_found(sheet: Latent, missed: Derivation) -> Derivation:
    """A test that misses it once is taken to miss it every time."""
    days = [
        Derivation(label, interval, shown=f"{interval:g} days")
        for label, interval in (("Tested every", sheet.tested_every), ("Done every", sheet.every))
    ]
    ratio = Derivation("The ratio of the intervals", rule="quotient", parts=days)
    untested = Derivation("It has not yet been tested", rule="least", parts=[ratio, CERTAINTY])
    return Derivation("It is still there at a demand", rule="union", parts=[untested, missed])
