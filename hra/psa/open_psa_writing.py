"""Writes the register and its dependence in the Open-PSA Model Exchange Format."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from defusedxml.ElementTree import fromstring

from hra.base.names import free_name
from hra.failures.assessment import Assessment
from hra.failures.distribution import MOST_LOST, Distribution
from hra.psa.carried import Carried
from hra.psa.dependent_events import DependentEvent
from hra.psa.mard_writing import MARK
from hra.psa.open_psa_reading import CARRYING, TOP, named, read_substitution
from networks.formats.markup import Tag

# A comment with this text keeps the place of the gates, which are written as text.
_GATES = "the gates"
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _legal(name: str) -> str:
    """No dot, no leading digit, and a hyphen only between other characters."""
    plain = re.sub(r"-(?=-|$)", "_", re.sub(r"[^A-Za-z0-9_-]", "_", name))
    return plain if plain[0].isalpha() else f"HFE_{plain}"


class Document:
    """`model_names` are those of the model that the events came from. `ids` must stay free."""

    def __init__(self, model_names: Mapping[str, str], ids: Iterable[str]) -> None:
        self._root, self._data = Element("opsa-mef"), Element("model-data")
        self._root.append(ElementTree.Comment(f" {MARK} "))
        self._names = {id_: name for id_, name in model_names.items() if _legal(name) == name}
        self._taken = {*self._names.values(), *ids, TOP}
        self._defined, self._private = set[str](), set[str]()
        self._tree: Element | None = None
        # As elements, the gates of a large tree take several times the memory of their text.
        self._gates, self._gate_text = dict[str, int](), bytearray()
        self.notes: list[str] = []

    def _name(self, id_: str) -> str:
        if id_ not in self._names:
            self._names[id_] = id_ if _legal(id_) == id_ else self._free(id_)
        return self._names[id_]

    def _free(self, text: str) -> str:
        self._taken.add(name := free_name(_legal(text), self._taken, "_"))
        return name

    def _define(self, name: str, label: str, expression: Element, **facts: object) -> None:
        if self._tree is None:
            element = SubElement(self._data, "define-basic-event", name=name)
            self._defined.add(name)
        else:
            element = SubElement(self._tree, "define-basic-event", name=name, role="private")
            self._private.add(name)
        _describe(element, label, facts)
        element.append(expression)

    def add_event(self, assessment: Assessment) -> None:
        event, spread = assessment.event, assessment.distribution
        is_modelled, name = event.id in self._names, self._name(event.id)
        if name != event.id and not is_modelled:
            self.notes.append(f"{event.id} is written as {name}, as the format has no such name.")
        if spread.lost_above_one > MOST_LOST:
            self.notes.append(
                f"{event.id} is written as the non-informative beta with its mean. "
                f"Cut off at 1, its {spread.kind} would lose {spread.lost_above_one:.1%} of that."
            )
            spread = Distribution(spread.mean, None)
        facts = {
            "id": event.id,
            "method": event.method,
            "synthetic": (event.synthetic or "synthetic" in assessment.marks) and "true",
            "screening": event.screening_value and "true",
            "scenario": assessment.network and assessment.network.scenario.name,
            "evidence": ", ".join(assessment.marks),
        }
        label = event.description or (event.id if is_modelled else "")
        self._define(name, label, _expression(spread), **facts)

    def add_figure(self, id_: str, label: str, probability: float, **facts: object) -> str:
        """A plain number, unless the event is there already. Returns its name."""
        if (name := self._name(id_)) not in self._defined and name not in self._private:
            facts["id"] = name != id_ and id_
            self._define(name, label, Element("float", value=repr(float(probability))), **facts)
        return name

    def add_dependent(self, event: DependentEvent) -> str:
        return self.add_figure(event.name, event.description, event.probability, dependent="true")

    def add_substitution(self, event: DependentEvent) -> None:
        rule = SubElement(self._root, "define-substitution", name=self._free(f"{event.name}-RULE"))
        hypothesis = SubElement(rule, "hypothesis")
        self._refer(SubElement(hypothesis, "and"), map(self._name, event.rule.events))
        self._refer(SubElement(rule, "source"), map(self._name, event.rule.parents))
        self._refer(SubElement(rule, "target"), [self.add_dependent(event)])

    @staticmethod
    def _refer(parent: Element, names: Iterable[str]) -> None:
        for name in names:
            SubElement(parent, "basic-event", name=name)

    def start_tree(self) -> None:
        """Events that are defined from now on are its own, and clash with none of a model's."""
        self._tree = SubElement(self._root, "define-fault-tree", name=TOP)
        self._tree.append(ElementTree.Comment(_GATES))

    def add_top(self, top: str, label: str, products: Sequence[list[str]]) -> None:
        """In the tree, of the names of events that are defined.

        Events that cut sets share are taken out as factors. SCRAM then needs a second, where one
        gate for each cut set takes it many minutes.
        """
        counts = Counter(name for product in products for name in product)
        for product in products:
            product.sort(key=lambda name: (-counts[name], name))
        assert self._tree is not None
        gate = SubElement(self._tree, "define-gate", name=top if top == TOP else self._free(top))
        _describe(gate, label, {})
        gate.append(fromstring(self._gate("or", self._terms(products))))

    def _terms(self, products: Sequence[Sequence[str]]) -> list[str]:
        rests, terms = defaultdict[str, list[Sequence[str]]](list), []
        for product in products:
            # What is left of a cut set inside a longer one is certain, and must not absorb that.
            first, *rest = product or [self.add_figure(f"CERTAIN-{len(self._private)}", "", 1.0)]
            rests[first].append(rest)
        for first, own in rests.items():
            events = [first, *own[0]] if len(own) == 1 else [first]
            inputs = [f'<basic-event name="{name}"/>' for name in events]
            inputs += [self._gate("or", self._terms(own))] if len(own) > 1 else []
            terms.append(self._gate("and", inputs))
        return terms

    def _gate(self, formula: str, inputs: Sequence[str]) -> str:
        """The XML that refers to it. One input needs no gate, and like gates are one."""
        if len(inputs) == 1:
            return inputs[0]
        body = f"<{formula}>{''.join(sorted(inputs))}</{formula}>"
        is_new = body not in self._gates
        number = self._gates.setdefault(body, len(self._gates) + 1)
        name = free_name(f"{TOP}-{number}", self._taken, "_")
        if is_new:
            self._gate_text += f'<define-gate name="{name}">{body}</define-gate>\n    '.encode()
        return f'<gate name="{name}"/>'

    def describe(self, label: str, carried: Carried | None) -> None:
        lines = "".join(f"{line}\t" for line in carried.lines()) if carried else ""
        head = Element("head")
        _describe(head, label, {CARRYING: lines})
        self._root[1:1] = head

    def content(self) -> bytes:
        self._root.append(self._data)
        return self._xml(self._root)

    def within(self, model: ElementTree.Element, read: Tag, replaces_rules: bool) -> bytes:
        """The model whole, with these events in place of its own. If this `replaces_rules`,
        the model's plain substitutions go. `read` is the same model, as the reader gives it."""
        places = dict(zip(read.iter(), model.iter(), strict=True))
        replaced = {
            places[e] for name, e in named(read, "define-basic-event") if name in self._defined
        }
        if replaces_rules:
            replaced |= {
                places[e] for e in read.all(".//define-substitution") if read_substitution(e)
            }
        replaced |= {places[e] for e in read.all("define-fault-tree") if e.get("name") == TOP}
        for parent in model.iter():
            parent[:] = [child for child in parent if child not in replaced]
        own = [child for child in self._root if isinstance(child.tag, str)]
        head = [child for child in own if child.tag in ("label", "attributes")]
        for child in model.findall("attributes/attribute"):
            if child.get("name") != CARRYING:
                next(part for part in head if part.tag == "attributes").append(child)
        if (label := model.find("label")) is not None and head[0].tag != "label":
            head.insert(0, label)
        rest = [child for child in model if child.tag not in ("label", "attributes")]
        model[:] = [*head, *rest, *(child for child in own if child not in head), self._data]
        return self._xml(model)

    def _xml(self, root: Element) -> bytes:
        ElementTree.indent(root)
        content = bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
        before, _, after = content.partition(f"<!--{_GATES}-->".encode())
        return b"".join([before, self._gate_text, after, b"\n"])


