"""How a judgment is arranged: its groups of items, and how its experts are combined."""

import re
from collections.abc import Mapping, Sequence

from elicitation.panels import Aggregate, Level
from hra.base.errors import HraError
from hra.base.names import listing
from hra.base.records import Record

TOP = ""

Groups = Mapping[str, Sequence[str]]


class Setup(Record):
    """A group's members are items or other groups."""

    groups: dict[str, tuple[str, ...]] = {}
    aggregate: Aggregate = "judgments"


def read_groups(text: str) -> dict[str, list[str]]:
    """`crew: training, teamwork`, on lines or between semicolons."""
    groups: dict[str, list[str]] = {}
    for line in filter(str.strip, re.split(r"[;\n]", text) if text.strip() != "none" else ()):
        name, colon, members = (each.strip() for each in line.partition(":"))
        if not colon or name in groups:
            raise HraError(
                f"{line.strip()} cannot be read. Name each group once, as crew: training, teamwork."
            )
        groups[name] = [each.strip() for each in members.split(",") if each.strip()]
    return groups


def check_groups(items: Sequence[str], groups: Groups) -> None:
    members = [member for own in groups.values() for member in own]
    for name, own in groups.items():
        if not name.strip() or name in items:
            raise HraError(f"A group cannot be called {name!r}. Give it a name that no item has.")
        if len(own) < 2:
            raise HraError(f"The group {name} needs two members or more.")
    for member in members:
        if member not in (*items, *groups):
            raise HraError(
                f"There is no item or group {member}. Choose from: {listing(items, 30)}."
            )
        if members.count(member) > 1:
            raise HraError(f"{member} is in two groups. Keep it in one.")
    if circle := groups.keys() - levels_of(items, groups).keys():
        raise HraError(f"The group {min(circle)} would be inside itself. Take it out.")


def levels_of(items: Sequence[str], groups: Groups) -> dict[str, tuple[str, ...]]:
    """From the top down. Members that are no items any more are left out."""
    groups = {name: own for name, own in groups.items() if name not in items}

    def is_alive(name: str) -> bool:
        return name in items or any(map(is_alive, groups.get(name, ())))

    inside = {member for own in groups.values() for member in own}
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
