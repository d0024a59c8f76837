"""What an event's sheet says of its network's factors. All numbers are made up."""

import html
import re

import pytest

import hra


@pytest.mark.parametrize(("count", "rows"), [(4, 5), (120, 2)])
def test_many_nodes_without_a_finding_share_a_row(study, tmp_path, count, rows):
    causes = {f"cause{n}": {"states": ["poor", "good"], "table": [0.1, 0.9]} for n in range(count)}
    gate = {"causes": dict.fromkeys(causes, 0.01), "leak": 0.001}
    action = {"states": ["poor", "good"], "parents": [*causes], "noisy_or": gate}
    study.networks.add(hra.Network({"name": "wide", "nodes": causes | {"action": action}}))
    study.failures.set(
        "H", node="action", fails="poor=1; good=0", fails_source="Synthetic", evidence="cause2=poor"
    )
    page = html.unescape(hra.write_report(study, tmp_path / "report.html").read_text("utf-8"))
    table = page.partition("H: the factors")[2].partition("</table>")[0]
    _, *lines = re.findall(r"<tr.*?</tr>", table, re.DOTALL)
    assert len(lines) == rows
    unset = " ".join(line for line in lines if "left at its prior" in line)
    assert set(re.findall(r"cause\d+", unset)) == causes.keys() - {"cause2"}
