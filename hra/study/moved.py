"""Which results differ between two revisions of a study."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hra.analyses.requests import default_target
from hra.analyses.scenarios import saved_scenarios
from hra.base.errors import INPUT_ERRORS
from hra.failures.corrections import EDITION
from hra.network.standard_analysis import glance
from hra.study.features import Features
from hra.study.status import steps_of

# Each figure is known by its kind and its name.
Figures = dict[tuple[str, str], float | str]


@dataclass(frozen=True)
class Moved:
    """None is no result. A table stands for its entry that moved most.

    It has a `cause` where that is a correction of the rules, and no action.
    """

    kind: str
    name: str
    before: float | str | None
    after: float | str | None
    cause: str = ""


def moved(then: Features, now: Features) -> list[Moved]:
    before, after = _figures(then), _figures(now)
    figures = (Moved(*key, before.get(key), after.get(key)) for key in after | before)
    return [*filter(_has_moved, figures), *_tables(then, now), *_corrected(now)]


def _has_moved(figure: Moved) -> bool:
    if isinstance(figure.before, float) and isinstance(figure.after, float):
        return not math.isclose(figure.before, figure.after, rel_tol=1e-9, abs_tol=1e-300)
    return figure.before != figure.after


def headline_figures(study: Features) -> Figures:
    """Whatever gives no result is left out."""
    figures: Figures = {}
    for name in study.networks.names():
        with suppress(*INPUT_ERRORS):
            network, question = study.analyses.asked(name)
            answer = glance(network.assuming(question.policy), question)
            figures["Result", f"P({answer.target}) in {name}"] = answer.probability
    with suppress(*INPUT_ERRORS):
        figures |= {("HEP", e.id): e.hep for e in study.failures.all() if e.of_record}
    return figures


def _figures(study: Features) -> Figures:
    figures = headline_figures(study)
    for combination in study.failures.combinations():
        with suppress(*INPUT_ERRORS):
            figures["Joint HEP", combination.name] = study.failures.joint(combination).hep
    with suppress(*INPUT_ERRORS):
        if study.psa.has_cut_sets:
            figures["PSA", "the total (approximate)"] = study.psa.risk().total
    for name in study.networks.names():
        with suppress(*INPUT_ERRORS):
            question = study.analyses.question(name)
            network = study.networks.get(name).assuming(question.policy)
            if network.model.utilities:
                findings = study.networks.in_force(network).findings
                figures["Utility", name] = network.expected_utility(findings)
            if cases := saved_scenarios(network):
                target = question.target or default_target(network)
                for case in network.compare(target, cases, mode=question.mode).scenarios:
                    figures["Scenario", f"{case.name} in {name}"] = case.probability
    for name in study.judgments.names():
        with suppress(*INPUT_ERRORS):
            weights = study.judgments.as_used(name).weights()
            for item, weight in weights.weights.items():
                figures["Weight", f"{item} in {name}"] = weight
            figures["Consistency", name] = weights.consistency_ratio
    for id_ in study.failures.ids():
        figures["Review", id_] = study.failures.review_of(id_).status
    return figures | {("Step", step.name): step.state for step in steps_of(study)}


def _tables(then: Features, now: Features) -> Iterator[Moved]:
    for name in now.networks.names():
        if name not in then.networks.names():
            continue
        networks = then.networks.get(name), now.networks.get(name)
        for table in networks[1].spec.tables():
            with suppress(*INPUT_ERRORS):
                old, new = (network.table(table.node, table.is_transition) for network in networks)
                label = f"{table.name} in {name}"
                if old.shape != new.shape:
                    yield Moved("Table", label, f"{old.size} entries", f"{new.size} entries")
                elif not np.allclose(old, new, rtol=1e-9, atol=0):
                    most = np.abs(new - old).argmax()
                    yield Moved("Table", label, float(old.flat[most]), float(new.flat[most]))


def _corrected(study: Features) -> Iterator[Moved]:
    """What the rules have moved since it was signed, which no two revisions differ in."""
    for name, signed in list(study.freezes.all().items())[-1:]:
        for move in study.freezes.moves(name) if signed.edition != EDITION else ():
            if move.corrections:
                what = f"{move.event}, since {name}"
                yield Moved("HEP", what, move.before, move.after, " ".join(move.corrections))
    for id_ in study.failures.ids():
        if (review := study.failures.review_of(id_)).corrections and review.last:
            yield Moved("Review", id_, review.last.status, "draft", " ".join(review.corrections))
