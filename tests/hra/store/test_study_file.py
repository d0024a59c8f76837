import os
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath
from urllib.parse import unquote, urlsplit

import pytest

import hra
from hra.base.files import read_file, write_file
from hra.store import database

REPORTS = "id,text\nA,The valve stuck.\nB,The pump tripped.\n"


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_undo_walks_back_through_every_action(study, write):
    actions = [
        lambda: study.reports.import_files(write("r.csv", REPORTS)),
        lambda: study.ratings.rate("A", "training", 2, "valve", reason="see text"),
        lambda: study.ratings.rate("A", "training", 4),
        lambda: study.networks.import_template("situation-awareness"),
        lambda: study.analyses.record(evidence={"sa@1": "lost"}),
        lambda: study.networks.remove(),
    ]
    hashes = []
    for action in actions:
        hashes.append(study.content_hash())
        action()
    assert len({*hashes}) == len(actions)
    for expected in reversed(hashes):
        study.undo()
        assert study.content_hash() == expected
    with pytest.raises(hra.HraError, match="nothing to undo"):
        study.undo()
    history = study.history()
    assert [each.undone for each in history] == [False, *[True] * 6, *[False] * 6]
    assert (history[2].author, history[2].reason, history[-2].undoes) == (
        "tester",
        "see text",
        history[2].id,
    )
    assert study.reports.search("valve") == []


def test_an_action_after_an_undo_is_undone_first(study):
    for title in "ab":
        study.describe(title)
    study.undo()
    study.describe("c")
    study.undo()
    assert study.about.title == "a"
    study.undo()
    assert study.about.title == "plant"


def test_reading_and_repeating_add_no_action(demo):
    revision = demo.revision
    demo.status()
    demo.analyses.factor()
    demo.analyses.run()
    demo.analyses.record()
    assert demo.revision == revision


def test_a_failed_action_leaves_the_file_as_it_was(study, write):
    before = study.path.read_bytes()
    with pytest.raises(hra.INPUT_ERRORS), study.action("Two things"):
        study.reports.import_files(write("r.csv", REPORTS))
        study.ratings.rate("A", "training", 7)
    assert study.path.read_bytes() == before
    assert len(study.reports) == 0


def test_a_write_over_another_program_s_change_is_refused(study, write):
    study.reports.import_files(write("r.csv", REPORTS))
    study.ratings.get("A", "crew")
    with hra.open_study(study.path) as other:
        other.ratings.rate("A", "training", 1, rater="crew")
    with pytest.raises(hra.HraError, match="changed by another program"):
        study.ratings.rate("A", "training", 5, rater="crew")
    assert study.ratings.get("A", "crew").marks["training"].grade == 1
    assert study.ratings.rate("A", "training", 5, rater="crew").marks["training"].grade == 5


def test_an_edit_of_a_superseded_network_is_refused(demo):
    first, second = demo.networks.get(), demo.networks.get()
    demo.networks.save(first.set_slices(12))
    with pytest.raises(hra.HraError, match="has changed since"):
        demo.networks.save(second.remove_node("environment"))
    assert demo.networks.get().slices == 12


def test_the_file_is_marked_and_stands_alone(study):
    assert sql(study.path, "PRAGMA application_id") == [(0x48524131,)]
    assert sql(study.path, "PRAGMA user_version") == [(1,)]
    assert sql(study.path, "PRAGMA journal_mode") == [("delete",)]
    assert list(study.path.parent.iterdir()) == [study.path]


def test_what_is_not_a_sound_study_is_refused_by_name(study, write, tmp_path):
    with pytest.raises(hra.HraError, match="already exists"):
        hra.create_study(study.path)
    with pytest.raises(hra.HraError, match="create_study"):
        hra.open_study(tmp_path / "absent.hra")
    sql(tmp_path / "other.hra", "CREATE TABLE t (x)")
    for path in (tmp_path / "other.hra", write("text.hra", "words " * 100)):
        with pytest.raises(hra.HraError, match="is not a study"):
            hra.open_study(path)
    sql(study.path, "UPDATE documents SET body = replace(body, 'plant', 'other')")
    with pytest.raises(hra.HraError, match="damaged"):
        study.describe(study.about.title)
    sql(study.path, "PRAGMA user_version = 99")
    with pytest.raises(hra.HraError, match="newer version"):
        hra.open_study(study.path)


