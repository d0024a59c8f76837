"""The fields of a recipe, as its type declares them."""

import hra
from hra.model import RECIPE_TYPES, Recipe, RecipeType, TableSpec, elicited_table, read_recipe
from tui.screens.fields import Field, Values

_STANDINGS = _ESTIMATE, _ILLUSTRATION = "an estimate", "an illustration"
_SPREADS = {"error_factor": "error factor 3", "sample_size": "sample size 20"}


def recipe_fields(
    network: "hra.Network", table: TableSpec, type_: RecipeType, filled: dict[str, str]
) -> list[Field]:
    is_finished = table.name not in network.needs_input
    texts = type_.write(table, elicited_table(table, network.judgments) if is_finished else None)
    is_bare = not (table.recipe.weighted and table.recipe.weighted.weights)
    if texts.get("judgment") == "" and is_bare and table.name in network.judgments:
        texts |= {"weights": "", "judgment": table.name}
    given = f", on a line for each state of {', '.join(table.given)}" if table.given else ""
    fields = []
    for key, ask in type_.fields.items():
        text = filled.get(key, texts[key])
        hint = ask.help.format(states=", ".join(table.states), given=given)
        if isinstance(ask.choose, tuple) and ask.choose:
            fields.append(Field(key, ask.label, text, hint, "choice", ask.choose))
        else:
            known = [table.name, *network.judgments] if key == "judgment" else ()
            fields.append(
                Field(key, ask.label, text, hint, "rows" if "\n" in text else "text", known)
            )
    standing = _ILLUSTRATION if table.recipe.illustrative else _ESTIMATE
    source = "Where the numbers come from, for the report."
    warning = "The report warns of illustrations."
    return [
        *fields,
        Field("source", "Source", table.recipe.source, source),
        Field("standing", "Numbers are", standing, warning, "choice", _STANDINGS),
    ]


def typed_recipe(table: TableSpec, type_: RecipeType, values: Values) -> Recipe:
    typed = {key: values[key] for key in type_.fields}
    return read_recipe(table, type_.key, typed, values["source"], values["standing"] != _ESTIMATE)


def spread_fields(table: TableSpec) -> list[Field]:
    fields = []
    for key, kinds in table.recipe.spreads_allowed.items():
        examples = _SPREADS | {"range": "1 to 4" if key == "r" else "0.01 to 0.1"}
        empty = "the spread between the experts" if "experts" in kinds else "no uncertainty"
        hint = f"As: {'; '.join(examples.get(kind, kind) for kind in kinds)}. Empty means {empty}."
        ask = RECIPE_TYPES[table.recipe.method].fields["rows" if key == "table" else key]
        fields.append(Field(key, ask.label, str(table.recipe.uncertainty.get(key, "")), hint))
    return fields
