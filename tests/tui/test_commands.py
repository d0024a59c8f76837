import subprocess
import sys
from pathlib import Path

import pytest

import hra
from tui.cli.contents import contents
from tui.cli.root import root_command

EXAMPLE = Path(__file__).parents[2] / "examples" / "awareness.yaml"
HEAVY = "{'numpy', 'pandas', 'pydantic', 'textual', 'scipy', 'matplotlib'}"


def loaded(code):
    script = f"import sys\n{code}\nprint(*sorted({HEAVY} & sys.modules.keys()), file=sys.stderr)"
    return subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stderr.split()


def test_importing_and_help_load_nothing_heavy():
    assert loaded("import hra") == []
    run = "root_command()(['--help'], standalone_mode=False)"
    assert loaded(f"from tui.cli.root import root_command\n{run}") == []


def test_a_command_loads_no_other_and_help_lists_a_plug_in_unloaded(study, run, install):
    script = f"""
import sys
from tui.cli.root import root_command
root_command()(["history", {str(study.path)!r}], standalone_mode=False)
assert "tui.cli.study" in sys.modules
assert not {{"tui.cli.team", "tui.cli.asking"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    install("hra.analyses", "guess", "guessing:Guess", '"""Guess at it."""\nraise SystemExit')
    (drivers,) = (part for part in run("--help").out.split("\n\n") if "\n  sobol " in part)
    assert "guess Guess at it." in " ".join(drivers.split())


def test_every_command_is_under_one_heading_and_the_first_five_are_on_top(run):
    listed = [name for names in contents().values() for name in names]
    assert sorted(listed) == sorted(root_command().commands)
    heading, *lines = run("--help").out.split("\n\n")[3].splitlines()
    assert heading == "Start here:"
    assert [line.split()[0] for line in lines] == ["demo", "init", "open", "status", "report"]


def test_the_first_screen_loads_neither_pandas_nor_scipy(demo):
    code = f"""
import asyncio, hra
from tui.app import Workbench
async def first_screen():
    study = hra.open_study({str(demo.path)!r})
    for app in (Workbench(), Workbench(study, tab="Reports")):
        async with app.run_test() as pilot:
            await pilot.pause(0.5)
