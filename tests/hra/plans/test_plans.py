import csv
import hashlib
import json
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import hra
from hra.analyses.requests import Request, command_for

EXAMPLES = Path(__file__).parents[3] / "examples"
LEAST = """model: model.yaml
targets: [sa]
scenarios:
  base: {}
  untrained: {training: poor, stress@0: [0.6, 0.3, 0.1]}
"""
GRID = "grid:\n" + "".join(f"  stress@{t}: all\n" for t in range(1, 9))
BAND = "analyses:\n  band: {kind: uncertainty, scenario: untrained, samples: 1200}\n"


@pytest.fixture
def plan(write, tmp_path):
    shutil.copy(EXAMPLES / "awareness.yaml", tmp_path / "model.yaml")
    return lambda text: write("plan.yaml", text)


def contents(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def rows(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def test_the_least_plan_writes_tidy_results_with_their_record(plan, run, tmp_path):
    assert run("run", plan(LEAST), "-o", tmp_path / "out").code == 0
    found, network = rows(tmp_path / "out/results.csv"), hra.read_network(tmp_path / "model.yaml")
    assert list(found[0]) == ["scenario", "node", "slice", "state", "probability"]
    assert len(found) == 40
    expected = network.infer({"training": "poor", "stress@0": [0.6, 0.3, 0.1]})
    for row in found[20:]:
        belief = expected[f"{row['node']}@{row['slice']}"][row["state"]]
        assert (row["scenario"], float(row["probability"])) == (
            "untrained",
            pytest.approx(belief, abs=1e-15),
        )
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert (record["seed"], record["mode"], record["complete"]) == (1, "smooth", True)
    assert record["model_hash"] == network.content_hash() != network.set_slices(3).content_hash()
    assert set(contents(tmp_path / "out")) == {"run.json", *record["files"]}


def test_a_grid_crosses_the_scenarios_and_names_stay_text(plan, tmp_path):
    text = "model: model.yaml\ntargets: complexity\nscenarios: {'=a, \"b\"': {sa@1: lost}, c: }\n"
    hra.run_plan(plan(text + "grid: {training: [poor, do(good)]}"), tmp_path / "out")
    found = rows(tmp_path / "out/results.csv")[::3]
    assert [(row["scenario"], row["slice"]) for row in found] == [
        (f"{name}; {finding}", "")
        for name in ('\'=a, "b"', "c")
        for finding in ("training=poor", "do(training=good)")
    ]
    expected = hra.read_network(tmp_path / "model.yaml").infer({"sa@1": "lost", "training": "poor"})
    assert float(found[0]["probability"]) == pytest.approx(expected["complexity"]["poor"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("training: poor", "training: bad", "Scenario untrained: training has no state bad"),
        ("targets", "target", "target is not a known key"),
        ("[sa]", "[awareness]", "no node awareness"),
        ("model.yaml", "gone.yaml", "gone.yaml cannot be read"),
        ("base: {}", "base: {}\nanalyses:\n  ../x: {kind: explain}\nsweeps:", "../x: the name"),
        (
            "targets",
            "analyses: {a: {kind: explain, samples: 3}}\ntargets",
            "explain has no samples",
        ),
        (
            "targets",
            "mode: filter\nanalyses: {a: {kind: inputs, scenario: untrained}}\ntargets",
            "inputs cannot filter",
        ),
        ("targets", "grid: {training: all}\ntargets", "set by the grid and by untrained"),
        ("targets", "sweeps: {a: {vary: {sa.best: [0.1, 0.9]}}}\ntargets", "best ≤ worst"),
    ],
)
def test_a_faulty_plan_is_refused_and_earlier_results_stay(plan, run, tmp_path, old, new, message):
    hra.run_plan(plan(LEAST), tmp_path / "out")
    before = (tmp_path / "out/results.csv").read_bytes()
    text = LEAST.replace(old, new).partition("sweeps:\n")[0]
    ran = run("run", plan(text), "-o", tmp_path / "out", "--workers", 1)
    assert (ran.code, (tmp_path / "out/results.csv").read_bytes()) == (2, before)
    assert message in ran.err


def test_a_run_replaces_only_what_a_run_wrote(plan, tmp_path):
    out = tmp_path / "out"
    hra.run_plan(plan(LEAST + BAND), out, workers=1)
    (out / "notes.csv").write_text("mine")
    hra.run_plan(plan(LEAST), out)
    assert set(contents(out)) == {
        "run.json",
        "results.csv",
        "results.json",
        "results.svg",
        "notes.csv",
    }
    with pytest.raises(hra.HraError, match=r"notes\.csv is there already"):
        hra.run_plan(plan(LEAST + BAND.replace("band", "notes")), out)


def test_edited_results_and_those_of_another_plan_are_set_aside(plan, write, tmp_path):
    out = tmp_path / "out"
    hra.run_plan(plan(LEAST), out)
    (out / "results.csv").write_text("edited")
    hra.run_plan(plan(LEAST), out)
    first = (out / "results.csv").read_text()
    hra.run_plan(write("other.yaml", "model: model.yaml\nanalyses: {a: {kind: explain}}"), out)
    assert (out / "earlier-1/results.csv").read_text() == "edited"
    assert (out / "earlier-2/results.csv").read_text() == first


def test_parts_of_another_model_or_damaged_ones_are_not_reused(plan, tmp_path):
    path, out = plan(LEAST + BAND), tmp_path / "out"

    def interrupted():
        def stop(done, total):
            if done == 3:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            hra.run_plan(path, out, workers=1, progress=stop)

    interrupted()
    next(out.glob(".unfinished/*/1")).write_bytes(b"cut short")
    assert hra.run_plan(path, out, workers=1).resumed == 2
    interrupted()
    model = tmp_path / "model.yaml"
    model.write_text(model.read_text().replace("worst: 0.5", "worst: 0.6"))
    assert hra.run_plan(path, out, workers=1).resumed == 0
    band = hra.read_network(model).uncertainty(
        "sa@9=lost", {"training": "poor", "stress@0": [0.6, 0.3, 0.1]}, 1200
    )
    assert float(rows(out / "band.csv")[9]["p95"]) == pytest.approx(band.summary.p95, abs=1e-14)


def test_a_plan_killed_halfway_resumes_to_the_same_output(plan, tmp_path):
    path = plan(LEAST + GRID + BAND)
    whole = hra.run_plan(path, tmp_path / "whole", workers=1)
    script = "from tui.cli.main import main; main()"
    command = [sys.executable, "-c", script, "run", path, "-o", tmp_path / "out", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        while not list(tmp_path.glob("out/.unfinished/*/[0-9]*")) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
        # The pipe closes only when the workers have gone too.
        process.communicate(timeout=60)
    assert not (tmp_path / "out/results.csv").exists()
    assert 0 < hra.run_plan(path, tmp_path / "out", workers=2).resumed < whole.parts
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def local_cluster(workers):
    from distributed import LocalCluster

    # On free ports, since tests run side by side.
    ports = {"scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", **ports)


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_cluster_gives_identical_results(plan, run, tmp_path):
    path = plan(
        LEAST + GRID + BAND + "  sobol: {kind: sobol, samples: 256}\n  fix: {kind: improve}\n"
    )
    hra.run_plan(path, tmp_path / "here", workers=1)
    with local_cluster(workers=2) as cluster:
        ran = run("run", path, "-o", tmp_path / "there", "--cluster", cluster.scheduler_address)
    assert ran.code == 0, ran.err
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


@pytest.mark.parametrize("name", ["scenarios", "sensitivity", "grid"])
def test_the_example_plans_run(name, tmp_path):
    done = hra.run_plan(EXAMPLES / f"{name}.plan.yaml", tmp_path, workers=1)
    assert all(rows(tmp_path / each) for each in done.files if each.endswith(".csv"))
    assert len(done.files) > 1


def test_the_example_script_runs(capsys):
    runpy.run_path(EXAMPLES / "study.py")
    assert "Fix stress first" in capsys.readouterr().out


def test_results_edited_after_a_run_that_could_not_replace_them_are_kept(
    plan, tmp_path, monkeypatch
):
    out, replace = tmp_path / "out", Path.replace
    hra.run_plan(plan(LEAST), out)

    def held_open(source, target):
        if target.name == "results.json":
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    def refused(text):
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", held_open)
            with pytest.raises(hra.HraError, match=r"results\.json cannot be written.*Close"):
                hra.run_plan(plan(text), out)

    refused(LEAST.replace("poor", "good"))
    hra.run_plan(plan(LEAST), out)
    assert not (out / "earlier-1").exists()
    refused(LEAST)
    (out / "results.json").write_text("edited")
    hra.run_plan(plan(LEAST), out)
    assert (out / "earlier-1/results.json").read_text() == "edited"


def test_the_record_has_the_hash_of_the_plan_that_ran(plan, tmp_path):
    hra.run_plan(plan(LEAST), tmp_path / "out", progress=lambda *_: plan(LEAST + "seed: 2"))
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert record["plan_sha256"] == hashlib.sha256(LEAST.encode()).hexdigest()


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_cluster_that_goes_away_is_named(plan, tmp_path):
    with (
        local_cluster(workers=1) as cluster,
        pytest.raises(hra.HraError, match="did not finish"),
    ):
        hra.run_plan(
            plan(LEAST + GRID),
            tmp_path / "out",
            cluster=cluster.scheduler_address,
            progress=lambda done, _: done == 1 and cluster.close(),
        )


@pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::DeprecationWarning")
def test_a_part_counts_if_its_worker_leaves_just_after_handing_it_over(plan, tmp_path, monkeypatch):
    from distributed import Client

    gather, lost = Client._gather, []

    async def gather_and_lose(client, futures):
        results = await gather(client, futures)
        lost.append(futures[0].key)
        client._handle_lost_data(futures[0].key)
        return results

    monkeypatch.setattr(Client, "_gather", gather_and_lose)
    with local_cluster(workers=1) as cluster:
        hra.run_plan(plan(LEAST + GRID), tmp_path / "there", cluster=cluster.scheduler_address)
    hra.run_plan(plan(LEAST + GRID), tmp_path / "here", workers=1)
    assert lost
    assert contents(tmp_path / "there") == contents(tmp_path / "here")


def test_on_windows_commands_have_double_quotes_and_no_file_is_a_device(
    plan, tmp_path, monkeypatch
):
    monkeypatch.setattr("hra.base.command_lines.platform", "win32")
    monkeypatch.setattr("hra.plans.plan.platform", "win32")
    request = Request(kind="infer", evidence={"a": "do(x)", "b@1": "y"})
    assert command_for(request, r"C:\My plant\p.hra", "n") == (
        r'hra infer "C:\My plant\p.hra" --network n -e "a=do(x)" -e "b@1=y"'
    )
    with pytest.raises(hra.HraError, match="Windows keeps"):
        hra.run_plan(plan(LEAST + "analyses: {Aux: {kind: explain}}"), tmp_path / "out")
