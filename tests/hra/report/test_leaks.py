"""Outputs carry no detail of the machine, and keep the marks of numbers that are no estimates."""

import zipfile

import pytest

import hra

HOME, LOGIN = "home-of-zanzibar", "zanzibar-login"
NODE = {"states": ["x", "y"], "table": [0.5, 0.5]}


@pytest.mark.parametrize("suffix", [".xdsl", ".net", ".bif", ".xmlbif"])
def test_marks_come_back_from_other_formats_and_outlast_a_comment(tmp_path, suffix):
    nodes = {
        "a": NODE | {"source": "simulated runs", "comment": "From the drills."},
        "b": NODE | {"illustrative": True},
        "c": NODE,
    }
    hra.write_network(hra.Network({"nodes": nodes}), tmp_path / f"m{suffix}")
    network = hra.read_network(tmp_path / f"m{suffix}")
    assert network.nodes["a"].comment == "From the drills."
    network = network.annotate("a", comment="new").annotate("b", comment="new")
    marks = [(t.recipe.is_simulated, t.recipe.illustrative) for t in network.spec.tables()]
    assert marks == [(True, False), (False, True), (False, False)]


def contents(file):
    if not zipfile.is_zipfile(file):
        return file.read_bytes()
    with zipfile.ZipFile(file) as archive:
        return b"".join(map(archive.read, archive.namelist()))


def test_no_output_names_the_login_or_a_folder(tmp_path, monkeypatch, run):
    (home := tmp_path / HOME).mkdir()
    monkeypatch.setattr("getpass.getuser", lambda: LOGIN)
    monkeypatch.setenv("HRA_AUTHOR", "Made Up")
    inputs = {
        "r.csv": "id,text\n1,A pump.\n",
        "ann.csv": "id,training\n1,2\n",
        "m.yaml": "nodes: {a: {states: [x, y], table: [0.5, 0.5]}}",
        "cases.csv": "a\nx\ny\nx\n",
        "events.csv": "id,HEP\nV,0.05\n",
        "p.yaml": f"model: '{home / 's.hra'}'\nanalyses: {{beliefs: {{kind: infer}}}}",
    }
    for name, text in inputs.items():
        (home / name).write_text(text)
    for command in (
        "init ~s.hra",
        "reports import ~s.hra ~r.csv",
        "ratings import ~s.hra ~ann.csv",
        "network import ~s.hra ~m.yaml",
        "learn ~s.hra ~cases.csv",
        "failures import ~s.hra ~events.csv",
        "team copy ~s.hra --rater bob -o ~bob.hra",
        "team merge ~s.hra ~bob.hra",
        "run ~p.yaml -o ~out --record --workers 1",
        "network export ~s.hra -o ~out.yaml",
        "failures export ~s.hra -o ~out.xml -o ~out.BEI",
        "report ~s.hra -o ~out.docx",
        "export ~s.hra -o ~out.xlsx",
    ):
        words = [home / w[1:] if w.startswith("~") else w for w in command.split()]
        assert (ran := run(*words)).code == 0, ran.err
    written = [each for each in home.rglob("*.*") if each.name not in inputs]
    assert len(written) > 8
    assert [each.name for each in written if b"zanzibar" in contents(each)] == []
