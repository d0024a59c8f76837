"""What an action changed in the documents, and which results have moved."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hra.analyses.requests import default_target
from hra.base.errors import INPUT_ERRORS, HraError
from hra.failures.corrections import EDITION
from hra.network.standard_analysis import glance
from hra.store.store import Store

if TYPE_CHECKING:
    from hra.study.study import Study

MOST_DOCUMENTS, _MOST_FIELDS, _LONGEST = 20, 12, 80
# Each figure is known by its kind and its name.
Figures = dict[tuple[str, str], float | str]


@dataclass(frozen=True)
class Difference:
    """An empty `before` or `after` was or is not there."""

    document: str
    field: str
    before: str
    after: str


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


def _fields(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        if {"a", "b", "value"} <= value.keys():
            yield (
                f"{value['a']} over {value['b']}",
                f"{value['value']:.6g} {value.get('comment', '')}".strip(),
            )
            return
        for name, own in value.items():
            yield from _fields(own, f"{path} {name}".strip())
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        for number, own in enumerate(value, 1):
            yield from _fields(own, f"{path} {number}")
    elif value not in (None, "", []) and value is not False:
        yield path, ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _excerpt(text: str, other: str) -> str:
    """From just before the two part."""
    start = next(
        (i for i, pair in enumerate(zip(text, other, strict=False)) if pair[0] != pair[1]),
        min(len(text), len(other)),
    )
    start = max(0, start - 20) * (len(text) > _LONGEST)
    return "…" * bool(start) + text[start : start + _LONGEST] + "…" * (len(text) > start + _LONGEST)


def differences(store: Store, number: int) -> list[Difference]:
    """Of the first documents that the action wrote."""
    _require(store, number)
    body = "(SELECT body FROM documents WHERE hash = {})".format
    sql = f"SELECT kind, scope, key, {body('before')}, {body('after')} FROM revisions"
    sql += " WHERE action = ? ORDER BY id LIMIT ?"
    found = []
    for kind, scope, key, *bodies in store.query(sql, number, MOST_DOCUMENTS):
        name = " ".join(filter(None, (kind, key * (key != "default"), f"({scope})" * bool(scope))))
        try:
            old, new = (dict(_fields(json.loads(each or "{}"))) for each in bodies)
        except (ValueError, TypeError, RecursionError):
            raise HraError(
                f"{store.path} is damaged in its {name}. Restore it from a copy."
            ) from None
        changed = [
            (f, old.get(f, ""), new.get(f, "")) for f in old | new if old.get(f) != new.get(f)
        ]
        if len(changed) > _MOST_FIELDS and not all(bodies):
            found.append(Difference(name, "all of it", *("there" * bool(each) for each in bodies)))
            continue
        found += [
            Difference(name, f, _excerpt(a, b), _excerpt(b, a))
            for f, a, b in changed[:_MOST_FIELDS]
        ]
        if more := len(changed[_MOST_FIELDS:]):
            found.append(Difference(name, f"and {more:,} more", "", ""))
    return found


def _require(store: Store, number: int) -> None:
    if not 1 <= number <= store.revision:
        raise HraError(f"There is no action {number}. They run from 1 to {store.revision}.")


def headline_figures(study: "Study") -> Figures:
    """Whatever gives no result is left out."""
    found: Figures = {}
    for name in study.networks.names():
        with suppress(*INPUT_ERRORS):
            network, question = study.analyses.asked(name)
            own = glance(network.assuming(question.policy), question)
            found["Result", f"P({own.target}) in {name}"] = own.probability
    with suppress(*INPUT_ERRORS):
        found |= {("HEP", each.id): each.hep for each in study.failures.all() if each.of_record}
    return found


def _figures(study: "Study") -> Figures:
    found = headline_figures(study)
    for each in study.failures.combinations():
        with suppress(*INPUT_ERRORS):
            found["Joint HEP", each.name] = study.failures.joint(each).hep
    with suppress(*INPUT_ERRORS):
        if study.psa.has_cut_sets:
            found["PSA", "the total (approximate)"] = study.psa.risk().total
    for name in study.networks.names():
        with suppress(*INPUT_ERRORS):
            network, question = study.networks.get(name), study.analyses.question(name)
            network = network.assuming(question.policy)
            if network.model.utilities:
                found["Utility", name] = network.expected_utility(
                    study.analyses.in_force(network).findings
                )
            if cases := {key: case.evidence for key, case in network.spec.cases.items()}:
                compared = network.compare(
                    question.target or default_target(network), cases, mode=question.mode
                )
                found |= {
                    ("Scenario", f"{s.name} in {name}"): s.probability for s in compared.scenarios
                }
    for name in study.judgments.names():
        with suppress(*INPUT_ERRORS):
            weights = study.judgments.as_used(name).weights()
            found |= {
                ("Weight", f"{item} in {name}"): value for item, value in weights.weights.items()
            }
            found["Consistency", name] = weights.consistency_ratio
    found |= {("Review", id_): study.failures.review_of(id_).status for id_ in study.failures.ids()}
    return found | {("Step", step.name): step.state for step in study.status()}


def _tables(then: "Study", now: "Study") -> Iterator[Moved]:
    for name in (each for each in now.networks.names() if each in then.networks.names()):
        networks = [study.networks.get(name) for study in (then, now)]
        for table in networks[1].spec.tables():
            with suppress(*INPUT_ERRORS):
                old, new = (
                    each.table(table.node, table.which == "transition") for each in networks
                )
                if old.shape != new.shape:
                    yield Moved(
                        "Table",
                        f"{table.name} in {name}",
                        f"{old.size} entries",
                        f"{new.size} entries",
                    )
                elif not np.allclose(old, new, rtol=1e-9, atol=0):
                    at = np.abs(new - old).argmax()
                    yield Moved(
                        "Table", f"{table.name} in {name}", float(old.flat[at]), float(new.flat[at])
                    )


def _corrected(study: "Study") -> Iterator[Moved]:
    """What the rules have moved since it was signed, which no two revisions differ in."""
    for name, signed in list(study.freezes.all().items())[-1:]:
        for move in study.freezes.moves(name) if signed.edition != EDITION else ():
            if move.corrections:
                what = f"{move.event}, since {name}"
                yield Moved("HEP", what, move.before, move.after, " ".join(move.corrections))
    for id_ in study.failures.ids():
        if (review := study.failures.review_of(id_)).corrections and review.last:
            yield Moved("Review", id_, review.last.status, "draft", " ".join(review.corrections))


def moved(then: "Study", now: "Study") -> list[Moved]:
    before, after, found = _figures(then), _figures(now), []
    for key in after | before:
        old, new = before.get(key), after.get(key)
        is_close = (
            isinstance(old, float)
            and isinstance(new, float)
            and math.isclose(old, new, rel_tol=1e-9, abs_tol=1e-300)
        )
        if old != new and not is_close:
            found.append(Moved(*key, old, new))
    return [*found, *_tables(then, now), *_corrected(now)]


def as_of(store: Store, number: int) -> Store:
    _require(store, number)
    return store.as_of(number)
