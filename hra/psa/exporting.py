"""The register as a file for a PSA, or as a table."""

import re
from collections.abc import Sequence
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.base.names import listing
from hra.failures import sheets
from hra.failures.assessment import Assessment
from hra.failures.event_yaml import write_events
from hra.failures.joint_sheet import joint_sheet
from hra.failures.register import Register
from hra.psa import mard_writing
from hra.psa.kinds import stored_lines, stored_substitutions
from hra.psa.open_psa import open_psa
from hra.store.store import Store
from hra.tables.csv_writing import csv_text
from hra.tables.workbook_writing import Worksheet, write_workbook

WRITABLE = (".yaml", ".xml", ".BEH", ".BEI", ".BED", ".FAY", ".xlsx", ".csv")


def export(
    store: Store, register: Register, path: PathLike, project: str | None, replace: bool
) -> list[str]:
    file, events = Path(path), register.all()
    suffix = file.suffix.lower().replace(".yml", ".yaml")
    if suffix not in map(str.lower, WRITABLE):
        raise HraError(f"{file.name}: that format cannot be written. Use {', '.join(WRITABLE)}.")
    if not events and suffix != ".fay":
        raise HraError("The study has no failure events to export. Add some.")
    notes, combinations = [], register.combinations()
    if synthetic := [assessment.id for assessment in events if assessment.event.synthetic]:
        notes.append(f"Synthetic, and no estimate for a real plant: {listing(synthetic)}.")
    if combinations and suffix not in (".xlsx", ".yaml"):
        notes.append(
            f"{file.name} cannot hold the {len(combinations):,} assessed combination(s), "
            "and a PSA that lacks them takes those errors as independent. "
            "A workbook (.xlsx) lists them."
        )
    if suffix in (".xlsx", ".csv"):
        return notes + _write_table(register, events, file, replace)
    if suffix == ".yaml":
        content, remarks = write_events(events, combinations).encode(), list[str]()
    elif suffix == ".xml":
        content, remarks = open_psa(events)
    else:
        project = project or re.sub(r"[^A-Za-z0-9-]", "_", store.path.stem.upper())[:48]
        lines, remarks = _mard(store, events, suffix, project)
        content = mard_writing.mard_text(lines).encode()
        if not content.isascii():
            remarks.append("It has letters beyond ASCII, as UTF-8.")
    write_file(file, content, replace=replace)
    return notes + remarks


def _write_table(
    register: Register, events: Sequence[Assessment], file: Path, replace: bool
) -> list[str]:
    header, rows = sheets.write_rows(events, [str(register.review_of(a.id)) for a in events])
    if file.suffix.lower() == ".csv":
        write_file(file, csv_text([header, *rows]).encode(), replace=replace)
    else:
        pages = [Worksheet("Failure events", header, rows)]
        if joints := [(c, register.joint(c)) for c in register.combinations()]:
            pages.append(joint_sheet(joints))
        write_workbook(file, pages, replace=replace)
    return [
        f"{assessment.id}: its {name} worksheet may be missing. {assessment.problems[name]}"
        for assessment in events
        for name in assessment.event.worksheets.keys() - assessment.figures.keys()
    ]


def _mard(
    store: Store, events: Sequence[Assessment], suffix: str, project: str
) -> mard_writing.Written:
    if suffix == ".beh":
        return mard_writing.worksheets(events, project, stored_lines(store))
    if suffix == ".bei":
        return mard_writing.basic_events(events, project, stored_lines(store))
    if suffix == ".bed":
        return mard_writing.descriptions(events, project)
    if rules := stored_substitutions(store):
        return mard_writing.substitutions(rules, project)
    raise HraError("The study has no substitutions to export.")
