"""Reads Netica's .dne."""

from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from math import prod

import numpy as np

from networks.formats.document import Document, Entry, FileTable, fault, numbers, unsupported
from networks.formats.tokens import C_COMMENT, Token, Tokens, texts
from networks.model import MAX_TABLE_ENTRIES, Array, NodeKind, choices

_KINDS: dict[str, NodeKind] = {"NATURE": "chance", "DECISION": "decision", "UTILITY": "utility"}
_UNDEFINED = ("@imposs", "@undef", "*")
_NO_TABLE, _IMPOSSIBLE = "no table, so uniform", "its impossible rows are uniform"
_DEEPEST = 20
_MOST_STATES = 100_000


@dataclass
class _Block:
    """`TYPE NAME { key = value; TYPE NAME { ... }; };`"""

    type: str
    name: str
    line: int
    fields: dict[str, list[Token]] = field(default_factory=dict)
    blocks: list["_Block"] = field(default_factory=list)

    def words(self, key: str) -> list[str]:
        return texts(self.fields.get(key, []))

    def text(self, key: str) -> str:
        return "".join(self.words(key))

    def slots(self, key: str) -> list[str]:
        """A list in which an empty place counts."""
        slots = [""]
        for token in self.fields.get(key, []):
            if token.kind == ",":
                slots.append("")
            elif token.kind in ("word", "string"):
                slots[-1] += token.text
        return slots if any(slots) else []

    def line_of(self, key: str) -> int:
        return next((token.line for token in self.fields.get(key, [])), self.line)


def _block(tokens: Tokens, type_: Token, depth: int = 0) -> _Block:
    header = tokens.until("{", "};=")
    name = next(iter(texts(header)), "")
    if type_.text == "define" or any(token.kind == "(" for token in header) or depth > _DEEPEST:
        raise unsupported(
            type_.line, " ".join(texts(header)), "inheritance", "Save it again in Netica."
        )
    block = _Block(type_.text, name, type_.line)
    while not tokens.accept("}"):
        key = tokens.word("a field or }")
        if not tokens.accept("="):
            block.blocks.append(_block(tokens, key, depth + 1))
        elif key.text.endswith("font"):
            _block(tokens, key, depth + 1)
        elif key.text in block.fields and block.type == "node":
            raise fault(key.line, f"{name} has {key.text} twice. Keep one.")
        else:
            block.fields[key.text] = tokens.until(";", "{}=")
    tokens.accept(";")
    return block


def read_netica(text: str) -> Document:
    tokens = Tokens(text, C_COMMENT, "{}()=;,")
    net = _block(tokens, tokens.word("bnet", "bnet", "define"))
    if tokens:
        raise tokens.unexpected("the end of the file")
    document = Document(net.text("title") or net.name, net.text("comment").strip())
    nodes = [block for block in net.blocks if block.type in ("node", "param")]
    constants = {node.name for node in nodes if node.text("kind") in ("CONSTANT", "ASSUME")}
    for node in nodes:
        if node.name in constants:
            value = node.text("value") and f" ({node.name} = {node.text('value')})"
            document.describe(f"{node.text('title')}{value}\n{node.text('comment')}")
            continue
        if used := constants.intersection(node.words("parents")):
            feature = f"the constant {min(used)} as a parent"
            raise unsupported(node.line, node.name, feature, "Make that a nature node in Netica.")
        document.add(entry := _entry(node))
        entry.table = _table(document, node, entry)
        if entry.states:
            _read_findings(document, node, entry)
    _fill_in(document)
    document.note("Experience counts are not kept", (n.name for n in nodes if n.words("numcases")))
    document.note(
        "Netica marks these tables as older than their equations; the tables are used",
        (n.name for n in nodes if n.text("equation") and n.text("EqnDirty") == "TRUE"),
    )
    return document


