"""The free-text properties in which BIF and XMLBIF hold labels, comments and positions."""

import re

from networks.formats.document import Document, Entry

_POINT = re.compile(r"\(?\s*(-?\d{1,9}(?:\.\d+)?)[\s,]+(-?\d{1,9}(?:\.\d+)?)\s*\)?")
_OBSERVED = re.compile(r"observed[\s=]+(.+)")
# What other programs write for their own use.
_BOOKKEEPING = ("fast", "weight", "software")


def read_property(document: Document, entry: Entry | None, text: str) -> None:
    """Of a node, or else of the network. One that has no other meaning becomes a comment."""
    text = text.strip()
    key, value = "", text
    if match := re.fullmatch(r"(\w+)\s*=\s*(.*)", text, re.DOTALL):
        key, value = match[1].lower(), match[2]
    if not text or key in _BOOKKEEPING or text.startswith("software "):
        return
    if entry is None:
        document.describe(value if key == "comment" else text)
    elif (seen := _OBSERVED.fullmatch(text)) and seen[1] in entry.states:
        document.saved_findings().findings.append((entry.name, None, seen[1]))
    elif key == "position" and (point := _POINT.fullmatch(value)):
        entry.position = (float(point[1]), float(point[2]))
    elif key in ("label", "description") or not (key or entry.label):
        entry.set_label(value)
    elif value != "None":
        entry.comment = f"{entry.comment}\n{value if key == 'comment' else text}".strip()


def properties_of(entry: Entry) -> dict[str, str]:
    point = f"({entry.position[0]:.0f}, {entry.position[1]:.0f})" if entry.position else ""
    properties = {"description": entry.label, "comment": entry.comment, "position": point}
    return {key: value for key, value in properties.items() if value}
