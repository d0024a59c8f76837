"""`hra failures`: the register of failure events."""

from dataclasses import asdict
from typing import Annotated, Literal

import hra
import hra.analyses
import hra.base
import hra.blocks
import hra.failures
import hra.notebook
import hra.psa
import hra.study
from hra.base import Ask
from tui.cli import dependence, psa
from tui.cli.commands import Group
from tui.cli.options import Json, unused
from tui.cli.output import note, say, show

commands = Group(
    "failures",
    "Failure events, their HEPs, and the exchange with a PSA.",
    [dependence.commands, psa.commands],
)

_PARTS = (
    "Only its worksheet for this method, or its timeline, task_analysis, dependence or variant."
)
_REVIEWED = 'Of events, or combinations as "HFE-1 > HFE-2". * stands for any letters.'
_RECORDINGS = Ask(
    help="Only this one.", flag="--recording", metavar="NAME", empty="the undecided ones, or all"
)

Id = Annotated[str, Ask(help="Of a failure event.", metavar="ID")]


@commands.command(example="plant.hra")
def list_(study: "hra.Study", as_json: Json = False) -> None:
    """List the events with their HEPs of record."""
    with study.snapshot():
        events = study.failures.all()
        reviews = [study.failures.review_of(event.id) for event in events]
    notes = hra.failures.register_notes(events)
    show(
        [hra.failures.register_table(events, reviews), *map(hra.blocks.Note, notes)],
        as_json,
        lambda: [e.to_dict() | {"review": r.status} for e, r in zip(events, reviews, strict=True)],
    )


def _sheet(study: "hra.Study", id_: str, as_json: bool) -> None:
    event, review = study.failures.get(id_), study.failures.review_of(id_)
    blocks = study.notebook.sheet(event, review)
    show(blocks, as_json, lambda: event.to_dict() | {"review": review.status})


def _texts(fields: list[str] | None) -> dict[str, str]:
    typed = hra.study.read_named(fields or ())
    return hra.failures.as_texts({key.replace("-", "_"): text for key, text in typed.items()})


@commands.command(example="plant.hra HFE-1")
def show_(study: "hra.Study", id_: Id, as_json: Json = False) -> None:
    """Show one event's sheet."""
    _sheet(study, id_, as_json)


