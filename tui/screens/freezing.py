"""The sign-off. Its form names what the frozen report would list for a reviewer."""

from collections import defaultdict
from functools import partial
from textwrap import shorten

import hra
from hra.blocks import counted
from hra.study import Trials
from tui.screens.fields import Values
from tui.screens.step_tab import StepTab

_WIDTH = 72


def ask_freeze(tab: StepTab) -> None:
    study, freezes = tab.study, tab.study.freezes

    def points(_: object) -> str:
        # Freezing records results again, which settles some points and may raise others.
        trial = partial(freezes.freeze, f"trial {study.revision}")
        return _points(Trials(study).after(trial, partial(hra.check_study, study)))

    def signatures(values: Values) -> str:
        preparer = (values["preparer"] or study.author).casefold()
        others = values["checker"].casefold(), values["approver"].casefold()
        if preparer in others:
            return "The report will say that its preparer also checked or approved it."
        return "" if all(others) else "The report will say that it lacks a checker or an approver."

    def ask(question: str) -> None:
        tab.call(
            "Freeze the study",
            freezes.freeze,
            lambda _: tab.tell("The study is frozen. Press u to undo that."),
            question=question,
            values={"name": f"Issue {len(freezes.all()) + 1}", "preparer": study.author},
            slow=True,
            live=False,
            preview=signatures,
        )

    tab.wait("Listing the open points", points, ask)


def _points(check: "hra.Check") -> str:
    """A line for each kind, with its first point."""
    if not check.findings:
        return "The checks find nothing for a reviewer."
    kinds = defaultdict[str, list[str]](list)
    for finding in check.findings:
        kinds[finding.kind].append(f"{finding.where}: {finding.text}")
    lines = (f"{len(texts):,} {kind} · {texts[0]}" for kind, texts in kinds.items())
    count = counted(len(check.findings), "open point")
    opening = f"Its report will list {count}. To read all, press esc and k."
    return "\n".join([opening, *(shorten(line, _WIDTH, placeholder="…") for line in lines)])
