"""From a file's records of cut sets to those that a study holds, whatever the format."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.records import Source
from hra.failures.psa_lines import Conditions
from hra.psa.kinds import Branch, CutSets


class CutSetRecord(NamedTuple):
    """`read` gives each cut set's events, with a / before a success.

    One that stands `alone`, as a fault tree does, is never added to another.
    """

    branch: Branch
    read: Callable[[], Iterable[Sequence[str]]]
    conditions: Conditions = Conditions()
    alone: bool = False


def _titles(records: Sequence[CutSetRecord]) -> list[str]:
    """An end state may have a record for each model type."""
    kinds = Counter(name for name, _ in {(r.branch.end_state, r.conditions) for r in records})
    return [
        name if kinds[name := r.branch.end_state] == 1 else f"{name} {r.conditions}"
        for r in records
    ]


def _fits(wanted: str, names: Iterable[str]) -> bool:
    if "*" in wanted:
        return any(fnmatchcase(name.casefold(), wanted.casefold()) for name in names if name)
    return fold(wanted) in map(fold, filter(None, names))


def chosen(records: Sequence[CutSetRecord], end_state: str | None, file: str) -> list[CutSetRecord]:
    """Those that are named, with commas between; or else all that can be added up."""
    if not records:
        raise HraError(f"{file} has no cut sets.")
    titles = _titles(records)
    known = listing(dict.fromkeys(titles)) or "no end state"
    refusal = HraError(f"{file} has cut sets of {known}. Name one, with `end_state`.")
    kept = [record for record in records if not record.alone] or list(records)
    if end_state:
        names = [(title, r.branch.tree) for title, r in zip(titles, records, strict=True)]
        is_one_name = any(_fits(end_state, own) for own in names)
        wanted = [end_state] if is_one_name else [name.strip() for name in end_state.split(",")]
        if not all(any(_fits(name, own) for own in names) for name in wanted):
            raise refusal
        kept = [
            r for r, own in zip(records, names, strict=True) if any(_fits(n, own) for n in wanted)
        ]
    is_mixed = len(kept) > 1 and any(record.alone for record in kept)
    if is_mixed or len({record.conditions for record in kept}) != 1:
        raise refusal
    return kept


def cut_sets_of(records: Sequence[CutSetRecord], source: Source, **more: object) -> CutSets:
    numbers, signed, sets, branches = dict[str, int](), dict[str, int](), [], []

    def number(name: str) -> int:
        place = numbers.setdefault(name.removeprefix("/"), len(numbers) + 1)
        return signed.setdefault(name, -place if name.startswith("/") else place)

    for record in records:
        own = [tuple(dict.fromkeys([signed.get(n) or number(n) for n in s])) for s in record.read()]
        branches.append(record.branch.model_copy(update={"count": len(own)}))
        sets += own
    if not sets:
        raise HraError(f"{source.file} has no cut set. Nothing was imported.")
    ends = list(dict.fromkeys(branch.end_state for branch in branches))
    is_plain = len(branches) == 1 and not (branches[0].tree or branches[0].sequence)
    header = {
        "source": source,
        "end_state": ends[0] if len(ends) == 1 else f"{len(ends)} end states",
        "branches": () if is_plain else tuple(branches),
        **records[0].conditions._asdict(),
    }
    return CutSets.model_validate({"names": tuple(numbers), "sets": sets, **header, **more})
