"""`hra compare` and `hra experiment`: the analysis of simulator experiments."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import hra
from tui.cli.commands import Group, command
from tui.cli.options import (
    Author,
    Encoding,
    Json,
    LayoutOptions,
    NetworkName,
    Reason,
    StudyPath,
    read_model,
    unused,
)
from tui.cli.output import note, say, show
from tui.cli.recording import Time

commands = Group(
    "experiment", "Score questionnaires, join sheets, time runs, map gaze, check a model."
)

TablePath = Annotated[
    Path, Argument(metavar="TABLE", help="A table, or a workbook whose sheets are joined.")
]
Sheets = Annotated[
    str | None, Option("--sheet", metavar="A,B", help="Only these sheets.", show_default="all")
]
Person = Annotated[
    str | None, Option(metavar="COL", help="The participants.", show_default="by its heading")
]
Scenario = Annotated[
    str | None, Option(metavar="COL", help="The scenarios.", show_default="by its heading")
]
Columns = Annotated[str, Option(metavar="A,B", help="The measures.", show_default="all numbers")]
Baseline = Annotated[
    str | None, Option(help="Divide by this scenario, or by the columns that end in this word.")
]
Normalise = Annotated[bool, Option("--normalise", help="Scale from 0 to 1 within each scenario.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        help="Also write it: .pdf, .docx, .html, .xlsx, .csv, or its figure as .png or .svg.",
    ),
]
Record = Annotated[
    Path | None, Option(metavar="STUDY", help="Keep it in this study, for the report.")
]

Ids = Annotated[
    Literal["exact", "loose"] | None,
    Option(help="Whether P4 and p04 are two people or one.", show_default="one, or it asks"),
]
SkipColumns = Annotated[str, Option(metavar="A,B", help="Numbers that are no measures.")]


@dataclass(kw_only=True)
class Joining(LayoutOptions):
    """Its fields are the options that say who is who, and how a workbook's sheets are joined."""

    person: Person = None
    scenario: Scenario = None
    paired: Annotated[
        bool | None,
        Option(
            "--paired/--independent",
            help="Whether an id in two groups is one person.",
            show_default="it is",
        ),
    ] = None
    ids: Ids = None
    sheet: Sheets = None
    skip_sheet: Annotated[
        list[str] | None, Option(metavar="NAME", help="Leave out this sheet. Repeatable.")
    ] = None
    same_group: Annotated[
        list[str] | None,
        Option(metavar="OLD=NEW", help="One sheet's name for another's group. Repeatable."),
    ] = None
    groups_from: Annotated[
        str | None, Option(metavar="SHEET", help="Its groups stand where the sheets disagree.")
    ] = None
    repeats: Annotated[
        Literal["mean", "empty"] | None,
        Option(help="For a sheet's rows with one key and different values."),
    ] = None
    encoding: Encoding = None

    def design(self) -> dict[str, Any]:
        """As the fields of `hra.Design`."""
        from hra.experiments import same_groups

        named = ("person", "scenario", "paired", "ids", "groups_from", "repeats", "encoding")
        return {name: getattr(self, name) for name in (*named, "layout")} | {
            "sheets": self.sheet,
            "skip_sheets": self.skip_sheet or (),
            "same_group": same_groups(self.same_group or ()),
        }


@dataclass
class Presenting:
    """Its fields are the shared options. Calling it prints, writes and records the results."""

    output: Output = None
    record: Record = None
    author: Author = None
    as_json: Json = False

    def __call__(self, found: Any, title: str, *inputs: Path, keep_labels: bool = False) -> None:
        """`found` is one result, or a sequence of them. Only the terminal gets people's names."""
        from hra.experiments import anonymous, code_key, experiment_blocks
        from hra.report import write_blocks

        results = found if (many := isinstance(found, list | tuple)) else [found]
        blocks = [block for each in results for block in experiment_blocks(each)]
        if self.output or self.record:
            note(*code_key(results, keep_labels))
        if self.output:
            marking = "Draft" + " · simulated" * any(getattr(e, "simulated", 0) for e in results)
            cleared = [b for e in results for b in experiment_blocks(anonymous(e, keep_labels))]
            note(f"Wrote {write_blocks(self.output, title, cleared, inputs, marking)}.")
        if self.record:
            with (
                hra.open_study(self.record, self.author) as study,
                study.action(f"Record for the report: {title}"),
            ):
                names = [study.experiments.record(e, keep_labels=keep_labels) for e in results]
            note(f"Recorded as {'; '.join(names)}.")
        show(
            blocks, self.as_json, lambda: [e.to_dict() for e in found] if many else found.to_dict()
        )


