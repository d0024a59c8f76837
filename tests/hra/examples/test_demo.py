import pytest

import hra
from hra.examples.awareness import inputs, repeat
from hra.examples.demo import RATER

EVENT = "SGI-XHE-ISOLATE"


def test_the_demo_passes_the_guards_and_has_no_illustrative_table(demo):
    assert not demo.analyses.factor().notes
    assert {step.state for step in demo.status()} == {"done"}
    network = demo.networks.get()
    assert not any(table.recipe.is_illustrative for table in network.spec.tables())
    unlearnt = {name for name, node in network.nodes.items() if not node.learnt}
    assert unlearnt == set(demo.judgments.names()) == {"stress", "attention", "sa"}
    assert [bool(each.cross_check) for each in demo.evidence.attached()] == [False, False]


def test_each_link_of_the_chain_moves_the_hep_and_is_under_its_why(demo):
    why = "\n".join(text for _, text in hra.why(demo, EVENT).lines())
    for expected in (
        "consensus: training is adverse in",
        "synthetic A: training over teamwork is",
        "synthetic B: available_time over complexity is",
        "The recording skin conductance",
        "The recording pupil size",
    ):
        assert expected in why

    def hep():
        return demo.failures.get(EVENT).hep

    ratings = demo.ratings.by(RATER)
    good = next(id_ for id_ in reversed(ratings) if ratings[id_].marks["training"].grade > 3)
    before = hep()
    demo.ratings.rate(good, "training", 1, rater=RATER)
    assert (rated := hep()) > before
    demo.judgments.compare("stress", "available_time", "complexity", 3, "synthetic A")
    assert (judged := hep()) > rated
    demo.evidence.detach("pupil size")
    assert (without_one := hep()) < judged
    demo.evidence.detach("skin conductance")
    assert hep() < without_one


def test_the_example_recovers_its_truth(tmp_path):
    inputs.write_inputs(tmp_path)
    truth = repeat.document(tmp_path / "truth.json")
    true = hra.read_network(tmp_path / "true-network.yaml")
    repeat.main(tmp_path)
    with hra.open_study(tmp_path / "awareness.hra") as study:
        assert {"reports", "ratings", "judgments", "recordings"} <= {*study.synthetic_inputs()}
        assert "3 are found with exactly" in study.about.texts["How well the truth was recovered"]
        found = study.networks.get()
        for node in found.nodes.keys() - repeat.FOLDERS.keys():
            assert found.table(node) == pytest.approx(true.table(node), abs=0.15)
        for node in repeat.FOLDERS:
            assert found.weights(node) == pytest.approx(true.weights(node), abs=0.07)
        for node, (name, _, _) in repeat.RECORDINGS.items():
            start, end = truth["poor_minutes"][node]
            odds = [s.likelihood[0] / s.likelihood[1] for s in study.evidence.weighed(name).slices]
            during, outside = odds[start // 5 : end // 5], odds[: start // 5] + odds[end // 5 :]
            assert min(during) > max(outside)
    survey = hra.factor_table(tmp_path / "survey.csv", correlation="polychoric", extraction="axis")
    loadings = dict(zip(survey.variables, abs(survey.loadings).max(axis=1), strict=True))
    stated = {item: value for factor in truth["loadings"] for item, value in factor.items()}
    assert loadings == pytest.approx(stated, abs=0.15)
