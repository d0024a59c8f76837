import numpy as np
import pytest
from scipy.stats import truncnorm

from elicitation.errors import ElicitationError
from elicitation.recipes import anchored, r_index, ranked, weighted_sum


@pytest.mark.parametrize(
    ("weights", "states", "relative", "absolute"),
    [
        ([0.5, 0.5], (0, 0), [0.8668, 0.1173, 0.0159], [0.8668, 0.1173, 0.0159]),
        ([0.5, 0.5], (0, 2), [0.1065, 0.7870, 0.1065], [1 / 3] * 3),
        ([0.5, 0.3, 0.2], (0, 1, 2), [0.2835, 0.6310, 0.0854], [0.4346, 0.4346, 0.1309]),
    ],
)
def test_r_index_known_answers(weights, states, relative, absolute):
    sizes = [3] * len(weights)
    assert r_index(weights, sizes, 3, 2)[states] == pytest.approx(relative, abs=1e-4)
    assert r_index(weights, sizes, 3, 2, "absolute")[states] == pytest.approx(absolute, abs=1e-4)


def test_a_parent_is_rescaled_to_the_child_without_rounding():
    table = r_index([1], [3], 2, 2)
    assert table[:, 0] == pytest.approx([0.881, 0.5, 0.119], abs=1e-3)
    assert r_index([1], [3], 2, 2, reverse=[0]) == pytest.approx(table[::-1])


def test_a_large_r_is_still_a_table():
    assert r_index([1], [3], 2, 1e6).tolist() == [[1, 0], [0.5, 0.5], [0, 1]]


def test_anchored_known_answer():
    table = anchored([0.5, 0.5], [3, 3], 0.001, 0.1)
    assert [table[0, 2, 0], table[2, 2, 0], table[0, 0, 0]] == pytest.approx([0.01, 0.001, 0.1])
    assert table.sum(axis=-1) == pytest.approx(np.ones((3, 3)))


def test_a_nominal_anchor_bends_the_line():
    failing = anchored([1], [5], 1e-4, 0.4, nominal=0.1)[:, 0]
    assert failing == pytest.approx([0.4, 0.2, 0.1, np.sqrt(1e-5), 1e-4])


def test_one_state_can_be_enough_to_fail():
    failing = anchored([1, 1], [2, 3], 0.001, 0.1, enough=[(1, 0)])[..., 0]
    assert failing[:, 0].tolist() == [1, 1]
    assert failing[:, 2] == pytest.approx([0.01, 0.001])


def test_recipes_take_a_batch():
    weights = np.array([[1, 1], [3, 1]])
    assert r_index(weights, [3, 3], 3, [2, np.log(3)])[:, 0, 0] == pytest.approx(
        np.array([[0.8668, 0.1173, 0.0159], [9 / 13, 3 / 13, 1 / 13]]), abs=1e-4
    )
    assert anchored(weights, [3, 3], [1e-3, 1e-4], [0.1, 1])[:, 0, 2, 0] == pytest.approx(
        [0.01, 0.1]
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: r_index([0, 0], [3, 3], 3, 2), "above zero"),
        (lambda: r_index([1, -1], [3, 3], 3, 2), "zero or more"),
        (lambda: r_index([1], [3], 3, -1), "R must"),
        (lambda: r_index([1], [1], 3, 2), "two states"),
        (lambda: anchored([1], [3], 0.5, 0.1), "best ≤ worst"),
        (lambda: anchored([1], [3], 0, 0.1), "0 < best"),
        (lambda: anchored([1], [3], 0.01, 0.1, 0.5), "between"),
        (lambda: ranked([1], [3], 3, 1e40), "at most"),
    ],
)
def test_meaningless_recipes_are_refused(make, message):
    with pytest.raises(ElicitationError, match=message):
        make()


@pytest.mark.parametrize(
    ("function", "centre"),
    [("mean", 0.75 / 6 + 0.25 * 0.9), ("minimum", 1 / 6), ("maximum", 0.3)],
)
@pytest.mark.parametrize("variance", [0.002, 0.1])
def test_a_ranked_node_is_scipys_truncated_normal(function, centre, variance):
    spread = np.sqrt(variance)
    normal = truncnorm(-centre / spread, (1 - centre) / spread, centre, spread)
    row = ranked([3, 1], [3, 5], 4, variance, function)[0, 4]
    assert row == pytest.approx(-np.diff(normal.sf(np.linspace(0, 1, 5))), rel=1e-6, abs=0)


def test_a_weighted_sum_mixes_the_compatible_rows():
    rows = [np.array([[0.6, 0.4], [0.1, 0.9]]), np.array([[0.5, 0.5], [0.3, 0.7], [0.2, 0.8]])]
    assert weighted_sum([7, 3], rows)[..., 0] == pytest.approx(
        np.array([[0.57, 0.51, 0.48], [0.22, 0.16, 0.13]])
    )
