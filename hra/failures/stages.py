"""From a method's figure to the HEP: time, the floor, its own dependence, and its parent."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from hra.base.errors import HraError
from hra.failures import final_figures
from hra.failures.events import FailureEvent
from hra.failures.task_analysis import time_fault
from hra.methods.cited import CitedValue
from hra.methods.derivation import Basis, Derivation, capped, with_level
from hra.methods.elementwise import least
from hra.methods.timeline import Timeline


def staged(
    figure: Derivation,
    event: FailureEvent,
    sheet: object,
    time_is_factor: bool,
    floor: float,
    as_copy: Derivation | None = None,
) -> Derivation:
    """Each stage holds the one before it. `figure` is what a method made of that worksheet, and
    `as_copy` the least that its parent leaves a dependent copy."""
    hep = replace(capped(figure), stage="method")
    cited = sheet if isinstance(sheet, CitedValue) else None
    is_final = False
    if cited and cited.final:
        held = final_figures.held(event, cited)
        is_final = held == final_figures.stated(event) or final_figures.is_stuck(event, cited)
        if not is_final and (alone := held.taken_from(hep)).value != hep.value:
            hep = alone
    if (variant := event.variant) and variant.multiplier != 1:
        basis = Basis(reason=variant.reason, field="variant_reason")
        shown = f"× {variant.multiplier:g}"
        parts = [hep, Derivation("Multiplier", variant.multiplier, basis=basis, shown=shown)]
        label = f"As a variant of {variant.parent}, {shown}"
        hep = Derivation(label, rule="scaled", parts=parts, stage="variant")
    if fault := time_fault(event.timeline, event.task_analysis):
        raise HraError(fault)
    if event.timeline:
        hep = _with_time(hep, event.timeline, is_held=is_final or time_is_factor)
    if event.feasible is False:
        cannot = Derivation("It cannot be done", 1.0, basis=Basis(event.feasibility))
        hep = Derivation(
            "It is not feasible", None, "greatest", parts=[hep, cannot], stage="infeasible"
        )
    if hep.figure < floor:
        if cited and cited.hep == hep.value == 0 and event.psa and event.psa.probability == 0:
            label = "Switched off in the PSA, so no floor applies"
            hep = Derivation(label, rule="sum", parts=[hep], stage="switched off")
        else:
            parts = [hep, Derivation("The floor", floor)]
            hep = Derivation("Raised to the floor", rule="greatest", parts=parts, stage="floor")
    if (link := event.dependence) and not is_final:
        if link.level:
            dependent = with_level(f"With {link.level} dependence", hep, link.level)
            hep = replace(dependent, parts=[hep, link.grounds()], stage="dependence")
        elif not (cited and cited.final):
            raise HraError("Give its dependence a level, or answer the four questions.")
    if as_copy and as_copy.figure > hep.figure and not math.isclose(as_copy.figure, hep.figure):
        label = "Raised with its parent, as a dependent copy"
        hep = Derivation(label, rule="greatest", parts=[hep, as_copy], stage="copy")
    return hep


def stages_of(
    event: FailureEvent,
    sheet: object,
    time_is_factor: bool,
    floor: float,
    as_copy: Derivation | None,
) -> Callable[[Any], Any]:
    """As `staged`, for an array of a network's figures.

    A figure of 0 passes through every stage that any other can, so its stages serve for all.
    """
    lowest = staged(Derivation("The figure", 0.0), event, sheet, time_is_factor, floor, as_copy)

    def through(stage: Derivation, figures: Any) -> Any:
        if stage.stage == "method":
            return least(figures, 1.0)
        before, *others = stage.operands
        return stage.applied([through(before, figures), *(other.figure for other in others)])

    return partial(through, lowest)


def _with_time(hep: Derivation, timeline: Timeline, is_held: bool) -> Derivation:
    """Time counts once, but a negative margin makes failure certain whatever else holds it."""
    late = timeline.derivation()
    if timeline.margin < 0:
        at_medians = replace(late, value=None, parts=late.parts[:2])
        label = f"The time is {-timeline.margin:g} minutes short"
        return Derivation(label, rule="greatest", parts=[hep, at_medians], stage="time")
    if is_held:
        return hep
    label = f"Or out of time, with probability {late.value:.4g}"
    return Derivation(label, rule="union", parts=[hep, late], stage="time")
