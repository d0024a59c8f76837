"""The inputs of all the networks behind a target, and its events' own figures, as one set."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from hra.analyses.variation.inputs import Changes, Input, Inputs, Spreading, inputs_of
from hra.base.errors import HraError
from hra.base.names import listing
from hra.model.spec import Recipe, Spread, TableSpec
from hra.network.network import Network
from networks.model import Array, TableKey
from networks.wide import WideTable

Entry = TypeVar("Entry")


class Networks(dict[str, Network]):
    def named(self, network: str, name: str) -> str:
        """Among several networks, a node or an input has its network's name before it."""
        return f"{network}/{name}" if len(self) > 1 else name

    def meant(self, name: str) -> Iterator[tuple[str, str]]:
        """Each network that a name can be of, and the name there."""
        for network in self:
            yield network, name.removeprefix(f"{network}/")


def hep_input(event: str) -> str:
    return f"{event}.hep"


def fails_input(event: str, state: str) -> str:
    return f"{event}.fails.{state}"


class JoinedInputs(Inputs):
    """Each of the `figures` is a table of two entries. A judgment is one input for all networks."""

    def __init__(
        self,
        networks: Networks,
        figures: Mapping[str, float],
        distributions: Mapping[str, Spreading],
        unlisted: Mapping[str, float],
        remarks: tuple[str, ...],
    ) -> None:
        self._networks, self._figures = networks, {**figures, **unlisted}
        self.distributions, self.remarks = distributions, remarks
        self._parts = {name: inputs_of(network) for name, network in networks.items()}
        self.judgments = {k: v for part in self._parts.values() for k, v in part.judgments.items()}
        self.tables, self._panels = {}, {}
        self._origins: dict[str, tuple[str, TableSpec]] = {}
        for network, part in self._parts.items():
            for table in part.tables.values():
                joined = table._replace(node=networks.named(network, table.node))
                self.tables[joined.name], self._origins[joined.name] = joined, (network, table)
        self.by_name = {e.name: e for table in self.tables.values() for e in self._of(table)}
        self._own = {n: Input(n, "figure", p, (0, 1), n, ()) for n, p in self._figures.items()}
        self.by_name |= {name: self._own[name] for name in figures}
        for name in self._figures:
            self.tables[name] = TableSpec(name, "initial", Recipe(), {}, ("fails",), "chance")

    def stated(self, table: TableSpec) -> Array:
        if table.name in self._figures:
            return np.array([self._figures[table.name], 1 - self._figures[table.name]])
        network, original = self._origins[table.name]
        return self._parts[network].stated(original)

    def wide(self, table: TableSpec) -> WideTable | None:
        origin = self._origins.get(table.name)
        return self._parts[origin[0]].wide(origin[1]) if origin else None

    def spreads(self, table: TableSpec) -> dict[str, Spread | None]:
        return {} if table.name in self._figures else super().spreads(table)

    @property
    def above_fits(self) -> set[str]:
        named = self._networks.named
        return {named(net, node) for net, part in self._parts.items() for node in part.above_fits}

    def learnt(self) -> dict[str, list[TableSpec]]:
        named = self._networks.named
        return {
            named(network, name): [self.tables[named(network, table.name)] for table in tables]
            for network, part in self._parts.items()
            for name, tables in part.learnt().items()
        }

    def __getitem__(self, name: str) -> Input:
        if name in self._own:
            return self._own[name]
        found, error = {}, None
        spellings = (self._networks.named(*meant) for meant in self._networks.meant(name))
        for spelt in dict.fromkeys([name, *spellings]):
            try:
                found[spelt] = super().__getitem__(spelt)
            except HraError as refusal:
                error = error or refusal
        if len(found) > 1 and name not in found:
            raise HraError(f"Several networks have {name}. Name one of: {listing(found)}.")
        if error and not found:
            raise error
        return next(iter(found.values()))

    def build(self, changes: Changes) -> dict[TableKey, Array]:
        built: dict[TableKey, Array] = {
            (name, "initial"): table for name, table in changes.tables.items() if name in self._own
        }
        for input_, values in changes.shares:
            if input_.kind == "figure":
                built[input_.owner, "initial"] = _as_table(values)
        for network, part in self._parts.items():
            for (node, which), table in part.build(self._share(changes, network)).items():
                built[self._networks.named(network, node), which] = table
        return built

    def _share(self, changes: Changes, network: str) -> Changes:
        """Those of one network, in its own names."""
        names = {name: table.name for name, (of, table) in self._origins.items() if of == network}

        def own(by_table: Mapping[str, Entry]) -> dict[str, Entry]:
            return {names[name]: entry for name, entry in by_table.items() if name in names}

        shares = [
            (replace(input_, owner=names[input_.owner]), values)
            for input_, values in changes.shares
            if input_.owner in names
        ]
        by_table = {k: own(v) for k, v in vars(changes).items() if isinstance(v, dict)}
        return Changes(changes.cases, shares=shares, **by_table)


def _as_table(figures: Array) -> Array:
    return np.column_stack([figures, 1 - figures])
