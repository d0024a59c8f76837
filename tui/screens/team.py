"""The dialogs for several raters."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Literal

from hra.base import Ask
from hra.ratings import agreement_blocks
from hra.study import Disagreement, merge_blocks
from tui.screens.busy import Progress
from tui.screens.meeting import Meeting
from tui.screens.step_tab import Actions, StepTab


def team_actions(tab: StepTab, listed: Callable[[], Sequence[str]]) -> Actions:
    team = tab.study.team
    return {
        "Team: write a blind copy of the listed reports": lambda: _copy(tab, listed()),
        "Team: merge copies or workbooks": lambda: tab.call(
            "Merge", team.merge, lambda merges: tab.page("Merged", merge_blocks(merges))
        ),
        "Team: measure the agreement": lambda: tab.read(
            "Agreement", lambda _: agreement_blocks(team.agreement())
        ),
        "Team: hold the consensus meeting": lambda: _hold_meeting(tab),
        "Team: choose whose consensus it is": lambda: tab.call(
            "Form the consensus",
            team.convene,
            lambda raters: tab.tell(f"The consensus is that of {', '.join(raters)}."),
        ),
    }


def _hold_meeting(tab: StepTab) -> None:
    def meet(cases: list[Disagreement]) -> None:
        tab.app.push_screen(Meeting(tab.study, cases), lambda _: tab.workspace.changed())

    if len(tab.study.ratings.panel()) < 2:
        tab.workspace.complain("A meeting needs two raters. Merge a copy, or import ratings.")
    else:
        tab.wait("Finding the disagreements", lambda _: tab.study.team.disagreements(), meet)


def _copy(tab: StepTab, ids: Sequence[str]) -> None:
    def copy(
        rater: Annotated[str, Ask("For the rater", "Whom it is for.")],
        form: Annotated[
            Literal["a study", "a workbook"], Ask("As", "A workbook is rated without hra.")
        ] = "a study",
        file: Annotated[
            Path | None, Ask("File", "Where to write it.", empty="beside the study")
        ] = None,
        progress: Progress | None = None,
    ) -> str:
        suffix = ".hra" if form == "a study" else ".xlsx"
        name = "".join(letter if letter.isalnum() else "-" for letter in rater)
        file = file or tab.study.path.with_name(f"{tab.study.path.stem}-{name}{suffix}")
        count = tab.study.team.copy_for(rater, file, ids, progress)
        return f"Wrote {file} with {count:,} report(s)."

    options = {"rater": tab.study.ratings.raters()}
    tab.call(
        "A blind copy, with nobody else's ratings", copy, tab.tell, options=options, live=False
    )
