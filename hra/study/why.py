"""Why this number? From an HEP down to the judgments and the quotations."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from event_reports.consensus import CONSENSUS
from hra.blocks.wording import probability
from hra.failures.assessment import Estimate
from hra.failures.blocks import dependence_text, multiplier_text, part_text, value_change_text
from hra.failures.events import METHOD_NAMES, FailureEvent, Method
from hra.failures.fields import level_text
from hra.failures.imported import worksheet_was_changed
from hra.methods.cited import Cited
from hra.methods.inference import NetworkResult, NetworkUse
from hra.methods.spar_h.multipliers import FACTORS
from hra.methods.spar_h.worksheet import Worksheet
from hra.methods.steps import Recovery, Step
from hra.methods.timeline import TIMES
from hra.model.amendments import given_text
from hra.model.spec import TableSpec
from hra.network.blocks import basis_text, recipe_text
from hra.network.network import Network
from hra.study.study import Study
from hra.weights.scale import ratio_text

_QUOTATIONS = 5
# The rated factors that speak of each of SPAR-H's, in either taxonomy.
_RATED_AS = {
    "time": ("available_time",),
    "experience": ("experience", "training"),
    "ergonomics": ("ergonomics", "interface"),
    "work_processes": ("work_processes", "organization", "teamwork"),
}


@dataclass(frozen=True)
class Why:
    """One statement, and those that it rests on. `report` is the id of a quotation's report."""

    text: str
    because: tuple["Why", ...] = ()
    report: str | None = None
    judgment: str | None = None

    def lines(self, depth: int = 0) -> Iterator[tuple[int, str]]:
        yield depth, self.text
        for each in self.because:
            yield from each.lines(depth + 1)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"because": [each.to_dict() for each in self.because]}


def why(study: Study, id_: str) -> Why:
    with study.snapshot():
        found = study.failures.get(id_)
        walker, event = _Walker(study, found.event), found.event
        methods = sorted(found.estimates.items(), key=lambda pair: pair[0] != event.method)
        parts = (walker.estimate(method, estimate) for method, estimate in methods)
        remarks = [Why(note) for note in found.notes]
        if found.unused:
            remarks.append(Why("Not used", tuple(Why(str(each)) for each in found.unused)))
        return Why(f"{id_}: HEP {probability(found.hep)}", (*parts, *remarks))


def _cited(what: str, cited: Cited) -> str:
    median = f", the mean of the median {cited.hep:g}" * bool(cited.median_factor)
    return f"{what}: {probability(cited.mean)}{median}. Source: {cited.source or 'none given'}"


def _recovery(recovery: Recovery) -> Why:
    what = f"{recovery.description} fails too ({recovery.dependence} dependence)"
    if recovery.dependence == "zero":
        return Why(_cited(what, recovery))
    return Why(f"{what}: {probability(recovery.failing)}", (Why(_cited("Alone", recovery)),))


def _step(step: Step) -> Why:
    if not step.recoveries:
        return Why(_cited(step.description, step))
    parts = (Why(_cited(step.description, step)), *map(_recovery, step.recoveries))
    return Why(f"{step.description}, and is not recovered: {probability(step.unrecovered)}", parts)


