"""NASA Aviation Safety Reporting System exports, and their analysts' codes."""

from event_reports.dates import DateOrder, read_dates
from event_reports.records import ASRS, Report
from hra.base.errors import HraError
from hra.base.names import fold
from hra.tables.grid import Grid, HeadedGrid, Row

FORMAT = ASRS
HUMAN_FACTORS, CONTRIBUTING = "Human Factors", "Contributing Factors"


def find_header(grid: Grid) -> int | None:
    """The row of field names. The groups above it only tell repeated fields apart."""
    return grid.find_headings("ACN", "Narrative")


def read(grid: Grid, header_index: int, date_order: DateOrder | None) -> list[Report]:
    """ASRS writes the year first, whatever `date_order` says."""
    table = HeadedGrid(grid, header_index)
    rows = list(table.rows())
    folded = list(map(fold, table.header))

    def columns(field: str) -> list[int]:
        return [i for i, name in enumerate(folded) if name == fold(field)]

    def values(row: Row, indices: list[int]) -> list[str]:
        return [row.cells[i] for i in indices if row.cells[i]]

    acn, date, synopsis, narratives = map(columns, ("ACN", "Date", "Synopsis", "Narrative"))
    groups = grid.rows[header_index - 1].cells if header_index else []
    narratives.sort(key=lambda i: "".join(groups[i : i + 1]))
    coded = {
        HUMAN_FACTORS: columns(HUMAN_FACTORS),
        CONTRIBUTING: columns("Contributing Factors / Situations"),
    }
    if coded[HUMAN_FACTORS] and not coded[CONTRIBUTING]:
        raise HraError(
            f"{grid.origin} has no column Contributing Factors / Situations, "
            "so its codes would be incomplete. Export it again with all fields."
        )
    cells = ["".join(values(row, date[:1])) for row in rows]
    dates = read_dates(cells, lambda i: grid.place(rows[i], "Date"))
    reports = []
    for row, when in zip(rows, dates, strict=True):
        id_, title = row.cells[acn[0]], " ".join(values(row, synopsis))
        if not id_:
            raise HraError(f"{grid.place(row, 'ACN')} is empty. Fill it or delete the row.")
        codes = {
            f"{field}: {code.strip()}"
            for field, indices in coded.items()
            for code in ";".join(values(row, indices)).split(";")
            if code.strip()
        }
        text = "\n\n".join(values(row, narratives))
        reports.append(
            Report(id=id_, title=title, date=when, text=text, codes=tuple(sorted(codes)))
        )
    return reports
