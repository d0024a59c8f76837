"""A study's report. Every number in it is computed afresh from the study's inputs."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

from hra.base.errors import HraError
from hra.base.files import PathLike, check_output, write_file
from hra.base.names import listing
from hra.blocks.document import Block, Document, Heading, Links, Note, Paragraph
from hra.blocks.wording import counted
from hra.failures import blocks as failures
from hra.report.chapters import Chapters
from hra.report.failure_chapters import FailureChapters
from hra.study import history_blocks as record
from hra.study import verification_blocks as verification
from hra.study.checks import Check, check_study
from hra.study.outline import ALWAYS, headings, printed
from hra.study.study import Study
from networks.engine.execute import Progress

FORMATS = (".pdf", ".docx", ".html")
# These are left out where they have nothing to say. The others then say so.
_OPTIONAL = (
    "Raters and consensus",
    "Dependence and the PSA",
    "Changes since sign-off",
    "Evidence",
    "Experiments and decision support",
    "References",
)


def write_report(
    study: Study,
    path: PathLike,
    progress: Progress | None = None,
    frozen: str | None = None,
    tell: Callable[[str], object] = bool,
    replace: bool = False,
) -> Path:
    """As PDF, Word or HTML, by the extension: of the `frozen` revision, or of the study as it is.

    Results that were out of date are recorded again, if it succeeds. `tell` hears of a missing
    font.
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
    stale = any(each.out_of_date for each in study.analyses.recorded())
    # The outer action lets a failure to write take the new results back with it.
    with (
        study.action("Recompute the out-of-date results for the report") if stale else nullcontext()
    ):
        if stale:
            study.analyses.refresh()
        return write(study)


def _still_signed(study: Study) -> str | None:
    """The frozen revision that the study is, unless a correction has moved one of its figures."""
    name = study.freezes.current()
    is_corrected = name and (study.freezes.moves(name) or study.freezes.respread(name))
    return None if is_corrected else name


def renderer(path: Path) -> Callable[[Document, Progress | None], bytes]:
    match path.suffix.lower():
        case ".pdf":
            from hra.report.pdf import render_pdf

            return render_pdf
        case ".docx":
            from hra.report.word import render_word

            return render_word
        case ".html" | ".htm":
            from hra.report.html import render_html

            return render_html
    raise HraError(f"{path.name}: a report is written as {', '.join(FORMATS)}. End its name so.")


def build_report(study: Study, progress: Progress | None = None) -> Document:
    with study.snapshot():
        about = study.about
        name = study.freezes.current() if study.failures.signed else _still_signed(study)
        own, register = Chapters(study, progress), FailureChapters(study, name)
        check = check_study(study)
        chapters = {
            **own.by_heading(),
            **register.by_heading(),
            "Summary": _summary(study, own, register, check),
            "Verification": verification.check_blocks(check),
            "References": own.references(register.methods()),
        }
        blocks: list[Block] = []
        for title in printed(about):
            typed = about.texts.get(title, "").split("\n" if title == "References" else "\n\n")
            content = [*map(Paragraph, filter(str.strip, typed)), *chapters.get(title, ())]
            # A study may be a register alone, and then owes none of the steps before it.
            is_owed = title.startswith("Scope") or not (title in _OPTIONAL or register.events)
            if content or is_owed:
                empty = (
                    "None is stated."
                    if title.startswith("Scope")
                    else "This step has not been done."
                )
                blocks += [Heading(title), *(content or [Paragraph(empty)])]
        return Document(about.title, _marking(study, name, register), _facts(study, name), blocks)


def _marking(study: Study, name: str | None, register: FailureChapters) -> str:
    state = "Draft"
    if name:
        signed = study.freezes.get(name)
        lacking = ["not checked"] * (not signed.checker) + ["not approved"] * (not signed.approver)
        if register.drifted:
            lacking.append("with signed HEPs that have since been corrected")
        state = ", ".join([f"Frozen as {name}", *lacking])
    return state + " · synthetic, model-labelled inputs" * bool(study.synthetic_inputs())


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


def _summary(
    study: Study, own: Chapters, register: FailureChapters, check: Check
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
    yield from own.summary()
    yield Paragraph(
        f"The checks list {counted(len(check.findings), 'point')} for a reviewer. "
        + verification.recheck_text(check)
    )
    yield Links("See", [("the verification", "Verification")])
    if steps := [step for step in study.status() if step.state not in ("done", "optional")]:
        yield record.status_table(steps, "Steps not done")
    if omitted := [each for each in headings(about) if each not in (*printed(about), *ALWAYS)]:
        yield Note(f"The analyst has left these sections out: {'; '.join(omitted)}.")
