"""The dialogs about one table: its recipe, uncertainty, overrides, and the trace of an entry."""

from collections.abc import Callable
from functools import partial

import hra
from hra.blocks import frequency
from hra.model import RecipeType, TableSpec, fitting_types, given_text, lent_recipes, split_row
from hra.network import preview_sentences, r_choices, r_question, trace_blocks
from tui.screens.fields import Field, Values
from tui.screens.recipe_form import recipe_fields, spread_fields, typed_recipe
from tui.screens.step_tab import Actions, StepTab

_TABLES = {"initial": "The table of slice 0", "transition": "The transition, from slice 1 on"}
_OPEN = "Open: leave the decision to be optimised"
_ANY = "(any)"


class TableDialogs:
    def __init__(self, tab: StepTab, network: "hra.Network", node: str) -> None:
        self._tab, self._network, self._node = tab, network, node
        self._save = tab.study.networks.save

    def _choose(self, title: str, actions: Actions) -> None:
        if len(actions) == 1:
            next(iter(actions.values()))()
        else:
            self._tab.menu(title, actions)

    def _on_table(self, then: Callable[[TableSpec], object]) -> None:
        waiting = self._network.needs_input
        tables = sorted(self._network.spec.tables(self._node), key=lambda t: t.name not in waiting)
        actions: Actions = {
            _TABLES[t.which] + (" (needs input)" if t.name in waiting else ""): partial(then, t)
            for t in tables
        }
        self._choose("Which table?", actions)

    def recipe(self) -> None:
        def offer(table: TableSpec) -> None:
            actions: Actions = {
                t.title: partial(self._begin, table, t) for t in fitting_types(table)
            }
            if table.kind == "decision":
                actions[_OPEN] = partial(self._tab.attempt, partial(leave_open, table))
            self._choose(f"How is the table of {table.name} made?", actions)

        def leave_open(table: TableSpec) -> None:
            self._save(self._network.set_recipe(table.node, {}, table.is_transition))

        self._on_table(offer)

    def _begin(self, table: TableSpec, type_: RecipeType) -> None:
        """A first R is chosen by what it would say."""
        if "r" not in type_.fields or table.recipe.r_index:
            self._fill(table, type_)
            return
        guided: Actions = {}
        for r in r_choices(table):
            meaning = f"{r.times} times: it is then {table.states[0]} for {frequency(r.best)}"
            guided[meaning] = partial(self._fill, table, type_, r=f"{r.times}x")
        guided["Another number"] = partial(self._fill, table, type_)
        self._tab.menu(r_question(table), guided)

    def _fill(self, table: TableSpec, type_: RecipeType, **filled: str) -> None:
        def submit(values: Values) -> object:
            # The form has warned of another program's edit, and the rest of that stays.
            now = self._tab.study.networks.get(self._network.name)
            recipe = typed_recipe(now.table_spec(table.node, table.is_transition), type_, values)
            return self._save(now.set_recipe(table.node, recipe, table.is_transition))

        def preview(values: Values) -> str:
            typed = table._replace(recipe=typed_recipe(table, type_, values))
            return "\n".join(preview_sentences(self._network, typed))

        fields = recipe_fields(self._network, table, type_, filled)
        self._tab.ask(f"Recipe of {table.name}", fields, submit, preview=preview)

    def lend(self) -> None:
        def give(model: TableSpec) -> None:
            network, tables = self._network, list(self._network.spec.tables())
            lent = lent_recipes(tables, model)
            for table in tables:
                if table.name in lent:
                    network = network.set_recipe(table.node, lent[table.name], table.is_transition)
            if lent:
                self._save(network)
            self._tab.tell(f"Given to {', '.join(lent) or 'no node: none like it lacks a recipe'}.")

        self._on_table(lambda table: self._tab.attempt(partial(give, table)))

    def uncertainty(self) -> None:
        def fill(table: TableSpec) -> None:
            def submit(values: Values) -> object:
                spreads = {key: values.optional(key) for key in values}
                edited = self._network.set_uncertainty(table.node, spreads, table.is_transition)
                return self._save(edited)

            if fields := spread_fields(table):
                self._tab.ask(f"Uncertainty of {table.name}", fields, submit)
            else:
                self._tab.tell("Only a typed or a weighted table can be uncertain.")

        self._on_table(fill)

    def override(self) -> None:
        def offer(table: TableSpec) -> None:
            actions: Actions = {"Override a row": partial(fill, table)}
            for override in table.recipe.overrides:
                title = f"Take away the override for {given_text(override.given)}"
                actions[title] = partial(self._tab.attempt, partial(store, table, override.given))
            self._choose(f"Overrides of {table.name}", actions)

        def store(
            table: TableSpec, given: dict[str, str], row: list[str] | None = None, why: str = ""
        ) -> None:
            self._save(
                self._network.override(table.node, given, row, why, table.is_transition), why
            )

        def fill(table: TableSpec) -> None:
            def submit(values: Values) -> None:
                store(table, _given(table, values), split_row(values["row"]), values["reason"])

            hint = f"Of {', '.join(table.states)}, with spaces between."
            fields = [
                *_parent_fields(table, _ANY),
                Field("row", "Probabilities", hint=hint),
                Field("reason", "Reason", hint="It stands in the report."),
            ]
            self._tab.ask(f"Override a row of {table.name}", fields, submit)

        self._on_chance(offer)

    def trace(self) -> None:
        def fill(table: TableSpec) -> None:
            def submit(values: Values) -> "hra.Trace":
                entry = (values["state"], _given(table, values), table.is_transition)
                return hra.trace_entry(self._network, table.node, *entry)

            state = Field("state", table.node, "", "", "choice", table.states)
            title = f"Trace which entry of {table.name}?"
            self._tab.ask(title, [state, *_parent_fields(table)], submit, show)

        def show(trace: "hra.Trace") -> None:
            self._tab.page("Where the entry comes from", trace_blocks(trace))

        self._on_chance(fill)

    def _on_chance(self, then: Callable[[TableSpec], object]) -> None:
        if self._network.nodes[self._node].kind == "chance":
            self._on_table(then)
        else:
            self._tab.tell("That is for chance nodes only.")


def _parent_fields(table: TableSpec, *more: str) -> list[Field]:
    return [
        Field(f"given {parent}", parent, "", "", "choice", (*states, *more))
        for parent, states in table.given.items()
    ]


def _given(table: TableSpec, values: Values) -> dict[str, str]:
    return {p: s for p, states in table.given.items() if (s := values[f"given {p}"]) in states}
