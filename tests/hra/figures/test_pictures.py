import io

import matplotlib.image
import pytest

from hra.blocks.document import Lines, Spans
from hra.figures.pictures import picture


@pytest.mark.parametrize("label", ["节流组件密封环损坏1_3_1_1_b = true", "压力" * 30])
def test_long_chinese_labels_stay_inside_a_figure(label):
    for figure in (
        Spans("", label, [(label, 0.1, 0.4), ("b", 0.2, 0.3)], 0.25),
        Lines("", label, label, {f"{n}{label}": [1, n] for n in range(3)}, peers=True),
    ):
        ink = matplotlib.image.imread(io.BytesIO(picture(figure, ".png")))[..., :3].min(2) < 0.9
        assert not ink[1:-1, [1, -2]].any()
        assert not ink[[1, -2], 1:-1].any()


def test_a_figure_ignores_the_users_matplotlib_settings():
    figure = Spans("", "x", [("50% of $a_b", 0.1, 0.4)], 0.25)
    plain = picture(figure, ".svg")
    with matplotlib.rc_context({"text.usetex": True, "text.color": "white"}):
        assert picture(figure, ".svg") == plain
