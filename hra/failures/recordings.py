"""What the recordings do to an HEP, and the HEP slice by slice."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from hra.analyses.results import MOST_ROWS, evenly_spaced
from hra.base.names import listing
from hra.base.results import Shown
from hra.blocks.document import Block, Lines, Paragraph, Table
from hra.blocks.wording import fixed, scientific
from hra.failures.assessment import Assessment
from hra.methods.inference import NetworkResult, ScenarioFigure

_MOST_CREWS_DRAWN = 6


@dataclass(frozen=True)
class HepMove(Shown):
    """None is no HEP."""

    event: str
    before: float | None
    after: float | None


def hep_moves(
    before: Mapping[str, float | None], after: Mapping[str, float | None]
) -> list[HepMove]:
    def has_moved(old: float | None, new: float | None) -> bool:
        return old != new and (old is None or new is None or not math.isclose(old, new))

    return [
        HepMove(id_, before.get(id_), hep)
        for id_, hep in after.items()
        if has_moved(before.get(id_), hep)
    ]


def _hep_text(hep: float | None) -> str:
    return "no HEP" if hep is None else scientific(hep)


def move_sentence(moves: Sequence[HepMove]) -> str:
    texts = (
        f"{move.event} from {_hep_text(move.before)} to {_hep_text(move.after)}" for move in moves
    )
    return f"Moved: {listing(texts, 4, 120)}." if moves else "No HEP moved."


def move_blocks(moves: Sequence[HepMove]) -> Iterator[Block]:
    if not moves:
        yield Paragraph(move_sentence(moves))
        return
    rows = [
        (
            move.event,
            *map(_hep_text, (move.before, move.after)),
            fixed(move.after / move.before, 2) if move.before and move.after else "",
        )
        for move in moves
    ]
    yield Table("The HEPs that moved", ("Event", "Before", "After", "Ratio"), rows)


def recording_blocks(assessment: Assessment) -> Iterator[Block]:
    if (answer := assessment.network) is None or len(answer.every_figure) < 2:
        return
    rows = []
    for recording in answer.every_figure[0].scenario.counted:
        choice = answer.use.recordings.get(recording.name)
        role = f"{'used' if choice.use else 'left out'}: {choice.reason}" if choice else "not said"
        about = " ".join([f"{recording.provenance}.", *recording.notes])
        rows.append((str(recording), recording.node, recording.crew, role, about))
    header = ("Recording", "On", "Crew", "Use", "Provenance")
    yield Table(f"{assessment.id}: the recordings", header, rows, labels=5)
    figures = []
    for figure in answer.every_figure:
        role = "of record" if figure is answer.of_record else "for comparison"
        figures.append((_title(figure), role, scientific(assessment.hep_under(figure))))
        for name in figure.crews if len(figure.crews) > 1 else ():
            how = "at the stated inputs" if figure.band else ""
            figures.append((f"– {name}", how, scientific(assessment.hep_under(figure, name))))
    yield Table(f"{assessment.id}: with and without them", ("Recordings", "", "HEP"), figures, 2)


def _title(figure: ScenarioFigure) -> str:
    names = ", ".join(recording.name for recording in figure.scenario.counted) or "none"
    return f"{names}: the mean of {len(figure.crews)} crews" if len(figure.crews) > 1 else names


def slice_blocks(assessment: Assessment) -> Iterator[Block]:
    """What acting earlier or later would cost."""
    answer, heps = assessment.answers.get("network"), assessment.by_slice
    if answer is None or len(heps) < 2 or answer.use.slice is None or not answer.minutes:
        return
    due, minutes, timeline = answer.use.slice, answer.minutes, assessment.event.timeline
    caption = f"{assessment.id}: the HEP if the action were due at another slice"
    yield Lines(caption, "Slice", "HEP", {"of record": heps, **_other_curves(assessment, answer)})
    rows = []
    for number in sorted({*evenly_spaced(len(heps), MOST_ROWS), due}):
        remark = "due" if number == due else ""
        if timeline and number * minutes > timeline.window.minutes:
            remark = f"{remark} after its window has closed".strip()
        span = f"{number * minutes:g} to {(number + 1) * minutes:g}"
        ratio = fixed(heps[number] / heps[due], 2) if heps[due] else ""
        rows.append((str(number), span, remark, scientific(heps[number]), ratio))
    yield Table(caption, ("Slice", "Minutes", "", "HEP", "Ratio to due"), rows, labels=3)
    if answer.band:
        yield Paragraph(
            "The figures by slice are at the network's stated inputs, and are no means."
        )
    if timeline:
        yield Paragraph("The timeline stays as it is at every slice.")


def _other_curves(assessment: Assessment, answer: NetworkResult) -> dict[str, list[float]]:
    curves = {}
    for figure in answer.every_figure:
        if figure is not answer.of_record:
            count = len(figure.scenario.counted)
            curves[f"with {count} recording(s)" if count else "without recordings"] = (
                figure.by_slice
            )
        elif 1 < len(figure.crews) <= _MOST_CREWS_DRAWN:
            curves |= {name: crew.by_slice for name, crew in figure.crews.items()}
    return {name: [*assessment.hep_by_slice(curve)] for name, curve in curves.items()}
