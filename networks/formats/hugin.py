"""Hugin's .net language."""

import re
from itertools import pairwise

import numpy as np

from networks.formats.document import (
    Document,
    Entry,
    FileTable,
    fault,
    numbers,
    unsupported,
    written,
)
from networks.formats.fitting import flattened, identifier, renamed
from networks.formats.mending import mend_rounding, scale_weights
from networks.formats.tokens import Token, Tokens, quoted, texts
from networks.model import Array, NodeKind

_KINDS: dict[str, NodeKind] = {"node": "chance", "decision": "decision", "utility": "utility"}
_REFUSED = {
    "continuous": ("a continuous distribution", "Give it discrete states in Hugin."),
    "function": ("the node type function", "Replace it by a chance node in Hugin."),
    "class": ("the class structure of an object-oriented network", "Save it as a plain network."),
    "instance": ("an instance of a class", "Save it as a plain network."),
    "temporal": ("a temporal clone", "Unroll the network in Hugin, and save that."),
}
_RESERVED = {
    *_KINDS,
    *_REFUSED,
    "net",
    "potential",
    "discrete",
    "data",
    "states",
    "label",
    "position",
}

_BRACKETED = r'\w++(?:\([^()"|\n]{0,200}+\)\w*+)++'
_STANDARD = ("label", "position", "states", "subtype", "color", "ID")

Attributes = dict[str, list[Token]]


def read_hugin(text: str) -> Document:
    tokens, document = Tokens(_with_quoted_names(text), r"%[^\n]*", "{}()=;|"), Document()
    potentials: list[tuple[list[str], Attributes, int]] = []
    while tokens:
        keyword = tokens.word(
            "node or potential", "net", "potential", "discrete", *_KINDS, *_REFUSED
        )
        if keyword.text == "discrete":
            keyword = tokens.word("node", "node", "function")
        if keyword.text in _REFUSED:
            name = next((t for t in texts(tokens.until("{", "")) if t != "node"), "The file")
            raise unsupported(keyword.line, name, *_REFUSED[keyword.text])
        if keyword.text == "net":
            attributes = _attributes(tokens)
            document.name = _text(attributes, "name")
            document.describe(_text(attributes, "HR_Desc"))
        elif keyword.text == "potential":
            potentials.append((_family(tokens), _attributes(tokens), keyword.line))
        else:
            name = tokens.word("a name").text
            document.add(_entry(name, keyword, _attributes(tokens)))
    _read_potentials(document, potentials)
    mend_rounding(document)
    scale_weights(document)
    _turn_over(document)
    return document


def _with_quoted_names(text: str) -> str:
    """Programs that ground a relational model write names such as Tired(ann)."""
    names = set(re.findall(rf"\b(?:{'|'.join(_KINDS)})\s+({_BRACKETED})\s*\{{", text))
    pieces = re.compile(rf'"(?:[^"\\]++|\\.)*+"|%[^\n]*|\b(?!potential\b){_BRACKETED}')
    return pieces.sub(lambda m: quoted(m[0]) if m[0] in names else m[0], text) if names else text


def _attributes(tokens: Tokens) -> Attributes:
    tokens.expect("{")
    attributes: Attributes = {}
    while not tokens.accept("}"):
        key = tokens.word("an attribute or }")
        tokens.expect("=")
        # Only an expression can hold an equals sign.
        value = tokens.until(";", "{}" if key.text == "model_data" else "{}=")
        if key.text in ("data", "states") and key.text in attributes:
            raise fault(key.line, f"{key.text} is given twice. Keep one.")
        attributes[key.text] = value
    return attributes


def _text(attributes: Attributes, key: str) -> str:
    return "".join(texts(attributes.get(key, [])))


def _family(tokens: Tokens) -> list[str]:
    tokens.expect("(")
    child = tokens.word("a node")
    if tokens.next.kind == "word":
        raise unsupported(child.line, child.text, "a potential for several nodes", "Give each one.")
    tokens.accept("|")
    return [child.text, *texts(tokens.until(")", "{}(;|"))]


