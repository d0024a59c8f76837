"""Takes a PSA's basic events, cut sets and rules into a study, and keeps the analyst's work."""

from collections.abc import Mapping

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import listing
from hra.base.records import Source
from hra.failures.events import FailureEvent
from hra.failures.imported import remembering
from hra.failures.kinds import COMBINATION, FAILURE_SETTINGS, SCREENING
from hra.failures.psa_lines import Conditions, is_same_figure
from hra.failures.register import Register
from hra.psa import figures
from hra.psa.carried import Carried, Placing
from hra.psa.cut_set_table import CutSetTable, misfits
from hra.psa.initiators import require_initiators, with_known_initiators
from hra.psa.kinds import (
    BASIC_EVENTS,
    CUT_SETS,
    DESCRIPTIONS,
    SUBSTITUTIONS,
    BasicEvents,
    CutSets,
    Descriptions,
    Substitutions,
    psa_names,
    rename_in_psa,
    respell,
    stored_descriptions,
)
from hra.psa.mard_rules import RuleFile
from hra.psa.matrix import CONSTANTS
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store

_HELD = {"timeline": "held_time", "dependence": "held_dependence"}


class ModelImport:
    """It adds to what was `read`, and to the `notes`."""

    def __init__(
        self,
        store: Store,
        change: Change,
        register: Register,
        replace: bool,
        read: list[str],
        notes: list[str],
    ) -> None:
        self._store, self._change, self._register = store, change, register
        self._replace, self._read, self._notes = replace, read, notes
        basic, ids = store.get(BASIC_EVENTS, THE_ONE), register.ids()
        renamed = basic.renamed.items() if basic else ()
        # The PSA's own name of each event that was renamed here, with its id.
        self.renamed = {was: id_ for id_, was in renamed if id_ in ids and was not in ids}
        self._had_cut_sets = store.hash(CUT_SETS, THE_ONE) is not None
        self._cut_sets: CutSets | None = None
        self._table: CutSetTable | None = None
        self._carried: tuple[Carried, Source] | None = None
        self._taken: set[str] = set()

    @property
    def is_new_edition(self) -> bool:
        """Whether it brings cut sets in place of the study's."""
        return self._had_cut_sets and "set of cut sets" in self._taken

    @property
    def is_touched(self) -> bool:
        return bool(self._taken)

    @property
    def conditions(self) -> Conditions:
        self._cut_sets = self._cut_sets or self._store.get(CUT_SETS, THE_ONE)
        return self._cut_sets.conditions if self._cut_sets else Conditions()

    def _once(self, what: str, file: str) -> None:
        if what in self._taken:
            raise HraError(f"A study holds one {what}, and {file} is another. Name one.")
        self._taken.add(what)

    def cut_sets(self, cut_sets: CutSets) -> None:
        self._once("set of cut sets", cut_sets.source.file)
        if cut_sets.branches and self._had_cut_sets:
            earlier = self._store.require(CUT_SETS, THE_ONE).trees
            known = {b.tree: earlier[b.tree] for b in cut_sets.branches if earlier.get(b.tree)}
            cut_sets = cut_sets.model_copy(update={"trees": cut_sets.trees | known})
        self._cut_sets = cut_sets
        self._change.put(CUT_SETS, THE_ONE, cut_sets)
        count, ends = len(cut_sets.sets), dict.fromkeys(b.end_state for b in cut_sets.branches)
        named = f" ({listing(ends)})" if len(ends) > 1 else ""
        self._read.append(
            f"{cut_sets.source.file}: {count:,} cut set(s) of {cut_sets.end_state}{named}."
        )

    def table(self, table: CutSetTable) -> None:
        self.cut_sets(table.cut_sets)
        self.descriptions(table.descriptions)
        self._table = table

    def descriptions(self, texts: Mapping[str, str]) -> None:
        if texts:
            known = stored_descriptions(self._store)
            self._change.put(DESCRIPTIONS, THE_ONE, Descriptions(texts={**known, **texts}))

    def basic_events(self, basic: BasicEvents) -> None:
        self._once("file of the PSA's basic events", basic.source.file)
        if not basic.events:
            raise HraError(f"{basic.source.file} has no basic event(s). Nothing was imported.")
        self.renamed = {was: id_ for was, id_ in self.renamed.items() if id_ not in basic.events}
        self._notes += figures.replace_basic_events(
            self._store, self._register, self._change, basic.respelt(self.renamed), self._replace
        )
        self._read.append(f"{basic.source.file}: {len(basic.events):,} basic event(s).")

    def rules(self, file: RuleFile, source: Source, is_export: bool) -> None:
        """An export of ours has the PSA's substitutions too, but not its other rules."""
        self._once("export of rules" if is_export else "file of rules", source.file)
        old, rules = self._store.get(SUBSTITUTIONS, THE_ONE), list(file.rules)
        # The study's cut sets may hold the dependent events of an earlier export.
        added = {rule.added for rule in rules}
        rules += (r for r in (old.rules if old else ()) if r.is_ours and r.added not in added)
        others = old if old and is_export else file
        stored = Substitutions(
            source=source, rules=tuple(rules), unread=others.unread, swapped=others.swapped
        )
        self._change.put(SUBSTITUTIONS, THE_ONE, stored)
        self._read.append(f"{source.file}: {len(file.rules):,} substitution(s).")
        if file.unread:
            self._notes.append(
                f"{len(file.unread)} other rule(s) of {source.file} are not read, so export cut "
                f"sets that have been through them: {'; '.join(file.unread)}."
            )
        self.carry(file.carried, source)

    def carry(self, carried: Carried | None, source: Source) -> None:
        self._carried = (carried, source) if carried else self._carried

    def settle(self) -> None:
        """Once all files are read, their names and the register's are brought into step."""
        store, change = self._store, self._change
        if (
            (table := self._table)
            and table.basic
            and "file of the PSA's basic events" not in self._taken
        ):
            old = store.get(BASIC_EVENTS, THE_ONE)
            lines = (old.events if old else {}) | table.basic
            self.basic_events(BasicEvents(source=table.cut_sets.source, events=lines))
        if self._taken and (basic := store.get(BASIC_EVENTS, THE_ONE)):
            ids = {name: id_ for id_, name in basic.model_names.items()} | self.renamed
            named = psa_names(store).union(stored_descriptions(store)) - basic.events.keys()
            rename_in_psa(store, change, {name: ids[name] for name in ids.keys() & named})
        respell(store, change, self._register.ids())
        if self._taken:
            self._settle_cut_sets()
        if self._carried:
            self._restore(*self._carried)

    def _settle_cut_sets(self) -> None:
        basic, cut_sets = (
            self._store.get(BASIC_EVENTS, THE_ONE),
            self._store.get(CUT_SETS, THE_ONE),
        )
        if cut_sets is None or basic is None:
            if self._table:
                self._notes.append("Its events have no probabilities yet. Import the basic events.")
            return
        known = with_known_initiators(cut_sets, basic)
        if known.trees != cut_sets.trees:
            self._change.put(CUT_SETS, THE_ONE, known)
            found = (f"{t} {i}" for t, i in known.trees.items() if i != cut_sets.trees[t])
            self._notes.append(
                f"The event trees take these initiating events: {listing(found, 99)}."
            )
        try:
            require_initiators(known)
        except NeedsInputError as error:
            self._notes.append(str(error))
        priced = {*basic.events, *CONSTANTS, *self._register.ids()}
        if unknown := [name for name in cut_sets.names if name not in priced]:
            self._notes.append(
                f"There is no total yet: {basic.source.file} has no probability for "
                f"{listing(unknown)}, which the cut sets name."
            )
        lines = {name: line.probability for name, line in basic.events.items()}
        if wrong := list(misfits(self._table.stated, lines) if self._table else ()):
            raise HraError(
                f"{wrong[0]}, by {basic.source.file}. That is so of {len(wrong):,} cut set(s). "
                "Import the basic events that they were solved with, or take the column away."
            )

    def _restore(self, carried: Carried, source: Source) -> None:
        """A study that has assessments of its own keeps those, which may be newer."""
        register, change, file = self._register, self._change, source.file
        own = {combination.key: combination for combination in register.combinations()}
        if self.is_new_edition or ((own or register.screening) and not self._replace):
            differing = [c.name for c in carried.combinations if own.get(c.key) != c]
            differing += ["the screening"] if carried.screening != register.screening else []
            if differing:
                self._notes.append(
                    f"{file} has other assessments than the study, whose own stand: "
                    f"{listing(differing, 6)}. To take the file's, import it alone with --replace."
                )
            return
        named = {id_ for combination in carried.combinations for id_ in combination.events}
        if missing := sorted(named.difference(register.ids())):
            raise HraError(
                f"{file} assesses {listing(missing)}, which the register lacks. "
                "Import it with the .BEI file that was exported beside it."
            )
        floors = {"floor": carried.floor, "joint_floor": carried.joint_floor}
        if (settings := register.settings.model_copy(update=floors)) != register.settings:
            change.put(FAILURE_SETTINGS, THE_ONE, settings)
            self._notes.append(
                f"The floors are now {settings.floor:g} and {settings.joint_floor:g}, as in {file}."
            )
        for id_, placing in carried.events.items():
            if event := register.stored.get(id_):
                self._place(event, placing, file)
        for combination in carried.combinations:
            change.put(COMBINATION, combination.key, combination)
        if carried.screening:
            change.put(SCREENING, THE_ONE, carried.screening)
        if carried.combinations:
            self._read.append(f"{file}: {len(carried.combinations):,} combination(s).")
        if carried.rules and not register.rules().theirs:
            old = self._store.get(SUBSTITUTIONS, THE_ONE) or Substitutions(source=source, rules=())
            rules = (*carried.rules, *old.rules)
            change.put(SUBSTITUTIONS, THE_ONE, old.model_copy(update={"rules": rules}))
            self._read.append(f"{file}: {len(carried.rules):,} substitution(s) of the PSA's.")

    def _place(self, event: FailureEvent, placing: Placing, file: str) -> None:
        """It takes the parts that it lacks, if it then has its present HEP or the exported one."""
        assess = self._register.assess
        event = event.with_parts({}, type=event.type or placing.type)
        parts = {"timeline": placing.timeline, "dependence": placing.dependence}
        lacking = {name: part for name, part in parts.items() if part and not getattr(event, name)}
        if lacking:
            placed = event.with_parts(lacking)
            if event.cited and is_same_figure(event.cited.mean, placing.hep):
                # The exported figure holds those parts already.
                held = {_HELD[name]: None for name in lacking}
                value = event.cited.model_copy(update={"final": True, **held})
                placed = remembering(None, placed.with_parts({"value": value}))
            now, then = assess(event), assess(placed)
            heps = (now.hep, placing.hep) if now.of_record and then.of_record else ()
            if not heps or any(is_same_figure(then.hep, hep) for hep in heps):
                event = placed
            else:
                self._notes.append(
                    f"{event.id} does not take its {' and '.join(lacking)} from {file}: its HEP "
                    f"is {now.hep:.4g} here and {placing.hep:.4g} there. To take both, import "
                    "the exported .BEI or .xml file with --replace."
                )
        self._register.stored.save(self._change, event)
