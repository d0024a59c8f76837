"""The study's own methods, and the values that its HEPs take from second-hand tables."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from hra.base import Ask, listing
from hra.blocks import Block, Paragraph
from hra.failures import HepMove, move_sentence
from hra.notebook import MethodAdded, definition_blocks, use_blocks
from tui.lines import Column
from tui.screens.listing import Deed, Listed, ListingScreen, line_of
from tui.screens.step_tab import StepTab

_NO_METHODS = (
    "Press i to add a method from a YAML file or a workbook: a worksheet of multipliers, decision "
    "trees, or a library of cited values. Above its table, give its name, reference and table in a "
    "row each, and a worksheet's nominal HEP. Head the columns factor, level and multiplier; or "
    "tree, one for each question, and HEP; or code, description, HEP or median, and error factor."
)
_NO_VALUES = "No HEP of record uses a value from a second-hand table."
_Source = Annotated[str, Ask("Checked against", "The publication, with its edition and page.")]


def _tell_moves(tab: StepTab, moves: Sequence[HepMove], *notes: str) -> None:
    tab.tell(*filter(None, [move_sentence(moves) if moves else "", *notes]))


def show_methods(tab: StepTab) -> None:
    methods = tab.study.methods

    def read() -> Listed:
        own = {definition.name: definition for definition in methods.own()}
        lines = [line_of(name, each.kind, each.title) for name, each in own.items()]
        whole = [block for each in own.values() for block in definition_blocks(each)]
        return Listed(lines, lambda name: definition_blocks(own[name]), lambda: whole)

    def export(names: Sequence[str]) -> None:
        tab.call(f"Export {names[0]}", partial(methods.export, name=names[0]))

    deeds = [
        Deed("import", "import", lambda _: add_method(tab), False),
        Deed("export", "export", export),
        Deed("delete", "delete", lambda names: tab.attempt(partial(methods.remove, names[0]))),
    ]
    columns = Column("Method", 20), Column("Holds", 14), Column("Title")
    title = "The study's own methods"
    tab.app.push_screen(ListingScreen(tab, title, columns, read, deeds, _NO_METHODS))


def show_values(tab: StepTab) -> None:
    methods = tab.study.methods

    def read() -> Listed:
        uses = {use.used.tabled.key: use for use in methods.values()}

        def details(key: str) -> list[Block]:
            use = uses[key]
            events = f"It is used by {', '.join(use.events)}." if use.events else "No HEP uses it."
            return [Paragraph(f"{use.used.value:g} is from {use.used.source}. {events}")]

        lines = [
            line_of(key, f"{use.used.value:g}", use.used.standing.split()[0].strip(","))
            for key, use in uses.items()
        ]
        left = sum(not use.used.is_checked for use in uses.values())
        summary = f"{left:,} to check · space selects several"
        return Listed(lines, details, partial(use_blocks, [*uses.values()]), summary)

    def verify(keys: Sequence[str]) -> None:
        def checked(source: _Source) -> object:
            return methods.verify(*keys, source=source)

        tab.call(f"I have found these so: {listing(keys, 2)}", checked, slow=True)

    def correct(keys: Sequence[str]) -> None:
        correcting = partial(methods.correct, key=keys[0])
        tab.call(f"Correct {keys[0]}", correcting, partial(_tell_moves, tab), slow=True)

    deeds = [
        Deed("check", "checked", verify),
        Deed("change", "correct", correct),
        Deed("delete", "take back", lambda keys: tab.attempt(partial(methods.withdraw, *keys))),
    ]
    columns = Column("Value"), Column("Is", 10), Column("Standing", 12)
    title = "Values from second-hand tables"
    tab.app.push_screen(ListingScreen(tab, title, columns, read, deeds, _NO_VALUES))


def add_method(tab: StepTab) -> None:
    def added(result: MethodAdded) -> None:
        where = f"{result.definition.name} is now in the menu of each event."
        _tell_moves(tab, result.moves, where, *result.notes)

    tab.call("Add a method", tab.study.methods.add, added, "method", slow=True)
