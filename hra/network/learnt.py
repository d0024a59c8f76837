"""A network with tables from the reports: as it leaves its study, and as it is edited."""

from collections.abc import Iterable

import numpy as np

from hra.model.renaming import Renaming
from hra.model.spec import NetworkSpec, Recipe, Spread
from hra.network.network import Network


def with_learnt_typed(network: Network) -> tuple[NetworkSpec, list[str]]:
    """Each learnt table as its numbers, with the sample size of its least certain rows."""
    spec, notes = network.spec, []
    for table in network.spec.tables():
        if learnt := table.recipe.learnt:
            size = float(f"{np.clip(learnt.worth.min(), 1, 1e12):.3g}")
            recipe = Recipe(
                table=tuple(map(tuple, learnt.rows.tolist())),
                source=f"Learnt from {learnt.source}",
                illustrative=table.recipe.is_illustrative,
                uncertainty={"table": Spread(sample_size=size)},
                overrides=table.recipe.overrides,
            )
            spec = spec.with_table(table._replace(recipe=recipe))
            spec = spec.model_copy(update={"from_reports": None})
            notes = [
                "The tables that were learnt from the reports are written as their numbers, each "
                "with a sample size. They no longer follow the ratings, and their bands are rough."
            ]
    return spec, notes


def following_nodes(spec: NetworkSpec, renamings: Iterable[Renaming]) -> NetworkSpec:
    """A node keeps its factor under any name, and one that is removed is learnt no longer."""
    if (settings := spec.from_reports) is None:
        return spec
    target, factors, held = settings.target, settings.factors, settings.held
    for renaming in renamings:
        target, held = renaming.target(target), tuple(map(renaming.name, held))
        factors = {renaming.name(node): factor for node, factor in factors.items()}
    factors = {node: factor for node, factor in factors.items() if node in spec.nodes}
    left = settings.model_copy(update={"target": target, "factors": factors, "held": held})
    return spec.model_copy(update={"from_reports": left if factors else None})
