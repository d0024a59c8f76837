"""Which results differ between two revisions of a study."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

import numpy as np

from hra.analyses.requests import default_target
from hra.analyses.scenarios import saved_scenarios
from hra.base.errors import INPUT_ERRORS
from hra.base.progress import counted_off
from hra.base.results import Shown
from hra.failures.corrections import EDITION
from hra.failures.renamings import under_new_ids, with_earlier_name
from hra.network.standard_analysis import glance
from hra.store.causes import Causes
from hra.store.reads import Reads
from hra.study.features import Features
from hra.study.status import steps_of

# Each figure is known by its kind and its name.
Figures = dict[tuple[str, str], float | str]
_OF_EVENTS = "HEP", "Joint HEP", "Review"
_CORRECTION = "A correction of the rules."


@dataclass(frozen=True)
class Moved(Shown):
    """None is no result. A table stands for its entry that moved most.

    `causes` are the changes to what it was computed from, or else a correction of the rules.
    """

    kind: str
    name: str
    before: float | str | None
    after: float | str | None
    causes: tuple[str, ...] = ()

    @property
    def cause(self) -> str:
        return " ".join(self.causes)

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {"cause": self.cause}


class _Gathered:
    """The figures of a study, and what each has read."""

    def __init__(self, study: Features) -> None:
        self._study, self.figures = study, Figures()
        self.reads: dict[tuple[str, str], Reads] = {}

    @contextmanager
    def together(self) -> Iterator[Figures]:
        """Those put into it have read the same. Whatever gives no result is left out."""
        figures = Figures()
        with self._study.recording() as reads, suppress(*INPUT_ERRORS):
            yield figures
        self.figures |= figures
        self.reads |= dict.fromkeys(figures, reads)


def moved(then: Features, now: Features, causes: Causes, ids: Mapping[str, str]) -> list[Moved]:
    """`ids` are the new ones of events that have been renamed."""
    before, after, moves = _figures(then), _figures(now), []
    earlier = {
        (kind, under_new_ids(name, ids) if kind in _OF_EVENTS else name): (kind, name)
        for kind, name in before.figures
    }
    for key in after.figures | earlier:
        (kind, name), old = key, earlier.get(key)
        title = with_earlier_name(name, old[1] if old else "")
        move = Moved(kind, title, before.figures[old] if old else None, after.figures.get(key))
        if not has_moved(move):
            continue
        if old and old in before.reads:
            named = causes.of(before.reads[old], after.reads.get(key, Reads()))
            move = replace(move, causes=tuple(named))
        moves.append(move)
    return [*moves, *_tables(then, now), *_corrected(now)]


def has_moved(figure: Moved) -> bool:
    if isinstance(figure.before, float) and isinstance(figure.after, float):
        return not math.isclose(figure.before, figure.after, rel_tol=1e-9, abs_tol=1e-300)
    return figure.before != figure.after


def headline_figures(study: Features) -> Figures:
    """The total comes first."""
    gathered = _Gathered(study)
    with study.snapshot():
        _add_total(study, gathered)
        return gathered.figures | _headlines(study).figures


def _add_total(study: Features, gathered: _Gathered) -> None:
    with gathered.together() as figures:
        if study.psa.has_cut_sets:
            figures["PSA", "the total (approximate)"] = study.psa.total()


def _headlines(study: Features) -> _Gathered:
    gathered = _Gathered(study)
    for name in study.networks.names():
        with gathered.together() as figures:
            network, question = study.analyses.asked(name)
            answer = glance(network.assuming(question.policy), question)
            figures["Result", f"P({answer.target}) in {name}"] = answer.probability
    # Reading all at once is quicker. One that cannot be read is left out below.
    with suppress(*INPUT_ERRORS):
        study.failures.events()
    for id_ in counted_off(study.failures.ids()):
        with gathered.together() as figures:
            figures["HEP", id_] = study.failures.get(id_).hep
    return gathered


def _figures(study: Features) -> _Gathered:
    gathered = _headlines(study)
    for combination in study.failures.combinations():
        with gathered.together() as figures:
            # It was read before, and is an input too.
            study.failures.combination(combination.events)
            figures["Joint HEP", combination.name] = study.failures.joint(combination).hep
    _add_total(study, gathered)
    for name in study.networks.names():
        with gathered.together() as figures:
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
        with gathered.together() as figures:
            weights = study.judgments.as_used(name).weights()
            for item, weight in weights.weights.items():
                figures["Weight", f"{item} in {name}"] = weight
            figures["Consistency", name] = weights.consistency_ratio
    for id_ in study.failures.ids():
        with gathered.together() as figures:
            figures["Review", id_] = study.failures.review_of(id_).status
    for combination in study.failures.combinations():
        with gathered.together() as figures:
            figures["Review", combination.name] = study.failures.review_of_joint(combination).status
    gathered.figures |= {("Step", step.name): step.state for step in steps_of(study)}
    return gathered


def _tables(then: Features, now: Features) -> Iterator[Moved]:
    for name in now.networks.names():
        if name not in then.networks.names():
            continue
        networks = then.networks.get(name), now.networks.get(name)
        for table in networks[1].spec.tables():
            with suppress(*INPUT_ERRORS):
                old, new = (
                    network.entries_to_compare(network.table_spec(table.node, table.is_transition))
                    for network in networks
                )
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
                yield Moved("HEP", what, move.before, move.after, (_CORRECTION, *move.corrections))
    for id_ in study.failures.ids():
        if (review := study.failures.review_of(id_)).corrections and review.last:
            causes = (_CORRECTION, *review.corrections)
            yield Moved("Review", id_, review.last.status, "draft", causes)
