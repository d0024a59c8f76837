"""Errors before an initiator: the activities, the rules that screen them, and their events."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

from hra.base.errors import HraError, naming
from hra.base.files import TableLike
from hra.base.names import choices, fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import counted
from hra.failures.events import blank_event
from hra.failures.fields import spelling_of
from hra.methods.dependence_levels import Level
from hra.methods.latent import Latent, all_of
from hra.methods.spelling import as_text
from hra.notebook import activity_table
from hra.notebook.kinds import ACTIVITY, SCREENING_RULE, Activity, ScreeningRule
from hra.psa.register import Failures
from hra.store.store import Store
from hra.tables.layout import Layout
from hra.tables.reading import read_table

_FILE = Ask("List", "With the columns id, description, kind and trains.", metavar="FILE")
_IDS = Ask("Activities", "* stands for any letters.", metavar="ID...")
_WHEN = Ask(
    "When",
    "All of these hold, each as COLUMN=VALUE. * stands for any letters, and | for or.",
    flag="--when",
    metavar="COLUMN=VALUE",
)
_WHY = Ask("Reason", "Why no error in such an activity can matter.", flag="--reason")
_SEVERAL = Ask("Several trains", "Let it screen out an activity that touches several trains too.")
_VALUE = Ask("HEP", "That the error is made, before any check.", flag="--value", least=0, most=1)
_SOURCE = Ask("Source", "Of these figures.", flag="--source")
_CHECK = Ask("Check misses it", "Where the list names a check.", empty="no credit", least=0, most=1)
_TEST = Ask("Test misses it", "Where it gives both intervals.", empty="no credit", least=0, most=1)
_CREDITED = Ask(
    "Real checks",
    "The list's entries under check that take that credit.",
    separator=";",
    empty="yes",
)
_BETWEEN = Ask("Between trains", "The dependence of each further train on the one before.")
_ROUGH = Ask("Screening value", "Whether the figures are set high on purpose.")
_YES = ("yes", "y", "true")
_ANSWERS = {"y": "yes", "true": "yes", "n": "no", "false": "no"}
State = Literal["screened out", "kept", "modelled"]


@dataclass(frozen=True)
class Screened(Shown):
    """`rule` is the first that screens it out. `spared` is one that would, but for its trains."""

    id: str
    activity: Activity
    rule: str | None
    spared: str | None
    events: tuple[str, ...]

    @property
    def state(self) -> State:
        return "modelled" if self.events else "screened out" if self.rule else "kept"

    @property
    def verdict(self) -> str:
        if self.events:
            return f"Modelled as {', '.join(self.events)}"
        if self.rule:
            return f"Screened out by {self.rule}"
        why = "it touches several trains" if self.activity.trains else "its trains are not given"
        return f"Kept despite {self.spared}, as {why}" if self.spared else "Kept"

    @property
    def cells(self) -> dict[str, str]:
        """What the list says of it."""
        activity = self.activity
        days = {"done every": activity.every, "tested every": activity.tested_every}
        cells = {"trains": "; ".join(activity.trains)} | cells_of(self.id, activity)
        cells |= {name: f"{interval:.4g} days" for name, interval in days.items() if interval}
        return {name: cell for name, cell in cells.items() if cell and name != "id"}

    def to_dict(self) -> dict[str, Any]:
        own = {"id": self.id, "state": self.state, "rule": self.rule, "events": self.events}
        return own | self.activity.model_dump(exclude={"source"})


def cells_of(id_: str, activity: Activity) -> dict[str, str]:
    """What a rule can ask about."""
    own = {"id": id_, "description": activity.description, "kind": activity.kind}
    return activity.facts | own | {"check": activity.check}


def _fits(rule: ScreeningRule, cells: Mapping[str, str]) -> bool:
    """An empty cell says nothing, and so screens nothing out."""

    def plain(text: str) -> str:
        words = " ".join(text.casefold().split())
        return _ANSWERS.get(words, words).replace("[", "(")

    texts = {fold(column): plain(cell) for column, cell in cells.items() if cell}
    return all(
        fold(column) in texts
        and any(fnmatchcase(texts[fold(column)], plain(each)) for each in wanted.split("|"))
        for column, wanted in rule.when.items()
    )


@public
class Activities:
    def __init__(self, store: Store, failures: Failures) -> None:
        self._store, self._failures = store, failures

    def import_file(
        self,
        path: Annotated[TableLike, _FILE],
        replace: Annotated[bool, Ask("Overwrite", "Let it change listed activities.")] = False,
        synthetic: Annotated[bool, Ask("Synthetic", "Whether it is of no real plant.")] = False,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        layout: Layout | None = None,
    ) -> list[str]:
        """Returns what the analyst should know of it."""
        grid, source = read_table(
            path, lambda g: activity_table.find_header(g) is not None, encoding, sheet, layout
        )
        notes: list[str] = []
        listed = activity_table.read_activities(grid, source, notes)
        with self._store.action(f"Import the activities of {source.file}", reason) as change:
            known, differing = self._store.all(ACTIVITY), []
            for id_, activity in listed.items():
                activity = activity.model_copy(update={"synthetic": synthetic})
                if (old := known.get(id_)) and old.model_copy(
                    update={"source": source}
                ) == activity:
                    continue
                if old:
                    differing.append(id_)
                change.put(ACTIVITY, id_, activity)
            if differing and not replace:
                raise HraError(
                    f"That would change {listing(differing)}. To let it, give `replace`."
                )
            if absent := listing(id_ for id_ in known if id_ not in listed):
                notes.append(f"Not in this file, and left as they are: {absent}.")
        return [f"Read {counted(len(listed), 'activity', 'activities')}.", *notes]

    def remove(self, *ids: Annotated[str, _IDS], reason: str = "") -> list[str]:
        """From the list. Their events stay."""
        with self._store.action(f"Remove the activities {listing(ids)}", reason) as change:
            return [e.id for e in self._named(ids) if change.delete(ACTIVITY, e.id)]

    def rules(self) -> dict[str, ScreeningRule]:
        return self._store.all(SCREENING_RULE)

    def columns(self) -> dict[str, list[str]]:
        """Those that a rule can ask about, each with the values that it has."""
        values: dict[str, dict[str, None]] = {}
        for id_, activity in self._store.all(ACTIVITY).items():
            for column, cell in cells_of(id_, activity).items():
                if cell:
                    values.setdefault(column, {})[cell] = None
        return {column: list(cells) for column, cells in values.items()}

    def set_rule(
        self,
        name: Annotated[str, Ask("Name", "Of the rule.")],
        when: Annotated[Mapping[str, str], _WHEN],
        reason: Annotated[str, _WHY],
        several_trains: Annotated[bool, _SEVERAL] = False,
    ) -> list[str]:
        """Records a rule, and returns the activities that it screens out."""
        with self._store.action(f"Screen activities by the rule {name}", reason) as change:
            if not (
                name.strip() and reason.strip() and when and all(map(str.strip, when.values()))
            ):
                raise HraError("A rule needs its `name`, `when` it holds, and its `reason`.")
            columns = self.columns()
            for column in when:
                if fold(column) not in map(fold, columns):
                    known = choices(column, columns) if columns else "Import them first."
                    raise HraError(f"No activity has anything under {column}. {known}")
            rule = ScreeningRule(
                when=dict(when), reason=reason.strip(), several_trains=several_trains
            )
            change.put(SCREENING_RULE, name.strip(), rule)
            return self.screened_by(when, several_trains)

    def screened_by(self, when: Mapping[str, str], several_trains: bool = False) -> list[str]:
        """The activities that such a rule would screen out."""
        rule = ScreeningRule(when=dict(when), reason="", several_trains=several_trains)
        return [each.id for each in self.screened({"it": rule}) if each.rule]

    def drop_rule(
        self, name: Annotated[str, Ask("Name", "Of the rule.")], reason: str = ""
    ) -> None:
        with self._store.action(f"Drop the screening rule {name}", reason) as change:
            self._store.named(SCREENING_RULE, name)
            change.delete(SCREENING_RULE, name)

    def screened(self, rules: Mapping[str, ScreeningRule] | None = None) -> list[Screened]:
        """Every activity, under the recorded rules or else under these."""
        with self._store.snapshot():
            if not (activities := self._store.all(ACTIVITY)):
                return []
            rules, events = self.rules() if rules is None else rules, dict[str, list[str]]()
            for id_, sheet in self._worksheets():
                events.setdefault(sheet.activity, []).append(id_)
        screened = []
        for id_, activity in activities.items():
            fitting = [name for name, rule in rules.items() if _fits(rule, cells_of(id_, activity))]
            screening = [n for n in fitting if len(activity.trains) == 1 or rules[n].several_trains]
            rule, spared = next(iter(screening), None), next(iter(fitting), None)
            own = tuple(events.get(id_, ()))
            screened.append(Screened(id_, activity, rule, None if rule else spared, own))
        return screened

    def _worksheets(self) -> Iterator[tuple[str, Latent]]:
        for event in self._failures.events():
            with suppress(HraError):
                if (sheet := event.part("latent")) and sheet.activity:
                    yield event.id, sheet

    def _named(self, patterns: Sequence[str]) -> list[Screened]:
        every, named = self.screened(), dict[str, Screened]()
        for pattern in patterns:
            if not (fitting := [e for e in every if e.id == pattern or fnmatchcase(e.id, pattern)]):
                known = choices(pattern, [e.id for e in every]) if every else "Import some."
                raise HraError(f"There is no activity {pattern}. {known}")
            named |= {each.id: each for each in fitting}
        return list(named.values())

    def make_events(
        self,
        value: Annotated[float, _VALUE],
        source: Annotated[str, _SOURCE],
        ids: Annotated[
            Sequence[str],
            Ask("Activities", "Only these.", flag="--only", empty="all that are kept"),
        ] = (),
        check: Annotated[float | None, _CHECK] = None,
        test: Annotated[float | None, _TEST] = None,
        checks: Annotated[Sequence[str], _CREDITED] = (),
        dependence: Annotated[Level, _BETWEEN] = "complete",
        dependence_reason: Annotated[str, Ask("  why", "Needed unless it is complete.")] = "",
        screening_value: Annotated[bool, _ROUGH] = True,
        reason: str = "",
    ) -> list[str]:
        """An event for each train of each activity, and one for the error in all of its trains."""
        with self._store.action("", reason) as change:
            wanted = self._named(ids) if ids else [e for e in self.screened() if e.state == "kept"]
            if not (wanted := [each for each in wanted if not each.events]):
                raise HraError(
                    "No activity is left without its events. "
                    "To make an activity's afresh, remove them from the register first."
                )
            credited = _credited(wanted, checks) if check is not None else set()
            made = []
            for each in wanted:
                if not each.activity.trains:
                    raise HraError(
                        f"{each.id} has no trains. Give them in the list, and import it."
                    )
                sheet = _worksheet(
                    each, value, source, check if each.id in credited else None, test
                )
                common = {"dependence": dependence, "dependence_reason": dependence_reason}
                work = each.activity.description or each.id
                for id_, where, trains in _errors_of(each):
                    facts = {
                        "description": f"{sheet['error']['description']}{where}: {work}",
                        "type": "before",
                        "screening_value": screening_value,
                        "synthetic": each.activity.synthetic,
                    }
                    with naming(each.id):
                        own = sheet | common | {"trains": trains} if trains > 1 else sheet
                        latent = spelling_of("latent").validated(own)
                        made.append(blank_event(id_).with_parts({"latent": latent}, **facts))
            self._failures.add_all(change, made)
            change.summary = (
                f"Make {len(made):,} failure event(s) of {listing(e.id for e in wanted)}"
            )
        return [event.id for event in made]

    def out_of_step(self) -> Iterator[tuple[str, str]]:
        """The events whose activity now says something else than their worksheet."""
        activities = self._store.all(ACTIVITY)
        most_trains: dict[str, tuple[int, str]] = {}
        for id_, sheet in self._worksheets():
            if (activity := activities.get(sheet.activity)) is None:
                yield id_, f"Its activity {sheet.activity} is not in the list."
                continue
            most_trains[sheet.activity] = max(
                most_trains.get(sheet.activity, (0, "")), (sheet.trains, id_)
            )
            if (sheet.every, sheet.tested_every) != (activity.every, activity.tested_every):
                yield (
                    id_,
                    f"The list gives {sheet.activity} other intervals. Put those in its worksheet.",
                )
            if sheet.checks and not activity.check:
                yield id_, f"It credits a check, and the list gives {sheet.activity} none."
        for name, (trains, id_) in most_trains.items():
            if trains < (touched := len(activities[name].trains)):
                yield id_, f"{name} touches {touched} trains, and no event is common to them all."


def _credited(activities: Sequence[Screened], named: Sequence[str]) -> set[str]:
    """Only the analyst can tell "a second operator" from "not required"."""
    entries = {fold(e.activity.check): e.activity.check for e in activities if e.activity.check}
    others = [entry for key, entry in entries.items() if key not in _YES]
    if others and not named:
        raise HraError(
            f"Under check, the list has: {listing(others, 20)}. "
            "Name each of those that is a real check with `checks`, or give it yes alone."
        )
    real = {*_YES, *map(fold, named)}
    if unknown := [name for name in named if fold(name) not in (*entries, *_YES)]:
        raise HraError(f"No activity has the check {unknown[0]}. {choices(unknown[0], others)}")
    return {each.id for each in activities if fold(each.activity.check) in real}


def _errors_of(each: Screened) -> Iterator[tuple[str, str, int]]:
    """Each event's id, where its error is, and in how many trains."""
    if len(trains := each.activity.trains) == 1:
        yield each.id, "", 1
        return
    yield from ((f"{each.id}-{train}", f" in train {train}", 1) for train in trains)
    yield f"{each.id}-ALL", f" in {all_of(len(trains))} trains", len(trains)


