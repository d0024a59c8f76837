"""The elements of an HRA that a reviewer looks for, and how far the study meets each."""

from collections.abc import Callable, Sequence

from hra.blocks.document import Table, places
from hra.blocks.wording import counted
from hra.failures.assessment import Assessment
from hra.report.failure_chapters import FailureChapters
from hra.study.checks import Check

MET, PARTLY, NOT_MET = "met", "partly met", "not met"
_EVENTS, _SHEETS, _PSA = "Failure events", "details Failure events", "Dependence and the PSA"

# Its standing, the grounds for that, and the anchors of where it is shown.
Verdict = tuple[str, str, tuple[str, ...]]


def elements_table(register: FailureChapters, check: Check) -> Table:
    """It tells whether each step is on record, and not whether it was done well."""
    judges: dict[str, Callable[[FailureChapters], Verdict]] = {
        "Identify": _identified,
        "Screen": _screened,
        "Define": _defined,
        "Quantify": _quantified,
        "Dependence": _dependent,
        "Recovery": _recovered,
        "Uncertainty": _uncertain,
        "Documentation": lambda register: _documented(register, check),
    }
    rows = []
    for element, judge in judges.items():
        standing, grounds, anchors = (
            judge(register) if register.events else (NOT_MET, "There are no failure events.", ())
        )
        rows.append((element, standing, grounds, places(*anchors)))
    header = ("Element", "Standing", "What the study holds", "Where")
    return Table("The elements of an HRA, as far as they are on record", header, rows, labels=4)


def _of_all(events: Sequence[Assessment], meets: Callable[[Assessment], object]) -> tuple[str, str]:
    count = sum(bool(meets(event)) for event in events)
    standing = MET if count == len(events) else PARTLY if count else NOT_MET
    return standing, f"{count:,} of {counted(len(events), 'event')}"


def _identified(register: FailureChapters) -> Verdict:
    psa, text = register.study.psa, f"The register has {counted(len(register.events), 'event')}."
    if not psa.has_cut_sets:
        return PARTLY, f"{text} No cut sets show whether it is complete.", (_EVENTS,)
    if waiting := len(psa.candidates()):
        count = counted(waiting, "basic event")
        return PARTLY, f"{text} {count} of the PSA may be human, and undecided.", (_EVENTS, _PSA)
    return MET, f"{text} No other basic event of the PSA looks human.", (_EVENTS, _PSA)


def _screened(register: FailureChapters) -> Verdict:
    activities = register.study.activities.screened()
    rough = sum(event.event.screening_value for event in register.events)
    values = f" {counted(rough, 'event has', 'events have')} a screening value." if rough else ""
    if not activities:
        text = f"No list of tests, maintenance and calibrations is screened.{values}"
        return PARTLY if rough else NOT_MET, text, (_EVENTS,) if rough else ()
    kept = sum(activity.state == "kept" for activity in activities)
    count = f"{len(activities) - kept:,} of {counted(len(activities), 'activity', 'activities')}"
    return PARTLY if kept else MET, f"{count}: screened out or modelled.{values}", ("activities",)


def _defined(register: FailureChapters) -> Verdict:
    def is_defined(assessment: Assessment) -> bool:
        event = assessment.event
        after = event.cues and event.procedures and event.success_criteria and event.timeline
        return bool(event.description and event.type and (event.type != "after" or after))

    standing, count = _of_all(register.events, is_defined)
    if standing == NOT_MET and any(event.event.description for event in register.events):
        standing = PARTLY
    text = (
        f"{count}: a description and a type, and after an initiator also cues, procedures, "
        "success criteria and a timeline."
    )
    return standing, text, (_SHEETS,)


def _quantified(register: FailureChapters) -> Verdict:
    standing, count = _of_all(register.events, lambda event: event.of_record)
    return standing, f"{count}: an HEP of record, with its derivation.", (_EVENTS, _SHEETS)


def _dependent(register: FailureChapters) -> Verdict:
    assessed = counted(
        len(register.study.failures.combinations()), "combination is", "combinations are"
    )
    if (risk := register.key.risk) is None:
        text = f"{assessed} assessed. No total shows which errors occur together."
        return PARTLY if register.has_dependence else NOT_MET, text, (_PSA,)
    waiting = sum(together.is_open for together in risk.combinations)
    if not waiting:
        return MET, f"{assessed} assessed, and none in the cut sets is open.", (_PSA,)
    screened = sum(together.state == "screened" for together in risk.combinations)
    text = f"{assessed} assessed, {screened:,} only screened, and {waiting - screened:,} open."
    is_begun = screened or register.has_dependence
    return PARTLY if is_begun else NOT_MET, text, (_PSA,)


def _recovered(register: FailureChapters) -> Verdict:
    def has_recovery(value: object) -> bool:
        if isinstance(value, dict):
            stated = (value.get(key) for key in ("recoveries", "recovery", "checks"))
            is_stated = any(entry not in (None, "", 1, (), []) for entry in stated)
            return is_stated or any(map(has_recovery, value.values()))
        return isinstance(value, list | tuple) and any(map(has_recovery, value))

    standing, count = _of_all(register.events, lambda event: has_recovery(event.event.model_dump()))
    text = f"{count}: a recovery or a check in a worksheet or the task analysis."
    return standing, text, (_SHEETS,) if standing != NOT_MET else ()


def _uncertain(register: FailureChapters) -> Verdict:
    standing, count = _of_all(
        register.events, lambda e: e.of_record and not e.distribution.is_default
    )
    variations = counted(len(register.study.psa.variations()), "variation is", "variations are")
    others = "" if standing == MET else " The others have a default."
    text = f"{count}: a spread of its own.{others} {variations} recorded."
    return standing, text, (_EVENTS, _PSA)


def _documented(register: FailureChapters, check: Check) -> Verdict:
    reviewed = sum(review.status != "draft" for review in register.reviews)
    gaps = sum(f.kind in ("missing reason", "second-hand", "open comment") for f in check.findings)
    is_whole = reviewed == len(register.events) and not gaps
    text = (
        f"{reviewed:,} of {counted(len(register.events), 'event')}: reviewed. "
        f"{counted(gaps, 'point is', 'points are')} open on reasons, sources and comments."
    )
    return MET if is_whole else PARTLY, text, (_SHEETS, "Verification", "Audit trail")
