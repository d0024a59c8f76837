"""The notation that an analyst types, such as sa@9=lost, in the words that a reviewer reads."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hra.base.names import fold
from hra.blocks.document import (
    Block,
    Heading,
    Lines,
    Note,
    Paragraph,
    Spans,
    Table,
    Tree,
)
from hra.model.spec import NetworkSpec

_PARTS = {
    "weights": "the weights of {}",
    "table": "the table of {}",
    "data": "the data behind {}",
    "r": "R of {}",
    "variance": "the variance of {}",
    "best": "the best case of {}",
    "nominal": "the nominal case of {}",
    "worst": "the worst case of {}",
}
# After these a finding stands as a noun, and so goes in quotation marks.
_BEFORE_A_NOUN = (" of ", " adds ", " supposes ", " with ")
_BEGINS, _ENDS = r"(?<![\w.@:-])", r"(?![\w@=]|\.\w)"


class _Node(NamedTuple):
    label: str
    states: frozenset[str]
    minutes: float | None


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"


def _within_a_sentence(label: str) -> str:
    """Only a capital that merely begins the label goes."""
    return label[0].lower() + label[1:] if label[1:].islower() else label


def _nodes_of(specs: Iterable[NetworkSpec]) -> dict[str, _Node]:
    """A name that means different things in two networks is left as it is."""
    meanings = defaultdict[str, set[_Node]](set)
    for spec in specs:
        labels = {
            n: _within_a_sentence(node.label) or n.replace("_", " ")
            for n, node in spec.nodes.items()
        }
        uses = Counter(map(fold, labels.values()))
        for name, node in spec.nodes.items():
            label = labels[name] if uses[fold(labels[name])] == 1 else f"{labels[name]} ({name})"
            meanings[name].add(_Node(label, frozenset(node.states), spec.slice_minutes))
    return {name: next(iter(nodes)) for name, nodes in meanings.items() if len(nodes) == 1}


class PlainWords:
    """Only the exact names of these networks' nodes, and of these events' `factors`, are read."""

    def __init__(
        self, specs: Iterable[NetworkSpec], factors: Mapping[str, Collection[str]] | None = None
    ) -> None:
        self._nodes, self._factors = _nodes_of(specs), factors or {}
        minutes = {node.minutes for node in self._nodes.values()}
        self._minutes = minutes.pop() if len(minutes) == 1 else None
        node = _any_of(self._nodes)
        state = _any_of({state for node in self._nodes.values() for state in node.states})
        self._notation = re.compile(
            rf"{_BEGINS}(?P<do>do\()?(?P<node>{node})(?P<later>:transition)?"
            rf"(?:@(?P<slice>-1|\d+))?"
            rf"(?: ?= ?(?:(?P<state>{state})|do\((?P<forced>{state})\))"
            rf"|\.(?P<part>{_any_of(_PARTS)})|\.weight\.(?P<parent>(?:{node})(?:@-1)?)"
            rf"|\.p\.(?P<entry>{state})(?:\.given\.(?P<given>[\w.]*\w))?)?(?(do)\)){_ENDS}"
        )
        self._compared = re.compile(rf"{_BEGINS}(\w+)\.compare\.(\w+)\.(\w+){_ENDS}")
        keys = _any_of({"hep", "fails"}.union(*self._factors.values()))
        # Most texts hold no notation, which this tells sooner than trying every name at every word.
        self._may_hold_notation = re.compile(rf"[@=]|:transition|do\(|\.(?:[^\W\d]|{keys})").search
        self._may_name_a_factor = re.compile(rf"\.(?:{keys})").search

    @cached_property
    def _of_event(self) -> re.Pattern[str]:
        return re.compile(rf"{_BEGINS}({_any_of(self._factors)})\.(\w+)(?:\.(\w+))?{_ENDS}")

    def name(self, text: str) -> str:
        """Also of a node by its name alone, or of several with commas between."""
        names = text.split(", ")
        if all(name.removesuffix("@-1") in self._nodes for name in names):
            return ", ".join(self._nodes[n].label if n in self._nodes else self(n) for n in names)
        return self(text)

    def __call__(self, text: str) -> str:
        if not self._may_hold_notation(text):
            return text
        words = self._compared.sub(self._comparison, text)
        if self._may_name_a_factor(words):
            words = self._of_event.sub(self._event_words, words)
        words = self._notation.sub(self._in_words, words)
        # A cell that stays may be a number, which carries its full value.
        return text if words == text else words

    def _comparison(self, found: re.Match[str]) -> str:
        judgment, a, b = found.groups()
        return f"{self.name(a)} against {self.name(b)} (judgment {judgment})"

    def _event_words(self, found: re.Match[str]) -> str:
        event, key, state = found.groups()
        if key == "fails" and state:
            return f"P({event} fails) if {state}"
        if state or key not in ("hep", *self._factors[event]):
            return found[0]
        what = "the HEP" if key == "hep" else key.replace("_", " ")
        return f"{what} of {'every event' if event == 'all' else event}"

    def _in_words(self, found: re.Match[str]) -> str:
        node = self._nodes[found["node"]]
        state = found["state"] or found["forced"] or found["entry"]
        if found[0] == found["node"] or (state and state not in node.states):
            return found[0]
        subject = f"{node.label} in later slices" if found["later"] else node.label
        verb = "are" if re.search(r"[^sui]s$", node.label) else "is"
        if found["part"]:
            return _PARTS[found["part"]].format(subject)
        if found["parent"]:
            return f"weight of {self.name(found['parent'])} on {subject}"
        if found["entry"]:
            given = (
                f" if its parents are {found['given'].replace('.', ', ')}" if found["given"] else ""
            )
            return f"P({subject} {verb} {state}{given})"
        if state:
            subject += f" {verb} {'made ' if found['do'] or found['forced'] else ''}{state}"
        words = subject + _when(found["slice"], node.minutes)
        before, after = found.string[: found.start()], found.string[found.end() :]
        is_noun = before.endswith(_BEFORE_A_NOUN) or after.startswith(" counts as")
        return f"“{words}”" if state and is_noun else words

    def blocks(
        self, blocks: Iterable[Block], keep: Collection[str] = (), names: bool = True
    ) -> Iterator[Block]:
        """A text that is among `keep` is somebody's own. Without `names`, a node's name stays."""
        named = self.name if names else self

        def cell(text: str) -> str:
            return text if text in keep else named(text)

        for block in blocks:
            match block:
                case Paragraph() | Note() | Heading():
                    yield replace(block, text=self._around(block.text, keep))
                case Table():
                    yield self._table(block, [[*map(cell, row)] for row in block.rows])
                case Spans():
                    spans = [(named(label), start, end) for label, start, end in block.spans]
                    yield replace(
                        block, caption=self(block.caption), x_label=self(block.x_label), spans=spans
                    )
                case Lines():
                    yield self._lines(block)
                case Tree():
                    rows = [(depth, cell(label), *rest) for depth, label, *rest in block.rows]
                    yield replace(block, rows=rows)  # type: ignore[arg-type]
                case _:
                    yield block

    def _around(self, text: str, keep: Collection[str]) -> str:
        if own := next((own for own in keep if own in text), None):
            return own.join(self._around(part, keep) for part in text.split(own))
        return self(text)

    def _table(self, table: Table, rows: Sequence[Sequence[str]]) -> Table:
        header, minutes = [*map(self, table.header)], self._minutes
        is_by_slice = header[0] == "Slice" and "Minutes" not in header
        if minutes and is_by_slice and any(row[0].isdecimal() for row in rows):
            header[0] = "Minutes"
            rows = [
                [_span(int(when), minutes, " to ") if when.isdecimal() else when, *rest]
                for when, *rest in rows
            ]
        return replace(table, caption=self(table.caption), header=header, rows=rows)

    def _lines(self, lines: Lines) -> Lines:
        lines = replace(
            lines,
            caption=self(lines.caption),
            x_label=self(lines.x_label),
            y_label=self(lines.y_label),
            series={self(label): values for label, values in lines.series.items()},
        )
        if lines.x_label != "Slice" or not self._minutes:
            return lines
        count = len(next(iter(lines.series.values())))
        slices = lines.x or range(lines.start, lines.start + count)
        middles = [(number + 0.5) * self._minutes for number in slices]
        return replace(lines, x=middles, x_label="Minutes, at the middle of each slice")


def _span(slice_: int, minutes: float, between: str) -> str:
    return f"{slice_ * minutes:g}{between}{(slice_ + 1) * minutes:g}"


def _when(slice_: str | None, minutes: float | None) -> str:
    if slice_ is None:
        return ""
    if slice_ == "-1":
        return " in the slice before"
    if minutes is None:
        return f" at slice {slice_}"
    return f" between minutes {_span(int(slice_), minutes, ' and ')}"
