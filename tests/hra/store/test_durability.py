"""Nothing is lost: not to a kill, a full disk, another process or a later version."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

import hra
from benchmarks.recordings import table

posix = pytest.mark.skipif(os.name != "posix", reason="It uses fork and resource limits.")

KILLER = """
import os, random, shutil, signal, sqlite3, time, hra

def steps(study):
    yield lambda: study.reports.import_files("more.csv")
    yield lambda: study.ratings.import_table("grades.csv")
    yield lambda: study.networks.import_template("spar-h")
    yield lambda: study.team.merge("copy.hra")
    yield lambda: study.networks.save(study.networks.get().add_node("extra", ["a", "b"]))
    yield study.undo

def work(hashes=None):
    with hra.open_study("killed.hra", "tester") as study:
        for step in steps(study):
            step()
            if hashes is not None:
                hashes[study.revision] = study.content_hash()

hashes = {}
for _ in range(2):
    shutil.copy("start.hra", "killed.hra")
    with hra.open_study("killed.hra") as study:
        hashes[study.revision] = study.content_hash()
    started = time.perf_counter()
    work(hashes)
    length = time.perf_counter() - started
draw, kills, torn, reached = random.Random(1), 0, 0, set()
while kills < 200:
    shutil.copy("start.hra", "killed.hra")
    if not (child := os.fork()):
        work()
        os._exit(0)
    time.sleep(draw.uniform(0, 1.3 * length))
    os.kill(child, signal.SIGKILL)
    kills += os.WIFSIGNALED(os.waitpid(child, 0)[1])
    torn += os.path.exists("killed.hra-journal")
    with hra.open_study("killed.hra") as study:
        assert study.content_hash() == hashes[study.revision], study.revision
        assert len(study.reports.search("valve")) == len(study.reports)
        reached.add(study.revision)
    connection = sqlite3.connect("killed.hra")
    assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    connection.close()
    if os.path.exists("killed.hra-journal"):
        os.remove("killed.hra-journal")
