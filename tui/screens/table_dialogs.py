"""The dialogs about one table: its recipe, uncertainty, overrides, and the trace of an entry."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import hra
from hra.blocks import Block, frequency
from hra.model import (
    RECIPE_TYPES,
    Recipe,
    RecipeType,
    TableSpec,
    elicited_table,
    fitting_types,
    given_text,
    lent_recipes,
    read_recipe,
    split_row,
)
from hra.network import preview_sentences, r_choices, r_question, trace_blocks
from tui.screens.fields import Field, Values
from tui.screens.step_tab import Actions, StepTab

_TABLES = {"initial": "The table of slice 0", "transition": "The transition, from slice 1 on"}
_OPEN = "Open: leave the decision to be optimised"
_ANY = "(any)"
_STANDINGS = _ESTIMATE, _ILLUSTRATION = "an estimate", "an illustration"
_SPREADS = {"error_factor": "error factor 3", "sample_size": "sample size 20"}


def choose_table(
    tab: StepTab, network: "hra.Network", node: str, dialog: Callable[["TableDialogs"], object]
) -> None:
    waiting, actions = network.needs_input, Actions()
    for table in sorted(network.spec.tables(node), key=lambda table: table.name not in waiting):
        title = _TABLES[table.which] + (" (needs input)" if table.name in waiting else "")
        actions[title] = partial(dialog, TableDialogs(tab, network, table))
    _choose(tab, "Which table?", actions)


def _choose(tab: StepTab, title: str, actions: Actions) -> None:
    if len(actions) == 1:
        next(iter(actions.values()))()
    else:
        tab.menu(title, actions)


class TableDialogs:
    def __init__(self, tab: StepTab, network: "hra.Network", table: TableSpec) -> None:
        self._tab, self._network, self._table = tab, network, table
        self._save = tab.study.networks.save

    def recipe(self) -> None:
        def leave_open() -> None:
            self._save(self._network.set_recipe(table.node, {}, table.is_transition))

        table = self._table
        actions: Actions = {t.title: partial(self._begin, t) for t in fitting_types(table)}
        if table.kind == "decision":
            actions[_OPEN] = partial(self._tab.attempt, leave_open)
        _choose(self._tab, f"How is the table of {table.name} made?", actions)

    def _begin(self, type_: RecipeType) -> None:
        """A first R is chosen by what it would say."""
        table, guided = self._table, Actions()
        if "r" not in type_.fields or table.recipe.r_index:
            self._fill(type_)
            return
        for r in r_choices(table):
            meaning = f"{r.times} times: it is then {table.states[0]} for {frequency(r.best)}"
            guided[meaning] = partial(self._fill, type_, r=f"{r.times}x")
        guided["Another number"] = partial(self._fill, type_)
        self._tab.menu(r_question(table), guided)

    def _fill(self, type_: RecipeType, **filled: str) -> None:
        def submit(values: Values) -> object:
            # The form has warned of another program's edit, and the rest of that stays.
            now = self._tab.study.networks.get(self._network.name)
            recipe = _typed_recipe(now.table_spec(table.node, table.is_transition), type_, values)
            return self._save(now.set_recipe(table.node, recipe, table.is_transition))

        def preview(values: Values) -> str:
            typed = table._replace(recipe=_typed_recipe(table, type_, values))
            return "\n".join(preview_sentences(self._network, typed))

        table = self._table
        fields = _recipe_fields(self._network, table, type_, filled)
        self._tab.ask(f"Recipe of {table.name}", fields, submit, preview=preview)

    def lend(self) -> None:
        def give() -> None:
            network, tables = self._network, list(self._network.spec.tables())
            lent = lent_recipes(tables, self._table)
            for table in tables:
                if table.name in lent:
                    network = network.set_recipe(table.node, lent[table.name], table.is_transition)
            if lent:
                self._save(network)
            self._tab.tell(f"Given to {', '.join(lent) or 'no node: none like it lacks a recipe'}.")

        self._tab.attempt(give)

    def uncertainty(self) -> None:
        def submit(values: Values) -> None:
            spreads = {key: text or None for key, text in values.items()}
            self._save(self._network.set_uncertainty(table.node, spreads, table.is_transition))

        if fields := _spread_fields(table := self._table):
            self._tab.ask(f"Uncertainty of {table.name}", fields, submit)
        else:
            self._tab.tell("Only a typed or a weighted table can be uncertain.")

    def override(self) -> None:
        def store(given: dict[str, str], row: list[str] | None = None, why: str = "") -> None:
            edited = self._network.override(table.node, given, row, why, table.is_transition)
            self._save(edited, why)

        def submit(values: Values) -> None:
            store(_given(table, values), split_row(values["row"]), values["reason"])

        table = self._table
        fields = [
            *_parent_fields(table, _ANY),
            Field(
                "row",
                "Probabilities",
                hint=f"Of {', '.join(table.states)}, as a list.",
            ),
            Field("reason", "Reason", hint="It stands in the report."),
        ]
        ask = partial(self._tab.ask, f"Override a row of {table.name}", fields, submit)
        actions: Actions = {"Override a row": ask}
        for override in table.recipe.overrides:
            title = f"Take away the override for {given_text(override.given)}"
            actions[title] = partial(self._tab.attempt, partial(store, override.given))
        _choose(self._tab, f"Overrides of {table.name}", actions)

    def marginal(self) -> None:
        def submit(values: Values) -> None:
            shares = {s: text for s in table.states if (text := values[f"share {s}"])}
            slice_ = int(values["slice"]) if values.get("slice") else None
            stated = shares or None, values["source"], slice_
            self._save(self._network.set_marginal(table.node, *stated))

        table, old = self._table, self._table.marginal
        hint = "Its probability with no findings. Leave all empty to take the marginal away."
        fields = [
            Field(f"share {state}", state, str(old.shares.get(state, "")) if old else "", hint)
            for state in table.states
        ]
        if self._network.nodes[table.node].dynamic:
            slices = [*map(str, range(self._network.slices))]
            fields.append(
                Field("slice", "Slice", str(old.slice if old else 0), "", "choice", slices)
            )
        fields.append(Field("source", "Source", old.source if old else "", "Where it stands."))
        self._tab.ask(f"Marginal of {table.node}", fields, submit, slow=True)

    def trace(self) -> None:
        def submit(values: Values) -> list[Block]:
            entry = (values["state"], _given(table, values), table.is_transition)
            return list(trace_blocks(hra.trace_entry(self._network, table.node, *entry)))

        table, show = self._table, partial(self._tab.page, "Where the entry comes from")
        fields = [
            Field("state", table.node, "", "", "choice", table.states),
            *_parent_fields(table),
        ]
        self._tab.ask(f"Trace which entry of {table.name}?", fields, submit, show, live=False)


def _recipe_fields(
    network: "hra.Network", table: TableSpec, type_: RecipeType, filled: dict[str, str]
) -> list[Field]:
    is_finished = table.name not in network.needs_input and not type_.can_be_wide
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
            field = Field(key, ask.label, text, hint, "rows" if "\n" in text else "text", known)
            fields.append(replace(field, separator="," if key == "reverse" else ""))
    standing = _ILLUSTRATION if table.recipe.illustrative else _ESTIMATE
    source = "Where the numbers come from, for the report."
    warning = "The report warns of illustrations."
    return [
        *fields,
        Field("source", "Source", table.recipe.source, source),
        Field("standing", "Numbers are", standing, warning, "choice", _STANDINGS),
    ]


def _typed_recipe(table: TableSpec, type_: RecipeType, values: Values) -> Recipe:
    typed = {key: values[key] for key in type_.fields}
    return read_recipe(table, type_.key, typed, values["source"], values["standing"] != _ESTIMATE)


def _spread_fields(table: TableSpec) -> list[Field]:
    fields = []
    for key, kinds in table.recipe.spreads_allowed.items():
        examples = _SPREADS | {"range": "1 to 4" if key == "r" else "0.01 to 0.1"}
        empty = "the spread between the experts" if "experts" in kinds else "no uncertainty"
        hint = f"As: {'; '.join(examples.get(kind, kind) for kind in kinds)}. Empty means {empty}."
        ask = RECIPE_TYPES[table.recipe.method].fields["rows" if key == "table" else key]
        fields.append(Field(key, ask.label, str(table.recipe.uncertainty.get(key, "")), hint))
    return fields


def _parent_fields(table: TableSpec, *more: str) -> list[Field]:
    return [
        Field(f"given {parent}", parent, "", "", "choice", (*states, *more))
        for parent, states in table.given.items()
    ]


def _given(table: TableSpec, values: Values) -> dict[str, str]:
    return {p: s for p, states in table.given.items() if (s := values[f"given {p}"]) in states}
