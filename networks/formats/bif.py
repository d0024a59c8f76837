"""The Bayesian Interchange Format, .bif."""

import re
from itertools import compress, product
from math import prod

import numpy as np

from networks.errors import NetworkError
from networks.formats.document import (
    Document,
    Entry,
    FileTable,
    fault,
    numbers,
    positions,
    unsupported,
)
from networks.formats.fitting import flattened, identifier, renamed
from networks.formats.properties import properties_of, read_property
from networks.formats.tokens import C_COMMENT, Token, Tokens, quoted, texts
from networks.model import MAX_TABLE_ENTRIES, Array

_RESERVED = (
    "network",
    "variable",
    "probability",
    "property",
    "type",
    "discrete",
    "table",
    "default",
)

# Its keyword, or else the parents' states; its numbers; and its line.
Row = tuple[str | list[str], list[str], int]


def read_bif(text: str) -> Document:
    tokens, document = Tokens(text, C_COMMENT, "{}()[];,|"), Document()
    blocks: list[tuple[list[str], list[Row], int]] = []
    while tokens:
        keyword = tokens.word("variable or probability", "network", "variable", "probability")
        if keyword.text == "probability":
            blocks.append((_family(tokens), _rows(tokens), keyword.line))
            continue
        name = " ".join(texts(tokens.until("{", "};")))
        entry = Entry(name, line=keyword.line) if keyword.text == "variable" else None
        if entry:
            document.add(entry)
        else:
            document.name = "" if name == "unknown" else name
        while not tokens.accept("}"):
            allowed = ("property", "type") if entry and not entry.states else ("property",)
            if tokens.word(f"{' or '.join(allowed)} or }}", *allowed).text == "type" and entry:
                entry.states = _states(tokens, name)
            else:
                read_property(document, entry, " ".join(t.text for t in tokens.until(";", "")))
    for family, rows, line in blocks:
        # Commas are optional, so words that name no one variable are several.
        name, *parents = (
            word
            for written in family
            for word in ([written] if written in document.nodes else written.split() or [written])
        )
        entry = document.entry(name, line)
        if entry.table.form != "none":
            raise fault(line, f"{name} has a second probability block. Keep one.")
        entry.parents = tuple(parents)
        values = _table(entry, [document.entry(parent, line) for parent in parents], rows, line)
        entry.table = FileTable("table", values, line)
    return document


def _names(tokens: list[Token]) -> list[str]:
    """With commas between them, names may hold spaces."""
    if not any(token.kind in ",|" for token in tokens):
        return texts(tokens)
    names: list[list[str]] = [[]]
    for token in tokens:
        if token.kind in ",|":
            names.append([])
        else:
            names[-1].append(token.text)
    return [" ".join(words) for words in names if words]


def _states(tokens: Tokens, name: str) -> tuple[str, ...]:
    kind = tokens.word("discrete")
    if kind.text != "discrete":
        raise unsupported(kind.line, name, f"the type {kind.text}", "Give it discrete states.")
    tokens.expect("[")
    count = tokens.word("the number of states").text
    tokens.expect("]")
    tokens.expect("{")
    states = _names(tokens.until("}", "{;"))
    tokens.accept(";")
    if count != str(len(states)):
        raise fault(
            kind.line, f"{name} announces {count} states and lists {len(states)}. Correct one."
        )
    return tuple(states)


def _family(tokens: Tokens) -> list[str]:
    tokens.expect("(")
    if tokens.next.kind not in ("word", "string"):
        raise tokens.unexpected("a variable")
    return _names(tokens.until(")", "{};"))


def _rows(tokens: Tokens) -> list[Row]:
    tokens.expect("{")
    rows: list[Row] = []
    while not tokens.accept("}"):
        line = tokens.next.line
        head: str | list[str] = (
            _names(tokens.until(")", "{};"))
            if tokens.accept("(")
            else tokens.word("a row or }", "table", "default", "property").text
        )
        rest = texts(tokens.until(";", "" if head == "property" else "{}()"))
        if head != "property":
            rows.append((head, rest, line))
    return rows


def _table(entry: Entry, parents: list[Entry], rows: list[Row], line: int) -> Array:
    name, count, sizes = entry.name, len(entry.states), [len(p.states) for p in parents]
    if not 0 < prod(sizes) * count <= MAX_TABLE_ENTRIES:
        raise fault(line, f"the table of {name} needs from 1 to {MAX_TABLE_ENTRIES:,} entries.")
    table, default = np.full((prod(sizes), count), np.nan), np.full(count, np.nan)
    for head, words, at in rows:
        values = numbers(words, at, name)
        if len(values) != (needed := table.size if head == "table" else count):
            raise fault(at, f"{name} has {len(values):,} numbers here, and needs {needed:,}.")
        if head == "default":
            default = values
            continue
        index = slice(None) if isinstance(head, str) else _row_index(head, parents, at, name)
        if not np.isnan(table[index]).all():
            raise fault(at, f"{name} has this row twice. Keep one.")
        # In a whole table the node's own state changes slowest.
        table[index] = values.reshape(count, -1).T if head == "table" else values
    table = np.where(np.isnan(table), default, table)
    if np.isnan(table).any():
        combinations = product(*([f"{p.name}={state}" for state in p.states] for p in parents))
        row = ", ".join(next(compress(combinations, np.isnan(table).any(axis=1))))
        raise fault(line, f"{name} has no row for {row or 'its states'}. Add it.")
    return table


def _row_index(states: list[str], parents: list[Entry], line: int, name: str) -> int:
    states = [" ".join(states)] if len(parents) == 1 else states
    if len(states) != len(parents):
        raise fault(
            line, f"this row of {name} must name a state of each of {len(parents)} parents."
        )
    index = 0
    for state, parent in zip(states, parents, strict=True):
        position = int(positions([state], parent.states, line, parent.name)[0])
        index = index * len(parent.states) + position
    return index


def _node_spelling(name: str) -> str:
    return f"{name}_" if name in _RESERVED else identifier(name, r"[^\w.-]")


def _state_spelling(name: str) -> str:
    return f"{name}_" if name in _RESERVED else re.sub(r'[\s{}()\[\];,|"\\]|/[/*]', "_", name)


def write_bif(document: Document) -> tuple[str, list[str]]:
    if other := next((e for e in document.nodes.values() if e.kind != "chance"), None):
        raise NetworkError(
            f"BIF holds chance nodes only, and {other.name} is a {other.kind}. "
            "Write .xdsl, .net or .xmlbif."
        )
    document = renamed(flattened(document), _node_spelling, _state_spelling)
    if document.description:
        document.notes.append("The network's description is left out.")
    lines = [f"network {_node_spelling(document.name or 'unknown').replace('.', '_')} {{", "}"]
    for e in document.nodes.values():
        lines += [
            f"variable {e.name} {{",
            f"  type discrete [ {len(e.states)} ] {{ {', '.join(e.states)} }};",
            *(f"  property {k} = {quoted(v)};" for k, v in properties_of(e).items()),
            "}",
        ]
    for e in document.nodes.values():
        family = f"{e.name} | {', '.join(e.parents)}" if e.parents else e.name
        lines.append(f"probability ( {family} ) {{")
        heads = product(*document.given(e, e.table).values())
        for states, row in zip(heads, e.table.values.reshape(-1, len(e.states)), strict=True):
            head = f"({', '.join(states)})" if states else "table"
            lines.append(f"  {head} {', '.join(map(repr, row.tolist()))};")
        lines.append("}")
    return "\n".join([*lines, ""]), document.notes
