import pytest

from hra.blocks.wording import counted, frequency


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (0, "no crew"),
        (1e-12, "fewer than 1 crew in 1,000,000,000"),
        (0.0025, "about 25 crews in 10,000"),
        (0.01, "about 1 crew in 100"),
        (0.997, "all but about 3 crews in 1,000"),
        (1 - 1e-12, "all but fewer than 1 crew in 1,000,000,000"),
        (1, "every crew"),
    ],
)
def test_a_probability_as_a_count_of_crews(value, words):
    assert frequency(value) == words


def test_a_noun_agrees_with_its_count():
    assert [counted(n, "slice") for n in (0, 1, 1200)] == ["0 slices", "1 slice", "1,200 slices"]
    assert [counted(n, "entry", "entries") for n in (1, 2)] == ["1 entry", "2 entries"]
