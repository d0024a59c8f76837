"""Under the PSA's total: its parts by the human actions in them, and the events' HEPs."""

import math
from collections.abc import Iterator
from dataclasses import replace

from hra.base.names import listing
from hra.blocks.wording import counted, percent, scientific
from hra.psa.cut_sets import HumanActions, Quantifier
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

    registered = [ranked.event for ranked in risk.importances if ranked.confirmed]
    events = [event(i, i.event in registered[:_MOST_FOLLOWED]) for i in risk.importances]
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
    parts = {actions: quantifier.part(actions) for actions in quantifier.gathered.weights}
    ranked, total = sorted(parts, key=lambda actions: -parts[actions]), math.fsum(parts.values())

    def part(name: str, value: float, factors: tuple[Why, ...] = ()) -> Why:
        share = percent(value / total if total else None, 2)
        return Why(f"{name} ({share}): {scientific(value)}", factors, value=value)

    for actions in ranked[:_MOST_PARTS]:
        name = f"Failing: {listing(sorted(actions.failing), 6, 200) or 'no human action'}"
        if actions.succeeding:
            name += f"; succeeding: {listing(sorted(actions.succeeding), 6, 200)}"
        yield part(name, parts[actions], tuple(_factors(quantifier, actions)))
    if rest := ranked[_MOST_PARTS:]:
        yield part(counted(len(rest), "smaller part"), math.fsum(parts[a] for a in rest))


def _factors(quantifier: Quantifier, actions: HumanActions) -> Iterator[Why]:
    """Their product is the part."""
    heps, gathered = quantifier.heps, quantifier.gathered
    weight, cut_sets = gathered.weights[actions], counted(gathered.counts[actions], "cut set")
    yield Why(f"All else in its {cut_sets}, summed: {scientific(weight)}", value=weight)
    alone = [Why(f"× {n}: {scientific(heps[n])}", value=heps[n]) for n in sorted(actions.failing)]
    joint = quantifier.joint(actions.failing)
    product = math.prod(heps[name] for name in actions.failing)
    if math.isclose(joint, product, rel_tol=1e-12):
        yield from alone
    else:
        is_floored = joint > replace(quantifier, floor=0).joint(actions.failing)
        cause = "the joint floor" if is_floored else "their dependence"
        text = f"× Their joint HEP, by {cause}: {scientific(joint)}"
        independent = Why(f"As independent: {scientific(product)}", tuple(alone), value=product)
        yield Why(text, (independent,), value=joint)
    for name in sorted(actions.succeeding):
        yield Why(f"× {name} succeeds: {scientific(1 - heps[name])}", value=1 - heps[name])
