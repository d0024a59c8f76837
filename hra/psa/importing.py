"""Failure events from MAR-D files and tables."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from hra.base.errors import HraError, naming
from hra.base.files import PathLike, read_file
from hra.base.names import listing
from hra.base.records import Source
from hra.failures import joint_sheet, sheets
from hra.failures.events import FailureEvent, Settings
from hra.failures.fields import GROUPS, from_fields, line_text, refuse_dropped, to_fields
from hra.failures.imported import is_imported, is_origin, origin_of, remembering
from hra.failures.kinds import COMBINATION
from hra.failures.psa_documents import (
    BasicEvent,
    BasicEvents,
    Conditions,
    CutSets,
    Descriptions,
    Substitution,
    Substitutions,
    is_same_figure,
)
from hra.failures.register import Failures
from hra.failures.time_levels import without_stale_reason
from hra.psa import mard
from hra.psa.figures import (
    follow_conditions,
    psa_fields,
    replace_basic_events,
    unmatched_worksheets,
)
from hra.psa.kinds import BASIC_EVENTS, CUT_SETS, DESCRIPTIONS, SUBSTITUTIONS
from hra.psa.names import other_spellings, psa_names, rename_in_psa
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store
from hra.tables.layout import Layout, TableLayout
from hra.tables.reading import read_table

# The cut sets name the model type of all the rest. Worksheets come before the probabilities, which
# would otherwise stand in for them.
_MARD = (".esc", ".beh", ".bed", ".fay", ".bei")
_GIVEN_BY = {"description": ".bed", "error_factor": ".bei", "after": ".fay"}
# They say where the others came from, and nothing is lost when they change.
_BOOKKEEPING = ("worksheet_origin", "source", "final_dependence", "final_time", *GROUPS["import"])


@dataclass(frozen=True)
class FailuresImported:
    added: tuple[str, ...]
    changed: tuple[str, ...]
    read: tuple[str, ...]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        counts = f"Added {len(self.added):,} failure event(s), and changed {len(self.changed):,}."
        return " ".join([counts, *self.read])


class Importer:
    def __init__(self, store: Store, failures: Failures, replace: bool) -> None:
        self._store, self._failures, self._replace = store, failures, replace
        self._read: list[str] = []
        self._notes: list[str] = []
        self._clashes: list[str] = []
        self._has_basic_events = False
        self._cut_sets: CutSets | None = None

    @property
    def _conditions(self) -> Conditions:
        self._cut_sets = self._cut_sets or self._store.get(CUT_SETS, THE_ONE)
        return self._cut_sets.conditions if self._cut_sets else Conditions()

    def read(
        self,
        paths: Sequence[PathLike],
        end_state: str | None,
        encoding: str | None,
        sheet: str | None,
        layout: Layout,
        reason: str,
    ) -> FailuresImported:
        def turn(path: PathLike) -> int:
            return _MARD.index(suffix) if (suffix := Path(path).suffix.lower()) in _MARD else -1

        suffixes = [Path(path).suffix.lower() for path in dict.fromkeys(map(Path, paths))]
        if twice := [each for each in (".fay", ".esc") if suffixes.count(each) > 1]:
            raise HraError(
                f"A study holds one {twice[0].upper()} file, and here are more. Name one."
            )
        tables = [Path(path).name for path in paths if turn(path) < 0]
        if layout and not tables:
            raise HraError(
                "Rows to skip and codes for missing values are for tables. Leave them out."
            )
        names = listing(Path(path).name for path in paths)
        with self._store.action(f"Import {names}", reason) as change:
            before = {each.id: each for each in self._failures.events()}
            for path in sorted(paths, key=turn):
                if turn(path) < 0:
                    self._table(change, path, encoding, sheet, layout.of(Path(path).name, tables))
                else:
                    self._mard(change, path, encoding, end_state)
            if self._clashes:
                raise HraError(
                    f"That would overwrite what the register has for "
                    f"{listing(self._clashes, 6, 90)}. "
                    "To let it, use --replace."
                )
            self._respell(change)
            if len(tables) < len(paths):
                self._notes += follow_conditions(
                    self._store, self._failures, change, self._conditions
                )
            if ".esc" in suffixes and ".beh" not in suffixes:
                self._notes += unmatched_worksheets(self._failures.events(), self._conditions)
            self._complete(change, before, suffixes)
            self._failures.check_links()
            after = self._failures.all()
        touched = [each for each in after if each.event != before.get(each.id)]
        notes = (f"{e.id}: {text}" for e in touched for text in (*e.problems.values(), *e.notes))
        added = tuple(each.id for each in touched if each.id not in before)
        changed = tuple(each.id for each in touched if each.id in before)
        return FailuresImported(added, changed, tuple(self._read), (*self._notes, *notes))

    def _table(
        self,
        change: Change,
        path: PathLike,
        encoding: str | None,
        sheet: str | None,
        layout: TableLayout,
    ) -> None:
        if Path(path).suffix.lower() == ".xml":
            raise HraError("Open-PSA XML is written, and not read. Import MAR-D files or a table.")
        found = read_table(
            path, lambda grid: sheets.find_header(grid) is not None, encoding, sheet, layout
        )
        seen = set()
        for place, id_, fields, stated in sheets.read_rows(found.grid, self._notes):
            with naming(place):
                if id_ in seen:
                    raise HraError(f"{id_} has a second row. Keep one.")
                seen.add(id_)
                self._take(change, id_, fields, stated, found.source, sheets.is_export(found.grid))
        if not seen:
            raise HraError(f"{found.grid.origin} has headings but no events. Add a row for each.")
        if sheets.is_export(found.grid) and not found.grid.delimiter:
            self._combinations(change, path)

    def _combinations(self, change: Change, path: PathLike) -> None:
        """Of a workbook that we wrote."""
        found = read_table(path, lambda grid: joint_sheet.find_header(grid) is not None)
        combinations = joint_sheet.read_combinations(found.grid, origin_of(found.source))
        for combination in combinations:
            for id_ in combination.events:
                self._failures.event(id_)
            known = self._store.get(COMBINATION, combination.key)
            if known and known != combination and not self._replace:
                self._clashes.append(known.name)
            change.put(COMBINATION, combination.key, combination)
        if combinations:
            self._read.append(f"{found.source.file}: {len(combinations):,} combination(s).")

    def _mard(
        self, change: Change, path: PathLike, encoding: str | None, end_state: str | None
    ) -> None:
        file, store = read_file(path), self._store
        text, name, suffix = file.text(encoding), file.path.name, file.path.suffix.lower()
        source = Source(file=name, sha256=file.sha256, format="MAR-D")
        count = 0
        if suffix == ".beh":
            what = "worksheet(s)"
            worksheets = mard.read_worksheets(text, source, self._conditions)
            for id_, (fields, stated) in worksheets.items():
                # What we wrote was worked out by the rule, unless its figure shows otherwise.
                rule = {"rule": "yes"} if mard.ONLY_ACTIONS in text else {}
                with naming(name):
                    self._take(change, id_, fields | rule, stated, source)
                count += 1
        elif suffix == ".bed":
            old, texts = store.get(DESCRIPTIONS, THE_ONE), mard.read_descriptions(text, name)
            change.put(
                DESCRIPTIONS, THE_ONE, Descriptions(texts=(old.texts if old else {}) | texts)
            )
            what, count = "description(s)", len(texts)
        elif suffix == ".fay":
            rules, others = mard.read_substitutions(text, name)
            change.put(SUBSTITUTIONS, THE_ONE, Substitutions(source=source, rules=tuple(rules)))
            what, count = "substitution(s)", len(rules)
            self._notes += [
                f"{others} other rule(s) of {name} are not read. Export cut sets that have been "
                "through them."
            ] * bool(others)
        elif suffix == ".bei":
            basic = mard.read_basic_events(text, source, self._conditions)
            self._basic_events(change, basic, mard.ONLY_ACTIONS in text)
            what, count = "basic event(s)", len(basic.events)
        else:
            cut_sets = self._cut_sets = mard.read_cut_sets(text, source, end_state)
            change.put(CUT_SETS, THE_ONE, cut_sets)
            what, count = f"cut set(s) of {cut_sets.end_state}", len(cut_sets.sets)
        if not count:
            raise HraError(f"{name} has no {what}. Nothing was imported.")
        self._read.append(f"{name}: {count:,} {what}.")

    def _basic_events(self, change: Change, basic: BasicEvents, only_actions: bool) -> None:
        if only_actions:
            for name, line in basic.events.items():
                self._take_line(change, name, line, basic.source)
            return
        if self._has_basic_events:
            raise HraError("A study holds one .BEI file of the PSA's, and here are more. Name one.")
        self._has_basic_events = True
        self._notes += replace_basic_events(
            self._store, self._failures, change, basic, self._replace
        )

    def _take_line(self, change: Change, name: str, line: BasicEvent, source: Source) -> None:
        """Of a file that we wrote. Beside the beta that stands in, it has the stated factor."""
        has_factor = line.uncertainty in ("L", "O") and line.parameter >= 1
        fields = {"error_factor": repr(line.parameter)} if has_factor else {}
        old = self._failures.stored.get(name)
        known = old and self._failures.assess(old).of_record
        says_more = (
            line.uncertainty not in ("L", "O")
            or line.correlation
            or line.conditions != Conditions()
        )
        is_read = old is None or (is_imported(old) and old.psa is None and says_more)
        if is_read or not (known and is_same_figure(known.hep, line.probability)):
            fields["psa_line"] = line_text(line)
        self._take(change, name, fields, line.probability, source)

    def _take(
        self,
        change: Change,
        id_: str,
        fields: dict[str, str],
        stated: float | None,
        source: Source,
        is_export: bool = False,
    ) -> None:
        """What the file gives takes the place of the same part of a known event."""
        if (old := self._failures.stored.get(id_)) is None:
            self._failures.require_free(id_)
        before = to_fields(old) if old else {}
        given = {key for key, text in fields.items() if text}
        parts = [
            own
            for part, own in GROUPS.items()
            if part not in ("general", "import") and given & {*own} - {"source"}
        ]
        kept = {k: text for k, text in before.items() if not any(k in own for own in parts)}
        kept |= {
            k: before[k] for k in before if k.endswith("_reason") and _holds(k, before, fields)
        }
        if "dependence" in given:
            kept |= {key: before[key] for key in ("after", "position") if key in before}
        # A figure that only stood in for a worksheet gives way to it.
        stood_in = (
            source.format == "MAR-D"
            and GROUPS["spar_h"] in parts
            and is_origin(kept.get("source", ""))
        )
        yielded = (*GROUPS["value"], "method") if stood_in and old and old.method == "value" else ()
        merged = {k: v for k, v in kept.items() if k not in yielded} | {k: fields[k] for k in given}
        if old and old.spar_h and old.spar_h.rule and source.format == "MAR-D":
            merged["rule"] = "yes"
        event = self._keeping(id_, merged, fields, stated, source, is_export)
        refuse_dropped(event, {k: text for k, text in fields.items() if k not in ("rule", "power")})
        if "time_reason" not in given:
            event = without_stale_reason(old, event)
        after = to_fields(event := remembering(old, event))
        lost = [
            k for k in before if before[k] != after.get(k) and k not in (*_BOOKKEEPING, *yielded)
        ]
        was, now = (each and self._failures.assess(each).of_record for each in (old, event))
        if was and not (now and is_same_figure(was.hep, now.hep)):
            lost.insert(0, "its HEP")
        if lost and not self._replace:
            self._clashes.append(f"{id_} ({listing(lost, 3)})")
        self._failures.stored.save(change, event)

    def _keeping(
        self,
        id_: str,
        fields: dict[str, str],
        own: dict[str, str],
        stated: float | None,
        source: Source,
        is_export: bool,
    ) -> FailureEvent:
        """With the file's HEP: by its worksheet under either policy, or else as a cited value.

        `own` are those of the fields that the file gave.
        """
        if not fields.get("value"):
            fields = {key: text for key, text in fields.items() if key not in GROUPS["value"]}
        else:
            fields = {"source": origin_of(source)} | fields
        event = from_fields(id_, fields)
        if stated is None:
            return event
        if is_export and (worked := self._failures.assess(event).of_record):
            if not is_same_figure(worked.hep, stated):
                self._pass_over(event, worked.hep, stated)
            return event
        options = [event]
        if sheet := event.spar_h:
            # SAPHIRE leaves the rule out, and that policy is kept where both give the same.
            first = sheet.rule and (source.format != "MAR-D" or "rule" in fields)
            options = [
                event.model_copy(update={"spar_h": sheet.model_copy(update={"rule": rule})})
                for rule in (first, not first)
            ]
        for each in options:
            found = (self._failures.assess(each, floor).of_record for floor in (None, 0.0))
            if any(estimate and is_same_figure(estimate.hep, stated) for estimate in found):
                return each
        if own.get("value") and event.method == "value":
            raise HraError(f"{id_} has the value {own['value']} and the HEP {stated:g}. Keep one.")
        if event.method not in (None, "value"):
            self._notes.append(
                f"{id_}: the file's {stated:.4g} is of record, as a cited value, since its method "
                "does not give that here."
            )
        cited = own.get("source", "") * (not own.get("value")) or origin_of(source)
        final = "yes" * bool(event.dependence or event.timeline)
        value = {"value": repr(stated), "source": cited, "final": final, "median_factor": ""}
        value |= {"final_dependence": "", "final_time": "", "method": "value"}
        return from_fields(id_, to_fields(options[0]) | value)

    def _pass_over(self, event: FailureEvent, worked: float, stated: float) -> None:
        """In a table that we wrote the HEP is output, and goes stale when a field is edited."""
        floor = self._failures.settings.floor
        is_unedited = event == self._failures.stored.get(event.id)
        if (
            is_unedited
            and event.method != "network"
            and max(worked, stated) > max(floor, Settings().floor)
        ):
            raise HraError(
                f"{event.id} has {stated:.4g} under HEP, but its fields are as they were, and give "
                f"{worked:.4g}. Edit its value or its levels, or empty the cell under HEP."
            )
        self._notes.append(
            f"{event.id}: its fields give {worked:.4g}. The {stated:.4g} under HEP is what they "
            "gave when exported, and was not read."
        )

    def _respell(self, change: Change) -> None:
        """SAPHIRE takes a name in either case."""
        ids, lines = self._failures.ids(), self._failures.stored.psa_lines()
        rename_in_psa(self._store, change, other_spellings(psa_names(self._store), ids, lines))
        found, basic = (
            self._store.get(SUBSTITUTIONS, THE_ONE),
            self._store.get(BASIC_EVENTS, THE_ONE),
        )
        known = {
            name.upper(): name for name in (*self._failures.ids(), *(basic.events if basic else ()))
        }

        def spelt(name: str) -> str:
            return known.get(name.upper(), name)

        if found:
            rules = tuple(
                Substitution(
                    events=tuple(map(spelt, r.events)),
                    deleted=spelt(r.deleted),
                    added=spelt(r.added),
                    chain=r.chain,
                )
                for r in found.rules
            )
            change.put(SUBSTITUTIONS, THE_ONE, Substitutions(source=found.source, rules=rules))

    def _complete(self, change: Change, before: Collection[str], suffixes: Sequence[str]) -> None:
        """Fills what the events leave empty: from the files just read, and a new event from all."""
        events = self._failures.events()
        for event, known in zip(
            events, psa_fields(self._store, [e.id for e in events]).values(), strict=True
        ):
            own = to_fields(event)
            known = {
                k: v for k, v in known.items() if event.id not in before or _GIVEN_BY[k] in suffixes
            }
            if not event.dependence:
                known.pop("after", None)
            if known.keys() - own.keys():
                self._failures.stored.save(change, from_fields(event.id, known | own))


def _holds(reason: str, before: dict[str, str], fields: dict[str, str]) -> bool:
    """Whether a reason given here still goes with the level in the file."""
    key = reason.removesuffix("_reason")
    return before.get(key) == fields.get(key)
