"""The register of failure events, joined to the study's copy of the PSA, and its exports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from hra.base.errors import HraError
from hra.base.files import PathLike, TableLike, write_file
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.failures.assessment import Assessment
from hra.failures.copies import Copy, Rules
from hra.failures.kinds import FAILURE
from hra.failures.psa_lines import BasicEvent
from hra.failures.register import Register
from hra.methods.registry import is_own
from hra.psa.kinds import (
    BASIC_EVENTS,
    DISMISSAL,
    PSA_COPIES,
    PSA_LINE,
    PSA_RULES,
    follow_new_id,
    other_spellings,
    rename_in_psa,
    restore_name,
    stored_lines,
)
from hra.store.kinds import THE_ONE
from hra.store.reads import Cache
from hra.store.store import Change
from hra.tables.frames import as_path, as_paths
from hra.tables.layout import Layout
from hra.tables.workbook_writing import Worksheet, write_workbook
from hra.tables.writing import csv_bytes, csv_text

if TYPE_CHECKING:
    from hra.psa.importing import FailuresImported

_READABLE = (
    "Events as YAML or a table; MAR-D (.BEH .BEI .BED .FAY .ESC .SQC .SQA .FTC); "
    "an Open-PSA model or SCRAM's report; or a table of cut sets."
)
_END_STATE = Ask(
    "End states",
    "Whose cut sets, with commas between; * stands for any letters. Or one fault tree's.",
    separator=",",
    metavar="NAME",
    empty="all",
)
_BASIC_EVENTS = Ask("Basic events", "A table of the PSA's events and their probabilities.")
_Names = dict[str, set[str]]
WRITABLE = (".yaml", ".xml", ".BEH", ".BEI", ".BED", ".FAY", ".xlsx", ".csv")


@public
class Failures(Register):
    """The failure events of a study, with their HEPs.

    `all().frame()` is a table of the HEPs, and `all().plot()` draws them with their ranges.
    `get(id)` gives one event's assessment, and `set(id, ...)` adds or changes an event.
    """

    def psa_line(self, id_: str) -> BasicEvent | None:
        return self._store.read(PSA_LINE, id_)

    def psa_rules(self) -> Rules:
        return self._store.read(PSA_RULES)

    def copies_named(self, id_: str) -> tuple[Copy, ...]:
        return tuple(self._store.read(PSA_COPIES, id_))

    @cached_property
    def _psa_names(self) -> Cache[tuple[_Names, _Names]]:
        return Cache(self._store)

    def _indexed_psa_names(self) -> tuple[_Names, _Names]:
        """The PSA's names by their capitals, and its labels by their names in its model."""
        spelt, labels = defaultdict(set), defaultdict(set)
        for name in (*stored_lines(self._store), *self.psa_rules().names):
            spelt[name.upper()].add(name)
        basic = self._store.get(BASIC_EVENTS, THE_ONE)
        for label, name in basic.model_names.items() if basic else ():
            labels[name].add(label)
        return spelt, labels

    def _follow_in_psa(self, change: Change, old: str | None, new: str | None) -> list[str]:
        store, notes = self._store, []
        if old and new:
            notes = follow_new_id(store, change, old, new)
        elif old:
            restore_name(store, change, old, self.ids())
        if new:
            # SAPHIRE takes a name in either case, so the cut sets take the register's spelling.
            lines = stored_lines(store)
            spelt, labels = self._psa_names.get(None, self._indexed_psa_names)
            names = other_spellings(spelt.get(new.upper(), set()), [new], lines)
            if lines and new not in lines:
                # An event of an Open-PSA model may go by its name, as well as by its label.
                names |= {n: new for n in sorted(labels.get(new, ())) if not store.hash(FAILURE, n)}
            rename_in_psa(store, change, names)
        return notes

    def contradictions(self) -> Iterator[str]:
        yield from super().contradictions()
        for id_ in sorted({*self.ids()}.intersection(self._store.keys(DISMISSAL))):
            yield f"{id_} is in the register, and dismissed as no human action."

    def import_files(
        self,
        *paths: Annotated[TableLike, Ask("Files", _READABLE, metavar="FILE...")],
        replace: Annotated[bool, Ask("Overwrite", "Let it overwrite what an event has.")] = False,
        end_state: Annotated[str | None, _END_STATE] = None,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        layout: Layout | None = None,
        basic_events: Annotated[TableLike | None, _BASIC_EVENTS] = None,
    ) -> "FailuresImported":
        """Events, and the files of a PSA, in any order."""
        from hra.psa.importing import Importer

        files, table = as_paths(paths), None if basic_events is None else as_path(basic_events)
        with self._store.action(f"Import {listing(f.name for f in files)}", reason) as change:
            importer = Importer(self._store, change, self, replace, encoding, end_state)
            return importer.read(files, table, sheet, layout or Layout())

    def export(
        self,
        path: PathLike,
        project: str | None = None,
        replace: bool = False,
        raised: float | None = None,
        model: PathLike | None = None,
        fault_tree: bool = False,
    ) -> list[str]:
        """In the format of the extension. Returns what the user should know of it.

        A .BEI may have every HEP `raised` to at least that figure. An Open-PSA file may be that
        `model` whole, and may have the cut sets in it as a `fault_tree`.
        """
        from hra.failures.event_yaml import write_events
        from hra.psa.exporting import Exporter

        file = Path(path)
        suffix = file.suffix.lower().replace(".yml", ".yaml")
        if suffix not in map(str.lower, WRITABLE):
            formats = ", ".join(WRITABLE)
            raise HraError(f"{file.name}: that format cannot be written. Use {formats}.")
        if raised is not None and not (suffix == ".bei" and 0 < raised <= 1):
            raise HraError("`raised` is for a .BEI file, and is a probability such as 0.1 or 1.")
        if (model or fault_tree) and suffix != ".xml":
            raise HraError("`model` and `fault_tree` are for an .xml file. Leave them out.")
        with self._store.snapshot():
            events, combinations, notes = self.all(), self.combinations(), []
            if not events and suffix != ".fay":
                raise HraError("The study has no failure events to export. Add some.")
            if synthetic := [assessment.id for assessment in events if assessment.event.synthetic]:
                notes.append(f"Synthetic, and no estimate for a real plant: {listing(synthetic)}.")
            if rough := [
                assessment.id for assessment in events if assessment.event.screening_value
            ]:
                notes.append(f"Screening values, and no detailed estimates: {listing(rough)}.")
            notes += [f"{event.id}: {event.caveat}" for event in events if event.caveat]
            if combinations and suffix == ".csv":
                notes.append(
                    f"{file.name} cannot hold the {len(combinations):,} assessed combination(s). "
                    "A workbook (.xlsx) lists them."
                )
            if suffix in (".xlsx", ".csv", ".yaml") and (apart := _left_in_the_study(events)):
                notes.append(
                    f"{file.name} does not hold the study's {apart}, which its events use."
                )
            if self.screening and suffix in (".xlsx", ".csv", ".yaml"):
                notes.append(f"{file.name} does not hold the screening level.")
            if suffix in (".xlsx", ".csv"):
                return notes + self._write_table(events, file, replace)
            exporter, remarks = Exporter(self._store, self, events), list[str]()
            if suffix == ".yaml":
                content = write_events(events, combinations).encode()
            elif suffix == ".xml":
                content, remarks = exporter.open_psa(Path(model) if model else None, fault_tree)
            else:
                content, remarks = exporter.mard(suffix, project, raised)
        write_file(file, content, [model] if model else [], replace)
        return notes + remarks

    def _write_table(self, events: Sequence[Assessment], file: Path, replace: bool) -> list[str]:
        from hra.failures.sheets import joint_sheet, write_rows

        header, rows = write_rows(events, [str(self.review_of(a.id, a.event)) for a in events])
        if file.suffix.lower() == ".csv":
            write_file(file, csv_bytes(csv_text([header, *rows])), replace=replace)
        else:
            pages = [Worksheet("Failure events", header, rows)]
            if joints := [(c, self.joint(c)) for c in self.combinations()]:
                pages.append(joint_sheet(joints))
            write_workbook(file, pages, replace=replace)
        return [
            f"{assessment.id}: its {name} worksheet may be missing. {assessment.problems[name]}"
            for assessment in events
            for name in assessment.event.worksheets.keys() - assessment.figures.keys()
        ]


def _left_in_the_study(events: Sequence[Assessment]) -> str:
    uses = {
        "own methods": any(is_own(name) for a in events for name in a.event.worksheets),
        "judgments": any("slim" in a.event.worksheets for a in events),
        "sources": any(a.event.quotations for a in events),
        "corrections of tables": any(u.value != u.tabled.value for a in events for u in a.values),
    }
    return listing(name for name, is_used in uses.items() if is_used)