asyncio.run(first_screen())
"""
    assert loaded(code) == ["numpy", "pydantic", "textual"]


def test_every_public_name_resolves():
    assert {"read_network", "write_network", "open_study"} <= set(hra.__all__)
    assert all(getattr(hra, name) for name in hra.__all__)


def test_the_demo_without_a_terminal_prints_its_results_on_one_screen(run, tmp_path):
    ran = run("demo", tmp_path / "d")
    assert ran.code == 0
    assert "synthetic" in ran.out
    assert not ran.err
    *lines, wrote = ran.out.splitlines()
    assert wrote.startswith("Wrote") and len(lines) < 23 and max(map(len, lines)) <= 80
    assert (tmp_path / "d" / "report.pdf").read_bytes().startswith(b"%PDF")
    path = tmp_path / "d" / "demo.hra"
    with hra.open_study(path) as study:
        assert all(f"{event.hep:.2e}" in ran.out for event in study.failures.all())


def test_the_whole_job_by_commands(run, write, tmp_path, pdf_text):
    study = tmp_path / "plant.hra"
    reports = write(
        "r.csv",
        "id,title,date,text\n"
        + "".join(f"E{i},T{i},2020-01-31,Valve {i} stuck.\n" for i in range(4)),
    )
    commands = [
        ("init", study, "--title", "Trial"),
        ("reports", "import", study, reports),
        (
            "ratings",
            "import",
            study,
            write("A.csv", "id,training,stress\nE0,1,2\nE1,2,1\nE2,4,0\nE3,0,5\n"),
        ),
        ("ratings", "set", study, "E3", "stress", 1, "--rater", "A", "--quote", "valve 3"),
        ("factor", study, "--record"),
        ("network", "import", study, EXAMPLE),
        ("network", "add-node", study, "fatigue", "--states", "tired,rested"),
        ("network", "recipe", study, "fatigue", "table", "--rows", "0.2 0.8"),
        ("network", "add-arc", study, "fatigue", "sa"),
        ("network", "remove-arc", study, "stress", "sa"),
        (
            "judgments",
            "import",
            study,
            write("one.csv", "a,b,value\ntraining,fatigue,9\n"),
            "--node",
            "sa",
        ),
        ("judgments", "set", study, "sa", "fatigue", "training", 9, "--expert", "two"),
        ("network", "slices", study, 3),
        ("analyse", study, "-e", "training=good", "-e", "fatigue=tired", "--author", "checker"),
        ("network", "export", study, "-o", tmp_path / "out.yaml"),
        ("report", study, "-o", tmp_path / "r.pdf"),
        *((name, study) for name in ("status", "history")),
        *(
            (group, name, study)
            for group, name in [
                ("judgments", "list"),
                ("ratings", "list"),
                ("taxonomy", "show"),
                ("taxonomy", "codes"),
                ("network", "show"),
            ]
        ),
        ("reports", "show", study, "E3"),
    ]
    for command in commands:
        ran = run(*command)
        assert (ran.code, bool(ran.out)) == (0, True), (command, ran.err)
    # Equal weights, with one parent at its best and one at its worst.
    expected = (0.001 * 0.5) ** 0.5
    assert f"is lost at slice 2) = {expected:.4f}" in pdf_text(tmp_path / "r.pdf")
    beliefs = run(
        "infer", tmp_path / "out.yaml", "-e", "training=good", "-e", "fatigue=tired", "--json"
    ).json
    assert beliefs["marginals"]["sa@0"]["lost"] == pytest.approx(expected)
    assert run("factor", study, "--json").json["eigenvalues"] == pytest.approx(
        [1 + 3**-0.5, 1 - 3**-0.5]
    )
    listed = run("reports", "list", study, "--search", "valve 2", "--json").json
    assert [(r["id"], r["title"], r["date"], r["text"]) for r in listed] == [
        ("E2", "T2", "2020-01-31", "Valve 2 stuck.")
    ]
    assert run("history", study, "--json").json[-1]["author"] == "checker"
    assert "Record the analysis" in run("undo", study).out


def test_the_json_of_each_query_holds_the_promised_keys(run, write):
    beliefs = run(
        "infer", EXAMPLE, "-e", "sa@2=lost", "--slices", 4, "--mode", "filter", "--json"
    ).json
    assert (beliefs["mode"], len(beliefs["marginals"])) == ("filter", 10)
    assert beliefs["marginals"]["sa@2"] == {"lost": 1, "kept": 0}
    prior = run("infer", EXAMPLE, "--json").json["marginals"]
    assert beliefs["marginals"]["sa@1"] == pytest.approx(prior["sa@1"])
    cause = run("diagnose", EXAMPLE, "-e", "sa@2=lost", "--json").json["causes"][0]
    assert cause["prior"] == pytest.approx(prior[cause["node"]][cause["state"]])
    result = run("sensitivity", EXAMPLE, "--target", "sa@9=lost", "--intervene", "--json").json
    assert result["baseline"] == pytest.approx(prior["sa@9"]["lost"])
    assert result["nodes"][0].keys() >= {"node", "low", "high"}
    assert result["parameters"][0].keys() == {
        "node",
        "table",
        "state",
        "given",
        "value",
        "derivative",
    }
    ran = run("ahp", write("c.csv", ",a,b,c\na,1,9,1/9\nb,,1,1/9\nc,,,1\n"), "--json")
    assert ran.json["consistency_ratio"] == pytest.approx(0.483, abs=1e-3)
    assert "above 0.10" in ran.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ratings set STUDY SYN-001 training 7", "7 is not a rating"),
        ("network add-arc STUDY teamwork organization", "cycle"),
        (
            "network recipe STUDY automation table --rows 0.1,0.2,0.6",
            "automation: the table sums to 0.9",
        ),
        ("analyse STUDY -e sa@1=gone", "no state gone"),
        ("analyse STUDY -e sa@1=lost -e sa@1=kept", "impossible"),
        ("reports import STUDY absent.csv", "absent.csv cannot be read"),
        ("network import STUDY --template awareness", "no template awareness"),
        ("report STUDY -o STUDY", ".pdf"),
        ("init STUDY", "already exists"),
        ("open STUDY", "needs a terminal"),
    ],
)
def test_bad_input_exits_2_and_leaves_the_study_as_it_was(run, demo, command, message):
    before = demo.path.read_bytes()
    ran = run(*(demo.path if word == "STUDY" else word for word in command.split()))
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert message in ran.err
    assert demo.path.read_bytes() == before


def test_markup_and_escapes_in_a_report_stay_text(run, study, write):
    study.reports.import_files(
        write("r.csv", "id,title,text\nA,[red]x[/] \x1b[2J,[/bold] :smile:\n")
    )
    out = run("reports", "list", study.path).out + run("reports", "show", study.path, "A").out
    assert "\x1b" not in out
    assert out.count("[red]x[/]") == 2
    assert "[/bold] :smile:" in out


def test_a_stray_seven_among_grades_is_refused_by_factor_analysis(run, write):
    rows = [f"{i % 5 + 1},{i * i % 5 + 1},{i // 3 % 5 + 1}" for i in range(60)]
    table = write("t.csv", "\n".join(["training,stress,teamwork", *rows, "1,7,2"]))
    assert "line 62, column stress: 7 is not a rating" in run("factor", table).err


def test_a_recipe_keeps_what_is_not_given(run, study):
    study.networks.import_template("situation-awareness")
    before = study.networks.get().weights("stress")
    assert run("network", "recipe", study.path, "stress", "r_index", "--r", "3").code == 0
    after = study.networks.get()
    assert (after.weights("stress"), after.nodes["stress"].r_index.r) == (before, 3)
    assert after.nodes["stress"].illustrative


def test_a_finding_that_an_edit_left_behind_is_named_by_the_report(run, study, tmp_path):
    study.networks.import_template("situation-awareness")
    assert "illustrative" in run("analyse", study.path, "-e", "sa@8=lost").err
    run("network", "slices", study.path, 5)
    said = run("report", study.path, "-o", tmp_path / "r.pdf").err
    assert "gives no result" in said
    assert "--no-evidence" in said


def test_states_listed_best_first_draw_a_caution(run, write):
    model = write(
        "m.yaml",
        "nodes:\n  crew: {states: [good, poor], table: [0.9, 0.1]}\n"
        "  act: {states: [fail, ok], parents: [crew], anchored: {best: 0.01, worst: 0.5}}\n",
    )
    assert "takes crew=good as the worst state" in run("infer", model).err
