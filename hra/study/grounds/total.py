"""Under the PSA's total: its parts by the human actions in them, and the events' HEPs."""

import math
from collections.abc import Iterator
from dataclasses import replace

from hra.base.names import listing
from hra.blocks.wording import counted, percent, scientific
from hra.psa.quantifier import Quantifier
from hra.psa.risk import APPROXIMATE, Importance
from hra.study.features import Features
from hra.study.grounds.event import EventGrounds
from hra.study.grounds.reports import ReportGrounds
from hra.study.grounds.statement import Why

_MOST_PARTS, _MOST_EVENTS, _MOST_FOLLOWED = 8, 12, 10


def total_grounds(study: Features) -> Why:
    risk, quantifier, reports = study.psa.risk(), study.psa.quantifier(), ReportGrounds(study)

    def event(importance: Importance, is_followed: bool) -> Why:
        name, share = importance.event, importance.fussell_vesely
        text = f"{name} fails in {percent(share, 2)}: {scientific(share * risk.total)}"
        hep, value = scientific(importance.hep), share * risk.total
        if not importance.confirmed:
            ground = Why(f"The PSA's own figure, {hep}: it is not in the register")
        elif is_followed:
            return Why(text, (EventGrounds(study, reports, name).why(),), value=value)
        else:
            ground = Why(f"{name}: HEP {hep}. Ask why of the event itself")
        return Why(text, (replace(ground, value=importance.hep),), value=value)

    registered = [ranked.event for ranked in risk.errors if ranked.confirmed]
    events = [event(i, i.event in registered[:_MOST_FOLLOWED]) for i in risk.errors]
    if rest := tuple(events[_MOST_EVENTS:]):
        events[_MOST_EVENTS:] = [Why(counted(len(rest), "lesser event"), rest)]
    grounds = (
        Why("It is the sum of these parts", tuple(_parts(quantifier)), value=risk.total),
        Why("By event; one cut set may hold several", tuple(events)),
        *map(Why, (*risk.notes, APPROXIMATE)),
    )
    cut_sets = counted(risk.cut_sets, "cut set")
    text = f"The total of {risk.end_state}, over {cut_sets}: {scientific(risk.total)}"
    return Why(text, grounds, value=risk.total)


def _parts(quantifier: Quantifier) -> Iterator[Why]:
    parts, total = quantifier.parts.tolist(), quantifier.total()
    ranked = sorted(range(len(parts)), key=lambda group: -parts[group])

    def part(name: str, value: float, factors: tuple[Why, ...] = ()) -> Why:
        share = percent(value / total if total else None, 2)
        return Why(f"{name} ({share}): {scientific(value)}", factors, value=value)

    for group in ranked[:_MOST_PARTS]:
        actions = quantifier.gathered.actions[group]
        name = f"Failing: {listing(sorted(actions.failing), 6, 200) or 'no human action'}"
        if actions.succeeding:
            name += f"; succeeding: {listing(sorted(actions.succeeding), 6, 200)}"
        yield part(name, parts[group], tuple(_factors(quantifier, group)))
    if rest := ranked[_MOST_PARTS:]:
        yield part(counted(len(rest), "smaller part"), math.fsum(parts[group] for group in rest))


def _factors(quantifier: Quantifier, group: int) -> Iterator[Why]:
    """Their product is the part."""
    heps, gathered, worked = quantifier.heps, quantifier.gathered, quantifier.worked
    weight, count = float(gathered.sums[group]), int(gathered.counts[group])
    cut_sets = counted(count, "cut set")
    yield Why(f"All else in its {cut_sets}, summed: {scientific(weight)}", value=weight)

    def factor(name: str) -> Why:
        return Why(f"× {name}: {scientific(heps[name])}", value=heps[name])

    formula, joint = quantifier.formulas[group], float(worked.joint[group, 0])
    names = sorted(error.event for error in formula.errors)
    product = math.prod(heps[name] for name in names)
    if math.isclose(joint, product, rel_tol=1e-12):
        yield from map(factor, names)
    else:
        cause = "screening" if formula.state == "screened" else "their dependence"
        cause = "the joint floor" if joint > worked.unfloored[group, 0] else cause
        text = f"× Their joint HEP, by {cause}: {scientific(joint)}"
        alone = tuple(map(factor, names))
        independent = Why(f"As independent: {scientific(product)}", alone, value=product)
        yield Why(text, (independent,), value=joint)
    yield from map(factor, formula.others)
    for name in sorted(gathered.actions[group].succeeding):
        yield Why(f"× {name} succeeds: {scientific(1 - heps[name])}", value=1 - heps[name])
