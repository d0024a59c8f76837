"""The tables that are learnt from the reports."""

from collections.abc import Iterator

from hra.base.names import listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, formatted, percent, probability
from hra.ratings.learnt_tables import Estimate, Learnt, LearntRow, LearntTable

_MOST_ROWS = 27


def learnt_blocks(learnt: Learnt, target: str) -> Iterator[Block]:
    yield Paragraph(
        f"{counted(len(learnt.tables), 'table')} maximise the probability of the ratings of "
        f"{learnt.reports:,} reports, given {target}. Each elicited row is a Dirichlet prior worth "
        f"{learnt.sample_size:g} cases. Not mentioned counts as not poor, so where reports leave "
        "adverse factors out, P(poor) is too low. The intervals hold the error of sampling alone."
    )
    rows = [
        (name, *_cells(one.learnt), probability(one.half), probability(one.twice))
        for name, one in [*learnt.poor.items(), (target, learnt.probability)]
    ]
    caption = "P(poor) in all runs, and how far it leans on the failure's table"
    yield Table(caption, ("Node", "Learnt", "95%", "Half as steep", "Twice as steep"), rows)
    ends = sorted([learnt.probability.half, learnt.probability.twice])
    yield Paragraph(
        "Reports of failures cannot say how much a factor raises the chance of failing, so the "
        "failure's table is taken as true. Were the logarithms of the ratios between its rows half "
        f"or twice as large, the tables learnt would put P({target}) at {probability(ends[0])} "
        f"or {probability(ends[1])}."
    )
    yield from _row_tables(learnt.tables)
    left = [
        (name, "; ".join(table.elicited), "yes" if table.illustrative else "no")
        for name, table in learnt.tables.items()
        if table.elicited
    ]
    if left:
        header = ("Table", "From its recipe", "Illustrative")
        yield Table("What the reports leave to the recipes", header, left, labels=3)
    if names := listing(name for name, table in learnt.tables.items() if table.illustrative):
        yield Note(
            f"{names} stay illustrative, as part of each is still nobody's estimate. "
            "Give each a recipe of your own. The reports will update that too."
        )


def _cells(estimate: Estimate) -> tuple[str, str]:
    return probability(estimate.value), f"{probability(estimate.low)}–{probability(estimate.high)}"


def _row_tables(tables: dict[str, LearntTable]) -> Iterator[Table]:
    """Of a large table, the rows with the most reports."""
    header = ("Poor in", "Learnt", "95%", "Prior")
    single = {name: table.rows[0] for name, table in tables.items() if not table.rows[0].given}
    if single:
        caption = "P(poor): the reports, what is learnt, and the prior's share in that"
        yield Table(caption, ("Table", *header), [(n, *_row(r)) for n, r in single.items()])
    for name, table in tables.items():
        if name in single:
            continue
        largest = sorted(table.rows, key=lambda row: -row.reports)[:_MOST_ROWS]
        parents, caption = list(table.rows[0].given), f"P(poor) in the rows of {name}"
        if len(largest) < len(table.rows):
            caption += f", {len(largest)} of {len(table.rows):,}"
        rows = [
            (*(" or ".join(row.given.get(parent, ["any"])) for parent in parents), *_row(row))
            for row in table.rows
            if row in largest
        ]
        yield Table(caption, (*parents, *header), rows, labels=len(parents))


def _row(row: LearntRow) -> tuple[str, ...]:
    counts = f"{formatted(row.adverse, ',.0f')} of {formatted(row.reports, ',.0f')}"
    return counts, *_cells(row.poor), percent(row.prior_share, 0)
