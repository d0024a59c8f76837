"""Each kind of file that people save or type, in each way that they do, gives the clean result."""

import re

import pytest

import hra

TRAINING = "person,label,x\n" + "".join(
    f"p{n // 4},{('rested', 'tired')[n % 2]},{n % 2 + n * 7 % 10 / 4}\n" for n in range(24)
)


def reports(path, study):
    study.reports.import_files(path)
    return [(each.id, each.date, each.text) for each in study.reports.all()]


def ratings(path, study):
    study.ratings.import_table(path, "a")
    return {
        id_: {f: m.grade for f, m in r.marks.items()} for id_, r in study.ratings.by("a").items()
    }


KINDS = {
    "reports": (
        "id,date,text\nA1,2020-01-31,Клапан 阀门 stuck\nA2,2019-12-25,The pump ran\n",
        reports,
        [("A1", "2020-01-31", "Клапан 阀门 stuck"), ("A2", "2019-12-25", "The pump ran")],
    ),
    "ratings": (
        "id,training,stress\nA1,2,0\nA2,,5\n",
        ratings,
        {"A1": {"training": 2, "stress": 0}, "A2": {"stress": 5}},
    ),
    "comparisons": (
        "a,b,value\nобучение,压力,0.5\n压力,time,4\nобучение,time,2\n",
        lambda path, _: hra.ahp(path).weights,
        pytest.approx({"обучение": 2 / 7, "压力": 4 / 7, "time": 1 / 7}),
    ),
    "training": (
        TRAINING,
        lambda path, _: [
            (e.low, e.high) for e in hra.train("logged-value", path, "label", "person").inputs
        ],
        [(0, 3.25)],
    ),
    "evidence": (
        "node,slice,state,likelihood\nstress,1,poor,0.6\nstress,1,good,0.25\nsa,2,lost,\n",
        lambda path, _: {f.node: f.state or f.likelihood for f in hra.read_evidence(path)},
        {"stress@1": {"poor": 0.6, "good": 0.25}, "sa@2": "lost"},
    ),
    "experiment": (
        "subject,group,rt\n1,甲,1.5\n2,甲,2.5\n3,乙,4\n4,乙,7\n",
        lambda path, _: [m.means for m in hra.compare_groups(path, "group").measures.values()],
        [{"甲": 2, "乙": 5.5}],
    ),
}


def _heading(change):
    return lambda text: change(text[: text.index("\n")]) + text[text.index("\n") :]


def _dates(spelt):
    months = {"01": "Jan", "12": "Dec"}
    return lambda text: re.sub(
        r"(\d{4})-(\d\d)-(\d\d)", lambda m: spelt.format(*m.groups(), months[m[2]]), text
    )


WAYS = {
    "as it is": str,
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "capitals": _heading(str.upper),
    "spaces": lambda text: text.replace(",", " , ").replace("\n", "  \n"),
    "quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "day first": _dates("{2}/{1}/{0}"),
    "month first": _dates("{1}/{2}/{0}"),
    "month named": _dates("{2} {3} {0}"),
    "a title": lambda text: "Unit 2 results\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n").rstrip() + "\n,,\n",
    "CRLF and a mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR, and none at the end": lambda text: text.rstrip().replace("\n", "\r"),
}
YAML = "nodes:\n  培训:\n    states: [no, yes]\n    table:\n      - 0.25\n      - 0.75\n"
YAML_WAYS = {
    "decimal commas": lambda text: text.replace(".", ","),
    "percentages": lambda text: text.replace("0.25", "25%").replace("0.75", "75 %"),
    "a title": lambda text: "# Unit 2\n---\n" + text,
    "empty rows": lambda text: text.replace("\n", "  \n\n"),
    "CRLF and a mark": WAYS["CRLF and a mark"],
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_table(write, study, kind, way):
    text, read, expected = KINDS[kind]
    assert read(write("table.csv", WAYS[way](text)), study) == expected


@pytest.mark.parametrize("way", YAML_WAYS)
def test_yaml(write, way):
    network = hra.read_network(write("m.yaml", YAML_WAYS[way](YAML)))
    assert network.infer().marginals == {"培训": {"no": 0.25, "yes": 0.75}}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("    states", "\tstates", "not tabs"), ("states", "States", "States is not a known key")],
)
def test_yaml_that_cannot_be_read_names_the_cause(write, old, new, words):
    with pytest.raises(hra.HraError, match=words):
        hra.read_network(write("m.yaml", YAML.replace(old, new)))


def test_a_count_with_a_thousands_mark_is_refused(write):
    network = hra.Network({"nodes": {"a": {"states": ["x", "y"], "table": [0.5, 0.5]}}})
    with pytest.raises(hra.HraError, match=r"line 2: '1\.000'"):
        hra.learn_counts(network, write("n.csv", "x,y\n3,1.000\n"), "a")
    with pytest.raises(hra.HraError, match=r"'1\.000' is no count"):
        hra.learn(network, write("c.csv", "a,count\nx,3\ny,1.000\n"))


@pytest.mark.parametrize("row", ['{},t,"', '{},",u'])
def test_ditto_marks_swallow_no_report(study, write, row):
    lines = ["id,title,text", row.format("A"), "B,t,real", row.format("C")]
    with pytest.raises(hra.HraError, match='line 2: a cell that is only "'):
        study.reports.import_files(write("r.csv", "\n".join(lines) + "\n"))


def test_a_rater_s_name_and_the_scope_as_people_type_them(study, write):
    rows = "id,training,rater,out of scope\nA,2,José K,in scope\nB,3,Jose\u0301  K,nein\n"
    study.ratings.import_table(write("r.csv", rows))
    assert (study.ratings.raters(), study.reports.excluded()) == ({"José K": 2}, {})
