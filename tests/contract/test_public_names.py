"""Every public name has an example that runs, and every result can be framed and shown."""

import ast
import inspect
import json
import pickle
import re
from dataclasses import is_dataclass
from itertools import pairwise
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pydantic import BaseModel

import hra
from hra.base.results import Shown
from hra.blocks import document
from hra.study import features_of
from hra.views.presenter import VIEWS

ROOT = Path(__file__).parents[2]
# An alias or a tuple has its docstring below it in the source.
HOMES = {"INPUT_ERRORS": "base/errors", "NodeName": "analyses/protocol"}
HOMES["Target"] = HOMES["NodeName"]
# Their examples run in tests/hra/examples and tests/hra/support, where that work is done anyway.
SLOW = ("build_example", "train_support")
# What a call may return that is no result: what a user states, and the parts that compute.
STATED = """BasicEvent BasicEvents Expert FactorSettings Finding Forced NetworkSpec Attachment
    OwnDependence PriorSettings Question Request ScreeningRule Settings Variation Copy"""
MACHINERY = "Dependences Edit Grades Lookup Reads WideTable"


def docstring_of(name):
    if name not in HOMES:
        return inspect.cleandoc(getattr(hra, name).__doc__ or "")
    body = ast.parse((ROOT / "hra" / f"{HOMES[name]}.py").read_text(encoding="utf-8")).body
    pairs = (pair for pair in pairwise(body) if isinstance(pair[0], ast.Assign))
    return next(text.value.value for stated, text in pairs if stated.targets[0].id == name)


def public_calls(study):
    parts = dict(features_of(study)).values()
    holders = [study, hra.template("spar-h"), *parts]
    yield from (f for name in hra.__all__ if inspect.isfunction(f := getattr(hra, name)))
    for holder in (holder for holder in holders if type(holder).__module__.startswith("hra")):
        names = (name for name in dir(holder) if not name.startswith("_"))
        own = (name for name in names if name not in ("frame", "plot"))
        is_method = (n for n in own if inspect.isfunction(inspect.getattr_static(holder, n)))
        yield from (getattr(holder, name) for name in is_method)


def results_of_examples(study, run_example):
    networks = {"network": "situation-awareness", "spar_h": "spar-h", "relief": "operator-relief"}
    given = {"pd": pd, "study": study}
    given |= {name: hra.template(template) for name, template in networks.items()}
    made = [study, *map(given.get, networks)]
    for name in hra.__all__:
        docstring = docstring_of(name)
        assert re.match(r".+\n\n>>> ", docstring, re.DOTALL), name
        left = {} if name in SLOW else run_example(docstring, **given)
        made += (value for value in left.values() if not isinstance(value, hra.Study))
    return [result for result in made if isinstance(result, Shown)]


def further_results(study):
    """Those with a view of their own that have no public name."""
    yield study.analyses.trends()
    yield study.priors.check()
    yield study.structure.propose()
    yield study.elicitation.open()
    yield study.evidence.effect("pupil size")
    yield study.psa.cut_sets("RWS-XHE-REFILL")
    yield study.psa.overview()
    study.assumptions.set("A1", "Stress is high", "Synthetic", variation="extreme stress")
    yield from study.assumptions.tested()
    yield from (study.history(), study.failures.all(), study.psa.queue(), study.history()[0])
    with hra.create_study("further.hra") as new:
        yield new.reports.import_files("awareness/reports.csv")
        yield new.ratings.import_table("awareness/rater-b.csv")
        yield new.failures.import_files("plant/PLANT.BEI")
        yield new.networks.import_template("situation-awareness")
        yield new.judgments.import_tables("awareness/expert-a.csv", node="sa")


def check_result(result):
    name, main = type(result).__name__, result.frame()
    for table in (main, *map(result.frame, main.attrs["tables"][1:])):
        for heading, column in table.items():
            assert isinstance(heading, str), name
            if column.dtype == object:
                kinds = set(map(type, column.dropna()))
                assert kinds <= {str, int, float, bool, type(Path())}, (name, heading)
    assert len(repr(result)) < 200 or isinstance(result, list | tuple | dict), name
    page = ElementTree.fromstring(result._repr_html_())
    words = "".join(page.itertext())
    assert [note for note in main.attrs["notes"] if note not in words] == [], name
    assert hasattr(result, "plot") or "plot()" not in words, f"{name} has a figure."
    assert not re.search(r"(?<![^ (])--[a-z]", " ".join([repr(result), *main.attrs["notes"]])), name
    if hasattr(result, "plot"):
        axes = Figure().add_subplot()
        assert result.plot(ax=axes) is axes
        assert axes.get_title(), name
        assert axes.has_data(), name


