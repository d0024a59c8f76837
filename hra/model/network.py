"""A network as the analyst states it: its structure, its tables and its edits."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Self, get_args

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices
from hra.base.validation import validated
from hra.model import edit_parameters as asked
from hra.model import editing
from hra.model.amendments import check_override, given_text
from hra.model.editing import Notes
from hra.model.findings import Evidence, Finding, Names
from hra.model.marginals import Fitting, UnfitError, open_marginals, typed_marginal
from hra.model.query import Assumption, Query, memory_budget, under_policy, with_policy
from hra.model.recipe_types.weighing import weights_of
from hra.model.recipes import build_table, order_caution, wide_table
from hra.model.renaming import Renaming
from hra.model.scenarios import ATTACHED, Attachments, Scenario
from hra.model.spec import (
    PREVIOUS,
    Learned,
    Marginal,
    NetworkSpec,
    NodeSpec,
    Override,
    Recipe,
    SavedCase,
    TableSpec,
    Transition,
)
from hra.model.telling_cases import defining_rows, rows_at
from hra.weights.judgment import Judgment
from networks.engine.execute import Progress
from networks.inference import Engine, without_collection
from networks.model import (
    MAX_TABLE_ENTRIES,
    Array,
    Instance,
    Model,
    Node,
    TableKey,
    TableName,
    check_slices,
    check_structure,
    with_axes,
)
from networks.wide import WideTable

_ENGINES_KEPT = 8


class StatedNetwork:
    """Never changes: an edit returns a new network.

    It may be unfinished (see `needs_input`), and then answers no query. `revision` is that of
    the study's document which it came from, and `edits` say what was done to it since.
    `notes` say what was left out of the file that it was read from, or lost in those edits.
    `attached` are the recordings that its study has for it.
    """

    attached: Attachments | None = None
    _assumption: Assumption = "saved"
    _gigabytes: float | None = None
    # Cautions that only its study knows of.
    from_study: tuple[str, ...] = ()

    def __init__(
        self,
        spec: NetworkSpec | Mapping[str, Any],
        judgments: Mapping[str, Judgment] | None = None,
        revision: str | None = None,
    ) -> None:
        self.spec = validated(NetworkSpec, spec)
        self.judgments = dict(judgments or {})
        self.revision = revision
        self.edits: tuple[str, ...] = ()
        self.notes: tuple[str, ...] = ()
        self.renamings: tuple[Renaming, ...] = ()
        check_structure(self.spec.nodes)
        self.is_dynamic = any(node.dynamic for node in self.nodes.values())
        self._labels = {name: node.label for name, node in self.nodes.items() if node.label}
        self.is_diagram = any(node.kind != "chance" for node in self.nodes.values())
        if self.is_dynamic and self.spec.slices is None:
            raise HraError(
                "The network has dynamic nodes but no length. Add slices, as in slices: 10."
            )
        self._engines: dict[object, tuple[Engine, str | None]] = {}
        self._tables: dict[TableKey, Array] = {}
        self._wide: dict[TableKey, WideTable] = {}
        self.needs_input: dict[str, str] = {}
        for table in self.spec.tables():
            key = table.node, table.which
            try:
                if wide := wide_table(table, self.judgments):
                    self._wide[key], self._tables[key] = wide, wide.numbers
                else:
                    self._tables[key] = build_table(table, self.judgments)
            except NeedsInputError as error:
                self.needs_input[table.name] = str(error)
        self.needs_input |= open_marginals(self.spec)
        self._made = dict(self._tables)
        self._is_fitted = not self.needs_input and any(n.marginal for n in self.nodes.values())
        if self._is_fitted:
            try:
                self._tables |= self.fitting.stated()
            except UnfitError as error:
                self.needs_input[error.node] = str(error)

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def nodes(self) -> dict[str, NodeSpec]:
        return self.spec.nodes

    @property
    def slices(self) -> int:
        return (self.spec.slices or 1) if self.is_dynamic else 1

    def __repr__(self) -> str:
        return f"<Network {self.name!r}: {len(self.nodes)} nodes, {self.slices} slice(s)>"

    @property
    def cautions(self) -> tuple[str, ...]:
        """What a reader of any result should know."""
        first, last = self._cautions_of_tables
        if self.spec.from_reports and (
            self.edits or not any(table.recipe.reported for table in self.spec.tables())
        ):
            first += ("Its tables follow the reports only once it is whole, and in its study.",)
        return (*first, *self.from_study, *last)

    @cached_property
    def _cautions_of_tables(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Each query from Python asks for them: on their sources, and on their order."""
        tables = list(self.spec.tables())
        count = sum(table.recipe.is_illustrative for table in tables)
        first = [f"{count} table(s) hold illustrative numbers."] if count else []
        if count := sum(table.recipe.is_simulated for table in tables):
            first.append(f"{count} table(s) come from simulated runs.")
        return tuple(first), tuple(filter(None, map(order_caution, tables)))

    def content_hash(self) -> str:
        """SHA-256 of the network as stated, and of its judgments, reports and recordings."""
        used = {table.recipe.judgment for table in self.spec.tables()}
        answers = [
            self.judgments[name].fingerprint for name in sorted(self.judgments) if name in used
        ]
        answers += [t.recipe.learnt.fingerprint for t in self.spec.tables() if t.recipe.learnt]
        stated = self.spec.model_dump_json(exclude_defaults=True)
        recorded = self.attached.fingerprint if self.attached else ""
        return hashlib.sha256("".join([stated, *answers, recorded]).encode()).hexdigest()

    def table_spec(self, node: str, transition: bool = False) -> TableSpec:
        editing.require_node(self.spec, node)
        initial, *later = self.spec.tables(node)
        if transition and not later:
            raise HraError(
                f"{node} has no transition. First add an arc such as {node}@-1 → {node}."
            )
        return later[0] if transition else initial

    def table(self, node: str, transition: bool = False) -> Array:
        """The numbers that a recipe gives, with the axes (parents, previous, node)."""
        table = self.table_spec(node, transition)
        values = self.values_of(table)
        return build_table(table, self.judgments) if isinstance(values, WideTable) else values

    def values_of(self, table: TableSpec) -> Array | WideTable:
        """As `table`, but one over very many parents is not built."""
        if table.name in self.needs_input:
            raise NeedsInputError(self.needs_input[table.name])
        key = table.node, table.which
        return self._wide.get(key) or self._tables[key].copy()

    def entries_to_compare(self, table: TableSpec) -> Array:
        """As `table`, but of one that is past the limit only rows that show any change."""
        values = self.values_of(table)
        if isinstance(values, WideTable) and table.entries > MAX_TABLE_ENTRIES:
            return rows_at(values, defining_rows(table, values))
        return self.table(table.node, table.is_transition)

    def in_full(self) -> Self:
        """With every table built that is within the limit, for work that needs single entries."""
        built: dict[TableKey, Array] = {}
        for name in dict.fromkeys(name for name, _ in self._wide):
            tables = [t for t in self.spec.tables(name) if (name, t.which) in self._wide]
            if all(table.entries <= MAX_TABLE_ENTRIES for table in tables):
                built |= {(name, t.which): build_table(t, self.judgments) for t in tables}
        if not built:
            return self
        network = copy(self)
        network._tables, network._made = self._tables | built, self._made | built
        network._wide = {key: wide for key, wide in self._wide.items() if key not in built}
        network._engines = {}
        for derived in ("model", "fitting", "engine"):
            vars(network).pop(derived, None)
        return network

    def weights(self, node: str, transition: bool = False) -> dict[str, float]:
        return weights_of(self.table_spec(node, transition), self.judgments)

    def judgment_of(self, table: TableSpec) -> Judgment:
        """The one that the table takes its weights from, on the table's own parents."""
        return replace(self.judgments[table.recipe.judgment or ""], items=tuple(table.given))

    def require_complete(self) -> None:
        if not any(node.states for node in self.nodes.values()):
            raise NeedsInputError("The network has no nodes with states. Add some.")
        if self.needs_input:
            first, *others = self.needs_input.values()
            raise NeedsInputError(
                first + (f" {len(others)} more table(s) need input." if others else "")
            )

    def describe(self, node: str) -> dict[str, Any]:
        """The node as the YAML form states it, and the numbers of the tables that are built."""
        stated = editing.require_node(self.spec, node).model_dump()
        tables = {
            which: values.tolist()
            for (name, which), values in self._tables.items()
            if name == node and (name, which) not in self._wide
        }
        return stated | {"tables": tables}

    def consequences(self, before: "StatedNetwork") -> list[str]:
        """What its edits could not keep, and what needs input because of them."""
        waiting = (
            text for name, text in self.needs_input.items() if name not in before.needs_input
        )
        return [*(self.notes if self.edits else ()), *waiting]

    def _edited(
        self, edit: str, spec: NetworkSpec, lost: Notes = (), renaming: Renaming | None = None
    ) -> Self:
        judgments = self.judgments
        if renaming and renaming.old != renaming.new:
            judgments = {name: renaming.of_judgment(made) for name, made in judgments.items()}
        network = type(self)(spec, judgments, self.revision)
        network.edits, network.attached = (*self.edits, edit), self.attached
        network.notes = (*self.notes, *lost) if self.edits else lost
        network.renamings = (*self.renamings, renaming) if renaming else self.renamings
        return network

    def add_node(
        self,
        name: asked.NewName,
        states: asked.States = (),
        timing: asked.NodeTiming = "static",
        label: Annotated[str, asked.LABEL] = "",
        kind: asked.KindOfNode = "chance",
        parents: asked.Parents = (),
    ) -> Self:
        spec = editing.add_node(self.spec, name, states, timing, label, kind)
        for parent in parents:
            spec = editing.add_arc(spec, parent, name)[0]
        below = f" below {', '.join(parents)}" if parents else ""
        return self._edited(f"Add the {'node' if kind == 'chance' else kind} {name}{below}", spec)

    def annotate(
        self,
        name: asked.NodeName,
        label: Annotated[str | None, asked.LABEL] = None,
        comment: asked.Comment = None,
    ) -> Self:
        changes = {k: v for k, v in (("label", label), ("comment", comment)) if v is not None}
        node = editing.require_node(self.spec, name).model_copy(update=changes)
        return self._edited(f"Annotate {name}", self.spec.with_node(name, node))

    def with_case(
        self,
        name: str,
        evidence: Evidence | None,
        description: str = "",
        recordings: Sequence[str] | None = None,
    ) -> Self:
        """Saves findings and `recordings` as a scenario. None for the findings removes it.

        One that is saved again keeps its description and its recordings, unless they are given,
        and the reason of each finding that stays as it was.
        """
        cases = dict(self.spec.cases)
        if evidence is None:
            self._saved(name)
            del cases[name]
        elif not name.strip():
            raise HraError("The case has no name. Give one.")
        else:
            old = cases.get(name, SavedCase(evidence={}))
            findings = self.findings(evidence)
            stated = self.names().stated(findings)
            kept = {
                n: why for n, why in old.reasons.items() if stated.get(n) == old.evidence.get(n)
            }
            cases[name] = SavedCase(
                evidence=stated,
                description=description or old.description,
                category=old.category,
                reasons=kept | _reasons_by_node(findings),
                recordings=old.recordings
                if recordings is None
                else self.known_recordings(recordings),
            )
        edit = f"{'Remove' if evidence is None else 'Save'} the case {name}"
        return self._edited(edit, self.spec.model_copy(update={"cases": cases}))

    def with_recording(self, scenario: str, name: str) -> Self:
        """A scenario of a new name is made."""
        case = self.spec.cases.get(scenario, SavedCase(evidence={}))
        held = case.model_copy(
            update={"recordings": self.known_recordings([*case.recordings, name])}
        )
        spec = self.spec.model_copy(update={"cases": self.spec.cases | {scenario: held}})
        return self._edited(f"Add the recording {name} to the case {scenario}", spec)

    def remove_node(self, name: asked.NodeName) -> Self:
        return self._edited(f"Remove the node {name}", *editing.remove_node(self.spec, name))

    def rename_node(self, old: asked.NodeName, new: asked.OtherName) -> Self:
        if any(new in judgment.setup.groups for judgment in self.judgments.values()):
            raise HraError(f"{new} is the name of a group in a judgment. Choose another.")
        states = editing.require_node(self.spec, old).states
        renaming = Renaming(old, new, was=states, now=states)
        reshaped = editing.rename_node(self.spec, renaming)
        return self._edited(f"Rename {old} to {new}", *reshaped, renaming)

    def set_states(
        self, node: asked.NodeName, states: asked.States, renamed: asked.Renamed = None
    ) -> Self:
        """States are matched by name, or as `renamed` maps old to new. Without that, a new name in
        an old one's place is the same state."""
        renaming = editing.state_renaming(self.spec, node, states, renamed)
        edit = f"Set the states of {node} to {', '.join(states)}"
        return self._edited(edit, *editing.set_states(self.spec, renaming), renaming)

    def set_timing(self, node: asked.NodeName, timing: asked.NodeTiming) -> Self:
        return self._edited(f"Make {node} {timing}", editing.set_timing(self.spec, node, timing))

    def add_arc(self, parent: asked.Parent, child: asked.Child) -> Self:
        """`stress@-1` is stress in the slice before."""
        reshaped = editing.add_arc(self.spec, parent, child)
        return self._edited(f"Add the arc {parent} → {child}", *reshaped)

    def remove_arc(self, parent: asked.Parent, child: asked.Child) -> Self:
        reshaped = editing.remove_arc(self.spec, parent, child)
        return self._edited(f"Remove the arc {parent} → {child}", *reshaped)

    def set_recipe(
        self, node: str, recipe: Recipe | Mapping[str, Any], transition: bool = False
    ) -> Self:
        """`recipe` is as in the YAML form, such as {"r_index": {"weights": {...}, "r": 2}}.

        Without weights it takes those of the judgment that is named after the table, if made.
        """
        table, checked = self.table_spec(node, transition), validated(Recipe, recipe, node)
        is_bare = checked.weighted and not (checked.weighted.weights or checked.weighted.judgment)
        if is_bare and table.name in self.judgments:
            checked = checked.with_weighted(judgment=table.name)
        before, after = table.recipe.weighted, checked.weighted
        if before and before.panel and after and not (after.judgment or after.panel):
            checked = checked.with_weighted(panel=before.panel)
        if not checked.uncertainty:
            checked = checked.with_spreads(table.recipe.uncertainty)
        kept = {
            key: getattr(table.recipe, key)
            for key in ("learned", "overrides", "marginal")
            if not getattr(checked, key)
        }
        if transition:
            validated(Transition, {"marginal": checked.marginal}, table.name)
        spec = self.spec.with_recipe(node, table.which, checked.model_copy(update=kept))
        edit = f"Set the recipe of {table.name} to {checked.method or 'none'}"
        source = table.recipe.source
        lost = f"{table.name} no longer names its source, “{source}”. Give that of its new numbers."
        return self._edited(edit, spec, (lost,) if source and not checked.source else ())

    def _amended(self, table: TableSpec, edit: str, **changes: object) -> Self:
        return self._edited(edit, self.spec.with_table(table.amended(**changes)))

    def override(
        self,
        node: str,
        given: Mapping[str, str],
        row: Sequence[float | str] | None,
        reason: str = "",
        transition: bool = False,
    ) -> Self:
        """Fixes the rows in which the parents have these states, whatever the recipe gives.

        None takes that override away.
        """
        table = self.table_spec(node, transition or any(p.endswith(PREVIOUS) for p in given))
        kept = [old for old in table.recipe.overrides if old.given != dict(given)]
        where = f"{table.name} given {given_text(given)}"
        if row is None:
            if len(kept) == len(table.recipe.overrides):
                raise HraError(f"There is no override of {where}.")
            return self._amended(table, f"Take away the override of {where}", overrides=tuple(kept))
        if not reason.strip():
            raise HraError("An override needs its reason. Give one.")
        new = validated(Override, {"given": given, "row": row, "reason": reason}, table.name)
        check_override(table, new)
        return self._amended(table, f"Override {where}", overrides=(*kept, new))

    def with_learned(self, node: str, learned: Learned | None, transition: bool = False) -> Self:
        """None takes all data out of the table."""
        table = self.table_spec(node, transition)
        if learned:
            edit = f"Update {table.name} from {learned.counts[-1].source}"
            return self._amended(table, edit, learned=learned)
        if not table.recipe.learned:
            raise HraError(f"{table.name} holds no data.")
        return self._amended(table, f"Forget the data of {table.name}", learned=None)

    def set_marginal(
        self,
        node: str,
        shares: Mapping[str, float | str] | None,
        source: str = "",
        slice: int | None = None,
    ) -> Self:
        """Fits the node's tables so that these states have these probabilities with no findings,
        at that slice if it is dynamic. None takes the marginal away."""
        table = self.table_spec(node)
        if shares is None:
            if table.marginal is None:
                raise HraError(f"{node} has no marginal.")
            return self._amended(table, f"Take away the marginal of {node}", marginal=None)
        return self.with_marginals({node: typed_marginal(self.spec, node, shares, source, slice)})

    def with_marginals(self, marginals: Mapping[str, Marginal]) -> Self:
        spec = self.spec
        for node, marginal in marginals.items():
            spec = spec.with_table(self.table_spec(node).amended(marginal=marginal))
        fits = "; ".join(f"{node} to {marginal}" for node, marginal in marginals.items())
        edited = self._edited(f"Fit {fits}", spec)
        if edited._is_fitted:
            edited.require_complete()
        return edited

    def set_uncertainty(
        self, node: str, spreads: Mapping[str, Any], transition: bool = False
    ) -> Self:
        """As in the YAML form, such as {"best": {"error_factor": 10}}. None removes one."""
        table = self.table_spec(node, transition)
        merged = {**table.recipe.uncertainty, **spreads}
        left = {key: spread for key, spread in merged.items() if spread not in (None, "none")}
        stated = validated(Recipe, {"uncertainty": left}, table.name).uncertainty
        listed = "; ".join(f"{key}: {spread}" for key, spread in stated.items()) or "none"
        edit = f"Set the uncertainty of {table.name} to {listed}"
        return self._amended(table, edit, uncertainty=stated)

    def set_slices(self, slices: asked.Slices, minutes: asked.Minutes = None) -> Self:
        """`minutes` is the length of one."""
        timed = validated(NetworkSpec, {"nodes": {}, "slice_minutes": minutes}).slice_minutes
        length = f" of {timed:g} minutes" if timed else ""
        timed = timed or self.spec.slice_minutes
        spec = self.spec.model_copy(update={"slices": check_slices(slices), "slice_minutes": timed})
        return self._edited(f"Set the slices to {slices}{length}", spec)

    @cached_property
    def model(self) -> Model:
        self.require_complete()
        return self._model_of(self._tables)

    @cached_property
    def fitting(self) -> Fitting:
        """What keeps the stated marginals, and the persistent transitions, when tables vary."""
        is_as_made = not (self._is_fitted or self.needs_input)
        return Fitting(self.spec, self.model if is_as_made else self._model_of(self._made))

    @without_collection()
    def _model_of(self, tables: Mapping[TableKey, Array]) -> Model:
        nodes = []
        for name, node in self.nodes.items():
            parents, previous = with_axes(self.nodes, node)
            table, later = tables[name, "initial"], tables.get((name, "transition"))
            wide = {w: self._wide[name, w] for w in get_args(TableName) if (name, w) in self._wide}
            timing, kind = node.timing, node.kind
            nodes.append(
                Node(name, node.states, table, parents, timing, previous, later, kind, wide)
            )
        return Model(nodes, self.slices)

    @property
    def recordings(self) -> tuple[str, ...]:
        """The names of those that are attached."""
        return tuple(self.attached.names) if self.attached else ()

    def known_recordings(self, recordings: Iterable[str]) -> tuple[str, ...]:
        for name in (names := tuple(dict.fromkeys(recordings))):
            if name not in self.recordings:
                others = choices(name, self.recordings) if self.recordings else "Attach it first."
                raise HraError(f"No recording {name} is attached to {self.name}. {others}")
        return names

    def _saved(self, name: str) -> SavedCase:
        if name not in self.spec.cases:
            known = choices(name, self.spec.cases) if self.spec.cases else "It has none."
            raise HraError(f"{self.name} has no saved case {name}. {known}")
        return self.spec.cases[name]

    def scenario(
        self,
        name: str | None = None,
        evidence: Evidence | None = None,
        recordings: Iterable[str] | None = None,
        slices: int | None = None,
    ) -> Scenario:
        """The saved one, if named, with further `evidence`. `recordings` stand in for its own.

        `attached` names all the recordings.
        """
        saved = SavedCase(evidence={})
        if name == ATTACHED and name not in self.spec.cases:
            name, saved = "", SavedCase(evidence={}, recordings=self.recordings)
        elif name:
            saved = self._saved(name)
        values = saved.evidence.items()
        own = (
            self.findings({n: v}, slices)[0].because(saved.reasons.get(n, "")) for n, v in values
        )
        typed = (*own, *self.findings(evidence, slices))
        names = self.known_recordings(saved.recordings if recordings is None else recordings)
        held = self.attached.among(self, names, typed) if self.attached and names else ()
        return Scenario(name or "", typed, tuple(held))

    def recordings_for(self, scenario: str | None) -> tuple[str, ...]:
        """Those that bear on it: all, unless it has its own, and then also those of no scenario."""
        cases = self.spec.cases
        if not (scenario in cases and (own := cases[scenario].recordings)):
            return self.recordings
        placed = {name for case in cases.values() for name in case.recordings}
        return (*own, *(name for name in self.recordings if name not in placed))

    def case(self, name: str, crew: str | None = None) -> tuple[Finding, ...]:
        """The findings of a saved scenario and of its recordings, to give as evidence."""
        return self.scenario(name).of_crew(crew).findings

    def assuming(self, policy: Assumption) -> Self:
        """How a diagram's decisions are made in every query but `decide`.

        `saved` takes the network's own policy where it has one, and else the best.
        """
        if policy not in get_args(Assumption):
            raise HraError(f"There is no policy {policy}. {choices(policy, get_args(Assumption))}")
        network = copy(self)
        network._assumption = policy
        return network

    def with_memory(self, gigabytes: float) -> Self:
        """With this memory budget, in place of HRA_MEMORY_GB or else 1 GB."""
        memory_budget(gigabytes)
        network = copy(self)
        network._gigabytes, network._engines = gigabytes, {}
        vars(network).pop("engine", None)
        return network

    @property
    def settings(self) -> tuple[Assumption, int]:
        """What its answers rest on besides its content: the policy, and the bytes of memory."""
        return self._assumption, memory_budget(self._gigabytes).bytes

    @cached_property
    def engine(self) -> Engine:
        return Engine(self.model, memory_budget(self._gigabytes))

    @cached_property
    def states(self) -> dict[str, tuple[str, ...]]:
        return {name: node.states for name, node in self.model.nodes.items()}

    def names(self, slices: int | None = None) -> Names:
        count = self.model.slices if slices is None else check_slices(slices)
        return Names(self.model, count, self._labels)

    def findings(self, evidence: Evidence | None, slices: int | None = None) -> tuple[Finding, ...]:
        """The evidence, checked against the nodes and their states."""
        return self.names(slices).findings(evidence)

    def engine_forcing(self, forced: Mapping[Instance, int]) -> Engine:
        return Engine(self.model.forcing(forced), self.engine.budget)

    @contextmanager
    def query(
        self, evidence: Evidence | None, slices: int | None, progress: Progress | None = None
    ) -> Iterator[Query]:
        """The checked evidence, and an engine in which every decision has its policy."""
        names = self.names(slices)
        findings = names.findings(evidence)
        observed, forced = names.separate(findings)
        engine, policy = self.engine, None
        if forced or self.model.decisions:
            key = (names.slices, self._assumption, frozenset(forced.items()))
            if (settled := self._engines.get(key)) is None:
                settled = with_policy(
                    self.engine_forcing(forced), names.slices, self._assumption, progress
                )
                if len(self._engines) >= _ENGINES_KEPT:
                    self._engines.clear()
                self._engines[key] = settled
            engine, policy = settled
            if observed and policy and "best" in policy:
                policy += ", chosen before the findings were known"
        with under_policy(policy):
            yield Query(names, findings, observed, engine, policy)


def _reasons_by_node(findings: Iterable[Finding]) -> dict[str, str]:
    """Findings on one node are saved as one, with all their reasons."""
    reasons: dict[str, dict[str, None]] = {}
    for finding in findings:
        if finding.reason:
            reasons.setdefault(finding.node, {})[finding.reason] = None
    return {node: "; ".join(texts) for node, texts in reasons.items()}
