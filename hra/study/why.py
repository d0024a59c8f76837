"""Why this number? An HEP's derivation, followed down to the judgments and the quotations."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from event_reports.consensus import CONSENSUS
from hra.blocks.wording import probability
from hra.failures.assessment import Estimate
from hra.failures.events import FailureEvent
from hra.methods.derivation import Basis, Derivation
from hra.methods.inference import NetworkResult
from hra.methods.registry import method_title
from hra.model.amendments import given_text
from hra.model.spec import TableSpec
from hra.network.blocks import basis_text, recipe_text
from hra.network.network import Network
from hra.study.study import Study
from hra.weights.judgment import Judgment
from hra.weights.scale import ratio_text

_QUOTATIONS = 5
_MOST_NODES = 300


@dataclass(frozen=True)
class Why:
    """One statement, and those that it rests on. `report` is the id of a quotation's report, and
    `value` the number that it states, if any."""

    text: str
    because: tuple["Why", ...] = ()
    report: str | None = None
    judgment: str | None = None
    value: float | None = None

    def lines(self, depth: int = 0) -> Iterator[tuple[int, str]]:
        yield depth, self.text
        for ground in self.because:
            yield from ground.lines(depth + 1)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"because": [ground.to_dict() for ground in self.because]}


def why(study: Study, id_: str) -> Why:
    with study.snapshot():
        assessment = study.failures.get(id_)
        hep, event, estimates = assessment.hep, assessment.event, assessment.estimates
        telling = _Telling(study, event)
        grounds = [
            telling.estimate(name, estimates[name]) for name in event.record_first(estimates)
        ]
        grounds += map(Why, assessment.notes)
        if unused := assessment.unused:
            grounds.append(Why("Not used", tuple(Why(str(fields)) for fields in unused)))
        return Why(f"{id_}: HEP {probability(hep)}", tuple(grounds), value=hep)


class _Telling:
    def __init__(self, study: Study, event: FailureEvent) -> None:
        self._study, self._event = study, event
        raters = list(study.ratings.raters())
        self._ratings = [
            rating
            for rater in ([CONSENSUS] if CONSENSUS in raters else raters)
            for rating in study.ratings.by_event(rater).values()
        ]

    def estimate(self, name: str, estimate: Estimate) -> Why:
        """Its stages stand side by side, in their order."""
        first, *later = estimate.stages
        stages = [self._node(first, first.parts), *(self._node(s, s.parts[1:]) for s in later)]
        role = "of record" if name == self._event.method else "for comparison"
        title = f"{method_title(name)}, {role}: {probability(estimate.hep)}"
        grounds = tuple(stages) if later or first.basis != Basis() else stages[0].because
        return Why(title[0].upper() + title[1:], grounds, value=estimate.hep)

    def _node(self, node: Derivation, parts: Iterable[Derivation]) -> Why:
        text, basis, grounds = str(node), node.basis, []
        if basis.source is not None:
            text += f". Source: {basis.source or 'none given'}"
        if basis.reason is not None:
            grounds.append(Why(f"Reason: {basis.reason or 'none given'}"))
        grounds += self._quotations(basis.rated)
        for part in parts:
            grounds.append(self._node(part, part.parts))
            if answer := part.basis.inference:
                network = self._study.networks.get(answer.use.network)
                grounds += (self._node(n, n.parts) for n in _network_grounds(network, answer))
        return Why(text, tuple(grounds), judgment=basis.judgment, value=node.value)

    def _quotations(self, factors: tuple[str, ...]) -> Iterator[Why]:
        """Those of the event's own reports first, and then the most adverse."""
        linked = self._event.reports
        marks = [
            (rating.report, factor, mark)
            for rating in (self._ratings if factors else ())
            for factor in factors
            if (mark := rating.marks.get(factor)) and mark.quote
        ]
        marks.sort(key=lambda m: (m[0] not in linked, not m[2].is_adverse, str(m[2].grade)))
        quoted = []
        for report, factor, mark in marks[:_QUOTATIONS]:
            name = f"{report} (linked)" if report in linked else report
            quoted.append(Why(f"{name}, {factor} {mark.grade}: “{mark.quote}”", report=report))
        if quoted:
            counts = f"{len(quoted)} of {len(marks):,} quotations"
            yield Why(f"What the reports say ({counts})", tuple(quoted))


def _network_grounds(network: Network, answer: NetworkResult) -> Iterator[Derivation]:
    """Each node is followed once, where it is nearest to the event."""
    shown: set[str] = set()

    def followed(name: str) -> Derivation:
        node = network.nodes[name]
        shown.add(name)
        parents = [p for p in dict.fromkeys([*node.parents, *node.previous]) if p not in shown]
        shown.update(parents)
        tables = [_table(network, table) for table in network.spec.tables(name)]
        above = [followed(parent) for parent in parents if len(shown) < _MOST_NODES]
        state = f"set to {answer.factors[name]}" if answer.factors.get(name) else "no finding"
        basis = Basis(rated=(name,))
        return Derivation(f"Node {name}", basis=basis, parts=[*tables, *above], shown=state)

    yield followed(answer.use.node)
    yield from (followed(name) for name in answer.factors if name not in shown)


def _table(network: Network, table: TableSpec) -> Derivation:
    recipe = table.recipe
    parts = [Derivation("Basis", shown=basis_text(recipe))]
    for override in recipe.overrides:
        parts.append(Derivation(f"Overridden for {given_text(override.given)}: {override.reason}"))
    judgment = network.judgment_of(table) if recipe.judgment else None
    weights = network.weights(table.node, table.is_transition) if recipe.weighted else {}
    for parent, weight in weights.items():
        answers = list(_comparisons(judgment, parent)) if judgment else []
        parts.append(
            Derivation(f"Weight of {parent}", weight, parts=answers, shown=f"{weight:.4f}")
        )
    return Derivation(f"Table {table.name}", parts=parts, shown=recipe_text(table))


def _comparisons(judgment: Judgment, item: str) -> Iterator[Derivation]:
    """Those of the item, and of the groups that it is in."""
    names = {item}
    for group, members in reversed(judgment.levels.items()):
        if names.intersection(members):
            names.add(group)
    asked = set(map(frozenset, judgment.pairs))
    for answers in judgment.panel:
        for pair in answers.pairs:
            if names & {pair.a, pair.b} and {pair.a, pair.b} in asked:
                text = f"{pair.a} over {pair.b} is {ratio_text(pair.value)}"
                text = ". ".join(filter(None, [text, pair.comment]))
                yield Derivation(
                    answers.expert, pair.value, None, Basis(judgment=judgment.name), shown=text
                )
