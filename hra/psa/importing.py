"""Failure events from YAML, tables and a PSA's files, and the PSA's own files beside them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from hra.base.errors import HraError, naming
from hra.base.files import read_file
from hra.base.names import listing
from hra.base.progress import counted_off
from hra.base.records import Source
from hra.base.results import Shown
from hra.base.validation import validated
from hra.blocks.document import Block, Note, Paragraph
from hra.failures import editing, sheets, time_levels
from hra.failures.assessment import Assessment
from hra.failures.blocks import register_notes
from hra.failures.dependence import Combination
from hra.failures.event_yaml import read_events
from hra.failures.events import OWN_PARTS, FailureEvent, Settings, blank_event
from hra.failures.fields import fields_of, part_of, to_fields, with_texts
from hra.failures.imported import HELD, is_imported, is_origin, origin_of, remembering
from hra.failures.kinds import COMBINATION
from hra.failures.order import Times
from hra.failures.psa_lines import BasicEvent, Conditions, is_same_figure
from hra.failures.register import Register
from hra.failures.taken_ids import TakenIds
from hra.methods.cited import CitedValue
from hra.methods.spar_h.multipliers import NOMINAL
from hra.methods.spar_h.spelling import LEVEL_KEYS
from hra.network.kinds import NETWORK
from hra.psa import cut_set_table, figures, mard, mard_cut_sets, open_psa_reading
from hra.psa.mard import ImportedWorksheet
from hra.psa.mard_rules import read_rules
from hra.psa.mard_writing import MARK
from hra.psa.model_changes import ModelChanges, changes_between, outline_of
from hra.psa.model_import import ModelImport
from hra.psa.psa import Psa
from hra.store.store import Change, Store
from hra.tables.grid import Grid
from hra.tables.layout import Layout, TableLayout
from hra.tables.reading import read_table
from networks.formats.markup import parse_xml

# From the most that they tell to the least.
_CUT_SETS = (".sqc", ".esc", ".ftc")
# The cut sets name the model type of all the rest. Worksheets come before the probabilities, which
# would otherwise stand in for them.
MARD = (".sqa", *_CUT_SETS, ".beh", ".bed", ".fay", ".bei")
_OF_A_PSA = (*MARD, ".xml")
_YAML = (".yaml", ".yml")
# They say where the others came from, and nothing is lost when they change.
_BOOKKEEPING = ("worksheet_origin", "source", *HELD, "psa_line", "as_imported")


@dataclass(frozen=True)
class FailuresImported(Shown):
    """`model` is what differs from the PSA that the study had before."""

    added: tuple[str, ...]
    changed: tuple[str, ...]
    read: tuple[str, ...]
    notes: tuple[str, ...]
    model: ModelChanges | None = None

    def __str__(self) -> str:
        counts = f"Added {len(self.added):,} failure event(s), and changed {len(self.changed):,}."
        return " ".join([counts, *self.read])

    def blocks(self) -> list[Block]:
        changes = self.model.blocks() if self.model else ()
        return [Paragraph(str(self)), *changes, *map(Note, self.notes)]

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {"model": self.model and self.model.to_dict()}


class Importer:
    """Reads files in one action."""

    def __init__(
        self,
        store: Store,
        change: Change,
        register: Register,
        replace: bool,
        encoding: str | None,
        end_state: str | None,
    ) -> None:
        self._store, self._change, self._register = store, change, register
        self._replace, self._encoding, self._end_state = replace, encoding, end_state
        self._read: list[str] = []
        self._notes: list[str] = []
        self._clashes: list[str] = []
        self._whole: set[str] = set()
        self._taken = TakenIds(register.ids())
        # As the events stood before the rows of an export came back.
        self._earlier: dict[str, Assessment] = {}
        self._model = ModelImport(store, change, register, replace, self._read, self._notes)
        self._results: dict[tuple[str, str, Conditions], mard_cut_sets.Reported] = {}

    def read(
        self, files: Sequence[Path], basic_events: Path | None, sheet: str | None, layout: Layout
    ) -> FailuresImported:
        files = self._one_view([*dict.fromkeys(files)])
        suffixes = [_suffix(file) for file in files]
        tables = [file.name for file in files if _suffix(file) not in (*_OF_A_PSA, *_YAML)]
        tables += [basic_events.name] if basic_events else []
        if layout and not tables:
            raise HraError("Rows to skip and missing values are for tables. Leave them out.")
        before, psa = (
            {event.id: event for event in self._register.events()},
            Psa(self._store, self._register),
        )
        outline = outline_of(psa) if psa.has_cut_sets else None
        for file in sorted(files, key=_turn):
            self._taken = TakenIds(self._register.ids())
            if _suffix(file) in MARD:
                self._mard(file)
            elif _suffix(file) in _YAML:
                self._yaml(file)
            elif _suffix(file) == ".xml":
                self._open_psa(file)
            else:
                self._table(file, sheet, layout.of(file.name, tables))
        if basic_events:
            self._basic_table(basic_events, layout.of(basic_events.name, tables))
        if self._clashes:
            clashes = listing(self._clashes, 6, 90)
            raise HraError(
                f"That would overwrite what the register has for {clashes}. "
                "To let it, use --replace."
            )
        self._settle(before, suffixes)
        touched = [a for a in self._register.all() if a.event != before.get(a.id)]
        notes = register_notes(touched)
        added = tuple(a.id for a in touched if a.id not in before)
        changed = tuple(a.id for a in touched if a.id in before)
        model = (
            changes_between(outline, outline_of(psa))
            if outline and self._model.is_touched
            else None
        )
        return FailuresImported(added, changed, tuple(self._read), (*self._notes, *notes), model)

    def _one_view(self, files: list[Path]) -> list[Path]:
        """SAPHIRE writes one result by sequence, by end state and by fault tree."""
        suffixes = set(map(_suffix, files))
        if ".sqa" in suffixes and ".sqc" not in suffixes:
            raise HraError("A .SQA file tells of sequences. Import it with their .SQC file.")
        views = [suffix for suffix in _CUT_SETS if suffix in suffixes]
        if ".esc" in views and ".sqa" not in suffixes:
            # Without their results, sequences lack their end states and their frequencies.
            views.sort(key=lambda suffix: suffix != ".esc")
        if unused := [file.name for file in files if _suffix(file) in views[1:]]:
            self._notes.append(
                f"Not read: {listing(unused)}. A study holds one view of the PSA's result, "
                f"and the {views[0].upper()} file tells the most."
            )
        return [file for file in files if _suffix(file) not in views[1:]]

    def _settle(self, before: Collection[str], suffixes: Sequence[str]) -> None:
        """Once all files are read, the events and the PSA's documents are brought into step."""
        store, change, register, model = self._store, self._change, self._register, self._model
        model.settle()
        if any(suffix in MARD for suffix in suffixes):
            self._notes += figures.follow_conditions(store, register, change, model.conditions)
        if {*_CUT_SETS} & {*suffixes} and ".beh" not in suffixes:
            self._notes += figures.unmatched_worksheets(register.events(), model.conditions)
        details = figures.Details(store)
        for id_ in register.ids():
            # An event from YAML is whole as it stands.
            is_new, event = id_ not in before and id_ not in self._whole, register.event(id_)
            if (filled := details.filling(event, None if is_new else suffixes)) != event:
                register.stored.save(change, filled)
        register.check_links()
        times = Times(register.events())
        for combination in register.combinations():
            self._notes += times.contradictions(combination.events)

    def _yaml(self, file: Path) -> None:
        text = read_file(file).text(self._encoding)
        events, combinations = read_events(text, file.name, self._store.keys(NETWORK))
        if not events:
            raise HraError(f"{file.name} has no events. Nothing was imported.")
        for event, lacks in counted_off(events):
            with naming(file.name):
                assessment = self._register.assess(event)
                if event != self._register.stored.get(event.id):
                    editing.refuse_slips(assessment, self._register.lookup())
                if missing := [f for f in assessment.missing() if f not in lacks]:
                    raise HraError(editing.missing_text(event.id, missing))
                if "time_reason" not in lacks and (unearned := time_levels.unearned(event)):
                    raise HraError(unearned[0])
                self._whole.add(event.id)
                self._save(self._known(event.id), event, stated=HELD, spared=())
        self._take_combinations(combinations, file.name)

    def _table(self, file: Path, sheet: str | None, layout: TableLayout) -> None:
        def is_readable(grid: Grid) -> bool:
            return (
                sheets.find_header(grid) is not None or cut_set_table.find_header(grid) is not None
            )

        table = read_table(file, is_readable, self._encoding, sheet, layout)
        if not sheets.is_export(table.grid) and cut_set_table.find_header(table.grid) is not None:
            self._model.table(cut_set_table.read_cut_set_table(*table, self._end_state))
            self._notes += table.grid.notes
            return
        is_export, seen = sheets.is_export(table.grid), set()
        assessed = self._register.all() if is_export else ()
        self._earlier = {each.id: each for each in assessed}
        for row in counted_off([*sheets.read_rows(table.grid, self._notes)]):
            with naming(row.place):
                if row.id in seen:
                    raise HraError(f"{row.id} has a second row. Keep one.")
                seen.add(row.id)
                self._take_row(row, origin_of(table.source), is_export)
        if not seen:
            raise HraError(f"{table.grid.origin} has headings but no events. Add a row for each.")
        if is_export and not table.grid.delimiter:
            joints = read_table(file, lambda grid: sheets.find_joint_header(grid) is not None)
            combinations = sheets.read_combinations(joints.grid, origin_of(joints.source))
            self._take_combinations(combinations, file.name)

    def _take_row(self, row: sheets.EventRow, origin: str, is_export: bool) -> None:
        old = self._known(row.id)
        if old and old.variant and (earlier := self._earlier.get(row.id)):
            # A cell that comes back as it went out goes on following the parent.
            sent, now = to_fields(earlier.event), to_fields(old)
            texts = {k: now.get(k, "") if t == sent.get(k) else t for k, t in row.texts.items()}
            texts |= {key: text for key, text in now.items() if key not in (*sent, *texts)}
            row = row._replace(texts={key: text for key, text in texts.items() if text})
        value = row.texts.get("value")
        with naming(row.id):
            event = _with_row(old or blank_event(row.id), row.texts, origin)
        if row.hep is not None:
            if is_export and (estimate := self._register.assess(event).of_record):
                self._pass_over(event, estimate.hep, row.hep)
            elif value and event.cited and not self._giving(event, row.hep):
                raise HraError(f"{row.id} has the value {value} and the HEP {row.hep:g}. Keep one.")
            else:
                # Beside another value, the row's source is that value's.
                source = row.texts.get("source") if value in (None, repr(row.hep)) else None
                event = self._with_hep(event, row.hep, source or origin)
        if "time_reason" not in row.texts:
            event = time_levels.without_stale_reason(old, event)
        self._save(old, event)

    def _pass_over(self, event: FailureEvent, worked: float, stated: float) -> None:
        """In a table that we wrote the HEP is output, and goes stale when a field is edited."""
        if is_same_figure(worked, stated):
            return
        is_unedited = event == self._register.stored.get(event.id)
        is_at_floor = max(worked, stated) <= max(self._register.settings.floor, Settings().floor)
        # An edit of another row may have moved it, as that of a variant's parent does.
        earlier = self._earlier.get(event.id)
        was_so = earlier and earlier.of_record and is_same_figure(earlier.hep, stated)
        if is_unedited and not (event.network or is_at_floor or was_so):
            raise HraError(
                f"{event.id} has {stated:.4g} under HEP, "
                f"but its fields are as they were, and give {worked:.4g}. "
                "Edit its value or its levels, or empty the cell under HEP."
            )
        self._notes.append(
            f"{event.id}: its fields give {worked:.4g}. "
            f"The {stated:.4g} under HEP is what they gave when exported, and was not read."
        )

    def _take_combinations(self, combinations: Sequence[Combination], file: str) -> None:
        for combination in combinations:
            for id_ in combination.events:
                self._register.event(id_)
            known = self._store.get(COMBINATION, combination.key)
            if known and known != combination and not self._replace:
                self._clashes.append(known.name)
            self._change.put(COMBINATION, combination.key, combination)
        if combinations:
            self._read.append(f"{file}: {len(combinations):,} combination(s).")

    def _basic_table(self, file: Path, layout: TableLayout) -> None:
        def is_readable(grid: Grid) -> bool:
            return (
                cut_set_table.find_basic_header(grid) is not None
                and cut_set_table.find_header(grid) is None
            )

        basic, texts = cut_set_table.read_basic_table(
            *read_table(file, is_readable, self._encoding, None, layout)
        )
        self._model.descriptions(texts)
        self._model.basic_events(basic)

    def _mard(self, file: Path) -> None:
        content, name, model = read_file(file), file.name, self._model
        text, suffix = content.text(self._encoding), _suffix(file)
        source = Source(file=name, sha256=content.sha256, format="MAR-D")
        if suffix in _CUT_SETS:
            model.cut_sets(
                mard_cut_sets.read_cut_sets(text, source, self._end_state, self._results)
            )
        elif suffix == ".sqa":
            self._results = mard_cut_sets.read_sequence_results(text, name)
        elif suffix == ".beh":
            self._count(name, self._worksheets(text, source), "worksheet(s)")
        elif suffix == ".bed":
            model.descriptions(texts := mard.read_descriptions(text, name))
            self._count(name, len(texts), "description(s)")
        elif suffix == ".fay":
            if not ((rules := read_rules(text, name)).rules or rules.unread):
                raise HraError(f"{name} has no substitution(s). Nothing was imported.")
            model.rules(rules, source, is_export=MARK in text and not rules.unread)
        elif mard.RAISED in text:
            raise HraError(
                f"{name} has HEPs that were set high, and are no estimates. Leave it out."
            )
        elif mard.ONLY_ACTIONS in text:
            self._take_lines(mard.read_basic_events(text, source, model.conditions).events, source)
            if mard.DEPENDENT_EVENTS in text:
                self._notes.append(f"The dependent events of {name} come back by its .FAY file.")
        else:
            model.basic_events(mard.read_basic_events(text, source, model.conditions))

    def _open_psa(self, file: Path) -> None:
        content = read_file(file)
        source = Source(file=file.name, sha256=content.sha256, format="Open-PSA")
        with naming(file.name):
            root = parse_xml(content.text(self._encoding) if self._encoding else content.content)
            if root.tag == "report":
                cut_sets = open_psa_reading.read_report(root, source, self._end_state)
            elif root.tag != "opsa-mef":
                raise HraError("it is neither an Open-PSA model nor a report of SCRAM's.")
            else:
                read = open_psa_reading.read_model(root, source, self._register.ids())
        if root.tag == "report":
            self._model.cut_sets(cut_sets)
            return
        self._notes += (f"{file.name}: {note}" for note in read.notes)
        self._model.descriptions(
            {n: text for n, text in read.descriptions.items() if n not in read.ours}
        )
        if f"<!-- {MARK}".encode() in content.content:
            self._take_lines(
                {n: e for n, e in read.basic.events.items() if n not in read.ours}, source
            )
            self._model.carry(read.rules.carried, source)
            return
        self._model.basic_events(read.basic)
        if read.rules.rules or read.rules.unread or read.rules.carried:
            self._model.rules(read.rules, source, is_export=False)

    def _count(self, file: str, count: int, what: str) -> None:
        if not count:
            raise HraError(f"{file} has no {what}. Nothing was imported.")
        self._read.append(f"{file}: {count:,} {what}.")

    def _worksheets(self, text: str, source: Source) -> int:
        """With a new edition of the model, what the analyst has changed always stays."""
        worksheets, kept = mard.read_worksheets(text, source, self._model.conditions), []
        for name, imported in worksheets.items():
            id_ = name if mard.ONLY_ACTIONS in text else self._model.renamed.get(name, name)
            with naming(source.file):
                old = self._known(id_)
                event = _with_worksheet(old or blank_event(id_), imported)
                event = self._with_hep(event, imported.hep, origin_of(source))
                yielded = (*fields_of("value"), "method") if old and _stands_in(old) else ()
                event = time_levels.without_stale_reason(old, event)
                spared = (*_BOOKKEEPING, *yielded)
                is_ours = old and (old.as_imported or not is_imported(old) or not self._replace)
                if (
                    old
                    and is_ours
                    and self._model.is_new_edition
                    and self._lost(old, event, spared)
                ):
                    kept.append(id_)
                    continue
                self._save(old, event, spared=spared)
        if kept:
            self._notes.append(
                f"{source.file} has other worksheets for {listing(kept, 40)}, "
                "and the register keeps its own. "
                "With --replace, those that you have not changed take the file's."
            )
        return len(worksheets)

    def _take_lines(self, lines: Mapping[str, BasicEvent], source: Source) -> None:
        for name, line in lines.items():
            self._take_line(name, line, source)
        self._count(source.file, len(lines), "basic event(s)")

    def _take_line(self, name: str, line: BasicEvent, source: Source) -> None:
        """Of a file that we wrote. Beside the beta that stands in, it has the stated factor."""
        old, fields = self._known(name), dict[str, object]()
        is_ours = line.uncertainty in ("L", "O")
        assessment = old and self._register.assess(old)
        estimate = assessment and assessment.of_record
        is_new_figure = not (estimate and is_same_figure(estimate.hep, line.probability))
        # One that its steps give must go on following them.
        own = assessment.distribution.error_factor if assessment and not is_new_figure else None
        if is_ours and line.parameter >= 1 and not (own and is_same_figure(own, line.parameter)):
            fields["error_factor"] = line.parameter
        says_more = not is_ours or line.correlation or line.conditions != Conditions()
        if is_new_figure or (old and is_imported(old) and old.psa is None and says_more):
            fields["psa"] = line
        event = (old or blank_event(name)).with_parts({}, **fields)
        self._save(old, self._with_hep(event, line.probability, origin_of(source)))

    def _known(self, id_: str) -> FailureEvent | None:
        event = self._register.stored.get(id_)
        if event is None and self._taken.spellings.get(id_.casefold()) != id_:
            self._taken.take(id_)
        return event

    def _with_hep(self, event: FailureEvent, hep: float, source: str) -> FailureEvent:
        """With the file's HEP: by its own method, or else as a final cited value."""
        if fitting := self._giving(event, hep):
            return fitting
        if event.method not in (None, "value"):
            self._notes.append(
                f"{event.id}: the file's {hep:.4g} is of record, as a cited value, "
                "since its method does not give that here."
            )
        is_final = bool(event.dependence or event.timeline)
        value = validated(CitedValue, {"hep": hep, "source": source, "final": is_final}, event.id)
        return event.with_parts({"value": value}, method="value")

    def _giving(self, event: FailureEvent, hep: float) -> FailureEvent | None:
        """The event, if it has that HEP: by its worksheet's policy on the rule, or by the other."""
        options = [event]
        if sheet := event.spar_h:
            other_policy = sheet.model_copy(update={"rule": not sheet.rule})
            options.append(event.with_parts({"spar_h": other_policy}))
        for option, floor in product(options, (None, 0.0)):
            estimate = self._register.assess(option, floor).of_record
            if estimate and is_same_figure(estimate.hep, hep):
                return option
        return None

    def _save(
        self,
        old: FailureEvent | None,
        event: FailureEvent,
        stated: Collection[str] = (),
        spared: Collection[str] = _BOOKKEEPING,
    ) -> None:
        """To change what the register had is a clash, but for the `spared` fields."""
        event = remembering(old, event, stated)
        if old and not self._replace and (lost := self._lost(old, event, spared)):
            self._clashes.append(f"{event.id} ({listing(lost, 3)})")
        self._register.stored.save(self._change, event)

    def _lost(self, old: FailureEvent, new: FailureEvent, spared: Collection[str]) -> list[str]:
        after = to_fields(new)
        lost = [k for k, text in to_fields(old).items() if text != after.get(k) and k not in spared]
        lost += sorted(old.worksheets.keys() - new.worksheets.keys())
        was, now = (self._register.assess(version) for version in (old, new))
        if was.of_record and not (now.of_record and is_same_figure(was.hep, now.hep)):
            lost.insert(0, "its HEP")
        return lost


