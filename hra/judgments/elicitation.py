"""Asking for what data cannot give: R, shares, durations and anchors, each with its source."""

import math
from dataclasses import replace
from typing import Annotated

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.numbers import to_number
from hra.base.parameters import Ask
from hra.base.public import public
from hra.judgments.judgments import Judgments
from hra.judgments.open_questions import OpenQuestions, Questioner, lacks_r
from hra.model.edit_parameters import NodeName
from hra.model.marginal_table import read_marginals
from hra.model.spec import TableSpec
from hra.network.network import Network
from hra.network.networks import Networks
from hra.ratings.kinds import TAXONOMY
from hra.store.kinds import THE_ONE
from hra.store.store import Store
from hra.tables.layout import Layout
from hra.tables.reading import read_table

_Source = Annotated[str, Ask("Source", "Who says so, or where it stands.", flag="--source")]
_TIMES = Ask("Times", "How many times likelier than its neighbour, such as 5.")
_SHARE = Ask("Share", "Of all runs, failed or not: as 0.1 or 10%.")
_MINUTES = Ask("Minutes", "How long a state lasts on average.")
_BEST = Ask("Best case", "The probability of failing with every parent at its best.", flag="--best")
_NOMINAL = Ask("Nominal case", "The same with every parent nominal.", flag="--nominal")
_WORST = Ask("Worst case", "The same with every parent at its worst.", flag="--worst")
_TABLE = Ask("Table", "Columns node and probability; or a column for each node, above one row.")
_CITED = Ask("Source", "Where they were published.", empty="the table's column")
_SLICE = Ask("Slice", "For dynamic nodes.", empty="the table's column, or 0")
_R = "R: "


@public
class Elicitation:
    """Each answer returns the questions that are left."""

    def __init__(self, store: Store, networks: Networks, judgments: Judgments) -> None:
        self._store, self._networks, self._judgments = store, networks, judgments

    def open(self, network: str | None = None) -> OpenQuestions:
        """In order: comparisons, R, shares, durations, anchors."""
        with self._store.snapshot():
            model = self._networks.get(network)
            names = self._networks.judgments_of(model.name)
            judgments = [self._judgments.get(name, model.name) for name in names]
            named = ["--network", model.name] if len(self._networks.names()) > 1 else []
        agenda = Questioner(model, judgments, [str(self._store.path), *named]).agenda()
        return replace(agenda, notes=model.cautions) if agenda.runs else agenda

    def r(
        self,
        times: Annotated[float | str, _TIMES],
        source: _Source,
        network: str | None = None,
        reason: str = "",
    ) -> OpenQuestions:
        """For every R-index table whose R is open, or else was given in this way."""
        number = to_number(str(times).strip().rstrip("x×"))
        if number is None or not 1 < number < math.inf:
            raise HraError(f"{times} will not do for `times`. Give a number above 1, such as 5.")
        model, basis = self._networks.get(network), _R + _required(source)
        every = [table for table in model.spec.tables() if table.recipe.r_index]
        given = [table for table in every if _R in table.recipe.source]
        if not (tables := [*filter(lacks_r, every)] or given):
            raise HraError(f"No table of {model.name} waits for R. Change one in its recipe.")
        for table in tables:
            recipe = table.recipe.with_weighted(r=math.log(number))
            sources = f"{recipe.source.partition(_R)[0].rstrip('; ')}; {basis}".lstrip("; ")
            stated = recipe.model_copy(update={"source": sources})
            model = model.set_recipe(table.node, stated, table.is_transition)
        return self._saved(model, reason)

    def share(
        self,
        node: NodeName,
        share: Annotated[float | str, _SHARE],
        source: _Source,
        network: str | None = None,
        reason: str = "",
    ) -> OpenQuestions:
        """How often the node is in its first state. Its table is fitted to that."""
        model = self._networks.get(network)
        shares = dict.fromkeys(model.table_spec(node).states[:1], share)
        return self._saved(model.set_marginal(node, shares, source), reason)

    def duration(
        self,
        node: NodeName,
        minutes: Annotated[float | str, _MINUTES],
        source: _Source,
        network: str | None = None,
        reason: str = "",
    ) -> OpenQuestions:
        """How long a state of a dynamic node lasts."""
        recipe = {"persistent": {"minutes": minutes}, "source": _required(source)}
        return self._saved(self._networks.get(network).set_recipe(node, recipe, True), reason)

    def anchors(
        self,
        node: NodeName,
        best: Annotated[float | str, _BEST],
        nominal: Annotated[float | str, _NOMINAL],
        worst: Annotated[float | str, _WORST],
        source: _Source,
        network: str | None = None,
        reason: str = "",
    ) -> OpenQuestions:
        """The probability of the node's first state in three cases. Its weights stay."""
        model = self._networks.get(network)
        anchored = _anchored(model.table_spec(node)) | {"best": best, "nominal": nominal}
        recipe = {"anchored": anchored | {"worst": worst}, "source": _required(source)}
        return self._saved(model.set_recipe(node, recipe), reason)

    def marginals(
        self,
        path: Annotated[TableLike, _TABLE],
        source: Annotated[str, _CITED] = "",
        slice: Annotated[int | None, _SLICE] = None,
        network: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        layout: Layout | None = None,
        reason: str = "",
    ) -> OpenQuestions:
        """Fits several nodes to published probabilities: of the first state, if none is named."""

        def alias(heading: str) -> str | None:
            return factor.id if (factor := taxonomy.find(heading)) else None

        model, taxonomy = self._networks.get(network), self._store.require(TAXONOMY, THE_ONE)
        grid, file = read_table(path, lambda grid: bool(grid.rows), encoding, sheet, layout)
        origin = f"{file.file} (SHA-256 {file.sha256[:16]}…{file.read_with})"
        edited = model.with_marginals(
            read_marginals(model.spec, grid, origin, source, slice, alias)
        )
        agenda = self._saved(edited, reason)
        return replace(agenda, notes=(f"{edited.edits[0]}.", *grid.notes, *agenda.notes))

    def _saved(self, network: Network, reason: str) -> OpenQuestions:
        self._networks.save(network, reason)
        return self.open(network.name)


def _required(source: str) -> str:
    if not source.strip():
        raise HraError("A reviewer will ask where that comes from. Give `source`.")
    return source.strip()


def _anchored(table: TableSpec) -> dict[str, object]:
    if table.recipe.anchored is None:
        raise HraError(f"{table.name} has no anchors. First give it the recipe anchored.")
    return dict(table.recipe.anchored)
