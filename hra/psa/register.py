"""The register of failure events, joined to the study's copy of the PSA, and its exports."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.base.names import listing
from hra.base.parameters import Ask
from hra.failures.assessment import Assessment
from hra.failures.event_yaml import write_events
from hra.failures.psa_lines import BasicEvent, Substitution
from hra.failures.register import Register
from hra.failures.sheets import joint_sheet, write_rows
from hra.psa import mard_writing
from hra.psa.importing import FailuresImported, Importer
from hra.psa.kinds import (
    DISMISSAL,
    PSA_LINE,
    follow_new_id,
    other_spellings,
    rename_in_psa,
    restore_name,
    stored_lines,
    stored_substitutions,
)
from hra.psa.open_psa import open_psa
from hra.store.store import Change
from hra.tables.layout import Layout
from hra.tables.workbook_writing import Worksheet, write_workbook
from hra.tables.writing import csv_text

_READABLE = "Events as YAML, MAR-D (.BEH .BEI .BED .FAY .ESC), or a table."
WRITABLE = (".yaml", ".xml", ".BEH", ".BEI", ".BED", ".FAY", ".xlsx", ".csv")


class Failures(Register):
    def psa_line(self, id_: str) -> BasicEvent | None:
        return self._store.read(PSA_LINE, id_)

    def substitutions(self) -> tuple[Substitution, ...]:
        return stored_substitutions(self._store)

    def _follow_in_psa(self, change: Change, old: str | None, new: str | None) -> list[str]:
        store, notes = self._store, []
        if old and new:
            notes = follow_new_id(store, change, old, new)
        elif old:
            restore_name(store, change, old, self.ids())
        if new:
            # SAPHIRE takes a name in either case, so the cut sets take the register's spelling.
            lines = stored_lines(store)
            spelt = {*lines}.union(*(rule.events for rule in self.substitutions()))
            rename_in_psa(store, change, other_spellings(spelt, self.ids(), lines))
        return notes

    def contradictions(self) -> Iterator[str]:
        yield from super().contradictions()
        for id_ in sorted({*self.ids()}.intersection(self._store.keys(DISMISSAL))):
            yield f"{id_} is in the register, and dismissed as no human action."

    def import_files(
        self,
        *paths: Annotated[PathLike, Ask("Files", _READABLE, metavar="FILE...")],
        replace: Annotated[bool, Ask("Overwrite", "Let it overwrite what an event has.")] = False,
        end_state: Annotated[
            str | None, Ask("End state", "Whose cut sets, if a file has several.")
        ] = None,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        layout: Layout | None = None,
    ) -> FailuresImported:
        """Events as YAML, MAR-D files and spreadsheets, in any order."""
        files = [Path(path) for path in paths]
        with self._store.action(f"Import {listing(f.name for f in files)}", reason) as change:
            importer = Importer(self._store, change, self, replace, encoding)
            return importer.read(files, end_state, sheet, layout or Layout())

    def export(
        self, path: PathLike, project: str | None = None, replace: bool = False
    ) -> list[str]:
        """In the format of the extension. Returns what that could not hold as it is."""
        file = Path(path)
        suffix = file.suffix.lower().replace(".yml", ".yaml")
        if suffix not in map(str.lower, WRITABLE):
            formats = ", ".join(WRITABLE)
            raise HraError(f"{file.name}: that format cannot be written. Use {formats}.")
        with self._store.snapshot():
            events, combinations, notes = self.all(), self.combinations(), []
            if not events and suffix != ".fay":
                raise HraError("The study has no failure events to export. Add some.")
            if synthetic := [assessment.id for assessment in events if assessment.event.synthetic]:
                notes.append(f"Synthetic, and no estimate for a real plant: {listing(synthetic)}.")
            notes += [f"{event.id}: {event.caveat}" for event in events if event.caveat]
            if combinations and suffix not in (".xlsx", ".yaml"):
                notes.append(
                    f"{file.name} cannot hold the {len(combinations):,} assessed combination(s), "
                    "and a PSA that lacks them takes those errors as independent. "
                    "A workbook (.xlsx) lists them."
                )
            if suffix in (".xlsx", ".csv"):
                return notes + self._write_table(events, file, replace)
            if suffix == ".yaml":
                content, remarks = write_events(events, combinations).encode(), list[str]()
            elif suffix == ".xml":
                content, remarks = open_psa(events)
            else:
                content, remarks = self._mard(events, suffix, project)
        write_file(file, content, replace=replace)
        return notes + remarks

    def _write_table(self, events: Sequence[Assessment], file: Path, replace: bool) -> list[str]:
        header, rows = write_rows(events, [str(self.review_of(a.id, a.event)) for a in events])
        if file.suffix.lower() == ".csv":
            write_file(file, csv_text([header, *rows]).encode(), replace=replace)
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

    def _mard(
        self, events: Sequence[Assessment], suffix: str, project: str | None
    ) -> tuple[bytes, list[str]]:
        project = project or re.sub(r"[^A-Za-z0-9-]", "_", self._store.path.stem.upper())[:48]
        if suffix == ".beh":
            lines, notes = mard_writing.worksheets(events, project, stored_lines(self._store))
        elif suffix == ".bei":
            lines, notes = mard_writing.basic_events(events, project, stored_lines(self._store))
        elif suffix == ".bed":
            lines, notes = mard_writing.descriptions(events, project)
        elif rules := self.substitutions():
            lines, notes = mard_writing.substitutions(rules, project)
        else:
            raise HraError("The study has no substitutions to export.")
        if suffix in (".bei", ".bed"):
            lines[1:1] = [f"* {event.id}: {event.caveat}" for event in events if event.caveat]
        content = "".join(f"{line}\r\n" for line in lines).encode()
        if not content.isascii():
            notes.append("It has letters beyond ASCII, as UTF-8.")
        return content, notes
