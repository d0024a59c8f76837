import warnings
from itertools import product

import numpy as np
import pytest
from scipy import stats

import hra

TWO = ["bad", "fine"]
TRUTH = {
    "a": {"states": TWO, "table": [0.3, 0.7]},
    "b": {"states": ["x", "y", "z"], "table": [0.3, 0.3, 0.4]},
    "c": {
        "states": TWO,
        "parents": ["a", "b"],
        "table": [[p, 1 - p] for p in (0.9, 0.7, 0.5, 0.4, 0.2, 0.05)],
    },
    "d": {"states": TWO, "parents": ["c"], "table": [[0.8, 0.2], [0.1, 0.9]]},
}
CHAIN = {
    "x": {
        "states": TWO,
        "dynamic": True,
        "table": [0.2, 0.8],
        "transition": {"previous": ["x"], "table": [[0.7, 0.3], [0.1, 0.9]]},
    },
    "y": {"states": TWO, "dynamic": True, "parents": ["x"], "table": [[0.9, 0.1], [0.2, 0.8]]},
}


def bare(nodes, *keys):
    def without(node):
        return {
            k: without(v) if k == "transition" else v
            for k, v in node.items()
            if k not in ("table", *keys)
        }

    return hra.Network({"slices": 4, "nodes": {n: without(e) for n, e in nodes.items()}})


def samples(network, count, missing=0.0):
    frame = network.sample(count, seed=5).frame().astype(object)
    return frame.mask(np.random.default_rng(6).random(frame.shape) < missing)


def saved(frame, tmp_path, name="cases.csv"):
    frame.to_csv(tmp_path / name, index=False)
    return tmp_path / name


@pytest.mark.parametrize("size", [0, 6])
def test_complete_cases_give_pgmpys_tables(tmp_path, size):
    with warnings.catch_warnings(action="ignore"):
        from pgmpy.parameter_estimator import DiscreteBayesianEstimator, DiscreteMLE

    truth = hra.Network({"nodes": TRUTH})
    frame, peer = samples(truth, 300), truth.to_pgmpy()
    prior = {n: size * cpd.get_values() for n in TRUTH if (cpd := peer.get_cpds(n))}
    names = {name: node["states"] for name, node in TRUTH.items()}
    estimator = (
        DiscreteBayesianEstimator(names, prior_type="dirichlet", pseudo_counts=prior)
        if size
        else DiscreteMLE(names)
    )
    peer.fit(frame, estimator=estimator)
    ours = hra.learn(truth, saved(frame, tmp_path), sample_size=size).network
    for name in TRUTH:
        assert ours.table(name) == pytest.approx(hra.from_pgmpy(peer).table(name), abs=1e-12)


def test_a_known_network_is_recovered_with_a_fifth_missing(tmp_path):
    truth = hra.Network({"nodes": TRUTH})
    found = hra.learn(bare(TRUTH), saved(samples(truth, 20_000, 0.2), tmp_path))
    for name in TRUTH:
        assert found.network.table(name) == pytest.approx(truth.table(name), abs=0.03)


def test_asia_is_recovered_with_a_fifth_missing(corpus, tmp_path):
    truth = hra.read_network(corpus / "models/bif/asia.bif")
    nodes = {n: {"states": e.states, "parents": e.parents} for n, e in truth.nodes.items()}
    found = hra.learn(bare(nodes), saved(samples(truth, 30_000, 0.2), tmp_path), sample_size=1)
    for name, table in found.to_dict()["tables"].items():
        cases = np.sum(table["counts"], axis=-1, keepdims=True)
        assert (np.abs(table["posterior"] - truth.table(name)) < 3 / np.sqrt(cases)).all()


@pytest.mark.parametrize("nodes", [TRUTH, CHAIN])
def test_leaps_end_where_plain_em_does_in_fewer_rounds(monkeypatch, nodes):
    frame = samples(hra.Network({"slices": 4, "nodes": nodes}), 150, 0.6).dropna(how="all")
    quick = hra.learn(bare(nodes), frame, sample_size=2)
    monkeypatch.setattr("networks.learning._Leaper.after", lambda _, before, tables: tables)
    plain = hra.learn(bare(nodes), frame, sample_size=2)
    assert quick.rounds < plain.rounds * 2 / 3
    for name, table in plain.to_dict()["tables"].items():
        ours = quick.to_dict()["tables"][name]["posterior"]
        assert np.array(ours) == pytest.approx(np.array(table["posterior"]), abs=1e-4)


def test_em_ends_at_its_fixed_point_by_enumeration(tmp_path):
    frame = samples(hra.Network({"nodes": TRUTH}), 200, 0.3)
    learnt = hra.learn(bare(TRUTH), saved(frame, tmp_path), sample_size=2).network
    joint = np.einsum("a,b,abc,cd->abcd", *map(learnt.table, TRUTH))
    expected = np.zeros(joint.shape)
    for row in frame[list(TRUTH)].itertuples(index=False):
        fits = [
            [state == seen or not isinstance(seen, str) for state in node["states"]]
            for node, seen in zip(TRUTH.values(), row, strict=True)
        ]
        own = joint * np.einsum("a,b,c,d->abcd", *np.array(fits, object))
        expected += own / own.sum()
    counts = expected.sum(axis=3) + 1
    assert learnt.table("c") == pytest.approx(counts / counts.sum(-1, keepdims=True), abs=1e-4)


