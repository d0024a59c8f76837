"""How a judgment is arranged: its groups of items, and how its experts are combined."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain

from elicitation.panels import Aggregate, Level
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record
from hra.base.typed_lists import split_names

TOP = ""

Groups = Mapping[str, Sequence[str]]


class Setup(Record):
    """A group's members are items or other groups."""

    groups: dict[str, tuple[str, ...]] = {}
    aggregate: Aggregate = "judgments"


def read_groups(text: str) -> dict[str, list[str]]:
    """`crew: training, teamwork`, on lines or between semicolons."""
    if text.strip() == "none":
        return {}
    groups: dict[str, list[str]] = {}
    for line in filter(str.strip, re.split(r"[;\n]", text)):
        name, colon, members = map(str.strip, line.partition(":"))
        if not colon or name in groups:
            raise HraError(
                f"{line.strip()} cannot be read. Name each group once, as crew: training, teamwork."
            )
        groups[name] = split_names(members)
    return groups


def groups_text(groups: Groups) -> str:
    return "; ".join(f"{group}: {', '.join(members)}" for group, members in groups.items())


def check_groups(items: Sequence[str], groups: Groups) -> None:
    for name, members in groups.items():
        if not name.strip() or name in items:
            raise HraError(f"A group cannot be called {name!r}. Give it a name that no item has.")
        if len(members) < 2:
            raise HraError(f"The group {name} needs two members or more.")
    for member, count in Counter(chain(*groups.values())).items():
        if member not in (*items, *groups):
            known = listing(items, 30)
            raise HraError(f"There is no item or group {member}. Choose from: {known}.")
        if count > 1:
            raise HraError(f"{member} is in two groups. Keep it in one.")
    if circle := groups.keys() - levels_of(items, groups).keys():
        raise HraError(f"The group {min(circle)} would be inside itself. Take it out.")


def levels_of(items: Sequence[str], groups: Groups) -> dict[str, tuple[str, ...]]:
    """From the top down. Members that are no items any more are left out."""
    groups = {name: members for name, members in groups.items() if name not in items}

    def is_alive(name: str) -> bool:
        return name in items or any(map(is_alive, groups.get(name, ())))

    inside = set(chain(*groups.values()))
    levels = {TOP: tuple(n for n in (*groups, *items) if n not in inside and is_alive(n))}
    waiting = list(levels[TOP])
    for name in waiting:
        if name in groups:
            levels[name] = tuple(filter(is_alive, groups[name]))
            waiting += levels[name]
    return levels


def numbered(items: Sequence[str], groups: Groups) -> tuple[list[str], list[Level]]:
    """The items and then the groups, and the levels as positions among those."""
    levels = levels_of(items, groups)
    names = [*items, *filter(None, levels)]
    return names, [
        Level(names.index(group) if group else None, tuple(map(names.index, members)))
        for group, members in levels.items()
    ]
