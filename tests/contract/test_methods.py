"""Every registered method keeps to its round trips, its derivation and its blocks.

A method joins by being installed. It needs only a sample here, if no default gives one.
"""

import json
from pathlib import Path

import pytest

import hra
from hra.failures.blocks import event_blocks
from hra.failures.fields import fields_of, to_fields
from hra.methods.registry import installed_methods
from hra.methods.reworking import reworked

EXAMPLE = Path(__file__).parents[2] / "examples" / "method" / "time_curve.py"
NESTED = """
from pydantic import BaseModel, Field
from hra import Basis, Derivation, Method

class Condition(BaseModel):
    share: float = Field(gt=0, le=1)
    reason: str = ""

class Task(BaseModel):
    hep: float
    source: str = ""

class Sheet(BaseModel):
    task: Task
    conditions: dict[int, Condition] = {}

class Nested(Method[Sheet]):
    name, title, reference, Worksheet = "nested", "Nested", "None.", Sheet

    def quantify(self, sheet, context):
        parts = [Derivation("Task", sheet.task.hep, basis=Basis(source=sheet.task.source))]
        for number, condition in sheet.conditions.items():
            effect = 1 + (number - 1) * condition.share
            parts.append(Derivation(f"Condition {number}", effect, basis=Basis(condition.reason)))
        return Derivation("By conditions", rule="product", parts=parts)
"""
# Each with its figure, worked by hand.
SAMPLES = {
    "value": ({"value": 0.02, "source": "a: b; c"}, 0.02),
    "steps": (
        {"steps": "Omits | 0.01 | a\nrecovery | Checks | 0.2 | b | high\nSlips | 0.002 | c"},
        0.008,
    ),
    "spar_h": (
        {"diagnosis": "yes", "action_stress": "high: a: b", "action_time": "nominal: so"},
        0.012,
    ),
    "network": (
        {"node": "sa", "fails": "lost=0.5; kept=0.01", "fails_source": "a", "evidence": "sa=3 1"},
        (0.3 * 0.5 + 0.9 * 0.01) / 1.2,
    ),
    "heart": (
        {
            "heart_task": "F: a: b",
            "heart_conditions": {2: {"share": 0.4, "reason": "c"}},
        },
        0.003 * 5,
    ),
    "idheas_eca": (
        {
            "idheas_eca_tasks": [
                {"name": "T", "modes": {"understanding": {"attributes": {"SF3": "1: a"}}}}
            ]
        },
        0.01,
    ),
    "slim": (
        {
            "slim_judgment": "panel",
            "slim_ratings": {"time": "9: a", "stress": "1: b"},
            "slim_anchors": [
                {"name": "Best", "hep": 1e-4, "index": 9, "source": "c"},
                {"name": "Worst", "hep": 1, "index": 1, "source": "d"},
            ],
        },
        0.001,
    ),
    "counts": (
        {
            "counts_prior": "sacada action",
            "counts_failures": 1,
            "counts_opportunities": 20,
            "counts_source": "a",
        },
        1.32508 / (0.32508 + 21.563 + 20),
    ),
    "latent": (
        {
            "latent_error": 0.03,
            "latent_error_description": "Left shut",
            "latent_error_source": "a",
            "latent_checks": [{"description": "A check", "hep": 0.1, "source": "b"}],
        },
        0.003,
    ),
    "curve": (
        {
            "curve_behaviour": "skill: drilled",
            "curve_minutes": 10,
            "curve_source": "a",
            "curve_checker": True,
        },
        0.005,
    ),
    "nested": (
        {
            "nested_task": 0.003,
            "nested_task_source": "a",
            "nested_conditions": {3: {"share": 0.4, "reason": "b: c"}},
        },
        0.0054,
    ),
}
# A sum of parts has no figure alone, and is tried in tests/hra/methods/test_parts.py.
ALONE = [name for name in installed_methods() if name != "parts"]
every_method = pytest.mark.parametrize("name", [*ALONE, "curve", "nested"])


@pytest.fixture(autouse=True)
def outside_methods(install):
    install("hra.methods", "curve", "time_curve:TimeCurve", EXAMPLE.read_text(encoding="utf-8"))
    install("hra.methods", "nested", "nested_method:Nested", NESTED)


def with_network(study):
    study.networks.add(
        hra.Network({"nodes": {"sa": {"states": ["lost", "kept"], "table": [0.1, 0.9]}}}), "n"
    )
    study.judgments.start("panel", ["time", "stress"])
    study.judgments.compare("panel", "time", "stress", 3)
    return study


