"""The plant's own counts of failures, which update a prior."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.parameters import Ask
from hra.base.records import Record
from hra.blocks.document import Block, Table
from hra.blocks.wording import scientific
from hra.methods.derivation import Basis, Derivation, Spread, capped
from hra.methods.factors import Path
from hra.methods.protocol import Context, Lookup, Method, Unused
from hra.methods.second_hand import TableValue
from hra.methods.updating import updated_moments


class Fit(NamedTuple):
    """A beta for the spread between SACADA's contexts, by beta-binomial maximum likelihood."""

    failures: int
    opportunities: int
    alpha: float
    beta: float


# From the US NRC's release of April 2019.
SACADA = {
    "sacada alarm": Fit(13, 2099, 0.12737, 17.118),
    "sacada indicator": Fit(17, 2198, 0.30992, 35.395),
    "sacada understanding": Fit(28, 2613, 0.13489, 10.379),
    "sacada decision": Fit(32, 6019, 0.65393, 120.61),
    "sacada action": Fit(59, 5167, 0.32508, 21.563),
}
_OBJECTIVES = (
    "SACADA grades single training objectives, not whole failure events. "
    "An event that holds several objectives is likelier to fail than its prior says."
)
_PRIOR_MEAN = "The prior's mean"
_PRIOR = Ask("Prior", "Another method of this event, or one of SACADA's.", suggest=list(SACADA))
Count = Annotated[int, Field(ge=0, le=10**9)]


def _prior_named(text: str) -> str:
    known = {fold(name): name for name in SACADA}
    if fold(text).startswith("sacada") and fold(text) not in known:
        raise ValueError(f"SACADA has no such prior. Choose from: {listing(SACADA)}")
    return known.get(fold(text), text.strip())


class Counts(Record):
    prior: Annotated[str, AfterValidator(_prior_named), _PRIOR]
    failures: Annotated[Count, Ask("Failures", "How often a crew failed.")]
    opportunities: Annotated[Count, Ask("Opportunities", "How often a crew was tried.")]
    source: Annotated[str, Ask("Source", "The drills or the records that were counted.")] = ""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.failures > self.opportunities:
            raise ValueError(
                f"it has {self.failures:,} failures in {self.opportunities:,} opportunities. "
                "There cannot be more failures than opportunities"
            )
        return self


