"""A chart that is written as SVG is read back by its own ticks, as a reader would read it."""

import math
import random
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from hra.blocks.document import Heat, Intervals, Lines, Spans, Timelines
from hra.figures.drawing import to_svg
from hra.figures.style import INK, LIGHT, WARM


def read(figure):
    return ElementTree.fromstring(to_svg(figure))


def reader(svg, axis, is_log=False):
    """From a place on the sheet to its value, by a line through the ticks' labels."""
    anchor, shift = ("middle", 0) if axis == "x" else ("end", 0.33 * 8.5)
    ticks = [
        (float(text.get(axis)) - shift, float(text.text.replace("−", "-")))
        for text in svg.iterfind(".//{*}text")
        if text.get("text-anchor") == anchor and re.fullmatch(r"[-−\d.e+]+", text.text)
    ]
    assert len(ticks) >= 2
    places, values = np.array(ticks).T
    line = np.polyfit(places, np.log10(values) if is_log else values, 1)
    return lambda place: 10 ** np.polyval(line, place) if is_log else np.polyval(line, place)


def points(svg, key, colour):
    paths = (path for path in svg.iterfind(".//{*}path") if path.get(key) == colour)
    return [np.reshape([*map(float, re.findall(r"[-\d.]+", p.get("d")))], (-1, 2)) for p in paths]


@pytest.mark.parametrize("seed", range(40))
def test_a_line_passes_through_its_values_at_any_scale(seed):
    draw, is_log = random.Random(seed), seed % 2 == 1
    size = 10 ** draw.uniform(-9, 6)
    if is_log:
        x, y = ([size * 10**power for power in (0, draw.random(), 3)] for _ in "xy")
    else:
        x, y = ([size * value for value in (-draw.random(), draw.random(), 2)] for _ in "xy")
    svg = read(Lines("", "across", "up", {"a": y}, x=x))
    line = points(svg, "stroke", INK)[0]
    tolerance = {"rel": 0.02} if is_log else {"abs": 0.01 * size}
    assert reader(svg, "x", is_log)(line[:, 0]) == pytest.approx(x, **tolerance)
    assert reader(svg, "y", is_log)(line[:, 1]) == pytest.approx(y, **tolerance)


def test_bars_reach_their_values_in_the_rows_of_their_labels():
    svg = read(Spans("", "P", [("upper", 0.1, 0.4), ("lower", 0.2, 0.3)], 0.25))
    value, rows = reader(svg, "x"), {t.text: float(t.get("y")) for t in svg.iterfind(".//{*}text")}
    for colour, truth in ((LIGHT, [(0.1, 0.25), (0.2, 0.25)]), (WARM, [(0.25, 0.4), (0.25, 0.3)])):
        for bar, ends, row in zip(
            points(svg, "fill", colour), truth, ("upper", "lower"), strict=True
        ):
            assert value(bar[:2, 0]) == pytest.approx(ends, abs=1e-3)
            assert bar[:, 1].min() < rows[row] < bar[:, 1].max()
    assert rows["upper"] < rows["lower"]


def test_intervals_and_timelines_reach_their_values():
    svg = read(Intervals("", "P", [("a", 2e-5, 3e-4, 4e-2)]))
    value = reader(svg, "x", is_log=True)
    assert value(points(svg, "stroke", LIGHT)[0][:, 0]) == pytest.approx([2e-5, 4e-2], rel=0.01)
    assert value(float(svg.find(".//{*}circle").get("cx"))) == pytest.approx(3e-4, rel=0.01)
    svg = read(Timelines("", [("a", 5, 15, 20, 35)]))
    for colour, ends in ((LIGHT, [5, 15]), (INK, [15, 20]), (WARM, [35, 35])):
        assert reader(svg, "x")(points(svg, "stroke", colour)[0][:, 0]) == pytest.approx(
            ends, abs=0.05
        )


def test_a_missing_value_leaves_a_gap():
    svg = read(Lines("", "x", "y", {"a": [1, 2, math.nan, 3, 4, math.inf] * 7}))
    assert [len(run) for run in points(svg, "stroke", INK)[:-1]] == [2] * 14


def test_cells_have_the_colours_of_matplotlibs_map():
    from matplotlib import colormaps, colors

    values = np.linspace(-1, 1, 23)
    svg = read(Heat("", ["row"], [f"c{n}" for n in range(len(values))], [values.tolist()]))
    fills = [path.get("fill") for path in svg.iterfind(".//{*}path")][1 : len(values) + 1]
    truth = colormaps["RdBu"]((values + 1) / 2)
    assert colors.to_rgba_array(fills) == pytest.approx(truth, abs=0.02)


def test_a_pdf_with_a_chart_does_not_load_matplotlib():
    code = (
        "import sys; from hra.blocks.document import *; from hra.report.pdf import render_pdf;"
        "render_pdf(Document('a', 'b', {}, [Spans('c', 'd', [('e', 0, 1)])]));"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