def _names(text: str) -> tuple[str, ...]:
    from hra.base import split_names

    return tuple(split_names(text))


def _pair(text: str, example: str) -> tuple[float, float]:
    from hra.base import number_in

    if len(parts := text.replace("x", ",").replace("×", ",").split(",")) != 2:
        raise hra.HraError(f"{text} is not two numbers. Write them as {example}.")
    return number_in(parts[0]), number_in(parts[1])


@command(example="experiment.xlsx --group Group -o radar.png")
def compare(
    table: TablePath,
    group: Annotated[str, Option(metavar="COL", help="The column of groups.")],
    groups: Annotated[
        str, Option(metavar="A,B", help="Only these, in this order.", show_default="all")
    ] = "",
    columns: Columns = "",
    skip_columns: SkipColumns = "",
    unit: Annotated[
        str | None,
        Option(metavar="COL", help="What counts once: the crews, or the participants."),
    ] = None,
    baseline: Baseline = None,
    normalise: Normalise = False,
    keep_labels: Annotated[
        bool, Option("--keep-labels", help="The groups' labels are no people's names: keep them.")
    ] = False,
    *,
    joining: Joining,
    present: Presenting,
) -> None:
    """Compare groups on every measure: means, effect sizes, corrected tests and a radar plot."""
    found = hra.compare_groups(
        *(table, group),
        groups=_names(groups),
        columns=_names(columns),
        skip_columns=_names(skip_columns),
        unit=unit,
        baseline=baseline,
        normalise=normalise,
        **joining.design(),
    )
    present(found, "Groups compared", table, keep_labels=keep_labels)


@commands.command(example="questionnaires.xlsx -o scores.csv")
def score(
    table: TablePath,
    reverse_performance: Annotated[
        float | None,
        Option(
            metavar="SUM", help="Turn TLX's performance round. Give the sum of its scale's ends."
        ),
    ] = None,
    items: Annotated[
        str,
        Option(
            metavar="A,B",
            help="One questionnaire's columns, in its order.",
            show_default="by their headings",
        ),
    ] = "",
    tallies: Annotated[
        str, Option(metavar="A,B", help="TLX's six tallies, in the order of its items.")
    ] = "",
    person: Person = None,
    ids: Ids = None,
    sheet: Sheets = None,
    encoding: Encoding = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write each row's scores: .csv or .xlsx.")
    ] = None,
    record: Record = None,
    author: Author = None,
    as_json: Json = False,
    *,
    rows: LayoutOptions,
) -> None:
    """Score SART, NASA-TLX, SPAM and SAGAT from their raw items."""
    from hra.experiments import write_scores

    found = hra.score_questionnaires(
        *(table, reverse_performance, sheet, encoding),
        items=_names(items),
        tallies=_names(tallies),
        person=person,
        ids=ids,
        layout=rows.layout,
    )
    Presenting(None, record, author, as_json)(found, "Questionnaire scores")
    note(*([f"Wrote {write_scores(output, found, table)}."] if output else []))


@commands.command(example="experiment.xlsx --baseline baseline --normalise -o joined.csv")
def join(
    table: TablePath,
    output: Annotated[Path, Option("--output", "-o", help="A .csv or .xlsx file.")],
    columns: Columns = "",
    skip_columns: SkipColumns = "",
    group: Annotated[
        str | None, Option(metavar="COL", help="The groups.", show_default="group")
    ] = None,
    baseline: Baseline = None,
    normalise: Normalise = False,
    average: Annotated[bool, Option("--average", help="One row for each participant.")] = False,
    *,
    joining: Joining,
) -> None:
    """Join a workbook's sheets by participant and scenario, and normalise the measures."""
    design = hra.Design(
        group=group,
        columns=_names(columns),
        skip_columns=_names(skip_columns),
        baseline=baseline,
        normalise=normalise,
        **joining.design(),
    )
    found = hra.read_measures(table, design)
    found = found.by_person() if average else found
    say(
        f"Wrote {found.write(output, table)}: {len(found.values):,} rows of "
        f"{len(found.values.columns):,} measures."
    )
    note(*found.notes)


