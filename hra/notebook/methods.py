"""A study's own methods, and its checks of the values that hra ships at second hand."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any

from hra.base.errors import HraError
from hra.base.files import PathLike, TableLike, write_file
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.base.yaml_text import dump_yaml
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import formatted
from hra.failures.recordings import HepMove
from hra.methods.definition import Definition, LibraryValue, Multiplier
from hra.methods.kinds import DEFINITION, VALUE_CHECK
from hra.methods.lookup import definition_in
from hra.methods.own.files import read_definition
from hra.methods.registry import installed_methods, list_methods
from hra.methods.second_hand import TableValue, UsedValue, ValueCheck
from hra.psa.register import Failures
from hra.store.store import Store, now
from hra.tables.layout import Layout

_Name = Annotated[str, Ask("Method", "One of the study's own.", metavar="NAME")]
_FILE = Ask("File", "YAML, or a table of its values.", metavar="FILE")
_KEYS = Ask("Values", "Their keys. * stands for any letters, among those in use.", metavar="KEY...")
_SOURCE = Ask("Checked against", "The publication, with its edition and page.", flag="--source")
_YAML = Ask("YAML file", "The file to write.", flag="--output -o", output=True)


@dataclass(frozen=True)
class ValueUse(Shown):
    """A value of a table, and the events whose HEP of record uses it."""

    used: UsedValue
    events: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return self.used.to_dict() | {"events": self.events}


@dataclass(frozen=True)
class MethodAdded(Shown):
    definition: Definition
    moves: tuple[HepMove, ...]
    notes: tuple[str, ...]


@public
class StudyMethods:
    def __init__(self, store: Store, failures: Failures) -> None:
        self._store, self._failures = store, failures

    def own(self) -> list[Definition]:
        return list(self._store.all(DEFINITION).values())

    def get(self, name: _Name) -> Definition:
        return definition_in(self._store, name)

    def listed(self) -> list[dict[str, str]]:
        """The installed ones, and then the study's own."""
        own = (
            {"name": d.key, "title": d.title or d.name, "reference": d.reference}
            for d in self.own()
        )
        return [*list_methods(), *own]

    def add(
        self,
        path: Annotated[TableLike, _FILE],
        replace: Annotated[bool, Ask("Overwrite", "Let it change one of that name.")] = False,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        layout: Layout | None = None,
    ) -> MethodAdded:
        """Stores a worksheet of multipliers, decision trees, or a library of cited values."""
        new, notes = read_definition(path, encoding, sheet, layout)
        with self._store.action(f"Add the method {new.name}", reason) as change:
            old = self._store.get(DEFINITION, new.name)
            if old and old.model_copy(update={"source": new.source}) == new:
                return MethodAdded(old, (), notes)
            if old and not replace:
                raise HraError(
                    f"The study has another {new.name}. To overwrite it, give `replace`."
                )
            users = self._users(new.name)
            for id_ in users:
                self._failures.require_reason(change, id_)
            moves = self._failures.moves_from_now(users)
            change.put(DEFINITION, new.name, new)
            problems = (
                f"{i}: {text}" for i in users for text in self._failures.get(i).problems.values()
            )
            return MethodAdded(new, tuple(moves()), (*notes, *problems))

    def _users(self, name: str) -> list[str]:
        """The events whose worksheets read it."""
        users = []
        for event in self._failures.events():
            if event.steps or event.worksheets:
                with self._store.recording() as reads:
                    self._failures.assess_quickly(event)
                if (DEFINITION.name, "", name) in reads.places:
                    users.append(event.id)
        return users

    def remove(self, name: _Name, reason: str = "") -> None:
        with self._store.action(f"Remove the method {name}", reason) as change:
            if users := self._users(name := self.get(name).name):
                raise HraError(f"{listing(users)} would lose {name}. Take it out of those first.")
            change.delete(DEFINITION, name)

    def export(self, name: _Name, path: Annotated[PathLike, _YAML], replace: bool = False) -> Path:
        """As YAML, which another study can add."""
        stated = self.get(name).model_dump(mode="json", exclude={"source"}, exclude_defaults=True)
        return write_file(path, dump_yaml(stated).encode(), replace=replace)

    def judged_by(self, judgment: str) -> list[str]:
        """The events whose SLIM worksheets take their weights from it."""
        events = []
        for event in self._failures.events():
            with suppress(HraError):
                if (sheet := event.part("slim")) and sheet.judgment == judgment:
                    events.append(event.id)
        return events

    def values(
        self,
        every: Annotated[bool, Ask("All", "Every value that hra ships.", flag="--all")] = False,
    ) -> list[ValueUse]:
        """Those that an HEP of record uses, and those that have been checked; or `every` one."""
        with self._store.snapshot():
            events, checks = dict[str, list[str]](), self._store.all(VALUE_CHECK)
            for assessment in self._failures.all():
                for used in assessment.values:
                    events.setdefault(used.tabled.key, []).append(assessment.id)
        return [
            ValueUse(UsedValue(tabled, checks.get(key)), tuple(events.get(key, ())))
            for key, tabled in _shipped().items()
            if every or key in events or key in checks
        ]

    def verify(
        self, *keys: Annotated[str, _KEYS], source: Annotated[str, _SOURCE], reason: str = ""
    ) -> list[str]:
        """Records that the author has found them so in the publication. A correction stays."""
        with self._store.action(f"Check {listing(keys)} against {source}", reason) as change:
            named = self._named(keys)
            for used in named:
                if not (used.check and used.check.corrected is not None):
                    change.put(VALUE_CHECK, used.tabled.key, self._check(used.tabled, source))
        return [used.tabled.key for used in named]

    def correct(
        self,
        key: Annotated[str, Ask("Value", "Its key.")],
        value: Annotated[float, Ask("It should be", "As the publication has it.")],
        source: Annotated[str, _SOURCE],
        reason: Annotated[str, Ask("Reason", "How the two came to differ.", flag="--reason")],
    ) -> list[HepMove]:
        """For this study alone. It clears the reviews of the events that use the value."""
        with self._store.action(f"Correct {key} to {value:g}", reason) as change:
            tabled = _tabled(key)
            if not tabled.least <= value <= tabled.most:
                raise HraError(
                    f"{key} lies from {tabled.least:g} to {tabled.most:g}. Check `value`."
                )
            if not reason.strip():
                raise HraError("Give the `reason`. A reviewer will ask for that.")
            moves, corrected = (
                self._failures.moves_from_now(self._failures.ids()),
                {"reason": reason.strip()},
            )
            figure = {"corrected": None if value == tabled.value else float(value)}
            change.put(
                VALUE_CHECK, key, self._check(tabled, source).model_copy(update=corrected | figure)
            )
            return moves()

    def withdraw(self, *keys: Annotated[str, _KEYS], reason: str = "") -> list[HepMove]:
        """Takes checks and corrections back."""
        with self._store.action(f"Take back the check of {listing(keys)}", reason) as change:
            moves, named = self._failures.moves_from_now(self._failures.ids()), self._named(keys)
            corrected = {used.tabled.key for used in named if used.value != used.tabled.value}
            for use in self.values():
                for id_ in use.events if use.used.tabled.key in corrected else ():
                    self._failures.require_reason(change, id_)
            for used in named:
                change.delete(VALUE_CHECK, used.tabled.key)
            return moves()

    def _check(self, tabled: TableValue, source: str) -> ValueCheck:
        if not source.strip():
            raise HraError("Give the `source`: the publication in which you looked it up.")
        return ValueCheck(
            shipped=tabled.value, source=source.strip(), by=self._store.author, time=now()
        )

    def _named(self, patterns: Sequence[str]) -> list[UsedValue]:
        in_use, named = {use.used.tabled.key: use.used for use in self.values()}, {}
        for pattern in patterns:
            if "*" not in pattern:
                named[pattern] = UsedValue(_tabled(pattern), self._store.get(VALUE_CHECK, pattern))
            elif fitting := {
                key: used for key, used in in_use.items() if fnmatchcase(key, pattern)
            }:
                named |= fitting
            else:
                raise HraError(f"No value in use fits {pattern}. See: hra methods values")
        return list(named.values())