def test_each_example_runs_and_each_result_is_framed_and_shown(demo, among_inputs, run_example):
    results = [*results_of_examples(demo, run_example), *further_results(demo)]
    by_type = {type(result): result for result in reversed(results)}
    assert [kind for kind in VIEWS if kind not in by_type] == []
    for result in by_type.values():
        check_result(result)


def test_whatever_a_public_call_returns_is_a_result_or_is_known_not_to_be(study):
    def leaves(annotation):
        yield annotation
        for argument in get_args(annotation):
            yield from leaves(argument)

    returned = {
        leaf
        for call in public_calls(study)
        for leaf in leaves(call.__annotations__["return"])
        if isinstance(leaf, type) and (is_dataclass(leaf) or issubclass(leaf, BaseModel))
    }
    assert len(returned) > 100
    others = (kind for kind in returned if kind.__module__ != document.__name__)
    plain = {kind.__name__ for kind in others if not issubclass(kind, Shown)}
    assert plain <= {*STATED.split(), *MACHINERY.split()}


def test_each_parameter_refuses_what_is_of_no_kind_that_it_takes(study):
    count = 0
    for call in public_calls(study):
        for name, parameter in inspect.signature(call).parameters.items():
            stated = str(parameter.annotation)
            if parameter.kind is parameter.VAR_KEYWORD or re.search("Any|object|Answer", stated):
                continue
            if isinstance(parameter.annotation, str) or parameter.kind is parameter.VAR_POSITIONAL:
                continue
            with pytest.raises(hra.HraError, match=f"^`{name}` takes .*, not an object"):
                call(**{name: object()})
            count += 1
    assert count > 800


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda n: hra.factor_table(3), "`path` takes a path or a DataFrame, not 3."),
        (lambda n: hra.ahp([1, 2]), "`tables` takes a path or a DataFrame, not a list."),
        (lambda n: hra.learn([n], "runs.csv"), "`network` takes a Network, not a list."),
        (lambda n: hra.why("plant.hra"), "`study` takes a Study, not the text 'plant.hra'."),
        (lambda n: hra.read_network(pd.DataFrame()), "`path` takes a path, not a DataFrame."),
        (lambda n: hra.factor_table(pd.Series([1])), "or a DataFrame, not a Series."),
        (lambda n: hra.factor_table("a.csv", "pace"), "`columns` takes a list (each text), not"),
        (lambda n: n.sample("10"), "`count` takes a whole number, not the text '10'."),
        (lambda n: n.sweep("action=fails", {"stress.r": 2}), "not a dict that holds 2."),
        (lambda n: n.infer(pd.DataFrame({"stress": ["poor"]})), "`evidence` takes a dict"),
        (lambda n: n.infer().plot(ax=Figure()), "`ax` takes an Axes, not a Figure."),
        (lambda n: n.infer().frame("marginals"), "`table` cannot be marginals. Choose from: infer"),
        (lambda n: n.infer().plot(figure="sa"), "`figure` cannot be sa. The figures are 0: action"),
        (lambda n: n.infer([3]), "not a list that holds 3."),
        (lambda n: hra.Report(id=3), "`id` must be text."),
        (lambda n: hra.Crew(trust="much"), "`trust`: Input should be a valid number"),
    ],
)
def test_a_wrong_type_is_named_by_its_parameter(call, message):
    with pytest.raises(hra.HraError, match=re.escape(message)):
        call(hra.template("spar-h"))


def test_numbers_and_arrays_of_numpy_pass_for_pythons():
    network = hra.template("spar-h")
    assert len(network.sample(np.int64(3), pd.Series({"stress": "poor"})).frame()) == 3
    sweep = network.sweep("action=fails", {"stress.r": np.array([1, 2, 3])})
    assert sweep.frame()["stress.r"].tolist() == [1, 2, 3]


