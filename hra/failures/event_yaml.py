"""Events as YAML: every field of the register, nested."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from hra.base.errors import HraError, naming
from hra.base.names import choices
from hra.base.validation import validated
from hra.base.yaml_text import dump_yaml, load_yaml
from hra.failures.assessment import Assessment
from hra.failures.dependence import Combination, Dependence
from hra.failures.events import OWN_PARTS, FailureEvent
from hra.failures.fields import (
    DEPENDENCE,
    as_texts,
    parts_by_field,
    read_dependence,
    spelling_of,
    spellings,
)
from hra.failures.time_levels import unearned
from hra.methods.registry import is_own

# It tells a reader, and an import finds it out again.
_MARKS = "rests_on_evidence"
_SECTIONS = ("events", "combinations")
# An event, with the reasons and the sources that the file owns to be missing.
WrittenEvent = tuple[FailureEvent, Collection[str]]


def write_events(assessments: Sequence[Assessment], combinations: Sequence[Combination]) -> str:
    document: dict[str, Any] = {"events": {a.id: _entries(a) for a in assessments}}
    for combination in combinations:
        links = [_link(link) for link in combination.links]
        entry = {"events": list(combination.events), "links": links}
        document.setdefault("combinations", []).append(entry)
    return dump_yaml(document)


def _entries(assessment: Assessment) -> dict[str, Any]:
    event = assessment.event
    entries: dict[str, Any] = spellings()["general"].document(event.part("general"))
    entries |= spellings()["qualitative"].document(event.part("qualitative"))
    methods = sorted({*event.methods, *(["network"] if event.network else [])})
    for name in ("task_analysis", "quotations", *methods, "timeline", "variant"):
        if name in event.worksheets:
            entries[name] = event.worksheets[name].entries
        elif name == "network":
            # An event's network, scenario and evidence stand at its top level.
            spelling = spellings()[name]
            keys = {field.path[0]: key for key, field in spelling.fields.items()}
            entries |= {keys[k]: value for k, value in spelling.document(event.network).items()}
        elif part := event.part(name):
            entries[name] = spellings()[name].document(part)
    if event.dependence:
        entries["dependence"] = _link(event.dependence)
    entries |= spellings()["import"].document(event.part("import"))
    if assessment.marks:
        entries[_MARKS] = list(assessment.marks)
    lacks = assessment.missing()
    if unearned(event):
        lacks.append("time_reason")
    if lacks:
        entries["lacks"] = lacks
    return entries


def _link(link: Dependence) -> dict[str, object]:
    entries = DEPENDENCE.document(link).items()
    return {"level" if key == "stated" else key: value for key, value in entries}


def _read_link(entry: object) -> Dependence:
    if isinstance(entry, str):
        return read_dependence(entry)
    if isinstance(entry, dict) and "stated" not in entry:
        entry = {"stated" if key == "level" else key: value for key, value in entry.items()}
    return DEPENDENCE.from_document(entry)


def read_events(
    text: str, origin: str, networks: Sequence[str]
) -> tuple[list[WrittenEvent], list[Combination]]:
    """`networks` are the study's. With just one, an event need not name it."""
    document = load_yaml(text, origin, null_is_empty=True)
    if not isinstance(document, dict) or not isinstance(document.get("events"), dict):
        raise HraError(f"{origin} is no list of failure events. Put each under events, by its id.")
    if unknown := sorted(document.keys() - {*_SECTIONS}):
        raise HraError(f"{origin} has the key {unknown[0]}. {choices(unknown[0], _SECTIONS)}")
    events = []
    for id_, entries in document["events"].items():
        with naming(f"{origin}, {id_}"):
            events.append(_event(id_, entries or {}, networks))
    with naming(f"{origin}, combinations"):
        return events, list(_combinations(document.get("combinations") or []))


def _event(id_: object, entries: object, networks: Sequence[str]) -> WrittenEvent:
    """A field's own name, such as `action_stress`, may stand beside the nested parts."""
    if not isinstance(entries, dict):
        raise HraError("an event must be a mapping, with keys such as description.")
    nested, named = {}, dict[str, dict[str, Any]]()
    owners = parts_by_field() | {"psa": "import"}
    part_names = spellings().keys() - OWN_PARTS.keys() | {*filter(is_own, map(str, entries))}
    for name, entry in entries.items():
        if entry == "" and (name in part_names or name in owners):
            continue
        if name in part_names and not (name in owners and isinstance(entry, str)):
            nested[name] = entry
        elif name in owners:
            named.setdefault(owners[name], {})[name] = entry
        elif name not in ("lacks", _MARKS):
            known = choices(name, sorted({*part_names, *owners}))
            if isinstance(entry, dict):
                known += f" A method of the study's own is written own_{name}."
            raise HraError(f"an event has no {name}, and no installed plug-in adds it. {known}")
    parts = {}
    for name in [*nested, *named]:
        document = nested.get(name, {})
        fields = named.get(name, {})
        if name == "network" and len(networks) == 1 and "network" not in (*document, *fields):
            fields = fields | {"network": networks[0]}
        parts[name] = _part(name, document, fields)
    event = validated(FailureEvent, {"id": id_}).with_parts(parts)
    return event.on_its_network(networks), entries.get("lacks", ())


def _part(name: str, document: Any, fields: dict[str, Any]) -> object:
    spelling = spelling_of(name)
    if fields and not document and all(isinstance(entry, str) for entry in fields.values()):
        return spelling.edited(None, as_texts(fields))
    if fields:
        if not isinstance(document, dict) or document.keys() & fields.keys():
            raise HraError(f"its {spelling.title} is given twice. Keep one.")
        document = document | fields
    return _read_link(document) if name == "dependence" else spelling.from_document(document)


def _combinations(entries: object) -> Iterator[Combination]:
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, dict) and isinstance(entry.get("links"), list):
            links = [
                _read_link(link).model_copy(update={"position": position})
                for position, link in enumerate(entry["links"], 2)
            ]
            if any(link.lacks_reason for link in links):
                raise HraError("a stated level of dependence needs its reason.")
            entry = entry | {"links": links}
        yield validated(Combination, entry)