def test_sequences_in_either_layout_recover_the_transition(tmp_path):
    truth = hra.Network({"slices": 4, "nodes": CHAIN})
    wide = samples(truth, 4000, 0.2)
    rows = (
        f"{run},{t + 1},{','.join(str(case[f'{n}@{t}']).replace('nan', 'NA') for n in 'xy')}"
        for t in (3, 0, 1, 2)
        for run, case in enumerate(wide.to_dict("records"))
    )
    (tmp_path / "long.csv").write_text("\n".join(["run,slice,x,y", *rows]))
    with pytest.raises(hra.HraError, match="start at 1"):
        hra.learn(bare(CHAIN), tmp_path / "long.csv")
    first = hra.learn(bare(CHAIN), saved(wide, tmp_path)).network
    second = hra.learn(bare(CHAIN), tmp_path / "long.csv", first_slice=1).network
    for key in (("x", False), ("x", True), ("y", False)):
        assert first.table(*key) == pytest.approx(truth.table(*key), abs=0.025)
        assert second.table(*key) == pytest.approx(first.table(*key))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("id,run,time,x\n1,a,0,bad\n2,a,1,bad\n3,b,0,bad\n4,b,1,fine\n5,c,0,bad\n6,c,1,fine", None),
        ("N,x@1,x@2\n1,bad,bad\n2,bad,fine\n3,bad,fine", 1),
        ("n,x@0,x@1\n1,bad,bad\n2,bad,fine", None),
    ],
)
def test_row_numbers_are_neither_runs_nor_counts(write, text, first):
    found = hra.learn(bare(CHAIN), write("c.csv", text), first_slice=first)
    assert found.to_dict()["tables"]["x:transition"]["counts"] == [[1, 2], [0, 0]]


def test_sheets_add_up_and_a_corrected_file_replaces_everywhere(workbook, write):
    book = workbook("days.xlsx", one=[["x@0"], ["bad"]], two=[["x@0"], ["fine"]])
    network = hra.learn(
        hra.learn(bare(CHAIN), book, sheet="one").network, book, sheet="two"
    ).network
    for text in ("x@0,x@1\nbad,bad", "x@0\nbad"):
        network = hra.learn(network, write("c.csv", text)).network
    assert network.table("x") == pytest.approx(np.array([7, 6]) / 13)
    assert network.nodes["x"].transition.learned is None
    with pytest.raises(hra.HraError, match="steps of 1"):
        hra.learn(network, write("s.csv", "run,time,x\n1,0,bad\n1,5,bad"))


def test_counts_add_up_by_file_and_leave_the_prior_alive(write):
    network = hra.Network({"nodes": TRUTH})
    first, second = (
        write("may.csv", "c,fine,bad\nbad,9,1"),
        write("june.csv", "c,bad,fine\nbad,0,20"),
    )
    for path in (first, second, first, write("copy.csv", second.read_text())):
        network = hra.learn_counts(network, path, "d").network
    assert network.table("d")[:, 0] == pytest.approx([(8 + 1) / 40, 0.1])
    network = network.set_recipe("d", {"table": [[0.3, 0.7], [0.2, 0.8]]})
    assert network.table("d")[:, 0] == pytest.approx([(3 + 1) / 40, 0.2])
    assert network.with_learned("d", None).table("d")[0, 0] == pytest.approx(0.3)


def test_a_band_takes_the_posterior_of_a_learnt_table(write):
    network = hra.learn_counts(
        hra.Network({"nodes": {"a": TRUTH["a"]}}), write("n.csv", "bad,fine\n2,28"), "a"
    ).network
    draws = network.uncertainty("a=bad", samples=2000).draws
    assert stats.kstest(draws, stats.beta(3 + 2, 7 + 28).cdf).pvalue > 0.01


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,c\nbad,worse", "line 2.*c has no state worse"),
        ("a,count\nbad,-1", "no count"),
        ("a,A\nbad,bad", "two columns for one node"),
        ("p,q\n1,2", "no column for any node"),
        ("a,c\n", "no values"),
    ],
)
def test_bad_cases_are_refused(write, text, message):
    with pytest.raises(hra.HraError, match=message):
        hra.learn(hra.Network({"nodes": TRUTH}), write("cases.csv", text))


def test_the_true_arcs_are_suggested_within_the_constraints(tmp_path):
    path, empty = (
        saved(samples(hra.Network({"nodes": TRUTH}), 4000), tmp_path),
        bare(TRUTH, "parents"),
    )

    def arcs(network=empty, **constraints):
        return {(a.parent, a.child) for a in hra.suggest_arcs(network, path, **constraints).arcs}

    assert arcs(tiers=[["a", "b"], ["c"], ["d"]]) == {("a", "c"), ("b", "c"), ("c", "d")}
    assert not arcs(forbid=["*->c"]) & set(product("abd", "c"))
    assert ("a", "b") in arcs(require=["a->b"])
    spurious = hra.suggest_arcs(bare(TRUTH).add_arc("a", "d"), path)
    assert [(a.parent, a.child) for a in (*spurious.arcs, *spurious.unsupported)] == [("a", "d")]


def test_an_arc_from_the_slice_before_is_suggested(tmp_path):
    path = saved(samples(hra.Network({"slices": 4, "nodes": CHAIN}), 2000), tmp_path)
    found = hra.suggest_arcs(bare(CHAIN, "transition"), path)
    assert [(arc.parent, arc.child) for arc in found.arcs] == [("x@-1", "x")]


def test_counts_with_a_short_row_are_refused(write):
    with pytest.raises(hra.HraError, match="whole count"):
        hra.learn_counts(hra.Network({"nodes": TRUTH}), write("n.csv", "1,2\n3\n"), "d")


@pytest.mark.parametrize("heading", ["Counts", "Freq"])
def test_other_headings_for_the_count(write, heading):
    network = hra.Network({"nodes": {"skill": TRUTH["a"]}})
    found = hra.learn(network, write("n.csv", f"skill,{heading}\nbad,30\nfine,10\n"), "skill", 0)
    assert found.network.table("skill") == pytest.approx([0.75, 0.25])