def _fill_in(document: Document) -> None:
    """Netica's own beliefs take a node without a table as uniform."""
    chance = [entry for entry in document.nodes.values() if entry.kind == "chance" and entry.states]
    for entry in (entry for entry in chance if entry.table.form == "none"):
        parents = (document.entry(parent, entry.line) for parent in entry.parents)
        size = prod(len(node.states) for node in (entry, *parents))
        if 0 < size <= MAX_TABLE_ENTRIES:
            values = np.full(size, 1 / len(entry.states))
            entry.table = FileTable("table", values, entry.line, _NO_TABLE, is_filled_in=True)
    document.note(
        "These have no table, and their states are taken as equally likely, as in Netica",
        (entry.name for entry in chance if entry.table.is_filled_in),
    )
    document.note(
        "Rows that are marked as impossible are taken as equally likely. "
        "They count only if their parents' states can occur, or are forced",
        (entry.name for entry in chance if entry.table.assumed == _IMPOSSIBLE),
    )


def _read_findings(document: Document, node: _Block, entry: Entry) -> None:
    """A negative finding is saved as a likelihood with zeros."""
    key = "evidence" if node.words("evidence") else "value"
    if words := node.words(key):
        if len(words) > 1:
            raise fault(node.line_of(key), f"{node.name} has several findings in {key}. Keep one.")
        state = entry.states[int(_states(node, entry, words, node.line_of(key))[0])]
        document.saved_findings().findings.append((entry.name, None, state))
    if words := node.words("likelihood"):
        line = node.line_of("likelihood")
        likelihood = numbers(words, line, node.name)
        if len(likelihood) != len(entry.states) or likelihood.min() < 0 or not likelihood.any():
            raise fault(
                line,
                f"the likelihood of {node.name} needs a number of 0 or more for each of its "
                f"{len(entry.states)} states, and one above 0. Correct it, or retract the finding.",
            )
        document.saved_findings().likelihoods[entry.name] = likelihood


def _entry(node: _Block) -> Entry:
    kind = node.text("kind") or "NATURE"
    if kind == "DISCONNECTED":
        raise fault(
            node.line,
            f"{node.name} is DISCONNECTED, so this is a fragment of a network, "
            "which is not supported. Join it to the rest in Netica.",
        )
    if kind not in _KINDS:
        raise unsupported(node.line, node.name, f"the kind {kind}", "Change its kind in Netica.")
    if any(delay != "0" for delay in node.words("delays")):
        raise unsupported(
            node.line, node.name, "time delays", "Expand time in Netica, and save that."
        )
    entry = Entry(node.name, _KINDS[kind], parents=tuple(node.slots("parents")), line=node.line)
    titles = node.slots("statetitles")
    if kind != "UTILITY":
        entry.states = _state_names(node, titles)
    entry.set_label(" ".join(node.text("title").split()))
    titled = (f"{s}: {t}" for s, t in zip(entry.states, titles, strict=False) if t and t != s)
    levels = node.words("levels") and f"Levels: {', '.join(node.words('levels'))}"
    parts = [node.text("comment"), node.text("equation"), *titled, levels or ""]
    entry.comment = "\n".join(filter(None, parts))
    for visual in (block for block in node.blocks if len(block.words("center")) == 2):
        x, y = numbers(visual.words("center"), visual.line, node.name).tolist()
        entry.position = (x, y)
    return entry


def _state_names(node: _Block, titles: list[str]) -> tuple[str, ...]:
    if states := node.slots("states"):
        return tuple(states)
    names = node.words("levels")
    if node.text("discrete") == "FALSE":
        if len(names) < 2:
            remedy = "Discretise it in Netica."
            raise unsupported(node.line, node.name, "a continuous range without levels", remedy)
        names = [low if low == high else f"{low} to {high}" for low, high in pairwise(names)]
    count = node.text("numstates")
    if not names and count.isdecimal() and len(count) < 9:
        names = [f"state{i}" for i in range(min(int(count), _MOST_STATES))]
    pairs = zip_longest(titles, names, fillvalue="")
    return tuple(title or name or f"state{i}" for i, (title, name) in enumerate(pairs))


