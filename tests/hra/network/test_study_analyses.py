import pytest

import hra
from hra.blocks.wording import probability
from hra.examples.demo import RATER

STRESS = (
    ",available_time,complexity,training\navailable_time,1,2,4\ncomplexity,,1,2\ntraining,,,1\n"
)
CIRCULAR = (
    "a,b,value\navailable_time,complexity,9\ncomplexity,training,9\ntraining,available_time,9\n"
)


def stale(study):
    return {each.kind: each.changed for each in study.analyses.recorded() if each.out_of_date}


def test_a_rating_outdates_what_follows_its_rater(demo):
    demo.ratings.rate("SYN-001", "stress", 5, rater="someone else")
    assert stale(demo) == {}
    demo.ratings.rate("SYN-001", "stress", 5, rater=RATER)
    assert stale(demo) == {
        "factors": ("the ratings by consensus",),
        "network": ("the ratings of consensus",),
    }
    outdated = [step.name for step in demo.status() if step.state == "out of date"]
    assert outdated == ["Factors", "Analysis"]
    demo.undo()
    assert stale(demo) == {}


def test_a_judgment_outdates_the_analysis_and_moves_its_number(demo):
    before = demo.analyses.run().probability
    demo.judgments.compare("sa", "training", "stress", 5, "synthetic A")
    assert stale(demo) == {"network": ("the judgment sa",)}
    assert demo.analyses.record().probability != pytest.approx(before)
    assert stale(demo) == {}


def test_imported_judgments_give_the_table_its_weights(study, write, tmp_path):
    study.networks.import_template("situation-awareness")
    study.judgments.import_tables(write("one.csv", STRESS), node="stress")
    network = study.networks.get()
    expected = {"available_time": 4 / 7, "complexity": 2 / 7, "training": 1 / 7}
    assert network.weights("stress") == pytest.approx(expected)
    hra.write_network(network, tmp_path / "out.yaml")
    assert hra.read_network(tmp_path / "out.yaml").table("stress") == pytest.approx(
        network.table("stress")
    )
    with pytest.raises(hra.HraError, match="the parents of attention are interface"):
        study.judgments.import_tables(write("one.csv", STRESS), node="attention")


def test_a_network_is_built_again_after_any_change(study, write):
    study.networks.import_template("situation-awareness", name="other")
    nodes = {"a": {"states": ["x", "y"], "table": [0.1, 0.9]}}
    study.networks.add(hra.Network({"name": "small", "nodes": nodes}))
    assert not study.networks.get("small").judgments
    study.judgments.import_tables(write("one.csv", STRESS), node="stress", network="other")
    assert "stress" in study.networks.get("small").judgments
    study.undo()
    assert not study.networks.get("small").judgments


def test_a_previous_slice_among_the_items_means_the_transition(study, write):
    study.networks.import_template("situation-awareness")
    pairs = "a,b,value\n" + "".join(
        f"stress@-1,{p},3\n" for p in ("Available Time", "complexity", "training")
    )
    assert (
        study.judgments.import_tables(write("one.csv", pairs), node="stress").name
        == "stress:transition"
    )
    assert study.networks.get().weights("stress", transition=True)["stress@-1"] == pytest.approx(
        0.5
    )


def test_judgments_made_before_the_template_are_used_by_it(study, write):
    study.judgments.import_tables(
        write("one.csv", STRESS.replace("training", "Training Level")), node="stress"
    )
    study.networks.import_template("situation-awareness")
    assert study.networks.get().weights("stress")["training"] == pytest.approx(1 / 7)


def test_inconsistent_weights_need_a_reason_which_lapses_with_them(study, write):
    study.networks.import_template("situation-awareness")
    study.judgments.import_tables(write("one.csv", CIRCULAR), node="stress")
    with pytest.raises(hra.HraError, match=r"above 0.10.*reason"):
        study.networks.get().infer()
    study.judgments.accept("stress", "The panel insists.")
    assert study.networks.get().weights("stress")["training"] == pytest.approx(1 / 3)
    study.judgments.compare("stress", "complexity", "training", 8, "one")
    assert "stress" in study.networks.get().needs_input


def test_a_new_parent_needs_only_its_own_comparisons(demo):
    demo.networks.save(demo.networks.get().add_arc("procedures", "sa"))
    assert "No judgment links procedures" in demo.networks.get().needs_input["sa"]
    demo.judgments.compare("sa", "procedures", "training", 1)
    weights = demo.networks.get().weights("sa")
    assert weights["procedures"] == pytest.approx(weights["training"], rel=0.02)


