"""An experiment's sheets as one table, with a row for each participant, scenario and group.

Where the sheets contradict one another, the analyst says which stands.
"""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from hra.base.errors import HraError
from hra.base.files import TableLike
from hra.base.names import fold, listing
from hra.evidence.data import Data, is_blank, name_key, texts, value_key
from hra.evidence.inputs import is_numeric
from hra.experiments.design import Design
from hra.experiments.people import person_key, person_keys, respelling_notes
from hra.experiments.sheets import KeyColumns, key_columns, read_sheets, sheets_named
from hra.tables.frames import as_path
from networks.model import Array


class _Key(NamedTuple):
    """A row without a scenario or a group speaks of all that the person has."""

    person: str
    scenario: str
    group: str


@dataclass
class _Sheet:
    name: str
    data: Data
    columns: KeyColumns
    keys: list[_Key]
    measures: Callable[[str], Array]

    @property
    def headings(self) -> set[str]:
        return set(map(fold, self.data.cells))

    def groups_by_person(self) -> dict[str, set[str]]:
        groups = defaultdict(set)
        for key in self.keys:
            if key.group:
                groups[key.person].add(key.group)
        return dict(groups)

    def is_crossed(self) -> bool:
        """Whether most of its people are in several groups, which are then conditions."""
        groups = self.groups_by_person().values()
        return 2 * sum(len(labels) > 1 for labels in groups) > len(groups)


def read_experiment(path: TableLike, design: Design) -> Data:
    """One table as it stands, or several joined."""
    sheets = read_sheets(path, design)
    keyed = {name: data for name, data in sheets.items() if key_columns(data, design).person}
    if len(sheets) > 1 and not keyed:
        raise HraError(
            f"No sheet of {as_path(path).name} has a column of participants to join by. "
            f"Name it with `person`, or one of {listing(sheets)} with `sheets`."
        )
    notes = []
    if design.skip_sheets:
        notes.append(f"{len(design.skip_sheets)} sheet(s) are left out, as asked.")
    if keyed and len(keyed) < len(sheets):
        _refuse_lost_sheets(sheets, keyed, design)
        notes.append(f"{len(sheets) - len(keyed)} sheet(s) name no participants, and are left out.")
    if len(keyed) > 1:
        data = _Join(keyed, design).data()
    elif design.groups_from or design.repeats or design.same_group:
        raise HraError(
            "`groups_from`, `same_group` and `repeats` are for sheets that are joined, "
            "and only one table is read. Leave them out."
        )
    else:
        (data,) = (keyed or sheets).values()
    return replace(data, notes=(*notes, *data.notes))


def _option(name: str, values: Iterable[str]) -> str:
    return " ".join(f"{name} {shlex.quote(value)}" for value in values)


def _refuse_lost_sheets(sheets: dict[str, Data], keyed: dict[str, Data], design: Design) -> None:
    """A sheet without participants may be notes, but not if it has their ids or their columns."""
    headings = {fold(name) for data in keyed.values() for name in data.cells}
    named = (data.text_or_blanks(key_columns(data, design).person) for data in keyed.values())
    people = {person_key(cell, design) for cell in set().union(*named)}
    for name, data in sheets.items():
        if name in keyed or not any(map(is_numeric, data.cells.values())):
            continue
        ids = ({person_key(cell, design) for cell in set(cells)} for cells in data.cells.values())
        if headings & {*map(fold, data.cells)} or any(2 * len(i & people) > len(i) for i in ids):
            raise HraError(
                f"The sheet {name} has data, "
                "but no column headed as the participants' is in the others. "
                f"Head it alike, or leave it out with {_option('--skip-sheet', [name])}."
            )


