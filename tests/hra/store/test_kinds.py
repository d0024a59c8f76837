"""Each kind of document declares what happens to it, and none can be forgotten."""

import re
from pathlib import Path

import pytest

import hra
from hra.base.records import Record
from hra.network.kinds import NETWORK
from hra.store.kinds import Kind, Owner
from hra.study.kinds import DECLARED


def objects(kind):
    schema = kind.type.model_json_schema()
    return [each for each in (schema, *schema.get("$defs", {}).values()) if "properties" in each]


def kinds_with(*fields):
    return {
        name
        for name, kind in DECLARED.kinds.items()
        if any({*fields} & each["properties"].keys() for each in objects(kind))
    }


def declaring(what):
    return {name for name, kind in DECLARED.kinds.items() if getattr(kind, what)}


def test_every_kind_in_the_source_is_handed_to_the_store():
    sources = (path.read_text("utf-8") for path in Path(hra.__file__).parent.rglob("*.py"))
    assert sum(len(re.findall(r"= Kind\(", text)) for text in sources) == len(DECLARED.kinds)


def test_a_kind_that_names_a_node_or_an_event_follows_it():
    """A kind with such a field declares how it follows, or is listed here with the reason."""
    assert kinds_with("node", "nodes", "target", "network") - declaring("follows_node") == {
        "network",  # It is what was edited.
        "experiment",  # A result, which names its network by its hash.
        "fitted generator",  # Its target is a column of its data.
    }
    assert kinds_with("events", "heps", "after") - declaring("follows_event") == {
        "freeze",  # It stays as it was signed.
        # The PSA's follow together, and only where the new id is free there.
        "basic events",
        "substitutions",
    }


def test_a_kind_that_can_be_synthetic_says_so_and_none_drops_an_unknown_field():
    assert kinds_with("synthetic") == declaring("synthetic")
    for kind in DECLARED.kinds.values():
        # It is stated where they are refused or kept, and left out where they are ignored.
        assert all("additionalProperties" in each for each in objects(kind)), kind.name


class Remark(Record):
    node: str


def test_a_new_kind_follows_its_network_and_stays_out_of_a_blind_copy(study, monkeypatch, tmp_path):
    remark = Kind(
        "remark",
        Remark,
        owner=Owner(NETWORK, by="scope", is_copied=True),
        follows_node=lambda remark, edit: Remark(node=edit.renaming.name(remark.node)),
    )
    monkeypatch.setitem(DECLARED.kinds, remark.name, remark)
    store, first = study._store, study.networks.import_template("situation-awareness").name
    with store.action("Remark") as change:
        change.put(remark, "one", Remark(node="stress"), first)
    study.networks.copy("second")
    study.networks.save(study.networks.get("second").rename_node("stress", "strain"))
    assert [store.get(remark, "one", each).node for each in (first, "second")] == [
        "stress",
        "strain",
    ]
    study.networks.remove(first)
    assert store.scopes(remark) == {"second": 1}
    study.reports.add([hra.Report(id="1", text="A pump.")])
    study.team.copy_for("ann", tmp_path / "ann.hra")
    assert b'strain"}' not in (tmp_path / "ann.hra").read_bytes()
    with (
        hra.open_study(tmp_path / "ann.hra") as copy,
        pytest.raises(hra.HraError, match="no remark"),
    ):
        copy._store.require(remark, "one", "second")
