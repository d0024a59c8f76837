"""What a reviewer would list of table values, sources, assumptions, activities and reviews."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from hra.base.errors import INPUT_ERRORS
from hra.base.names import listing
from hra.failures.assessment import Assessment
from hra.notebook.notebook import screening_flag
from hra.study.authorship import is_own_work
from hra.study.study import Study

# Its kind, where it is, and its text.
Finding = tuple[str, str, str]


def notebook_findings(study: Study, events: Sequence[Assessment]) -> Iterator[Finding]:
    for use in study.methods.values():
        if not use.used.is_checked and use.events:
            tabled = use.used.tabled
            text = f"{tabled.value:g} in {listing(use.events, 4)} is from {tabled.table}."
            advice = "Look it up, and record that with hra methods verify."
            yield "second-hand", tabled.key, " ".join(filter(None, [text, tabled.doubt, advice]))
    for event in events:
        yield from (
            ("needs input", event.id, text) for text in study.failures.misquoted(event.event)
        )
    for tested in study.assumptions.tested():
        if tested.gaps:
            yield "needs input", f"assumption {tested.name}", " ".join(tested.gaps)
    if kept := [each.id for each in study.activities.screened() if each.state == "kept"]:
        yield "needs input", "activities", f"Neither screened out nor modelled: {', '.join(kept)}."
    yield from (("out of date", *fault) for fault in study.activities.out_of_step())
    yield from _screening_values(study, events)
    yield from _reviews(study, events)


def _screening_values(study: Study, events: Sequence[Assessment]) -> Iterator[Finding]:
    if not ((rough := [e for e in events if e.event.screening_value]) and study.psa.has_cut_sets):
        return
    # Why there is no total is among the findings already.
    with suppress(*INPUT_ERRORS):
        ranked = {each.event: each for each in study.psa.importances() if each.cut_sets}
        for event in rough:
            if flag := screening_flag(event, ranked.get(event.id)):
                yield "needs input", event.id, flag
        if absent := ", ".join(event.id for event in rough if event.id not in ranked):
            text = f"In no cut set, so not in the total, and of unknown importance: {absent}."
            yield "needs input", "screening values", text


def _reviews(study: Study, events: Sequence[Assessment]) -> Iterator[Finding]:
    for thread in study.failures.threads():
        if thread.is_open:
            yield "open comment", thread.event, str(thread)
    standings = {event.id: study.failures.review_of(event.id, event.event) for event in events}
    reviews = {id_: s.last for id_, s in standings.items() if s.last and s.status != "draft"}
    authors, own_work = study.authors() if reviews else {}, dict[tuple[str, str], list[str]]()
    for id_, review in reviews.items():
        signed = {"checked": review.checker.by} if review.checker else {}
        for role, name in (signed | {review.status: review.by}).items():
            if is_own_work(name, authors.get(id_, ())):
                own_work.setdefault((name, role), []).append(id_)
    for (name, role), ids in own_work.items():
        yield "not reviewed", ", ".join(ids), f"{name} {role} their own work."