def _table(document: Document, node: _Block, entry: Entry) -> FileTable:
    key = "probs" if node.words("probs") else "functable"
    words, line = node.words(key), node.line_of(key)
    if entry.kind == "decision" and (key == "probs" or any(w in _UNDEFINED for w in words)):
        document.notes.append(f"The policy of {node.name} leaves choices open, and is not kept.")
        return FileTable()
    if not words:
        if node.text("equation") and entry.kind != "decision":
            remedy = "Use Equation to Table in Netica, and save again."
            raise unsupported(node.line, node.name, "an equation without a table", remedy)
        return FileTable()
    has_impossible = "@imposs" in words and entry.kind == "chance"
    if key == "probs":
        words = ["0" if word == "@imposs" else word for word in words]
    elif has_impossible and not {"@undef", "*"} & {*words}:
        possible = [word for word in words if word != "@imposs"]
        rows = np.full((len(words), len(entry.states)), 1 / len(entry.states))
        certain = np.eye(len(entry.states))[_states(node, entry, possible, line).astype(int)]
        rows[[word != "@imposs" for word in words]] = certain
        return FileTable("table", rows.ravel(), line, _IMPOSSIBLE)
    if undefined := next((word for word in words if word in _UNDEFINED), None):
        raise unsupported(line, node.name, f"undefined entries ({undefined})", "Fill in its table.")
    if entry.kind == "utility":
        return FileTable("utilities", numbers(words, line, node.name), line)
    if key == "probs":
        # #2 stands for a whole row, with the third state certain.
        count = range(len(entry.states))
        whole = {f"#{k}": [str(int(i == k)) for i in count] for k in count if f"#{k}" in words}
        spelt = (number for word in words for number in whole.get(word, [word]))
        values = numbers(spelt, line, node.name)
        if has_impossible and count and not values.size % len(count):
            by_row = values.reshape(-1, len(count))
            if (are_empty := ~by_row.any(1)).any():
                by_row[are_empty] = 1 / len(count)
                return FileTable("table", values, line, _IMPOSSIBLE)
        return FileTable("table", values, line)
    states = _states(node, entry, words, line)
    return FileTable("policy" if entry.kind == "decision" else "deterministic", states, line)


def _states(node: _Block, entry: Entry, words: list[str], line: int) -> Array:
    """Each word is a state's name, # and its position, or a value among the node's levels."""
    known = {f"#{i}": i for i in range(len(entry.states))}
    if node.words("states"):
        known |= {state: i for i, state in enumerate(entry.states)}
    for word in dict.fromkeys(name for name in words if name not in known):
        known[word] = _level(node, word, line)
        if known[word] >= len(entry.states):
            raise fault(line, f"{node.name} has more levels than states. Correct one list.")
    return np.array([known[word] for word in words], float)


def _level(node: _Block, word: str, line: int) -> int:
    def value(text: str) -> float:
        infinite = text.lstrip("+-") == "INFINITY"
        return float(text) if infinite else float(numbers([text], line, node.name)[0])

    if not node.words("levels"):
        raise fault(line, f"{node.name} has no state {word}. {choices(word, node.words('states'))}")
    wanted, levels = value(word), [value(level) for level in node.words("levels")]
    if node.text("discrete") != "FALSE":
        fitting = [i for i, level in enumerate(levels) if level == wanted]
    else:
        ranges = [sorted(ends) for ends in pairwise(levels)]
        fitting = [i for i, (low, high) in enumerate(ranges) if low <= wanted <= high]
        # A boundary belongs to a range of that one value, or else to the range above it.
        fitting.sort(key=lambda i: (ranges[i][0] != ranges[i][1], ranges[i][0] != wanted))
    if not fitting:
        raise fault(line, f"{node.name} has no state for the value {word}. Correct its levels.")
    return fitting[0]
