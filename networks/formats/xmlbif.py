"""XMLBIF 0.3."""

from xml.etree.ElementTree import Element

from networks.formats.document import (
    Document,
    Entry,
    FileTable,
    fault,
    numbers,
    unsupported,
    written,
)
from networks.formats.fitting import flattened, renamed
from networks.formats.markup import Tag, add, xml_text
from networks.formats.properties import properties_of, read_property
from networks.model import NodeKind

_KINDS: dict[str, NodeKind] = {"nature": "chance", "decision": "decision", "utility": "utility"}


def read_xmlbif(root: Tag) -> Document:
    networks = root.all("network")
    if len(networks) != 1 or root.get("version", "0.3") != "0.3" or root.all("network/probability"):
        raise fault(root.line, "only XMLBIF 0.3 with one network is supported. Save it as that.")
    (network,) = networks
    document = Document(network.content("name").strip())
    for tag in network.all("property"):
        read_property(document, None, tag.content())
    for variable in network.all("variable"):
        name, type_ = variable.content("name").strip(), variable.get("type", "nature").lower()
        if type_ not in _KINDS or not name:
            raise unsupported(
                variable.line, name or "A nameless node", f"the type {type_}", "Correct it."
            )
        states = tuple(outcome.content().strip() for outcome in variable.all("outcome"))
        entry = Entry(name, _KINDS[type_], () if type_ == "utility" else states, line=variable.line)
        document.add(entry)
        for tag in variable.all("property"):
            read_property(document, entry, tag.content())
    defined: dict[str, tuple[tuple[str, ...], list[str]]] = {}
    for definition in network.all("definition"):
        entry = document.entry(definition.content("for").strip(), definition.line)
        given = definition.all("given")
        parents = tuple(document.entry(tag.content().strip(), tag.line).name for tag in given)
        words, line = definition.words("table"), definition.line_of("table")
        if defined.setdefault(entry.name, (parents, words)) != (parents, words):
            raise fault(definition.line, f"{entry.name} is defined twice, differently. Keep one.")
        entry.parents = parents
        if entry.kind != "decision":
            values = numbers(words, line, entry.name)
            entry.table = FileTable(
                "table" if entry.kind == "chance" else "utilities", values, line
            )
    with_tables = (name for name, (_, words) in defined.items() if words)
    document.note(
        "Tables of decisions are not kept",
        (n for n in with_tables if document.nodes[n].kind == "decision"),
    )
    return document


def write_xmlbif(document: Document) -> tuple[str, list[str]]:
    document = renamed(flattened(document), lambda name: name.strip().replace("@", "_"), str.strip)
    types = {kind: type_ for type_, kind in _KINDS.items()}
    root = Element("BIF", VERSION="0.3")
    network = add(root, "NETWORK")
    add(network, "NAME", document.name or "network")
    if document.description:
        add(network, "PROPERTY", f"comment = {document.description}")
    for entry in document.nodes.values():
        variable = add(network, "VARIABLE", TYPE=types[entry.kind])
        add(variable, "NAME", entry.name)
        for state in entry.states or ("0",):
            add(variable, "OUTCOME", state)
        for key, value in properties_of(entry).items():
            add(variable, "PROPERTY", f"{key} = {value}")
    for entry in document.nodes.values():
        if entry.kind != "decision" or entry.parents:
            definition = add(network, "DEFINITION")
            add(definition, "FOR", entry.name)
            for parent in entry.parents:
                add(definition, "GIVEN", parent)
            if entry.kind != "decision":
                add(definition, "TABLE", written(entry.table.values))
    return xml_text(root), document.notes
