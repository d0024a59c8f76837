"""Long ids stay distinct in every list, chart and picker of a small screen."""

import random
import re

import pytest
from rich.cells import cell_len
from rich.console import Console

import hra
from hra.blocks import Heat, Intervals, Lines, Radar, Spans, Timelines
from tests.tui.analyst import workbench
from tui.drawings import Drawing
from tui.labels import Labels
from tui.screens.workspace import TABS
from tui.widgets.name_list import NameList
from tui.widgets.report_list import ReportList

# They differ at the end, or only in the middle.
LONG = "RCS-XHE-XM-COOLDOWN-AFTER-A-TUBE-RUPTURE-LOOP{}-WITH-THE-CONDENSER-OUT-OF-SERVICE-TRAIN-{}"
IDS = [LONG.format(loop, train) for loop in "12" for train in "AB"]


@pytest.mark.parametrize("keep_ends", [False, True])
def test_random_ids_fit_and_stay_distinct(keep_ends):
    draw, words = random.Random(1), ["RCS", "XHE", "XM", "COOLDOWN", "TRAIN", "A", "B", "1", "11"]
    for _ in range(150):
        stem, ids = draw.choices(words, k=9), set()
        for at in draw.sample(range(9), 4):
            ids.add("-".join([*stem[:at], draw.choice(words), *stem[at + 1 :]]))
        labels, width = Labels(ids, keep_ends), draw.randint(12, 30)
        cut = {labels.cut(id_, width) for id_ in ids}
        assert (len(cut), max(map(cell_len, cut)) <= width) == (len(ids), True), (ids, cut)


def test_each_id_of_a_combination_shows_where_it_differs():
    pair = " > ".join(f"RCS-XHE-XM-COOLDOWN-TRAIN-{letter}" for letter in "AB")
    assert re.fullmatch(r"RCS\S*…\S*-A > RCS\S*…\S*-B", Labels([pair]).cut(pair, 40))


@pytest.mark.parametrize(
    "figure",
    [
        Spans("", "", [(f"{id_} poor", 0.1, 0.2) for id_ in IDS]),
        Intervals("", "", [(id_, 0.1, 0.2, 0.3) for id_ in IDS]),
        Timelines("", [(id_, 0, 1, 2, 3) for id_ in IDS]),
        Heat("", IDS, ["x"], [[0.5]] * 4),
        Radar("", IDS, {"x": [0.5] * 4}),
        Lines("", "", "", dict.fromkeys(IDS, (0.1, 0.2))),
    ],
    ids=lambda figure: type(figure).__name__,
)
def test_a_chart_tells_them_apart(figure):
    console = Console(width=78)
    with console.capture() as drawn:
        console.print(Drawing(figure))
    assert len(set(re.findall(r"RCS[\w…-]+", drawn.get()))) == len(IDS)


async def test_every_list_and_picker_tells_them_apart(study, write):
    roots = {id_: {"states": ["poor", "good"], "table": [0.5, 0.5]} for id_ in IDS[:2]}
    row = {"states": ["poor", "good"], "parents": IDS[:2], "table": [[0.5, 0.5]] * 4}
    study.networks.add(hra.Network({"name": "n", "nodes": roots | dict.fromkeys(IDS[2:], row)}))
    study.reports.import_files(write("r.csv", "id,text\n" + "".join(f"{i},Text\n" for i in IDS)))
    study.analyses.record("n", [f"{id_}=poor" for id_ in IDS[:3]])
    for id_ in IDS:
        study.failures.set(id_, value="0.01", source="Synthetic")
    counts = {}

    def shown(widget):
        """The ids on its lines, as far as each is shown."""
        strips = widget.render_lines(widget.size.region.grow((0, 2, 2, 0)))
        return [id_ for strip in strips[1:] for id_ in re.findall(r"RCS[\w…-]*", strip.text)]

    async with workbench(study, (80, 30)) as analyst:
        for number, tab in enumerate(TABS):
            await analyst.press(str(number))
            for widget in analyst.app.screen.tab.query("*"):
                is_list = isinstance(widget, NameList | ReportList) and widget.size.width
                if is_list and len(ids := shown(widget)) > 1:
                    assert len(set(ids)) == len(ids), ids
                    counts[tab.STEP] = len(ids)
        await analyst.press("7", "slash")
        assert len(set(shown(analyst.app.screen.query_one("OptionList")))) >= len(IDS) - 1
    assert counts.keys() >= {"Reports", "Judgments", "Model", "Analysis", "Failures"}
