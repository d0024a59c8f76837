"""Recipes as they are typed into a form or on the command line."""

from collections.abc import Iterable, Mapping
from dataclasses import make_dataclass
from typing import Annotated, Literal

from hra.base.errors import HraError
from hra.base.parameters import Ask
from hra.base.validation import validated
from hra.model.recipe_types.protocol import RecipeType
from hra.model.recipes import RECIPE_TYPES
from hra.model.spec import RECIPE_KEYS, Recipe, TableSpec, Weighted

Typed = Mapping[str, str | None]
RecipeKey = Annotated[str, Ask("Method", "The type of recipe.", typed=Literal[RECIPE_KEYS])]

# While one of these is kept, so are the source and the standing of the recipe's numbers.
_SOURCED = {"weights", "r", "best", "worst", "variance", "rows", "causes"}
_EACH_TABLES_OWN = ("weights", "judgment", "reverse", "enough")


def _type_of(method: str) -> RecipeType:
    if method not in RECIPE_TYPES:
        raise HraError(f"There is no recipe {method}. Choose from: {', '.join(RECIPE_KEYS)}.")
    return RECIPE_TYPES[method]


def fields_of_all_recipes() -> type:
    """As a dataclass of texts. The help of each names the types that take it."""
    helps: dict[str, dict[str, list[str]]] = {}
    for type_ in RECIPE_TYPES.values():
        for key, ask in type_.fields.items():
            text = ask.help.format(states="its states", given="")
            if isinstance(ask.choose, tuple) and ask.choose:
                text += f" One of {', '.join(ask.choose)}."
            helps.setdefault(key, {}).setdefault(text, []).append(type_.key)
    asks = {
        key: Ask(key, " ".join(f"{', '.join(types)}: {text}" for text, types in texts.items()))
        for key, texts in helps.items()
    }
    return make_dataclass(
        "Typed", [(k, Annotated[str | None, ask], None) for k, ask in asks.items()]
    )


def read_recipe(
    table: TableSpec, method: str, typed: Typed, source: str = "", illustrative: bool = False
) -> Recipe:
    type_ = _type_of(method)
    filled = {key: text for key, text in typed.items() if text and text.strip()}
    if stray := [key for key in filled if key not in type_.fields]:
        known = ", ".join(type_.fields)
        raise HraError(f"The recipe {method} has no {stray[0]}. It takes: {known}.")
    # Pasted rows may begin with an empty cell.
    filled = {key: text if key == "rows" else text.strip() for key, text in filled.items()}
    stated = {method: type_.read(table, filled), "source": source, "illustrative": illustrative}
    return validated(Recipe, stated, table.name)


def amend_recipe(table: TableSpec, method: str, typed: Typed, source: str = "") -> Recipe:
    """Fields that are None keep their values, and so the source and standing of those."""
    type_, recipe = _type_of(method), table.recipe
    given = {key: text for key, text in typed.items() if text is not None}
    kept = type_.write(table, None) if type_.takes_over(recipe) else {}
    if given.keys() & {"weights", "judgment"} or not (recipe.weighted or Weighted()).weights:
        kept.pop("weights", None)
    if recipe.draft and "rows" in type_.fields and "rows" not in given:
        kept = type_.write(table, None)
    elif recipe.draft and "reverse" in type_.fields:
        kept["reverse"] = ", ".join(recipe.draft.reverse)
    if "weights" in given:
        kept.pop("judgment", None)
    old = recipe if any(map(kept.get, _SOURCED - given.keys())) else Recipe()
    return read_recipe(table, method, kept | given, source or old.source, old.illustrative)


def lent_recipes(tables: Iterable[TableSpec], model: TableSpec) -> dict[str, Recipe]:
    """The model's R, anchors or variance for each table like it that has no recipe."""
    recipe = model.recipe
    if not (recipe.weighted and recipe.weighted.numbers):
        raise HraError(f"Give {model.name} an R-index, anchored or ranked recipe first.")
    typed = RECIPE_TYPES[recipe.method].write(model, None)
    shared = {key: text for key, text in typed.items() if key not in _EACH_TABLES_OWN}
    return {
        table.name: amend_recipe(table, recipe.method, shared, recipe.source).model_copy(
            update={"illustrative": recipe.illustrative}
        )
        for table in tables
        if table.given
        and not table.recipe.intended
        and (table.kind, table.which, table.states) == (model.kind, model.which, model.states)
    }
