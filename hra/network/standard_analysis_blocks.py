"""A network's recorded analysis, whole."""

from collections.abc import Iterator

from hra.analyses.answers import answer_blocks
from hra.analyses.policy_blocks import decision_blocks
from hra.analyses.result_blocks import MODES, diagnosis_blocks, tornado_blocks
from hra.analyses.variation_blocks import band_of, comparison_blocks, uncertainty_blocks
from hra.blocks.document import Block, Heading, Lines, Note, Paragraph, Spans, Table
from hra.blocks.wording import brief, given, probability
from hra.network.standard_analysis import Glance, NetworkAnalysis

_MOST_SLICES = 50


def glance_headline(found: Glance) -> str:
    mode = "filtered" if found.question.mode == "filter" else "smoothed"
    how = f" ({mode})" if len(found.beliefs.marginals) > 1 and found.question.findings else ""
    policy = f", under {found.beliefs.policy}" if found.beliefs.policy else ""
    value, known = probability(found.probability), given(found.question.findings)
    return f"P({found.target}) = {value}, given {known}{how}{policy}."


def glance_figure(found: Glance) -> Lines | Spans:
    first, *others = beliefs = found.beliefs.marginals.values()
    if not others:
        return Spans(
            f"P({found.node})", "Probability", [(s, 0, p) for s, p in first.items()], plain=True
        )
    label, name = (
        f"P({found.node} = {found.state})",
        "with the evidence" if found.question.findings else "without evidence",
    )
    return Lines(
        f"{label} by slice, {found.question.mode}ed",
        "Slice",
        label,
        {name: [each[found.state] for each in beliefs]},
    )


def headline(analysis: NetworkAnalysis) -> str:
    spread = ""
    if band := analysis.uncertainty and analysis.uncertainty.summary:
        spread = f" Mean {brief(band.mean)}, 5–95% {brief(band.p05)} to {brief(band.p95)}."
    return glance_headline(analysis.glance) + spread


def curve(analysis: NetworkAnalysis) -> Lines:
    label = f"P({analysis.node} = {analysis.state})"
    series = {"with the evidence": analysis.curve()} if analysis.question.findings else {}
    series["without evidence"] = analysis.curve(prior=True)
    band = band_of(analysis.uncertainty) if analysis.uncertainty else None
    return Lines(
        f"{label} over time, {MODES[analysis.question.mode]}", "Slice", label, series, band=band
    )


def evidence_table(analysis: NetworkAnalysis, is_all: bool = True) -> Table:
    rows = [
        (
            f.node,
            (f"forced to {f.state}" if f.forced else f.state)
            or "likelihood: " + ", ".join(f"{s} {v:g}" for s, v in (f.likelihood or {}).items()),
        )
        for f in analysis.question.findings
    ]
    caption = f"Evidence (log probability {analysis.beliefs.log_evidence:.6g})"
    caption = caption if is_all else "Typed evidence"
    return Table(caption, ("Node", "Finding"), rows, labels=2)


def analysis_blocks(
    analysis: NetworkAnalysis, level: int = 3, with_evidence: bool = True
) -> Iterator[Block]:
    findings = analysis.question.findings
    yield Paragraph(headline(analysis))
    yield from map(Note, analysis.notes)
    if findings and with_evidence:
        yield evidence_table(analysis)
    if analysis.decision:
        yield Heading("Decisions", level)
        yield from decision_blocks(analysis.decision)
    if analysis.beforehand:
        yield Heading("Decisions made before the findings are known", level)
        yield Note(
            "Knowing the findings changes the best policy. The probabilities do not assume the "
            f"policy above, but {analysis.beliefs.policy}."
        )
        yield from decision_blocks(analysis.beforehand)
    if (count := len(analysis.curve())) > 1:
        yield Heading("Over time", level)
        yield (lines := curve(analysis))
        stride = -(-count // _MOST_SLICES)
        yield Table(
            lines.y_label + (f", one slice in {stride}" if stride > 1 else ""),
            ("Slice", *(name.capitalize() for name in lines.series)),
            [
                (str(t), *(probability(s[t]) for s in lines.series.values()))
                for t in sorted({*range(0, count, stride), count - 1})
            ],
        )
    yield Heading("Diagnosis", level)
    if len(analysis.diagnosis.findings) > len(findings):
        yield Paragraph(f"No state is observed, so this supposes {analysis.target}.")
    yield from diagnosis_blocks(analysis.diagnosis)
    yield Heading("Sensitivity", level)
    if analysis.question.mode == "filter":
        yield Paragraph(
            "Diagnosis and sensitivity look back over the whole run, and use all findings."
        )
    yield from tornado_blocks(analysis.sensitivity, causes_only=True)
    if analysis.variants:
        yield Table(
            "The result under other readings of the R-index",
            ("R-index tables", f"P({analysis.target})"),
            [(name, probability(value)) for name, value in analysis.variants.items()],
        )
    if analysis.uncertainty:
        yield Heading("Uncertainty", level)
        # The curve above has the band.
        yield from (b for b in uncertainty_blocks(analysis.uncertainty) if not isinstance(b, Lines))
    if analysis.comparison:
        yield Heading("Scenarios", level)
        yield from comparison_blocks(analysis.comparison)
    for request, found in analysis.extras:
        yield Heading(request.title, level)
        yield from (
            [Note(f"There is no result. {found}")]
            if isinstance(found, str)
            else answer_blocks(found)
        )
