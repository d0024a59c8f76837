"""`hra sources`, `hra assumptions` and `hra activities`."""

import hra
import hra.base
import hra.failures
import hra.notebook
from tui.cli.commands import Group
from tui.cli.options import Json
from tui.cli.output import note, say, show

sources = Group("sources", "Interviews, walk-downs and observations in a simulator.")
assumptions = Group("assumptions", "The register of assumptions, and what tests each.")
activities = Group("activities", "Tests, maintenance and calibrations before an initiator.")


@sources.command("list", example="plant.hra")
def list_sources(study: "hra.Study", as_json: Json = False) -> None:
    """List the sources, and the events that quote each."""
    with study.snapshot():
        every, quoted_by = study.sources.all(), study.sources.quoted_by()

    def data() -> list[dict[str, object]]:
        return [
            {"id": id_, **notes.model_dump(exclude={"text"}), "events": quoted_by.get(id_, [])}
            for id_, notes in every.items()
        ]

    show(hra.notebook.sources_blocks(every, quoted_by), as_json, data)


@sources.command(
    "add",
    calls=lambda: hra.notebook.Sources.add,
    example='plant.hra INT-1 --kind interview --file notes.txt --people "Two operators"',
)
def add_source(result: "hra.failures.FieldNotes", id_: str) -> None:
    """Add the notes of one. It is never counted among the event reports."""
    say(f"Added the {result.kind} {id_}.")


@sources.command("show", calls=lambda: hra.notebook.Sources.get, example="plant.hra INT-1")
def show_source(result: "hra.failures.FieldNotes", id_: str, as_json: Json = False) -> None:
    """Print its text."""
    show(hra.notebook.source_blocks(id_, result), as_json, result.model_dump)


@sources.command(
    calls=lambda: hra.notebook.Sources.quote,
    example='plant.hra INT-1 HFE-1 "we drill it twice a year" --about training',
)
def quote(result: "hra.failures.Quotation") -> None:
    """Put its words on an event's sheet. They must stand in it."""
    say(f"Quoted {result}")


@sources.command("remove", calls=lambda: hra.notebook.Sources.remove, example="plant.hra INT-1")
def remove_source(id_: str) -> None:
    """Remove one that no event quotes."""
    say(f"Removed {id_}.")


def _show_assumptions(study: "hra.Study", as_json: bool, name: str | None = None) -> None:
    tested = study.assumptions.tested(name)
    show(hra.notebook.assumption_blocks(tested), as_json, lambda: [t.to_dict() for t in tested])


@assumptions.command("list", example="plant.hra")
def list_assumptions(study: "hra.Study", as_json: Json = False) -> None:
    """List them, each with what its variation does to the HEPs and the total."""
    _show_assumptions(study, as_json)


@assumptions.command(
    "set",
    calls=lambda: hra.notebook.Assumptions.set,
    example='plant.hra A1 --text "The room is quiet" --event HFE-1 --vary HFE-1=0.1',
)
def set_assumption(study: "hra.Study", name: str, as_json: Json = False) -> None:
    """Add an assumption, or change what is given of it."""
    _show_assumptions(study, as_json, name.strip())


@assumptions.command(
    "remove", calls=lambda: hra.notebook.Assumptions.remove, example="plant.hra A1"
)
def remove_assumption(name: str) -> None:
    """Remove an assumption. Its variation stays recorded."""
    say(f"Removed {name}.")


@activities.command(
    "import", calls=lambda: hra.notebook.Activities.import_file, example="plant.hra activities.csv"
)
def import_activities(result: list[str]) -> None:
    """Read a list of activities from a table."""
    say(result[0])
    note(*result[1:])


@activities.command("list", example="plant.hra")
def list_activities(study: "hra.Study", as_json: Json = False) -> None:
    """List the rules, and what has become of each activity."""
    with study.snapshot():
        screened, rules = study.activities.screened(), study.activities.rules()
    blocks = hra.notebook.activity_blocks(screened, rules)
    show(blocks, as_json, lambda: [each.to_dict() for each in screened])


@activities.command(
    calls=lambda: hra.notebook.Activities.set_rule,
    example='plant.hra R1 --when realigns=yes --reason "A demand realigns it"',
)
def screen(result: list[str], name: str) -> None:
    """Record a rule that screens activities out."""
    say(f"{name} screens out {len(result):,}: {hra.base.listing(result, 12) or 'none'}.")


@activities.command(calls=lambda: hra.notebook.Activities.drop_rule, example="plant.hra R1")
def drop_rule(name: str) -> None:
    """Take a screening rule away."""
    say(f"Dropped {name}.")


@activities.command(
    calls=lambda: hra.notebook.Activities.make_events,
    example='plant.hra --value 0.03 --source "Our screening value"',
)
def make_events(result: list[str]) -> None:
    """Make failure events of the activities that no rule screens out."""
    say(f"Added to the register: {', '.join(result)}.")


@activities.command("remove", calls=lambda: hra.notebook.Activities.remove, example="plant.hra T-1")
def remove_activities(result: list[str]) -> None:
    """Take activities off the list. Their events stay."""
    say(f"Removed {', '.join(result)}.")
