"""A kept figure is the one that would be worked out afresh. All numbers are made up."""

import os
from copy import copy
from dataclasses import replace
from pathlib import Path

import pytest

import hra
from hra.methods import drawing
from hra.methods.inference import answer_of
from hra.methods.network_use import NetworkUse
from hra.network import kept
from hra.ratings.learning import with_tables

USE = {"node": "action", "fails": {"poor": 0.1, "good": 0.001}, "evidence": {"sign": [0.7, 0.2]}}


def network(prior=0.3, size=20):
    states, spread = ["poor", "good"], {"table": {"sample_size": size}}
    child = {"states": states, "parents": ["cause"], "table": [[0.8, 0.2], [0.1, 0.9]]}
    cause = {"states": states, "table": [prior, 1 - prior], "uncertainty": spread}
    return hra.Network({"nodes": {"cause": cause, "sign": child, "action": child}})


def figures(network, draws=(100, 1), **use):
    """As a new process would ask."""
    kept._shelf.cache_clear()
    answer = answer_of(copy(network), NetworkUse(network="n", **USE | use), None, draws)
    return [(f.crews, (f.band, f.band.p05, f.band.p95)) for f in answer.every_figure]


def test_no_change_is_answered_with_an_old_figure(monkeypatch):
    cases = [
        (network(), {}),
        (network(prior=0.3 + 1e-7), {}),
        (network(size=21), {}),
        (network(), {"draws": (100, 2)}),
        (network(), {"draws": (101, 1)}),
        (network(), {"fails": {"poor": 0.1, "good": 0.002}}),
        (network(), {"node": "cause"}),
        (network(), {"evidence": {"sign": [0.7, 0.2 + 1e-7]}}),
        (network(), {"evidence": {"sign": "poor"}}),
        (network(), {"evidence": {"sign": "do(poor)"}}),
    ]
    first = [figures(each, **changes) for each, changes in cases]
    with monkeypatch.context() as patch:
        patch.setattr(drawing, "failure_measure", None)
        assert [figures(each, **changes) for each, changes in cases] == first
    monkeypatch.setenv("HRA_CACHE", "off")
    assert [figures(each, **changes) for each, changes in cases] == first
    assert len({band for ((_, band),) in first}) == len(cases)


def test_what_was_learnt_and_recorded_is_in_the_key(demo, monkeypatch):
    stated = demo.networks.get()
    table = next(table for table in stated.spec.tables() if table.recipe.learnt)
    # The same rows, less surely known.
    wider = replace(table.recipe.learnt, loadings=2 * table.recipe.learnt.loadings)
    other = with_tables(stated, {(table.node, table.which): wider})
    assert kept.fingerprint(other) != kept.fingerprint(stated)

    def recorded(network_for):
        given = ({}, {"interface": "poor"}, {"interface": "good"}, {"stress@0": [1, 2, 3]})
        return [network_for(stated).scenario("attached", each).recordings for each in given]

    first, again, on_one_network = recorded(copy), recorded(copy), recorded(lambda same: same)
    monkeypatch.setenv("HRA_CACHE", "off")
    assert first == again == on_one_network == recorded(copy)
    assert [r.in_force for r in first[1]] != [r.in_force for r in first[2]]


def test_another_program_or_an_altered_file_is_not_believed(monkeypatch):
    def ask(value):
        kept._shelf.cache_clear()
        return kept.kept(network(), "question", lambda: value)

    assert [ask(0.25), ask(0.5)] == [0.25, 0.25]
    (file,) = Path(os.environ["HRA_STATE"], "cache", "figures").iterdir()
    file.write_bytes(file.read_bytes().replace(b"0.25", b"0.75") + b"\n\xff torn")
    assert [ask(0.5), ask(1)] == [0.5, 0.5]
    monkeypatch.setattr(kept, "program_fingerprint", lambda: "another")
    monkeypatch.setattr(kept, "_MOST_FILES", 0)
    assert ask(1) == 1
    assert not file.exists()


def test_it_does_without_a_state_folder(write, monkeypatch):
    usual = figures(network())
    monkeypatch.setenv("HRA_STATE", str(write("a file", "")))
    assert figures(network()) == usual


@pytest.mark.parametrize("policy", ["best", "uniform"])
def test_the_assumed_policy_is_in_the_key(policy):
    assert kept.fingerprint(network().assuming(policy)) != kept.fingerprint(network())
