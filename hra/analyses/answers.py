"""The blocks of any request's answer."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from hra.analyses import joint_blocks as joint
from hra.analyses import policy_blocks as decisions
from hra.analyses import result_blocks as results
from hra.analyses import variation_blocks as variation
from hra.analyses.requests import Answer
from hra.analyses.results import Sensitivity
from hra.blocks.document import Block


def _sensitivity_blocks(result: Sensitivity, most: int = results.MOST_RANKED) -> Iterator[Block]:
    yield from results.tornado_blocks(result, most)
    yield results.information_table(result, most)
    yield from results.parameter_blocks(result, most)


# By the name of the answer's class, so that none has to be loaded before it is needed.
_RANKED: dict[str, Callable[..., Iterable[Block]]] = {
    "Diagnosis": results.diagnosis_blocks,
    "Sensitivity": _sensitivity_blocks,
    "InputSensitivity": variation.input_blocks,
    "Improvements": variation.improvement_blocks,
    "GlobalSensitivity": variation.global_blocks,
    "Joint": joint.joint_blocks,
    "Decision": decisions.decision_blocks,
    "InformationValues": decisions.information_blocks,
}
_WHOLE: dict[str, Callable[[Any], Iterable[Block]]] = {
    "Beliefs": results.belief_blocks,
    "Sweep": variation.sweep_blocks,
    "Uncertainty": variation.uncertainty_blocks,
    "ScenarioComparison": variation.comparison_blocks,
    "Explanation": joint.explanation_blocks,
}


def answer_blocks(answer: Answer, most: int | None = None) -> Iterable[Block]:
    """`most` is the number of rows in a ranking."""
    name = type(answer).__name__
    if name in _WHOLE:
        return _WHOLE[name](answer)
    return _RANKED[name](answer, most) if most else _RANKED[name](answer)
