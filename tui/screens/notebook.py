"""What stands around the events: their sources, their assumptions, and the activities."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import hra
from hra.base import Parameters, listing
from hra.blocks import Block, Paragraph
from hra.notebook import activity_blocks, assumption_blocks, source_blocks, sources_blocks
from tui.lines import Column
from tui.screens.fields import Field, Values, fields_of
from tui.screens.listing import Deed, Listed, ListingScreen, line_of
from tui.screens.step_tab import Actions, StepTab

_NO_SOURCES = (
    "Press n to add the notes of an interview, a walk-down or an observation in a simulator. "
    "Events can then quote them. They are never counted among the event reports."
)
_NO_ASSUMPTIONS = (
    "Press n to add an assumption, with the events that rest on it and the changes that test it."
)
_NO_ACTIVITIES = (
    "Press i to import a list of test, maintenance and calibration activities. It needs the "
    "columns id, kind and trains. It may have description, check, every and tested every, and "
    "any others that your screening rules ask about."
)


def show_sources(tab: StepTab, event: str | None) -> None:
    sources = tab.study.sources

    def read() -> Listed:
        every, quoted_by = sources.all(), sources.quoted_by()
        lines = [
            line_of(i, n.kind, n.title, listing(quoted_by.get(i, ()))) for i, n in every.items()
        ]
        whole = partial(sources_blocks, every, quoted_by)
        return Listed(lines, lambda id_: source_blocks(id_, every[id_]), whole)

    def add(_: object) -> None:
        tab.call("Add a source", sources.add, slow=True, without=("encoding",))

    def quote(ids: Sequence[str]) -> None:
        tab.call(
            f"Quote {ids[0]}",
            partial(sources.quote, id_=ids[0]),
            values={"event": event or ""},
            options={"event": tab.study.failures.ids()},
            slow=True,
        )

    deeds = [
        Deed("new", "new", add, needs_line=False),
        Deed("quote", "quote for an event", quote),
        Deed("delete", "delete", lambda ids: tab.attempt(partial(sources.remove, ids[0]))),
    ]
    columns = Column("Source", 12), Column("Kind", 10), Column("Title"), Column("Quoted for", 20)
    title = "Interviews, walk-downs and observations"
    tab.app.push_screen(ListingScreen(tab, title, columns, read, deeds, _NO_SOURCES))


def show_assumptions(tab: StepTab, event: str | None) -> None:
    assumptions = tab.study.assumptions

    def read() -> Listed:
        tested = {each.name: each for each in assumptions.tested()}

        def details(name: str) -> list[Block]:
            stated = tested[name].assumption
            facts = {"Assumption": stated.text, "Basis": stated.basis}
            facts |= {
                "Rests on it": ", ".join(stated.events),
                "If it is wrong": tested[name].effect,
            }
            return [Paragraph(f"{item}: {text}") for item, text in facts.items() if text]

        lines = [
            line_of(
                name, t.assumption.text, listing(t.assumption.events), "no" if t.gaps else "yes"
            )
            for name, t in tested.items()
        ]
        return Listed(lines, details, partial(assumption_blocks, [*tested.values()]))

    def ask(name: str, values: dict[str, object]) -> None:
        def submit(typed: Values) -> object:
            events, changes = (
                list(filter(None, map(str.strip, typed[k].split(";"))))
                for k in ("events", "changes")
            )
            own = name or typed["name"]
            if not name and own in assumptions.all():
                raise hra.HraError(f"There is an assumption {own} already. Choose another name.")
            return assumptions.set(
                own, typed["text"], typed["basis"], events, typed["variation"], changes
            )

        parameters = Parameters(
            assumptions.set, without=("reason", "name") if name else ("reason",)
        )
        options = {"events": tab.study.failures.ids(), "variation": tab.study.psa.variations()}
        title = f"The assumption {name}" if name else "Add an assumption"
        tab.ask(title, fields_of(parameters, values, options), submit, slow=True)

    def add(_: object) -> None:
        ask("", {"name": f"A{len(assumptions.all()) + 1}", "events": [event] if event else []})

    deeds = [
        Deed("new", "new", add, needs_line=False),
        Deed("open", "change", lambda names: ask(names[0], vars(assumptions.all()[names[0]]))),
        Deed("delete", "delete", lambda names: tab.attempt(partial(assumptions.remove, names[0]))),
    ]
    columns = (
        Column("Name", 8),
        Column("Assumption"),
        Column("Rests on it", 20),
        Column("Tested", 6),
    )
    tab.app.push_screen(ListingScreen(tab, "Assumptions", columns, read, deeds, _NO_ASSUMPTIONS))


def show_activities(tab: StepTab) -> None:
    activities = tab.study.activities

    def read() -> Listed:
        screened, rules = {each.id: each for each in activities.screened()}, activities.rules()

        def details(id_: str) -> list[Block]:
            each = screened[id_]
            why = f" {rules[each.rule].reason}" if each.rule and not each.events else ""
            facts = "\n".join(f"{column}: {cell}" for column, cell in each.cells.items())
            return [Paragraph(f"{each.verdict}.{why}\n{facts}")]

        lines = [
            line_of(i, e.activity.description, e.activity.kind, e.state)
            for i, e in screened.items()
        ]
        counts = Counter(each.state for each in screened.values())
        summary = ", ".join(f"{count:,} {state}" for state, count in counts.items())
        return Listed(
            lines, details, partial(activity_blocks, [*screened.values()], rules), summary
        )

    def make_events(_: object) -> None:
        def made(ids: list[str]) -> None:
            tab.tell(f"Added to the register: {listing(ids, 8)}.")

        tab.call(
            "Make events of the activities that are kept", activities.make_events, made, slow=True
        )

    deeds = [
        Deed("import", "import", lambda _: import_activities(tab), needs_line=False),
        Deed("set", "screen", lambda _: _choose_rule(tab)),
        Deed("new", "make events", make_events),
        Deed("delete", "delete", lambda ids: tab.attempt(partial(activities.remove, *ids))),
    ]
    columns = (
        Column("Activity", 14),
        Column("Description"),
        Column("Kind", 11),
        Column("Result", 12),
    )
    title = "Activities before an initiator"
    tab.app.push_screen(ListingScreen(tab, title, columns, read, deeds, _NO_ACTIVITIES))


def _choose_rule(tab: StepTab) -> None:
    activities = tab.study.activities
    actions: Actions = {"A new rule": partial(_ask_rule, tab, "")}
    for name in activities.rules():
        actions[f"Change the rule {name}"] = partial(_ask_rule, tab, name)
        actions[f"Drop the rule {name}"] = partial(tab.attempt, partial(activities.drop_rule, name))
    if len(actions) > 1:
        tab.menu("Screening rules", actions)
    else:
        _ask_rule(tab, "")


def _ask_rule(tab: StepTab, name: str) -> None:
    activities = tab.study.activities
    old, columns = activities.rules().get(name), activities.columns()
    when = old.when if old else {}
    fields = (
        [Field("name", "Name", f"R{len(activities.rules()) + 1}", "Of the rule.")]
        if not old
        else []
    )
    for column, values in (dict.fromkeys(when, ()) | columns).items():
        hint = f"If {column} is this. Empty means any. It has: {listing(values, 5)}."
        fields.append(Field(f"when {column}", column, when.get(column, ""), hint, options=values))
    several = "yes" if old and old.several_trains else "no"
    hint = "Let it screen out an activity that touches several trains too."
    fields.append(Field("several", "Several trains", several, hint, "choice", ("no", "yes")))
    why = "Why no error in such an activity can matter."
    fields.append(Field("reason", "Reason", old.reason if old else "", why))

    def conditions(values: Values) -> dict[str, str]:
        return {
            k.removeprefix("when "): v for k, v in values.items() if k.startswith("when ") and v
        }

    def preview(values: Values) -> str:
        if not conditions(values):
            return "Fill in the columns that it asks about. * stands for any letters, and | for or."
        ids = activities.screened_by(conditions(values), values["several"] == "yes")
        return f"It screens out {len(ids):,}: {listing(ids, 6)}"

    def submit(values: Values) -> object:
        if not old and values["name"] in activities.rules():
            raise hra.HraError(f"There is a rule {values['name']} already. Choose another name.")
        own, is_wide = name or values["name"], values["several"] == "yes"
        return activities.set_rule(own, conditions(values), values["reason"], is_wide)

    tab.ask("Screen out an activity if", fields, submit, slow=True, preview=preview)


def import_activities(tab: StepTab) -> None:
    import_ = tab.study.activities.import_file
    tab.call("Import activities", import_, lambda notes: tab.tell(*notes), "activities", slow=True)
