"""A study's report. Every number in it is computed afresh from the study's inputs."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from hra.base.files import PathLike, check_output, write_file
from hra.base.parameters import Ask
from hra.base.public import public
from hra.blocks.document import Block, Document, Heading, Paragraph
from hra.report.chapters import Chapters
from hra.report.exports import marking_of, renderer
from hra.report.failure_chapters import FailureChapters
from hra.report.summary_chapter import summary_chapter
from hra.study import verification_blocks as verification
from hra.study.checks import check_study
from hra.study.outline import printed
from hra.study.study import Study
from networks.engine.execute import Progress

# These are left out where they have nothing to say. The others then say so.
_OPTIONAL = (
    "Raters and consensus",
    "Dependence and the PSA",
    "What moves the HEPs",
    "Changes since sign-off",
    "Evidence",
    "Experiments and decision support",
    "References",
)
_REFERENCES = {
    "ahp": "Saaty, T. L. (1980). The Analytic Hierarchy Process. McGraw-Hill.",
    "beta": "Atwood, C. L. (1996). Constrained noninformative priors in risk assessment. "
    "Reliability Engineering and System Safety 53, 37–46.",
    "factors": "Kaiser, H. F. (1974). An index of factorial simplicity. Psychometrika 39, 31–36.",
    "agreement": "Krippendorff, K. (2004). Content Analysis, second edition. Sage.",
    "network": "Koller, D. and Friedman, N. (2009). Probabilistic Graphical Models. MIT Press.",
    "r_index": "Røed, W., Mosleh, A., Vinnem, J. E. and Aven, T. (2009). On the use of the hybrid "
    "causal logic method in offshore risk analysis. Reliability Engineering and System Safety 94, "
    "445–455. Used at second hand.",
    "anchored": "Embrey, D. E. and others (1984). SLIM-MAUD. NUREG/CR-3518, US NRC.",
    "ranked": "Fenton, N., Neil, M. and Caballero, J. G. (2007). Using ranked nodes to model "
    "qualitative judgments in Bayesian networks. IEEE Transactions on Knowledge and Data "
    "Engineering 19, 1420–1432.",
    "weighted_sum": "Das, B. (2004). Generating conditional probabilities for Bayesian networks. "
    "arXiv cs/0411034.",
    "dependence": "Swain, A. D. and Guttmann, H. E. (1983). Handbook of Human Reliability "
    "Analysis. NUREG/CR-1278, US NRC.",
}
_FILE = Ask("File", "The .pdf, .docx or .html to write.", flag="--output -o", output=True)
_REVISION = Ask(
    "Revision",
    "Print the revision that was frozen under this name.",
    metavar="NAME",
    empty="the study as it is",
    choose=lambda at: at.study.freezes.all(),
)


@public
def write_report(
    study: Study,
    path: Annotated[PathLike, _FILE],
    progress: Progress | None = None,
    frozen: Annotated[str | None, _REVISION] = None,
    tell: Callable[[str], object] = bool,
    replace: bool = False,
) -> Path:
    """As PDF, Word or HTML, by the extension: of the `frozen` revision, or of the study as it is.

    Results that were out of date are recorded again, if it succeeds. `tell` hears of a missing
    font.

    >>> with hra.create_study("reported.hra") as empty:
    ...     hra.write_report(empty, "report.html").name
    'report.html'
    """
    from hra.report.numbering import missing_fonts

    render = renderer(Path(path))
    check_output(path, replace=replace)

    def write(source: Study) -> Path:
        document = build_report(source, progress)
        for note in missing_fonts(document):
            tell(note)
        return write_file(path, render(document, progress), replace=replace)

    if name := frozen or _still_signed(study):
        with study.frozen(name) as then:
            return write(then)
    if not any(result.out_of_date for result in study.analyses.recorded()):
        return write(study)
    # The outer action lets a failure to write take the new results back with it.
    with study.action("Recompute the out-of-date results for the report"):
        study.analyses.refresh()
        return write(study)


def _still_signed(study: Study) -> str | None:
    """The frozen revision that the study is, unless a correction has moved one of its figures."""
    name = study.freezes.current()
    is_corrected = name and (study.freezes.moves(name) or study.freezes.respread(name))
    return None if is_corrected else name


def build_report(study: Study, progress: Progress | None = None) -> Document:
    with study.snapshot():
        about = study.about
        name = study.freezes.current() if study.failures.signed else _still_signed(study)
        chapters, register = Chapters(study, progress), FailureChapters(study, name)
        check = check_study(study)
        used = chapters.methods() | register.methods()
        cited = {text for key, text in _REFERENCES.items() if key in used}
        by_heading = {
            **chapters.by_heading(),
            **register.by_heading(),
            "Summary": summary_chapter(study, chapters, register, check),
            "Verification": verification.check_blocks(check),
            "References": map(Paragraph, sorted(cited | register.references())),
        }
        blocks: list[Block] = []
        for title in printed(about):
            typed = about.texts.get(title, "").split("\n" if title == "References" else "\n\n")
            content = [*map(Paragraph, filter(str.strip, typed)), *by_heading.get(title, ())]
            if content:
                blocks += [Heading(title), *content]
            elif title.startswith("Scope"):
                blocks += [Heading(title), Paragraph("None is stated.")]
            # A study may be a register alone, and then owes none of the steps before it.
            elif title not in _OPTIONAL and not register.events:
                blocks += [Heading(title), Paragraph("This step has not been done.")]
        marking = marking_of(study, _state(study, name, register))
        return Document(about.title, marking, _facts(study, name), blocks)


def _state(study: Study, name: str | None, register: FailureChapters) -> str:
    if not name:
        return "Draft"
    signed, state = study.freezes.get(name), f"Frozen as {name}"
    if not signed.checker:
        state += ", not checked"
    if not signed.approver:
        state += ", not approved"
    if register.drifted:
        state += ", with signed HEPs that have since been corrected"
    return state


def _facts(study: Study, name: str | None) -> dict[str, str]:
    facts = dict(study.about.block)
    if name:
        signed = study.freezes.get(name)
        facts |= {
            "Frozen": f"{signed.time[:16].replace('T', ' ')} UTC, as {name}",
            "Prepared by": signed.preparer,
            "Checked by": signed.checker or "nobody is named",
            "Approved by": signed.approver or "nobody is named",
        }
    # A login name that nobody typed does not go to a regulator.
    by = f" by {study.stated_author}" if study.stated_author else ""
    return facts | {
        "Study": f"{study.path.name}, revision {study.revision}",
        "Content hash": study.content_hash(),
        "Printed": f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC{by}",
    }
