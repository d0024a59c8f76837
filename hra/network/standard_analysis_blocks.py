"""A network's recorded analysis, whole."""

from collections.abc import Iterator

from hra.analyses.decide import DecideAnalysis
from hra.analyses.diagnose import DiagnoseAnalysis
from hra.analyses.protocol import finding_texts
from hra.analyses.results import MODES, MOST_ROWS
from hra.analyses.scenarios import ScenariosAnalysis
from hra.analyses.sensitivity import tornado_blocks
from hra.analyses.uncertainty import UncertaintyAnalysis, band_of
from hra.blocks.document import Block, Heading, Lines, Note, Paragraph, Spans, Table
from hra.blocks.wording import brief, given, probability
from hra.network.standard_analysis import Glance, NetworkAnalysis


def headline(glance: Glance) -> str:
    mode = "filtered" if glance.question.mode == "filter" else "smoothed"
    how = f" ({mode})" if len(glance.beliefs.marginals) > 1 and glance.question.findings else ""
    policy = f", under {glance.beliefs.policy}" if glance.beliefs.policy else ""
    value, known = probability(glance.probability), given(glance.question.findings)
    sentence = f"P({glance.target}) = {value}, given {known}{how}{policy}."
    sentence += f" It is under {glance.question.under}."
    if isinstance(glance, NetworkAnalysis) and glance.uncertainty:
        band = glance.uncertainty.summary
        sentence += f" Mean {brief(band.mean)}, 5–95% {brief(band.p05)} to {brief(band.p95)}."
    return sentence


def glance_figure(glance: Glance) -> Lines | Spans:
    first, *others = beliefs = glance.beliefs.marginals.values()
    if not others:
        return Spans(
            f"P({glance.node})", "Probability", [(s, 0, p) for s, p in first.items()], plain=True
        )
    label = f"P({glance.node} = {glance.state})"
    name = "with the evidence" if glance.question.findings else "without evidence"
    series = {name: [belief[glance.state] for belief in beliefs]}
    return Lines(f"{label} by slice, {glance.question.mode}ed", "Slice", label, series)


def curve(analysis: NetworkAnalysis) -> Lines:
    label = f"P({analysis.node} = {analysis.state})"
    series = {"with the evidence": analysis.curve()} if analysis.question.findings else {}
    series["without evidence"] = analysis.curve(prior=True)
    band = band_of(analysis.uncertainty) if analysis.uncertainty else None
    return Lines(
        f"{label} over time, {MODES[analysis.question.mode]}", "Slice", label, series, band=band
    )


def evidence_table(analysis: NetworkAnalysis, is_all: bool = True) -> Table:
    findings = analysis.question.findings if is_all else analysis.question.typed
    rows = [
        [
            f.node,
            (f"forced to {f.state}" if f.forced else f.state)
            or "likelihood: " + ", ".join(f"{s} {v:g}" for s, v in (f.likelihood or {}).items()),
            f.reason,
        ]
        for f in findings
    ]
    caption = f"Evidence (log probability {analysis.beliefs.log_evidence:.6g})"
    caption = caption if is_all else "Typed evidence"
    width = 3 if any(finding.reason for finding in findings) else 2
    header = ("Node", "Finding", "Reason")[:width]
    return Table(caption, header, [row[:width] for row in rows], labels=width)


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
        yield from DecideAnalysis().blocks(analysis.decision)
    if analysis.beforehand:
        yield Heading("Decisions made before the findings are known", level)
        # Policies by belief may differ within their bounds alone.
        changes = "may change" if analysis.beforehand.by_belief else "changes"
        yield Note(
            f"Knowing the findings {changes} the best policy. "
            f"The probabilities do not assume the policy above, but {analysis.beliefs.policy}."
        )
        yield from DecideAnalysis().blocks(analysis.beforehand)
    if (count := len(analysis.curve())) > 1:
        yield Heading("Over time", level)
        yield (lines := curve(analysis))
        stride = -(-count // MOST_ROWS)
        yield Table(
            lines.y_label + (f", one slice in {stride}" if stride > 1 else ""),
            ("Slice", *(name.capitalize() for name in lines.series)),
            [
                (str(t), *(probability(s[t]) for s in lines.series.values()))
                for t in sorted({*range(0, count, stride), count - 1})
            ],
        )
    yield Heading("Diagnosis", level)
    if not set(map(str, analysis.diagnosis.failure)) <= set(map(str, findings)):
        yield Paragraph(f"The failure was not observed, so this supposes {analysis.target}.")
    yield from DiagnoseAnalysis().blocks(analysis.diagnosis)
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
        blocks = UncertaintyAnalysis().blocks(analysis.uncertainty)
        yield from (block for block in blocks if not isinstance(block, Lines))
    if analysis.comparison:
        yield Heading("Scenarios", level)
        yield from ScenariosAnalysis().blocks(analysis.comparison)
    for request, result in analysis.extras:
        yield Heading(request.title, level)
        if isinstance(result, str):
            yield Note(f"There is no result. {result}")
        else:
            if request.scenario:
                yield Paragraph(f"Under the scenario {request.scenario}, as it stands now.")
            own = list(request.analysis.blocks(result))
            known = f"Given {given(list(finding_texts(request.evidence or {})))}"
            said = (block.text for block in own if isinstance(block, Paragraph))
            if request.evidence and not any(text.startswith(known) for text in said):
                yield Paragraph(f"{known}.")
            yield from own