print(kills, torn, len(reached))
"""


def python(code, folder):
    ran = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def reports(path, numbers):
    return table(path, "id,text", ((f"R{n}", f"The valve {n} stuck. " * 40) for n in numbers))


@posix
def test_two_hundred_kills_leave_each_action_whole_or_absent(tmp_path):
    with hra.create_study(tmp_path / "start.hra", "tester") as study:
        study.reports.import_files(reports(tmp_path / "first.csv", range(40)))
        study.team.copy_for("other", tmp_path / "copy.hra")
    with hra.open_study(tmp_path / "copy.hra") as copy, copy.action("Rate"):
        for number in range(40):
            copy.ratings.rate(f"R{number}", "stress", 2, rater="other")
    reports(tmp_path / "more.csv", range(40, 120))
    table(tmp_path / "grades.csv", "id,training", ((f"R{n}", n % 6) for n in range(60)))
    kills, in_mid_write, stages = map(int, python(KILLER, tmp_path).split())
    print(f"{kills} kills, {in_mid_write} of them in the middle of a write")
    assert (kills, in_mid_write > 40, stages > 3) == (200, True, True)


def test_a_creation_that_was_killed_can_be_repeated(write):
    with hra.create_study(write("empty.hra", "")) as study:
        assert study.revision == 1


@posix
@pytest.mark.parametrize(
    ("hindrance", "words"),
    [
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))", "disk"),
        ("os.chmod('.', 0o555); os.geteuid() or os.seteuid(65534)", "read-only"),
    ],
)
def test_a_full_disk_and_a_read_only_folder_do_no_damage(study, tmp_path, hindrance, words):
    reports(tmp_path / "r.csv", range(400))
    (tmp_path / "kept.yaml").write_text("as it was")
    before = study.path.read_bytes()
    code = f"""if True:
        import os, resource, hra
        with hra.create_study("warm.hra") as warm:
            warm.reports.import_files("r.csv")
        nodes = dict(a=dict(states=["a", "b"], table=[1, 0]))
        large = hra.Network(dict(description="x" * 200_000, nodes=nodes))
        hra.write_network(large, "warm.yaml")
        study = hra.open_study("plant.hra", "tester")
        {hindrance}
        for attempt in (
            lambda: study.reports.import_files("r.csv"),
            lambda: hra.write_network(large, "kept.yaml", replace=True),
        ):
            try:
                attempt()
            except hra.HraError as error:
                print(error)
    """
    try:
        first, second = python(code, tmp_path).splitlines()
    finally:
        tmp_path.chmod(0o755)
    assert (words in first, second.startswith("kept.yaml cannot be written")) == (True, True), first
    assert (len(study.reports), study.path.read_bytes() == before) == (0, True)
    assert ((tmp_path / "kept.yaml").read_text(), list(tmp_path.glob(".*.part"))) == (
        "as it was",
        [],
    )


def test_a_second_process_waits_and_is_told(study, tmp_path):
    code = """if True:
        import hra
        try:
            hra.open_study("plant.hra").describe("theirs")
        except hra.HraError as error:
            print(error)
    """
    with study.action("Hold it"):
        study.describe("ours")
        assert "busy in another program" in python(code, tmp_path)
    assert study.about.title == "ours"


def test_no_command_writes_over_a_file_that_it_read(run, write):
    model = write("m.yaml", "nodes: {a: {states: [x, y], table: [0.5, 0.5]}}")
    findings = write("e.csv", "node,slice,state,likelihood\na,,x,\n")
    ran = run("sample", model, "--evidence-file", findings, "-o", findings)
    assert ("never overwritten" in ran.err, findings.read_text()[:4]) == (True, "node")


def test_a_damaged_study_is_refused_or_whole(demo, tmp_path):
    def read(study):
        return study.reports.all(), study.failures.events(), study.networks.spec(), study.about

    sound, expected, draw = demo.path.read_bytes(), read(demo), random.Random(1)
    refused = 0
    for number in range(120):
        at, damaged = draw.randrange(len(sound)), bytearray(sound)
        damaged[at : at + 300 if number % 4 else None] = draw.randbytes(300 * bool(number % 4))
        (path := tmp_path / f"{number}.hra").write_bytes(damaged)
        try:
            with hra.open_study(path) as study:
                assert read(study) == expected
        except hra.HraError as error:
            assert path.name in str(error)
            refused += 1
        path.unlink()
    assert refused > 30


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TRIGGER t AFTER INSERT ON actions BEGIN DELETE FROM current; END",
        "ALTER TABLE actions ADD x",
        "ALTER TABLE current RENAME TO hidden; CREATE VIEW current AS SELECT * FROM hidden",
    ],
)
def test_a_strangers_sql_never_runs(study, tmp_path, statement):
    with closing(
        sqlite3.connect(path := shutil.copy(study.path, tmp_path / "s.hra"))
    ) as connection:
        connection.executescript(statement)
    with pytest.raises(hra.HraError, match="changed outside hra"):
        hra.open_study(path)


def test_a_study_of_format_1_opens_whole(tmp_path):
    """The fixture is never made again. Its figures are those that were signed in it."""
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as archive:
        path = archive.extract("format-1.hra", tmp_path)
    with closing(sqlite3.connect(path)) as connection:
        stored = connection.execute(
            "SELECT kind, body FROM current JOIN documents USING (hash)"
        ).fetchall()
    from hra.study.kinds import DECLARED

    for kind, body in stored:
        DECLARED.kinds[kind].type.model_validate_json(body)
    assert len({kind for kind, _ in stored}) >= 35
    with hra.open_study(path) as study:
        signed = study.freezes.get("Issue 1")
        assert study.content_hash() == signed.content
        with study.frozen("Issue 1") as then:
            heps = {each.id: each.hep for each in then.failures.all()}
        assert heps == pytest.approx({id_: signed.heps[id_] for id_ in heps}, rel=1e-9)
        # The two events on its network have been corrected, and nothing else has moved.
        moves = study.freezes.moves("Issue 1")
        moved = {move.event.partition(" > ")[0] for move in moves}
        assert moved == {"SGI-XHE-ISOLATE", "HPI-XHE-STOP"}
        assert all(move.corrections and not move.actions for move in moves)
        assert len(signed.heps) > 4
        assert all(map(study.experiments.get, study.experiments.names()))
        assert "SYN-001" in hra.write_report(study, tmp_path / "r.html").read_text()


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE actions SET summary = 'Something else' WHERE number = 9",
        "UPDATE actions SET author = x'00' WHERE number = 9",
        "DELETE FROM actions WHERE number = 9",
        "DELETE FROM actions WHERE number = 1",
        "DELETE FROM current WHERE kind = 'combination'",
    ],
)
def test_a_damaged_history_never_reaches_a_report(demo, run, tmp_path, statement):
    with closing(sqlite3.connect(demo.path)) as connection:
        connection.executescript(statement)
    for command in (["check"], ["report", "-o", tmp_path / "r.html"]):
        ran = run(*command, demo.path)
        assert (ran.code, "demo.hra is damaged" in ran.err) == (2, True)


def test_a_study_cut_short_takes_no_more_work(study, write):
    with pytest.raises(hra.HraError, match=r"cut\.hra is damaged"):
        hra.open_study(write("cut.hra", study.path.read_bytes()[:-1]))


def test_bytes_that_are_no_text_are_refused(study, run):
    assert run("describe", study.path, "--title", "a\udce4b").code == 2
