"""A new field revokes nothing, and what a newer version stored is kept and never called damaged."""

import json
import shutil

import pytest
from pydantic.fields import FieldInfo

import hra
from hra.evidence.kinds import ATTACHMENT
from hra.failures.kinds import FAILURE
from hra.network.kinds import NETWORK, QUESTION
from hra.store.kinds import Address
from hra.store.store import digest
from hra.weights.kinds import COMPARISONS, SETUP
from tests.release.stored import unpack

GROWN = (FAILURE, NETWORK, COMPARISONS, SETUP, QUESTION, ATTACHMENT)


@pytest.fixture
def grow():
    """Adds a field with a default to each of these types, as a later version might."""

    def grow():
        for kind in GROWN:
            kind.type.model_fields["added"] = FieldInfo(annotation=int, default=0)
            kind.type.model_rebuild(force=True)

    yield grow
    for kind in GROWN:
        kind.type.model_fields.pop("added", None)
        kind.type.model_rebuild(force=True)


def standing(study):
    reviews = {id_: str(study.failures.review_of(id_)) for id_ in study.failures.ids()}
    return reviews, [result.changed for result in study.analyses.recorded()]


def approved_on_a_network(study):
    """It is approved before the types grow."""
    id_ = next(e.id for e in study.failures.events() if e.network and e.method == "network")
    study.failures.review(id_, "approved")
    return id_


def test_a_new_field_with_a_default_changes_nothing(tmp_path, grow):
    path = unpack("steady/plant.hra", tmp_path)
    with hra.open_study(path) as study:
        id_, store = approved_on_a_network(study), study._store
        before, content = standing(study), study.content_hash()
    grow()
    with hra.open_study(path) as study:
        store = study._store
        with store.action("Save again") as change:
            for kind in GROWN:
                for scope in store.scopes(kind):
                    for key, document in store.all(kind, scope).items():
                        assert '"added":0' in document.model_dump_json()
                        assert not change.put(kind, key, document, scope)
        assert (standing(study), study.content_hash()) == (before, content)
        # Written anew, the event has other bytes, and the same meaning.
        cues = study.failures.event(id_).cues
        study.failures.set(id_, "Reworded", cues="Other")
        assert study.failures.review_of(id_).changed == ("the event",)
        study.failures.set(id_, cues=cues)
        assert (standing(study), study.content_hash() == content) == (before, False)


def test_an_approval_from_before_a_new_field_survives_a_merge(tmp_path, grow):
    path = unpack("steady/plant.hra", tmp_path)
    with hra.open_study(shutil.copy(path, tmp_path / "copy.hra")) as copy:
        id_ = approved_on_a_network(copy)
        copy.failures.set(id_, "Reworded", cues="Other")
        network = copy.networks.get(copy.failures.event(id_).network.network)
        copy.networks.save(network.annotate(next(iter(network.nodes)), comment="Other"))
        copy.failures.review(id_, "approved")
        there = standing(copy)
    grow()
    with hra.open_study(path) as study:
        study.failures.set(id_, "Reworded", cues="Other")
        study.team.merge(tmp_path / "copy.hra")
        assert standing(study) == there
        assert study.failures.review_of(id_).status == "approved"


def store_as_newer(study, address, **fields):
    """Returns its hash."""
    store = study._store
    held = store.hash_at(address)
    body = json.dumps((json.loads(store.body_of(address, held)) if held else {}) | fields)
    with store.action("By a newer version") as change:
        change.keep(body)
        change.point(address, digest(body))
    return digest(body)


@pytest.mark.parametrize("newer", [{"weather": "foggy"}, {"type": "during"}])
def test_an_event_of_a_newer_version_is_kept_and_gives_no_number(study, run, tmp_path, newer):
    study.failures.set("A", value=0.01, source="x")
    address = Address(FAILURE.name, "", "A")
    with hra.open_study(shutil.copy(study.path, tmp_path / "copy.hra")) as copy:
        hash_ = store_as_newer(copy, address, **newer)
        copy.describe(summary="Theirs")
    (merge,) = study.team.merge(copy.path)
    needs = f"failure event A needs a newer version of hra, for its {next(iter(newer))}"
    assert needs in merge.notes[0]
    study.networks.import_template("situation-awareness")
    study.verify()
    for refused in (
        lambda: study.failures.get("A"),
        lambda: study.failures.set("A", value=0.5),
        lambda: study.freezes.freeze("Issue 1"),
        lambda: study.networks.save(study.networks.get().rename_node("stress", "strain")),
    ):
        with pytest.raises(hra.HraError, match=needs):
            refused()
    assert (study._store.hash_at(address), study.about.summary) == (hash_, "Theirs")
    steps = {step.name: step for step in study.status()}
    assert (steps["Model"].state, needs in steps["Failures"].next) == ("done", True)
    assert "damaged" not in run("check", study.path).err
    study._store.execute("UPDATE documents SET body = body || ' ' WHERE hash = ?", hash_)
    with pytest.raises(hra.HraError, match="damaged"):
        study.failures.get("A")


def test_a_newer_question_is_copied_with_its_network_and_never_written_over(study):
    name = study.networks.import_template("situation-awareness").name
    hash_ = store_as_newer(study, Address(QUESTION.name, "", name), horizon=3)
    study.networks.copy("second")
    assert study._store.hash(QUESTION, "second") == hash_
    with pytest.raises(hra.HraError, match="needs a newer version"):
        study.analyses.record("second")


def test_an_unknown_kind_is_merged_and_no_result_is_given_quietly(study, tmp_path):
    address = Address("task analysis", "", "A")
    with hra.open_study(shutil.copy(study.path, tmp_path / "copy.hra")) as copy:
        hash_ = store_as_newer(copy, address, steps=[])
    study.team.merge(copy.path)
    needs = "task analysis A needs a newer version"
    assert study._store.hash_at(address) == hash_
    assert all(needs in step.next for step in study.status())
    with pytest.raises(hra.HraError, match=needs):
        study.freezes.freeze("Issue 1")
    with pytest.warns(UserWarning, match=needs):
        hra.open_study(study.path).close()
