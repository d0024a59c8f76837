"""Ranks the causes of what was observed."""

from dataclasses import dataclass

from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import Engine, Findings, known_states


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


def rank_causes(
    engine: Engine, findings: Findings, slices: int, progress: Progress | None = None
) -> tuple[Cause, ...]:
    """Every state of each ancestor of a finding, unless its state is known, by its rise."""
    if not findings:
        raise NetworkError("A diagnosis explains evidence, and there is none. Add a finding.")
    model = engine.model
    forced = {
        instance
        for instance, rule in model.rules.items()
        if not rule.parents and rule.table.max() == 1
    }
    # A flat likelihood says nothing, so there is nothing in it to explain.
    explained = (
        instance for instance, likelihood in findings.items() if likelihood.min() < likelihood.max()
    )
    parents = (parent for finding in explained for parent in model.parents_of(finding, slices))
    ancestors = model.ancestors(parents, slices) - known_states(findings) - forced
    targets = [instance for instance in model.instances(slices) if instance in ancestors]
    posteriors = engine.posteriors(findings, targets, slices, progress=progress).values
    priors = engine.posteriors({}, targets, slices).values
    causes = [
        Cause(str(target), state, float(priors[target][0, i]), float(posteriors[target][0, i]))
        for target in targets
        for i, state in enumerate(model.nodes[target.node].states)
    ]
    return tuple(sorted(causes, key=lambda cause: cause.prior - cause.posterior))
