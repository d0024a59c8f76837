"""What an analyst has put into an event, and does not reach its HEP or its distribution."""

from collections.abc import Iterable, Iterator

from hra.failures import final_figures
from hra.failures.dependence import QUESTIONS
from hra.failures.distribution import Distribution
from hra.failures.events import FailureEvent
from hra.failures.fields import spellings, to_fields
from hra.methods.protocol import Unused
from hra.methods.timeline import TIMES

_SIGMAS = ("required_sigma", "available_sigma")


def unused(
    event: FailureEvent, spread: Distribution, time_is_factor: bool, by_method: Iterable[Unused]
) -> tuple[Unused, ...]:
    """`by_method` is what the method of record says of its own worksheet."""
    filled = to_fields(event)
    candidates = (
        *_comparisons(event),
        *by_method,
        *_time(event, time_is_factor),
        *_dependence(event),
        *_spread(event, spread),
    )
    return tuple(
        Unused(candidate.what, fields, candidate.reason)
        for candidate in candidates
        if (fields := tuple(key for key in candidate.fields if key in filled))
    )


def _comparisons(event: FailureEvent) -> Iterator[Unused]:
    for name in event.methods:
        if name != event.method and (spelling := spellings().get(name)):
            reason = "it is not of record, and stands for comparison"
            yield Unused(f"The {spelling.title}", tuple(spelling.fields), reason)


def _time(event: FailureEvent, is_factor: bool) -> Iterator[Unused]:
    if (timeline := event.timeline) is None or timeline.margin < 0:
        return
    if is_factor:
        reason = "time counts as a factor of the method, so the chance of running out is not added"
        yield Unused("The timeline", (*TIMES, *_SIGMAS), reason)
    elif not timeline.has_spread:
        reason = "its times have no sigma, so they cannot run out while the margin is not negative"
        yield Unused("The timeline", tuple(TIMES), reason)


def _dependence(event: FailureEvent) -> Iterator[Unused]:
    link, value = event.dependence, event.cited
    if link and link.stated and link.answered and link.stated != link.answered:
        reason = f"they give {link.answered}, and the stated level {link.stated} takes their place"
        yield Unused("The four answers", QUESTIONS, reason)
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


def _spread(event: FailureEvent, spread: Distribution) -> Iterator[Unused]:
    if event.error_factor not in (None, 1) and spread.kind != "lognormal":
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