@commands.command(example="run.csv")
def times(
    log: Annotated[Path, Argument(help="A run's log, or a folder of them.")],
    expected: Annotated[
        str | None,
        Option(help="The control that should be used.", show_default="the log's, or any"),
    ] = None,
    controls: Annotated[
        str, Option(metavar="A,B", help="Only actions that name one of these are control actions.")
    ] = "",
    time: Time = None,
    encoding: Encoding = None,
    *,
    rows: LayoutOptions,
    present: Presenting,
) -> None:
    """Take reaction, response and recovery times, and plot the advice against what was done."""
    found = hra.run_times(
        log,
        expected,
        hra.Reading(encoding=encoding, time=time, layout=rows.layout),
        _names(controls),
    )
    present(found, "Times of a run", log)


@commands.command(example="export.tsv -o gaze.png")
def gaze(
    export: Annotated[Path, Argument(help="An eye tracker's export, or a folder of them.")],
    start: Annotated[str | None, Option(help="A marker, or seconds from the first sample.")] = None,
    end: Annotated[str | None, Option(help="Likewise.")] = None,
    size: Annotated[
        str | None, Option(metavar="WxH", help="Of the screen.", show_default="the export's")
    ] = None,
    time: Time = None,
    encoding: Encoding = None,
    *,
    rows: LayoutOptions,
    present: Presenting,
) -> None:
    """Draw a heat map of where the eyes rested."""
    found = hra.gaze_map(
        export,
        start,
        end,
        _pair(size, "1920x1080") if size else None,
        hra.Reading(encoding=encoding, time=time, layout=rows.layout),
    )
    present(found, "Gaze", export)


@commands.command(example="scores.csv --measured sagat --model plant.hra --target sa=kept")
def validate(
    table: TablePath,
    measured: Annotated[str, Option(metavar="COL", help="The measured awareness.")],
    predicted: Annotated[
        str | None, Option(metavar="COL", help="Predictions that the table has.")
    ] = None,
    model: Annotated[
        Path | None, Option(help="Or a network, which takes each row's findings.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="NODE=STATE", help="What the network predicts.")
    ] = None,
    margin: Annotated[float, Option(help="A mean difference that would not matter.")] = 0.05,
    scale: Annotated[
        str, Option(metavar="LOW,HIGH", help="The scores that stand for 0 and 1.")
    ] = "0,1",
    network: NetworkName = None,
    *,
    joining: Joining,
    present: Presenting,
) -> None:
    """Check predictions against measured awareness: differences, ANOVA and equivalence."""
    if bool(model) == bool(predicted):
        raise hra.HraError("Give either --predicted COL, or --model with --target.")
    if predicted:
        unused("with --predicted", target=target, network=network)
    by = read_model(model, network).assuming("saved") if model else predicted or ""
    found = hra.check_predictions(
        table, measured, by, target, margin, _pair(scale, "0,100"), **joining.design()
    )
    present(found, "Predictions against measurements", table)


@commands.command(example="plant.hra")
def show_(
    path: StudyPath, name: Annotated[str, Argument(help="One of them.")] = "", as_json: Json = False
) -> None:
    """List a study's recorded experiments and trials, or show one."""
    from hra.blocks import Table

    with hra.open_study(path) as study:
        if name:
            Presenting(as_json=as_json)(study.experiments.get(name), name)
        else:
            names = study.experiments.names()
            show(
                [Table("Recorded", ("Name",), [(each,) for each in names])], as_json, lambda: names
            )


@commands.command(example='plant.hra "Groups compared"')
def remove(path: StudyPath, name: str, author: Author = None, reason: Reason = "") -> None:
    """Take a recorded experiment or trial out of the report."""
    with hra.open_study(path, author) as study:
        notes = study.experiments.remove(name, reason)
    say(f"Removed {name}.")
    note(*notes)
