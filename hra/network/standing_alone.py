"""A network that needs no study: its judgments are written into its recipes."""

from hra.model.spec import NetworkSpec, PanelExpert, StatedPanel, TableSpec
from hra.network.network import Network
from hra.weights.judgment import Judgment


def standing_alone(network: Network) -> tuple[NetworkSpec, list[str]]:
    """It gives the same numbers, bands included. The notes say what has changed."""
    spec, notes = network.spec, []
    for table in network.spec.tables():
        if not (name := table.recipe.judgment):
            continue
        is_uncertain = network.inputs.spreads(table).get("weights") is not None
        recipe = table.recipe.with_weighted(
            weights=network.weights(table.node, table.is_transition),
            judgment=None,
            panel=_panel(network.judgment_of(table), table) if is_uncertain else None,
        )
        source = f"{table.recipe.source}; weights from the judgment {name}".lstrip("; ")
        spec = spec.with_table(table._replace(recipe=recipe).amended(source=source))
        answers = ", with the answers behind their spread and no names" if is_uncertain else ""
        notes.append(f"{table.name}: the judgment is written as its weights{answers}.")
    return spec, notes


def _panel(judgment: Judgment, table: TableSpec) -> StatedPanel:
    groups = judgment.groups
    items = {*table.given, *groups}
    experts = (
        PanelExpert(
            weight=judgment.trust.get(answers.expert, 1.0),
            comparisons=tuple((p.a, p.b, p.value) for p in answers.pairs if {p.a, p.b} <= items),
        )
        for answers in judgment.panel
    )
    return StatedPanel(experts=tuple(experts), groups=groups, aggregate=judgment.setup.aggregate)
