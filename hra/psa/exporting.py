"""The register as a file for a PSA, or as a table."""

import re
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, write_file
from hra.base.names import listing
from hra.failures import sheets
from hra.failures.joint_sheet import joint_sheet
from hra.failures.register import Failures
from hra.psa import mard_writing
from hra.psa.kinds import SUBSTITUTIONS
from hra.psa.open_psa import open_psa
from hra.store.kinds import THE_ONE
from hra.store.store import Store
from hra.tables.csv_writing import csv_text
from hra.tables.workbook_writing import Worksheet, write_workbook

_WRITERS = {".beh": mard_writing.worksheets, ".bei": mard_writing.basic_events}
WRITABLE = (".xml", ".BEH", ".BEI", ".BED", ".FAY", ".xlsx", ".csv")


def export(
    store: Store, failures: Failures, path: PathLike, project: str | None, replace: bool
) -> list[str]:
    file, events = Path(path), failures.all()
    if (suffix := file.suffix.lower()) not in map(str.lower, WRITABLE):
        raise HraError(f"{file.name}: that format cannot be written. Use {', '.join(WRITABLE)}.")
    if not events and suffix != ".fay":
        raise HraError("The study has no failure events to export. Add some.")
    notes = [
        f"Synthetic, and no estimate for a real plant: {listing(own)}."
        for own in [[e.id for e in events if e.event.synthetic]]
        if own
    ]
    project = project or re.sub(r"[^A-Za-z0-9-]", "_", store.path.stem.upper())[:48]
    joints = [(each, failures.joint(each)) for each in failures.combinations()]
    if joints and suffix != ".xlsx":
        notes.append(
            f"{file.name} cannot hold the {len(joints):,} assessed combination(s), and a PSA that "
            "lacks them takes those errors as independent. A workbook (.xlsx) lists them."
        )
    if suffix in (".xlsx", ".csv"):
        header, rows = sheets.write_rows(events, [str(failures.review_of(e.id)) for e in events])
        if suffix == ".xlsx":
            others = [joint_sheet(joints)] * bool(joints)
            write_workbook(
                file, [Worksheet("Failure events", header, rows), *others], replace=replace
            )
            return notes
        content, own = csv_text([header, *rows]).encode(), list[str]()
    elif suffix == ".xml":
        content, own = open_psa(events)
    else:
        if suffix in _WRITERS:
            lines, own = _WRITERS[suffix](events, project, failures.stored.psa_lines())
        elif suffix == ".bed":
            lines, own = mard_writing.descriptions(events, project)
        elif rules := store.get(SUBSTITUTIONS, THE_ONE):
            lines, own = mard_writing.substitutions(rules.rules, project)
        else:
            raise HraError("The study has no substitutions to export.")
        content = mard_writing.mard_text(lines).encode()
        own += ["It has letters beyond ASCII, as UTF-8."] * (not content.isascii())
    write_file(file, content, replace=replace)
    return [*notes, *own]
