"""What holds for every registered analysis, and for the manual's outside one."""

import json
import shlex
from pathlib import Path

import pytest

import hra
from hra.analyses.protocol import ANALYSES
from hra.analyses.requests import answer, command_for, plan_for
from hra.base.parameters import Parameters
from hra.base.yaml_text import load_yaml
from hra.network.standard_analysis import Question
from hra.plans.plan import Plan
from hra.report.exports import write_blocks

EXAMPLES = Path(__file__).parents[2] / "examples"
# A value other than the default for each parameter, by its name.
VALUES = {
    "target": "health@2=ill",
    "evidence": {"test@0": "positive", "health@0": (0.3, 0.123456789)},
    "nodes": ("test@1", "test@2"),
    "factors": ["health@1"],
    "before": "treat@2",
    "failure": ("health@2=ill",),
    "vary": {"health.p.ill": (0.05, 0.3), "test.p.positive.given.ill": None},
    "scenarios": {"it's; $fine": {}, "treated": {"treat@0": "yes", "health@1": "do(ill)"}},
    "intervene": True,
    "points": 3,
    "samples": 128,
    "seed": 0,
    "mode": "filter",
    "policy": "limited",
    "slices": 4,
}


@pytest.fixture(params=[*ANALYSES.names(), "worth"])
def asked(request, install):
    source = (EXAMPLES / "analysis/risk_worth.py").read_text(encoding="utf-8")
    install("hra.analyses", "worth", "risk_worth:RiskWorth", source)
    analysis = ANALYSES.load(request.param)
    names = analysis.Parameters.model_fields.keys() - (
        {"target"} if analysis.target_is_event else set()
    )
    return hra.Request(kind=request.param, **{name: VALUES[name] for name in names})


@pytest.fixture(scope="module")
def pigs():
    network = hra.read_network(EXAMPLES / "pigs.yaml")
    return network.set_uncertainty("health", {"table": "sample size 9"})


def test_its_command_records_the_parameters_that_it_was_copied_from(
    asked, pigs, study, run, monkeypatch
):
    class RecordedError(Exception):
        pass

    def add(self, request, *_):
        raise RecordedError(request)

    study.networks.add(pigs, "my pigs")
    monkeypatch.setattr(type(study.analyses), "add", add)
    with pytest.raises(RecordedError) as recorded:
        run(*shlex.split(command_for(asked, str(study.path), "my pigs"))[1:], "--record")
    assert recorded.value.args == (asked,)


def test_its_parameters_come_back_from_a_form_a_plan_and_a_study(asked, pigs):
    parameters = Parameters(asked.analysis.Parameters, without=["evidence"])
    assert all(parameter.label and parameter.help for parameter in parameters)
    texts = {p.name: p.text(asked.settings.get(p.name)) for p in parameters}
    typed = hra.Request.of(asked.kind, parameters.read(texts), pigs)
    assert typed.with_defaults(evidence=asked.evidence).completed(pigs) == asked

    plan = Plan.model_validate(load_yaml(plan_for([asked], "a.hra", "pigs"), "plan"))
    assert plan.requests("plan")[asked.kind].completed(pigs) == asked

    stored = Question(extras=[asked]).model_dump_json()
    assert Question.model_validate_json(stored).extras == (asked,)


def test_its_result_is_the_same_everywhere_and_can_be_shown(
    asked, pigs, study, run, write, tmp_path
):
    study.networks.add(pigs, "my pigs")
    result = answer(pigs, asked)
    expected = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    words = shlex.split(command_for(asked, str(study.path), "my pigs"))[1:]
    plan = write("p.yaml", plan_for([asked], study.path.name, "my pigs"))
    hra.run_plan(plan, tmp_path / "out", 1)
    planned = json.loads((tmp_path / "out" / f"{asked.kind}.json").read_text(encoding="utf-8"))
    for given in (run(*words, "--json").json, planned):
        assert {key: given[key] for key in expected} == expected

    rows = json.loads(json.dumps(list(asked.analysis.rows(result)), allow_nan=False))
    lines = (tmp_path / "out" / f"{asked.kind}.csv").read_text("utf-8-sig").splitlines()
    assert (lines[0].split(","), len(lines)) == (list(rows[0]), len(rows) + 1)

    blocks = list(asked.analysis.blocks(result))
    table = next(block for block in blocks if isinstance(block, hra.Table))
    report = write_blocks(tmp_path / "r.html", asked.title, [table]).read_text(encoding="utf-8")
    for shown in (run(*words).out, report):
        assert table.rows[0][-1] in shown
