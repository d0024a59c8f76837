"""From a question's evidence to the engine that answers it, with every decision settled."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import ROUND_CEILING, Decimal, localcontext
from typing import Literal, NamedTuple

from hra.base.errors import HraError
from hra.base.numbers import to_number
from hra.model.findings import Finding, Names
from networks.decisions.best import settled
from networks.decisions.memory import open_decisions
from networks.decisions.solving import saved_rules, uniform_rules
from networks.engine.budget import GB, Budget
from networks.engine.execute import Progress
from networks.errors import ImpossibleEvidenceError
from networks.inference import Engine
from networks.model import Array, Instance

Assumption = Literal["saved", "best", "limited", "uniform"]

_MEMORY_VARIABLE = "HRA_MEMORY_GB"


class Query(NamedTuple):
    """`engine` holds the interventions and the decisions, and `policy` says how those are made."""

    names: Names
    findings: tuple[Finding, ...]
    observed: dict[Instance, Array]
    engine: Engine
    policy: str | None

    @property
    def slices(self) -> int:
        return self.names.slices

    @property
    def asked(self) -> tuple[tuple[Finding, ...], int, str | None]:
        """The fields that every result starts with."""
        return self.findings, self.names.slices, self.policy


def memory_budget(gigabytes: float | None = None) -> Budget:
    text = os.environ.get(_MEMORY_VARIABLE) or "1" if gigabytes is None else str(gigabytes)
    size = to_number(text.strip())
    if size is None or size <= 0:
        raise HraError(f"The memory budget ({_MEMORY_VARIABLE}) is {text}. Give gigabytes, as 4.")
    return Budget(int(size * GB))


def with_policy(
    engine: Engine, slices: int, assumption: Assumption, progress: Progress | None
) -> tuple[Engine, str | None]:
    """The engine with a policy for each open decision, and that policy in words."""
    model = engine.model
    if not open_decisions(model, slices):
        return engine, "every decision as it is fixed" if model.decisions else None
    if assumption == "uniform":
        model = model.with_rules(uniform_rules(model, slices))
        return Engine(model, engine.budget), "every option equally likely"
    saved = saved_rules(model, slices) if assumption == "saved" else {}
    limited = assumption == "limited"
    model = model.with_rules(saved)
    best = settled(Engine(model, engine.budget), slices, limited, progress)
    policy = f"the best policy with perfect recall{to_within(best.bound)}"
    if limited:
        policy = "a locally best policy with limited memory"
    if saved and best.decisions:
        policy = f"the saved policy where there is one, and otherwise {policy}"
    elif saved:
        policy = "the saved policy"
    return Engine(best.model, engine.budget), policy


def bound_text(bound: float) -> str:
    """Rounded up to two digits, so that it still holds."""
    with localcontext(prec=2, rounding=ROUND_CEILING):
        return f"{float(+Decimal(bound)):g}"


def to_within(bound: float) -> str:
    return f" (to within a utility of {bound_text(bound)})" if bound else ""


@contextmanager
def under_policy(policy: str | None) -> Iterator[None]:
    """Evidence may be impossible only because of the policy, so the error then names it."""
    try:
        yield
    except ImpossibleEvidenceError as error:
        if policy is None:
            raise
        raise ImpossibleEvidenceError(
            f"{error} This assumes {policy}; give a decision as evidence to depart from it."
        ) from None
