"""What an editor needs of the register: a part as an outline, and the HEP that it would give."""

from functools import partial
from typing import Any

from pydantic import TypeAdapter

from hra.base.errors import INPUT_ERRORS
from hra.failures import editing
from hra.failures.assessment import Assessment
from hra.failures.blocks import headline
from hra.failures.events import SHARED_PARTS, FailureEvent
from hra.failures.fields import spelling_of
from hra.failures.outline import Outline
from hra.failures.quantifying import methods_under
from hra.failures.register import Register
from hra.failures.task_analysis import minutes_of
from hra.methods.factors import Path
from hra.methods.registry import require_method

_ITEMS = {"steps": "Step", "task_analysis": "Step", "quotations": "Quotation"}


def outline_of(register: Register, id_: str, part: str, sources: dict[str, str]) -> Outline:
    """`sources` are those that can be quoted, each with its title."""
    spelling, sheet, lookup = spelling_of(part), register.event(id_).part(part), register.lookup()

    def of_shared_part(path: Path, document: Any) -> dict[str, str]:
        return sources if part == "quotations" and path[-1:] == ("source",) else {}

    dump = partial(TypeAdapter(spelling.model).dump_python, mode="json", exclude_defaults=True)
    label = _ITEMS.get(part) or spelling.title.removesuffix(" worksheet")
    is_shared = part in SHARED_PARTS
    offers = of_shared_part if is_shared else partial(require_method(part).offers, study=lookup)
    return Outline(spelling.model, label, dump(sheet) if sheet else None, offers)


def by_method(register: Register, event: FailureEvent, method: str | None) -> Assessment:
    """As if that were of record. The methods that it does not rest on are not worked out."""
    under = methods_under(event, method)
    others: dict[str, object] = {name: None for name in event.methods if name not in under}
    if "network" in others and event.network:
        others["network"] = event.network.conditions
    return register.assess(event.with_parts(others, method=method))


def cautions(assessment: Assessment) -> list[str]:
    """Its notes and departures, but for the list of changes, which an editor has in view."""
    notes = [note for note in assessment.notes if not note.startswith("Changed since its import")]
    # Some departures say a note again in fewer words, and begin as it does.
    openings = [note.split()[:3] for note in notes]
    return [*notes, *(d for d in assessment.departures if d.split()[:3] not in openings)]


def outcome_of(register: Register, id_: str, part: str, document: object) -> str:
    """What the event would come to with that part, or what the part still needs."""
    try:
        event = register.with_part(id_, part, document)
        method = part if part in event.methods else event.method
        assessment = by_method(register, event, method)
    except INPUT_ERRORS as error:
        return f"Not yet whole: {str(error).removeprefix(f'{id_}: ')}"
    has_hep = method and part != "quotations"
    lines = [headline(assessment)] if has_hep else []
    if part == "task_analysis":
        minutes = minutes_of(event.task_analysis)
        lines.insert(0, f"{minutes['decide']:g} minutes to decide and {minutes['act']:g} to act.")
        lines[1:1] = [str(event.timeline)] if event.timeline else []
    # What an import left without its reason may stay so.
    known = register.get(id_).missing() if assessment.missing() else ()
    if missing := [field for field in assessment.missing() if field not in known]:
        lines.append(editing.missing_text("It", missing[:3]))
    return " ".join([*lines, *(cautions(assessment) if has_hep else ())])