def _shipped() -> dict[str, TableValue]:
    methods = installed_methods().values()
    return {key: tabled for method in methods for key, tabled in method.table_values.items()}


def _tabled(key: str) -> TableValue:
    if (tabled := _shipped().get(key)) is None:
        raise HraError(f"No table has a value {key}. {choices(key, _shipped())}")
    return tabled


def use_blocks(uses: Sequence[ValueUse]) -> Iterator[Block]:
    rows = [
        (
            u.used.tabled.key,
            u.used.tabled.table,
            u.used.standing,
            listing(u.events, 4),
            formatted(u.used.value, "g"),
        )
        for u in uses
    ]
    if rows:
        header = ("Key", "Table and code", "Standing", "Used by", "Value")
        yield Table("The values from second-hand tables", header, rows, labels=4)
    else:
        yield Paragraph("No HEP of record uses a value from a second-hand table.")


def definition_blocks(definition: Definition) -> Iterator[Block]:
    facts = [f"{definition.title or definition.name} ({definition.key}) holds {definition.kind}."]
    facts.append(f"Reference: {definition.reference.rstrip('.')}.")
    sentences = {
        "It is synthetic, and no published method.": definition.synthetic,
        f"Its nominal HEP is {definition.nominal}.": definition.nominal,
        "With 3 multipliers above 1 it gives N·C / (N·(C − 1) + 1).": definition.three_negatives,
        "Its trees' figures are added.": len(definition.trees) > 1,
        "It holds the time, so the chance of running out is not added.": definition.holds_time,
    }
    facts += (sentence for sentence, holds in sentences.items() if holds)
    if source := definition.source:
        facts.append(f"It was read from {source.file}.")
    yield Paragraph(" ".join(facts))
    rows = []
    for place, entry in definition.entries():
        figure = entry.multiplier if isinstance(entry, Multiplier) else entry.hep
        if isinstance(entry, LibraryValue):
            spread = f"{'median, ' if entry.median else ''}error factor {entry.error_factor or 1:g}"
            place = f"{place}: {entry.description}" + (f" ({spread})" if entry.error_factor else "")
        shown = figure if isinstance(figure, str) else formatted(figure, "g")
        rows.append(
            (place, " ".join(filter(None, [entry.table or definition.table, entry.code])), shown)
        )
    yield Table(
        f"The values of {definition.name}", ("Entry", "Table and code", "Value"), rows, labels=2
    )
