"""Two networks side by side: what differs, and what that does to a result."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from hra.analyses.requests import default_target
from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.base.public import public
from hra.base.results import Shown
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import amount, formatted, given, probability
from hra.model.editing import arcs_into
from hra.model.findings import Evidence
from hra.model.spec import TableSpec
from hra.model.telling_cases import defining_rows, rows_at
from hra.network.network import Network
from networks.model import MAX_TABLE_ENTRIES, Array
from networks.query import Mode
from networks.wide import WideTable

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
class NetworkDifferences(Shown):
    """Each pair is the first network's and the second's. None is no result, and a note says why.

    >>> table = pd.DataFrame({"poor": [0.5], "nominal": [0.5], "good": [0.0]})
    >>> changed = spar_h.set_cpt("fitness", table)
    >>> differences = hra.compare_networks(spar_h, changed, "action=fails")
    >>> differences.frame()["where"].tolist()
    ['fitness']
    """

    names: tuple[str, str]
    target: str
    probabilities: tuple[float | None, ...]
    expected_utilities: tuple[float | None, ...]
    evidence: tuple[str, ...]
    differences: tuple[Difference, ...]
    notes: tuple[str, ...]
    under: str = ""

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"differences": list(map(vars, self.differences))}


@public
def compare_networks(
    first: Network,
    second: Network,
    target: str | None = None,
    evidence: Evidence | None = None,
    names: tuple[str, str] | None = None,
    mode: Mode = "smooth",
) -> NetworkDifferences:
    """What differs between two networks, and how far each difference moves the `target`.

    >>> hra.compare_networks(spar_h, spar_h).differences
    ()
    """
    names, notes = names or (first.name, second.name), []
    probabilities: list[float | None] = [None, None]
    utilities: list[float | None] = [None, None]
    findings: tuple[str, ...] = ()
    for i, network in reversed(list(enumerate((first, second)))):
        try:
            target = target or default_target(network)
            probabilities[i] = float(network.measure(target, evidence, None, mode)({})[0, 0])
            findings = tuple(map(str, network.findings(evidence)))
            utilities[i] = network.expected_utility(evidence) if network.model.utilities else None
        except INPUT_ERRORS as error:
            notes.append(f"{names[i]} gives no result. {error}")
    differences = list(_structure(first, second))
    before, baseline = {table.name: table for table in first.spec.tables()}, probabilities[0]
    for new in second.spec.tables():
        if (old := before.get(new.name)) is None:
            continue
        changes, largest, effect = list(_recipes(first, old, second, new)), None, None
        with suppress(*INPUT_ERRORS):
            is_alike = (old.given, old.states, old.kind) == (new.given, new.states, new.kind)
            if is_alike and new.entries > MAX_TABLE_ENTRIES:
                if not changes and _wide_tables_differ(first, old, second, new):
                    changes.append("other numbers")
            elif is_alike:
                was, now = first.table(old.node, old.is_transition), _aligned(second, new, old)
                largest = float(np.abs(now - was).max(initial=0))
                if largest and baseline is not None and new.kind == "chance" and target:
                    measure = first.in_full().measure(target, evidence, None, mode)
                    effect = float(measure({(new.node, new.which): now[None]})[0, 0]) - baseline
        if changes or (largest or 0) > 1e-12:
            what = "; ".join(changes) or "other numbers"
            differences.append(Difference(new.name, what, largest, effect))
    results = tuple(probabilities), tuple(utilities), findings
    return NetworkDifferences(names, target or "", *results, tuple(differences), tuple(notes))


def _wide_tables_differ(first: Network, old: TableSpec, second: Network, new: TableSpec) -> bool:
    was, now = first.values_of(old), second.values_of(new)
    assert isinstance(was, WideTable)
    rows = np.array(defining_rows(old, was))
    reordered = rows[:, [list(old.given).index(parent) for parent in new.given]]
    return not np.allclose(rows_at(was, rows.tolist()), rows_at(now, reordered.tolist()), 1e-9, 0)


def _aligned(network: Network, table: TableSpec, like: TableSpec) -> Array:
    """The same parents may be listed in another order."""
    values = network.table(table.node, table.is_transition)
    axes = [list(table.given).index(parent) for parent in like.given]
    return values[axes] if table.kind == "sum" else np.moveaxis(values, axes, range(len(axes)))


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
        for having, lacking, verb in ((new, old, "added"), (old, new, "removed")):
            if arcs := [arc for arc in arcs_into(having) if arc not in arcs_into(lacking)]:
                yield Difference(name, f"arc from {listing(arcs)} {verb}")
        if bool(old.transition) != bool(new.transition):
            yield Difference(name, f"transition {'added' if new.transition else 'removed'}")
    cases = first.spec.cases, second.spec.cases
    if changed := [n for n in cases[0] | cases[1] if cases[0].get(n) != cases[1].get(n)]:
        yield Difference("saved cases", f"{listing(changed)} changed")


def _recipes(first: Network, old: TableSpec, second: Network, new: TableSpec) -> Iterator[str]:
    was, now = _settings(first, old), _settings(second, new)
    for key in was | now:
        pair = was.get(key), now.get(key)
        if pair[0] != pair[1] and any(pair):
            before, after = map(_short_text, pair)
            yield f"{key} changed" if None in (before, after) else f"{key} {before} → {after}"


def _settings(network: Network, table: TableSpec) -> dict[str, object]:
    recipe = table.recipe
    settings = {k: v for k, v in recipe if v and k not in (*_UNTOLD, recipe.method)}
    settings["recipe"] = recipe.method or "none"
    if recipe.weighted:
        settings |= {k: v for k, v in recipe.weighted if k != "weights"}
        with suppress(*INPUT_ERRORS):
            weights = network.weights(table.node, table.is_transition)
            settings |= {f"weight of {parent}": round(w, 12) for parent, w in weights.items()}
    return settings


def _short_text(value: object) -> str | None:
    if value is None:
        return "none"
    if isinstance(value, float):
        return f"{value:.4g}"
    is_short = isinstance(value, bool) or (isinstance(value, str) and len(value) < 40)
    return str(value) if is_short else None


def difference_blocks(compared: NetworkDifferences) -> Iterator[Block]:
    rows = []
    for title, pair, text in (
        (f"P({compared.target})", compared.probabilities, probability),
        ("Expected utility", compared.expected_utilities, amount),
    ):
        first, second = pair
        if pair != (None, None):
            change = "–" if first is None or second is None else _change(second - first)
            rows.append((title, *("–" if value is None else text(value) for value in pair), change))
    if rows:
        header = ("Result", *compared.names, "Change")
        yield Table(f"The result, given {given(compared.evidence)}", header, rows)
        if compared.under:
            yield Paragraph(f"It is under {compared.under}.")
    start, end = compared.names
    if changes := [
        (d.where, d.what, _change(d.largest, ""), _change(d.effect)) for d in compared.differences
    ]:
        header = ("Where", "What differs", "Largest change", "Effect alone")
        yield Table(f"From {start} to {end}", header, changes, labels=2)
        yield Paragraph(
            "The largest change is that of any entry. "
            "A table's effect alone is the change in the target's probability when only that "
            "table is exchanged, with any decisions made as before. The effects need not add up."
        )
    else:
        yield Paragraph(f"{start} and {end} do not differ.")
    yield from map(Note, compared.notes)


def _change(value: float | None, sign: str = "+") -> str:
    if value is None:
        return "–"
    return "0" if abs(value) < 1e-15 else formatted(value, f"{sign}.4g")
