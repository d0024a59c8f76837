"""Arguments and options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hra

StudyPath = Annotated[Path, Argument(metavar="STUDY", help="A study file, NAME.hra.")]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A network file, or a study.")]
Replace = Annotated[
    bool,
    Option("--replace", help="Replace a file that hra did not write, or that was edited since."),
]
Json = Annotated[bool, Option("--json", help="Print JSON, in full precision.")]
Author = Annotated[
    str | None, Option(help="Who acts.", envvar="HRA_AUTHOR", show_default="login name")
]
Reason = Annotated[str, Option(help="Why, for the audit trail.", show_default=False)]
Encoding = Annotated[
    str | None, Option(help="Of a text file, such as cp1252.", show_default="UTF-8")
]
Sheet = Annotated[str | None, Option(help="Which sheet of a workbook, if several fit.")]
NetworkName = Annotated[
    str | None, Option("--network", help="Which network, if the study has several.")
]
Rater = Annotated[str | None, Option(help="Whose ratings.")]
Findings = Annotated[
    list[str] | None,
    Option(
        "--evidence",
        "-e",
        metavar="NODE=STATE",
        help="A finding, as sa@2=lost, or a likelihood, as stress@1=0.6,0.3,0.1. Repeatable.",
    ),
]
EvidenceFile = Annotated[
    Path | None, Option(help="A table with node, slice, state and likelihood.")
]
Slices = Annotated[int | None, Option(help="How many slices.", show_default="the model's")]
Mode = Literal["smooth", "filter"]
MODE_HELP = "smooth uses all findings; filter, for each slice, those up to it."
Top = Annotated[int, Option(min=1, help="How many rows to show. JSON holds all.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same draws.")]
Forced = Annotated[
    list[str] | None,
    Option("--do", metavar="NODE=STATE", help="An intervention: force this state. Repeatable."),
]
Case = Annotated[str | None, Option(help="Add the findings of this saved case.")]
Kind = Literal["chance", "decision", "utility", "sum"]
Policy = Literal["saved", "best", "limited", "uniform"]
POLICY_HELP = (
    "How a diagram's decisions are made. saved falls back on best; limited is the best found with "
    "limited memory; uniform leaves them to chance."
)
Assumed = Annotated[Policy, Option("--policy", help=POLICY_HELP)]
ValueOf = Annotated[
    list[str] | None, Option(metavar="NODE", help="Its value of information. Repeatable.")
]
Target = Annotated[
    str | None,
    Option(
        metavar="NODE=STATE",
        help="The probability to study.",
        show_default="the last leaf's first state",
    ),
]
Smoothing = Annotated[Mode, Option("--mode", help=MODE_HELP)]
Search = Annotated[
    str, Option(help='Only reports with these words or "phrases".', show_default=False)
]
Since = Annotated[str, Option(help="From this date, as 2020 or 2020-03.", show_default=False)]
Until = Annotated[str, Option(help="Up to this date.", show_default=False)]
SourceName = Annotated[str, Option(help="From this format or file, as ASRS.", show_default=False)]
Graded = Annotated[
    list[str] | None,
    Option(
        "--rating",
        metavar="FACTOR=GRADES",
        help="As training=1-2, training=adverse or failure=perception. Repeatable.",
    ),
]
Status = Annotated[
    str,
    Option(
        help="unrated, partly-rated, rated, disputed, out-of-scope or revised.", show_default=False
    ),
]
Timing = Literal["static", "dynamic", "terminal"]
Transition = Annotated[bool, Option("--transition", help="The table used from slice 1 on.")]
Given = Annotated[
    str, Option(help='States of the parents, as "training=poor, stress=good".', show_default=False)
]


@dataclass(kw_only=True)
class LayoutOptions:
    """Its fields are the options of every command that reads a table."""

    skip_rows: Annotated[
        list[str] | None,
        Option(metavar="2,3", help="Lines to leave out. NAME:2 is of one sheet or file."),
    ] = None
    keep_rows: Annotated[
        list[str] | None,
        Option(metavar="2,3", help="Lines that are cases, though they look like totals."),
    ] = None
    missing: Annotated[
        list[str] | None,
        Option(metavar="-99,999", help="Codes for a missing value. NAME:9 is of one column."),
    ] = None
    keep_values: Annotated[
        list[str] | None,
        Option(metavar="99", help="Real values, though they look like such codes."),
    ] = None

    @property
    def layout(self) -> "hra.Layout":
        return hra.Layout(
            self.skip_rows or (), self.keep_rows or (), self.missing or (), self.keep_values or ()
        )

    def unused(self, when: str) -> None:
        unused(
            when,
            skip_rows=self.skip_rows,
            keep_rows=self.keep_rows,
            missing=self.missing,
            keep_values=self.keep_values,
        )


def unused(when: str, **options: object) -> None:
    """Refuses the first of these options that was given, since it would be ignored."""
    for name, value in options.items():
        if value is not None and value is not False and value not in ("", []):
            option = name if name.isupper() else f"--{name.replace('_', '-')}"
            raise hra.HraError(f"{option} has no effect {when}. Leave it out.")


def read_model(path: Path, network: str | None, encoding: str | None = None) -> "hra.Network":
    if not hra.is_study(path):
        unused("on a network file", network=network)
    return hra.read_network(path, network, encoding)
