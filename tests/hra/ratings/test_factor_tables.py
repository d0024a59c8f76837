"""Expected values are SPSS's printed output."""

import numpy as np
import pytest

import hra

SIX = ["political_orientation", "environmental_concern", "life_satisfaction"]
SIX += ["trust_government", "trust_media", "trust_science"]
# The factor under which SPSS prints each variable.
PLACES = (range(6), [0, 0, 2, 1, 2, 1])


@pytest.fixture(params=["survey_items_derived.csv", "survey_data.sav"])
def survey(corpus, request):
    return corpus / "factor" / request.param


def test_the_survey_gives_spss_s_components(survey):
    result = hra.factor_table(survey, SIX)
    assert result.pair_counts.min() == 2168
    assert result.kmo == pytest.approx(0.505, abs=1e-3)
    assert result.bartlett[:2] == pytest.approx((932.068, 15), abs=1e-3)
    assert result.eigenvalues == pytest.approx([1.600, 1.041, 1.017, 0.980, 0.949, 0.412], abs=1e-3)
    assert result.explained == pytest.approx([1.598, 1.039, 1.021], abs=1e-3)
    assert np.abs(result.loadings).max(axis=1) == pytest.approx(
        [0.887, 0.884, 0.789, 0.566, 0.620, 0.762], abs=1e-3
    )
    assert result.communalities == pytest.approx(
        [0.786, 0.783, 0.668, 0.347, 0.475, 0.598], abs=1e-3
    )
    assert (result.loadings.sum(axis=0) > 0).all()
    assert any("little common structure" in note for note in result.notes)


def test_the_survey_gives_spss_s_descriptives_and_alpha(survey):
    result = hra.factor_table(survey, SIX)
    first = result.descriptives[SIX[0]]
    assert (first.n, first.missing, round(first.mean, 2), round(first.sd, 3)) == (
        2299,
        201,
        2.72,
        1.086,
    )
    assert result.correlations[0, 1:] == pytest.approx(
        [-0.587, -0.001, -0.055, 0.002, 0.038], abs=1e-3
    )
    # SPSS prints one-sided p-values here.
    assert result.p_values[0, 1:] / 2 == pytest.approx([0, 0.481, 0.005, 0.454, 0.037], abs=1e-3)
    assert (result.overall.alpha, result.overall.n) == pytest.approx((-0.208, 1826), abs=1e-3)
    trust = hra.factor_table(survey, SIX[3:]).overall
    assert (trust.alpha, trust.n) == pytest.approx((0.047, 2135), abs=1e-3)


@pytest.fixture
def spss_file(corpus):
    return corpus / "factor" / "survey_data.sav"


@pytest.mark.parametrize(
    ("rotation", "sums", "pattern", "structure", "related"),
    [
        (
            "oblimin",
            [1.599, 1.041, 1.022],
            [-0.887, 0.884, 0.797, 0.561, 0.613, 0.769],
            [-0.886, 0.884, 0.781, 0.571, 0.630, 0.757],
            [0.041, 0.024, 0.063],
        ),
        (
            "promax",
            [1.599, 1.039, 1.021],
            [-0.887, 0.885, 0.789, 0.565, 0.621, 0.763],
            [-0.887, 0.884, 0.791, 0.564, 0.617, 0.764],
            [-0.002, 0.020, -0.012],
        ),
    ],
)
def test_oblique_rotations_give_spss_s(spss_file, rotation, sums, pattern, structure, related):
    found = hra.factor_table(spss_file, SIX, rotation=rotation)
    signs = np.array([np.sign(found.loadings[1, 0]), 1, 1])
    assert found.explained == pytest.approx(sums, abs=1e-3)
    assert (found.loadings * signs)[PLACES] == pytest.approx(pattern, abs=1e-3)
    assert (found.structure * signs)[PLACES] == pytest.approx(structure, abs=1e-3)
    between = (found.factor_correlations * np.outer(signs, signs))[np.triu_indices(3, 1)]
    assert between == pytest.approx(related, abs=1e-3)
    assert found.communalities == pytest.approx(
        [0.786, 0.783, 0.668, 0.347, 0.475, 0.598], abs=1e-3
    )


def test_unrotated_components_and_two_of_them_give_spss_s(spss_file):
    plain = np.abs(hra.factor_table(spss_file, SIX, rotation="none").loadings)
    assert plain[PLACES] == pytest.approx([0.885, 0.885, 0.809, 0.547, 0.448, 0.672], abs=1e-3)
    two = hra.factor_table(spss_file, SIX, 2)
    assert two.explained == pytest.approx([1.599, 1.042], abs=1e-3)
    assert np.abs(two.loadings).max(axis=1)[[0, 1, 3, 4, 5]] == pytest.approx(
        [0.887, 0.885, 0.552, 0.524, 0.669], abs=1e-3
    )


@pytest.mark.parametrize(
    ("columns", "alphas", "first_item"),
    [
        (SIX[3:], (0.047, 0.048), (2.440, 0.024, 0.001, 0.029)),
        (SIX[2::-1], (-0.929, -0.958), (1.072, 0.004, 0, -2.829)),
        (SIX, (-0.208, -0.204), (6.967, -0.275, 0.355, 0.080)),
    ],
)
def test_alpha_and_its_items_give_spss_s(spss_file, columns, alphas, first_item):
    scale = hra.factor_table(spss_file, columns).overall
    assert (scale.alpha, scale.standardised) == pytest.approx(alphas, abs=1e-3)
    assert list(vars(scale.items[columns[0]]).values())[1:] == pytest.approx(first_item, abs=1e-3)
