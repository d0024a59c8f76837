"""The dialogs for several raters."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast, get_args

from hra.base import split_names
from hra.blocks import Block
from hra.ratings import Conflicts, agreement_blocks
from hra.study import merge_blocks
from tui.screens.form import Field, Values
from tui.screens.meeting import Meeting
from tui.screens.step_tab import Actions, StepTab


def team_actions(tab: StepTab, listed: Callable[[], Sequence[str]]) -> Actions:
    return {
        "Team: write a blind copy of the listed reports": lambda: _copy(tab, listed()),
        "Team: merge copies or workbooks": lambda: _merge(tab),
        "Team: measure the agreement": lambda: tab.read(
            "Agreement", lambda _: agreement_blocks(tab.study.team.agreement())
        ),
        "Team: hold the consensus meeting": lambda: hold_meeting(tab),
        "Team: choose whose consensus it is": lambda: _convene(tab),
    }


def hold_meeting(tab: StepTab) -> None:
    if len(tab.study.ratings.panel()) < 2:
        tab.workspace.complain("A meeting needs two raters. Merge a copy, or import ratings.")
    else:
        tab.app.push_screen(Meeting(tab.study), lambda _: tab.workspace.changed())


def _copy(tab: StepTab, ids: Sequence[str]) -> None:
    def submit(values: Values) -> str:
        suffix = ".hra" if values["as"] == "a study" else ".xlsx"
        name = "".join(each if each.isalnum() else "-" for each in values["rater"])
        usual = tab.study.path.with_name(f"{tab.study.path.stem}-{name}{suffix}")
        file = values.path("file") if values["file"] else usual
        count = tab.study.team.copy_for(values["rater"], file, ids, values.progress)
        return f"Wrote {file} with {count:,} report(s)."

    fields = [
        Field("rater", "For the rater", options=list(tab.study.ratings.raters())),
        Field("as", "As", kind="choice", options=("a study", "a workbook")),
        Field("file", "File", kind="path", hint="Empty puts it beside the study."),
    ]
    tab.ask("A blind copy, with nobody else's ratings", fields, submit, tab.tell, slow=True)


def _merge(tab: StepTab) -> None:
    def submit(values: Values) -> list[Block]:
        merges = tab.study.team.merge(
            *values.paths("files"),
            conflicts=cast(Conflicts, values["conflicts"]),
            progress=values.progress,
        )
        return list(merge_blocks(merges))

    field = Field("files", "Copies", kind="path", hint="Separate several with ; or use *.")
    hint = "Where both changed one thing: which stands, or apart for two raters of one name."
    conflicts = Field("conflicts", "Conflicts", "", hint, "choice", get_args(Conflicts))
    tab.ask("Merge", [field, conflicts], submit, partial(tab.page, "Merged"), slow=True)


def _convene(tab: StepTab) -> None:
    def submit(values: Values) -> str:
        raters = tab.study.team.convene(split_names(values["raters"]))
        return f"The consensus is that of {', '.join(raters)}."

    hint = (
        f"Empty takes all but a source's coders. There are: {', '.join(tab.study.ratings.raters())}"
    )
    tab.ask("Form the consensus", [Field("raters", "Raters", hint=hint)], submit, tab.tell)
