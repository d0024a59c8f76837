"""Recipes as they are typed into a form or on the command line."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.numbers import to_number
from hra.base.typed_lists import split_names, split_pairs
from hra.base.validation import validated
from hra.model.spec import WEIGHTED, Recipe, TableSpec, Weighted
from hra.model.spreadsheets import grid_of, whole_table
from hra.model.stated_tables import cause_strengths
from networks.model import Array

_FIELDS = {
    **dict.fromkeys(("table", "noisy_max", "deterministic", "policy", "utilities"), ("rows",)),
    "weights": ("weights",),
    "noisy_or": ("causes", "leak"),
    "ranked": ("weights", "judgment", "reverse", "variance", "function"),
    "weighted_sum": ("weights", "judgment", "rows"),
    "r_index": ("weights", "judgment", "reverse", "r", "form"),
    "anchored": ("weights", "judgment", "reverse", "best", "nominal", "worst", "enough"),
}


def read_recipe(
    table: TableSpec,
    method: str,
    typed: Mapping[str, str | None],
    source: str = "",
    illustrative: bool = False,
) -> Recipe:
    """`r` is R itself, or `5x` for a state five times likelier than its neighbour."""
    if method not in _FIELDS:
        raise HraError(f"There is no recipe {method}. Choose from: {', '.join(_FIELDS)}.")
    fields: dict[str, Any] = {
        key: text.strip() for key, text in typed.items() if text and text.strip()
    }
    if stray := [key for key in fields if key not in _FIELDS[method]]:
        raise HraError(
            f"The recipe {method} has no {stray[0]}. It takes: {', '.join(_FIELDS[method])}."
        )
    if (
        "weights" in fields
        and method in WEIGHTED
        and not any(split_pairs(fields["weights"], "a=1").values())
    ):
        del fields["weights"]
    for key, example in (("weights", "training=0.4, stress=0.6"), ("enough", "training=poor")):
        if key in fields:
            fields[key] = split_pairs(fields[key], example)
    if "reverse" in fields:
        fields["reverse"] = split_names(fields["reverse"])
    if fields.get("r", "").endswith(("x", "×")):
        times = to_number(fields["r"][:-1].strip())
        if times is None or times < 1:
            raise HraError(f"{fields['r']} cannot be read. Give 1x or more, or R itself.")
        fields["r"] = math.log(times)
    recipe: object = fields.get("weights", {}) if method == "weights" else fields
    if method == "noisy_or":
        fields["causes"] = _causes(fields.get("causes", ""))
    elif method == "weighted_sum":
        fields.pop("rows", None)
        fields["compatible"] = _from_rows(table, method, typed.get("rows") or "")
    elif "rows" in _FIELDS[method]:
        recipe = _from_rows(table, method, typed.get("rows") or "")
    return validated(
        Recipe, {method: recipe, "source": source, "illustrative": illustrative}, table.name
    )


def _causes(text: str) -> dict[str, dict[str, str] | str]:
    """`fatigue=0.3`, for its first state, or `fatigue:high=0.3`."""
    causes: dict[str, dict[str, str] | str] = {}
    for name, value in split_pairs(text, "fatigue:high=0.3, noise:loud=0.1").items():
        parent, _, state = (each.strip() for each in name.partition(":"))
        own = causes.setdefault(parent, {} if state else value)
        if isinstance(own, dict) != bool(state):
            raise HraError(f"{parent} is named with a state and without. Name its states.")
        if isinstance(own, dict):
            own[state] = value
    return causes


def amend_recipe(
    table: TableSpec, method: str, typed: Mapping[str, str | None], source: str = ""
) -> Recipe:
    """Fields that are None keep their values, and so the source and standing of those."""
    given = {key: text for key, text in typed.items() if text is not None}
    kept = (
        write_recipe(table, method)
        if (table.recipe.weighted and method in WEIGHTED)
        or method == table.recipe.method == "noisy_or"
        else {}
    )
    if given.keys() & {"weights", "judgment"} or not (table.recipe.weighted or Weighted()).weights:
        kept.pop("weights", None)
    if "rows" in _FIELDS[method] and "rows" not in given and table.recipe.draft:
        kept = write_recipe(table, method)
    elif "reverse" in _FIELDS[method] and (draft := table.recipe.draft):
        kept["reverse"] = ", ".join(draft.reverse)
    if "weights" in given:
        kept.pop("judgment", None)
    retains = any(
        kept.get(key)
        for key in {"weights", "r", "best", "worst", "variance", "rows", "causes"} - given.keys()
    )
    old = table.recipe if retains else Recipe()
    return read_recipe(table, method, kept | given, source or old.source, old.illustrative)


def lent_recipes(tables: Iterable[TableSpec], model: TableSpec) -> dict[str, Recipe]:
    """The model's R, anchors or variance for each table like it that has no recipe. Weights and
    reversed parents are each table's own."""
    recipe = model.recipe
    if recipe.method not in ("r_index", "anchored", "ranked"):
        raise HraError(f"Give {model.name} an R-index, anchored or ranked recipe first.")
    typed = write_recipe(model, recipe.method)
    shared = {
        k: v for k, v in typed.items() if k not in ("weights", "judgment", "reverse", "enough")
    }
    return {
        table.name: amend_recipe(table, recipe.method, shared, recipe.source).model_copy(
            update={"illustrative": recipe.illustrative}
        )
        for table in tables
        if table.given
        and not table.recipe.intended
        and (table.kind, table.which, table.states) == (model.kind, model.which, model.states)
    }


