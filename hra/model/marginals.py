"""Tables that are fitted so that a node has a stated marginal.

Each state's column is multiplied by one factor and the rows are normalised. That is where iterative
proportional fitting ends: the nearest table in relative entropy, with every odds ratio kept.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, partial

import numpy as np

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices, listing
from hra.base.validation import validated
from hra.model.amendments import amended, overridden
from hra.model.recipe_types.persistent import persisting
from hra.model.spec import SEE_OPEN, Marginal, NetworkSpec, TableSpec
from networks.inference import Engine
from networks.model import ROW_TOLERANCE, Array, Instance, Model, TableKey, reachable

Tables = dict[TableKey, Array]
# What else happens to a table, after its fit.
Varied = Callable[[TableSpec, Array], Array]

# In log odds. Derivatives by differences need it this close.
_CLOSE = 1e-12
_DIFFERENCE, _LONGEST_STEP, _MOST_STEPS, _MOST_SWEEPS = 1e-6, 4.0, 80, 200


class UnfitError(NeedsInputError):
    def __init__(self, message: str, node: str = "") -> None:
        super().__init__(message)
        self.node = node


def typed_marginal(
    spec: NetworkSpec, node: str, shares: Mapping[str, float | str], source: str, slice_: int | None
) -> Marginal:
    if not shares:
        raise HraError(f"Give the probability of a state of {node}, as poor=0.14.")
    if not source.strip():
        raise HraError(f"The marginal of {node} needs its source. Give `source`.")
    if slice_ is not None and not spec.nodes[node].dynamic:
        raise HraError(f"{node} is not dynamic, and has no slices. Leave `slice` out.")
    if slice_ is not None and slice_ >= (count := spec.slices or 1):
        raise HraError(f"{node} has no slice {slice_}. They run from 0 to {count - 1}.")
    return validated(Marginal, {"shares": shares, "source": source, "slice": slice_ or 0}, node)


def open_marginals(spec: NetworkSpec) -> dict[str, str]:
    """What those that are still to be asked need. It refuses one that no table could have."""
    waiting = {}
    for name, node in spec.nodes.items():
        if node.marginal is None:
            continue
        if node.kind != "chance":
            raise HraError(f"{name} is no chance node, and takes no marginal.")
        if node.marginal.shares:
            _check(name, node.states, node.marginal.shares)
        else:
            waiting[name] = f"{name} waits for how often it is {node.states[0]}. {SEE_OPEN}"
    return waiting


def _check(node: str, states: tuple[str, ...], shares: Mapping[str, float]) -> None:
    for state, share in shares.items():
        if state not in states:
            raise HraError(f"{node} has no state {state}. {choices(state, states)}")
        if not 0 < share < 1:
            advice = "Give a probability between 0 and 1."
            if share in (0, 1):
                advice = (
                    "That would rule a state out, whatever the evidence. "
                    "If it is rounded, give its bound, as 0.005 for 0.00."
                )
            raise HraError(f"{node} cannot be fitted to P({state}) = {share:g}. {advice}")
    total, others = sum(shares.values()), [state for state in states if state not in shares]
    if others and total > 1 - _CLOSE:
        raise HraError(
            f"The marginal of {node} sums to {total:g}, "
            f"which leaves nothing for {listing(others)}. Lower it."
        )
    if not others and abs(total - 1) > ROW_TOLERANCE:
        raise HraError(
            f"The marginal of {node} sums to {total:g}. Make it 1, or leave one state out."
        )


def _as_they_are(table: TableSpec, values: Array) -> Array:
    return values


class Fitting:
    """`model` has the tables as their recipes, data and overrides make them."""

    def __init__(self, spec: NetworkSpec, model: Model) -> None:
        self._model, self._engine = model, Engine(model)
        self._tables = {name: list(spec.tables(name)) for name in model.order}
        self._marginals = {n: m for n in model.order if (m := spec.nodes[n].marginal)}
        self._ancestors = {
            name: reachable(self._arcs(name), self._arcs) for name in self._marginals
        }
        # The nodes whose tables move a fit.
        self.above: set[str] = set().union(*self._ancestors.values())

    def _arcs(self, name: str) -> tuple[str, ...]:
        node = self._model.nodes[name]
        return (*node.parents, *node.previous)

    def unfitted(self, table: TableSpec) -> Array:
        return self._model.nodes[table.node].values(table.which)

    @cached_property
    def _stated(self) -> tuple[dict[str, Array], Tables]:
        """The logarithms of each node's factors, and the fitted tables, for one case."""
        logs = {}
        for name, marginal in self._marginals.items():
            if decisions := sorted(self._ancestors[name].intersection(self._model.decisions)):
                raise UnfitError(
                    f"{name} depends on the decision {decisions[0]}, and so has no one marginal. "
                    "Take its marginal away.",
                    name,
                )
            free = min(len(marginal.shares), len(self._model.nodes[name].states) - 1)
            logs[name] = np.zeros((1, free))
        return logs, self._settled(logs, {}, {}, _as_they_are)

    def stated(self) -> Tables:
        return {key: values[0] for key, values in self._stated[1].items()}

    def factors(self, node: str) -> dict[str, float]:
        """What each state's column is multiplied by."""
        factors = np.exp(self._stated[0][node] @ self._members(node)[:-1])[0]
        return dict(zip(self._model.nodes[node].states, factors.tolist(), strict=True))

    def tables(self, made: Tables, varied: Varied = _as_they_are) -> Tables:
        """Other tables as recipes make them, with the cases first, and those that follow."""
        changed, tables = {node for node, _ in made}, Tables()
        for node in dict.fromkeys(node for node, _ in made if node not in self._marginals):
            tables |= self._own(node, made, varied)
        if not made or not self._marginals:
            return tables
        cases, (stated, fits) = len(next(iter(made.values()))), self._stated
        moved = (name for name in stated if changed & {name, *self._ancestors[name]})
        logs = {name: np.repeat(stated[name], cases, axis=0) for name in moved}
        held = {k: np.repeat(v, cases, axis=0) for k, v in fits.items() if k[0] not in logs}
        try:
            settled = self._settled(logs, made, held | tables, varied)
        except UnfitError as error:
            raise HraError(f"At some of the values tried, {error}") from None
        return {key: values for key, values in settled.items() if key not in held}

    def _settled(
        self, logs: dict[str, Array], made: Tables, others: Tables, varied: Varied
    ) -> Tables:
        """Parents first. Nodes that act on each other across slices take several sweeps."""
        tables, waiting = dict(others), set(logs)
        for _ in range(_MOST_SWEEPS):
            for node in (node for node in logs if node in waiting):
                above = {k: v for k, v in tables.items() if k[0] in self._ancestors[node]}
                fit = _root(partial(self._misfit, node, made, above), logs[node])
                if fit is None:
                    raise self._unfit(node, "The zeros or overrides in its table rule that out.")
                if fit is not logs[node] or (node, "initial") not in tables:
                    waiting |= {other for other in logs if node in self._ancestors[other]}
                waiting.remove(node)
                logs[node] = fit
                tables |= self._own(node, made, varied, fit)
            if not waiting:
                return tables
        raise self._unfit(min(waiting), "The marginals of the nodes around it rule that out.")

    def _unfit(self, node: str, why: str) -> UnfitError:
        stated = self._marginals[node]
        return UnfitError(f"{node} cannot be fitted to {stated}. {why} Change either.", node)

    def _members(self, node: str) -> Array:
        """Groups × states. Each stated state is a group, and the last holds the rest."""
        states, shares = self._model.nodes[node].states, self._marginals[node].shares
        stated = [i for i, state in enumerate(states) if state in shares][: len(states) - 1]
        own = np.eye(len(states))[stated]
        return np.vstack([own, 1 - own.sum(axis=0)])

    def _own(self, node: str, made: Tables, varied: Varied, logs: Array | None = None) -> Tables:
        """Those of the node's tables that are not as stated."""
        tables = Tables()
        for table in self._tables[node]:
            values, first = made.get((node, table.which)), tables.get((node, "initial"))
            if table.recipe.persistent and first is not None:
                wide = self._model.nodes[node].wide.get("initial")
                # Its chain is the first table's, and only its end differs.
                is_same = wide is not None and wide.by_effects
                values = first.copy() if is_same else amended(table, persisting(table, first))
            elif logs is not None and (self._marginals[node].slice or not table.is_transition):
                factors = np.exp(logs @ self._members(node)[:-1])
                factors = factors.reshape(len(logs), *[1] * len(table.given), -1)
                values = (self.unfitted(table) if values is None else values) * factors
                values = overridden(table, values / values.sum(axis=-1, keepdims=True))
            if values is not None:
                tables[node, table.which] = varied(table, values)
        return tables

    def _misfit(self, node: str, made: Tables, above: Tables, logs: Array) -> Array:
        """In each case, the log odds of the groups against the last, less those wanted."""
        marginal, members, own = self._marginals[node], self._members(node), self._model.nodes[node]
        instance = Instance(node, marginal.slice if own.timing == "dynamic" else None)
        slices = self._model.slices if own.timing == "terminal" else marginal.slice + 1
        tables = above | self._own(node, made, _as_they_are, logs)
        beliefs = self._engine.posteriors({}, [instance], slices, tables=tables).values[instance]
        wanted = members[:-1] @ [marginal.shares.get(state, 0) for state in own.states]
        ratios = np.log((beliefs @ members.T).clip(1e-300) / [*wanted, 1 - wanted.sum()])
        return np.asarray(ratios[:, :-1] - ratios[:, -1:])


def _root(misfit: Callable[[Array], Array], start: Array) -> Array | None:
    """Newton's method in each case, with a step that shrinks where it overshoots.

    Proportional fitting itself takes thousands of rounds where rows are nearly certain.
    """
    point, off, axes = start, misfit(start), np.eye(start.shape[1])
    reach = np.full((len(start), 1), _LONGEST_STEP)
    for _ in range(_MOST_STEPS):
        size = np.linalg.norm(off, axis=1, keepdims=True)
        if size.max() < _CLOSE:
            return point
        slopes = np.stack([misfit(point + _DIFFERENCE * axis) - off for axis in axes], axis=-1)
        step = -np.linalg.solve(slopes / _DIFFERENCE + 1e-8 * axes, off[..., None])[..., 0]
        length = np.linalg.norm(step, axis=1, keepdims=True).clip(1e-300)
        trial = point + step * np.minimum(length, reach) / length
        there = misfit(trial)
        is_better = np.linalg.norm(there, axis=1, keepdims=True) <= size * (1 + 1e-12)
        point, off = np.where(is_better, trial, point), np.where(is_better, there, off)
        reach = np.where(
            is_better, np.minimum(2 * reach, _LONGEST_STEP), np.minimum(length, reach) / 4
        )
    return None