@commands.command(example='plant.hra HFE-1 description="Fails to isolate" type=after')
def set_(
    study: "hra.Study",
    id_: Id,
    fields: Annotated[
        list[str] | None,
        Ask(help="An empty text clears the field.", argument=True, metavar="FIELD=TEXT..."),
    ] = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Add an event, or change it. For example:

    \b
    hra failures set plant.hra HFE-1 description="Fails to isolate" type=after \\
        action_stress="high: two alarms a second" error_factor=5
    hra failures set plant.hra HFE-2 value=3e-3 source="THERP table 20-7"

    For all the fields, see: hra failures fields
    """
    _sheet(study, study.failures.set(id_, reason, **_texts(fields)).id, as_json)


@commands.command(calls=lambda: hra.psa.Failures.copy, example="plant.hra HFE-1 HFE-3")
def copy(result: "hra.Assessment", study: "hra.Study", as_json: Json = False) -> None:
    """Add an event that starts as another is, and goes its own way."""
    _sheet(study, result.id, as_json)


@commands.command(
    example='plant.hra HFE-1 HFE-1-FIRE action_stress="extreme: smoke" --reason "during a fire"'
)
def derive(
    study: "hra.Study",
    id_: Id,
    new: Annotated[str, Ask(help="The variant's id.")],
    fields: Annotated[
        list[str] | None, Ask(help="What differs.", argument=True, metavar="FIELD=TEXT...")
    ] = None,
    multiplier: Annotated[float, Ask(help="On the method's figure.")] = 1,
    reason: Annotated[str, Ask(help="Why it differs so.")] = "",
    as_json: Json = False,
) -> None:
    """Add a variant of an event, as for a fire or an earthquake. It follows it in all else."""
    variant = study.failures.derive(id_, new, reason, multiplier, **_texts(fields))
    _sheet(study, variant.id, as_json)


@commands.command(example='plant.hra HFE-1 --use --reason "Measured in the drill of this action"')
def recordings(
    study: "hra.Study",
    ids: Annotated[list[str], Ask(help="Of failure events.", argument=True, metavar="ID...")],
    use: Annotated[
        bool | None, Ask(help="Whether the HEP has them.", flag="--use/--leave-out")
    ] = None,
    names: Annotated[list[str] | None, _RECORDINGS] = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Say that an event uses the attached recordings, or leaves them out, and why."""
    if use is None:
        raise hra.HraError("Give --use or --leave-out, and a --reason.")
    moves = study.failures.moves_from_now()
    with study.action(
        f"{'Use' if use else 'Leave out'} recordings for {hra.base.listing(ids)}", reason
    ):
        for id_ in ids:
            study.failures.choose_recordings(id_, use, reason, names or ())
    moved = moves()
    events = [study.failures.get(id_) for id_ in ids]
    headlines = (hra.Paragraph(f"{e.id}: {hra.failures.headline(e)}") for e in events)
    show(
        [*headlines, *hra.failures.move_blocks(moved)],
        as_json,
        lambda: [e.to_dict() for e in events],
    )


@commands.command(example="")
def fields_(as_json: Json = False) -> None:
    """List an event's fields, those of each method, and SPAR-H's levels."""
    show(hra.failures.field_blocks(), as_json, hra.failures.field_data)


@commands.command(example="plant.hra HFE-1")
def remove(
    study: "hra.Study",
    id_: Id,
    part: Annotated[str | None, Ask(help=_PARTS, argument=True)] = None,
    reason: str = "",
) -> None:
    """Remove an event, or one part of it."""
    if part is None:
        note(*(f"The combination {n} goes with it." for n in study.failures.remove(id_, reason)))
        say(f"Removed {id_}.")
    else:
        study.failures.clear(id_, part, reason)
        say(f"Removed the {part} of {id_}.")


@commands.command(example="plant.hra HFE-1 SGI-XHE-ISOLATE")
def rename(
    study: "hra.Study", id_: Id, new: Annotated[str, Ask(help="Its new id.")], reason: str = ""
) -> None:
    """Give an event another id, such as its name in the PSA."""
    note(*study.failures.rename(id_, new, reason))
    say(f"{id_} is now {new}.")


@commands.command(example="plant.hra HFE-1 --status approved")
def review(
    study: "hra.Study",
    ids: Annotated[list[str], Ask(help=_REVIEWED, metavar="ID...")],
    status: Annotated[
        Literal["checked", "approved", "draft"], Ask(help="draft takes a review back.")
    ] = "checked",
    reason: str = "",
) -> None:
    """Mark events or combinations as reviewed by the author, until one of their inputs changes."""
    say(f"{', '.join(study.failures.review(ids, status, reason))}: {status}.")


@commands.command(
    calls=lambda: hra.psa.Failures.comment, example='plant.hra HFE-1 "Why is the stress high?"'
)
def comment(result: "hra.failures.Thread") -> None:
    """Put a review comment on an event. It cannot be approved until that is answered."""
    say(f"Comment {result.number} on {result.event} is open.")


@commands.command(
    calls=lambda: hra.psa.Failures.answer, example='plant.hra HFE-1 1 "Two alarms a second"'
)
def answer(result: "hra.failures.Thread") -> None:
    """Answer a review comment."""
    say(f"Comment {result.number} on {result.event} is answered.")


@commands.command(example="plant.hra")
def comments(study: "hra.Study", as_json: Json = False) -> None:
    """List the review comments on all events, with their answers."""
    threads = study.failures.threads()
    blocks = [*hra.failures.thread_blocks("Review comments", threads, with_events=True)]
    none = [hra.Paragraph("No event has a comment.")]
    show(blocks or none, as_json, lambda: [thread.to_dict() for thread in threads])


@commands.command(example="plant.hra")
def consistency(study: "hra.Study", as_json: Json = False) -> None:
    """Set all HEPs in order, and flag a harder task with a lower HEP."""
    rows = study.notebook.consistency()
    show(hra.notebook.consistency_blocks(rows), as_json, lambda: [row.to_dict() for row in rows])


@commands.command(example="plant.hra HFE-1 --depth 3")
def why(
    study: "hra.Study",
    id_: Annotated[str, Ask(help="Of a failure event, or total for the PSA's.", metavar="ID")],
    depth: Annotated[int | None, Ask(help="Levels to print.", least=1, empty="all")] = None,
    as_json: Json = False,
) -> None:
    """Follow an HEP, or the total, down to its answers, reports and recordings."""
    grounds = hra.why(study, id_)
    if as_json:
        show([], True, grounds.to_dict)
    else:
        shown = ((level, text) for level, text in grounds.lines() if not depth or level <= depth)
        say("\n".join("  " * level + text for level, text in shown))


@commands.command(example="plant.hra --floor 1e-5")
def settings(
    study: "hra.Study",
    given: "hra.failures.Settings | None" = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """Show or set the floors, and the draws. An option that is left out keeps its value."""
    typed = given.model_dump(exclude_unset=True) if given else {}
    values = vars(study.failures.configure(reason, **typed))
    text = "; ".join(f"{key} {value:.15g}" for key, value in values.items())
    show([hra.blocks.Paragraph(text)], as_json, lambda: values)


@commands.command(calls=lambda: hra.study.Freezes.moves, example='plant.hra "Issue 1"')
def moved(result: "list[hra.study.Move]", name: str, as_json: Json = False) -> None:
    """List each HEP that has moved since a revision was frozen, and why."""
    show(hra.study.signed_move_blocks(name, result), as_json, lambda: list(map(asdict, result)))


@commands.command(example="plant.hra --drop 2")
def analyses(
    study: "hra.Study",
    drop: Annotated[
        int | None, Ask(help="Take this one out of the report.", metavar="N", least=1)
    ] = None,
    reason: str = "",
    as_json: Json = False,
) -> None:
    """List the analyses of an HEP or the total that are recorded for the report."""
    requests = study.targets.requests()
    if drop is None:
        unused("without --drop", reason=reason)
    elif drop > len(requests):
        raise hra.HraError(f"There is no number {drop}. Leave --drop out to list them.")
    else:
        study.targets.drop(requests.pop(drop - 1), reason=reason)
    lines = [
        f"{number}. {each.plugin_problem or hra.analyses.command_for(each, study.path.name)}"
        for number, each in enumerate(requests, 1)
    ]
    blocks = map(hra.Paragraph, lines or ["None is recorded. Add one with --record."])
    show(blocks, as_json, lambda: [each.entry() for each in requests])
