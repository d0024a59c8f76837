"""A link is in use only if a signed number reads it. Each study is built so that this is known."""

import json

import pytest

import hra
import hra.study
from tests.hra.psa import peers

NETWORK = {("tables", "network"), ("network", "HEP")}


def used(study):
    links = hra.study.chain_of(study)
    return {(link.source, link.target): link.through for link in links if link.in_use}


@pytest.fixture
def judged(study):
    """The judgment weighs the parents of sa, and nothing else."""
    study.networks.import_template("situation-awareness")
    study.networks.save(network := study.networks.get().set_slices(2, 5))
    parents = network.nodes["sa"].parents
    for other in parents[1:]:
        study.judgments.compare("sa", parents[0], other, 2, "one", network.name)
    return network


def from_node(study, node, **fields):
    states = study.networks.get().nodes[node].states
    fails = "; ".join(f"{state}={0.2 / (1 + at)}" for at, state in enumerate(states))
    study.failures.set("H", node=node, fails=fails, fails_source="Synthetic", **fields)


def test_what_merely_exists_is_not_in_use(study, judged):
    assert used(study) == {}
    study.failures.set("H", value="0.01", source="Synthetic")
    from_node(study, "sa", slice="1")
    assert used(study) == {("worksheets", "HEP"): ("H",)}
    study.failures.set("H", method="network")
    assert used(study).keys() == NETWORK | {("judgments", "tables")}


def test_a_table_that_the_hep_does_not_read_brings_no_judgment(study, judged):
    from_node(study, "training")
    assert used(study).keys() == NETWORK
    assert used(study)["tables", "network"] == ("organization", "training")
    study.failures.set("H", evidence="organization=poor")
    assert used(study)["tables", "network"] == ("training",)


def test_a_recording_counts_only_where_the_event_takes_it(study, judged, write):
    log = write("log.csv", "time,alarms\n" + "".join(f"{60 * m},30\n" for m in range(10)))
    rule = {"column": "alarms", "cuts": "5,10", "classes": "good,nominal,poor"}
    study.evidence.attach("logged-value", log, "stress", settings=rule, name="log")
    from_node(study, "sa", slice="1")
    study.failures.choose_recordings("H", True, "Synthetic drills")
    assert used(study)["recordings", "network"] == ("log",)
    study.failures.choose_recordings("H", False, "Another crew")
    assert ("recordings", "network") not in used(study)


def test_only_a_combination_in_a_cut_set_reaches_the_total(study, write, run):
    figures = {"IE": 0.5, "A": 0.04, "B": 0.02, "C": 0.003}
    cut_sets = peers.cut_set_text([["IE", "A", "B"], ["IE", "C"]])
    study.failures.import_files(write("P.BEI", peers.basic_text(figures)), write("P.ESC", cut_sets))
    study.psa.confirm("A", "B", "C")
    link = {"dependence": "low", "dependence_reason": "Synthetic"}
    study.failures.combine(["A", "C"], [link])
    assert used(study)["HEP", "combinations"] == ("A > C",)
    assert ("combinations", "total") not in used(study)
    study.failures.combine(["A", "B"], [link])
    links = json.loads(run("status", study.path, "--chain", "--json").out)
    assert links[-1] == {"source": "combinations", "target": "total", "through": ["A > B"]}


def test_the_demo_learns_from_its_ratings_and_takes_no_arcs_from_its_factors(demo):
    assert demo.analyses.recorded_factors()
    links = used(demo)
    assert {("reports", "ratings"), ("ratings", "tables")} <= links.keys()
    assert ("factors", "tables") not in links
