"""A study's report. Every number in it is computed afresh from the study's inputs."""

import dataclasses
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, get_args

from hra.base.errors import HraError
from hra.base.files import PathLike, check_output, read_file, write_file
from hra.base.parameters import Ask
from hra.base.public import public
from hra.blocks.document import Block, Document, Heading, Links, Paper, Paragraph
from hra.network.pgmpy_process import start_pgmpy
from hra.report import closing_chapters as closing
from hra.report.changes_chapter import Changes
from hra.report.chapter import Chapter
from hra.report.data_chapters import DataChapters
from hra.report.elements import elements_table
from hra.report.evidence_chapter import EvidenceChapter
from hra.report.exports import marking_of, renderer
from hra.report.failure_chapters import FailureChapters
from hra.report.network_chapters import NetworkChapters
from hra.report.settings_chapter import settings_chapter
from hra.report.summary_chapter import summary_blocks
from hra.report.total_chapter import TotalChapter
from hra.report.verification_chapter import verification_chapter
from hra.study.checks import check_study
from hra.study.outline import printed
from hra.study.study import Study
from networks.engine.execute import Progress

_PAPER = Ask("Paper", "The page's size.", empty="the template's, or else a4")
_TEMPLATE = Ask("Template", "A .docx or .dotx whose styles, page and cover a Word report takes.")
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
    paper: Annotated[Paper | None, _PAPER] = None,
    template: Annotated[PathLike | None, _TEMPLATE] = None,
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
    if paper not in (None, *get_args(Paper)):
        raise HraError(f"There is no `paper` {paper}. Choose a4 or letter.")
    styles = _template(template, Path(path)) if template else None
    check_output(path, [template] if template else [], replace=replace)

    def write(source: Study) -> Path:
        document = dataclasses.replace(build_report(source, progress), paper=paper, template=styles)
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


def _template(template: PathLike, path: Path) -> bytes:
    """It is tried before the report is worked out."""
    from hra.report.word_file import opened_template

    if path.suffix.lower() != ".docx":
        raise HraError(
            f"`template` is for a Word report, and {path.name} is none. End it in .docx."
        )
    opened_template(content := read_file(template).content)
    return content


def _still_signed(study: Study) -> str | None:
    """The frozen revision that the study is, unless a correction has moved one of its figures."""
    name = study.freezes.current()
    is_corrected = name and (study.freezes.moves(name) or study.freezes.respread(name))
    return None if is_corrected else name


def build_report(study: Study, progress: Progress | None = None) -> Document:
    with study.snapshot(), study.ratings.parsed_once():
        if study.networks.names():
            start_pgmpy()
        name = study.freezes.current() if study.failures.signed else _still_signed(study)
        networks = NetworkChapters(study, progress)
        register, check = FailureChapters(networks, name), check_study(study)
        data = DataChapters(study, register.words)
        changes = Changes(study, name, register.key.risk.total if register.key.risk else None)
        elements = elements_table(register, check)
        chapters: dict[str, Callable[[], Chapter]] = {
            "Summary": lambda: Chapter(
                [*summary_blocks(networks, register, changes, check, elements)]
            ),
            "Scope and assumptions": register.scope,
            "Failure events": register.register,
            "Dependence and the PSA": TotalChapter(register).chapter,
            "What moves the HEPs": register.analyses,
            "Changes since sign-off": changes.chapter,
            "Results": networks.results,
            "Model": networks.models,
            "Evidence": EvidenceChapter(networks).chapter,
            "Judgments": data.judgments,
            "Data": data.data,
            "Raters and consensus": data.raters,
            "Factor analysis": data.factors,
            "Trends by year": data.trends,
            "Experiments and decision support": lambda: closing.experiments_chapter(
                study, register.words
            ),
            "Verification": lambda: verification_chapter(register, check, elements),
            "Limits": lambda: closing.limits_chapter(study),
            "References": lambda: closing.references_chapter(networks, register),
            "Probability tables": networks.tables,
            "Settings": lambda: settings_chapter(networks),
            "Audit trail": lambda: closing.audit_trail(study),
        }
        blocks = _in_order(study, {t: chapters.get(t, Chapter)() for t in printed(study.about)})
        marking = marking_of(study, _state(study, name, bool(changes.drifted)))
        return Document(study.about.title, marking, _facts(study, name), blocks)


def _in_order(study: Study, chapters: dict[str, Chapter]) -> list[Block]:
    """The body, and then the appendices. A chapter with nothing to say is left out."""
    body, appendices, is_page_ended = list[Block](), list[Block](), True
    for title, chapter in chapters.items():
        own, details = _own_text(study, title), chapter.appendix
        if details and not chapter.body:
            # It has no finding, and so is an appendix alone.
            details, own = [*own, *details], []
        content = [*chapter.body, *own] if title == "Summary" else _after_finding(chapter, own)
        if content or title.startswith("Scope"):
            body += [Heading(title), *(content or [Paragraph("None is stated.")])]
        anchor = f"details {title}" if content else title
        if details:
            appendices += [Heading(title, 1, anchor, True, starts_page=is_page_ended), *details]
            # The last of the sheets keeps its page to itself.
            is_page_ended = any(isinstance(b, Heading) and b.starts_page for b in details)
        if details and content:
            body.append(Links("For the details, see", [("its appendix", anchor)]))
    return [*body, *appendices]


def _after_finding(chapter: Chapter, own: list[Block]) -> list[Block]:
    has_finding = bool(chapter.details and chapter.body) and isinstance(chapter.body[0], Paragraph)
    return [chapter.body[0], *own, *chapter.body[1:]] if has_finding else [*own, *chapter.body]


def _own_text(study: Study, title: str) -> list[Block]:
    about = study.about
    text = about.texts.get(title, "")
    if title == "References":
        return [Paragraph(line) for line in text.split("\n") if line.strip()]
    if title != "Summary":
        return study.text_blocks(text, title)
    blocks = study.text_blocks(f"{about.summary}\n\n{text}", title)
    if blocks and isinstance(blocks[0], Paragraph):
        blocks[0] = dataclasses.replace(blocks[0], lead="What was studied.")
    return blocks


def _state(study: Study, name: str | None, has_drifted: bool) -> str:
    if not name:
        return "Draft"
    signed, state = study.freezes.get(name), f"Frozen as {name}"
    if not signed.checker:
        state += ", not checked"
    if not signed.approver:
        state += ", not approved"
    if has_drifted:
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
