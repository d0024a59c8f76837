"""`hra compare` and `hra experiment`: the analysis of simulator experiments."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import hra.blocks
import hra.experiments
import hra.report
from hra.base import Ask
from hra.experiments import NOT_FOR_A_CHECK, KeepLabels, TablePath
from tui.cli.commands import Group, command
from tui.cli.options import Json, read_model, unused
from tui.cli.output import note, say, show

commands = Group(
    "experiment", "Score questionnaires, join sheets, time runs, map gaze, check a model."
)

_OUTPUT_HELP = "Also write it: .pdf, .docx, .html, .xlsx, .csv, or its figure as .png or .svg."
Record = Annotated[Path | None, Ask(help="Keep it in this study, for the report.", metavar="STUDY")]


@dataclass
class Presenting:
    """Its fields are the shared options. Calling it prints, writes and records the results."""

    output: Annotated[Path | None, Ask(help=_OUTPUT_HELP)] = None
    record: Record = None
    author: str | None = None
    as_json: Json = False

    def __call__(self, result: Any, title: str, *inputs: Any, keep_labels: bool = False) -> None:
        """`result` is one, or a list of them. Only the terminal gets people's names."""
        from hra.experiments import anonymous, code_key, experiment_blocks

        results = result if (many := isinstance(result, list)) else [result]
        blocks = [block for one in results for block in experiment_blocks(one)]
        if self.output or self.record:
            note(*code_key(results, keep_labels))
        if self.output:
            is_simulated = any(getattr(one, "simulated", False) for one in results)
            marking = "Draft · simulated" if is_simulated else "Draft"
            cleared = [b for r in results for b in experiment_blocks(anonymous(r, keep_labels))]
            note(f"Wrote {hra.report.write_blocks(self.output, title, cleared, inputs, marking)}.")
        if self.record:
            with hra.open_study(self.record, self.author) as study:
                names = study.experiments.record_all(title, results, keep_labels)
            note(f"Recorded as {'; '.join(names)}.")
        as_data = (lambda: [one.to_dict() for one in results]) if many else result.to_dict
        show(blocks, self.as_json, as_data)


@command(example="experiment.xlsx --group Group -o radar.png")
def compare(
    table: TablePath,
    design: "hra.experiments.GroupedDesign",
    present: Presenting,
    keep_labels: KeepLabels = False,
) -> None:
    """Compare groups on every measure: means, effect sizes, corrected tests and a radar plot."""
    comparison = hra.compare_groups(table, **vars(design))
    present(comparison, "Groups compared", table, keep_labels=keep_labels)


@commands.command(
    calls=lambda: hra.score_questionnaires, example="questionnaires.xlsx -o scores.csv"
)
def score(
    result: "list[hra.Scores]",
    table: Path,
    output: Annotated[Path | None, Ask(help="Write each row's scores: .csv or .xlsx.")] = None,
    record: Record = None,
    author: str | None = None,
    as_json: Json = False,
) -> None:
    """Score SART, NASA-TLX, SPAM and SAGAT from their raw items."""
    Presenting(None, record, author, as_json)(result, "Questionnaire scores")
    if output:
        note(f"Wrote {hra.experiments.write_scores(output, result, table)}.")


@commands.command(
    calls=lambda: hra.experiments.write_joined,
    without=["groups", "unit"],
    example="experiment.xlsx --baseline baseline --normalise -o joined.csv",
)
def join(result: list[str]) -> None:
    """Join a workbook's sheets by participant and scenario, and normalise the measures."""
    say(result[0])
    note(*result[1:])


@commands.command(calls=lambda: hra.run_times, without=["sheet", "where"], example="run.csv")
def times(result: "list[hra.RunTimes]", log: Path, present: Presenting) -> None:
    """Take reaction, response and recovery times, and plot the advice against what was done."""
    present(result, "Times of a run", log)


@commands.command(
    calls=lambda: hra.gaze_map, without=["sheet", "where"], example="export.tsv -o gaze.png"
)
def gaze(result: "hra.Gaze", export: Path, present: Presenting) -> None:
    """Draw a heat map of where the eyes rested."""
    present(result, "Gaze", export)


@commands.command(
    calls=lambda: hra.experiments.validity_of,
    without=["group", "scale", *NOT_FOR_A_CHECK],
    example="scores.csv --measured sagat --model plant.hra --target sa=kept",
)
def validate(
    call: Callable[..., "hra.Validity"],
    table: Path,
    predicted: str,
    target: str | None,
    present: Presenting,
    model: Annotated[Path | None, Ask(help="A network, which takes each row's findings.")] = None,
    network: str | None = None,
) -> None:
    """Check predictions against measured awareness: differences, ANOVA and equivalence."""
    if bool(model) == bool(predicted):
        raise hra.HraError("Give either --predicted COL, or --model with --target.")
    if predicted:
        unused("with --predicted", target=target, network=network)
    source = read_model(model, network).assuming("saved") if model else predicted
    present(call(predicted=source), "Predictions against measurements", table)


@commands.command(example="plant.hra")
def show_(
    study: "hra.Study",
    name: Annotated[str, Ask(help="One of them.", argument=True)] = "",
    as_json: Json = False,
) -> None:
    """List a study's recorded experiments and trials, or show one."""
    if name:
        Presenting(as_json=as_json)(study.experiments.get(name), name)
    else:
        names = study.experiments.names()
        table = hra.blocks.Table("Recorded", ("Name",), [(key,) for key in names])
        show([table], as_json, lambda: names)


@commands.command(example='plant.hra "Groups compared"')
def remove(
    study: "hra.Study",
    name: Annotated[str, Ask(help="As hra experiment show lists it.")],
    reason: str = "",
) -> None:
    """Take a recorded experiment or trial out of the report."""
    notes = study.experiments.remove(name, reason)
    say(f"Removed {name}.")
    note(*notes)
