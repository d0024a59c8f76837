"""Two networks side by side: what differs, and what that does to a result."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, formatted, given, probability

if TYPE_CHECKING:
    pass

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from hra.analyses.requests import default_target
from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.model.editing import arcs_into
from hra.model.findings import Evidence
from hra.model.spec import TableSpec
from hra.network.network import Network
from networks.query import Mode

_UNTOLD = ("position", "size", "group", "draft", "transition", "parents", "previous", "states")


@dataclass(frozen=True)
class Difference:
    """`largest` is the greatest change of an entry, and `effect` what this table alone does to
    the target. They are None where the tables differ in shape."""

    where: str
    what: str
    largest: float | None = None
    effect: float | None = None


@dataclass(frozen=True)
class NetworkDifferences:
    """Each pair is the first network's and the second's. None is no result, and a note says why."""

    names: tuple[str, str]
    target: str
    probabilities: tuple[float | None, ...]
    expected_utilities: tuple[float | None, ...]
    evidence: tuple[str, ...]
    differences: tuple[Difference, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"differences": [vars(each) for each in self.differences]}


def compare_networks(
    first: Network,
    second: Network,
    target: str | None = None,
    evidence: Evidence | None = None,
    names: tuple[str, str] | None = None,
    mode: Mode = "smooth",
) -> NetworkDifferences:
    names, notes = names or (first.name, second.name), []
    probabilities: list[float | None] = [None, None]
    utilities: list[float | None] = [None, None]
    findings: tuple[str, ...] = ()
    for i, each in reversed(list(enumerate((first, second)))):
        try:
            target = target or default_target(each)
            probabilities[i] = float(each.measure(target, evidence, None, mode)({})[0, 0])
            findings = tuple(map(str, each.findings(evidence)))
            utilities[i] = each.expected_utility(evidence) if each.model.utilities else None
        except INPUT_ERRORS as error:
            notes.append(f"{names[i]} gives no result. {error}")
    found = list(_structure(first, second))
    before, baseline = {table.name: table for table in first.spec.tables()}, probabilities[0]
    for table in (each for each in second.spec.tables() if each.name in before):
        old, largest, effect = before[table.name], None, None
        said = list(_recipes(first, old, second, table))
        with suppress(*INPUT_ERRORS):
            was, now = (n.table(table.node, table.which == "transition") for n in (first, second))
            if (old.given, old.states, old.kind) == (table.given, table.states, table.kind):
                # The same parents may be listed in another order.
                axes = [list(table.given).index(parent) for parent in old.given]
                now = now[axes] if table.kind == "sum" else np.moveaxis(now, axes, range(len(axes)))
                largest = float(np.abs(now - was).max(initial=0))
                if largest and baseline is not None and table.kind == "chance" and target:
                    swapped = {(table.node, table.which): now[None]}
                    effect = (
                        float(first.measure(target, evidence, None, mode)(swapped)[0, 0]) - baseline
                    )
        if said or (largest or 0) > 1e-12:
            found.append(
                Difference(table.name, "; ".join(said) or "other numbers", largest, effect)
            )
    return NetworkDifferences(
        names,
        target or "",
        tuple(probabilities),
        tuple(utilities),
        findings,
        tuple(found),
        tuple(notes),
    )


def _structure(first: Network, second: Network) -> Iterator[Difference]:
    if first.slices != second.slices:
        yield Difference("slices", f"{first.slices} → {second.slices}")
    minutes = first.spec.slice_minutes, second.spec.slice_minutes
    if minutes[0] != minutes[1]:
        yield Difference("slice minutes", " → ".join(f"{m:g}" if m else "none" for m in minutes))
    for name in dict.fromkeys([*first.nodes, *second.nodes]):
        old, new = first.nodes.get(name), second.nodes.get(name)
        if old is None or new is None:
            yield Difference(name, "removed" if old else "added")
            continue
        if old.states != new.states:
            yield Difference(name, f"states {listing(old.states)} → {listing(new.states)}")
        for own, other, verb in ((new, old, "added"), (old, new, "removed")):
            if arcs := [each for each in arcs_into(own) if each not in arcs_into(other)]:
                yield Difference(name, f"arc from {listing(arcs)} {verb}")
        if bool(old.transition) != bool(new.transition):
            yield Difference(name, f"transition {'added' if new.transition else 'removed'}")
    cases = first.spec.cases, second.spec.cases
    if changed := [n for n in cases[0] | cases[1] if cases[0].get(n) != cases[1].get(n)]:
        yield Difference("saved cases", f"{listing(changed)} changed")


def _recipes(first: Network, old: TableSpec, second: Network, new: TableSpec) -> Iterator[str]:
    def stated(network: Network, table: TableSpec) -> dict[str, object]:
        own = {
            k: v
            for k, v in vars(table.recipe).items()
            if k not in _UNTOLD and k != table.recipe.method
        }
        own = {k: v for k, v in own.items() if v} | {"recipe": table.recipe.method or "none"}
        if weighted := table.recipe.weighted:
            own |= {k: v for k, v in vars(weighted).items() if k != "weights"}
            with suppress(*INPUT_ERRORS):
                weights = network.weights(table.node, table.which == "transition")
                own |= {f"weight of {parent}": round(w, 12) for parent, w in weights.items()}
        return own

    was, now = stated(first, old), stated(second, new)
    for key in was | now:
        pair = was.get(key), now.get(key)
        if pair[0] != pair[1] and any(pair):
            is_short = all(
                isinstance(each, float | bool | None) or (isinstance(each, str) and len(each) < 40)
                for each in pair
            )
            texts = (
                "none" if v is None else f"{v:.4g}" if isinstance(v, float) else str(v)
                for v in pair
            )
            yield f"{key} {' → '.join(texts)}" if is_short else f"{key} changed"


def difference_blocks(found: NetworkDifferences) -> Iterator[Block]:
    rows = []
    for title, pair, text in (
        (f"P({found.target})", found.probabilities, probability),
        ("Expected utility", found.expected_utilities, amount),
    ):
        first, second = pair
        if pair != (None, None):
            change = "–" if first is None or second is None else _change(second - first)
            rows.append((title, *("–" if each is None else text(each) for each in pair), change))
    if rows:
        header = ("Result", *found.names, "Change")
        yield Table(f"The result, given {given(found.evidence)}", header, rows)
    if not found.differences:
        yield Paragraph(f"{found.names[0]} and {found.names[1]} do not differ.")
    else:
        yield Table(
            f"From {found.names[0]} to {found.names[1]}",
            ("Where", "What differs", "Largest change", "Effect alone"),
            [
                (d.where, d.what, _change(d.largest, ""), _change(d.effect))
                for d in found.differences
            ],
            labels=2,
        )
        yield Paragraph(
            "The largest change is that of any entry. A table's effect alone is the change in the "
            "target's probability when only that table is exchanged, with any decisions made as "
            "before. The effects need not add up.",
        )
    yield from map(Note, found.notes)


def _change(value: float | None, sign: str = "+") -> str:
    if value is None:
        return "–"
    return "0" if abs(value) < 1e-15 else formatted(value, f"{sign}.4g")
