"""Builds stored-0.1.0.zip from synthetic inputs. It runs only on commit 5dd536e, the release.

The archive is a record of what that commit wrote, so it is never made again with later code. With
a checkout of that commit in RELEASE, from the root of this one:

    PYTHONPATH=RELEASE:. python -P -m tests.release.build_stored
"""

import json
import subprocess
import tempfile
import zipfile
from contextlib import chdir, contextmanager
from pathlib import Path

import hra
from tests.release import figures, inputs

RELEASE = "5dd536e"
ANALYST, CHECKER = "synthetic analyst", "synthetic checker"
MADE_UP = {"description": "A synthetic action", "type": "after", "synthetic": "yes"}
CLOSE = "yes,yes,no,yes"

CREW = """\
name: Crew
slices: 4
slice_minutes: 5
nodes:
  training: {states: [poor, nominal, good], table: [0.1, 0.6, 0.3], source: synthetic}
  stress:
    dynamic: true
    states: [poor, nominal, good]
    parents: [training]
    r_index: {r: 1.5}
    source: synthetic
    transition:
      previous: [stress]
      r_index: {weights: {training: 0.3, stress@-1: 0.7}, r: 2}
      source: synthetic
  sa:
    dynamic: true
    states: [lost, kept]
    parents: [training, stress]
    anchored: {judgment: sa, best: 0.002, worst: 0.3}
    source: synthetic
cases:
  untrained: {evidence: {training: poor}}
"""
WATCH = """\
name: Watch
slices: 5
slice_minutes: 1
nodes:
  load:
    dynamic: true
    states: [poor, nominal, good]
    table: [0.2, 0.5, 0.3]
    source: synthetic
  fatigue:
    dynamic: true
    states: [fatigue, notfatigue]
    table: [0.2, 0.8]
    source: synthetic
    transition: {previous: [fatigue], table: [[0.9, 0.1], [0.15, 0.85]], source: synthetic}
  slip:
    dynamic: true
    states: [made, avoided]
    parents: [load, fatigue]
    anchored: {weights: {load: 0.4, fatigue: 0.6}, best: 0.001, worst: 0.2}
    source: synthetic
"""
PLAN = """\
model: watch.yaml
targets: [slip]
scenarios:
  base: {}
  tired: {fatigue@0: fatigue, load@1: [0.6, 0.3, 0.1]}
  relieved: {fatigue@2: do(notfatigue)}
sweeps:
  best-anchor: {target: slip@4=made, vary: {slip.best: [0.0001, 0.01]}}
"""


def require_release():
    folder = Path(hra.__file__).parent
    commit = subprocess.check_output(["git", "-C", folder, "rev-parse", "HEAD"], text=True)
    if not commit.startswith(RELEASE):
        raise SystemExit(f"This runs only on commit {RELEASE}. Put a checkout of it on PYTHONPATH.")


def timeline(**minutes):
    return minutes | {f"{part}_source": "synthetic" for part in minutes}


def new_study(name):
    Path(name).parent.mkdir(exist_ok=True)
    return hra.create_study(name, ANALYST, f"{Path(name).stem} (synthetic)")


def approve(study, *ids):
    with hra.open_study(study.path, CHECKER) as checked:
        checked.failures.review(list(ids or checked.failures.ids()), "approved")


def freeze(study):
    study.freezes.freeze("Issue 1", checker=CHECKER, approver="synthetic approver")


def add_model(study, text):
    study.networks.import_file(inputs.write("model.yaml", text))


def add_ratings(study, count):
    study.reports.import_files(inputs.reports("reports.csv", count))
    study.ratings.import_table(inputs.ratings("ratings.csv", count), rater="synthetic A")