def test_no_output_overwrites_a_study(study, tmp_path):
    disguised = tmp_path / "copy.yaml"
    disguised.write_bytes(study.path.read_bytes())
    with pytest.raises(hra.HraError, match="never overwritten"):
        hra.write_network(hra.template("situation-awareness"), disguised)
    assert disguised.read_bytes() == study.path.read_bytes()


def test_undo_puts_a_document_back_in_its_place(study, write):
    """Of two attachments of the same data the first counts, so their order decides the result."""
    study.networks.import_template("situation-awareness")
    path = write("t.csv", "time,alarms\n0,12\n60,12\n")
    settings = {"cuts": "5,10", "classes": "good,nominal,poor"}
    for node in ("stress", "attention"):
        study.evidence.attach("logged-value", path, node, hra.Slicing(60), (), settings, name=node)
    before, revision = study.analyses.run().probability, study.revision
    for change in (lambda: study.evidence.detach("stress"), study.networks.remove):
        change()
        study.undo()
        assert study.analyses.run().probability == before
        assert study.moved(revision, study.revision) == []


def test_what_cannot_nest_is_refused_and_neither_hangs_nor_is_called_damage(study):
    with study.snapshot(), pytest.raises(hra.HraError, match="inside a snapshot"):
        study.describe("a")
    with study.action("Both"), pytest.raises(hra.HraError, match="inside an action"):
        study.moved(1)


def test_the_loser_of_two_creations_leaves_the_winner_s_study(tmp_path, monkeypatch):
    connect, path = database.connect, tmp_path / "s.hra"

    def overtaken(file):
        monkeypatch.undo()
        hra.create_study(path, title="first").close()
        return connect(file)

    monkeypatch.setattr(database, "connect", overtaken)
    with pytest.raises(hra.HraError, match="already exists"):
        hra.create_study(path, title="second")
    with hra.open_study(path) as kept:
        assert kept.about.title == "first"


def test_a_windows_share_is_no_authority_of_the_uri(tmp_path):
    """SQLite refuses any authority but localhost."""
    share = PureWindowsPath(r"\\server\team\50% #1.hra")
    parts = urlsplit(database.uri_of(share))
    assert (parts.netloc, unquote(parts.path), parts.query) == ("", str(share), "mode=rw")
    hra.create_study(tmp_path / "50%41 #1 é.hra").close()
    assert [each.name for each in tmp_path.iterdir()] == ["50%41 #1 é.hra"]


@pytest.mark.skipif(os.name == "nt", reason="Pipes, links and modes as POSIX has them")
def test_a_pipe_is_read_whole_and_a_replaced_file_keeps_its_link_and_mode(tmp_path, write):
    out, into = os.pipe()
    os.write(into, REPORTS.encode())
    os.close(into)
    assert not hra.is_study(f"/dev/fd/{out}")
    assert read_file(f"/dev/fd/{out}").text() == REPORTS
    os.close(out)
    target, link = write("private.csv", "old"), tmp_path / "link.csv"
    target.chmod(0o600)
    link.symlink_to(target)
    write_file(link, b"new", [tmp_path / "moved away.csv"], replace=True)
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize("value", [2020, float("nan"), ["a"]])
def test_a_value_that_could_not_be_read_back_is_not_stored(demo, value):
    revision = demo.revision
    with pytest.raises(hra.HraError, match="`summary` takes text"):
        demo.describe(summary=value)
    with pytest.raises(hra.HraError, match="`label` takes text"):
        demo.networks.save(demo.networks.get().annotate("sa", label=value))
    with pytest.raises(hra.HraError, match="`reason` takes text"):
        demo.describe(summary="New", reason=value)
    assert demo.revision == revision
    demo.verify()
