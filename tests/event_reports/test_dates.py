import pytest

from event_reports.dates import read_dates
from event_reports.errors import ReportsError


def read(*cells, order=None):
    return read_dates(cells, lambda index: f"row {index}", order)


@pytest.mark.parametrize(
    "cell",
    [
        *("2020-01-31", "2020/1/31", "20200131", "2020-01-31T08:15:00", "2020年1月31日"),
        *("31.01.2020", "31/1/2020", "1/31/2020 8:15 PM", "1/31/20", "31-Jan-20"),
        *("31 January 2020", "Jan 31, 2020", "Friday, January 31st, 2020"),
    ],
)
def test_spellings_of_one_day(cell):
    assert read(cell) == ["2020-01-31"]


def test_a_date_keeps_the_precision_that_it_has():
    assert read("202001", "2020-01", "01/2020", "Jan 2020", "2020", "") == [
        *["2020-01"] * 4,
        "2020",
        "",
    ]


def test_the_column_settles_the_order():
    assert read("01/02/2020", "13/02/2020")[0] == "2020-02-01"
    assert read("01/02/2020", "02/13/2020")[0] == "2020-01-02"
    assert read("01/02/2020", order="mdy") == ["2020-01-02"]
    assert read("04.03.2021", "19.07.2022") == ["2021-03-04", "2022-07-19"]
    assert read("03.04.2020", order="mdy") == ["2020-03-04"]
    assert read("20-01-15", order="ymd") == read("15-01-20", "31-01-20")[:1] == ["2020-01-15"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2020"], "row 0.*--date-order"),
        (["03.04.2020"], "row 0.*--date-order"),
        (["04.03.2021", "07/19/2022"], "day first or month first"),
        (["20/01/15"], "year first or last"),
        (["13/02/2020", "02/13/2020"], "row 1"),
        (["2020-02-30"], "not a date"),
        (["1/31/65"], "--century-from 19"),
        (["20-01-15"], "year first or last"),
        (["19.07.2022", "03/04/2021"], "day first or month first"),
        (["soon"], "not a date"),
        (["43861"], "not a date"),
    ],
)
def test_doubtful_dates_are_refused(cells, message):
    with pytest.raises(ReportsError, match=message):
        read(*cells)
