"""The first page: the claim, the events that matter, what to fix, how sure, and what is open."""

import math
import textwrap
from collections.abc import Iterator

from hra.base.names import listing
from hra.blocks.document import Block, Links, Note, Paragraph, Table
from hra.blocks.wording import counted, in_a_row, rough, rough_share
from hra.network.standard_analysis import NetworkAnalysis
from hra.psa.risk import Risk
from hra.report.changes_chapter import Changes
from hra.report.data_chapters import DEFAULT_SETTINGS
from hra.report.failure_chapters import DESCRIBED, FailureChapters, band_text
from hra.report.key_findings import KeyFindings, gain
from hra.report.network_chapters import NetworkChapters
from hra.report.verification_chapter import by_kind, places_of, unmet
from hra.study.checks import Check, Remark
from hra.study.outline import ALWAYS, ON_REQUEST, headings, printed

_MOST_KINDS, _MOST_NETWORKS = 4, 3


def summary_blocks(
    networks: NetworkChapters,
    register: FailureChapters,
    changes: Changes,
    check: Check,
    elements: Table,
) -> Iterator[Block]:
    study, key = register.study, register.key
    if synthetic := study.synthetic_inputs():
        yield Note(
            f"The study holds synthetic, model-labelled {in_a_row(synthetic)}. "
            "Its results show the method, and are evidence about no real plant."
        )
    if changes.drifted:
        yield Note(
            "This print has the HEPs that were signed. Those of "
            f"{listing(move.event for move in changes.drifted)} have been corrected since, and "
            "are not to be relied on. Their sheets give both figures."
        )
    if register.events or key.risk:
        yield Paragraph(" ".join(_claim(register)), lead="Result.")
        yield from _leading_table(key, len(register.events))
        if key.leading:
            yield Paragraph(" ".join(_fixes(register)), lead="What to fix first.")
        yield Paragraph(" ".join(_certainty(key, check)), lead="How sure.")
    else:
        yield from _of_networks(networks)
    for finding in changes.findings.values():
        yield Paragraph(finding, lead="Changes.")
    yield Paragraph(" ".join(_open_points(register, check, elements)), lead="Still open.")
    about = study.about
    shown = (*printed(about), *ALWAYS, ON_REQUEST)
    if omitted := [title for title in headings(about) if title not in shown]:
        yield Note(f"The analyst has left these sections out: {'; '.join(omitted)}.")
    places = [("the events", "Failure events")] if register.events else []
    places += [("the total", "Dependence and the PSA")] if key.risk else []
    places += [("the changes", "Changes since sign-off")] if changes.moves else []
    yield Links("For the rest, see the chapters on", [*places, ("the checks", "Verification")])


def _claim(register: FailureChapters) -> Iterator[str]:
    key, count = register.key, counted(len(register.events), "human failure event")
    if risk := key.risk:
        yield (
            f"With the human error probabilities (HEPs) of its {count}, the PSA's total for "
            f"{risk.end_state} is about {rough(risk.total)}, in the PSA's unit."
            f"{_against_its_own(risk)}"
        )
        if key.leading and (first := key.leading[0].importance):
            yield f"{first.event} matters most, with {rough_share(first.fussell_vesely)} of it."
        if _is_provisional(risk):
            yield (
                "The total is provisional: dependence that is not yet assessed could raise it to "
                f"{rough(risk.at_most)}."
            )
    elif key.leading:
        highest = key.leading[0]
        yield f"The human error probability (HEP) of {highest.id} is about {rough(highest.hep)}."
        if len(key.leading) > 1:
            yield f"That is the highest among {count}."
        yield (
            f"The PSA gives no total. {key.problem}"
            if key.problem
            else "The study has no cut sets of a PSA, so it cannot say which adds most to the risk."
        )
    if lacking := [event.id for event in register.events if not event.of_record]:
        yield f"There is no HEP yet for {listing(lacking, 4)}."


def _is_provisional(risk: Risk) -> bool:
    return risk.at_most > 2 * risk.total


def _against_its_own(risk: Risk) -> str:
    if not risk.before:
        return ""
    if rough(risk.total) == rough(risk.before):
        return " The PSA's own figures give the same."
    ratio = risk.total / risk.before
    times = (
        f"{ratio:,.0f}" if ratio >= 10 else f"{ratio:.3g}" if 0.9 < ratio < 1.1 else f"{ratio:.2g}"
    )
    return f" That is {times} times the {rough(risk.before)} of the PSA's own figures."


def _leading_table(key: KeyFindings, registered: int) -> Iterator[Block]:
    rows = []
    for event in key.leading:
        share = [rough_share(event.importance.fussell_vesely)] if event.importance else []
        what = listing([event.description], width=110)
        rows.append((event.id, what, "; ".join(key.drivers(event)), rough(event.hep), *share))
    if not rows:
        return
    header, caption = ["Event", "Description", "What drives it", "HEP"], "The highest HEPs"
    if key.leading[0].importance:
        header.append("Share")
        caption = "The events that matter. Shares overlap where a cut set holds several"
    elif len(rows) == registered:
        caption = "The HEPs"
    yield Table(caption, header, rows, labels=3, beneath=[DESCRIBED])


