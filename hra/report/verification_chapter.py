"""What the checks find, how the numbers were worked out again, and what the study leaves out."""

from collections import defaultdict

from hra.base.names import listing
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import counted, in_a_row
from hra.report.chapter import Chapter
from hra.report.elements import NOT_MET
from hra.report.failure_chapters import FailureChapters
from hra.study import history_blocks as record
from hra.study import verification_blocks as verification
from hra.study.checks import Check, Remark

# From the gravest on.
_KINDS = {
    "disagreement": "a second calculation disagrees",
    "no result": "there is no result",
    "out of date": "a result or a review is out of date",
    "needs input": "input is needed",
    "illustrative": "numbers are nobody's estimate",
    "departure": "a method's rule is departed from",
    "inconsistent": "a judgment is inconsistent",
    "doubtful table": "a table is doubtful",
    "open comment": "a reviewer's comment is unanswered",
    "not reviewed": "independent review is lacking",
    "missing reason": "a reason or a source is missing",
    "not validated": "evidence is not validated",
    "second-hand": "table values are not yet checked against their publication",
    "from the reports": "tables that are learnt from the reports carry cautions",
    "synthetic": "inputs are synthetic",
}
_NOUNS = {
    "Identify": "identification",
    "Screen": "screening",
    "Define": "definition",
    "Quantify": "quantification",
    "Dependence": "assessing dependence",
}
_MOST_OF_A_KIND = 3


def by_kind(check: Check) -> dict[str, list[Remark]]:
    """In words, the gravest first."""
    kinds = defaultdict[str, list[Remark]](list)
    for finding in check.findings:
        kinds[finding.kind].append(finding)
    ordered = [kind for kind in (*_KINDS, *kinds) if kind in kinds]
    return {_KINDS.get(kind, kind): kinds[kind] for kind in ordered}


def unmet(elements: Table) -> list[str]:
    lacking = (element for element, standing, *_ in elements.rows if standing == NOT_MET)
    return [_NOUNS.get(element, element.lower()) for element in lacking]


def verification_chapter(register: FailureChapters, check: Check, elements: Table) -> Chapter:
    text = f"The checks list {counted(len(check.findings), 'point')} for a reviewer."
    if register.events and (lacking := unmet(elements)):
        text += f" Of the elements of an HRA, the study has no record of {in_a_row(lacking)}."
    body: list[Block] = [Paragraph(f"{text} {verification.recheck_text(check)}"), elements]
    rows = [
        (words.capitalize(), places_of(findings, _MOST_OF_A_KIND, 120), f"{len(findings):,}")
        for words, findings in by_kind(check).items()
    ]
    if rows:
        body.append(
            Table("The open points, the gravest first", ("What", "Where", "Points"), rows, 2)
        )
    details = [*verification.check_blocks(check)]
    study = register.study
    if steps := [step for step in study.status() if step.state not in ("done", "optional")]:
        details.append(record.status_table(steps, "Steps not done"))
    chapter = Chapter(body, details).changed(
        lambda blocks: register.words.blocks(blocks, names=False)
    )
    return chapter.with_the_rest_in("the output of hra check --json")


def places_of(findings: list[Remark], most: int, width: int) -> str:
    # The key of a table's value means nothing to a reader.
    places = ("the methods' tables" if f.kind == "second-hand" else f.where for f in findings)
    return listing(dict.fromkeys(places), most, width)
