"""The YAML form of a network."""

from typing import Any

from hra.base.validation import validated
from hra.base.yaml_text import dump_yaml, inline, load_yaml
from hra.model.spec import NetworkSpec

_KEY_ORDER = (
    "label",
    "kind",
    "dynamic",
    "terminal",
    "states",
    "parents",
    "previous",
    "weights",
    "judgment",
)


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
        elif key in ("noisy_max", "weighted_sum"):
            written[key] = {
                k: {p: inline(rows) for p, rows in v.items()}
                if k in ("links", "compatible")
                else inline(v)
                for k, v in value.items()
            }
        elif key == "overrides":
            written[key] = [{k: inline(v) for k, v in each.items()} for each in value]
        elif key == "learned":
            counts = [each | {"rows": list(map(inline, each["rows"]))} for each in value["counts"]]
            written[key] = value | {"counts": counts}
        elif isinstance(value, dict) and key != "weights":
            nested = key == "transition"
            written[key] = (
                _node(value) if nested else {k: inline(v) for k, v in _ordered(value).items()}
            )
        else:
            written[key] = inline(value)
    return written


def _ordered(mapping: dict[str, Any]) -> dict[str, Any]:
    return {key: mapping[key] for key in _KEY_ORDER if key in mapping} | mapping