def _describe(element: Element, label: str, facts: Mapping[str, object]) -> None:
    if label := " ".join(_NOT_XML.sub(" ", label).split()):
        SubElement(element, "label").text = label
    if stated := {key: str(value) for key, value in facts.items() if value}:
        attributes = SubElement(element, "attributes")
        for key, value in stated.items():
            SubElement(attributes, "attribute", name=key, value=_NOT_XML.sub(" ", value))


def _expression(spread: Distribution) -> Element:
    if spread.kind == "point":
        return Element("float", value=repr(float(spread.mean)))
    deviate = Element(f"{spread.kind}-deviate")
    is_lognormal = spread.kind == "lognormal"
    for value in (spread.mean, spread.error_factor, 0.95) if is_lognormal else spread.shapes:
        SubElement(deviate, "float", value=repr(float(value or 0)))
    if not _may_pass_one(spread):
        return deviate
    capped = Element("min")
    capped.extend([deviate, Element("float", value="1")])
    return capped


def _may_pass_one(spread: Distribution) -> bool:
    """As SCRAM judges it, which then refuses the file: by 3σ, or by a beta's weight near 1."""
    if spread.kind == "lognormal":
        return spread.percentile(99.9) >= 1
    is_stated = spread.is_the_psas or bool(spread.alpha)
    return spread.kind == "gamma" or is_stated or spread.shapes[1] < 12
