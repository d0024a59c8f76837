"""The values of the methods' tables, which were taken at second hand, and checks of them."""

import csv
from dataclasses import dataclass
from importlib.resources import files

from hra.base.records import Record


@dataclass(frozen=True)
class TableValue:
    """`key` names it in a command, and `table` is where the publication has it.

    A correction must lie from `least` to `most`. `doubt` is what is known against the copy.
    """

    key: str
    value: float
    table: str
    least: float = 0.0
    most: float = 1.0
    doubt: str = ""


class ValueCheck(Record):
    """Somebody has looked the value up in the `source`. `shipped` is what hra had for it then."""

    shipped: float
    corrected: float | None = None
    source: str
    reason: str = ""
    by: str
    time: str


@dataclass(frozen=True)
class UsedValue:
    """A value as this study has it."""

    tabled: TableValue
    check: ValueCheck | None

    @property
    def value(self) -> float:
        corrected = self.check.corrected if self.check else None
        return self.tabled.value if corrected is None else corrected

    @property
    def is_checked(self) -> bool:
        """A check does not hold for another figure, as a later release may ship."""
        check = self.check
        return check is not None and (
            check.corrected is not None or check.shipped == self.tabled.value
        )

    @property
    def standing(self) -> str:
        if not (self.check and self.is_checked):
            return f"second-hand, not checked. {self.tabled.doubt}".strip(". ")
        done = f"by {self.check.by} on {self.check.time[:10]} against {self.check.source}"
        if self.check.corrected is None:
            return f"checked {done}"
        return f"corrected from {self.check.shipped:g} {done}: {self.check.reason}"

    @property
    def source(self) -> str:
        return f"{self.tabled.table} ({self.standing})"

    def to_dict(self) -> dict[str, object]:
        described = {"key": self.tabled.key, "value": self.value, "table": self.tabled.table}
        return described | {"checked": self.is_checked, "standing": self.standing}


def shipped_rows(package: str | None, file: str) -> list[dict[str, str]]:
    text = (files(str(package)) / file).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
