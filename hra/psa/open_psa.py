"""Writes the register in the Open-PSA Model Exchange Format."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from hra.base.names import free_name
from hra.failures.assessment import Assessment
from hra.failures.distribution import MOST_LOST, Distribution
from hra.psa.mard_writing import MARK

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _legal(name: str) -> str:
    """No dot, no leading digit, and a hyphen only between other characters."""
    plain = re.sub(r"-(?=-|$)", "_", re.sub(r"[^A-Za-z0-9_-]", "_", name))
    return plain if plain[0].isalpha() else f"HFE_{plain}"


def open_psa(events: Sequence[Assessment]) -> tuple[bytes, list[str]]:
    root, notes, stand_ins = Element("opsa-mef"), [], []
    root.append(ElementTree.Comment(f" {MARK} "))
    data, taken = SubElement(root, "model-data"), {assessment.id for assessment in events}
    for assessment in events:
        event, name = assessment.event, assessment.id
        if (plain := _legal(name)) != name:
            taken.add(name := free_name(plain, taken, "_"))
            notes.append(f"{event.id} is written as {name}, as the format has no such name.")
        element = SubElement(data, "define-basic-event", name=name)
        if label := " ".join(_NOT_XML.sub(" ", event.description).split()):
            SubElement(element, "label").text = label
        attributes = SubElement(element, "attributes")
        facts = {
            "id": event.id,
            "method": event.method,
            "synthetic": (event.synthetic or "synthetic" in assessment.marks) and "true",
            "scenario": assessment.network and assessment.network.scenario.name,
            "evidence": ", ".join(assessment.marks),
        }
        for key, value in facts.items():
            if value:
                SubElement(attributes, "attribute", name=key, value=_NOT_XML.sub(" ", value))
        spread = assessment.distribution
        if spread.lost_above_one > MOST_LOST:
            stand_ins.append(
                f"{event.id} is written as the non-informative beta with its mean. "
                f"Cut off at 1, its {spread.kind} would lose {spread.lost_above_one:.1%} of that."
            )
            spread = Distribution(spread.mean, None)
        element.append(_expression(spread))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n", [*notes, *stand_ins]


def _expression(spread: Distribution) -> Element:
    if spread.kind == "point":
        return Element("float", value=repr(spread.mean))
    deviate = Element(f"{spread.kind}-deviate")
    is_lognormal = spread.kind == "lognormal"
    for value in (spread.mean, spread.error_factor, 0.95) if is_lognormal else spread.shapes:
        SubElement(deviate, "float", value=repr(value))
    if not _may_pass_one(spread):
        return deviate
    capped = Element("min")
    capped.extend([deviate, Element("float", value="1")])
    return capped


def _may_pass_one(spread: Distribution) -> bool:
    """As SCRAM judges it, which then refuses the file: by 3σ, or by a beta's weight near 1."""
    if spread.kind == "lognormal":
        return spread.percentile(99.9) >= 1
    return spread.kind == "gamma" or spread.is_the_psas or spread.shapes[1] < 12
