"""Each format's harder corners, on small files written for these tests."""

import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pytest

import hra

EXAMPLES = Path(__file__).parents[3] / "examples"

# The same network in each format: P(alarm = on) is 0.2 * 0.9 + 0.8 * 0.25.
ALARM_ON = 0.38
FILES = {
    "xdsl": """<?xml version="1.0" encoding="UTF-8"?>
<smile version="1.0" id="m">
<nodes>
<cpt id="leak"><state id="yes"/><state id="no"/><probabilities>0.2 0.8</probabilities></cpt>
<cpt id="alarm"><state id="on"/><state id="off"/><parents>leak</parents>
<probabilities>0.9 0.1 0.25 0.75</probabilities></cpt>
</nodes>
<extensions><genie name="m"><node id="leak"><name>A "leak"</name></node></genie></extensions>
</smile>
""",
    "net": """net { name = "m"; }
node leak { label = "A \\"leak\\""; HR_Desc = "20% of runs"; states = ("yes" "no"); }
discrete node alarm { states = ("on" "off"); }
potential (leak |) { data = (0.2 0.8); }
potential (alarm | leak) { data = ((0.9 0.1) % leak=yes 0.5
  (0.25 0.75)); }
""",
    "bif": """network m { } // a comment
variable leak { type discrete[2] { yes no }; property label = "A \\"leak\\""; }
variable alarm { type discrete [ 2 ] { "on", "off" }; }
probability ( leak ) { table 0.2, 0.8; } /* and
another */
probability ( alarm | leak ) { (no) 0.25, 0.75; default 0.9 0.1; }
""",
    "xmlbif": """<?xml version="1.0"?>
<!DOCTYPE BIF [ <!ELEMENT BIF ( NETWORK )*> ]>
<BIF VERSION="0.3"><NETWORK><NAME>m</NAME>
<VARIABLE><NAME>leak</NAME><OUTCOME>yes</OUTCOME><OUTCOME>no</OUTCOME>
<PROPERTY>A "leak"</PROPERTY></VARIABLE>
<VARIABLE TYPE="nature"><NAME>alarm</NAME><OUTCOME>on</OUTCOME><OUTCOME>off</OUTCOME></VARIABLE>
<DEFINITION><FOR>leak</FOR><TABLE>0.2 0.8</TABLE></DEFINITION>
<DEFINITION><FOR>alarm</FOR><GIVEN>leak</GIVEN><TABLE>0.9 0.1 0.25 0.75</TABLE></DEFINITION>
</NETWORK></BIF>
""",
    "dne": """// ~->[DNET-1]->~
bnet m {
node leak { kind = NATURE; states = (yes, no); parents = (); probs = (0.2, 0.8);
  title = "A \\"le\\
     ak\\""; visual V1 { font = font {shape= "Arial"; size= 9;}; center = (1, 2); }; };
node alarm { states = (on, off); inputs = (, ); parents = (leak); probs = // on off
  ((0.9, 0.1), (0.25, 0.75)); };
};
""",
}


@pytest.mark.parametrize("suffix", FILES)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_each_format_is_read_however_it_was_saved(write, suffix, ending):
    text = "\ufeff" * (ending == "\r\n") + FILES[suffix].replace("\n", ending)
    network = hra.read_network(write(f"m.{suffix.upper()}", text))
    assert network.infer()["alarm"]["on"] == pytest.approx(ALARM_ON)
    assert (network.name, network.nodes["leak"].label) == ("m", 'A "leak"')


@pytest.mark.parametrize("suffix", FILES)
def test_a_file_cut_anywhere_is_refused(write, suffix):
    text = FILES[suffix].rstrip("\n;")
    for length in range(len(text)):
        with pytest.raises(hra.HraError, match=rf"^m\.{suffix}(, line \d+: |: it holds no nodes)"):
            hra.read_network(write(f"m.{suffix}", text[:length]))


@pytest.mark.parametrize("suffix", FILES)
@pytest.mark.parametrize(
    ("wrong", "cause"),
    [("0.65", "leak=no sums to 0.9"), ("nan", "nan where a number"), ("0.7 0.05", "need")],
)
def test_a_wrong_table_is_refused_with_its_line(write, suffix, wrong, cause):
    line = next(n for n, text in enumerate(FILES[suffix].splitlines(), 1) if "0.75" in text)
    with pytest.raises(hra.HraError, match=rf"line ({line}|{line - 1}): alarm.*{cause}"):
        hra.read_network(write(f"m.{suffix}", FILES[suffix].replace("0.75", wrong)))


@pytest.mark.parametrize("entity", ['"0.2"', 'SYSTEM "secret.txt"'])
@pytest.mark.parametrize("suffix", ["xdsl", "xmlbif"])
def test_xml_entities_are_never_expanded(write, suffix, entity):
    write("secret.txt", "0.2")
    body = FILES[suffix].split("\n", 1 + (suffix == "xmlbif"))[-1].replace("0.2 ", "&p; ")
    with pytest.raises(hra.HraError, match=r"line 1: .*never expanded"):
        hra.read_network(write(f"m.{suffix}", f"<!DOCTYPE x [<!ENTITY p {entity}>]>\n{body}"))


