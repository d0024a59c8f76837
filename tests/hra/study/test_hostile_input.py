"""Input past a limit, mangled files, and a stranger's text."""

import os
import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import hra
from benchmarks import limits
from hra.tables.reading import read_table

MUTATIONS = int(os.environ.get("HRA_MUTATIONS", "150"))
WORDS = [
    *'(){}[];,="|*\\/#%@^ \n-',
    "0",
    "-1",
    "1e999",
    "nan",
    "9" * 30,
    "²",
    "宽",
    "node",
    "data",
    "table",
    "default",
]
NASTY = '=1+1 [/b]<script>x</script> #read("/etc/passwd") \x1b]0;title\x07 {{7*7}} $x^$ " OR *'


@pytest.mark.parametrize("limit", limits.PAST)
def test_input_past_a_limit_is_refused(run, tmp_path, limit):
    ran = run(*limits.arguments_past(limit, tmp_path))
    assert (ran.code, limits.PAST[limit][2] in ran.err) == (2, True), ran.err


def mutated(text, draw):
    parts = re.findall(r"\w+|\s+|.", text)
    for _ in range(draw.choice([1, 1, 2, 5])):
        at, other = draw.randrange(len(parts)), draw.randrange(len(parts))
        new = draw.choice([[], [draw.choice(WORDS)], [parts[other]], parts[other : other + 20]])
        parts[at : at + draw.choice([0, 1, 1, 1, 9])] = new
        parts = parts or ["x"]
    return "".join(parts[: draw.randrange(len(parts)) if draw.random() < 0.05 else None])


@pytest.mark.parametrize(
    "suffix", [".net", ".bif", ".dne", ".xdsl", ".BEH", ".BEI", ".FAY", ".ESC", ".yaml"]
)
def test_a_parser_raises_only_its_own_error(corpus, tmp_path, study, suffix):
    found = [
        *corpus.rglob(f"*{suffix}"),
        *(Path(hra.__file__).parent / "network" / "templates").glob(f"*{suffix}"),
    ]
    texts = (each.read_text("utf-8", "replace") for each in sorted(found))
    seeds = [text[:5000] for text in texts if len(text) < 12_000 or suffix.isupper()]
    draw, path, refused = random.Random(MUTATIONS), tmp_path / f"mangled{suffix}", 0
    for _ in range(MUTATIONS):
        path.write_text(mutated(draw.choice(seeds), draw), encoding="utf-8")
        try:
            study.failures.import_files(
                path, replace=True
            ) if suffix.isupper() else hra.read_network(path)
        except hra.INPUT_ERRORS:
            refused += 1
    # A rule that cannot be read is named, and not refused.
    assert refused > MUTATIONS / 30 or (suffix == ".FAY" and study.psa.unread_rules())


@pytest.fixture
def strangers(study):
    study.describe(NASTY, NASTY, NASTY, texts={NASTY: NASTY})
    study.reports.add([hra.Report(id="=A1", title=NASTY, text=NASTY)])
    study.ratings.rate("=A1", "stress", 2, rater="=1+1 [red]")
    nodes = {
        "a": {
            "states": ["=1+1", "[/b]"],
            "table": [0.5, 0.5],
            "label": NASTY,
            "source": "../secret.txt",
        }
    }
    study.networks.add(hra.Network({"nodes": nodes}), "../../[/b]")
    study.failures.set("A", description=NASTY)
    return study


def test_a_strangers_study_touches_no_other_file(strangers, tmp_path):
    code = """if True:
        import os, sys, tempfile, matplotlib.font_manager, hra
        tempfile.gettempdir()
        # The program itself, its libraries' caches, and what the system says of itself.
        own = (sys.prefix, sys.base_prefix, os.path.dirname(hra.__path__[0]), "/proc", "/sys")
        own += (os.environ["HRA_STATE"], os.devnull, "r.pdf", "r.html", "r.docx")
        own = tuple(map(os.path.realpath, (*own, "/usr/share", matplotlib.get_cachedir())))
        def watch(event, arguments):
            if event.startswith(("socket.conn", "os.system", "os.exec", "pickle.find_class")):
                print(event, arguments)
            if event == "open" and not isinstance(arguments[0], int):
                path = os.path.realpath(arguments[0])
                if not path.startswith(own) and not path.endswith(".part"):
                    print(event, path)
        sys.addaudithook(watch)
        with hra.open_study("plant.hra") as study:
            study.status(), study.moved(1)
            for suffix in ("pdf", "html", "docx"):
                hra.write_report(study, "r." + suffix)
    """
    before = strangers.path.read_bytes()
    ran = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (ran.stdout, ran.returncode, strangers.path.read_bytes() == before) == ("", 0, True), (
        ran.stderr
    )
    assert sorted(each.name for each in tmp_path.iterdir()) == [
        "plant.hra",
        "r.docx",
        "r.html",
        "r.pdf",
    ]
    page = (tmp_path / "r.html").read_text()
    assert ("<script>x" in page, "{{7*7}}" in page, "root:" in page) == (False, True, False)


def test_a_strangers_text_stays_text(run, strangers, tmp_path):
    commands = [
        "history",
        "status",
        "describe",
        "check",
        "moved",
        "reports list",
        "ratings list",
        "network show",
        "failures list",
        "infer",
    ]
    for command in commands:
        ran = run(*command.split(), strangers.path)
        assert (ran.code in (0, 1), "\x1b" in ran.out + ran.err) == (True, False), command
    assert [strangers.reports.search(each) for each in ("OR", "x NOT script", '" OR *')] == [
        ["=A1"],
        [],
        ["=A1"],
    ]
    book = hra.export_study(strangers, tmp_path / "all.xlsx")
    with zipfile.ZipFile(book) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    assert run("sample", strangers.path, "-o", tmp_path / "s.csv").code == 0
    assert "'=1+1" in {row.cells[-1] for row in read_table(tmp_path / "s.csv", bool).grid.rows}


async def test_it_stays_text_on_every_tab(strangers):
    from tests.tui.analyst import workbench

    async with workbench(strangers, (140, 40), "Overview") as analyst:
        for keys in ("0", "1", "4", "7", "8", "h", "escape ctrl+p"):
            await analyst.press(*keys.split())
            await analyst.sees("[/b]") if keys in "01478" else None
            assert "\x1b" not in analyst.screen
