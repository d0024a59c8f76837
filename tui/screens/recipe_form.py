"""The fields of each recipe."""

import hra
from hra.model import METHODS as ALLOWED
from hra.model import Recipe, TableSpec, elicited_table, read_recipe, write_recipe
from hra.network import preview_sentences
from tui.screens.form import Field, Values

METHODS = {
    "R-index: the node follows its weighted parents": "r_index",
    "Anchored: a two-state failure node, between a best and a worst case": "anchored",
    "Table: type the probabilities, or paste them from a spreadsheet": "table",
    "Ranked: a bell curve about the parents' weighted mean, minimum or maximum": "ranked",
    "Weighted sum: one row for each state of each parent, and weights": "weighted_sum",
    "Noisy-OR: each cause alone may bring the first state about": "noisy_or",
    "Noisy-MAX: causes that act independently, and a leak": "noisy_max",
    "Deterministic: one state for each combination of the parents": "deterministic",
    "Utilities: a number for each combination of the parents": "utilities",
    "Weighted sum of utilities": "weights",
    "Saved policy: an option for each combination of the parents": "policy",
    "Open: leave the decision to be optimised": "",
}
_ROWS = {
    "table": (
        "Probabilities",
        "The probabilities of {states}, with spaces between{given}. Or paste a spreadsheet's "
        "cells.",
    ),
    "weighted_sum": (
        "Probabilities",
        "Of {states}, when that parent is so and the others are as they then most likely are.",
    ),
    "noisy_max": (
        "Effects",
        "The probabilities of {states} if that cause acted alone. The last state means absent.",
    ),
    "deterministic": ("States", "One of {states}{given}. Or only worst, or best: that parent's."),
    "policy": ("Options", "One of {states}{given}."),
    "utilities": ("Utilities", "One number{given}. More is better."),
}
_OWN, _ILLUSTRATIVE = "an estimate", "an illustration"
_SPREADS = {
    "error_factor": "error factor 3",
    "sample_size": "sample size 20",
    "range": "1 to 4",
    "experts": "experts",
    "fixed": "fixed",
}
_TEXTS = {
    "weights": (
        "Weights",
        "As training=0.4, stress=0.6; they are normalised. Leave them empty to have experts "
        "compare the parents, on tab 3.",
    ),
    "judgment": ("or judgment", "The judgment on tab 3 that gives the weights."),
    "reverse": ("In reverse", "Parents whose good state makes this node worse."),
    "r": (
        "R",
        "With all parents in one state, how many times likelier is it than its neighbour? Type "
        "5x, or R itself (ln 5).",
    ),
    "variance": ("Variance", "On a scale from 0 to 1: 0.01 is narrow, and 0.1 is wide."),
    "causes": ("Causes", "The probability that each alone brings the first state about."),
    "leak": ("Leak", "The probability of the first state when no cause is present."),
    "best": ("Best case", "The probability of the first state with every parent at its best."),
    "nominal": ("Nominal case", "The same with every parent at mid-scale. Optional."),
    "worst": ("Worst case", "The same with every parent at its worst."),
    "enough": (
        "Enough to fail",
        "Parents' states that make the first state certain, as training=poor.",
    ),
}


def methods_for(table: TableSpec) -> list[str]:
    """The texts of the methods that fit, the usual one first."""
    fitting = {*ALLOWED[table.kind], *[""] * (table.kind == "decision")}
    if not table.given:
        fitting -= set(ALLOWED["chance"]) - {"table"}
    if len(table.states) != 2:
        fitting -= {"anchored", "noisy_or"}
    usual = table.recipe.intended or ("anchored" if len(table.states) == 2 else "r_index")
    return sorted((t for t in METHODS if METHODS[t] in fitting), key=lambda t: METHODS[t] != usual)


def recipe_fields(
    network: "hra.Network", table: TableSpec, method: str, r: str = ""
) -> list[Field]:
    values = None
    if table.name not in network.needs_input:
        values = elicited_table(table, network.judgments)
    fields, texts = [], write_recipe(table, method, values) | ({"r": r} if r else {})
    is_bare = not (table.recipe.weighted and table.recipe.weighted.weights)
    if texts.get("judgment") == "" and is_bare and table.name in network.judgments:
        texts |= {"weights": "", "judgment": table.name}
    for key, value in texts.items():
        if key == "rows":
            given = f", on a line for each state of {', '.join(table.given)}" if table.given else ""
            label, hint = _ROWS[method]
            hint = hint.format(states=", ".join(table.states), given=given)
            fields.append(Field(key, label, value, hint, "rows" if "\n" in value else "text"))
        elif method == "weights":
            fields.append(
                Field(key, "Weights", value, "As cost=1, dose=0.5. They are not normalised.")
            )
        elif key == "function":
            hint = "In a minimum the worst parent decides, and in a maximum the best."
            fields.append(
                Field(key, "About", value, hint, "choice", ("mean", "minimum", "maximum"))
            )
        elif key == "form":
            hint = "In the relative form a good parent can cancel a poor one."
            fields.append(Field(key, "Form", value, hint, "choice", ("relative", "absolute")))
        else:
            options = [table.name, *network.judgments] if key == "judgment" else ()
            fields.append(Field(key, _TEXTS[key][0], value, _TEXTS[key][1], options=options))
    standing = _ILLUSTRATIVE if table.recipe.illustrative else _OWN
    return [
        *fields,
        Field(
            "source", "Source", table.recipe.source, "Where the numbers come from, for the report."
        ),
        Field(
            "standing",
            "Numbers are",
            standing,
            "The report warns of illustrations.",
            "choice",
            (_OWN, _ILLUSTRATIVE),
        ),
    ]


def _recipe(table: TableSpec, method: str, values: Values) -> Recipe:
    typed = {key: text for key, text in values.items() if key not in ("source", "standing")}
    return read_recipe(table, method, typed, values["source"], values["standing"] == _ILLUSTRATIVE)


def with_recipe(
    network: "hra.Network", table: TableSpec, method: str, values: Values
) -> "hra.Network":
    return network.set_recipe(
        table.node, _recipe(table, method, values), table.which == "transition"
    )


def preview(network: "hra.Network", table: TableSpec, method: str, values: Values) -> str:
    typed = table._replace(recipe=_recipe(table, method, values))
    return "\n".join(preview_sentences(network, typed))


def spread_fields(table: TableSpec) -> list[Field]:
    fields = []
    for key, kinds in table.recipe.spreads_allowed.items():
        examples = [_SPREADS[kind] for kind in kinds]
        if "range" in kinds and key != "r":
            examples[kinds.index("range")] = "0.01 to 0.1"
        empty = "the spread between the experts" if "experts" in kinds else "no uncertainty"
        hint = f"As: {'; '.join(examples)}. Empty means {empty}."
        label = _TEXTS[key][0] if key in _TEXTS else "Probabilities"
        fields.append(Field(key, label, str(table.recipe.uncertainty.get(key, "")), hint))
    return fields
