"""Real files from GeNIe, Hugin, Netica and others."""

import json
import re

import numpy as np
import pytest

import hra

FOLDERS = ("xdsl", "net", "bif", "bifxml")


@pytest.fixture(scope="module")
def expected(corpus):
    entries = json.loads((corpus / "models" / "expected.json").read_text(encoding="utf-8"))
    assert len(entries) == 46
    return {corpus / "models" / name: entry for name, entry in entries.items()}


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_expected_answer_holds(expected, folder):
    for path, entry in ((p, e) for p, e in expected.items() if p.parent.name == folder):
        if "refused" in entry:
            with pytest.raises(hra.HraError, match=rf"line \d+: \w+ uses .*{entry['refused']}"):
                hra.read_network(path)
            continue
        network = hra.read_network(path)
        if "expected_utility" in entry:
            assert network.decide().expected_utility == pytest.approx(
                entry["expected_utility"], rel=1e-9
            )
        for case in entry.get("cases", ()):
            found = network.infer(case["evidence"]).marginals
            for node, marginal in case["marginals"].items():
                assert list(found[node].values()) == pytest.approx(marginal, abs=1e-9), path.name


@pytest.mark.parametrize("name", ["ChestClinic", "coma", "CostOfTesting"])
def test_netica_files_match_their_saved_beliefs(corpus, name):
    path = corpus / "models" / "dne" / f"{name}.dne"
    network = hra.read_network(path)
    # Netica computed these with each decision left to chance, not under the saved policy.
    found = network.assuming("uniform").infer().marginals
    saved = re.findall(
        r"\nnode (\w+) \{\s+kind = NATURE;(?:(?!\nnode).)*?belief = \((.*?)\)",
        path.read_text(),
        re.S,
    )
    assert len(saved) >= 3
    for node, numbers in saved:
        assert list(found[node].values()) == pytest.approx(json.loads(f"[{numbers}]"), abs=1e-6)


def test_a_netica_policy_is_followed_and_a_fragment_refused(corpus):
    beliefs = hra.read_network(corpus / "models/dne/CostOfTesting.dne").infer()
    assert beliefs.policy == "the saved policy"
    assert beliefs["Skill2"]["Low"] == pytest.approx(0.35 * 0.8 + 0.65 * 0.9)
    with pytest.raises(hra.HraError, match=r"X_Skill2_2 is DISCONNECTED.*fragment"):
        hra.read_network(corpus / "models/dne/EMTask1a.dne")


def test_the_benchmark_model_gives_its_known_answers(corpus):
    network = hra.read_network(corpus.parent / "bench" / "situation_awareness.xdsl")
    prior, lost = network.infer(), network.infer({"sa@2": "lost"})
    assert [prior[f"sa@{t}"]["kept"] for t in (0, 9)] == pytest.approx(
        [0.8893959016, 0.8860913455], abs=1e-10
    )
    known = {
        "training": (0.12815917, 0.46461807),
        "stress@2": (0.13537563, 0.33083778),
        "available_time": (0.14, 0.17477125),
    }
    for node, values in known.items():
        assert (prior[node]["poor"], lost[node]["poor"]) == pytest.approx(values, abs=1e-8)


def readable(corpus, expected):
    netica = [p for p in (corpus / "models" / "dne").iterdir() if p.stem != "EMTask1a"]
    for path in [*(p for p, e in expected.items() if "refused" not in e), *netica]:
        network = hra.read_network(path)
        yield path, network.set_slices(min(network.slices, 11)) if network.is_dynamic else network


def unnamed(marginals):
    """Formats respell names, so the beliefs are compared as a sorted whole."""
    return np.sort([p * (1 + i / 7) for belief in marginals for i, p in enumerate(belief)])


def beliefs_of(network):
    return unnamed(each.values() for each in network.infer().marginals.values())


@pytest.mark.parametrize("suffix", [".xdsl", ".net", ".bif", ".xmlbif", ".yaml"])
def test_every_model_survives_a_trip_through_each_format(corpus, expected, tmp_path, suffix):
    for path, network in readable(corpus, expected):
        written = tmp_path / f"model{suffix}"
        # Its 65,000 numbers take half a minute as YAML, and add no case.
        if suffix == ".yaml" and path.stem.startswith("riscoss"):
            continue
        if network.is_diagram and suffix == ".bif":
            with pytest.raises(hra.INPUT_ERRORS, match="chance nodes only"):
                hra.write_network(network, written)
            continue
        notes = hra.write_network(network, written)
        back = hra.read_network(written)
        assert beliefs_of(back) == pytest.approx(beliefs_of(network), abs=1e-12), path.name
        if network.is_diagram:
            assert back.decide().expected_utility == pytest.approx(
                network.decide().expected_utility, rel=1e-12
            )
        assert ("unrolled" in " ".join(notes)) == (network.is_dynamic and not back.is_dynamic)
        if suffix == ".yaml":
            assert back.spec == network.spec
        elif suffix == path.suffix == ".xdsl":
            kept = ("label", "comment", "position", "size", "group", "kind", "timing", "method")
            for name, node in network.nodes.items():
                assert [getattr(back.nodes[name], k) for k in kept] == [
                    getattr(node, k) for k in kept
                ]
            assert (back.spec.cases, back.spec.description) == (
                network.spec.cases,
                network.spec.description,
            )


@pytest.mark.filterwarnings("ignore:builtin type .* has no __module__")
@pytest.mark.parametrize("suffix", [".net", ".bif", ".bifxml"])
def test_pyagrum_finds_the_same_marginals_in_what_is_written(corpus, tmp_path, suffix):
    import pyagrum

    for name in ("bif/hailfinder.bif", "net/chest_clinic.net", "dne/coma.dne", "xdsl/rete.xdsl"):
        network = hra.read_network(corpus / "models" / name)
        hra.write_network(network, tmp_path / f"model{suffix}")
        peer = pyagrum.LazyPropagation(pyagrum.loadBN(str(tmp_path / f"model{suffix}")))
        for node, belief in network.infer().marginals.items():
            found = peer.posterior(node.replace("@", "_")).tolist()
            assert found == pytest.approx(list(belief.values()), abs=1e-6)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_pgmpy_reads_names_that_pyagrum_cannot(corpus, tmp_path):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader, NETReader, XMLBIFReader

    network = hra.read_network(corpus / "models/bif/child.bif")
    for suffix, reader in {"bif": BIFReader, "net": NETReader, "xml": XMLBIFReader}.items():
        hra.write_network(network, tmp_path / f"child.{suffix}")
        peer = VariableElimination(reader(str(tmp_path / f"child.{suffix}")).get_model())
        found = peer.query(["ChestXray"], {"CO2Report": ">=7.5"}, show_progress=False)
        ours = network.infer({"CO2Report": ">=7.5"})["ChestXray"]
        assert found.values == pytest.approx(ours[found.state_names["ChestXray"]].to_numpy())