def _labels(table: TableSpec, method: str) -> list[str]:
    if method in ("noisy_max", "weighted_sum"):
        causes = [f"{p}={s}" for p, states in table.given.items() for s in states]
        return causes + ["leak"] * (method == "noisy_max")
    return [", ".join(states) for states in product(*table.given.values())]


def _from_rows(table: TableSpec, method: str, text: str) -> object:
    if method == "table" and "\t" in text.strip() and not re.match(r"[^\t]*:", text):
        return whole_table(table, grid_of(text))
    text = text.strip()
    if method == "deterministic" and text in ("worst", "best") and text not in table.states:
        return _extreme(table, text)
    labels = _labels(table, method)
    lines: list[str] = []
    is_labelled = bool(labels[0]) and ":" in text and text not in table.states
    for line in filter(str.strip, re.split(r"\n" if is_labelled else r"[;\n]", text)):
        label = "".join(labels[len(lines) :][:1])
        if is_labelled and not line.strip().startswith(f"{label.strip()}:"):
            raise HraError(
                f"{table.name}: row {len(lines) + 1} is labelled {line.rpartition(':')[0]}. Keep "
                "the rows in their order."
            )
        lines.append(line.strip()[(len(label.strip()) + 1) * is_labelled :].strip())
    if method in ("deterministic", "policy"):
        spelt = {state.strip(): state for state in table.states}
        return [spelt.get(line, line) for line in lines]
    if method == "utilities":
        return [split_row(line) if len(line.split()) > 1 else [line] for line in lines]
    rows = [split_row(line) for line in lines]
    if method == "table":
        return rows
    if method == "weighted_sum" and {len(rows)} == {*map(len, table.given.values())}:
        return dict.fromkeys(table.given, rows)
    if len(rows) != len(labels):
        raise HraError(f"{table.name}: give {len(labels)} rows, for {listing(labels)}.")
    remaining = iter(rows)
    links = {parent: [next(remaining) for _ in states] for parent, states in table.given.items()}
    return {"links": links, "leak": rows[-1]} if method == "noisy_max" else links


def _extreme(table: TableSpec, which: str) -> list[str]:
    """The state of the worst parent, or of the best."""
    if {*map(len, table.given.values())} != {len(table.states)}:
        raise HraError(f"{table.name}: {which} needs parents with as many states as it has.")
    ranks = product(range(len(table.states)), repeat=len(table.given))
    return [table.states[min(each) if which == "worst" else max(each)] for each in ranks]


def split_row(line: str) -> list[str]:
    cells = line.split() if len(line.split()) > 1 else line.split(",")
    return [cell.strip(",") for cell in cells if cell.strip(",")]


def _row_texts(table: TableSpec, method: str, values: Array | None) -> list[str]:
    """What the present table has for each row of this method."""
    if (draft := table.recipe.draft) and draft.method == method:
        return list(draft.rows)
    if method == "weighted_sum":
        stated = table.recipe.weighted_sum.compatible if table.recipe.weighted_sum else {}
        own = (
            row for p, states in table.given.items() for row in stated.get(p, [()] * len(states))
        )
        return [" ".join(f"{value:.12g}" for value in row) for row in own]
    if method == "noisy_max":
        idle = [[0.0] * (len(table.states) - 1) + [1.0]]
        links = table.recipe.noisy_max.links if table.recipe.noisy_max else {}
        leak = table.recipe.noisy_max and table.recipe.noisy_max.leak
        rows = [
            row for p, states in table.given.items() for row in links.get(p, idle * len(states))
        ]
        return [" ".join(f"{value:.10g}" for value in row) for row in [*rows, leak or idle[0]]]
    if values is None:
        return []
    matrix = values.reshape(-1, len(table.states) or 1).tolist()
    if method in ("deterministic", "policy"):
        return [table.states[row.index(1)] if 1 in row else "" for row in matrix]
    digits = 12 if method == table.recipe.method else 6
    return [" ".join(f"{value:.{digits}g}" for value in row) for row in matrix]


def write_recipe(table: TableSpec, method: str, values: Array | None = None) -> dict[str, str]:
    """The fields of a method, filled with all that the table's present recipe has for them."""
    rows = {}
    if "rows" in _FIELDS[method]:
        texts = _row_texts(table, method, values)
        lines = (
            f"{label}: " * bool(label) + "".join(texts[i : i + 1])
            for i, label in enumerate(_labels(table, method))
        )
        rows = {"rows": "\n".join(lines)}
        if method not in WEIGHTED:
            return rows
    if method == "noisy_or":
        firsts = {p: {states[0]: ""} for p, states in table.given.items()}
        causes = firsts | cause_strengths(table)
        said = ", ".join(
            f"{p}:{s}={value}" for p, own in causes.items() for s, value in own.items()
        )
        return {
            "causes": said,
            "leak": str(table.recipe.noisy_or.leak if table.recipe.noisy_or else 0),
        }
    if method == "weights":
        weights = dict.fromkeys(table.given, 1.0) | (table.recipe.weights or {})
        return {"weights": ", ".join(f"{name}={weight:.12g}" for name, weight in weights.items())}
    known = table.recipe.weighted or table.recipe.draft
    present = vars(known) if known else {}

    def text(value: object) -> str:
        if isinstance(value, dict):
            return ", ".join(f"{name}={text(each)}" for name, each in value.items())
        if isinstance(value, tuple):
            return ", ".join(value)
        return "" if value is None else str(value).removesuffix(".0")

    fields = {key: text(present.get(key)) for key in _FIELDS[method]} | rows
    if not fields["judgment"] and len(table.given) > 1:
        fields["weights"] = text(dict.fromkeys(table.given) | present.get("weights", {}))
    return fields
