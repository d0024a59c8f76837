"""Reads an Open-PSA model's basic events and substitutions, and the cut sets in SCRAM's report."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import to_number
from hra.base.records import Source
from hra.failures.psa_lines import BasicEvent, Substitution
from hra.psa.carried import OUR_ENDING, Carried, read_carried
from hra.psa.cut_set_records import CutSetRecord, chosen, cut_sets_of
from hra.psa.kinds import BasicEvents, Branch, CutSets
from hra.psa.mard_rules import RuleFile
from networks.formats.markup import Tag

# As SCRAM takes it, unless it is told another.
MISSION_HOURS = 8760.0
CARRYING = "hra-assessments"
# The fault tree of an export's cut sets, which is for another tool, and its top gate.
TOP = "HRA-TOTAL"
_Z_95 = 1.6448536269514722
_LIKE_AN_ID = re.compile(r"[^\s,/]*[-_\d][^\s,]*")


def _repaired(failing: float, rate: float, repair: float, time: float) -> float:
    total = rate + repair
    return (rate - (rate - failing * total) * math.exp(-total * time)) / total


def _lognormal(*numbers: float) -> float:
    return numbers[0] if len(numbers) == 3 else math.exp(numbers[0] + numbers[1] ** 2 / 2)


# The mean of each expression, from the means of its arguments.
_MEANS: dict[str, Callable[..., float]] = {
    "lognormal-deviate": _lognormal,
    "beta-deviate": lambda alpha, beta: alpha / (alpha + beta),
    "gamma-deviate": lambda shape, scale: shape * scale,
    "normal-deviate": lambda mean, _: mean,
    "uniform-deviate": lambda low, high: (low + high) / 2,
    "exponential": lambda rate, time: -math.expm1(-rate * time),
    "glm": _repaired,
    "weibull": lambda scale, shape, start, t: -math.expm1(-((max(t - start, 0) / scale) ** shape)),
    "system-mission-time": lambda: MISSION_HOURS,
    "add": lambda *terms: math.fsum(terms),
    "sub": lambda first, *others: first - math.fsum(others),
    "mul": lambda *factors: math.prod(factors),
    "div": lambda first, *others: first / math.prod(others),
    "neg": lambda value: -value,
    "exp": math.exp,
    "pow": math.pow,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
}


class Model(NamedTuple):
    """`ours` are the events that hra wrote for its own substitutions, or for the PSA's."""

    basic: BasicEvents
    descriptions: dict[str, str]
    rules: RuleFile
    ours: frozenset[str]
    notes: tuple[str, ...]


class _UnreadError(Exception):
    pass


def named(root: Tag, tag: str) -> Iterator[tuple[str, Tag]]:
    """Those of this tag, anywhere. A private one has its containers' names before its own."""

    def within(element: Tag, path: str, role: str) -> Iterator[tuple[str, Tag]]:
        for child in element.all("*"):
            name, own = child.get("name", ""), child.get("role", role)
            if child.tag == tag:
                yield (f"{path}{name}" if own == "private" else name), child
            elif child.tag in ("define-fault-tree", "define-component") and name != TOP:
                yield from within(child, f"{path}{name}.", own)
            elif child.tag == "model-data":
                yield from within(child, path, role)

    return within(root, "", "public")


def _expression(element: Tag) -> Tag | None:
    inner = (child for child in element.all("*") if child.tag not in ("label", "attributes"))
    return next(inner, None)


def _attribute(element: Tag, name: str) -> str | None:
    listed = element.all("attributes/attribute")
    return next((entry.get("value") for entry in listed if entry.get("name") == name), None)


