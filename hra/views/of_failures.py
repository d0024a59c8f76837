"""The views of a study, its HEPs and its PSA."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hra.blocks.document import Block, Intervals, Spans, Table
from hra.failures.assessment import Assessment
from hra.failures.blocks import register_figure
from hra.failures.recordings import slice_blocks
from hra.methods.derivation import Derivation
from hra.notebook.assumptions import Tested
from hra.psa.blocks import importance_blocks
from hra.psa.cut_set_blocks import occurrence_blocks
from hra.psa.dependence_blocks import overview_blocks
from hra.psa.importing import FailuresImported
from hra.psa.listing import Occurrences
from hra.psa.psa import Overview
from hra.psa.risk import Risk
from hra.study.checks import Check
from hra.study.grounds.statement import Why
from hra.study.history_blocks import status_table
from hra.study.study import Study
from hra.study.verification_blocks import check_blocks
from hra.views.rows import Row, row_of, rows_of
from hra.views.view import View, framed, listed, table_of

_MOST_BARS = 15
_INDENT = "\N{EM SPACE}"


def _assessed(assessment: Assessment) -> list[Row]:
    event, spread = assessment.event, assessment.of_record and assessment.distribution
    low, high = (spread and spread.percentile(level) for level in (5, 95))
    about = {"event": event.id, "description": event.description, "method": event.method}
    figures = {"hep": spread and assessment.hep, "p05": low, "p95": high}
    return [about | figures | {"synthetic": event.synthetic, "caveat": assessment.caveat}]


def _methods(assessment: Assessment) -> Iterator[Row]:
    for method, estimate in assessment.estimates.items():
        is_of_record = method == assessment.event.method
        yield {"event": assessment.id, "method": method, "hep": estimate.hep} | {
            "of_record": is_of_record
        }


def _steps(derivation: Derivation) -> Iterator[Row]:
    for depth, step in derivation.walk():
        figure = {"depth": depth, "label": step.label, "value": step.value, "rule": step.rule}
        basis = {"reason": step.basis.reason, "source": step.basis.source}
        yield figure | {"choice": step.choice} | basis


def _derivation_blocks(derivation: Derivation) -> Iterator[Block]:
    rows = [
        (_INDENT * depth + step.label, step.choice, step.basis.reason or "", step.value_text)
        for depth, step in derivation.walk()
    ]
    yield Table("Derivation", ("Step", "Choice", "Reason", "Value"), rows, labels=3)


def _assessment_blocks(assessment: Assessment) -> Iterator[Block]:
    yield table_of("HEP", framed(_assessed(assessment)))
    if assessment.of_record:
        yield from _derivation_blocks(assessment.of_record.derivation)


def _ranges(events: Sequence[Assessment]) -> Iterator[Block]:
    """A range that nobody stated must not pass for a finding."""
    marks = {a.id: "*" for a in events if a.of_record and a.distribution.is_default}
    for figure in register_figure(events):
        if isinstance(figure, Intervals) and any(row[0] in marks for row in figure.rows):
            rows = [(marks.get(row[0], "") + row[0], *row[1:]) for row in figure.rows]
            label = f"{figure.x_label} (* no spread is stated, so a wide default stands in)"
            yield replace(figure, x_label=label, rows=rows)
        else:
            yield figure


def _assessment_figures(assessment: Assessment) -> Iterator[Block]:
    if assessment.of_record:
        yield from _ranges([assessment])
        yield from slice_blocks(assessment)


def _grounds(why: Why) -> Iterator[Row]:
    for (depth, _), ground in zip(why.lines(), why.walk(), strict=True):
        yield {"depth": depth} | {k: v for k, v in row_of(ground).items() if k != "because"}


def _why_blocks(why: Why) -> Iterator[Block]:
    yield Table("Why", ("Statement",), [(_INDENT * depth + text,) for depth, text in why.lines()])


def _importance_bars(risk: Risk) -> Iterator[Block]:
    ranked = sorted(risk.importances, key=lambda importance: -importance.fussell_vesely)
    if bars := [(each.event, 0.0, each.fussell_vesely) for each in ranked[:_MOST_BARS]]:
        caption = f"Shares of {risk.end_state} ({len(bars)} of {len(ranked):,} events)"
        yield Spans(caption, "Fussell–Vesely importance", bars, plain=True)


def _moves(tested: Tested) -> Iterator[Row]:
    moves = tested.moves | ({"the total": tested.total} if tested.total else {})
    for what, (before, after) in moves.items() or [("", (float("nan"),) * 2)]:
        yield {"assumption": tested.name, "what": what, "before": before, "after": after}


VIEWS: dict[type, View] = {
    Study: View(
        lambda study: [status_table(study.status(), study.about.title)],
        {"status": lambda study: rows_of(study.status())},
    ),
    Assessment: View(
        _assessment_blocks,
        {
            "hep": _assessed,
            "methods": _methods,
            "derivation": lambda a: _steps(a.of_record.derivation) if a.of_record else (),
        },
        _assessment_figures,
        _ranges,
    ),
    Derivation: View(_derivation_blocks, {"steps": _steps}),
    Why: View(_why_blocks, {"grounds": _grounds}),
    Risk: View(importance_blocks, listed("importances") | listed("combinations"), _importance_bars),
    Occurrences: View(occurrence_blocks, listed("largest")),
    Overview: View(
        overview_blocks, {"combinations": lambda o: rows_of(o.to_dict()["combinations"])}
    ),
    FailuresImported: View(FailuresImported.blocks),
    Tested: View(tables={"moves": _moves}),
    Check: View(check_blocks, listed("findings") | listed("recomputed")),
}
