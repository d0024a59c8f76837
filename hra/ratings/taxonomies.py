"""The factors of a study, and how its sources' codes stand for them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from event_reports.records import Rating
from event_reports.taxonomy import Taxonomy as Taxonomy
from hra.base.errors import HraError
from hra.base.files import PathLike, TableLike, write_file
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.validation import validated
from hra.base.yaml_text import dump_yaml
from hra.ratings.kinds import RATING, REPORT, TAXONOMY
from hra.ratings.marks import put_rating
from hra.ratings.ratings import Ratings
from hra.ratings.sources.codes import CODERS, rating_from_codes, short_code
from hra.ratings.taxonomy_files import YAML_SUFFIXES, read_taxonomy
from hra.store.kinds import THE_ONE
from hra.store.store import Store
from hra.tables.layout import Layout

_SOURCE = Ask("Taxonomy", "eleven, spar-h, hfacs, a YAML file or a table.", metavar="TAXONOMY")
_OUTPUT = Ask("YAML file", "The YAML file to write.", flag="--output -o", output=True)

# It is public here, and declared in a package that knows nothing of that.
public(Taxonomy)


@public
class Taxonomies:
    def __init__(self, store: Store, ratings: Ratings) -> None:
        self._store, self._ratings = store, ratings

    def get(self) -> Taxonomy:
        return self._ratings.taxonomy

    def export(self, path: Annotated[PathLike, _OUTPUT], replace: bool = False) -> Path:
        if (file := Path(path)).suffix.lower() not in YAML_SUFFIXES:
            raise HraError(f"{file.name}: a taxonomy is written as YAML. End the name with .yaml.")
        text = dump_yaml(self.get().model_dump(exclude_defaults=True))
        return write_file(path, text.encode(), replace=replace)

    def use(
        self,
        source: Annotated[TableLike | Taxonomy, _SOURCE],
        reason: str = "",
        encoding: str | None = None,
        sheet: str | None = None,
        layout: Layout | None = None,
    ) -> list[str]:
        """Takes a shipped one or a file, and returns notes. No person's rating is dropped."""
        after = read_taxonomy(source, encoding, sheet, layout)
        return self._replace(after, f"Use the taxonomy {after.name}", reason)

    def set_factor(self, id_: str, reason: str = "", **fields: Any) -> list[str]:
        """Adds a factor, or changes its label, question, levels, cues or aliases."""
        factors = {factor.id: factor.model_dump() for factor in self.get().factors}
        summary = f"{'Change' if id_ in factors else 'Add'} the factor {id_}"
        factors[id_] = factors.get(id_, {"id": id_}) | fields
        return self._replace(self._with(list(factors.values())), summary, reason)

    def remove_factor(self, name: str, reason: str = "") -> list[str]:
        id_ = self.get().require(name).id
        factors = [factor.model_dump() for factor in self.get().factors if factor.id != id_]
        return self._replace(self._with(factors), f"Remove the factor {id_}", reason)

    def map_codes(self, changes: Mapping[str, str | None], reason: str = "") -> list[str]:
        """Maps a source's codes to factors, or with None to none."""
        before = self.get()
        codes = before.code_map
        sql = (
            "SELECT DISTINCT value FROM catalogue JOIN documents ON documents.id = document,"
            " json_each(body, '$.codes')"
        )
        known = {short_code(code) for (code,) in self._store.query(sql)} | codes.keys()
        for name, factor in changes.items():
            codes.pop(code := _full_code(name, known), None)
            if factor:
                codes[code] = before.require(factor).id
        factors = [
            factor.model_dump() | {"codes": [code for code in codes if codes[code] == factor.id]}
            for factor in before.factors
        ]
        pairs = ", ".join(f"{code} to {factor or 'nothing'}" for code, factor in changes.items())
        return self._replace(self._with(factors), f"Map the codes {pairs}", reason)

    def _with(self, factors: list[dict[str, Any]]) -> Taxonomy:
        name = self.get().name.removesuffix(", changed")
        return validated(Taxonomy, {"name": f"{name}, changed", "factors": factors})

    def _replace(self, after: Taxonomy, summary: str, reason: str) -> list[str]:
        with self._store.action(summary, reason) as change:
            before, derived, rated = self.get(), 0, set()
            if before.factors == after.factors and before.name in after.name:
                return []
            change.put(TAXONOMY, THE_ONE, after)
            for rater in self._store.scopes(RATING):
                for rating in self._store.all(RATING, rater).values():
                    by_hand, new = self._rederived(rating, before, after)
                    if lost := sorted(by_hand - set(after.ids)):
                        raise HraError(
                            f"{rater} has rated {listing(lost)}, which would be lost. "
                            "Keep those factors, "
                            "or start another study with: hra init NAME.hra --taxonomy"
                        )
                    rated |= by_hand
                    if new != rating:
                        derived += put_rating(change, new, after)
        notes = [f"{derived:,} rating(s) from sources' codes changed."] if derived else []
        kept = (factor for factor in after.factors if factor.id in rated)
        if reworded := listing(f.id for f in kept if f.levels != before.require(f.id).levels):
            notes.append(f"{reworded}: rated under other wording. Check that it still holds.")
        return notes

    def _rederived(
        self, rating: Rating, before: Taxonomy, after: Taxonomy
    ) -> tuple[set[str], Rating]:
        """The factors that a person has marked, and the rating under the new codes."""
        if rating.rater not in CODERS:
            return set(rating.marks), rating
        report = self._store.require(REPORT, rating.report)
        old, new = (rating_from_codes(report, side.code_map) for side in (before, after))
        if not (old and new):
            return set(rating.marks), rating
        edited = {f: mark for f, mark in rating.marks.items() if old.marks.get(f) != mark}
        cleared = old.marks.keys() - rating.marks.keys()
        marks = {f: mark for f, mark in (new.marks | edited).items() if f not in cleared}
        return set(edited), rating.model_copy(update={"marks": marks})


def _full_code(name: str, known: set[str]) -> str:
    wanted = name.strip().casefold()
    fitting = [c for c in known if wanted in (c.casefold(), c.casefold().partition(": ")[2])]
    if len(fitting) != 1:
        hint = choices(name, sorted(fitting or known))
        raise HraError(f"{name} names no single code of this study. {hint}")
    return fitting[0]
