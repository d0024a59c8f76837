"""The fields of an event that reach neither its HEP of record nor its distribution."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hra.failures import final_figures
from hra.failures.dependence import CIRCUMSTANCES, QUESTIONS
from hra.failures.distribution import Distribution
from hra.failures.events import FailureEvent
from hra.failures.fields import spelling_of, spellings, to_fields
from hra.failures.quantifying import Quantified
from hra.failures.task_analysis import minutes_of
from hra.methods.protocol import Unused
from hra.methods.registry import is_own
from hra.methods.timeline import TIMES

_SIGMAS = ("required_sigma", "available_sigma")
_CONDITIONS = ("network", "scenario", "evidence", "recordings")


def unused_of(
    event: FailureEvent, methods: Quantified, asks_network: bool, spread: Distribution
) -> tuple[Unused, ...]:
    contexts, filled = [methods.contexts[name] for name in methods.in_use], to_fields(event)
    candidates = (
        *_unused_methods(event, methods.in_use, asks_network),
        *(unused for context in contexts for unused in context.unused),
        *_unused_steps(event),
        *_unused_time(event, contexts[0].time_is_factor),
        *_unused_dependence(event),
        *_unused_spread(event, spread),
    )
    narrowed = (replace(c, fields=tuple(filter(filled.get, c.fields))) for c in candidates)
    return tuple(candidate for candidate in narrowed if candidate.fields)


def _unused_methods(
    event: FailureEvent, in_use: Sequence[str], asks_network: bool
) -> Iterator[Unused]:
    for name in event.methods:
        if name not in in_use and (name in spellings() or is_own(name)):
            spelling, reason = spelling_of(name), "it is not of record, and stands for comparison"
            fields = (key for key in spelling.fields if not (asks_network and key in _CONDITIONS))
            yield Unused(f"The {spelling.title}", tuple(fields), reason)
    if event.network and not (event.network.node or asks_network):
        yield Unused("The network", _CONDITIONS, "no factor of its HEP of record follows a node")


def _unused_steps(event: FailureEvent) -> Iterator[Unused]:
    timeline, minutes = event.timeline, sum(minutes_of(event.task_analysis).values())
    if minutes and timeline is None:
        reason = f"they come to {minutes:g}, and count once the timeline has its window and delay"
        yield Unused("The minutes of the steps", ("task_analysis",), reason)
    elif minutes and timeline and not timeline.from_steps:
        reason = f"they come to {minutes:g}, and the timeline states {timeline.required:g} itself"
        yield Unused("The minutes of the steps", ("task_analysis",), reason)


def _unused_time(event: FailureEvent, is_factor: bool) -> Iterator[Unused]:
    if (timeline := event.timeline) is None or timeline.margin < 0:
        return
    if is_factor:
        reason = "time counts as a factor of the method, so the chance of running out is not added"
        yield Unused("The timeline", (*TIMES, *_SIGMAS), reason)
    elif not timeline.has_spread:
        reason = "its times have no sigma, so they cannot run out while the margin is not negative"
        yield Unused("The timeline", tuple(TIMES), reason)


def _unused_dependence(event: FailureEvent) -> Iterator[Unused]:
    link, value = event.dependence, event.cited
    if link and link.stated and link.answered and link.stated != link.answered:
        reason = f"they give {link.answered}, and the stated level {link.stated} takes their place"
        yield Unused("The four answers", QUESTIONS, reason)
    if link:
        reason = "they are a record for the reviewer, and set no level"
        yield Unused("The circumstances", tuple(CIRCUMSTANCES), reason)
    if value and value.final:
        inside, now = final_figures.held(event, value), final_figures.stated(event)
        reason = "what the cited value holds in its place cannot be taken out of it"
        if final_figures.is_stuck(event, value) and inside.level != now.level:
            yield Unused("The dependence", ("dependence", *QUESTIONS, "position"), reason)
        if final_figures.is_stuck(event, value) and inside.late != now.late:
            yield Unused("The timeline", (*TIMES, *_SIGMAS, "time_counts"), reason)
        if event.level is None:
            reason = "the cited value holds a dependence whose level is not known"
            yield Unused("The position", ("position",), reason)


def _unused_spread(event: FailureEvent, spread: Distribution) -> Iterator[Unused]:
    if event.error_factor not in (None, 1) and spread.kind != "lognormal" and not spread.alpha:
        reason = "the beta stands in, as over 1% of that lognormal would lie above 1"
        if spread.kind == "point":
            reason = f"an HEP of {spread.mean:g} has no spread"
        yield Unused("The error factor", ("error_factor",), reason)
    # A lognormal goes on as the error factor, and the others are what we would take anyway.
    if (psa := event.psa) and psa.uncertainty not in ("", "L", "O") and not spread.is_the_psas:
        reason = "the HEP or the error factor is no longer the PSA's"
        if spread.psa:
            reason = "it cannot be worked out here, though a .BEI file gives it back unchanged"
        what = f"The PSA's distribution of type {psa.uncertainty}"
        yield Unused(what, ("psa_line",), reason)
