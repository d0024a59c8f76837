"""The YAML file of a layout, with the reader's own options that name its columns."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hra.base.errors import HraError
from hra.base.files import PathLike, read_file, write_file

Parts = dict[str, Any]
_NUMBERS = {"cases": int, "century_from": int, "highest": float}
_SWITCHES = ("transpose", "matrix", "panel")


def write_saved(
    path: PathLike, parts: Mapping[str, Any], options: Mapping[str, Any], replace: bool
) -> Path:
    from hra.base.yaml_text import dump_yaml

    def stated(values: Mapping[str, Any]) -> Parts:
        return {k: [*v] if isinstance(v, tuple) else v for k, v in values.items() if v}

    document = {"layout": stated(parts)} | ({"options": stated(options)} if stated(options) else {})
    return write_file(path, dump_yaml(document).encode(), replace=replace)


def read_saved(path: PathLike) -> tuple[Parts, Parts]:
    """The layout's parts, and the reader's options."""
    from hra.base.yaml_text import load_yaml

    file = read_file(path)
    document = load_yaml(file.text(), file.path.name, null_is_empty=True)
    problem = HraError(f"{file.path.name} is no saved layout. Write one with --save-layout.")
    if not isinstance(document, dict) or "layout" not in document:
        raise problem
    try:
        parts, options = (dict(document.get(key) or {}) for key in ("layout", "options"))
        return {k: _value(k, v) for k, v in parts.items()}, {
            k: _value(k, v) for k, v in options.items()
        }
    except (TypeError, ValueError):
        raise problem from None


def _value(name: str, stated: object) -> object:
    if isinstance(stated, list) and all(isinstance(each, str) for each in stated):
        return tuple(stated)
    if not isinstance(stated, str):
        raise TypeError(name)
    if name in _SWITCHES:
        return stated.casefold() in ("true", "yes")
    return _NUMBERS.get(name, str)(stated)