@pytest.mark.parametrize(
    ("suffix", "old", "new", "named"),
    [
        ("xdsl", '<cpt id="leak">', '<cpt id="leak" dynamic="anchor">', "leak uses .*anchor"),
        ("xdsl", "</nodes>", '<noisyadder id="x"/></nodes>', "x uses .*noisyadder"),
        (
            "xdsl",
            "</nodes>",
            '</nodes><dynamic numslices="3"><cpt id="leak" order="2"/></dynamic>',
            "leak uses .*order 2",
        ),
        ("net", "discrete node", "continuous node", "alarm uses .*continuous"),
        ("net", "net {", "class Plant {", "Plant uses .*class"),
        ("net", "data = (0.2 0.8)", "model_data = (if (a == 1, 0, 1))", "leak uses .*expression"),
        ("dne", "probs = (0.2, 0.8)", 'equation = "p(leak) = 0.2"', "leak uses an equation"),
        ("dne", "(0.25, 0.75)", "(*, *)", "alarm uses undefined"),
        ("dne", "inputs = (, )", "delays = ((1))", "alarm uses time delays"),
        ("bif", "discrete[2]", "continuous", "leak uses .*continuous"),
    ],
)
def test_an_unsupported_feature_is_refused_by_name_and_node(write, suffix, old, new, named):
    with pytest.raises(hra.HraError, match=named):
        hra.read_network(write(f"m.{suffix}", FILES[suffix].replace(old, new)))


def test_a_whole_bif_table_has_the_node_s_state_changing_slowest(write):
    text = FILES["bif"].replace("(no) 0.25, 0.75; default 0.9 0.1;", "table 0.9 0.25 0.1 0.75;")
    assert hra.read_network(write("m.bif", text)).infer()["alarm"]["on"] == pytest.approx(ALARM_ON)


def test_netica_levels_state_numbers_and_findings(write):
    text = """bnet m {
    node flow { discrete = FALSE; levels = (0, 5, INFINITY); probs = (0.3, 0.7); evidence = 7; };
    node band { discrete = FALSE; levels = (20, 10, 0); parents = (flow); functable = (10, 3); };
    node year { discrete = TRUE; levels = (2020, 2030); parents = (band); functable = (#1, 2020); };
    };"""
    network = hra.read_network(write("m.dne", text))
    assert "Levels: 0, 5, INFINITY" in network.nodes["flow"].comment
    mixed = hra.read_network(write("n.dne", FILES["dne"].replace("(0.25, 0.75)", "(#1)")))
    assert mixed.infer()["alarm"]["on"] == pytest.approx(0.18)
    assert network.infer().marginals["year"] == pytest.approx({"2020": 0.7, "2030": 0.3})
    assert [str(each) for each in network.case("Saved findings")] == ["flow=5 to INFINITY"]


def test_noisy_max_rows_follow_their_strengths(write, tmp_path):
    text = """<smile id="m"><nodes>
    <cpt id="a"><state id="x"/><state id="y"/><state id="z"/>
      <probabilities>0.2 0.3 0.5</probabilities></cpt>
    <noisymax id="b"><state id="on"/><state id="off"/><parents>a</parents>
      <strengths>2 0 1</strengths><parameters>0.9 0.1 0.5 0.5 0 1 0.1 0.9</parameters></noisymax>
    </nodes></smile>"""
    network = hra.read_network(write("m.xdsl", text))
    assert network.table("b")[:, 1] == pytest.approx([0.5 * 0.9, 0.9, 0.1 * 0.9])
    hra.write_network(network, tmp_path / "again.xdsl")
    written = ElementTree.parse(tmp_path / "again.xdsl").find("nodes/noisymax")
    assert written.findtext("strengths") == "0 2 1"
    assert written.findtext("parameters") == "0.5 0.5 0.9 0.1 0 1 0.1 0.9"
    # GeNIe's schema lets the strengths be left out.
    plain = hra.read_network(write("n.xdsl", text.replace("<strengths>2 0 1</strengths>", "")))
    assert plain.table("b")[:, 1] == pytest.approx([0.1 * 0.9, 0.5 * 0.9, 0.9])


@pytest.mark.parametrize("suffix", ["xdsl", "net", "bif", "xmlbif", "yaml"])
def test_awkward_names_stay_distinct_and_text_stays_text(tmp_path, suffix):
    names = ["a b", "a_b", "a;b", "1st", "node", "table", "é", 'x"<&>%//{']
    states = ["<5", "a b", "a_b", "0", "/* x", "table", "=1"]
    prose = 'A "quote", 5% \\ <b> & }; // more\nand a second line'
    tables = np.random.default_rng(0).dirichlet(np.ones(7), (len(names), 7))
    nodes = {
        name: {"states": states, "parents": names[i - 1 : i], "comment": prose}
        | {"table": tables[i] if i else tables[0, 0]}
        for i, name in enumerate(names)
    }
    network = hra.Network({"name": "a <name>", "nodes": nodes})
    notes = hra.write_network(network, tmp_path / f"m.{suffix}")
    back = hra.read_network(tmp_path / f"m.{suffix}")
    for (old, ours), (new, theirs) in zip(
        network.infer().items(), back.infer().items(), strict=True
    ):
        assert theirs.to_numpy() == pytest.approx(ours.to_numpy(), abs=1e-15)
        assert back.nodes[new].comment.startswith(prose)
        assert all(
            state in (*theirs.index, *back.nodes[new].comment.replace(": ", "\n").split("\n"))
            for state in states
        )
        assert old == new or (back.nodes[new].label == old and "renamed" in " ".join(notes))