@pytest.fixture
def assessed(study, name):
    return with_network(study).failures.set("A", description="Synthetic", **SAMPLES[name][0])


@pytest.fixture
def other(tmp_path):
    with hra.create_study(tmp_path / "other.hra") as study:
        yield with_network(study)


@every_method
def test_the_hep_is_the_root_of_a_tree_that_is_worked_out_again(study, assessed, name):
    assert (assessed.event.method, assessed.hep) == (name, pytest.approx(SAMPLES[name][1]))
    assert hra.why(study, "A").value == assessed.derivation.value == assessed.hep
    assert assessed.derivation.rule
    assert float(reworked(assessed.derivation)) == pytest.approx(SAMPLES[name][1])


@every_method
def test_time_the_floor_and_dependence_apply_to_it(study, assessed, name):
    times = {"window": 10, "delay": 0, "decide": 4, "act": 6}
    times |= {f"{key}_source": "a run" for key in times} | {"required_sigma": 0.3}
    study.failures.configure(floor=0.9)
    staged = study.failures.set("A", time_counts="probability", dependence="high: so", **times)
    own = SAMPLES[name][1]
    assert [(stage.stage, stage.value) for stage in staged.of_record.stages] == [
        ("method", pytest.approx(own)),
        ("time", pytest.approx((1 + own) / 2)),
        ("floor", 0.9),
        ("dependence", pytest.approx(0.95)),
    ]


@every_method
def test_its_named_texts_hold_it_whole(other, assessed):
    assert other.failures.set("A", **to_fields(assessed.event)).event == assessed.event


@every_method
@pytest.mark.parametrize("suffix", [".yaml", ".csv", ".xlsx"])
def test_a_file_holds_it_whole(study, other, assessed, tmp_path, suffix):
    study.failures.export(file := tmp_path / f"events{suffix}")
    other.failures.import_files(file)
    assert other.failures.event("A") == assessed.event
    study.failures.review("A", "approved")
    assert study.failures.import_files(file).changed == ()
    assert study.failures.review_of("A").status == "approved"


@every_method
def test_it_is_refused_without_any_one_of_its_grounds(study, assessed, name):
    texts = to_fields(assessed.event)
    grounds = [key for key in texts if key.endswith(("reason", "source")) and "time" not in key]
    emptied = {"| c": "|", '"reason": "a"': '"reason": ""', '"source": "d"': '"source": ""'}
    blanked = [{key: ""} for key in grounds]
    for key, text in texts.items():
        blanked += ({key: text.replace(old, new)} for old, new in emptied.items() if old in text)
    assert blanked
    for fields in blanked:
        with pytest.raises(hra.HraError, match=r"A needs .*(reason|source)"):
            study.failures.set("A", **fields)


@every_method
def test_its_sheet_and_why_show_its_figure_and_all_its_grounds(study, assessed, name):
    blocks = list(event_blocks(assessed, study.failures.review_of("A")))
    own = list(
        installed_methods()[name].blocks("A", assessed.event.part(name), assessed.figures[name])
    )
    assert own
    assert all(block in blocks for block in own)
    told = json.dumps(hra.why(study, "A").to_dict(), allow_nan=False)
    for _, node in assessed.figures[name].walk():
        for ground in filter(None, [node.basis.reason, node.basis.source]):
            assert ground in repr(own) or any(ground == used.source for used in assessed.values)
            assert ground in told


@every_method
def test_it_can_stand_beside_another_and_be_taken_away(study, assessed, name):
    beside = "value" if name != "value" else "steps"
    compared = study.failures.set("A", method=beside, **SAMPLES[beside][0])
    assert compared.hep == pytest.approx(SAMPLES[beside][1])
    (unused,) = (entry for entry in compared.unused if "not of record" in entry.reason)
    assert {*unused.fields} == {*fields_of(name)} & {*to_fields(compared.event)}
    assert study.failures.clear("A", name).event.methods == [beside]


@every_method
def test_it_is_listed(run, name):
    (listed,) = (
        method for method in run("methods", "list", "--json").json if method["name"] == name
    )
    assert listed["title"]
    if name == "nested":
        assert "{name: {share: …, reason: …}, …}" in run("failures", "fields").out
    assert listed["reference"]
    assert run("failures", "fields", "--json").json["fields"][name]