def _fixes(register: FailureChapters) -> Iterator[str]:
    key = register.key
    figure = "the total" if key.risk else f"the HEP of {key.leading[0].id}"
    if key.risk and _is_provisional(key.risk):
        waiting = sum(together.is_open for together in key.risk.combinations)
        yield f"Before all else, settle the {counted(waiting, 'open combination')} of errors."
    if key.risk and (independent := key.varied.get("independent", math.inf)) < 0.9 * key.risk.total:
        removed = 1 - independent / key.risk.total
        text = f"if every stated level were zero, the total would be {rough_share(removed)} lower."
        is_largest = all(removed > gain(fix) for fix in key.fixes) and not key.ranking_problem
        lead = "The dependence between errors is worth more than any factor"
        yield f"{lead if is_largest else 'The dependence between errors matters'}: {text}"
    fixes = [(_factor_name(register, fix.node), rough_share(gain(fix))) for fix in key.fixes]
    if fixes:
        (best, most), *others = fixes
        yield f"Among the factors, begin with {best}: one level better lowers {figure} by {most}."
        if others:
            next_ = in_a_row([f"{name} ({share})" for name, share in others])
            yield f"The next best {'are' if others[1:] else 'is'} {next_}."
        yield "These gains do not add up, and their cost is not counted."
    elif key.ranking_problem:
        yield f"The factors could not be ranked. {key.ranking_problem}"
    elif not key.without_factors:
        yield f"No factor would lower {figure} by 1% if it were one level better."
    if fixed := key.without_factors:
        names = listing((f"{id_} ({rough_share(share)})" for id_, share in fixed.items()), 3, 220)
        if key.risk:
            yield f"These events have no factor that can be varied: {names}."
            yield "Improving one would gain at most its share."
        else:
            yield f"{next(iter(fixed))} has no factors that hra can vary."


def _factor_name(register: FailureChapters, lever: str) -> str:
    network, _, node = lever.rpartition("/")
    if network in register.study.networks.names():
        return f"{register.words.name(node)} in {network}"
    return register.words.name(lever)


def _certainty(key: KeyFindings, check: Check) -> Iterator[str]:
    if risk := key.risk:
        if {"low", "high"} <= key.varied.keys():
            yield (
                f"With every HEP of the register at its 5th or its 95th percentile, the total is "
                f"{rough(key.varied['low'])} or {rough(key.varied['high'])}. That leaves out the "
                "uncertainty of the PSA's other events, and the cut sets that it had cut off."
            )
        else:
            yield f"The total's range could not be worked out. {key.varying_problem}"
        if risk.at_most > 1.01 * risk.total and not _is_provisional(risk):
            yield f"Dependence that is not yet assessed could raise it to {rough(risk.at_most)}."
    elif key.leading and (first := key.leading[0].assessment):
        band = band_text(first)
        default = ", by a default, since no spread is stated" if band.endswith("*") else ""
        yield f"The 5–95% range of {first.id} is {band.rstrip('*')}{default}."
    again = [figure for figure in check.recomputed if figure.peer is not None]
    if wrong := sum(not figure.agrees for figure in again):
        yield f"A second calculation disagrees with {counted(wrong, 'figure')}."
    elif again:
        yield "A second calculation confirms the arithmetic, but not the inputs."


def _of_networks(networks: NetworkChapters) -> Iterator[Block]:
    if not networks.analyses:
        yield Paragraph("The study has no network's result and no HEP yet.", lead="Result.")
    for name, analysis in list(networks.analyses.items())[:_MOST_NETWORKS]:
        if not isinstance(analysis, NetworkAnalysis):
            yield Note(analysis)
            continue
        text = f"{networks.finding(name, analysis)} It is a state in {name}, and no HEP."
        if name not in networks.recorded:
            text += f" {DEFAULT_SETTINGS.text}"
        yield Paragraph(text, lead="Result.")
        if causes := networks.causes(name, analysis):
            yield Paragraph(causes, lead="What drives it.")
        yield Paragraph(networks.basis(name), lead="What it rests on.")
    if networks.analyses:
        yield Links("See", [("the results of every network", "Results")])


def _open_points(register: FailureChapters, check: Check, elements: Table) -> Iterator[str]:
    kinds = [
        words + _examples(findings)
        for words, findings in by_kind(check).items()
        if findings[0].kind != "synthetic"
    ]
    if kinds:
        more = (
            f"; and {counted(len(kinds) - _MOST_KINDS, 'lesser kind')}"
            if kinds[_MOST_KINDS:]
            else ""
        )
        points = counted(len(check.findings), "point")
        gravest = "; ".join(kinds[:_MOST_KINDS])
        yield f"The checks list {points}, the gravest first: {gravest}{more}."
    else:
        yield "The checks find nothing else." if check.findings else "The checks find nothing."
    if register.events and (lacking := unmet(elements)):
        yield f"Of the elements of an HRA, the study has no record of {in_a_row(lacking)}."


def _examples(findings: list[Remark]) -> str:
    first = findings[0]
    if first.kind in ("needs input", "no result"):
        text = textwrap.shorten(first.text, 90, placeholder="…").rstrip(".")
        return f" ({first.where}: {text})"
    return "" if first.kind == "second-hand" else f" ({places_of(findings, 2, 40)})"
