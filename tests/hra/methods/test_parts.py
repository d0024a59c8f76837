"""An event in parts, each by another method."""

import pytest

import hra

NETWORK = {"nodes": {"sa": {"states": ["lost", "kept"], "table": [0.1, 0.9]}}}
EVENT = {
    "network": {"node": "sa", "fails": {"lost": 0.5, "kept": 0.01}, "source": "made up"},
    "steps": [{"description": "Omits it", "hep": 0.004, "source": "made up"}],
    "parts": {"by": {"diagnosis": "network", "execution": "steps"}, "reason": "made up"},
    "method": "parts",
}


@pytest.fixture
def event(study, enter):
    study.networks.add(hra.Network(NETWORK), "n")
    return enter(H=EVENT)


def test_the_parts_are_added_and_neither_is_called_unused(event):
    assert event.hep == pytest.approx(0.05 + 0.009 + 0.004)
    assert not event.unused


def test_a_what_if_reaches_the_sum_through_its_network(study, event):
    changed = study.targets.get("H").changed("do(sa=kept)")
    assert changed.heps()["H"] == pytest.approx((0.063, 0.014))


def test_counts_can_update_the_sum(study, event):
    counts = {"counts_failures": 0, "counts_opportunities": 10, "counts_source": "made up"}
    updated = study.failures.set("H", counts_prior="parts", method="counts", **counts)
    low, high = (event.distribution.percentile(p) for p in (5, 95))
    assert low < updated.hep < event.hep < high
    assert not updated.unused


def test_a_method_that_a_part_rests_on_cannot_be_taken_away(study, event):
    with pytest.raises(hra.HraError, match="no worksheet for steps"):
        study.failures.clear("H", "steps")


@pytest.mark.parametrize("suffix", [".yaml", ".csv", ".xlsx"])
def test_a_file_holds_it_whole(study, event, tmp_path, suffix):
    study.failures.export(file := tmp_path / f"out{suffix}")
    study.failures.remove("H")
    study.failures.import_files(file)
    assert study.failures.event("H") == event.event
