"""The best policy, as tables of all that is remembered where those fit, and else by belief."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from networks.decisions.bounding import Solution, solved
from networks.decisions.memory import decision_order, open_decisions
from networks.decisions.reading import outlooks_of
from networks.decisions.remembering import following, with_few_plans
from networks.decisions.solving import RECALL_REMEDY, Outlook, Problem
from networks.decisions.stages import NoFewStatesError, Stage, stages_of
from networks.engine.budget import OverBudgetError
from networks.engine.execute import Progress
from networks.errors import NetworkError
from networks.inference import Engine, Findings
from networks.model import Instance, Model

Tabled = TypeVar("Tabled")

_SOLUTIONS_KEPT = 4
# The beliefs and the policy on one screen need the same solution.
_solutions: dict[bytes, Solution] = {}


@dataclass(frozen=True)
class Best:
    """No policy is worth over `bound` more. It has a `solution` if it goes by belief."""

    utility: float
    bound: float
    outlooks: Mapping[Instance, Outlook]
    solution: Solution | None = None


@dataclass(frozen=True)
class Settled:
    """The `model` has a rule for these `decisions`, of a policy within `bound` of the best."""

    model: Model
    decisions: list[Instance]
    bound: float = 0.0


def tabled_or_by_belief(
    engine: Engine,
    findings: Findings,
    slices: int,
    limited: bool,
    tabled: Callable[[Problem], Tabled],
    progress: Progress | None,
    also_sees: Mapping[Instance, Instance] | None = None,
) -> Tabled | Solution:
    """What `tabled` makes of the problem, if that fits the budget. Its refusal stands unless the
    past is a belief in a few states."""
    refusal = None
    # No table can show a decision that was made by a plan.
    if not any(node.is_memory for node in engine.model.nodes.values()):
        try:
            return tabled(Problem(engine, findings, slices, limited, also_sees))
        except OverBudgetError as error:
            if limited:
                raise
            refusal = error
    try:
        stages = stages_of(engine, findings, slices, also_sees)
    except (NoFewStatesError, OverBudgetError) as error:
        why = error if isinstance(error, NoFewStatesError) else "one step would not fit either"
        text = f"A belief cannot stand for the past here, as {why}."
        if refusal is None:
            raise NetworkError(f"{text} {RECALL_REMEDY}") from None
        refusal.args = (f"{refusal} {text}",)
        raise refusal from None
    return _solved(stages, progress)


def _solved(stages: Sequence[Stage], progress: Progress | None) -> Solution:
    digest = hashlib.sha256()
    for stage in stages:
        about = stage.decision, stage.is_open, stage.held, stage.hidden, stage.sees
        digest.update(repr((about, stage.moves.shape)).encode())
        for array in (stage.states, stage.moves, stage.gains):
            digest.update(array.tobytes())
    if (solution := _solutions.get(key := digest.digest())) is None:
        solution = solved(stages, progress)
        if len(_solutions) >= _SOLUTIONS_KEPT:
            _solutions.clear()
        _solutions[key] = solution
    return solution


def best_policy(
    engine: Engine, findings: Findings, slices: int, limited: bool, progress: Progress | None
) -> Best:
    solution = tabled_or_by_belief(
        engine, findings, slices, limited, lambda problem: problem.solve(progress), progress
    )
    if not isinstance(solution, Solution):
        return Best(solution[0], 0.0, solution[1])
    recent = dict(outlooks_of(engine.model, solution))
    return Best(solution.utility, solution.bound, recent, solution)


def settled(
    engine: Engine,
    slices: int,
    limited: bool,
    progress: Progress | None,
    wanted: list[Instance] | None = None,
) -> Settled:
    """The open decisions at their best before any finding; or only those that are `wanted`, which
    with perfect recall must be the first ones."""
    model = engine.model
    wanted = open_decisions(model, slices) if wanted is None else wanted
    if not wanted:
        return Settled(model, [])
    solution = tabled_or_by_belief(
        engine, {}, slices, limited, lambda problem: problem.best(progress), progress
    )
    if not isinstance(solution, Solution):
        return Settled(model.with_rules({made: solution[made] for made in wanted}), wanted)
    count = decision_order(model, slices).index(wanted[-1]) + 1
    solution = with_few_plans(solution, count)
    return Settled(following(model, solution, count), wanted, solution.bound)


def made_before(
    engine: Engine, findings: Findings, slices: int, limited: bool, progress: Progress | None = None
) -> Settled:
    """The decisions that were made before the findings could be known, at their best then."""
    open_, causes = open_decisions(engine.model, slices), engine.model.ancestors(findings, slices)
    made = [decision for decision in open_ if decision in causes]
    if made and not limited:
        made = open_[: open_.index(made[-1]) + 1]
    return settled(engine, slices, limited, progress, made)