def _worksheet(
    each: Screened, value: float, source: str, check: float | None, test: float | None
) -> dict[str, Any]:
    def figure(description: str, hep: float) -> dict[str, object]:
        return {"description": description, "hep": hep, "source": source}

    activity = each.activity
    error = (
        "Miscalibrated" if activity.kind == "calibration" else f"Not restored after {activity.kind}"
    )
    sheet: dict[str, Any] = {"error": figure(error, value), "activity": each.id}
    sheet |= {"every": activity.every, "tested_every": activity.tested_every}
    if activity.check and check is not None:
        name = "The check" if fold(activity.check) in _YES else activity.check
        sheet["checks"] = [figure(name, check)]
    if activity.every and activity.tested_every and test is not None:
        sheet["test"] = figure("The periodic test misses it", test)
    return sheet


def activity_blocks(
    screened: Sequence[Screened], rules: Mapping[str, ScreeningRule]
) -> Iterator[Block]:
    if not screened:
        yield Paragraph("No activity is listed. Import a list.")
        return
    counts = {
        state: sum(e.state == state for e in screened)
        for state in ("screened out", "modelled", "kept")
    }
    yield Paragraph(
        f"Of {counted(len(screened), 'activity', 'activities')}, {counts['screened out']:,} are "
        f"screened out and {counts['modelled']:,} are modelled. "
        f"Kept, and still without an event: {counts['kept']:,}."
        + (" The list is synthetic." if any(e.activity.synthetic for e in screened) else "")
    )
    if rules:
        rows = [
            (
                name,
                as_text(rule.when) + ("; in any number of trains" if rule.several_trains else ""),
                rule.reason,
                f"{sum(each.rule == name and not each.events for each in screened):,}",
            )
            for name, rule in rules.items()
        ]
        yield Table("The screening rules", ("Rule", "When", "Reason", "Screens"), rows, labels=3)
    listed = [
        (e.id, e.activity.description, e.activity.kind, "; ".join(e.activity.trains), e.verdict)
        for e in screened
    ]
    yield Table(
        "The activities", ("Activity", "Description", "Kind", "Trains", "Result"), listed, 5
    )
