"""Which of a file's matrices are meant: one, or one for each expert."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from hra.base.errors import HraError
from hra.base.names import fold, listing
from hra.base.remedies import option_text
from hra.judgments.matrices import Matrix, matrices_in
from hra.tables.grid import Grid
from hra.tables.layout import TableLayout, as_option
from hra.tables.shaping import laid_out

_MOST_LISTED, _SAME = 12, 0.03


class Found(NamedTuple):
    """The sheet of a text file has no name."""

    sheet: str
    matrix: Matrix

    @property
    def range(self) -> str:
        return f"{self.sheet.replace(',', ' ')}!{self.matrix.area}".removeprefix("!")

    def repeats(self, other: "Found") -> bool:
        ours, theirs = self.matrix.logarithms, other.matrix.logarithms
        return ours.keys() == theirs.keys() and all(abs(ours[k] - theirs[k]) < _SAME for k in ours)


def all_found(grids: Mapping[str, Grid], layout: TableLayout) -> list[Found]:
    """On the sheet and in the ranges that the layout names, or else everywhere."""
    common, found = layout.common, list[Found]()
    named = [title for title in grids if fold(title) == fold(common.sheet or "")]
    if common.sheet and not (named or "" in grids):
        raise HraError(f"There is no sheet {common.sheet}. The file has: {listing(grids)}.")
    for title in named or grids:
        is_settled = layout.area or not common.range or ("" in grids and layout.prefix)
        areas = [layout.area] if is_settled else common.ranges_of(title, grids)
        for area in areas:
            try:
                grid = laid_out(grids[title], replace(layout, area=area))
            except HraError:
                if named or len(grids) == 1:
                    raise
                continue
            found += (Found(title, matrix) for matrix in matrices_in(grid))
    return found


def chosen(
    file: str, grids: Mapping[str, Grid], layout: TableLayout, is_panel: bool
) -> list[Found]:
    """A matrix that is copied for the workings counts once."""
    found = all_found(grids, layout)
    if is_panel and len(layout.common.range) > 1:
        if len(found) != len(layout.common.range):
            ranges = listing(each.range for each in found)
            raise HraError(f"Not every range holds one matrix. Those that do: {ranges}.")
        return found
    distinct = _distinct(found, across_sheets=not is_panel)
    if len({each.matrix.keys for each in distinct} if is_panel else distinct) > 1:
        raise HraError(_list_of(file, _distinct(found, across_sheets=False)))
    if is_panel and distinct:
        everywhere = TableLayout(
            missing=layout.missing, common=layout.common.with_(range=(), sheet=None)
        )
        return _panel(
            file, distinct[0], _distinct(all_found(grids, everywhere), across_sheets=False)
        )
    return distinct


def _distinct(found: Sequence[Found], across_sheets: bool) -> list[Found]:
    kept: list[Found] = []
    for each in found:
        rivals = kept if across_sheets else [k for k in kept[-50:] if k.sheet == each.sheet]
        if not any(each.repeats(rival) for rival in rivals[:200]):
            kept.append(each)
    return kept


def _list_of(file: str, found: Sequence[Found]) -> str:
    groups: dict[frozenset[str], list[Found]] = {}
    for each in found:
        groups.setdefault(each.matrix.keys, []).append(each)
    lines = []
    for group in list(groups.values())[:_MOST_LISTED]:
        if doubt := group[0].matrix.doubt:
            lines.append(f"There is one in {group[0].range}, but {doubt}. Check it.")
            continue
        first = option_text("--range", group[0].range)
        line = f"Of {listing(group[0].matrix.items, 5, 24)}: give {first}"
        if group[1:]:
            others = listing((each.range for each in group[1:]), 6)
            line += f" for the first of {len(group)}, or name one of {others}. "
            line += f"If each is one expert's, give --panel {first}"
        lines.append(f"{line}.")
    if len(groups) > _MOST_LISTED:
        lines.append(
            f"{len(groups) - _MOST_LISTED} more have other items. Name a `sheet` for them."
        )
    return "\n".join([f"{file} has {len(found):,} matrices.", *lines])


def _panel(file: str, first: Found, found: Sequence[Found]) -> list[Found]:
    """All with its items, wherever they stand."""
    keys = first.matrix.keys
    panel = [each for each in found if each.matrix.keys == keys]
    sheets = {each.sheet for each in panel}
    _refuse_several_questions(file, first, panel)
    # The analyst has said that the first is whole, and so are those that stand as it does.
    panel = [
        _trusted(each) if each.matrix.area == first.matrix.area and not first.matrix.doubt else each
        for each in panel
    ]
    for each in found:
        if each.sheet not in sheets and 2 * len(each.matrix.keys & keys) >= len(keys):
            raise HraError(
                f"{file}: {each.range} compares {listing(each.matrix.items, 15)}, and "
                f"{first.range} {listing(first.matrix.items, 15)}. "
                f"To leave it out, give {_exactly(panel)}."
            )
    for each in panel if len(panel) > 2 else ():
        others = [other for other in panel if other is not each]
        if _is_their_mean(each, others):
            raise HraError(
                f"{file}: {each.range} is the mean of the other matrices, and no expert's. "
                f"To leave it out, give {_exactly(others)}."
            )
    return panel


def _trusted(found: Found) -> Found:
    return found._replace(matrix=replace(found.matrix, doubt=""))


def _refuse_several_questions(file: str, first: Found, panel: Sequence[Found]) -> None:
    """Experts stand in one line: across, down, or from sheet to sheet. Where the same items are
    compared in more ways than that, it is under several criteria."""
    area = first.matrix.area
    on_its_sheet = [each for each in panel if each.sheet == first.sheet]
    lines = (
        [each for each in on_its_sheet if each.matrix.area.top == area.top],
        [each for each in on_its_sheet if each.matrix.area.left == area.left],
        [each for each in panel if each.matrix.area == area],
    )
    is_one_to_a_sheet = len({each.sheet for each in panel}) == len(panel)
    if not is_one_to_a_sheet and all(len(line) < len(panel) for line in lines):
        offers = " or ".join(
            _exactly(line) for line in (*filter(lambda line: line[1:], lines),) or [panel]
        )
        raise HraError(
            f"{file} has {len(panel)} matrices of {listing(first.matrix.items, 4)}, which may "
            f"answer several questions. For the experts of one, give {offers}."
        )


def _exactly(panel: Sequence[Found]) -> str:
    return f"--panel {as_option('--range', (each.range for each in panel))}"


def _is_their_mean(found: Found, others: Sequence[Found]) -> bool:
    theirs = [other.matrix.logarithms for other in others]
    is_mean = all(
        abs(log - fmean(logs.get(pair, log) for logs in theirs)) < _SAME
        for pair, log in found.matrix.logarithms.items()
    )
    return is_mean and not any(map(found.repeats, others))