def _entry(name: str, keyword: Token, attributes: Attributes) -> Entry:
    entry = Entry(name, _KINDS[keyword.text], line=keyword.line)
    entry.set_label(_text(attributes, "label"))
    entry.comment = _text(attributes, "HR_Desc")
    if entry.kind != "utility":
        values = texts(attributes.get("state_values", []))
        if _text(attributes, "subtype") == "interval":
            values = [f"{low} - {high}" for low, high in pairwise(values)]
        entry.states = tuple(
            state if state.strip() else values[i] if i < len(values) else f"State {i + 1}"
            for i, state in enumerate(texts(attributes.get("states", [])))
        )
    remarks = [
        f"{state}: {text}"
        for i, state in enumerate(entry.states)
        if (text := _text(attributes, f"HR_State_{i}"))
    ]
    custom = (key for key in attributes if key not in _STANDARD and not key.startswith("HR"))
    remarks += [f"{key} = {text}" for key in custom if (text := " ".join(texts(attributes[key])))]
    entry.comment = "\n".join(filter(None, [entry.comment, *remarks]))
    position = numbers(texts(attributes.get("position", [])), keyword.line, name).tolist()
    entry.position = (position[0], position[1]) if len(position) == 2 else None
    return entry


def _read_potentials(
    document: Document, potentials: list[tuple[list[str], Attributes, int]]
) -> None:
    seen, mixed = set(), []
    for (name, *parents), attributes, line in potentials:
        entry = document.entry(name, line)
        if name in seen:
            raise fault(line, f"{name} has a second potential. Keep one.")
        seen.add(name)
        entry.parents = tuple(document.entry(parent, line).name for parent in parents)
        if "data" not in attributes and "model_data" in attributes:
            raise unsupported(
                line,
                name,
                "a table given only as an expression",
                "Generate the table in Hugin, and save again.",
            )
        if "data" not in attributes:
            continue
        values = numbers(texts(attributes["data"]), line, name)
        if entry.kind != "decision":
            entry.table = FileTable(
                "table" if entry.kind == "chance" else "utilities", values, line
            )
        elif entry.states and values.size % len(entry.states) == 0:
            rows = values.reshape(-1, len(entry.states))
            if rows.size and ((rows > 0).sum(axis=1) == 1).all():
                entry.table = FileTable("policy", rows.argmax(axis=1).astype(float), line)
            elif (rows != rows[:, :1]).any():
                mixed.append(name)
        else:
            raise fault(line, f"the policy of {name} needs a number for each option in each row.")
    document.note(
        "Decisions without a potential observe nothing; check that the file is whole",
        (e.name for e in document.nodes.values() if e.kind == "decision" and e.name not in seen),
    )
    document.note("Policies that leave a choice to chance are not kept", mixed)
    for key, what in (("model_data", "Expressions"), ("experience", "Experience counts")):
        owners = (family[0] for family, attributes, _ in potentials if key in attributes)
        document.note(f"{what} are not kept, only the tables", owners)


def _turn_over(document: Document) -> None:
    """Hugin counts y upward."""
    heights = [e.position[1] for e in document.nodes.values() if e.position]
    span = max(heights, default=0) + min(heights, default=0)
    for entry in document.nodes.values():
        entry.position = entry.position and (entry.position[0], span - entry.position[1])


def _spelling(name: str) -> str:
    return f"{name}_" if name in _RESERVED else identifier(name)


def write_hugin(document: Document) -> tuple[str, list[str]]:
    document = renamed(flattened(document), _spelling)
    _turn_over(document)
    keywords = {kind: keyword for keyword, kind in _KINDS.items()}
    about = {"name": document.name, "HR_Desc": document.description}
    blocks = [
        _block("net", {"node_size": "(100 40)"} | {k: quoted(v) for k, v in about.items() if v})
    ]
    for e in document.nodes.values():
        attributes = {
            "label": quoted(e.label or e.name),
            "position": f"({e.position[0]:.0f} {e.position[1]:.0f})" if e.position else "",
            "states": f"({' '.join(map(quoted, e.states))})" if e.states else "",
            "HR_Desc": e.comment and quoted(e.comment),
        }
        blocks.append(_block(f"{keywords[e.kind]} {e.name}", attributes))
    for e in document.nodes.values():
        family = " ".join([e.name, "|", *e.parents] if e.parents else [e.name])
        data = "" if e.kind == "decision" else _nested(np.atleast_1d(e.table.values), 12)
        blocks.append(_block(f"potential ({family})", {"data": data}))
    if sum(e.kind == "decision" for e in document.nodes.values()) > 1:
        document.notes.append("Hugin solves with limited memory: a decision sees only its parents.")
    return "\n".join(blocks), document.notes


def _block(heading: str, attributes: dict[str, str]) -> str:
    lines = "".join(f"    {key} = {value};\n" for key, value in attributes.items() if value)
    return f"{heading}\n{{\n{lines}}}\n"


def _nested(table: Array, margin: int) -> str:
    if table.ndim == 1:
        return f"( {written(table)} )"
    return "(" + ("\n" + " " * margin).join(_nested(part, margin + 1) for part in table) + ")"
