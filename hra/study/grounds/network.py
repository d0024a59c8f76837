"""Under an HEP from a network: its nodes, their tables' leading entries, and its recordings."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from hra.blocks.wording import probability
from hra.methods.inference import NetworkResult
from hra.methods.leanings import Entry, leading_entries
from hra.model.amendments import given_text
from hra.model.recipe_types.protocol import Term
from hra.model.recipes import RECIPE_TYPES
from hra.model.spec import TableSpec
from hra.network.blocks import basis_text, recipe_text
from hra.network.network import Network
from hra.network.tracing import trace_entry
from hra.study.grounds.recordings import recording_grounds
from hra.study.grounds.reports import ReportGrounds
from hra.study.grounds.statement import Why
from hra.weights.judgment import Judgment
from hra.weights.scale import ratio_text

_MOST_NODES, _ENTRIES_OF_A_TABLE = 300, 3


class NetworkGrounds:
    """Each node is followed once, where it is nearest to the event, and the weightiest first."""

    def __init__(
        self, network: Network, answer: NetworkResult, reports: ReportGrounds, linked: Sequence[str]
    ) -> None:
        self._network, self._answer = network, answer
        self._reports, self._linked = reports, linked
        self._entries = leading_entries(network, answer, _ENTRIES_OF_A_TABLE)
        self._shown: set[str] = set()
        names, due = network.names(), answer.slice
        at = network.slices - 1 if due is None else due
        self._instances = {
            name: f"{name}@{at}" if network.nodes[name].dynamic else name
            for name in answer.factors
            if name in names.model.nodes
        } | {instance.node: str(instance) for instance in answer.nodes}
        wanted = list(self._instances.values())
        crews = answer.of_record.crews.values()
        self._beliefs = [network.infer(crew.findings, wanted).marginals for crew in crews]

    def grounds(self) -> Iterator[Why]:
        answer = self._answer
        yield from (recording_grounds(self._network, answer, r) for r in answer.scenario.counted)
        names = (*(instance.node for instance in answer.nodes), *answer.factors)
        yield from (self._node(name) for name in names if name not in self._shown)

    def _node(self, name: str) -> Why:
        node, shown = self._network.nodes[name], self._shown
        shown.add(name)
        parents = [p for p in dict.fromkeys([*node.parents, *node.previous]) if p not in shown]
        shown.update(parents)
        grounds = [] if node.learnt else [*self._reports.quotations((name,), self._linked)]
        grounds += map(self._table, self._network.spec.tables(name))
        for parent in sorted(parents, key=self._rise, reverse=True):
            if len(shown) < _MOST_NODES:
                grounds.append(self._node(parent))
        finding = self._answer.factors.get(name)
        state = f"evidence {finding}" if finding else "no finding"
        return Why(f"Node {name}: {state}{self._belief_text(name)}", tuple(grounds))

    def _rise(self, node: str) -> float:
        tables = (self._entries.get((node, which), ()) for which in ("initial", "transition"))
        return sum(entry.rise for entries in tables for entry in entries)

    def _belief_text(self, name: str) -> str:
        if (instance := self._instances.get(name)) is None:
            return ""
        beliefs = [of_crew[instance] for of_crew in self._beliefs]
        shares = (f"{s} {probability(fmean(belief[s] for belief in beliefs))}" for s in beliefs[0])
        return f". {instance} is {', '.join(shares)}"

    def _table(self, table: TableSpec) -> Why:
        recipe = table.recipe
        grounds = [Why(f"Basis: {basis_text(recipe)}")]
        for override in recipe.overrides:
            grounds.append(Why(f"Overridden for {given_text(override.given)}: {override.reason}"))
        entries = self._entries.get((table.node, table.which), [])
        grounds += (self._entry(table, entry, entry is entries[0]) for entry in entries)
        if not entries:
            grounds += self._weights(table, {}, "")
        if table.which in self._network.model.nodes[table.node].wide and not recipe.weighted:
            # It has no entries to lead to, so its stated numbers stand for them.
            type_ = RECIPE_TYPES[recipe.method]
            typed = type_.write(table, None).items()
            grounds += (Why(f"{type_.fields[key].label}: {text}") for key, text in typed if text)
        return Why(f"Table {table.name}: {recipe_text(table)}", tuple(grounds))

    def _entry(self, table: TableSpec, entry: Entry, leads: bool) -> Why:
        """All entries of a table have the same answers behind them, so only the first has those."""
        # A parent of one state may have no axis in the table.
        given = {parent: states[0] for parent, states in table.given.items()} | entry.given
        trace = trace_entry(self._network, table.node, entry.state, given, table.is_transition)
        grounds = [*self._reports.behind(self._network.name, entry, self._linked)]
        grounds += map(Why, trace.steps)
        terms = {term.parent: term for term in trace.terms}
        if table.recipe.weighted:
            grounds += self._weights(table, terms, trace.meaning, leads)
        else:
            grounds += (Why(f"{t.parent}{_term_text(t, trace.meaning)}") for t in trace.terms)
        text = f"{entry_text(entry)} = {probability(entry.value)}; {lean_text(entry)}"
        return Why(text, tuple(grounds), value=entry.value)

    def _weights(
        self, table: TableSpec, terms: Mapping[str, Term], meaning: str, with_answers: bool = True
    ) -> Iterator[Why]:
        recipe, network = table.recipe, self._network
        judgment = network.judgment_of(table) if recipe.judgment else None
        weights = network.weights(table.node, table.is_transition) if recipe.weighted else {}
        for parent, weight in weights.items():
            answers = tuple(_answers(judgment, parent)) if judgment and with_answers else ()
            term = f"; it{_term_text(terms[parent], meaning)}" if parent in terms else ""
            yield Why(f"Weight of {parent}: {weight:.4f}{term}", answers, value=weight)


def entry_text(entry: Entry) -> str:
    condition = f" | {given_text(entry.given)}" if entry.given else ""
    return f"P({entry.node}={entry.state}{condition})"


def lean_text(entry: Entry) -> str:
    return f"1% more moves the network's figure by {entry.elasticity:+.2g}%"


def _term_text(term: Term, meaning: str) -> str:
    return f" is {term.state} here ({meaning}: {term.value:.4g})"


def _answers(judgment: Judgment, item: str) -> Iterator[Why]:
    """Those on the item, and on the groups that it is in."""
    names = {item}
    for group, members in reversed(judgment.levels.items()):
        if names.intersection(members):
            names.add(group)
    asked = set(map(frozenset, judgment.pairs))
    for answers in judgment.panel:
        for pair in answers.pairs:
            if names & {pair.a, pair.b} and {pair.a, pair.b} in asked:
                text = f"{answers.expert}: {pair.a} over {pair.b} is {ratio_text(pair.value)}"
                text = ". ".join(filter(None, [text, pair.comment]))
                yield Why(text, judgment=judgment.name, value=pair.value)