class _Join:
    def __init__(self, sheets: dict[str, Data], design: Design) -> None:
        self._design = design
        self._notes = [note for data in sheets.values() for note in data.notes]
        self._spelling: dict[tuple[str, object], str] = {}
        self._same = {value_key(old): new for old, new in design.same_group.items()}
        self._sheets = [self._keyed(name, data) for name, data in sheets.items()]
        self._check_same_group()
        self._check_shared_keys()
        if design.groups_from:
            (name,) = sheets_named([design.groups_from], sheets, "The workbook")
            self._let_groups_stand(next(sheet for sheet in self._sheets if sheet.name == name))
        self._refuse_other_groups()

    def _keyed(self, name: str, data: Data) -> _Sheet:
        columns = key_columns(data, self._design)
        people, scenarios, groups = map(data.text_or_blanks, columns)
        scenario_keys = list(map(name_key, scenarios))
        ids = person_keys(data, columns.person or "", scenario_keys, self._design)
        for column, keys in ((columns.person, ids), (columns.scenario, scenario_keys)):
            if column and "" in keys:
                raise HraError(f"{data.place(keys.index(''))}: {column} is empty. Fill it in.")
        for what, keys, cells in (("person", ids, people), ("scenario", scenario_keys, scenarios)):
            for key, cell in zip(keys, cells, strict=True):
                self._spelling.setdefault((what, key), cell)
        labels = {cell: self._group(cell) for cell in dict.fromkeys(groups)}
        rows = zip(ids, scenario_keys, map(labels.__getitem__, groups), strict=True)
        return _Sheet(name, data, columns, [_Key(*row) for row in rows], cache(data.measures))

    def _group(self, cell: str) -> str:
        label = self._same.get(value_key(cell), cell)
        return self._spelling.setdefault(("group", value_key(label)), label)

    def _check_same_group(self) -> None:
        grouped = (s.data.cells[s.columns.group] for s in self._sheets if s.columns.group)
        cells = set().union(*grouped)
        known = set(map(value_key, cells))
        if lacking := [old for old in self._design.same_group if value_key(old) not in known]:
            raise HraError(
                f"No sheet has a group {lacking[0]}. There are {listing(sorted(cells))}."
            )
        if self._same:
            self._notes.append(f"{len(self._same)} group name(s) stand for others, as stated.")

    def _check_shared_keys(self) -> None:
        """Sheets with the same columns hold other rows, and sheets with other columns the same."""
        for sheet in self._sheets:
            others = [other for other in self._sheets if other is not sheet]
            if any(other.headings == sheet.headings for other in others):
                continue
            for part, what in (("person", "participant"), ("scenario", "scenario")):
                ours = {getattr(key, part) for key in sheet.keys} - {""}
                theirs = {getattr(key, part) for other in others for key in other.keys} - {""}
                if ours and theirs and not ours & theirs:
                    here, there = (self._spelling[part, min(keys)] for keys in (ours, theirs))
                    raise HraError(
                        f"The sheet {sheet.name} shares no {what} with the others: it has {here}, "
                        f"and they {there}. Name them alike, or choose sheets with `sheets`."
                    )

    def _let_groups_stand(self, source: _Sheet) -> None:
        """The other sheets' rows take the group that this one gives the person."""
        stated, changed = source.groups_by_person(), 0
        if not stated:
            raise HraError(f"The sheet {source.name} has no groups. Name another in `groups_from`.")
        by_scenario = defaultdict(set)
        for key in source.keys:
            by_scenario[key[:2]].add(key.group)
        for sheet in self._sheets:
            for row, key in enumerate(sheet.keys):
                groups = by_scenario.get(key[:2]) or stated.get(key.person, set())
                if key.group and len(groups) == 1 and not groups & {key.group, ""}:
                    sheet.keys[row] = key._replace(group=min(groups))
                    changed += 1
        self._notes.append(f"As stated, one sheet's groups stand, which moves {changed:,} row(s).")

    def _refuse_other_groups(self) -> None:
        is_stated = self._design.paired is not None
        sheets = self._stacked() if is_stated else self._sheets
        if any(sheet.is_crossed() for sheet in sheets):
            if not is_stated:
                self._refuse_other_conditions()
            return

        def differ(ours: set[str], theirs: set[str]) -> bool:
            return not ours & theirs if is_stated else ours != theirs

        groups = [(sheet, sheet.groups_by_person()) for sheet in sheets]
        disputes = [
            (first, second, people)
            for (first, ours), (second, theirs) in combinations(groups, 2)
            if (people := [p for p in ours if p in theirs and differ(ours[p], theirs[p])])
        ]
        if not disputes:
            return
        first, second, people = disputes[0]
        here = " and ".join(sorted(first.groups_by_person()[people[0]]))
        there = " and ".join(sorted(second.groups_by_person()[people[0]]))
        who = self._spelling["person", people[0]]
        if first.headings == second.headings:
            raise HraError(
                f"The sheets {first.name} and {second.name} give people of different groups the "
                f"same names, such as {who}. Give --paired if they are the same people, or "
                "--independent if they are not."
            )
        disputed = {person for _, _, people in disputes for person in people}
        fullest = max(groups, key=lambda pair: len(disputed & pair[1].keys()))[0]
        raise HraError(
            "The sheets disagree on the groups: "
            f"{first.name} puts {who} in {here}, and {second.name} in {there}. "
            f"{_proposal(self._sheets)} Or let one sheet's groups stand for its people, "
            f"as with {_option('--groups-from', [fullest.name])}."
        )

    def _stacked(self) -> list[_Sheet]:
        """The keys of sheets with the same columns, as if they were one sheet's."""
        stacks: dict[frozenset[str], _Sheet] = {}
        for sheet in self._sheets:
            stacks.setdefault(frozenset(sheet.headings), replace(sheet, keys=[])).keys += sheet.keys
        return list(stacks.values())

    def _refuse_other_conditions(self) -> None:
        """A sheet may lack a condition, but two that each lack the other's spell one twice."""
        labels = [(s, {key.group for key in s.keys} - {""}) for s in self._sheets]
        for (first, ours), (second, theirs) in combinations(labels, 2):
            if ours - theirs and theirs - ours:
                here, there = min(ours - theirs), min(theirs - ours)
                raise HraError(
                    f"The sheet {first.name} has the group {here}, and {second.name} has {there}. "
                    f"Say which are one, as with {_option('--same-group', [f'{there}={here}'])}, "
                    "or give --paired if they are different conditions of the same people."
                )

    def _whole_keys(self) -> list[_Key]:
        """Those of all sheets, each filled in from the person's others as far as they go."""
        by_person: dict[str, list[_Key]] = defaultdict(list)
        stated = dict.fromkeys(key for sheet in self._sheets for key in sheet.keys)
        for key in stated:
            by_person[key.person].append(key)
        groups_of = {who: {key.group for key in keys} - {""} for who, keys in by_person.items()}

        def filled(key: _Key) -> Iterator[_Key]:
            others, groups = by_person[key.person], groups_of[key.person]
            if not key.group and len(groups) == 1:
                key = key._replace(group=min(groups))
            elif not key.group and groups and self._design.paired is False:
                raise HraError(
                    f"{self._spelling['person', key.person]} is several people, "
                    "and a row with that id has no group. Give every sheet a column of groups."
                )
            is_whole = key.scenario and (key.group or not groups)
            is_covered = not is_whole and any(
                other != key
                and key.scenario in ("", other.scenario)
                and (key.group in ("", other.group) or (len(groups) == 1 and not key.scenario))
                and (other.group or other.scenario != key.scenario)
                for other in others
            )
            if not is_covered:
                yield key

        return list(dict.fromkeys(whole for key in stated for whole in filled(key)))

    def data(self) -> Data:
        keys, cells = self._whole_keys(), dict[str, list[str]]()
        spelt = (
            [self._spelling["person", key.person] for key in keys],
            [self._spelling.get(("scenario", key.scenario), "") for key in keys],
            [key.group for key in keys],
        )
        headings = zip(*(sheet.columns for sheet in self._sheets), strict=True)
        for names, column in zip(headings, spelt, strict=True):
            if name := next(filter(None, names), None):
                cells[name] = column
        for sheet in self._sheets:
            self._add(sheet, keys, cells)
        self._notes += respelling_notes(
            (key.person, cell)
            for sheet in self._sheets
            for key, cell in zip(sheet.keys, sheet.data.text(sheet.columns[0] or ""), strict=True)
        )
        first = self._sheets[0].data
        return Data(
            f"{first.sources[0].file}, joined",
            {name: texts(column) for name, column in cells.items()},
            np.arange(len(keys)) + 2,
            first.sources,
            doubtful=frozenset().union(*(sheet.data.doubtful for sheet in self._sheets)),
            notes=(f"The sheets are joined into {len(keys):,} rows.", *self._notes),
            layout=first.layout,
        )

    def _add(self, sheet: _Sheet, keys: Sequence[_Key], cells: dict[str, list[str]]) -> None:
        rows = defaultdict(list)
        for row, key in enumerate(sheet.keys):
            rows[key].append(row)
        matches = []
        for key in keys:
            wider = dict.fromkeys(product((key.scenario, ""), (key.group, "")))
            matches.append([row for of in wider for row in rows.get(_Key(key.person, *of), ())])
        repeated: set[int] = set()
        for column in (name for name in sheet.data.cells if name not in sheet.columns):
            if is_numeric(sheet.data.cells[column]):
                sheet.data.refuse_merged(column)
            values = [self._value(sheet, column, match, repeated) for match in matches]
            self._place(sheet, column, values, matches, cells)
        if repeated:
            done = "are averaged" if self._design.repeats == "mean" else "are left empty"
            self._notes.append(
                f"{len(repeated):,} rows of one sheet repeat a key with different values. "
                f"As asked, those cells {done}."
            )

    def _value(self, sheet: _Sheet, column: str, rows: list[int], repeated: set[int]) -> str:
        data = sheet.data
        filled = [row for row in rows if not is_blank(data.cells[column][row])]
        if len(filled) < 2 or len({value_key(data.cells[column][row]) for row in filled}) == 1:
            return str(data.cells[column][filled[0]]) if filled else ""
        if not self._design.repeats:
            who = self._spelling["person", sheet.keys[filled[0]].person]
            raise HraError(
                f"{data.origin}, rows {listing(map(str, data.lines[filled]))}: "
                f"{who} has several values of {column} for one scenario and group. "
                "Give --repeats mean to average such rows, --repeats empty to use none of them, "
                "or --scenario with the column that tells them apart."
            )
        repeated.update(filled)
        if self._design.repeats == "empty":
            return ""
        if not is_numeric(data.cells[column]):
            return "; ".join(sorted(set(data.cells[column][filled])))
        # In this form it cannot be taken for a number with a mark for thousands.
        return f"{sheet.measures(column)[filled].mean():.17e}"

    def _place(
        self,
        sheet: _Sheet,
        column: str,
        values: list[str],
        matches: list[list[int]],
        cells: dict[str, list[str]],
    ) -> None:
        """A column that an earlier sheet has is the same measure, unless most of it differs."""
        same = next((name for name in cells if fold(name) == fold(column)), None)
        if same is None:
            cells[column] = values
            return
        both = [row for row, pair in enumerate(zip(cells[same], values, strict=True)) if all(pair)]
        differing = [row for row in both if value_key(cells[same][row]) != value_key(values[row])]
        if not differing:
            cells[same] = [old or new for old, new in zip(cells[same], values, strict=True)]
        elif 2 * len(both) > sum(map(bool, values)):
            cells[f"{column} ({sheet.name})"] = values
        else:
            rows = [row for index in differing for row in matches[index]]
            skipping = sheet.data.layout.skipping(sheet.data.lines[rows].tolist())
            raise HraError(
                f"{sheet.data.place(rows[0])}: "
                f"another sheet has another {column} for the same person and scenario. "
                f"Correct the id, or leave the row out with {skipping}."
            )


def _proposal(sheets: Sequence[_Sheet]) -> str:
    """The options that would make each sheet agree with those before it."""
    known: dict[str, set[str]] = {}
    same: dict[str, str] = {}
    skipped = []
    for sheet in sheets:
        groups, labels = sheet.groups_by_person(), set().union(*known.values())
        meanings: dict[str, Counter[str]] = defaultdict(Counter)
        for person in groups.keys() & known.keys():
            for label in groups[person] - labels:
                meanings[label].update(known[person])
        renamed = {label: min(names) for label, names in meanings.items() if len(names) == 1}
        groups = {p: {renamed.get(label, label) for label in names} for p, names in groups.items()}
        if any(known.get(person, names) != names for person, names in groups.items()):
            skipped.append(sheet.name)
        else:
            same |= renamed
            known |= groups
    reasons, options = [], []
    if same:
        pairs = sorted(same.items())
        reasons.append(" and ".join(f"{old} is {new}" for old, new in pairs))
        options.append(_option("--same-group", (f"{old}={new}" for old, new in pairs)))
    if skipped:
        reasons.append(f"{listing(skipped)} cannot be trusted")
        options.append(_option("--skip-sheet", skipped))
    return f"If {', and '.join(reasons)}, give {' '.join(options)}."
