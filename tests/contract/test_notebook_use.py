"""What a user meets first at a prompt: advice to paste, a figure, and help."""

import inspect
import pydoc
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import hra
from hra.base.parameters import declared_parameters
from hra.base.python_spelling import in_python
from hra.base.results import Shown

COIN = {"states": ["fails", "works"], "table": [0.5, 0.5]}


def labels(axes):
    return [label.get_text() for label in axes.get_yticklabels()]


def test_advice_works_when_it_is_pasted_with_a_number():
    draws = np.random.default_rng(1).normal(size=(300, 5))
    matrix = pd.DataFrame(draws[:, :4] + draws[:, 4:], columns=[*"abcd"]).corr()
    with pytest.raises(hra.HraError) as refusal:
        hra.factor_table(matrix)
    advice = re.search(r"give (.*)\.$", str(refusal.value))[1]
    assert hra.factor_table(matrix, **eval(f"dict({advice.replace('NUMBER', '300')})")).cases == 300


@pytest.mark.parametrize(
    ("call", "options", "keywords"),
    [
        ("factor_table", "--columns a,b --singular", {"columns": ["a", "b"], "singular": True}),
        (
            "factor_table",
            "--column-map a=B --factors 2 --column-map c=D --transpose",
            {"layout": hra.Layout(column_map={"a": "B", "c": "D"}, transpose=True), "factors": 2},
        ),
        ("check_predictions", "--scale=-14,46", {"scale": [-14, 46]}),
        (
            "generate",
            "--where a=1 --where b=2 --time t",
            {"reading": hra.Reading(time="t", where={"a": "1", "b": "2"})},
        ),
        ("Design", "--skip-sheet 'a, b' --independent", {"skip_sheets": ["a, b"], "paired": False}),
        ("Design", "--same-group a=b --same-group c=d", {"same_group": {"a": "b", "c": "d"}}),
        ("Layout", "--saved mine.yaml", {"saved": "mine.yaml"}),
    ],
)
def test_a_proposal_is_spelt_by_the_types_of_its_parameters(call, options, keywords):
    parameters = [*declared_parameters(getattr(hra, call))]
    options = options.replace("--saved", parameters[-1].flags[0])
    spelt = in_python(f"Give {options}.", parameters)
    assert eval(f"dict({spelt.removeprefix('Give ').removesuffix('.')})") == keywords


def test_the_register_draws_its_heps_and_marks_a_default_range(study, pyplot):
    study.failures.set("LOW", value=0.003, error_factor=3, source="Synthetic")
    study.failures.set("HIGH", value=0.1, source="Synthetic")
    axes = study.failures.all().plot()
    assert labels(axes) == ["*HIGH", "LOW"]
    assert "default" in axes.get_xlabel()
    assert axes.lines[0].get_xdata() == pytest.approx([0.1, 0.003])
    assert re.search(r"all\(\)\.frame\(\).*\.plot\(\)", inspect.getdoc(study.failures))


def test_learning_draws_each_prior_beside_what_was_learnt(pyplot):
    runs = pd.DataFrame({"a": ["fails"] + ["works"] * 9})
    axes = hra.learn(hra.Network({"nodes": {"a": COIN}}), runs, sample_size=10).plot()
    assert labels(axes) == COIN["states"]
    assert axes.lines[0].get_xdata() == pytest.approx([0.5, (5 + 1) / 20])


def test_a_result_without_a_figure_says_what_to_do():
    for result in (hra.Report(id="A"), hra.list_examples(), hra.template("spar-h").sample(1)):
        assert not hasattr(result, "plot")
        with pytest.raises(hra.HraError, match=r"has no figure.*\.frame\(\)\.plot\(\)"):
            result.plot()


def test_the_first_figure_is_of_what_was_not_observed(pyplot):
    both = {"parents": ["a", "b"], "table": [[1, 0], [1, 0], [1, 0], [0, 1]]}
    network = hra.Network({"nodes": {"a": COIN, "b": COIN, "c": COIN | both}})
    beliefs = network.infer({"c": "fails"})
    axes = beliefs.plot()
    assert labels(axes) == ["a=fails", "a=works", "b=fails", "b=works"]
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([2 / 3, 1 / 3] * 2)
    assert beliefs.plot(figure="c").get_title().startswith("c,")
    assert network.infer({"c": "fails", "b": "works"}).plot().get_title().startswith("a,")


def test_help_shows_plain_types():
    for call in (hra.learn, hra.create_study, hra.Layout, hra.Design, hra.Network.infer):
        assert not re.search(r"Annotated|Ask\(", str(inspect.signature(call)))
    page = pydoc.render_doc(hra.create_study, renderer=pydoc.plaintext)
    assert "title: str | None = None" in page


def test_notes_are_shown_without_a_commands_options():
    @dataclass
    class Noted(Shown):
        notes: tuple[str, ...] = ("Name the rest with --skip-rows.",)

    assert Noted().frame().attrs["notes"] == ["Name the rest with `skip_rows`."]
    assert "--" not in Noted()._repr_html_() + repr(Noted())