def test_a_dynamic_diagram_keeps_its_answers_unrolled_with_its_sum_folded(tmp_path):
    pigs = hra.read_network(EXAMPLES / "pigs.yaml").add_node("total", timing="terminal", kind="sum")
    pigs = pigs.add_arc("sale", "total").set_recipe("total", {"weights": {"sale": 1.5}})
    for suffix in ("net", "xmlbif"):
        notes = hra.write_network(pigs, tmp_path / f"m.{suffix}")
        back = hra.read_network(tmp_path / f"m.{suffix}")
        assert "unrolled over 3 slices" in notes[0]
        assert back.table("sale").tolist() == [450, 1500]
        assert list(back.decide().policy) == ["treat_0", "treat_1", "treat_2"]
        assert back.decide().expected_utility == pytest.approx(pigs.decide().expected_utility)


def test_saved_cases_travel_in_genie_files_and_are_not_applied(tmp_path):
    network = hra.read_network(EXAMPLES / "awareness.yaml")
    saved = network.with_case("late", {"sa@2": "lost"}).with_case("soft", {"sa@1": [0.6, 0.4]})
    assert "soft is left out" in " ".join(hra.write_network(saved, tmp_path / "m.xdsl"))
    back = hra.read_network(tmp_path / "m.xdsl")
    assert (back.infer().log_evidence, list(back.spec.cases)) == (0, ["late"])
    assert back.infer(back.case("late"))["sa@2"]["lost"] == 1
    hra.write_network(saved, tmp_path / "m.yaml")
    assert hra.read_network(tmp_path / "m.yaml").case("soft") == saved.case("soft")


def test_diagrams_are_drawn_as_svg_and_png(tmp_path):
    from matplotlib.image import imread

    pigs = hra.read_network(EXAMPLES / "pigs.yaml").annotate("sale", label="<b>$x$ & y")
    for suffix in ("svg", "png"):
        hra.write_network(pigs, tmp_path / f"m.{suffix}")
    texts = {each.text for each in ElementTree.parse(tmp_path / "m.svg").iterfind(".//{*}text")}
    assert texts == {*pigs.nodes, "<b>$x$ & y"}
    assert 0.005 < (imread(tmp_path / "m.png")[..., 0] < 0.5).mean() < 0.2


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_pgmpy_gives_the_same_answers_both_ways():
    from pgmpy.inference import VariableElimination

    network = hra.read_network(EXAMPLES / "awareness.yaml").set_slices(3)
    model = network.to_pgmpy()
    theirs = VariableElimination(model).query(["training"], {"sa@2": "lost"}, show_progress=False)
    for ours in (network, hra.from_pgmpy(model)):
        assert ours.infer({"sa@2": "lost"})["training"].to_numpy() == pytest.approx(theirs.values)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_dynamic_pgmpy_model_becomes_a_dynamic_network():
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DynamicBayesianNetwork

    model = DynamicBayesianNetwork([(("rain", 0), ("rain", 1)), (("rain", 0), ("wet", 0))])
    model.add_cpds(
        TabularCPD(("rain", 0), 2, [[0.4], [0.6]]),
        TabularCPD(("wet", 0), 2, [[0.9, 0.2], [0.1, 0.8]], [("rain", 0)], [2]),
        TabularCPD(("rain", 1), 2, [[0.7, 0.1], [0.3, 0.9]], [("rain", 0)], [2]),
    )
    rain = 0.1 + 0.6 * (0.1 + 0.6 * 0.4)
    assert hra.from_pgmpy(model, slices=3).infer()["wet@2"]["0"] == pytest.approx(0.2 + 0.7 * rain)


def test_a_picture_says_when_no_font_has_its_letters(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    pigs = hra.read_network(EXAMPLES / "pigs.yaml")
    assert not hra.write_network(pigs.annotate("sale", label="é Ж"), tmp_path / "m.png")
    assert "U+6CB9" in hra.write_network(pigs.annotate("sale", label="油"), tmp_path / "m.png")[0]


def test_bif_needs_no_commas_between_parents(write):
    text = (
        FILES["bif"]
        + """variable both { type discrete[2] { yes no }; }
    probability ( both | leak alarm ) { (yes on) 1 0; default 0 1; }"""
    )
    assert hra.read_network(write("m.bif", text)).infer()["both"]["yes"] == pytest.approx(0.2 * 0.9)
