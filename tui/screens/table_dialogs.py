"""The dialogs about one table: its recipe, uncertainty, overrides, and the trace of an entry."""

from collections.abc import Callable
from functools import partial

import hra
from hra.blocks import frequency
from hra.model import TableSpec, given_text, lent_recipes, split_row
from hra.network import r_choices, r_question, trace_blocks
from tui.screens.form import Field, Values
from tui.screens.recipe_form import (
    METHODS,
    methods_for,
    preview,
    recipe_fields,
    spread_fields,
    with_recipe,
)
from tui.screens.step_tab import StepTab

_TABLES = {"initial": "The table of slice 0", "transition": "The transition, from slice 1 on"}
_ANY = "(any)"


class TableDialogs:
    def __init__(self, tab: StepTab, network: "hra.Network", node: str) -> None:
        self._tab, self._network, self._node = tab, network, node
        self._save = tab.study.networks.save

    def _choose(self, title: str, actions: dict[str, Callable[[], object]]) -> None:
        if len(actions) == 1:
            next(iter(actions.values()))()
        else:
            self._tab.menu(title, actions)

    def _on_table(self, then: Callable[[TableSpec], object]) -> None:
        waiting = self._network.needs_input
        tables = sorted(self._network.spec.tables(self._node), key=lambda t: t.name not in waiting)
        actions: dict[str, Callable[[], object]] = {
            _TABLES[t.which] + " (needs input)" * (t.name in waiting): partial(then, t)
            for t in tables
        }
        self._choose("Which table?", actions)

    def recipe(self) -> None:
        self._on_table(
            lambda table: self._choose(
                f"How is the table of {table.name} made?",
                {text: partial(self._method, table, METHODS[text]) for text in methods_for(table)},
            )
        )

    def _method(self, table: TableSpec, method: str) -> None:
        if not method:
            opened = self._network.set_recipe(table.node, {}, table.which == "transition")
            self._tab.attempt(lambda: self._save(opened))
        elif method == "r_index" and not table.recipe.r_index:
            guided: dict[str, Callable[[], object]] = {
                f"{each.times} times: it is then {table.states[0]} for {frequency(each.best)}": (
                    partial(self._fill, table, method, f"{each.times}x")
                )
                for each in r_choices(table)
            }
            guided["Another number"] = partial(self._fill, table, method)
            self._tab.menu(r_question(table), guided)
        else:
            self._fill(table, method)

    def _fill(self, table: TableSpec, method: str, r: str = "") -> None:
        def submit(values: Values) -> object:
            # The form has warned of another program's edit, and the rest of that stays.
            now = self._tab.study.networks.get(network.name)
            own = now.table_spec(table.node, table.which == "transition")
            return self._save(with_recipe(now, own, method, values))

        network = self._network
        self._tab.ask(
            f"Recipe of {table.name}",
            recipe_fields(network, table, method, r),
            submit,
            preview=partial(preview, network, table, method),
        )

    def lend(self) -> None:
        def give(model: TableSpec) -> None:
            network, tables = self._network, list(self._network.spec.tables())
            lent = lent_recipes(tables, model)
            for table in (each for each in tables if each.name in lent):
                later = table.which == "transition"
                network = network.set_recipe(table.node, lent[table.name], later)
            if lent:
                self._save(network)
            self._tab.tell(f"Given to {', '.join(lent) or 'no node: none like it lacks a recipe'}.")

        self._on_table(lambda table: self._tab.attempt(partial(give, table)))

    def uncertainty(self) -> None:
        def fill(table: TableSpec) -> None:
            def submit(values: Values) -> object:
                spreads = {key: values.optional(key) for key in values}
                later = table.which == "transition"
                return self._save(self._network.set_uncertainty(table.node, spreads, later))

            if fields := spread_fields(table):
                self._tab.ask(f"Uncertainty of {table.name}", fields, submit)
            else:
                self._tab.tell("Only a typed or a weighted table can be uncertain.")

        self._on_table(fill)

    def override(self) -> None:
        def offer(table: TableSpec) -> None:
            actions: dict[str, Callable[[], object]] = {"Override a row": partial(fill, table)}
            for each in table.recipe.overrides:
                actions[f"Take away the override for {given_text(each.given)}"] = partial(
                    self._tab.attempt, partial(store, table, each.given, None, "")
                )
            self._choose(f"Overrides of {table.name}", actions)

        def store(table: TableSpec, given: dict[str, str], row: list[str] | None, why: str) -> None:
            later = table.which == "transition"
            self._save(self._network.override(table.node, given, row, why, later), why)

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
                entry = (values["state"], _given(table, values), table.which == "transition")
                return hra.trace_entry(self._network, table.node, *entry)

            self._tab.ask(
                f"Trace which entry of {table.name}?",
                [
                    Field("state", table.node, "", "", "choice", table.states),
                    *_parent_fields(table),
                ],
                submit,
                lambda found: self._tab.page("Where the entry comes from", trace_blocks(found)),
            )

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
