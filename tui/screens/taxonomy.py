"""The dialogs that change the factors."""

from functools import partial

from hra.base import split_pairs
from hra.ratings import SHIPPED, scale_table, split_list
from tui.screens.fields import Field, Values
from tui.screens.step_tab import StepTab

_ENDS = {1: "very poor", 5: "excellent"}


def taxonomy_menu(tab: StepTab) -> None:
    taxonomy = tab.study.taxonomy.get()
    ids = list(taxonomy.ids)
    tab.menu(
        taxonomy.name,
        {
            "Show the scale": lambda: tab.page("Scale", [scale_table(taxonomy)]),
            "Change or add a factor": lambda: tab.pick(
                "Which factor? Choose, or type a new id", ids, partial(_edit, tab), "New factor"
            ),
            "Remove a factor": lambda: tab.pick("Remove which?", ids, partial(_remove, tab)),
            "Use another taxonomy": lambda: _use(tab),
            "Export this one": lambda: _export(tab),
            "Change how ASRS and NRC codes enter as ratings": lambda: map_codes(tab),
        },
    )


def _edit(tab: StepTab, id_: str) -> None:
    old = tab.study.taxonomy.get().find(id_)
    levels = old.levels if old else [""] * 5
    cues = "Words that suggest it was adverse, with , or ; between. A * stands for any ending."
    fields = [
        Field("label", "Label", old.label if old else ""),
        Field("question", "Question", old.question if old else "", "What a rater asks."),
        *(Field(str(n), f"{n} {_ENDS.get(n, '')}", level) for n, level in enumerate(levels, 1)),
        Field("cues", "Cues", ", ".join(old.cues) if old else "", cues),
    ]

    def submit(values: Values) -> list[str]:
        return tab.study.taxonomy.set_factor(
            old.id if old else id_,
            label=values["label"],
            question=values["question"],
            levels=[values[str(n)] for n in range(1, 6)],
            cues=split_list(values["cues"]),
        )

    tab.ask(f"The factor {id_}", fields, submit, lambda notes: tab.tell(*notes), slow=True)


def _remove(tab: StepTab, id_: str) -> None:
    tab.perform(f"Removing {id_}", lambda _: tab.study.taxonomy.remove_factor(id_))


def _use(tab: StepTab) -> None:
    use, title = tab.study.taxonomy.use, "Use another taxonomy"

    def tell(notes: list[str]) -> None:
        tab.workspace.changed()
        tab.tell(*notes)

    def take(name: str) -> None:
        if name in SHIPPED:
            tab.wait(title, lambda _: use(name), tell)
        else:
            use_file(tab)

    tab.pick(title, [*SHIPPED, "One from a file"], take)


def use_file(tab: StepTab) -> None:
    use = tab.study.taxonomy.use
    tab.call("Use another taxonomy", use, lambda notes: tab.tell(*notes), "taxonomy", slow=True)


def _export(tab: StepTab) -> None:
    export = tab.study.taxonomy.export
    usual = {"path": tab.study.path.with_suffix(".taxonomy.yaml")}
    tab.call("Export the taxonomy", export, lambda file: tab.tell(f"Wrote {file}."), values=usual)


def map_codes(tab: StepTab) -> None:
    before = tab.study.taxonomy.get().code_map

    def submit(values: Values) -> list[str]:
        after = split_pairs(values["codes"].replace("\n", ";"), "Confusion = complexity")
        changed = {code: factor for code, factor in after.items() if before.get(code) != factor}
        return tab.study.taxonomy.map_codes(dict.fromkeys(before.keys() - after.keys()) | changed)

    lines = "\n".join(f"{code} = {factor}" for code, factor in before.items())
    hint = "One to a line. Each code marks its factor as adverse."
    field = Field("codes", "Code = factor", lines, hint, "lines")
    tab.ask("Sources' codes", [field], submit, lambda notes: tab.tell(*notes), slow=True)
