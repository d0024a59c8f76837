"""Data of several people or runs: each one's own verdict, and the shares among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hra.base.errors import HraError
from hra.evidence.data import PEOPLE, Data, Indices, column_for, name_key, runs_of
from hra.evidence.exhibits import WHO, Exhibit, exhibit
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Slice
from hra.evidence.inputs import is_numeric


@dataclass(frozen=True)
class Runs:
    """`column` tells them apart, if one does."""

    runs: list[Data]
    column: str | None

    @property
    def remedy(self) -> str:
        if self.column:
            return f"Choose one with --where {self.column}=NAME."
        return "Choose one with --where, or give each a file of its own."

    @property
    def names(self) -> list[str]:
        return [str(run.text_or_blanks(run.find(self.column or "file"))[0]) for run in self.runs]


def runs_in(parts: Sequence[Data], fitted: Fitted | None, is_sliced: bool) -> Runs:
    """Only a fitted generator takes several people or runs in one file."""
    runs, column = [], "file" if len(parts) > 1 else None
    for part in parts:
        person = _person_column(part, fitted)
        if person and len({*map(name_key, part.cells[person])} - {""}) > 1:
            if not fitted:
                remedy = f"Choose one with --where {person}=NAME."
                raise HraError(f"{part.origin} has several people in {person}. {remedy}")
            column = person
        elif fitted and not (person or is_sliced) and _has_a_row_each(part, fitted):
            column = person = _id_column(part, fitted)
        runs += runs_of(part, person if fitted else None)
    if not fitted and len(runs) > len(parts):
        remedy = "Sort the rows, or choose one run with `where`."
        raise HraError(f"{runs[1].place(0)}: the time goes back. {remedy}")
    return Runs(runs, column)


def _person_column(part: Data, fitted: Fitted | None) -> str | None:
    person = part.find(fitted.person) if fitted else None
    # A model that was held out by file or by run must not mix people either.
    if not person or person in part.bookkeeping:
        person = column_for(part, None, PEOPLE)
    return None if fitted and person in {input_.column for input_ in fitted.inputs} else person


def _has_a_row_each(part: Data, fitted: Fitted) -> bool:
    """A model that learnt from one row of each person is given such rows."""
    is_ordered = part.time is not None or part.find("slice")
    return fitted.card.cases == fitted.card.people and len(part) > 1 and not is_ordered


def _id_column(part: Data, fitted: Fitted) -> str:
    used = {fitted.target, *(part.find(input_.column) for input_ in fitted.inputs)}
    others = {name: part.cells[name] for name in part.columns if name not in used}
    unique = [name for name, cells in others.items() if len({*map(name_key, cells)}) == len(part)]
    return min(unique, key=lambda name: is_numeric(others[name]), default="line")


def drawn_from(members: Sequence[Slice], shares: Sequence[float]) -> Slice:
    """The finding for one of them, drawn at random: under the `shares`, it gives the mean of their
    probabilities. A mean of log-likelihoods would favour whichever class nobody rules out."""
    if not (known := [member for member in members if member.likelihood]):
        return members[0]
    likelihood = np.mean([_probabilities(member, shares) for member in known], axis=0) / shares
    return Slice(
        cases=sum(member.cases for member in known),
        verdict=f"one of {len(known):,}",
        likelihood=tuple((likelihood / likelihood.max()).tolist()),
        is_doubtful=any(member.is_doubtful for member in known),
    )


def _probabilities(member: Slice, shares: Sequence[float]) -> list[float]:
    if member.likelihood is None:
        return [np.nan] * len(shares)
    joint = np.multiply(member.likelihood, shares)
    return list(joint / joint.sum())


def group_exhibits(
    runs: Runs,
    members: Sequence[Slice],
    classes: Sequence[str],
    shares: Sequence[float],
    remarks: Sequence[Exhibit],
) -> Iterator[Exhibit]:
    """The shares, the generator's own `remarks` with whose each line is, and then each member."""
    probabilities = np.array([_probabilities(member, shares) for member in members])
    if not len(known := probabilities[~np.isnan(probabilities[:, 0])]):
        return
    counts: Indices = np.bincount(known.argmax(1), minlength=len(classes))
    columns = {"Likeliest for": counts, "Share": counts / len(known), "Expected": known.mean(0)}
    yield exhibit(f"The shares among {len(known):,}", {"Class": classes, **columns})
    names = runs.names
    whose = {line: name for run, name in zip(runs.runs, names, strict=True) for line in run.lines}
    is_one_file = len(whose) == sum(map(len, runs.runs))
    for remark in remarks:
        if is_one_file and "Line" in remark.header and not remark.plot:
            at = remark.header.index("Line")
            rows = tuple((*row[:at], whose[row[at]], *row[at:]) for row in remark.rows)
            header = (*remark.header[:at], WHO, *remark.header[at:])
            yield remark.model_copy(update={"header": header, "rows": rows})
        else:
            yield remark
    likeliest = [
        classes[row.argmax()] if member.likelihood else f"none: {member.verdict}"
        for member, row in zip(members, probabilities, strict=True)
    ]
    each = {WHO: names, "From line": [run.lines[0] for run in runs.runs], "Likeliest": likeliest}
    by_class = {f"P({name})": p for name, p in zip(classes, probabilities.T, strict=True)}
    yield exhibit("Each one alone", each | by_class)
