"""Computations record what they read, and that record says when they are out of date."""

import threading

import pytest

import hra
from hra.failures.kinds import COMBINATION, FAILURE, FLOOR
from hra.network.kinds import NETWORK_RESULT
from hra.store.inputs import changed, document, record_of
from hra.store.reads import Cache, Part
from tests.release.stored import unpack


def recorded(store, compute, subject=None):
    with store.recording() as reads:
        compute()
    return record_of(store, reads, subject or {})


def test_documents_absences_scopes_and_parts_lapse_only_by_their_own_change(study):
    store, failures = study._store, study.failures
    failures.set("A", value=0.01, source="s")
    subject = {"the event": document(FAILURE, "A")}

    def compute():
        store.get(FAILURE, "A"), store.get(FAILURE, "B"), store.all(COMBINATION), store.read(FLOOR)

    record = recorded(store, compute, subject)
    failures.set("C", value=0.01, source="s")
    failures.configure(joint_floor=1e-6)
    assert changed(store, record, subject) == ()
    edits = {
        "the event": lambda: failures.set("A", description="Other"),
        "the failure event B": lambda: failures.set("B", description="New"),
        "the floor": lambda: failures.configure(floor=1e-4),
        "the combination": lambda: failures.combine(["A", "C"], ["high"], "One crew"),
    }
    for label, edit in edits.items():
        edit()
        assert changed(store, record, subject) == (label,)
        study.undo()
        assert changed(store, record, subject) == ()


def test_what_cannot_be_followed_counts_as_changed(study):
    store = study._store
    assert changed(store, recorded(store, study.reports.sources), {}) == ("the study",)
    assert changed(store, {"the weather": "1"}, {}) == ("the weather",)
    with pytest.raises(LookupError, match="Declare it"):
        recorded(store, lambda: store.read(Part("the undeclared", lambda *_: 1)))


def test_a_cache_replays_its_reads_and_sees_rollbacks_and_other_programs(study):
    store, runs = study._store, []
    cache = Cache(store)

    def floor():
        return cache.get(None, lambda: runs.append(1) or store.read(FLOOR))

    floor()
    study.describe("Unrelated")
    assert (recorded(store, floor), len(runs)) == ({"the floor": "1e-05"}, 1)
    with pytest.raises(ZeroDivisionError), study.action("Taken back"):
        study.failures.configure(floor=0.1)
        assert floor() == 0.1
        raise ZeroDivisionError
    assert floor() == 1e-5
    with hra.open_study(study.path) as other:
        other.failures.configure(floor=0.2)
    assert floor() == 0.2


def test_another_thread_s_reads_are_not_recorded(study):
    def elsewhere():
        thread = threading.Thread(target=study.failures.ids)
        thread.start()
        thread.join()

    assert recorded(study._store, elsewhere) == {}


def test_a_network_reads_only_the_judgments_that_it_uses(demo):
    store, name = demo._store, demo.networks.choose()
    used = demo.networks.judgments_of(name)
    plain = hra.Network({"nodes": {"a": {"states": ["x", "y"], "table": [0.5, 0.5]}}})
    demo.networks.add(plain, "plain")
    assert used
    assert list(recorded(store, lambda: demo.networks.get("plain"))) == [
        '["network", "", "plain"]',
        "the evidence attached to plain",
    ]
    assert list(recorded(store, lambda: demo.networks.get(name)))[1:-1] == [
        *(f"the judgment {each}" for each in used),
        "the ratings of consensus",
    ]


def test_a_result_is_recorded_as_the_release_recorded_it(tmp_path):
    with hra.open_study(unpack("steady/plant.hra", tmp_path)) as study:
        store, (name, *_) = study._store, study._store.keys(NETWORK_RESULT)
        released = store.get(NETWORK_RESULT, name).inputs
        assert (
            recorded(store, lambda: study.analyses.asked(name), study.analyses._subject_of(name))
            == released
        )


def test_a_released_review_lapses_by_its_own_inputs_and_no_others(tmp_path):
    with hra.open_study(unpack("steady/plant.hra", tmp_path)) as study:
        failures, id_ = study.failures, "IN-SCENARIO"
        name = failures.event(id_).network.network
        judgment, *_ = study.networks.judgments_of(name)
        answers = study.judgments.get(judgment, name).panel[0]
        pair = answers.pairs[0]
        study.networks.import_template("situation-awareness", "other")
        study.judgments.compare("stress:transition", "stress@-1", "training", 2, "bob", "other")
        failures.set("BY-VALUE", "Reworded", description="Other")
        failures.configure(joint_floor=1e-7)
        assert failures.review_of(id_).status == "approved"
        edits = {
            "the event": lambda: failures.set(id_, "Reworded", cues="Other"),
            "the floor": lambda: failures.configure(floor=1e-3),
            "the draws": lambda: failures.configure(seed=77),
            "the network": lambda: study.networks.save(study.networks.get(name).set_slices(30)),
            f"the judgment {judgment}": lambda: study.judgments.compare(
                judgment, pair.a, pair.b, pair.value * 0.99, answers.expert, name
            ),
        }
        for label, edit in edits.items():
            edit()
            assert failures.review_of(id_).changed == (label,)
            study.undo()
            assert failures.review_of(id_).status == "approved"
