"""A reader sees one revision, and keeps nobody from writing."""

import os
import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import hra
from hra.base import Stopped, stopped_by
from hra.failures.kinds import FAILURE
from hra.ratings.kinds import RATING, REPORT


def in_another_thread(work):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work).result(timeout=3)


def contents(store):
    return (
        [*store.all(FAILURE).items()],
        [*store.all(REPORT).items()],
        [*store.scopes(RATING).items()],
        store.query("SELECT id, date FROM catalogue ORDER BY id"),
        store.content_hash(),
        store.revision,
    )


@pytest.mark.parametrize("writer", ["another program", "another thread"])
def test_a_writer_does_not_wait_for_a_snapshot_and_does_not_move_it(study, writer):
    study.failures.set("A", value=0.01, source="s")
    study.reports.add([hra.Report(id="R1", text="The valve stuck.")])

    def edit(writing):
        writing.failures.set("A", value=0.02)
        writing.failures.set("B", value=0.5, source="s")
        writing.reports.add([hra.Report(id="R2", text="Another valve.")])

    with study.snapshot(), hra.open_study(study.path) as other:
        revision = study.revision
        in_another_thread(lambda: edit(other if writer == "another program" else study))
        assert {event.id: event.hep for event in study.failures.all()} == {"A": 0.01}
        assert (study.reports.search("valve"), study.revision) == (["R1"], revision)
        assert in_another_thread(lambda: study.failures.get("A").hep) == 0.02
        assert study.failures.get("A").hep == 0.01
        study.verify()
    assert {event.id: event.hep for event in study.failures.all()} == {"A": 0.02, "B": 0.5}


@pytest.mark.parametrize("seed", range(4))
def test_an_earlier_revision_is_what_was_read_then(study, seed):
    draw, seen = random.Random(seed), {}
    edits = [
        lambda name: study.failures.set(name, value=draw.random(), source="s"),
        lambda name: study.failures.set(name, value=draw.random(), source="s"),
        lambda name: study.failures.remove(name),
        lambda name: study.reports.add([hra.Report(id=name, text=name, date="2020")]),
        lambda name: study.ratings.rate(name, "stress", draw.randint(1, 5), rater=f"of {name}"),
        lambda _: study.undo(),
        lambda _: study.undo(),
        lambda _: study.redo(),
    ]
    for _ in range(50):
        try:
            draw.choice(edits)(draw.choice("ABC"))
        except hra.HraError:
            continue
        with hra.open_study(study.path) as fresh:
            seen[study.revision] = contents(fresh._store)
        assert contents(study._store) == seen[study.revision]
    assert len(seen) > 15
    for number, then in seen.items():
        with closing(study._store.as_of(number)) as earlier:
            assert contents(earlier) == then


def test_what_was_read_in_a_change_that_failed_is_forgotten(study):
    study.failures.set("A", value=0.01, source="s")
    with study.action("Outer"):
        with pytest.raises(ZeroDivisionError), study.action("Inner"):
            study.failures.set("A", value=0.02)
            _ = study.failures.get("A").hep / 0
        assert study.failures.get("A").hep == 0.01
    with study._store.trial():
        study.failures.set("A", value=0.03)
        assert study.failures.get("A").hep == 0.03
    assert study.failures.get("A").hep == 0.01


def test_after_an_edit_only_what_read_it_is_worked_out_again(study):
    register = study.failures
    for name in "ABCD":
        register.set(name, value=0.01, source="s")
    for pair in ("AB", "CD"):
        register.combine(list(pair), ["high"], "One crew")

    def results():
        return [*register.all(), *map(register.joint, register.combinations())]

    before = results()
    register.set("B", value=0.2)
    after = results()
    assert [new is not old for new, old in zip(after, before, strict=True)] == [0, 1, 0, 0, 1, 0]
    assert after[4].hep == pytest.approx(0.01 * (1 + 0.2) / 2)


def test_work_that_is_asked_to_stop_stores_nothing_and_writes_no_file(study, tmp_path):
    request = threading.Event()
    with pytest.raises(Stopped), stopped_by(request), study.action("Two steps"):
        study.failures.set("A", value=0.01, source="s")
        request.set()
    with pytest.raises(Stopped), stopped_by(request):
        hra.write_network(hra.template("spar-h"), tmp_path / "model.yaml")
    assert study.failures.ids() == []
    assert [path.name for path in tmp_path.iterdir()] == ["plant.hra"]


def test_an_earlier_revision_is_not_read_from_another_study_in_its_place(study, tmp_path):
    hra.create_study(tmp_path / "other.hra").close()
    study.describe("Ours")
    with study.snapshot():
        study.path.write_bytes((tmp_path / "other.hra").read_bytes())
        with pytest.raises(hra.HraError, match="replaced by another file"):
            study.history()


@pytest.mark.parametrize("put", [shutil.copyfile, os.replace])
def test_a_file_put_in_the_place_of_an_open_study_is_neither_missed_nor_damaged(study, put):
    if put is os.replace and os.name == "nt":
        pytest.skip("Windows replaces no file that is open.")
    other = shutil.copy(study.path, study.path.with_name("other.hra"))
    study.failures.set("A", value=0.001, source="s")
    with hra.open_study(other) as copy:
        copy.failures.set("A", value=0.05, source="s")
    os.utime(study.path, (0, 0))
    assert study.failures.get("A").hep == 0.001
    put(other, study.path)
    for use in (lambda: study.failures.get("A"), study.history, lambda: study.describe("New")):
        with pytest.raises(hra.HraError, match="replaced by another file"):
            use()
    with hra.open_study(study.path) as again:
        again.verify()
        assert again.failures.get("A").hep == 0.05
