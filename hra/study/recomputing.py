"""Works the signed numbers out again: each inference by pgmpy, and each HEP from its leaves."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from hra.analyses.requests import default_target
from hra.base.errors import INPUT_ERRORS, HraError
from hra.failures.assessment import Assessment
from hra.failures.dependence import joint_derivation
from hra.methods.derivation import Derivation
from hra.methods.reworking import reworked
from hra.network.network import Network
from hra.network.recheck import recheck
from hra.study.study import Study

TOLERANCE = 1e-9
# What is left of a difference of two probabilities is no more exact than this.
_ROUNDING = 1e-15


@dataclass(frozen=True)
class Recomputed:
    """`peer` is the figure `by` that check, or None with `why_not`. `given` are the figures inside
    a derivation that state no rule, and so were taken as they stand."""

    what: str
    ours: float
    peer: float | None
    why_not: str = ""
    by: Literal["pgmpy", "its derivation"] = "pgmpy"
    given: tuple[str, ...] = ()

    @property
    def difference(self) -> float | None:
        return None if self.peer is None else abs(self.ours - self.peer)

    @property
    def agrees(self) -> bool:
        rounding = 1e-300 if self.by == "pgmpy" else _ROUNDING
        return self.peer is None or math.isclose(
            self.ours, self.peer, rel_tol=TOLERANCE, abs_tol=rounding
        )


def recomputed(
    study: Study, networks: Sequence[Network], events: Sequence[Assessment]
) -> Iterator[Recomputed]:
    # Why a network or a combination gives no result is among the findings already.
    for network in networks:
        with suppress(*INPUT_ERRORS):
            yield _target(study, network)
    for event in events:
        for answer in filter(None, (estimate.network for estimate in event.estimates.values())):
            use, what = answer.use, f"{event.id}, at the stated inputs"
            asked = study.networks.get(use.network), use.instance, answer.findings
            yield _by_pgmpy(what, answer.point, use.fails, *asked)
    for event in events:
        for name, estimate in event.estimates.items():
            role = "HEP" if name == event.event.method else f"HEP by {name}"
            yield from _from_leaves(f"{event.id}: {role}", estimate.derivation)
    register = study.failures
    for combination in register.combinations():
        with suppress(*INPUT_ERRORS):
            joint, floor = register.joint(combination), register.settings.joint_floor
            tree = joint_derivation(joint, register.own_dependences(), floor)
            yield from _from_leaves(f"{combination.name}: joint HEP", tree)


def _target(study: Study, network: Network) -> Recomputed:
    question = study.analyses.in_force(network)
    assumed, names = network.assuming(question.policy), network.names()
    instance, index, target = names.target(question.target or default_target(network))
    node, state = str(instance), names.states(instance)[index]
    ours = assumed.infer(question.findings, node, mode=question.mode).marginals[node][state]
    asked = (assumed, node, question.findings, question.mode)
    return _by_pgmpy(f"{network.name}: P({target})", ours, {state: 1.0}, *asked)


def _by_pgmpy(what: str, ours: float, weights: Mapping[str, float], *asked: Any) -> Recomputed:
    try:
        beliefs = recheck(*asked)
    except HraError as error:
        return Recomputed(what, ours, None, str(error))
    return Recomputed(what, ours, sum(p * weights.get(state, 0) for state, p in beliefs.items()))


def _from_leaves(what: str, tree: Derivation) -> Iterator[Recomputed]:
    """Its root; and where that agrees, any figure inside it that does not."""

    def again(name: str, node: Derivation, given: Sequence[str] = ()) -> Recomputed:
        return Recomputed(name, node.figure, float(reworked(node)), "", "its derivation", (*given,))

    inner = [node for _, node in tree.walk() if node.value is not None]
    root = again(what, tree, [node.label for node in inner if node.operands and not node.rule])
    yield root
    if root.agrees:
        figures = (again(f"{what}, {node.label}", node) for node in inner[1:] if node.rule)
        yield from (figure for figure in figures if not figure.agrees)
