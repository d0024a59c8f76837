"""The register of failure events, joined to the study's copy of the PSA."""

from collections.abc import Iterator
from typing import Annotated

from hra.base.files import PathLike
from hra.base.parameters import Ask
from hra.failures.psa_lines import BasicEvent, Substitution
from hra.failures.register import Register
from hra.psa import exporting, importing, names
from hra.psa.kinds import DISMISSAL, PSA_LINE, stored_lines, stored_substitutions
from hra.store.store import Change
from hra.tables.layout import Layout

_READABLE = "Events as YAML, MAR-D (.BEH .BEI .BED .FAY .ESC), or a table."


class Failures(Register):
    def psa_line(self, id_: str) -> BasicEvent | None:
        return self._store.read(PSA_LINE, id_)

    def substitutions(self) -> tuple[Substitution, ...]:
        return stored_substitutions(self._store)

    def _follow_in_psa(self, change: Change, old: str | None, new: str | None) -> list[str]:
        store, notes = self._store, []
        if old and new:
            notes = names.follow_new_id(store, change, old, new)
        elif old:
            names.restore_name(store, change, old, self.ids())
        if new:
            # SAPHIRE takes a name in either case, so the cut sets take the register's spelling.
            lines = stored_lines(store)
            spelt = {*lines}.union(*(rule.events for rule in self.substitutions()))
            names.rename_in_psa(store, change, names.other_spellings(spelt, self.ids(), lines))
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
    ) -> importing.FailuresImported:
        """Events as YAML, MAR-D files and spreadsheets, in any order."""
        importer = importing.Importer(self._store, self, replace, encoding)
        return importer.read(paths, end_state, sheet, layout or Layout(), reason)

    def export(
        self, path: PathLike, project: str | None = None, replace: bool = False
    ) -> list[str]:
        """In the format of the extension. Returns what that could not hold as it is."""
        with self._store.snapshot():
            return exporting.export(self._store, self, path, project, replace)
