import pytest

from hra import HraError
from tui.lines import Cell, Column, Line, filtered, in_order

COLUMNS = (Column("Event"), Column("HEP", word="hep"), Column("Review"))
LINES = [
    Line(name, [Cell(name), Cell(str(hep), hep), Cell(review)], description)
    for name, hep, review, description in (
        ("afw-XHE", 0.02, "draft", "Fails to feed"),
        ("HPI-XHE", None, "draft", ""),
        ("AFW-XL", 0.3, "approved", "Fails to recover"),
    )
]


@pytest.mark.parametrize(
    ("text", "passing"),
    [
        ("", "afw-XHE HPI-XHE AFW-XL"),
        ("AFW draft", "afw-XHE"),
        ("-approved", "afw-XHE HPI-XHE"),
        ("*-xl", "AFW-XL"),
        ("recover", "AFW-XL"),
        ("HEP > 2e-2", "AFW-XL"),
        ("hep<=2%", "afw-XHE"),
    ],
)
def test_a_line_must_meet_every_term(text, passing):
    assert [line.key for line in filtered(LINES, COLUMNS, text)] == passing.split()


@pytest.mark.parametrize(("text", "message"), [("raw>2", "Use hep"), ("hep>high", "high")])
def test_a_comparison_that_cannot_be_made_is_refused(text, message):
    with pytest.raises(HraError, match=message):
        filtered(LINES, COLUMNS, text)


@pytest.mark.parametrize(
    ("place", "is_reversed", "order"),
    [
        (0, False, "afw-XHE AFW-XL HPI-XHE"),
        (1, False, "AFW-XL afw-XHE HPI-XHE"),
        (1, True, "afw-XHE AFW-XL HPI-XHE"),
    ],
)
def test_a_line_without_a_number_is_last_either_way(place, is_reversed, order):
    lines = in_order(LINES, place, COLUMNS[place], is_reversed)
    assert [line.key for line in lines] == order.split()