def add_register(study):
    add_model(study, CREW)
    study.judgments.compare("sa", "training", "stress", 3, expert="synthetic A")
    on_crew = {"network": "Crew", "node": "sa", "fails_source": "synthetic"}
    events = {
        "BY-NETWORK": on_crew | {"slice": 3, "fails": "lost=0.4; kept=0.001"},
        "IN-SCENARIO": on_crew
        | {"slice": 1, "fails": "lost=0.2; kept=0.002", "scenario": "untrained", "error_factor": 3}
        | {"diagnosis_stress": "high: synthetic", "method": "network"},
        "BY-SPAR-H": {
            "diagnosis_stress": "high: synthetic",
            "diagnosis_complexity": "moderate: synthetic",
            "diagnosis_experience": "low: synthetic",
            "action": "yes",
            "reports": "EV-001",
        },
        "BY-STEPS": {
            "steps": "Omits a step | 0.003 median 3 | synthetic\n"
            "recovery | A second check | 0.1 | synthetic | low\n"
            "Turns the wrong switch | 0.001 | synthetic",
            "required_sigma": 0.3,
            **timeline(window=40, delay=5, decide=6, act=9),
        },
        "BY-VALUE": {"value": 0.004, "source": "synthetic", "error_factor": 5},
        "DEPENDENT": {
            "value": 0.01,
            "source": "synthetic",
            "after": "BY-VALUE",
            "dependence": "moderate",
            "dependence_reason": "synthetic",
        },
        "AT-FLOOR": {"value": 1e-7, "source": "synthetic"},
    }
    for name, fields in events.items():
        study.failures.set(name, **MADE_UP, **fields)
    study.failures.combine(["BY-VALUE", "BY-STEPS", "BY-SPAR-H"], [CLOSE, "no,no,no,yes"])


def add_psa(study):
    study.failures.import_files(*inputs.psa())
    study.psa.dismiss("*-XL-*", "*-XX-*", reason="Synthetic recoveries of power")
    study.psa.confirm("RHR-XHE-XM-OPERATE")
    study.failures.combine(["MFW-XHE-XM-RESTORE", "HPI-XHE-XM-FAB"], [CLOSE])
    variations = {
        "stressed": {"levels": {"HPI-XHE-XM-FAB": {"action_stress": "extreme"}}},
        "more dependent": {"dependence": "higher"},
        "upper": {"percentile": 95},
        "what if": {"heps": {"RHR-XHE-XM-OPERATE": 0.05}},
    }
    study.psa.vary(variations, record=True)


