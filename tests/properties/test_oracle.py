"""Whole studies give what the published formulas and brute force give."""

from hypothesis import given

from tests.properties import oracle
from tests.properties.building import build
from tests.properties.figures import exactly, hep_figures, psa_figures, with_likelihoods
from tests.properties.plants import certain_plants
from tests.properties.seeding import seeded


@seeded(30)
@given(certain_plants)
def test_heps_joint_heps_and_the_total_are_those_of_brute_force(plant):
    with build(plant) as study:
        figures = hep_figures(study) | psa_figures(study)
        expected = oracle.figures(with_likelihoods(plant, study))
    assert {label: figures[label] for label in expected} == exactly(expected)
