"""The YAML form of a network."""

from typing import Any

from hra.base.validation import validated
from hra.base.yaml_text import dump_yaml, inline, load_yaml
from hra.model.spec import NetworkSpec

_NODE_KEYS = ("label", "kind", "dynamic", "terminal", "states", "parents", "previous")
_KEY_ORDER = (*_NODE_KEYS, "weights", "judgment")


def read_spec(text: str, origin: str) -> NetworkSpec:
    return validated(NetworkSpec, load_yaml(text, origin), origin)


def write_spec(spec: NetworkSpec) -> str:
    document = spec.model_dump(mode="json", exclude_defaults=True)
    document["nodes"] = {name: _node(node) for name, node in document["nodes"].items()}
    for case in document.get("cases", {}).values():
        case["evidence"] = inline(case["evidence"])
    return dump_yaml(document)


def _node(node: dict[str, Any]) -> dict[str, Any]:
    if "r_index" in node:
        node["r_index"].setdefault("form", "relative")
    written: dict[str, Any] = {}
    for key, value in _ordered(node).items():
        if key in ("table", "utilities"):
            written[key] = inline(value[0]) if len(value) == 1 else [inline(row) for row in value]
        elif key == "uncertainty":
            written[key] = {name: inline(spread) for name, spread in value.items()}
        elif key == "overrides":
            written[key] = [{k: inline(v) for k, v in override.items()} for override in value]
        elif key == "learned":
            counts = [part | {"rows": list(map(inline, part["rows"]))} for part in value["counts"]]
            written[key] = value | {"counts": counts}
        elif key == "transition":
            written[key] = _node(value)
        elif isinstance(value, dict) and key != "weights":
            written[key] = {k: _setting(k, v) for k, v in _ordered(value).items()}
        else:
            written[key] = inline(value)
    return written


def _setting(key: str, value: Any) -> Any:
    """Rows that are stated for each parent get a line for each."""
    if key in ("links", "compatible"):
        return {parent: inline(rows) for parent, rows in value.items()}
    return inline(value)


def _ordered(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: mapping[key] for key in _KEY_ORDER if key in mapping} | mapping