class _Expressions:
    def __init__(self, root: Tag) -> None:
        self._parameters = dict(named(root, "define-parameter"))
        self._means: dict[str, float | None] = {}

    def _of_parameter(self, name: str) -> Tag | None:
        fitting = [p for key, p in self._parameters.items() if name in (key, p.get("name"))]
        if len(fitting) != 1:
            raise _UnreadError(f"the parameter {name}")
        return _expression(fitting[0])

    def mean(self, element: Tag | None) -> float:
        if element is None:
            raise _UnreadError("no expression")
        if element.tag in ("float", "int"):
            if (value := to_number(element.get("value", "").strip())) is None:
                raise _UnreadError(f"the number {element.get('value')}")
            return value
        if element.tag == "parameter":
            if (name := element.get("name", "")) not in self._means:
                self._means[name] = None
                self._means[name] = self.mean(self._of_parameter(name))
            if (mean := self._means[name]) is None:
                raise _UnreadError(f"the parameter {name}")
            return mean
        try:
            return float(_MEANS[element.tag](*map(self.mean, element.all("*"))))
        except (LookupError, TypeError, ArithmeticError, ValueError):
            raise _UnreadError(f"<{element.tag}>") from None

    def line(self, element: Tag | None) -> BasicEvent:
        """With its distribution, where SAPHIRE has a letter for that."""
        probability, spread = self.mean(element), dict[str, object]()
        if not 0 <= probability < math.inf:
            raise _UnreadError(f"the probability {probability:g}")
        while element is not None and element.tag in ("parameter", "min"):
            is_capped = element.tag == "min"
            element = (
                element.all("*")[0] if is_capped else self._of_parameter(element.get("name", ""))
            )
        if element is not None and self.mean(element) == probability:
            numbers = [*map(self.mean, element.all("*"))]
            if element.tag == "lognormal-deviate" and len(numbers) == 2:
                spread = {"uncertainty": "L", "parameter": math.exp(min(_Z_95 * numbers[1], 13))}
            elif element.tag == "lognormal-deviate" and numbers[2] == 0.95:
                spread = {"uncertainty": "L", "parameter": numbers[1]}
            elif element.tag == "beta-deviate":
                spread = {"uncertainty": "B", "parameter": numbers[1]}
            elif element.tag == "gamma-deviate":
                spread = {"uncertainty": "G", "parameter": numbers[0]}
        return BasicEvent.model_validate({"probability": probability, **spread})


def _ids(
    events: Mapping[str, Tag], labels: Mapping[str, str], kept: Collection[str]
) -> dict[str, str]:
    """A converted model names its events BE167 and so on, and has the real id as the label."""
    counts = Counter(label.upper() for label in labels.values())
    is_id = {
        name: bool(_LIKE_AN_ID.fullmatch(label))
        and counts[label.upper()] == 1
        and label not in events
        for name, label in labels.items()
    }
    is_converted = 2 * sum(is_id.values()) > len(is_id)
    ids = {}
    for name, element in events.items():
        is_labelled = (
            is_id.get(name) and (is_converted or labels[name] in kept) and name not in kept
        )
        ids[name] = _attribute(element, "id") or (labels[name] if is_labelled else name)
    return ids


def read_model(root: Tag, source: Source, registered: Collection[str]) -> Model:
    """An event goes by whichever of its name and its label the register has."""
    listed = list(named(root, "define-basic-event"))
    if twice := [name for name, count in Counter(name for name, _ in listed).items() if count > 1]:
        raise HraError(f"it defines {listing(twice)} twice. Keep one.")
    events, expressions = dict(listed), _Expressions(root)
    labels = {n: text for n, e in events.items() if (text := " ".join(e.content("label").split()))}
    ids, lines, unread = _ids(events, labels, registered), {}, []
    for name, element in events.items():
        try:
            lines[ids[name]] = expressions.line(_expression(element))
        except (_UnreadError, RecursionError) as error:
            unread.append(f"{ids[name]} ({error})")
    notes = [f"No probability was read for {listing(unread, 8, 90)}."] if unread else []
    if count := sum(ids[name] == labels.get(name) != name for name in events):
        notes.append(
            f"{count:,} of its events go by their labels. An export gives them their names."
        )
    if root.all(".//system-mission-time"):
        notes.append(f"The mission time is taken as {MISSION_HOURS:g} hours, as SCRAM takes it.")
    if groups := [group.get("name", "") for group in root.all(".//define-ccf-group")]:
        notes.append(f"The members of the common-cause groups {listing(groups)} were not read.")
    model_names = {id_: name for name, id_ in ids.items() if id_ != name}
    carried = read_carried((_attribute(root, CARRYING) or "").split("\t")[:-1], source.file)
    return Model(
        BasicEvents(source=source, events=lines, model_names=model_names),
        {ids[name]: label for name, label in labels.items() if label != ids[name]},
        _rules(root, ids, carried),
        frozenset(
            ids[name] for name, element in events.items() if _attribute(element, "dependent")
        ),
        tuple(notes),
    )


