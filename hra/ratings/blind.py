"""What a rater who works blind may see. Each field is named, so one added later stays out."""

from event_reports.records import Rating, Report
from event_reports.taxonomy import Factor, Taxonomy
from hra.base.records import Source
from hra.ratings.sources import asrs, plain

# What the NRC's forms say of a report itself. Any other column may be someone's view of the event.
_DETAILS = ("Plant Name", "Site", "Report Date", "Accession #", "Revision")


def blind_report(report: Report) -> Report:
    details = {name: value for name, value in report.details.items() if name in _DETAILS}
    return Report(
        id=report.id,
        # ASRS's coders wrote the synopsis.
        title="" if report.format == asrs.FORMAT else report.title,
        date=report.date,
        issued=report.issued,
        text=report.text,
        details={} if report.format == plain.FORMAT else details,
        revises=report.revises,
        source=report.source and Source(file=report.format, sha256="", format=report.format),
        synthetic=report.synthetic,
    )


def blind_rating(rating: Rating) -> Rating:
    return Rating(
        rater=rating.rater,
        report=rating.report,
        marks=rating.marks,
        failure=rating.failure,
        synthetic=rating.synthetic,
    )


def blind_taxonomy(taxonomy: Taxonomy) -> Taxonomy:
    shown = {"id", "label", "aliases", "question", "levels", "cues"}
    factors = tuple(Factor(**factor.model_dump(include=shown)) for factor in taxonomy.factors)
    return Taxonomy(name=taxonomy.name, factors=factors)
