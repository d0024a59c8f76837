import numpy as np
import pytest

import hra
from hra.weights.comparisons import Comparisons
from hra.weights.scale import read_ratio


@pytest.mark.parametrize(
    ("text", "ratio"),
    [
        ("0.11", 1 / 9),
        ("0.12", 1 / 8),
        ("0.13", 1 / 8),
        ("0.167", 1 / 6),
        ("0.3", 0.3),
        ("2.5", 2.5),
        ("=1/3", 1 / 3),
    ],
)
def test_rounded_reciprocals(text, ratio):
    assert read_ratio(text) == ratio


def test_the_next_pair_connects_first_and_then_narrows_the_weights_most():
    truth = dict(zip("abcde", (1, 8, 2, 1, 4), strict=True))
    judgment, asked = hra.Judgment("x", tuple(truth)), []
    for _ in range(4):
        asked.append(pair := judgment.next_pair("A"))
        judgment = judgment.with_answer("A", *pair, truth[pair[0]] / truth[pair[1]])
    assert [*judgment.weights().weights.values()] == pytest.approx(np.array([1, 8, 2, 1, 4]) / 16)

    def variance(pairs):
        design = np.array([[(n == a) - (n == b) for n in truth] for a, b in pairs], float)
        noise = np.random.default_rng(1).normal(0, 0.01, (len(pairs), 20_000))
        odds = np.array([*truth.values()])[:, None] * np.exp(np.linalg.pinv(design) @ noise)
        return (odds / odds.sum(axis=0)).var(axis=1).sum()

    others = [pair for pair in judgment.pairs if pair not in asked]
    assert judgment.next_pair("A") == min(others, key=lambda pair: variance([*asked, pair]))


def test_remarks_follow_a_new_name():
    said = Comparisons(expert="e", items=("a", "b"), remarks=(("a", "b", "cannot say"),))
    assert said.renamed({"a": "c"}).remarks == (("c", "b", "cannot say"),)