def read_substitution(element: Tag) -> tuple[list[str], list[str], str] | None:
    """Its events, those that it deletes and the one that it adds, if it is as plain as that."""
    paths = "hypothesis/and/*", "source/*", "target/*"
    events, deleted, added = (element.all(path) for path in paths)
    if any(event.tag not in ("basic-event", "event") for event in (*events, *deleted, *added)):
        return None
    names = [[event.get("name", "") for event in listed] for listed in (events, deleted, added)]
    is_plain = deleted and len(added) == 1 and {*names[0]} >= {*names[1]}
    return (names[0], names[1], names[2][0]) if is_plain else None


def _rules(root: Tag, ids: Mapping[str, str], carried: Carried | None) -> RuleFile:
    rules, unread, swapped = [], [], list[str]()
    for chain, element in enumerate(root.all(".//define-substitution"), 1):
        if plain := read_substitution(element):
            events, (deleted, *others), added = plain
            is_ours = bool(carried and OUR_ENDING.search(added))
            stated = Substitution(
                events=tuple(events),
                deleted=deleted,
                added=added,
                chain=chain,
                also_deleted=tuple(others),
                is_ours=is_ours,
            )
            rules.append(stated.respelt(lambda name: ids.get(name, name)))
            continue
        unread.append(f"line {element.line}, {element.get('name', 'a substitution')}")
        if element.all("source"):
            names = (event.get("name", "") for event in element.all(".//basic-event"))
            swapped += (ids.get(name, name).upper() for name in names)
    return RuleFile(tuple(rules), tuple(unread), tuple(swapped), carried)


def _products(element: Tag) -> Iterator[list[str]]:
    products = element.all("product")
    if str(len(products)) != element.get("products", str(len(products))):
        raise HraError(f"line {element.line}: {element.get('name')} lacks some of its products.")
    for product in products:
        names = []
        for literal in product.all("*"):
            event = next(iter(literal.all("*")), literal) if literal.tag == "not" else literal
            if event.tag != "basic-event":
                raise HraError(
                    f"line {event.line}: a cut set holds a <{event.tag}>, whose probability the "
                    "report does not give. Write it into the model as a basic event."
                )
            names.append(("/" if literal.tag == "not" else "") + event.require("name"))
        yield names


def read_report(root: Tag, source: Source, end_state: str | None) -> CutSets:
    """Its sequences if it has any, or else one of its top events."""
    records = []
    for element in root.all("results/sum-of-products"):
        name, tree = element.require("name"), element.get("initiating-event", "")
        if element.get("phase"):
            name += f" in {element.get('phase')}"
        reported = to_number(element.get("probability", ""))
        branch = Branch(end_state=name, tree=tree, sequence=name if tree else "", reported=reported)
        records.append(CutSetRecord(branch, partial(_products, element), alone=not tree))
    kept = chosen(records, end_state, "it")
    trees = dict.fromkeys((record.branch.tree for record in kept if record.branch.tree), "")
    # The results of several initiating events can be added only with their frequencies.
    return cut_sets_of(kept, source, trees=trees if len(trees) > 1 else {})
