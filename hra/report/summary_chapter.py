"""The report's first chapter: its results, what they rest on, and what is not done."""

from collections.abc import Iterator

from hra.analyses.decide import decision_headline
from hra.base.names import listing
from hra.blocks.document import Block, Links, Note, Paragraph
from hra.blocks.wording import counted
from hra.failures import blocks as failures
from hra.network.standard_analysis_blocks import headline
from hra.report.chapters import Chapters
from hra.report.failure_chapters import FailureChapters
from hra.study import history_blocks as record
from hra.study import verification_blocks as verification
from hra.study.checks import Check
from hra.study.outline import ALWAYS, headings, printed
from hra.study.study import Study


def summary_chapter(
    study: Study, chapters: Chapters, register: FailureChapters, check: Check
) -> Iterator[Block]:
    about = study.about
    yield from map(Paragraph, filter(str.strip, about.summary.split("\n\n")))
    if synthetic := study.synthetic_inputs():
        yield Note(
            f"The study holds synthetic, model-labelled {listing(synthetic)}. "
            "Its results show the method, and are evidence about no real plant."
        )
    if register.events:
        yield failures.register_table(register.events, register.reviews)
    yield from register.summary()
    for name in chapters.networks:
        yield from _network_summary(chapters, name)
    yield Paragraph(
        f"The checks list {counted(len(check.findings), 'point')} for a reviewer. "
        + verification.recheck_text(check)
    )
    yield Links("See", [("the verification", "Verification")])
    if steps := [step for step in study.status() if step.state not in ("done", "optional")]:
        yield record.status_table(steps, "Steps not done")
    if omitted := [title for title in headings(about) if title not in (*printed(about), *ALWAYS)]:
        yield Note(f"The analyst has left these sections out: {'; '.join(omitted)}.")


def _network_summary(chapters: Chapters, name: str) -> Iterator[Block]:
    yield Paragraph(_basis(chapters, name))
    if isinstance(analysis := chapters.analyses[name], str):
        yield Note(analysis)
    else:
        yield Paragraph(headline(analysis))
        if analysis.decision:
            yield Paragraph(decision_headline(analysis.decision))
    tables = list(chapters.networks[name].spec.tables())
    if count := sum(table.recipe.is_illustrative for table in tables):
        yield Note(
            f"{count} of its {len(tables)} tables hold illustrative numbers, "
            "which are nobody's estimate. The Model section names them."
        )
    yield Links("See", [("its results", f"results {name}"), ("the model", f"model {name}")])


def _basis(chapters: Chapters, name: str) -> str:
    study = chapters.study
    rated = len({rating.report for ratings in chapters.ratings.values() for rating in ratings})
    reports = f"{counted(len(chapters.reports), 'report')} ({rated:,} rated)"
    judgments = counted(len(study.networks.judgments_of(name)), "judgment")
    basis = f"The network {name} rests on a study of {reports} and on {judgments}."
    if not chapters.reports:
        return basis
    network = chapters.networks[name]
    tables = list(network.spec.tables())
    if learnt := {table.name: table.recipe.learnt for table in tables if table.recipe.learnt}:
        source = next(iter(learnt.values())).source
        return (
            f"{basis} {len(learnt)} of its {len(tables)} tables are learnt from {source}, "
            f"with the correction for seeing failures only: {listing(learnt)}."
        )
    if network.spec.from_reports:
        return f"{basis} Its factors' tables are to be learnt from the reports, and it needs input."
    if fitted := study.priors.in_force(name):
        return f"{basis} The priors of {listing(fitted)} are set from the reports."
    return (
        f"{basis} The reports are background to its choice of factors: "
        "none of its tables is computed from them."
    )
