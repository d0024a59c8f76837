"""The chain from the reports to the total. A link in use is solid, and any other is dotted."""

import re
from collections.abc import Sequence

from rich.text import Text
from textual.widgets import Static

import hra.study

_TITLE = "From the reports to the total"
# A run of one capital is a link, and the last of its letters is the arrow's head.
_PICTURE = """\
reports AA ratings BBBBBB┐  judgments II worksheets
           └CC factors DD┼ tables FF┐         └JJJ┐
judgments EEEEEEEEEEEEEEE┘          ├ network HH HEP KKKKKKKKKKKKKKKKK total
recordings GGGGGGGGGGGGGGGGGGGGGGGGG┘            └LL combinations MMMMM┘"""
_LINKS = {
    "A": ("reports", "ratings"),
    "B": ("ratings", "tables"),
    "C": ("ratings", "factors"),
    "D": ("factors", "tables"),
    "E": ("judgments", "tables"),
    "F": ("tables", "network"),
    "G": ("recordings", "network"),
    "H": ("network", "HEP"),
    "I": ("judgments", "worksheets"),
    "J": ("worksheets", "HEP"),
    "K": ("HEP", "total"),
    "L": ("HEP", "combinations"),
    "M": ("combinations", "total"),
}
_PART = re.compile(r"([A-M])\1+|\w+|\W")


class ChainView(Static):
    def wait(self, state: str = "working…") -> None:
        self.border_title = f"{_TITLE}: {state}"
        self.update("")

    def show(self, links: "Sequence[hra.study.Link]") -> None:
        used = {(link.source, link.target) for link in links if link.in_use}
        stations, picture = {name for ends in used for name in ends}, Text(no_wrap=True)
        for part in _PART.finditer(_PICTURE):
            if not part[1]:
                picture.append(part[0], "bold" if part[0] in stations else "dim")
            elif _LINKS[part[1]] in used:
                picture.append("▶".rjust(len(part[0]), "━"), "bold dark_orange")
            else:
                picture.append("·" * len(part[0]), "dim")
        self.border_title = f"{_TITLE}: ━▶ in use, ·· not in use"
        self.update(picture)