def add_evidence(study):
    """On a network of its own, which no event follows."""
    study.networks.import_file(inputs.write("steady/watch.yaml", WATCH))
    data, made_up = inputs.wearables("wearables.csv"), {"synthetic": True}
    fitted = hra.train("physical-fatigue", data, "state", "subject", **made_up)
    fitted.write("steady/fatigue.json")
    for name, model in {"logistic": "LogisticRegression", "tree": "DecisionTreeClassifier"}.items():
        settings = {"model": model}
        classifier = hra.train("scikit-learn", data, "state", "subject", (), settings, **made_up)
        classifier.write(f"steady/{name}.json")
    study.evidence.add(fitted, "fatigue")
    shift, on_watch = inputs.shift("steady/shift.csv"), {"network": "Watch", **made_up}
    study.evidence.attach("fatigue", shift, "fatigue", hra.Slicing(count=5), **on_watch)
    alarms = inputs.table("alarms.csv", "time,alarms", [(t, t // 25) for t in range(0, 301, 10)])
    cuts = {"cuts": "4,8", "classes": "good,nominal,poor"}
    study.evidence.attach("logged-value", alarms, "load", settings=cuts, **on_watch)
    study.analyses.record("Watch", target="slip@4=made")


def add_experiments(study):
    close = [(f"P{n}", 0.5 + n / 50, 0.5 + n / 50 + (n % 3 - 1) / 100) for n in range(1, 21)]
    predictions = inputs.table("close.csv", "participant,sagat,predicted", close)
    for result in (
        hra.compare_groups(inputs.workload("workload.csv"), "group"),
        *hra.score_questionnaires(inputs.spam_answers("spam.csv")),
        *hra.run_times(inputs.run_log("log.csv"), "valve"),
        hra.gaze_map(inputs.gaze("gaze.csv")),
        hra.check_predictions(predictions, "sagat", "predicted"),
        hra.evaluate_support(runs=1),
    ):
        study.experiments.record(result)


def build_steady():
    with new_study("steady/plant.hra") as study:
        study.describe(summary="Every input is synthetic.", block={"Document": "SYNTHETIC-1"})
        add_ratings(study, 40)
        study.analyses.factor(record=True)
        add_register(study)
        add_psa(study)
        extras = [hra.Request(kind="joint", nodes=["training", "sa@3"])]
        study.analyses.record("Crew", {"sa@1": "lost"}, "sa@3=lost", extras=extras)
        add_evidence(study)
        add_experiments(study)
        approve(study, *(name for name in study.failures.ids() if name != "AT-FLOOR"))
        study.failures.review("AT-FLOOR", "checked")
        freeze(study)
        hra.write_network(study.networks.get("Crew"), "steady/crew.yaml")
        for extension in ("xdsl", "net", "bif", "xmlbif"):
            hra.write_network(study.networks.get("Crew"), f"steady/crew.{extension}")
    inputs.write("steady/watch.plan.yaml", PLAN)
    hra.read_support().write("steady/support.json")
    with new_study("steady/revised.hra") as study:
        for name in ("KEPT", "REVISED"):
            study.failures.set(name, **MADE_UP, value=0.002, source="synthetic")
        approve(study)
        freeze(study)
        study.failures.set("REVISED", "A synthetic drill", value=0.006)


@contextmanager
def signed(fault):
    """A study that also has an event which no fault touches. All are approved, and it is frozen."""
    with new_study(f"faulty/{fault}.hra") as study:
        study.failures.set("UNAFFECTED", **MADE_UP, value=0.002, source="synthetic")
        yield study
        approve(study)
        freeze(study)


def add_timed_event(study, name, node, states):
    add_model(
        study,
        f"name: {name}\nnodes:\n"
        f"  {node}: {{states: [{states}], table: [0.4, 0.6], source: synthetic}}\n"
        f"  sa: {{states: [lost, kept], parents: [{node}], table: [[0.2, 0.8], [0.05, 0.95]],"
        " source: synthetic}\n",
    )
    study.failures.set(
        name,
        **MADE_UP,
        **timeline(window=32, delay=6, decide=6, act=8),
        required_sigma=0.3,
        network=name,
        node="sa",
        fails="lost=0.1; kept=0.002",
        fails_source="synthetic",
    )


def build_faulty_networks():
    with signed("time-by-name") as study:
        add_timed_event(study, "TIME-OF-DAY", "time_of_day", "night, day")
        add_timed_event(study, "AVAILABLE-TIME", "available_time", "short, ample")
        add_timed_event(study, "SHIFT", "shift", "night, day")
        study.failures.combine(["UNAFFECTED", "TIME-OF-DAY"], ["no,no,no,yes"])
    with new_study("faulty/never-frozen.hra") as study:
        study.failures.set("UNAFFECTED", **MADE_UP, value=0.002, source="synthetic")
        add_timed_event(study, "TIME-OF-DAY", "time_of_day", "night, day")
        approve(study)
    certain = {"fails": "lost=1; kept=0", "fails_source": "synthetic"}
    with signed("mean-by-name") as study:
        for node in ("sa", "omission", "cue"):
            add_model(
                study,
                f"name: {node}\nnodes:\n  {node}: {{states: [lost, kept], table: [0.002, 0.998], "
                "source: synthetic, uncertainty: {table: {error_factor: 20}}}\n",
            )
            study.failures.set(node.upper(), **MADE_UP, **certain, network=node, node=node)
    with signed("error-factor-state") as study:
        add_model(
            study,
            "name: Act\nnodes:\n"
            "  stress: {states: [normal, extreme], table: [0.8, 0.2], source: synthetic}\n"
            "  act: {states: [kept, lost], parents: [stress], source: synthetic,\n"
            "    table: [[0.998, 0.002], [0.4, 0.6]], uncertainty: {table: {error_factor: 3}}}\n",
        )
        study.failures.set("ACT", **MADE_UP, **certain, node="act", evidence="stress=normal")
        study.analyses.record(evidence={"stress": "normal"}, target="act=lost")
    with signed("morris") as study:
        add_model(
            study,
            "name: Sum\nnodes:\n"
            "  a: {states: [y, n], table: [0.5, 0.5], source: synthetic}\n"
            "  b: {states: [y, n], table: [0.5, 0.5], source: synthetic}\n"
            "  f: {states: [y, n], parents: [a, b], source: synthetic,\n"
            "    table: [[0.7, 0.3], [0.5, 0.5], [0.2, 0.8], [0, 1]]}\n",
        )
        morris = hra.Request(kind="morris", target="f=y", vary={"a.p.y": (0, 1), "b.p.y": (0, 1)})
        study.analyses.record(target="f=y", extras=[morris])
    with signed("soft-finding") as study:
        add_model(study, WATCH)
        soft = {f"fatigue@{t}": [0.6, 0.4] for t in range(5)}
        study.analyses.record(evidence={"slip@2": "made", **soft}, target="slip@4=made")


def build_faulty_evidence():
    """One network has two crews' alarming logs, and the other a calm one."""
    cuts, fails = {"cuts": "4,8", "classes": "good,nominal,poor"}, "made=0.5; avoided=0"
    with signed("attached") as study:
        for name, levels in (("ALARMED", (30, 9)), ("CALM", (1,))):
            add_model(study, WATCH.replace("name: Watch", f"name: {name}"))
            use = {"network": name, "node": "slip", "slice": 3, "fails": fails}
            study.failures.set(name, **MADE_UP, **use, fails_source="synthetic")
            for level in levels:
                log = inputs.table(
                    "log.csv", "time,alarms", [(t, level) for t in range(0, 301, 10)]
                )
                options = {"settings": cuts, "network": name, "synthetic": True}
                study.evidence.attach("logged-value", log, "load", **options)


def build_faulty_registers():
    event, mard, cut_sets = inputs.basic_event, inputs.mard, inputs.cut_sets
    with signed("time-level") as study:
        tight = timeline(window=25, delay=5, decide=8, act=11)
        study.failures.set("TIGHT", **MADE_UP, **tight, action_time="expansive: synthetic")
    with signed("model-type") as study:
        lines = [event("IE-FIRE", 2e-2), event("PUMP", 2e-3), event("PUMP", 0.4, "FIRE")]
        lines += [event("OP-XHE-A", 3e-3), event("OP-XHE-A", 0.2, "FIRE")]
        sets = cut_sets("T.ESC", "IE-FIRE * PUMP * OP-XHE-A", model="FIRE")
        study.failures.import_files(mard("T.BEI", *lines), sets)
        study.psa.confirm("OP-XHE-A")
    with signed("distribution-replaced") as study:
        lines = [
            event("OP-XHE-BETA", 2e-2, law="B", parameter=4000),
            event("OP-XHE-WIDE", 0.3, law="L", parameter=3),
            event("OP-XHE-OFF", 0, kind="F"),
        ]
        study.failures.import_files(mard("T.BEI", *lines))
        study.psa.confirm("OP-*")
    with signed("edited-import") as study:
        levels = {"stress": ("High", 2), "complexity": ("Moderate", 2)}
        sheets = [inputs.worksheet(name, 4e-3, **levels) for name in ("EDITED", "UNEDITED")]
        three = inputs.worksheet("NO-RULE", 8e-2, **levels, procedures=("Incomplete", 20))
        study.failures.import_files(mard("T.BEH", *sheets, three))
        for name in ("EDITED", "NO-RULE"):
            study.failures.set(name, action_experience="low: synthetic")
    listed = "id,description,type,HEP,source,Dependency"
    basic = [event("IE", 0.2), *(event(f"OP-XHE-{letter}", 2e-2) for letter in "ABC")]

    def rows(*levels):
        return [
            (f"OP-XHE-{letter}", "Synthetic", "after", 0.02, "synthetic", level)
            for letter, level in zip("AB", levels, strict=True)
        ]

    with signed("final") as study:
        study.failures.import_files(inputs.table("list.csv", listed, rows("", "ZD")))
        study.failures.set(
            "OP-XHE-B", after="OP-XHE-A", dependence="complete", dependence_reason="synthetic"
        )
    with signed("zero") as study:
        study.failures.import_files(
            inputs.table("list.csv", listed, rows("ZD", "ZD")),
            mard("T.BEI", *basic[:3]),
            cut_sets("T.ESC", "IE * OP-XHE-A * OP-XHE-B"),
        )
    with signed("other-parent") as study:
        sets = cut_sets("T.ESC", "IE * OP-XHE-C * OP-XHE-B")
        study.failures.import_files(mard("T.BEI", *basic), sets)
        study.psa.confirm("OP-*")
        study.failures.set(
            "OP-XHE-B", after="OP-XHE-A", dependence="low", dependence_reason="synthetic"
        )


def build_faulty_experiments():
    with signed("paired") as study:
        rows = []
        for number, gain in enumerate((4, 3, 5, 2, 4, 3, 5, 4), 1):
            rows += [
                (f"P{number}", "paper", 9 * number),
                (f"P{number}", "screen", 9 * number + gain),
            ]
        table = inputs.table("paired.csv", "participant,group,workload", rows)
        study.experiments.record(hra.compare_groups(table, "group"))
    with signed("reversed-predictions") as study:
        rows = [(f"P{n}", (500 + 4 * n) / 1000, (700 - 4 * n) / 1000) for n in range(51)]
        table = inputs.table("reversed.csv", "participant,sagat,predicted", rows)
        study.experiments.record(hra.check_predictions(table, "sagat", "predicted"))
    with signed("names") as study:
        people = ("Alpha Madeup", "Bravo Madeup", "Charlie Madeup", "Delta Madeup")
        rows = [
            (person, 3 * place + turn * 7 % 5)
            for place, person in enumerate(people)
            for turn in range(5)
        ]
        table = inputs.table("people.csv", "operator name,errors", rows)
        study.experiments.record(hra.compare_groups(table, "operator name"))
        for name, surname in (("Kept scores", "Invented"), ("Removed scores", "Fictional")):
            named = [person.replace("Madeup", surname) for person in people]
            (scores,) = hra.score_questionnaires(inputs.spam_answers("spam.csv", named))
            study.experiments.record(scores, name)
        study.experiments.remove("Removed scores")
    with signed("blind-copy") as study:
        add_ratings(study, 3)
        study.describe(
            summary="Synthetic A expects training to dominate.",
            block={"Checker": "Echo Madeup"},
            texts={"Data": "Synthetic A graded the procedures of EV-001 as poor."},
        )
        study.team.copy_for("synthetic B", "faulty/blind-copy-of-b.hra")
    with hra.open_study("faulty/blind-copy-of-b.hra", "synthetic B") as copy:
        for report, grade in (("EV-001", 1), ("EV-002", 4)):
            copy.ratings.rate(report, "procedures", grade)


def all_figures():
    result = {}
    for path in sorted(Path().glob("*/*.hra")):
        with hra.open_study(path, ANALYST) as study:
            result[path.as_posix()] = {part: read(study) for part, read in figures.PARTS.items()}
    for name in ("fatigue", "logistic", "tree"):
        fitted = hra.read_fitted(f"steady/{name}.json")
        result[f"steady/{name}.json"] = figures.generator_figures(fitted, "steady/shift.csv")
    for path in sorted(Path().glob("steady/crew.*")):
        result[path.as_posix()] = figures.belief_figures(hra.read_network(path))
    hra.run_plan("steady/watch.plan.yaml", "results", workers=1)
    result["steady/watch.plan.yaml"] = figures.plan_figures("results")
    result["steady/support.json"] = figures.support_figures(hra.read_support("steady/support.json"))
    return result


def main():
    require_release()
    target = Path(__file__).resolve().with_name("stored-0.1.0.zip")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        build_steady()
        build_faulty_networks()
        build_faulty_evidence()
        build_faulty_registers()
        build_faulty_experiments()
        released = json.dumps(all_figures(), indent=1)
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
            archive.writestr("figures.json", released)
            for path in sorted([*Path().glob("steady/*"), *Path().glob("faulty/*")]):
                archive.write(path)


if __name__ == "__main__":
    main()
