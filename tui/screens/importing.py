"""Takes any file to its reader: by way of the import screen, to the form that imports it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import hra
from hra.base import Ask, listing
from hra.looking import READERS, Recognised, psa_sets, recognise
from tui.screens import method_lists, notebook, taxonomy
from tui.screens.busy import Busy
from tui.screens.import_draft import Draft
from tui.screens.step_tab import Actions, Handed, StepTab
from tui.screens.table_form import TableForm
from tui.screens.table_screen import TableScreen


def _action(name: str) -> Callable[[StepTab], object]:
    return lambda tab: tab.call_later(tab.run_action, name)


# Each reader's tab, and what opens its form there.
FORMS: dict[str, tuple[str, Callable[[StepTab], object]]] = {
    "reports": ("Reports", _action("import_reports")),
    "ratings": ("Reports", _action("import_ratings")),
    "taxonomy": ("Reports", taxonomy.use_file),
    "variables": ("Factors", _action("table")),
    "comparisons": ("Judgments", _action("import_tables")),
    "answers": ("Judgments", _action("import_tables")),
    "network": ("Model", _action("import_file")),
    "recording": ("Evidence", _action("form('attach')")),
    "fitted": ("Evidence", _action("form('import_fitted')")),
    "groups": ("Lab", _action("start('compare')")),
    "scores": ("Lab", _action("start('score')")),
    "gaze": ("Lab", _action("start('gaze')")),
    "findings": ("Analysis", _action("import_findings")),
    "events": ("Failures", _action("import_files")),
    "activities": ("Failures", notebook.import_activities),
    "method": ("Failures", method_lists.add_method),
}
# One form takes both.
_SHARING = {"answers": "comparisons"}
_USUAL_TABLES = {"events": "events", "comparisons": "comparisons", "fitted": "recording"}
_ANY_FILE = Ask(
    "File", "A table, a network, reports, an experiment's data, or a PSA's files or their folder."
)


def ask_for_file(tab: StepTab) -> None:
    """On a tab that imports nothing of its own."""

    def unknown(path: Annotated[Path, _ANY_FILE]) -> None:
        if path.is_dir():
            raise hra.HraError(
                f"{path.name} holds no MAR-D or Open-PSA file. "
                "For a folder of reports, press i on tab 1."
            )
        raise hra.HraError(
            f"{path.name} does not show its kind. Press i on the tab that it is for."
        )

    tab.call("Import a file", unknown, routes=True, live=False)


def route(tab: StepTab, form: TableForm, paths: list[Path]) -> None:
    def take(files: list[Path]) -> None:
        form.take({}, "; ".join(map(str, files)))
        _hand_over(tab, form, form.draft("events"))

    sets = psa_sets(paths[0]) if len(paths) == 1 else []
    actions: Actions = {_named(files): partial(take, files) for files in sets}
    if sets and paths[0].is_dir() and form.reader == "reports":
        actions["The folder's reports"] = partial(_by_its_kind, tab, form, paths)
    if len(actions) > 1:
        tab.menu("Import which of the PSA's files?", actions)
    elif sets:
        take(sets[0])
    else:
        _by_its_kind(tab, form, paths)


def _named(files: list[Path]) -> str:
    names = listing(file.name for file in files)
    return f"These {len(files):,}: {names}" if files[1:] else f"Only {names}"


def _by_its_kind(tab: StepTab, form: TableForm, paths: list[Path]) -> None:
    def find(_: object) -> Recognised:
        return recognise(paths[0], tab.study, form.draft().layout)

    def offer(found: Recognised) -> None:
        own = (name for name in found.readers if _SHARING.get(name, name) == form.reader)
        reader = next(own, None) or next(iter(found.readers), form.reader)
        # Almost any table of numbers could be factored, so the tab says more than that does.
        if found.readers in ((), ("variables",)) and found.is_plain:
            reader = "groups" if tab.STEP == "Lab" else _USUAL_TABLES.get(form.reader, reader)
        if found.is_plain and len(paths) == 1:
            draft = form.draft(reader if READERS[reader].reads_tables else "table")
            tab.app.push_screen(TableScreen(tab.study, draft, partial(_hand_over, tab, form)))
        else:
            _hand_over(tab, form, form.draft(reader))

    tab.app.push_screen(Busy("Reading", find, offer, form.refuse))


def _hand_over(tab: StepTab, form: TableForm, draft: Draft) -> None:
    reader = _SHARING.get(draft.reader, draft.reader)
    texts = draft.completed()
    if reader == form.reader:
        form.take(texts)
        form.action_submit()
        return
    step, open_form = FORMS[draft.reader]
    tab.workspace.handed = Handed(reader, form.typed_file, texts)
    form.dismiss(False)
    tab.call_later(tab.workspace.go_to, step, open_form)
