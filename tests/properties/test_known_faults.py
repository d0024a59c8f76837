"""Where a property does not hold yet. The random plants keep clear of these cases.

Each test states the right result, and fails as soon as the product gives it: then take its mark
away, and let `plants` draw that case.
"""

from xml.etree import ElementTree

import pytest
from pytest import approx

from tests.properties import building
from tests.properties.building import MADE_UP, beside


def known_fault(what):
    return pytest.mark.xfail(reason=what, strict=True, raises=AssertionError)


def cite(study, **heps):
    for name, hep in heps.items():
        study.failures.set(name, value=hep, source=MADE_UP)


def import_psa(study, cut_set, substitutions=(), **figures):
    psa = {
        "model": "RANDOM",
        "basic": {name: {"RANDOM": figure} for name, figure in figures.items()},
        "cut_sets": [dict.fromkeys(cut_set, True)],
        "substitutions": substitutions,
        "files": ["BEI", "ESC", *(["FAY"] if substitutions else [])],
    }
    building.import_psa(study, {"psa": psa, "events": {}})


B_AFTER_A = [{"first": "A", "second": "B", "copy": "B_HD"}]


@known_fault("an assessment does not replace the PSA's substitution for the same errors")
def test_an_assessment_reaches_cut_sets_that_have_a_substitution(study):
    import_psa(study, ["IE", "A", "B"], B_AFTER_A, IE=0.1, A=0.04, B=0.02, B_HD=0.51)
    study.psa.confirm("A", "B", "B_HD")
    study.failures.combine(["A", "B"], ["complete"], MADE_UP)
    assert study.psa.risk().total == approx(0.1 * 0.04)


@known_fault("a dependent copy does not follow its parent's HEP")
def test_a_dependent_copy_rises_with_its_parent(study):
    import_psa(study, ["IE", "A", "B"], B_AFTER_A, IE=0.1, A=0.04, B=0.02, B_HD=0.51)
    study.psa.confirm("A", "B", "B_HD")
    cite(study, B=1)
    assert study.psa.risk().total == approx(0.1 * 0.04)


@known_fault("an Open-PSA export lacks the assessed dependence")
def test_an_open_psa_export_holds_the_conditional_hep(study):
    cite(study, A=0.01, B=0.01)
    study.failures.combine(["A", "B"], ["high"], MADE_UP)
    study.failures.export(path := beside(study, "hra.xml"))
    assert ElementTree.parse(path).find(".//define-substitution") is not None
