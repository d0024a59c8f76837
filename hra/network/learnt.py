"""A network with tables from the reports: as it leaves its study, and as it is edited."""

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


def following_node(spec: NetworkSpec, renaming: Renaming) -> NetworkSpec:
    """A node keeps its factor under any name."""
    if (settings := spec.from_reports) is None:
        return spec
    update = {
        "target": renaming.target(settings.target),
        "factors": {renaming.name(node): factor for node, factor in settings.factors.items()},
        "held": tuple(map(renaming.name, settings.held)),
    }
    return spec.model_copy(update={"from_reports": settings.model_copy(update=update)})
