"""Ranks the causes of what was observed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import Engine, Findings, known_states
from networks.model import Array, Instance, Model, reachable

# Ratios this close differ by rounding alone.
_SAME_RATIO = 1e-9


@dataclass(frozen=True)
class Cause:
    node: str
    state: str
    prior: float
    posterior: float

    @property
    def points(self) -> float:
        """The rise in probability, in percentage points."""
        return 100 * (self.posterior - self.prior)

    @property
    def ratio(self) -> float | None:
        return self.posterior / self.prior if self.prior else None


@dataclass(frozen=True)
class Factor:
    """The probability of a node's adverse state, `without` the failure and `with_failure`.

    The adverse state makes the failure likeliest; several `states` share that if they do so alike.
    Of a dynamic node the figures are those of the `slice` where it rises most, and `by_slice` has
    both at each slice that leads to the failure.
    """

    node: str
    states: tuple[str, ...]
    slice: int | None
    without: float
    with_failure: float
    by_slice: dict[int, tuple[float, float]]

    @property
    def adverse(self) -> str:
        return " or ".join(self.states)

    @property
    def points(self) -> float:
        return 100 * (self.with_failure - self.without)

    @property
    def ratio(self) -> float:
        return self.with_failure / self.without


def rank_causes(
    engine: Engine, findings: Findings, slices: int, progress: Progress | None = None
) -> tuple[Cause, ...]:
    """Every state of each ancestor of a finding, unless its state is known, by its rise."""
    if not findings:
        raise NetworkError("A diagnosis explains evidence, and there is none. Add a finding.")
    model = engine.model
    targets = _open_causes(model, informative(findings), findings, slices)
    posteriors = engine.posteriors(findings, targets, slices, progress=progress).values
    priors = engine.posteriors({}, targets, slices).values
    causes = [
        Cause(str(target), state, float(priors[target][0, i]), float(posteriors[target][0, i]))
        for target in targets
        for i, state in enumerate(model.nodes[target.node].states)
    ]
    return tuple(sorted(causes, key=lambda cause: cause.prior - cause.posterior))


def rank_factors(
    engine: Engine,
    failure: Collection[Instance],
    others: Findings,
    together: Findings,
    slices: int,
    progress: Progress | None = None,
) -> tuple[Factor, ...]:
    """The causes of the `failure` by their rise, from the `others` alone to all `together`.

    A node of which the failure tells nothing has no adverse state, and is left out.
    """
    targets = _open_causes(engine.model, failure, together, slices)
    after = engine.posteriors(together, targets, slices, progress=progress).values
    before = engine.posteriors(others, targets, slices).values
    by_node: dict[str, list[Instance]] = {}
    for target in targets:
        by_node.setdefault(target.node, []).append(target)
    factors = (
        factor_of(
            instances,
            engine.model.nodes[node].states,
            np.concatenate([before[instance] for instance in instances]),
            np.concatenate([after[instance] for instance in instances]),
        )
        for node, instances in by_node.items()
    )
    return tuple(sorted(filter(None, factors), key=lambda factor: -factor.points))


def factor_of(
    instances: list[Instance], states: tuple[str, ...], before: Array, after: Array
) -> Factor | None:
    """Of one node. `before` and `after` have a row for each of its instances."""
    # By Bayes' rule, a state's ratio is also how many times likelier it makes the failure.
    ratios = np.divide(after, before, out=np.zeros_like(after), where=before > 0).max(axis=0)
    if ratios.max() <= 1 + _SAME_RATIO:
        return None
    is_adverse = ratios >= ratios.max() * (1 - _SAME_RATIO)
    without, with_failure = before[:, is_adverse].sum(axis=1), after[:, is_adverse].sum(axis=1)
    peak = int((with_failure - without).argmax())
    pairs = list(zip(without.tolist(), with_failure.tolist(), strict=True))
    return Factor(
        instances[peak].node,
        tuple(state for state, adverse in zip(states, is_adverse, strict=True) if adverse),
        instances[peak].slice,
        *pairs[peak],
        {i.slice: pair for i, pair in zip(instances, pairs, strict=True) if i.slice is not None},
    )


def informative(findings: Findings) -> list[Instance]:
    """A flat likelihood says nothing, so there is nothing in it to explain."""
    return [node for node, likelihood in findings.items() if likelihood.min() < likelihood.max()]


def outcomes(model: Model, instances: Collection[Instance]) -> list[Instance]:
    """Those whose node is no cause of another's, unless that is also a cause of theirs."""

    def parents(name: str) -> Iterable[str]:
        return (*model.nodes[name].parents, *model.nodes[name].previous)

    causes = {node: reachable([node], parents) for node in {i.node for i in instances}}
    upstream = {
        cause
        for node, above in causes.items()
        for cause in above & causes.keys()
        if node not in causes[cause]
    }
    return [instance for instance in instances if instance.node not in upstream]


def _open_causes(
    model: Model, explained: Iterable[Instance], findings: Findings, slices: int
) -> list[Instance]:
    forced = {
        instance
        for instance, rule in model.rules.items()
        if not rule.parents and rule.table.max() == 1
    }
    parents = (parent for finding in explained for parent in model.parents_of(finding, slices))
    ancestors = model.ancestors(parents, slices) - known_states(findings) - forced
    return [instance for instance in model.instances(slices) if instance in ancestors]
