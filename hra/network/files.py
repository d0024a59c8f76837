"""Networks from files and templates, and back to files."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from hra.analyses.scenarios import runs_of
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.files import InputFile, PathLike, write_file
from hra.base.names import choices
from hra.base.public import public
from hra.figures.node_positions import with_positions
from hra.model.recipe_types.weighing import panel_of
from hra.model.spec import SIMULATED, NetworkSpec
from hra.network.exporting import to_document
from hra.network.importing import from_document
from hra.network.learnt import with_learnt_typed
from hra.network.network import Network
from networks.formats.bif import read_bif, write_bif
from networks.formats.document import Document, fault
from networks.formats.hugin import read_hugin, write_hugin
from networks.formats.markup import parse_xml
from networks.formats.netica import read_netica
from networks.formats.xdsl_reader import read_xdsl
from networks.formats.xdsl_writer import write_xdsl
from networks.formats.xmlbif import read_xmlbif, write_xmlbif
from networks.inference import without_collection

TEMPLATES = ("situation-awareness", "spar-h", "operator-relief", "decision-support")
_TEMPLATE_FOLDER = files(__package__) / "templates"
# The built-in support system, whose diagram is the last template.
SUPPORT_SYSTEM = _TEMPLATE_FOLDER / "decision-support.json"
MAX_NODES, MAX_STATES = 20_000, 10_000
_NODE_SIGNS = re.compile(
    rb"(?i)\bstates\s*[:=]|<(?:cpt|deterministic|noisymax|variable)\b|\btype\s+discrete\b"
)
_SIMULATED, _ILLUSTRATIVE = f"({SIMULATED})", "(illustrative numbers)"
_YAML = (".yaml", ".yml")
_XMLBIF = (".xmlbif", ".xml", ".bifxml")
_XML_READERS = {"smile": read_xdsl, "bif": read_xmlbif}
_TEXT_READERS = {".net": read_hugin, ".bif": read_bif, ".dne": read_netica, ".dnet": read_netica}
_WRITERS: dict[str, Callable[[Document], tuple[str, list[str]]]] = {
    ".xdsl": write_xdsl,
    ".net": write_hugin,
    ".bif": write_bif,
    **dict.fromkeys(_XMLBIF, write_xmlbif),
}
READABLE = (*_YAML, ".xdsl", *_TEXT_READERS, *_XMLBIF)
WRITABLE = (*_YAML, *_WRITERS, ".svg", ".png")


@public
def template(name: str) -> Network:
    """A network to start from, with illustrative numbers.

    >>> hra.template("spar-h").nodes["action"].states
    ('fails', 'succeeds')
    """
    from hra.model.spec_yaml import read_spec

    if name not in TEMPLATES:
        raise HraError(f"There is no template {name}. {choices(name, TEMPLATES)}")
    if name == "decision-support":
        return Network(json.loads(SUPPORT_SYSTEM.read_bytes())["diagram"])
    text = (_TEMPLATE_FOLDER / f"{name}.yaml").read_text(encoding="utf-8")
    return Network(read_spec(text, name))


@without_collection()
def parse_network(file: InputFile, encoding: str | None = None) -> Network:
    """Only a table that waits for a study's judgment may be unfinished."""
    from hra.model.spec_yaml import read_spec

    name, suffix = file.path.name, _format(file.path, READABLE)
    # XML declares its own encoding.
    is_xml = suffix in (".xdsl", *_XMLBIF) or (suffix == ".bif" and file.content[:5] == b"<?xml")
    text = "" if is_xml and not encoding else file.text(encoding)
    # Counting first spares a long parse.
    if len(_NODE_SIGNS.findall(file.content)) > MAX_NODES:
        raise HraError(f"{name} has over {MAX_NODES:,} nodes, which is the limit. Split the model.")
    spec = read_spec(text, name) if suffix in _YAML else None
    try:
        if spec:
            _check_sizes(spec.nodes)
            return _checked(Network(spec.model_copy(update={"name": spec.name or file.path.stem})))
        document = _read_xml(text or file.content) if is_xml else _TEXT_READERS[suffix](text)
        _check_sizes(document.nodes)
        document.name = document.name.strip() or file.path.stem
        return _with_marks(from_document(document, name))
    except INPUT_ERRORS as error:
        raise HraError(f"{name}{', ' if str(error).startswith('line ') else ': '}{error}") from None


def _read_xml(content: bytes | str) -> Document:
    root = parse_xml(content)
    if root.tag not in _XML_READERS:
        raise fault(root.line, f"<{root.tag}> starts neither a GeNIe file nor XMLBIF 0.3.")
    return _XML_READERS[root.tag](root)


def _checked(network: Network) -> Network:
    for table in network.spec.tables():
        if not table.recipe.judgment:
            network.values_of(table)
    return network


