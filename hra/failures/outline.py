"""A nested part of an event as an outline, for an editor. It may be unfinished."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from hra.base.errors import HraError
from hra.base.parameters import Parameter
from hra.base.validation import problem_in
from hra.methods.factors import Factor, Path, varying_text
from hra.methods.spelling import EventField, model_in, model_of_items

Offers = Callable[[Path, Any], Mapping[str, str]]
_OF_A_FACTOR = ("node", "levels")


@dataclass(frozen=True)
class Holder:
    """A place that holds records: a list of them, a mapping, or one."""

    path: Path
    label: str
    kind: Literal["list", "mapping", "one"]
    model: type[BaseModel]


@dataclass(frozen=True)
class Entry:
    """A line of the outline. Only that of the part itself has no `holder`."""

    path: Path
    model: type[BaseModel]
    holder: Holder | None = None
    depth: int = 0
    name: str = ""

    @property
    def is_factor(self) -> bool:
        return issubclass(self.model, Factor)


@cache
def _shape(model: type[BaseModel]) -> tuple[dict[str, EventField], dict[str, Holder]]:
    """Its fields that are typed, and those that hold records."""
    typed, holders = {}, {}
    for name, info in model.model_fields.items():
        # Capitalised, `reason` does not take the help of the commands' own.
        parameter = replace(Parameter.of_field(name.capitalize(), info), name=name)
        inner = model_of_items(info.annotation) if parameter.many else model_in(info.annotation)
        if inner and not parameter.ask.read:
            kind: Any = "mapping" if parameter.is_mapping else "list" if parameter.many else "one"
            holders[name] = Holder((name,), parameter.label, kind, inner)
        elif not (issubclass(model, Factor) and name in _OF_A_FACTOR):
            typed[name] = EventField(parameter)
    return typed, holders


def is_nested(annotation: Any) -> bool:
    """Whether a worksheet of this type holds a list or a mapping of records, or a factor."""
    if (model := model_in(annotation)) is None or model_of_items(annotation):
        return True
    holders = _shape(model)[1].values()
    return any(holder.kind != "one" or issubclass(holder.model, Factor) for holder in holders)


class Outline:
    """`document` is the part as its model takes it. `offers` is as a method's."""

    def __init__(self, annotation: Any, label: str, document: Any, offers: Offers) -> None:
        items = model_of_items(annotation)
        self._top = Holder((), label, "list", items) if items else None
        self._root = None if items else Entry((), model_in(annotation) or BaseModel, name=label)
        self._offers, self._earlier = offers, list[Any]()
        self.document: Any = document or ([] if items else {})

    def copy(self) -> "Outline":
        other = object.__new__(Outline)
        vars(other).update(vars(self), document=deepcopy(self.document), _earlier=[])
        return other

    def become(self, other: "Outline") -> None:
        """Takes the changes that were made on a copy."""
        self._earlier.append(self.document)
        self.document = other.document

    def undo(self) -> None:
        if self._earlier:
            self.document = self._earlier.pop()

    def at(self, path: Path) -> Any:
        place: Any = self.document
        for step in path:
            place = place[int(step)] if isinstance(place, list) else (place or {}).get(step)
        return place

    def offers(self, path: Path) -> Mapping[str, str]:
        return self._offers(path, self.document)

    def entries(self) -> list[Entry]:
        if self._root is None:
            assert self._top
            return list(self._inside(self._top, 0, ""))
        is_shown = bool(_shape(self._root.model)[0])
        holders = self.holders_of(self._root)
        inner = (entry for holder in holders for entry in self._inside(holder, is_shown, ""))
        return [self._root, *inner] if is_shown else list(inner)

    def _inside(self, holder: Holder, depth: int, outer: str) -> Iterator[Entry]:
        held = self.at(holder.path)
        keys: list[Any] = [] if held is None else [None] if holder.kind == "one" else list(held)
        for position, key in enumerate(keys):
            step = {"list": (position,), "mapping": (key,), "one": ()}[holder.kind]
            number = f"{outer}{position + 1}" if self._nests(holder) else ""
            name = number or (holder.label if holder.kind != "mapping" else str(key))
            entry = Entry((*holder.path, *step), holder.model, holder, depth, name)
            yield entry
            # A group's own steps come before what follows them, such as its recoveries.
            for inner in sorted(self.holders_of(entry), key=lambda h: h.model is not holder.model):
                yield from self._inside(inner, depth + 1, f"{number}." if number else "")

    def _nests(self, holder: Holder) -> bool:
        return any(inner.model is holder.model for inner in _shape(holder.model)[1].values())

    def holders_of(self, entry: Entry) -> list[Holder]:
        holders = _shape(entry.model)[1].values()
        return [replace(holder, path=(*entry.path, *holder.path)) for holder in holders]

    def additions(self, entry: Entry | None) -> Iterator[tuple[Holder, Entry | None]]:
        """Where a record can be added from that line, the nearest first, and under which line."""
        path = entry.path if entry else None
        around = [e for e in self.entries() if path is not None and path[: len(e.path)] == e.path]
        places: list[tuple[Holder, Entry | None]] = [
            (h, e) for e in reversed(around) if e.path for h in self.holders_of(e)
        ]
        tops = self.holders_of(self._root) if self._root else filter(None, [self._top])
        places += ((holder, None) for holder in tops)
        if entry and entry.holder and self._nests(entry.holder):
            # The next step is wanted more often than one inside it.
            places.sort(key=lambda place: place[0] != entry.holder)
        for holder, owner in places:
            if holder.kind != "one" or self.at(holder.path) is None:
                yield holder, owner

    def add(self, holder: Holder, key: str = "", near: Entry | None = None) -> Entry:
        """In a list it comes after the item that is `near`, or that holds what is."""
        if holder.kind == "one":
            self.at(holder.path[:-1])[holder.path[-1]] = {}
            path = holder.path
        elif holder.kind == "mapping":
            self.at(holder.path[:-1]).setdefault(holder.path[-1], {}).setdefault(key, {})
            path = (*holder.path, key)
        else:
            depth, items = len(holder.path), self._items(holder.path)
            is_inside = near and near.path[:depth] == holder.path and len(near.path) > depth
            position = int(near.path[depth]) + 1 if near and is_inside else len(items)
            items.insert(position, {})
            path = (*holder.path, position)
        return self.entry(path)

    def _items(self, path: Path) -> list[Any]:
        items: list[Any] = self.at(path[:-1]).setdefault(path[-1], []) if path else self.document
        return items

    def entry(self, path: Path) -> Entry:
        return next(entry for entry in self.entries() if entry.path == path)

    def remove(self, entry: Entry) -> Any:
        return self.at(entry.path[:-1]).pop(entry.path[-1]) if entry.holder else None

    def move(self, entry: Entry, by: int) -> Entry:
        """Up or down in its list."""
        if not (entry.holder and entry.holder.kind == "list"):
            return entry
        items, position = self._items(entry.holder.path), int(entry.path[-1])
        wanted = max(0, min(position + by, len(items) - 1))
        items.insert(wanted, items.pop(position))
        return self.entry((*entry.holder.path, wanted))

    def indent(self, entry: Entry, inwards: bool) -> Entry:
        """Into the step before it, or out of its group."""
        if not ((holder := entry.holder) and holder.kind == "list" and self._nests(holder)):
            return entry
        if inwards and (position := int(entry.path[-1])):
            group = self.entry((*holder.path, position - 1))
            target, near = next(h for h in self.holders_of(group) if h.model is entry.model), None
        elif not inwards and len(holder.path) > 1:
            near = self.entry(holder.path[:-1])
            target = near.holder or holder
        else:
            return entry
        moved = self.remove(entry)
        added = self.add(target, near=near)
        self.at(added.path).update(moved)
        return added

    def fields(self, entry: Entry) -> dict[str, EventField]:
        """Those that are typed. A mapping whose keys are offered has one for each key."""
        fields = {}
        for name, field in _shape(entry.model)[0].items():
            parameter = field.parameter
            if parameter.is_mapping and (offered := self.offers((*entry.path, name))):
                for key in dict.fromkeys([*offered, *(self.at(entry.path).get(name) or ())]):
                    ask = replace(parameter.ask, label=key)
                    single = replace(parameter, ask=ask, many=False, is_mapping=False, default=None)
                    fields[f"{name}.{key}"] = EventField(single, (name, key))
            elif not (name == getattr(entry.model, "LEVEL", None) and self.varying(entry)):
                fields[name] = replace(field, path=(name,))
        return fields

    def texts(self, entry: Entry) -> dict[str, str]:
        """Of its fields that are filled in."""
        fields = self.fields(entry).items()
        texts = {key: field.text(self.at((*entry.path, *field.path))) for key, field in fields}
        return {key: text for key, text in texts.items() if text}

    def fill(self, entry: Entry, texts: Mapping[str, str]) -> None:
        """An empty text, or a default, clears its field. What a field cannot hold is refused."""
        fields, record = self.fields(entry), self.at(entry.path)
        for key, text in texts.items():
            *outer, name = (field := fields[key]).path
            holder = record.setdefault(outer[0], {}) if outer else record
            if text and (field.parameter.required or text != field.text(field.parameter.default)):
                holder[name] = field.read(text)
            elif field.parameter.required:
                raise HraError(f"`{key}` is missing. Fill it in.")
            else:
                holder.pop(name, None)
        for name in {field.path[0] for field in fields.values()} & record.keys():
            info = entry.model.model_fields[name]
            try:
                declared: Any = Annotated[info.annotation, info]
                TypeAdapter(declared).validate_python(record[name])
            except ValidationError as error:
                raise HraError(f"`{name}`: {problem_in(error)}.") from None

    def varying(self, entry: Entry) -> str:
        record = self.at(entry.path)
        is_varying = entry.is_factor and record.get("levels")
        return varying_text(record.get("node", ""), record["levels"]) if is_varying else ""

    def vary(self, entry: Entry, node: str, levels: Mapping[str, str], reason: str) -> None:
        """Without `levels` the factor has one level again."""
        record = self.at(entry.path)
        for name in (*_OF_A_FACTOR, getattr(entry.model, "LEVEL", "")):
            record.pop(name, None)
        record.update({"node": node, "levels": dict(levels)} if levels else {})
        if "reason" in entry.model.model_fields:
            record["reason"] = reason

    def meaning(self, entry: Entry) -> str:
        """Of its key."""
        if entry.holder and entry.holder.kind == "mapping":
            with suppress(HraError):
                return self.offers(entry.holder.path).get(entry.name, "")
        return ""

    def summary(self, entry: Entry) -> str:
        """On one line: its name, what it is, its figures, and then its other texts."""
        fields, figures = self.fields(entry), [self.varying(entry)]
        names, texts = list[str](), list[str]()
        for key, text in self.texts(entry).items():
            parameter = fields[key].parameter
            is_words = parameter.type is str and not parameter.choices
            if is_words and parameter.required:
                names.append(text)
            else:
                is_short = not is_words or key == getattr(entry.model, "LEVEL", None)
                (figures if is_short else texts).append(f"{key.rpartition('.')[2]} {text}")
        parts = [
            (" " if entry.name[0].isdigit() else ": ").join([entry.name, *names]),
            *figures,
            self.meaning(entry),
            *texts,
        ]
        return " · ".join(filter(None, parts))
