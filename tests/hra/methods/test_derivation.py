import pytest
from scipy import stats

import hra
from hra import Derivation
from hra.methods.reworking import reworked

# Each worked by hand, or by SciPy.
KNOWN = [
    ("sum", (0.1, 0.2, 0.3), 0.6),
    ("difference", (5, 2), 3),
    ("product", (0.5, 0.2, 3), 0.3),
    ("quotient", (1, 8), 0.125),
    ("power", (4, -1.5), 0.125),
    ("least", (3, 1, 2), 1),
    ("greatest", (1, 3, 2), 3),
    ("union", (0.5, 0.2, 0.1), 0.64),
    ("without", (0.6, 0.5), 0.2),
    ("without", (0.4, 0.5), 0),
    ("without", (0.9, 1), 0.9),
    ("odds", (0.01, 10, 20, 2), 4 / 4.99),
    ("lognormal mean", (0.003, 3), stats.lognorm(1.0986123 / 1.6448536, scale=0.003).mean()),
    ("lognormal mean", (0.5, 30), 1),
    ("overrun", (40, 20, 0.3, 0.4), stats.norm.cdf(-0.6931472 / 0.5)),
    ("overrun", (0.3 - 0.1, 0.2), 0),
    ("overrun", (10, 11), 1),
    ("overrun", (-1, 11, 0.3), 1),
]


@pytest.mark.parametrize(("rule", "figures", "value"), KNOWN)
def test_a_rule_and_its_check_give_the_known_answer(rule, figures, value):
    parts = [Derivation("A remark"), *(Derivation("A leaf", figure) for figure in figures)]
    tree = Derivation("The root", rule=rule, parts=parts)
    assert (tree.value, float(reworked(tree))) == (pytest.approx(value), pytest.approx(value))


@pytest.mark.parametrize(
    ("level", "value"),
    [("zero", 0.02), ("low", 0.069), ("moderate", 0.16), ("high", 0.51), ("complete", 1)],
)
def test_so_does_dependence(level, value):
    tree = Derivation(
        "The root", rule="dependence", parts=[Derivation("Alone", 0.02)], choice=level
    )
    assert (tree.value, float(reworked(tree))) == (pytest.approx(value), pytest.approx(value))


def test_check_covers_the_stages_and_the_joint_heps(study, monkeypatch):
    register = study.failures
    register.set("A", value=0.01, source="a table")
    register.set("B", value=0.02, source="a table", dependence="low: one crew", after="A")
    register.combine([*"AB"], ["high"], reason="one cue")
    again = {figure.what: figure.peer for figure in hra.check_study(study).recomputed}
    assert again == pytest.approx({"A: HEP": 0.01, "B: HEP": 0.069, "A > B: joint HEP": 0.0051})

    def disagreements():
        with hra.open_study(study.path) as afresh:
            return [f.where for f in hra.check_study(afresh).findings if f.kind == "disagreement"]

    assert disagreements() == []
    from hra.methods.dependence_levels import _CERTAINTY

    monkeypatch.setitem(_CERTAINTY, "high", 0.4)
    assert disagreements() == ["A > B: joint HEP"]
    monkeypatch.setitem(_CERTAINTY, "low", 0.04)
    assert disagreements() == ["B: HEP", "A > B: joint HEP"]


def test_each_node_of_why_has_its_value(run, study):
    study.failures.set("A", action_stress="high: alarms", dependence="high: so")

    def values(node):
        yield node["text"], node["value"]
        for ground in node["because"]:
            yield from values(ground)

    told = dict(values(run("failures", "why", study.path, "A", "--json").json))
    assert told["A: HEP 0.5010"] == told["With high dependence: 0.5010"] == 0.501
    assert (told["Stress/Stressors: high, ×2"], told["Reason: alarms"]) == (2, None)
