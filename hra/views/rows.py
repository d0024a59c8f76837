"""Any record as a row of plain values."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from numbers import Number
from pathlib import Path
from typing import Any

from pydantic import BaseModel

Row = Mapping[str, Any]

_DEEPEST = 2


def parts_of(record: Any) -> dict[str, Any]:
    """The public fields of a dataclass, a model or a named tuple, or the items of a mapping."""
    if is_dataclass(record):
        names: Iterable[str] = (field.name for field in fields(record))
    elif isinstance(record, BaseModel):
        names = type(record).model_fields
    elif isinstance(record, Mapping):
        return {_label(key): value for key, value in record.items()}
    else:
        names = getattr(record, "_fields", ())
    return {name: getattr(record, name) for name in names if not name.startswith("_")}


def row_of(record: Any, *derived: str) -> dict[str, Any]:
    """What is nested gets a column for each of its parts. `derived` are properties to add."""
    parts = parts_of(record) | {name: getattr(record, name) for name in derived}
    return dict(_cells(parts, "", 0))


def rows_of(records: Any, key: str = "name") -> list[dict[str, Any]]:
    """Of a list of records, or of a dict of them, whose keys go under `key`."""
    if isinstance(records, Mapping):
        return [{key: _label(name), **row_of(record)} for name, record in records.items()]
    return [row_of(record) for record in records]


def holds_records(value: Any) -> bool:
    items = [*value.values()] if isinstance(value, dict) else value
    is_many = isinstance(items, list | tuple) and not hasattr(items, "_fields")
    return is_many and len(items) > 0 and all(map(parts_of, items))


def _cells(parts: Row, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for own_name, value in parts.items():
        name = prefix + own_name
        if value is None or isinstance(value, str | Number | Path):
            yield name, value
        elif nested := parts_of(value):
            if depth < _DEEPEST and not holds_records(value):
                yield from _cells(nested, f"{name}_", depth + 1)
        elif isinstance(value, list | tuple | frozenset):
            items = sorted(value) if isinstance(value, frozenset) else value
            if all(isinstance(item, str) for item in items):
                yield name, "; ".join(items)
            elif "interval" in name:
                yield from zip((f"{name}_low", f"{name}_high"), items, strict=True)


def _label(key: object) -> str:
    return "; ".join(key) if isinstance(key, tuple) else str(key)
