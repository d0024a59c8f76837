"""`hra failures`: the register."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hra
from hra.base import Ask
from tui.cli import dependence
from tui.cli.commands import Group
from tui.cli.options import Author, Encoding, Json, LayoutOptions, Reason, Sheet, StudyPath
from tui.cli.output import note, say, show
from tui.paths import expanded

commands = Group("failures", "Failure events, their HEPs, and the exchange with a PSA.")
commands.include(dependence.commands)

Id = Annotated[str, Argument(metavar="ID", help="Of a failure event.")]


@commands.command(example="plant.hra PLANT.BEH PLANT.ESC")
def import_(
    path: StudyPath,
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="MAR-D (.BEH .BEI .BED .FAY .ESC), or a table."),
    ],
    rows: LayoutOptions,
    replace: Annotated[
        bool, Option("--replace", help="Let it overwrite what an event has.")
    ] = False,
    end_state: Annotated[str | None, Option(help="Whose cut sets, if a file has several.")] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Import worksheets, events, substitutions and cut sets."""
    from hra.blocks import Note, Paragraph

    with hra.open_study(path, author) as study:
        found = study.failures.import_files(
            *expanded(files),
            replace=replace,
            end_state=end_state,
            encoding=encoding,
            sheet=sheet,
            reason=reason,
            layout=rows.layout,
        )
    show([Paragraph(str(found)), *map(Note, found.notes)], as_json, lambda: vars(found))


@commands.command(example="plant.hra -o hra.xml")
def export(
    path: StudyPath,
    outputs: Annotated[
        list[Path],
        Ask(
            "Write to",
            ".xml (Open-PSA), .BEH, .BEI, .BED, .FAY, .xlsx or .csv.",
            flag="--output -o",
            output=True,
        ),
    ],
    project: Annotated[
        str | None, Option(help="The SAPHIRE project.", show_default="the study's name")
    ] = None,
) -> None:
    """Write the register for a PSA, or as a table."""
    with hra.open_study(path) as study:
        for output in outputs:
            note(*study.failures.export(output, project))
            say(f"Wrote {output}.")


@commands.command(example="plant.hra")
def list_(path: StudyPath, as_json: Json = False) -> None:
    """List the events with their HEPs of record."""
    from hra.blocks import Note
    from hra.failures import register_table

    with hra.open_study(path) as study, study.snapshot():
        events = study.failures.all()
        reviews = [study.failures.review_of(each.id) for each in events]
    notes = (Note(f"{e.id}: {text}") for e in events for text in (*e.problems.values(), *e.notes))
    show(
        [register_table(events, reviews), *notes],
        as_json,
        lambda: [e.to_dict() | {"review": r.status} for e, r in zip(events, reviews, strict=True)],
    )


def _sheet(study: "hra.Study", id_: str, as_json: bool) -> None:
    from hra.failures import event_blocks

    found, review = study.failures.get(id_), study.failures.review_of(id_)
    show(event_blocks(found, review), as_json, lambda: found.to_dict() | {"review": review.status})


@commands.command(example="plant.hra HFE-1")
def show_(path: StudyPath, id_: Id, as_json: Json = False) -> None:
    """Show one event's sheet."""
    with hra.open_study(path) as study:
        _sheet(study, id_, as_json)


@commands.command(example='plant.hra HFE-1 description="Fails to isolate" type=after')
def set_(
    path: StudyPath,
    id_: Id,
    fields: Annotated[
        list[str] | None, Argument(metavar="FIELD=TEXT...", help="An empty text clears the field.")
    ] = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Add an event, or change it. For example:

    \b
    hra failures set plant.hra HFE-1 description="Fails to isolate" type=after \\
        action_stress="high: two alarms a second" error_factor=5
    hra failures set plant.hra HFE-2 value=3e-3 source="THERP table 20-7"

    For all the fields, see: hra failures fields
    """
    from hra.failures import as_texts
    from hra.study import read_named

    given = as_texts({k.replace("-", "_"): text for k, text in read_named(fields or ()).items()})
    with hra.open_study(path, author) as study:
        _sheet(study, study.failures.set(id_, reason, **given).id, as_json)


@commands.command(example="")
def fields_(as_json: Json = False) -> None:
    """List an event's fields, and SPAR-H's levels."""
    from hra.failures import field_blocks, field_data

    show(field_blocks(), as_json, field_data)


@commands.command(example="plant.hra HFE-1")
def remove(
    path: StudyPath,
    id_: Id,
    part: Annotated[
        str | None, Argument(help="Only its spar_h, network, steps, value, timeline or dependence.")
    ] = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Remove an event, or one part of it."""
    with hra.open_study(path, author) as study:
        if part is not None:
            study.failures.clear(id_, part, reason)
        else:
            note(
                *(f"The combination {n} goes with it." for n in study.failures.remove(id_, reason))
            )
    say(f"Removed {f'the {part} of ' * bool(part)}{id_}.")


@commands.command(example="plant.hra HFE-1 SGI-XHE-ISOLATE")
def rename(path: StudyPath, id_: Id, new: str, author: Author = None, reason: Reason = "") -> None:
    """Give an event another id, such as its name in the PSA."""
    with hra.open_study(path, author) as study:
        note(*study.failures.rename(id_, new, reason))
    say(f"{id_} is now {new}.")


@commands.command(example="plant.hra HFE-1 --status approved")
def review(
    path: StudyPath,
    ids: Annotated[list[str], Argument(metavar="ID...")],
    status: Annotated[
        Literal["checked", "approved", "draft"], Option(help="draft takes a review back.")
    ] = "checked",
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Mark events as reviewed by the author. That holds until one of their inputs changes."""
    with hra.open_study(path, author) as study:
        study.failures.review(ids, status, reason)
    say(f"{', '.join(ids)}: {status}.")


@commands.command(example="plant.hra HFE-1")
def why(path: StudyPath, id_: Id, as_json: Json = False) -> None:
    """Follow an HEP down to its judgments and quotations."""
    with hra.open_study(path) as study:
        found = hra.why(study, id_)
    if as_json:
        show([], True, found.to_dict)
    else:
        say("\n".join("  " * depth + text for depth, text in found.lines()))


@commands.command(example="plant.hra --floor 1e-5")
def settings(
    path: StudyPath,
    floor: Annotated[float | None, Option(help="The lowest single HEP.")] = None,
    joint_floor: Annotated[float | None, Option(help="The lowest joint HEP.")] = None,
    samples: Annotated[int | None, Option(help="Draws for the mean of a network's HEP.")] = None,
    seed: Annotated[int | None, Option(help="Of those draws.")] = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Show or set the floors, and the draws."""
    from hra.blocks import Paragraph

    with hra.open_study(path, author) as study:
        given = {"floor": floor, "joint_floor": joint_floor, "samples": samples, "seed": seed}
        own = vars(study.failures.configure(reason, **given))
    show([Paragraph("; ".join(f"{key} {v:.15g}" for key, v in own.items()))], as_json, lambda: own)


@commands.command(example='plant.hra "Issue 1"')
def moved(
    path: StudyPath,
    name: Annotated[str, Argument(help="Of a frozen revision.")],
    as_json: Json = False,
) -> None:
    """List each HEP that has moved since a revision was frozen, and why."""
    from dataclasses import asdict

    from hra.study import signed_move_blocks

    with hra.open_study(path) as study:
        moves = study.freezes.moves(name)
    show(signed_move_blocks(name, moves), as_json, lambda: [asdict(each) for each in moves])
