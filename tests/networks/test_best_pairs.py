import random
from math import prod

import pytest
from opt_einsum.paths import DynamicProgramming, linear_to_ssa

from networks.engine.best_pairs import best_pairs


def cost_of(pairs, inputs, output, lengths):
    left, cost = dict(enumerate(inputs)), 0
    for number, (a, b) in enumerate(pairs, len(inputs)):
        joint = left.pop(a) | left.pop(b)
        left[number] = joint & output.union(*left.values())
        cost += prod(map(lengths.get, joint)) + 64 * prod(map(lengths.get, left[number]))
    assert len(left) == 1
    return cost


@pytest.mark.parametrize("seed", range(30))
def test_the_order_is_as_cheap_as_that_of_opt_einsums_search(seed):
    draw = random.Random(seed)
    lengths = {name: draw.choice([2, 3, 5, 256]) for name in "abcdefghij"} | {"all": 1}
    inputs = [{"all"} for _ in range(3 + seed % 6)]
    for name in "abcdefghij":
        for each in draw.sample(inputs, draw.randint(2, 3)):
            each.add(name)
    problem = [*map(frozenset, inputs)], frozenset(draw.sample("abcdefghij", 2)), lengths
    search = DynamicProgramming(minimize="combo", cost_cap=False, search_outer=True)
    truth = cost_of(linear_to_ssa(search(*problem)), *problem)
    assert cost_of(best_pairs(*problem), *problem) == truth