def test_impossible_evidence_is_not_recorded(demo):
    revision, question = demo.revision, demo.analyses.question()
    with pytest.raises(hra.INPUT_ERRORS, match="impossible"):
        demo.analyses.record(evidence=[*question.findings, "sa@4=kept"])
    assert (demo.revision, demo.analyses.question()) == (revision, question)


def test_findings_on_a_removed_node_can_be_withdrawn(demo):
    demo.evidence.detach("skin conductance")
    demo.analyses.record(evidence=["stress@1=poor", "sa@4=lost", "stress@6=good"], extras=[])
    demo.networks.save(demo.networks.get().remove_node("stress"))
    for position in (2, 0):
        with pytest.raises(hra.HraError, match="no node stress"):
            demo.analyses.run()
        demo.analyses.withdraw(position)
    assert stale(demo) == {}


def test_a_recorded_table_is_kept_in_the_study(study, write):
    path = write("t.csv", "x,y\n1,1\n2,3\n3,2\n4,4\n")
    study.analyses.factor(table=path, record=True)
    path.unlink()
    result = study.analyses.run_factors(study.analyses.factor_settings()["t.csv"])
    assert result.eigenvalues == pytest.approx([1.8, 0.2])


def test_the_report_recomputes_what_is_out_of_date(demo, tmp_path, pdf_text):
    old = demo.analyses.run().probability
    demo.judgments.compare("sa", "training", "teamwork", 9, "synthetic A")
    with pytest.raises(hra.HraError, match="cannot be written"):
        hra.write_report(demo, tmp_path / "absent" / "r.pdf")
    assert stale(demo)
    text = pdf_text(hra.write_report(demo, tmp_path / "r.pdf"))
    network, question = demo.analyses.asked()
    new = network.infer(question.findings)["sa@9"]["lost"]
    assert probability(new) != probability(old)
    assert f"minutes 45 and 50) = {probability(new)}" in text
    assert f"minutes 45 and 50) = {probability(old)}" not in text
    assert stale(demo) == {}
    for expected in (
        "synthetic, model-labelled",
        "learnt from synthetic ratings",
        "Every R doubled",
        "Recompute",
    ):
        assert expected in text
    assert demo.content_hash() in text.replace(" ", "")


def test_the_report_of_an_unfinished_study_says_so_and_keeps_text_as_text(
    study, tmp_path, pdf_text
):
    title = '#panic("x") <b> =1+1 $x$ \\ *y* "q"'
    study.describe(title)
    study.networks.add(hra.Network({"nodes": {}}).add_node("$a<&#b", ["x", "y"]), "Draft net")
    text = pdf_text(hra.write_report(study, tmp_path / "r.pdf"))
    for expected in (title, "Steps not done", "Draft net gives no result. $a<&#b has no recipe"):
        assert expected in text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (1, "1"),
        (0.5, "0.5000"),
        (0.00123456, "0.00123"),
        (3e-7, "3.00e-07"),
        (0.9999987, "0.9999987"),
    ],
)
def test_a_probability_is_never_rounded_to_certainty(value, text):
    assert probability(value) == text


def test_two_files_of_one_expert_do_not_replace_each_other(study, write):
    tables = write("expert-a.csv", STRESS), write("Expert A.csv", CIRCULAR)
    with pytest.raises(hra.HraError, match="expert-a and Expert A"):
        study.judgments.import_tables(*tables, node="stress")


def test_an_hep_goes_with_the_acceptance_that_it_rested_on(study, write):
    study.networks.import_template("situation-awareness")
    study.judgments.import_tables(write("one.csv", STRESS), node="stress")
    study.networks.save(study.networks.get().set_slices(3, 5))
    study.failures.set("A", node="sa", slice=1, fails="lost=0.1; kept=0.01", fails_source="a guess")
    study.judgments.import_tables(write("one.csv", CIRCULAR), node="stress")
    study.judgments.accept("stress", "no time")
    assert study.failures.get("A").of_record
    study.undo()
    assert not study.failures.get("A").of_record


def test_a_renamed_event_stays_among_those_that_another_comes_after(study):
    cited = {"value": 0.01, "source": "a guess"}
    for id_ in "AB":
        study.failures.set(id_, **cited)
    study.failures.set("C", **cited, after="A, B", dependence="low", dependence_reason="one crew")
    study.failures.rename("B", "D")
    assert study.failures.event("C").dependence.after == "A, D"


def test_the_command_replaces_its_own_earlier_export(study, run, tmp_path):
    study.failures.set("A", value=0.01, source="a guess")
    for _ in range(2):
        assert run("failures", "export", study.path, "-o", tmp_path / "out.xml").code == 0