class _Walker:
    def __init__(self, study: Study, event: FailureEvent) -> None:
        self.study, self.event = study, event
        raters = sorted(study.ratings.raters(), key=lambda rater: rater != CONSENSUS)
        self.ratings = [
            rating
            for rater in (raters[:1] if CONSENSUS in raters else raters)
            for rating in study.ratings.by_event(rater).values()
        ]
        self.linked = set(event.reports)

    def estimate(self, method: Method, estimate: Estimate) -> Why:
        event, (first, *later) = self.event, estimate.stages
        if event.network and estimate.network:
            parts = list(self.network(event.network, estimate.network))
        elif event.spar_h and method == "spar_h":
            parts = list(self.worksheet(event.spar_h))
        elif event.value and method == "value":
            parts = [Why(_cited("Cited", event.value) + value_change_text(event))]
        else:
            parts = [_step(step) for step in event.steps]
        steps = []
        for stage in later:
            basis: tuple[Why, ...] = ()
            if event.dependence and stage.kind == "dependence":
                basis = (Why(dependence_text(event.dependence)),)
            elif event.timeline and stage.kind == "time":
                times = ((title, getattr(event.timeline, key)) for key, title in TIMES.items())
                basis = tuple(
                    Why(f"{title}: {t.minutes:g} minutes. Source: {t.source}") for title, t in times
                )
            steps.append(Why(f"{stage.what}: {probability(stage.hep)}", basis))
        role = "of record" if method == event.method else "for comparison"
        own = Why(f"{first.what}: {probability(first.hep)}", tuple(parts))
        title = f"{METHOD_NAMES[method]}, {role}: {probability(estimate.hep)}"
        return Why(title[0].upper() + title[1:], (own, *steps) if steps else own.because)

    def worksheet(self, sheet: Worksheet) -> Iterator[Why]:
        for name, result in sheet.results().items():
            factors = (
                Why(
                    f"{title}: {level_text(rated)}, {multiplier_text(result.multipliers[factor])}",
                    (
                        Why(f"Reason: {rated.reason or 'none given'}"),
                        *self.quotations(*_RATED_AS.get(factor, (factor,))),
                    ),
                )
                for factor, title in FACTORS.items()
                if not (rated := sheet.parts[name].of(factor)).is_nominal
            )
            yield Why(part_text(name, sheet.parts[name], result), tuple(factors))
        if sheet.origin:
            changed = ", and changed since" if worksheet_was_changed(self.event) else ""
            yield Why(f"Imported from {sheet.origin}{changed}")

    def network(self, use: NetworkUse, found: NetworkResult) -> Iterator[Why]:
        network = self.study.networks.get(use.network)
        if band := found.band:
            yield Why(
                f"It is {band.how}; at the stated inputs {probability(found.point)}",
                tuple(Why(f"{name} varies") for name in band.varied),
            )
        terms = (
            Why(f"{state}: {probability(p)} × P(fail) {use.fails[state]:g}")
            for state, p in found.beliefs.items()
        )
        yield Why(
            f"Summed over the states of {use.instance}",
            (*terms, Why(f"Source of P(fail): {use.source}")),
        )
        shown: set[str] = set()
        yield self.node(network, use.node, found, shown)
        for name in (each for each in found.factors if each not in shown):
            yield self.node(network, name, found, shown)

    def node(self, network: Network, name: str, found: NetworkResult, shown: set[str]) -> Why:
        """Each node is followed once, where it is nearest to the event."""
        node = network.nodes[name]
        parents = [
            p for p in dict.fromkeys([*node.parents, *node.previous]) if p not in {name, *shown}
        ]
        shown |= {name, *parents}
        tables = (self.table(network, table) for table in network.spec.tables(name))
        above = (self.node(network, parent, found, shown) for parent in parents if len(shown) < 300)
        state = f"set to {found.factors[name]}" if found.factors.get(name) else "no finding"
        return Why(f"Node {name}: {state}", (*tables, *self.quotations(name), *above))

    def table(self, network: Network, table: TableSpec) -> Why:
        recipe = table.recipe
        parts = [Why(f"Basis: {basis_text(recipe)}")]
        parts += [
            Why(f"Overridden for {given_text(e.given)}: {e.reason}") for e in recipe.overrides
        ]
        judgment = (
            network.judgment_of(table) if recipe.weighted and recipe.weighted.judgment else None
        )
        weights = (
            network.weights(table.node, table.which == "transition") if recipe.weighted else {}
        )
        for parent, weight in weights.items():
            groups = {parent}
            for group, members in reversed(judgment.levels.items()) if judgment else ():
                groups |= {group} if groups & {*members} else set()
            answers = (
                Why(
                    f"{each.expert}: {p.a} over {p.b} is {ratio_text(p.value)}"
                    + f". {p.comment}" * bool(p.comment),
                    judgment=judgment.name,
                )
                for each in (judgment.panel if judgment else ())
                for p in each.pairs
                if groups & {p.a, p.b} and judgment and {(p.a, p.b), (p.b, p.a)} & {*judgment.pairs}
            )
            parts.append(Why(f"Weight of {parent}: {weight:.4f}", tuple(answers)))
        return Why(f"Table {table.name}: {recipe_text(table)}", tuple(parts))

    def quotations(self, *factors: str) -> list[Why]:
        """Those of the event's own reports first, and then the most adverse."""
        marks = [
            (r, f, m) for r in self.ratings for f in factors if (m := r.marks.get(f)) and m.quote
        ]
        marks.sort(
            key=lambda each: (
                each[0].report not in self.linked,
                not each[2].is_adverse,
                str(each[2].grade),
            )
        )
        quoted = tuple(
            Why(
                f"{r.report}{' (linked)' * (r.report in self.linked)}, {f} {m.grade}: “{m.quote}”",
                report=r.report,
            )
            for r, f, m in marks[:_QUOTATIONS]
        )
        return [
            Why(f"What the reports say ({len(quoted)} of {len(marks):,} quotations)", quoted)
        ] * bool(marks)
