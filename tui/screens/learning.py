"""The dialogs that bring data to a network."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import hra
import hra.learning
from hra.base import Parameters
from hra.model import TableSpec
from tui.screens.fields import Values, fields_of
from tui.screens.page import Page
from tui.screens.step_tab import Actions, StepTab


def ask_learning(tab: StepTab, network: "hra.Network", node: str) -> None:
    save = tab.study.networks.save

    def ask(title: str, learn: "Callable[..., hra.Learning]", columns: str = "") -> None:
        def submit(typed: Values) -> "hra.Learning":
            learnt: hra.Learning = typed.call(parameters)
            save(learnt.network)
            return learnt

        def show(learnt: "hra.Learning") -> None:
            tab.page("Prior, data and posterior", hra.learning.learned_blocks(learnt))

        file, *others = fields_of(parameters := Parameters(learn))
        tab.ask(title, [replace(file, hint=columns or file.hint), *others], submit, show, slow=True)

    def forget(table: TableSpec) -> None:
        tab.attempt(lambda: save(network.with_learned(node, None, table.is_transition)))

    title = "Update the tables from cases"
    actions: Actions = {title: partial(ask, title, partial(hra.learn, network))}
    for table in network.spec.tables(node) if network.nodes[node].kind == "chance" else ():
        title = f"Update {table.name} from counts"
        count = partial(hra.learn_counts, network, node=node, transition=table.is_transition)
        columns = f"The columns: {', '.join([*table.given, *table.states])}."
        actions[title] = partial(ask, title, count, columns)
        if table.recipe.learned:
            actions[f"Take the data out of {table.name}"] = partial(forget, table)
    actions["Suggest arcs from cases"] = partial(_ask_arcs, tab, network)
    tab.menu("Learn from data", actions)


def _ask_arcs(tab: StepTab, network: "hra.Network") -> None:
    def offer(source: str, arcs: "list[hra.learning.SuggestedArc]") -> None:
        def add(arc: "hra.learning.SuggestedArc") -> None:
            networks, why = tab.study.networks, f"{source} gains {arc.gain:.1f} in BIC by it"
            now = networks.get(network.name)
            if tab.attempt(lambda: networks.save(now.add_arc(arc.parent, arc.child), why)):
                offer(source, [other for other in arcs if other != arc])

        if arcs:
            tab.menu("Add which arc?", {f"{a.parent} → {a.child}": partial(add, a) for a in arcs})

    def show(suggestions: "hra.ArcSuggestions") -> None:
        title = "Suggested arcs: close this page to choose from them"
        page = Page(title, hra.learning.arc_blocks(suggestions))
        tab.app.push_screen(page, lambda _: offer(suggestions.source, list(suggestions.arcs)))

    tab.call("Suggest arcs", partial(hra.suggest_arcs, network), show, slow=True, live=False)
