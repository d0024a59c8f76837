"""The public network: a stated one, with a method for each question that it answers."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

from hra.analyses import (
    decide,
    diagnose,
    explain,
    improve,
    infer,
    information,
    joint,
    sampling,
    scenarios,
    sensitivity,
    sweep,
    uncertainty,
)
from hra.analyses.inputs import input_sensitivity
from hra.analyses.live import LiveFilter
from hra.analyses.morris import Morris
from hra.analyses.sobol import Sobol
from hra.analyses.variation.experiment import measure_of
from hra.analyses.variation.global_sensitivity import GlobalSensitivity
from hra.analyses.variation.inputs import Inputs, Values, inputs_of
from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.public import public
from hra.base.results import Plotted
from hra.model.findings import Evidence, Targets
from hra.model.network import StatedNetwork
from hra.model.spreadsheets import recipe_from_file
from hra.network.exporting import to_networkx, to_pgmpy
from hra.tables.layout import Layout
from networks.engine.execute import Progress
from networks.query import Mode

if TYPE_CHECKING:
    import pandas as pd


@public
class Network(StatedNetwork, Plotted):
    """Never changes: an edit returns a new network.

    Evidence maps a node to a state, a likelihood for each state, or `hra.do(state)`. A state of a
    decision fixes it. `slices` overrides the network's own length. A `target` is NODE=STATE, and
    sweeps, bands, Sobol and Morris also take `utility`.

    >>> action = {"states": ["fails", "succeeds"], "table": [0.1, 0.9]}
    >>> coin = hra.Network({"nodes": {"action": action}})
    >>> coin.cpt("action")
       fails  succeeds
    0    0.1       0.9
    >>> list(coin.to_networkx())
    ['action']
    """

    # Each is its analysis's own function, so no call stands between.
    cost = infer.cost
    expected_utility = infer.expected_utility
    infer_many = infer.infer_many
    infer = infer.infer
    diagnose = diagnose.diagnose
    joint = joint.joint
    explain = explain.explain
    sample = sampling.sample
    compare = scenarios.compare
    derivatives = sensitivity.derivatives
    sensitivity = sensitivity.sensitivity
    input_sensitivity = input_sensitivity
    improvements = improve.improvements
    sweep = sweep.sweep
    uncertainty = uncertainty.uncertainty
    measure = measure_of
    decide = decide.decide
    value_of_information = information.value_of_information
    to_pgmpy = to_pgmpy
    to_networkx = to_networkx

    def cpt(self, node: str, transition: bool = False) -> "pd.DataFrame":
        """`table` with its labels: a row for each combination of parents, a column for each state.

        A utility has one column, of that name.
        """
        import pandas as pd

        table, values = self.table_spec(node, transition), self.table(node, transition)
        columns, rows = list(table.states) or ["utility"], None
        if table.given:
            rows = pd.MultiIndex.from_product([*table.given.values()], names=list(table.given))
        labels = rows.get_level_values(0) if rows is not None and rows.nlevels == 1 else rows
        return pd.DataFrame(values.reshape(-1, len(columns)), labels, columns)

    def set_cpt(
        self,
        node: str,
        table: TableLike,
        transition: bool = False,
        source: str = "",
        encoding: str | None = None,
        sheet: str | None = None,
        layout: Layout | None = None,
    ) -> Self:
        """Gives the node a whole table, from a DataFrame or a file that is laid out as `cpt` is."""
        stated = self.table_spec(node, transition)
        recipe = recipe_from_file(stated, table, source, encoding, sheet, layout)
        return self.set_recipe(node, recipe, transition)

    def live(self, evidence: Evidence | None = None, targets: Targets = None) -> LiveFilter:
        """A filter that takes one slice at a time. `evidence` is on static nodes."""
        return LiveFilter(self.engine, self.names(1), evidence, targets)

    def global_sensitivity(
        self,
        target: str,
        evidence: Evidence | None = None,
        method: str = "sobol",
        vary: Mapping[str, Values] | None = None,
        samples: int | None = None,
        seed: int = 1,
        slices: int | None = None,
        mode: Mode = "smooth",
        progress: Progress | None = None,
    ) -> GlobalSensitivity:
        """Sobol or Morris, over the ranges in `vary`, or else over the uncertain inputs."""
        if method not in (Sobol.method, Morris.method):
            raise HraError(f"There is no method {method}. Choose sobol or morris.")
        experiment = Sobol if method == Sobol.method else Morris
        measure = self.measure(target, evidence, slices, mode)
        samples = experiment.usual_samples if samples is None else samples
        return experiment(self.inputs, measure, vary or {}, samples, seed).run(progress)

    @property
    def inputs(self) -> Inputs:
        """The comparisons, weights, R, anchors and table entries, by name."""
        return inputs_of(self)

    @property
    def is_uncertain(self) -> bool:
        """Whether any input has a spread: stated, between experts, or from a table's data."""
        recipes = (table.recipe for table in self.spec.tables())
        if not (self.judgments or any(r.uncertainty or r.learned or r.learnt for r in recipes)):
            return False
        return any(
            table.recipe.learned or table.recipe.learnt or any(self.inputs.spreads(table).values())
            for table in self.inputs.tables.values()
        )