class CountsMethod(Method[Counts]):
    """Counts update a prior by Bayes's rule: a beta's mean becomes (α + failures) / (α + β +
    opportunities), and a lognormal is updated by integration. The HEP's distribution is a beta."""

    name = "counts"
    title = "counts"
    reference = (
        "US NRC (April 2019). SACADA: crews' results in simulators, graded by the plants' "
        "instructors. Used at second hand, for the priors that are named after it."
    )
    Worksheet = Counts

    @cached_property
    def table_values(self) -> dict[str, TableValue]:
        values = {}
        for name, fit in SACADA.items():
            table = f"{_title(name)}: fitted to {fit.failures} of {fit.opportunities:,}"
            for shape in ("alpha", "beta"):
                key = f"{name.replace(' ', '/')}/{shape}"
                values[key] = TableValue(key, getattr(fit, shape), table, 1e-6, 1e9)
        return values

    def rests_on(self, sheet: Counts) -> Iterable[str]:
        return () if sheet.prior in SACADA else (sheet.prior,)

    def quantify(self, sheet: Counts, context: Context) -> Derivation:
        basis = Basis(source=sheet.source, field="counts_source")
        failures = Derivation("Failures", sheet.failures, basis=basis, shown=f"{sheet.failures:,}")
        tried = Derivation("Opportunities", sheet.opportunities, shown=f"{sheet.opportunities:,}")
        if sheet.prior in SACADA:
            return _of_beta(*self._from_sacada(sheet.prior, context), failures, tried)
        from elicitation.distributions import needs_beta

        other = context.other(sheet.prior)
        prior = Derivation(_PRIOR_MEAN, rule="scaled", parts=[other, Derivation("Times", 1)])
        if (mean := capped(other).figure) in (0, 1):
            raise HraError(
                f"Its prior, by {sheet.prior}, is {mean:g}, and no counts can move that."
            )
        factor = context.error_factor or (other.spread and other.spread.error_factor)
        if factor == 1:
            raise HraError("An error factor of 1 makes its prior certain, so no counts move it.")
        if factor and not needs_beta(mean, factor):
            return _of_lognormal(prior, factor, failures, tried)
        if context.error_factor:
            reason = "over 1% of that lognormal would lie above 1, so the prior is the usual beta"
            context.unused.append(Unused("The error factor", ("error_factor",), reason))
        alpha = Derivation("The non-informative prior's α", rule="usual alpha", parts=[prior])
        weight = Derivation("The prior's α + β", rule="quotient", parts=[alpha, prior])
        return _of_beta(alpha, weight, failures, tried)

    def _from_sacada(self, name: str, context: Context) -> tuple[Derivation, Derivation]:
        context.notes.append(_OBJECTIVES)
        if context.error_factor:
            reason = "the counts and their prior give the distribution"
            context.unused.append(Unused("The error factor", ("error_factor",), reason))
        alpha, beta = (
            context.cited(label, self.table_values[f"{name.replace(' ', '/')}/{shape}"])
            for label, shape in (("The prior's α", "alpha"), ("The prior's β", "beta"))
        )
        return alpha, Derivation("The prior's α + β", rule="sum", parts=[alpha, beta])

    def blocks(self, id_: str, sheet: Counts, derivation: Derivation) -> Iterator[Block]:
        if derivation.rule == "updated":
            mean, shape = (
                derivation.parts[0].figure,
                f"lognormal, error factor {derivation.parts[1].shown}",
            )
        else:
            alpha, weight = (total.parts[0].figure for total in derivation.parts)
            mean, shape = alpha / weight, f"beta, α {alpha:.4g} and β {weight - alpha:.4g}"
        means = (node for _, node in derivation.walk() if node.label == _PRIOR_MEAN)
        title = next((node.parts[0].label for node in means), _title(sheet.prior))
        seen = scientific(sheet.failures / sheet.opportunities) if sheet.opportunities else ""
        rows = [
            ("Prior", f"{title}: {shape}", scientific(mean)),
            ("Counts", f"{sheet.failures:,} of {sheet.opportunities:,}. {sheet.source}", seen),
            ("Updated", "", scientific(derivation.value)),
        ]
        yield Table(f"{id_}: counts", ("Item", "Basis", "Mean"), rows, labels=2)

    def offers(self, path: Path, document: Any, study: Lookup) -> Mapping[str, str]:
        fits = SACADA.items() if path == ("prior",) else ()
        return {name: f"mean {fit.alpha / (fit.alpha + fit.beta):.2g}" for name, fit in fits}


def _title(prior: str) -> str:
    return prior.replace("sacada", "SACADA,")


def _of_beta(
    alpha: Derivation, weight: Derivation, failures: Derivation, tried: Derivation
) -> Derivation:
    above = Derivation("α + failures", rule="sum", parts=[alpha, failures])
    below = Derivation("α + β + opportunities", rule="sum", parts=[weight, tried])
    spread = Spread(alpha=above.figure)
    return Derivation("By the counts", rule="quotient", parts=[above, below], spread=spread)


def _of_lognormal(
    prior: Derivation, factor: float, failures: Derivation, tried: Derivation
) -> Derivation:
    parts = [prior, Derivation("Its error factor", factor, shown=f"{factor:.4g}"), failures, tried]
    mean, variance = updated_moments(*(part.figure for part in parts))
    updated = Derivation("By the counts", mean, "updated", parts=parts)
    alpha = mean * (mean * (1 - mean) / variance - 1) if variance else None
    return replace(updated, spread=Spread(alpha=alpha) if alpha else None)
