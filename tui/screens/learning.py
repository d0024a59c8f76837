"""The dialogs that bring data to a network."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import hra
from hra.base import split_names
from hra.learning import arc_blocks, learned_blocks
from hra.model import TableSpec
from tui.screens.form import ENCODING, SHEET, Field, Values
from tui.screens.layout_fields import LAYOUT, layout_of
from tui.screens.page import Page
from tui.screens.step_tab import StepTab

if TYPE_CHECKING:
    from hra.learning import SuggestedArc

_CASES = Field(
    "file",
    "Cases",
    hint="A column for each node. Sequences add the columns run and slice.",
    kind="path",
)
_SIZE = Field(
    "size",
    "Prior worth",
    hint="How many cases an elicited row counts for. Empty: as before, or 10.",
)
_FIRST = Field("first", "First slice", hint="The table's number for slice 0. Empty means 0.")
_COLUMNS = (
    Field("count", "Count", hint="The column that says how often a row occurs, if not count."),
    Field("ignore", "Ignore", hint="Columns not to read, with commas between."),
)
_EARLIER = Field(
    "earlier",
    "Earlier",
    hint="What becomes of the counts of a file with this name in another folder.",
    kind="choice",
    options=("ask", "replace", "keep"),
)


def _columns(values: Values) -> dict[str, Any]:
    return {"count": values.optional("count"), "ignore": split_names(values["ignore"])}


def _options(values: Values) -> dict[str, Any]:
    earlier = None if values["earlier"] == "ask" else values["earlier"]
    return {"layout": layout_of(values), "earlier": earlier}


def ask_learning(tab: StepTab, network: "hra.Network", node: str) -> None:
    save = tab.study.networks.save

    def ask(title: str, fields: list[Field], work: Callable[[Values], "hra.Learning"]) -> None:
        def submit(values: Values) -> "hra.Learning":
            save((found := work(values)).network)
            return found

        def show(found: "hra.Learning") -> None:
            tab.page("Prior, data and posterior", learned_blocks(found))

        tab.ask(title, [*fields, SHEET, ENCODING, *LAYOUT, _EARLIER], submit, show, slow=True)

    def from_cases(v: Values) -> "hra.Learning":
        return hra.learn(
            network,
            v.path("file"),
            split_names(v["nodes"]),
            v.optional("size"),
            v.whole("first"),
            v.optional("encoding"),
            v.optional("sheet"),
            v.progress,
            **_columns(v),
            **_options(v),
        )

    def from_counts(table: TableSpec, v: Values) -> "hra.Learning":
        options = (v.optional("size"), v.optional("encoding"), v.optional("sheet"))
        later = table.which == "transition"
        return hra.learn_counts(network, v.path("file"), node, later, *options, **_options(v))

    def forget(table: TableSpec) -> None:
        tab.attempt(lambda: save(network.with_learned(node, None, table.which == "transition")))

    only = Field("nodes", "Only", hint="The nodes whose tables to update. Empty: all with values.")
    title = "Update the tables from cases"
    actions: dict[str, Callable[[], object]] = {
        title: partial(ask, title, [_CASES, only, _SIZE, _FIRST, *_COLUMNS], from_cases)
    }
    for table in (each for each in network.spec.tables(node) if each.kind == "chance"):
        title = f"Update {table.name} from counts"
        hint = f"The columns: {', '.join([*table.given, *table.states])}."
        fields = [Field("file", "Counts", "", hint, "path"), _SIZE]
        actions[title] = partial(ask, title, fields, partial(from_counts, table))
        if table.recipe.learned:
            actions[f"Take the data out of {table.name}"] = partial(forget, table)
    actions["Suggest arcs from cases"] = partial(_ask_arcs, tab, network)
    tab.menu("Learn from data", actions)


def _ask_arcs(tab: StepTab, network: "hra.Network") -> None:
    fields = [
        _CASES,
        Field("forbid", "Forbid", hint="As sa->*, stress->training. * stands for any node."),
        Field("require", "Require", hint="As training->stress."),
        Field("tiers", "Tiers", hint="As training, teamwork; stress; sa. No arc runs backwards."),
        Field("most", "Most parents", "4"),
        *(_FIRST, *_COLUMNS, SHEET, ENCODING, *LAYOUT),
    ]

    def submit(v: Values) -> "hra.ArcSuggestions":
        tiers = [split_names(each) for each in v["tiers"].split(";")]
        constraints = (split_names(v["forbid"]), split_names(v["require"]), tiers)
        reading = (v.whole("first"), v.optional("encoding"), v.optional("sheet"))
        return hra.suggest_arcs(
            network,
            v.path("file"),
            *constraints,
            v.integer("most"),
            *reading,
            layout=layout_of(v),
            **_columns(v),
        )

    def offer(source: str, arcs: "list[SuggestedArc]") -> None:
        def add(arc: "SuggestedArc") -> None:
            networks, why = tab.study.networks, f"{source} gains {arc.gain:.1f} in BIC by it"
            now = networks.get(network.name)
            if tab.attempt(lambda: networks.save(now.add_arc(arc.parent, arc.child), why)):
                offer(source, [each for each in arcs if each != arc])

        if arcs:
            tab.menu("Add which arc?", {f"{a.parent} → {a.child}": partial(add, a) for a in arcs})

    def show(found: "hra.ArcSuggestions") -> None:
        page = Page("Suggested arcs: close this page to choose from them", arc_blocks(found))
        tab.app.push_screen(page, lambda _: offer(found.source, list(found.arcs)))

    tab.ask("Suggest arcs", fields, submit, show, slow=True)