def _check_sizes(nodes: Mapping[str, Any]) -> None:
    if len(nodes) > MAX_NODES:
        raise HraError(f"It has over {MAX_NODES:,} nodes, which is the limit. Split the model.")
    for name, node in nodes.items():
        if len(node.states) > MAX_STATES:
            raise HraError(f"{name} has over {MAX_STATES:,} states, which is the limit.")


@public
def write_network(
    network: Network, path: PathLike, inputs: Iterable[PathLike] = (), replace: bool = False
) -> list[str]:
    """Writes the format that the extension names, and lists what had to change for it.

    >>> changes = hra.write_network(spar_h, "spar-h.xdsl")
    >>> list(hra.read_network("spar-h.xdsl").nodes) == list(spar_h.nodes)
    True
    """
    from hra.model.spec_yaml import write_spec

    suffix = _format(Path(path), WRITABLE)
    if suffix in (".svg", ".png"):
        from hra.figures.fonts import font_notes
        from hra.figures.pictures import diagram_file

        write_file(path, diagram_file(network.spec, suffix), inputs, replace)
        captions = (name + node.label for name, node in network.nodes.items())
        return font_notes(captions) if suffix == ".png" else []
    network.require_complete()
    if suffix in _YAML:
        spec, notes = standing_alone(network)
        text = write_spec(spec)
    else:
        document = to_document(network)
        _write_marks(network.spec, document)
        if suffix in (".xdsl", ".net"):
            for name, position in with_positions(network.spec).items():
                document.nodes[name].position = position
        text, notes = _WRITERS[suffix](document)
    write_file(path, text.encode(), inputs, replace)
    return notes


def standing_alone(network: Network) -> tuple[NetworkSpec, list[str]]:
    """With its judgments written into its recipes. It gives the same numbers and bands."""
    spec, notes = with_learnt_typed(network)
    for table in list(spec.tables()):
        if not (name := table.recipe.judgment):
            continue
        is_uncertain = network.inputs.spreads(table).get("weights") is not None
        recipe = table.recipe.with_weighted(
            weights=network.weights(table.node, table.is_transition),
            judgment=None,
            panel=panel_of(table, network.judgments) if is_uncertain else None,
        )
        source = f"{table.recipe.source}; weights from the judgment {name}".lstrip("; ")
        spec = spec.with_table(table._replace(recipe=recipe).amended(source=source))
        answers = ", with the answers behind their spread and no names" if is_uncertain else ""
        notes.append(f"{table.name}: the judgment is written as its weights{answers}.")
    return _with_recordings_written(network, spec, notes)


def _with_recordings_written(
    network: Network, spec: NetworkSpec, notes: list[str]
) -> tuple[NetworkSpec, list[str]]:
    """A file has no recordings, so a scenario gets their likelihoods, each with its origin."""
    cases = {}
    for name, case in spec.cases.items():
        if not case.recordings:
            cases[name] = case
            continue
        for label, run in runs_of(name, network.scenario(name)).items():
            recorded = (
                finding.because(f"The recording {recording}: {recording.provenance}")
                for recording in run.counted
                for finding in recording.in_force
            )
            written = network.with_case(name, [*run.typed, *recorded], recordings=())
            cases[label] = written.spec.cases[name]
            notes.append(f"{label}: its recordings are written as their likelihoods.")
    return spec.model_copy(update={"cases": cases}), notes


def _write_marks(spec: NetworkSpec, document: Document) -> None:
    """Other formats have only a node's comment for saying that its numbers are no estimates."""
    for table in spec.tables():
        node = document.nodes[table.node]
        marks = {_SIMULATED: table.recipe.is_simulated, _ILLUSTRATIVE: table.recipe.is_illustrative}
        for mark, applies in marks.items():
            if applies and mark not in node.comment:
                node.comment = f"{node.comment} {mark}".strip()


def _with_marks(network: Network) -> Network:
    """Back in the tables, where a new comment leaves them and new numbers do not."""
    nodes = dict(network.nodes)
    for name, node in network.nodes.items():
        marks: dict[str, object] = {}
        if _SIMULATED in node.comment:
            marks["source"] = f"{node.source} {_SIMULATED}"
        if _ILLUSTRATIVE in node.comment:
            marks["illustrative"] = True
        if marks and node.method:
            comment = node.comment.replace(_SIMULATED, "").replace(_ILLUSTRATIVE, "").strip()
            transition = node.transition and node.transition.model_copy(update=marks)
            marks |= {"comment": comment, "transition": transition}
            nodes[name] = node.model_copy(update=marks)
    if nodes == network.nodes:
        return network
    marked = Network(network.spec.model_copy(update={"nodes": nodes}))
    marked.notes = network.notes
    return marked


def _format(path: Path, known: tuple[str, ...]) -> str:
    if (suffix := path.suffix.lower()) not in known:
        verb = "read" if known is READABLE else "written"
        remedy = "Save it as .dne in Netica" if suffix == ".neta" else f"Use {', '.join(known)}"
        raise HraError(f"{path.name}: that format cannot be {verb}. {remedy}.")
    return suffix
