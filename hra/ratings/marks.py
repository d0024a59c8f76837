"""What makes a mark valid, however it is entered."""

from collections.abc import Collection

from event_reports.consensus import CONSENSUS, FAILURE
from event_reports.records import ADVERSE, Grade, Mark, Rating, Report, tidy_name
from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.names import listing
from hra.ratings.kinds import PANEL, RATING
from hra.store.about import ABOUT
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store


def rater_name(rater: str) -> str:
    name = tidy_name(rater)
    if not name:
        raise HraError("The rater has no name. Give one.")
    return CONSENSUS if name.casefold() == CONSENSUS else name


def is_derived(store: Store, rater: str) -> bool:
    """Once a panel is convened, the consensus follows from its ratings and decisions."""
    return rater == CONSENSUS and store.hash(PANEL, THE_ONE) is not None


def spelling(rater: str, known: Collection[str]) -> str:
    """Ann and ann are one rater."""
    alike = (name for name in known if name.casefold() == rater.casefold())
    return rater if rater in known else next(alike, rater)


def refuse_conflicts(origin: str, cells: list[str]) -> None:
    if cells:
        raise HraError(
            f"{origin} and this study differ on {len(cells):,} rating(s) by the same name: "
            f"{listing(cells, 6, 90)}. "
            "Give --conflicts copy or here to say which stand, "
            "or apart if two people used that name."
        )


def conflict_text(rater: str, report: str, item: str, here: object, there: object) -> str:
    ours, theirs = getattr(here, "grade", here), getattr(there, "grade", there)
    difference = "quoted otherwise" if ours == theirs else f"{ours} here, {theirs} there"
    return f"{rater}, {report}, {item} ({difference})".replace("None", "blank")


def writer(store: Store, rater: str | None) -> str:
    """The name to rate under."""
    usual = store.require(ABOUT, THE_ONE).rater or store.author
    name = spelling(rater_name(usual if rater is None else rater), store.scope_names(RATING))
    if is_derived(store, name):
        raise HraError(
            "The consensus follows from the raters. "
            "Rate under another name, or settle a disagreement with: hra team settle"
        )
    return name


def regraded(old: Mark | None, grade: Grade) -> Mark:
    """A quotation, or a suggestion, stays only while the grade is on the side that it supported."""
    if old and grade and old.is_adverse == (grade in (1, 2, ADVERSE)):
        return old.model_copy(update={"grade": grade})
    return Mark(grade=grade)


def marked(report: Report, grade: Grade, quote: str | None, old: Mark | None) -> Mark:
    """An empty `quote` removes the old one, and None keeps it where it fits."""
    mark = regraded(old, grade)
    if quote is None or not quote.strip():
        return mark if quote is None else mark.model_copy(update={"quote": ""})
    if not grade:
        raise HraError(
            "A factor that is not mentioned has no quotation. Grade it from 1 to 5 first."
        )
    words = report.find_quote(quote)
    if words is None:
        raise HraError(
            f"{report.id} does not hold the words {listing([quote])!r}. Quote it exactly."
        )
    return mark.model_copy(update={"quote": words})


def put_rating(change: Change, rating: Rating, taxonomy: Taxonomy) -> bool:
    if not (rating.marks or rating.failure):
        return change.delete(RATING, rating.report, rating.rater)
    marks = {factor: rating.marks[factor] for factor in taxonomy.ids if factor in rating.marks}
    ordered = rating.model_copy(update={"marks": marks})
    return change.put(RATING, rating.report, ordered, rating.rater)


def sent_values(rating: Rating | None) -> dict[str, str]:
    """Its grades and its tag, as the cells of a sheet hold them."""
    values = {factor: str(mark.grade) for factor, mark in rating.marks.items()} if rating else {}
    return values | ({FAILURE: rating.failure} if rating and rating.failure else {})