def _suffix(file: Path) -> str:
    return file.suffix.lower()


def _turn(file: Path) -> int:
    return _OF_A_PSA.index(_suffix(file)) if _suffix(file) in _OF_A_PSA else -1


def _with_row(event: FailureEvent, texts: Mapping[str, str], origin: str) -> FailureEvent:
    """Each part that the row fills in takes the place of the event's."""
    parts = {part_of(key) or key for key in texts.keys() - {"source"}} - OWN_PARTS.keys()
    if "value" in texts:
        texts = {"source": origin, **texts}
    elif event.value is None:
        # Without a value, the source is that of the figure under HEP.
        texts = {key: text for key, text in texts.items() if key != "source"}
    return _with_reasons(event, with_texts(event, texts, afresh=parts), texts)


def _with_worksheet(event: FailureEvent, imported: ImportedWorksheet) -> FailureEvent:
    sheet = imported.sheet
    if event.spar_h and event.spar_h.rule:
        sheet = sheet.model_copy(update={"rule": True})
    parts: dict[str, object] = {"spar_h": sheet, "dependence": imported.link or event.dependence}
    if _stands_in(event):
        parts["value"] = None
    return _with_reasons(event, event.with_parts(parts), LEVEL_KEYS)


def _stands_in(event: FailureEvent) -> bool:
    """Whether its figure is a file's, and so gives way to a worksheet from the PSA."""
    return event.cited is not None and is_origin(event.cited.source)


def _with_reasons(old: FailureEvent, new: FailureEvent, given: Collection[str]) -> FailureEvent:
    """A reason given here stays while its level does, and so does what a dependence is on."""
    before, after = to_fields(old), to_fields(new)
    parts = new.spar_h.parts if new.spar_h else {}
    rated = (key for key, (part, _) in LEVEL_KEYS.items() if part in parts and key in given)
    levels = dict.fromkeys(rated, NOMINAL) | after
    kept = {}
    for key, text in before.items():
        level = key.removesuffix("_reason")
        is_same_level = level != key and before.get(level) == levels.get(level)
        if is_same_level or (key in ("after", "position") and "dependence" in after):
            kept[key] = text
    return with_texts(new, {key: text for key, text in kept.items() if key not in after})