def test_completion_has_our_names_and_none_of_pydantics():
    report = hra.Report(id="EV-1")
    assert {"id", "sentences", "frame"} <= {*dir(report)}
    theirs = {name for name in dir(BaseModel) if not name.startswith("_")}
    for name in hra.__all__:
        if isinstance(kind := getattr(hra, name), type) and issubclass(kind, BaseModel):
            assert not theirs & {*dir(kind)}, name
    assert not theirs & {*dir(report)}
    assert report.model_dump()["id"] == "EV-1"


def test_html_escapes_a_users_text_and_a_number_keeps_its_warning(pyplot):
    text = "<script>$x^$"
    node = {"states": [text, "b"], "table": [0.123456789012345, 0.876543210987655]}
    beliefs = hra.Network({"nodes": {"n": node | {"illustrative": True}}}).infer()
    page, warning = beliefs._repr_html_(), "1 table(s) hold illustrative numbers."
    assert "<script>" not in page
    assert page.index(warning) < page.index("&lt;script&gt;")
    assert beliefs.frame().attrs["notes"] == [warning]
    assert beliefs.frame()["probability"][0] == pytest.approx(0.123456789012345, rel=1e-15)
    axes = beliefs.plot()
    axes.figure.canvas.draw()
    assert axes.figure is pyplot.gcf()
    assert warning in [each.get_text() for each in axes.texts]
    assert [bar.get_width() for bar in axes.patches] == pytest.approx(node["table"])


def test_a_list_of_results_is_still_a_list():
    examples = hra.list_examples()
    assert examples == list(examples) == pickle.loads(pickle.dumps(examples))
    assert examples.frame()["name"].tolist() == [example.name for example in examples]


def test_a_table_has_labels_and_goes_back_in():
    rows = [[0.1, 0.9], [0.2, 0.8], [0.3, 0.7], [1 / 3, 2 / 3]]
    nodes = {name: {"states": ["no", "yes"], "table": [0.5, 0.5]} for name in "ab"}
    nodes["c"] = {"states": ["fails", "works"], "parents": ["a", "b"], "table": rows}
    network = hra.Network({"nodes": nodes})
    table = network.cpt("c")
    assert (table.index.names, table.loc[("yes", "no"), "fails"]) == (["a", "b"], 0.3)
    entries = network.frame().set_index(["node", "given", "state"])["value"]
    assert entries["c", "a=no; b=yes", "works"] == 0.8
    shuffled = table.swaplevel().iloc[::-1, ::-1]
    assert network.set_cpt("c", shuffled).table("c").reshape(4, 2).tolist() == rows


def test_a_network_is_the_same_graph_in_networkx_as_in_pgmpy():
    network = hra.template("situation-awareness").set_slices(2)
    graph, model = network.to_networkx(), network.to_pgmpy()
    assert ({*graph}, {*graph.edges}) == ({*model}, {*model.edges})
    assert graph.nodes["training"]["states"] == ("poor", "nominal", "good")
    kinds = dict(hra.template("operator-relief").to_networkx().nodes(data="kind"))
    assert {*kinds.values()} >= {"chance", "decision", "utility"}


def test_many_cases_come_as_a_frame():
    network = hra.template("spar-h")
    many = network.infer_many(pd.DataFrame({"stress": ["poor", None]}, ["a", "b"]), "action")
    figures = many.frame().set_index(["case", "state"])["probability"]
    for case, evidence in (("a", {"stress": "poor"}), ("b", {})):
        assert figures[case, "fails"] == pytest.approx(network.infer(evidence)["action"]["fails"])


def test_the_manuals_page_runs(tmp_path, monkeypatch, pyplot):
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs/python.md").read_text(encoding="utf-8"), {}
    # The last gives the examples their names, as is done above.
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL)[:-1]:
        exec(code, names)
    assert names["weights"].frame()["weight"].tolist() == pytest.approx([4 / 7, 2 / 7, 1 / 7])
    assert names["heps"]["hep"].tolist() == [0.003]


def test_the_notebook_runs(tmp_path, monkeypatch, pyplot):
    cells = json.loads((ROOT / "examples/sensitivity.ipynb").read_bytes())["cells"]
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        assert (cell["outputs"], cell["execution_count"]) == ([], None)
        exec("".join(cell["source"]), names)
    assert len(pyplot.get_fignums()) >= 4
    assert len(pd.read_csv("sensitivity.csv")) == len(names["grid"]) > 1
