"""A small PSA of a loss of feedwater, and drills of crews whose true HEPs are known."""

import math
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np

from hra.examples.plant.psa_files import CUT_SETS, FIGURES, write_psa
from hra.examples.synthetic import table
from hra.examples.writing import copy_given, true_heps, write_marked, write_truth
from hra.network.files import write_network
from hra.network.network import Network
from hra.study.study import read_network
from hra.tables.workbook_writing import Worksheet, write_workbook

DESCRIPTION = "A small PSA, several methods and dependence"
SEED, RUNS, DRILLS, SCORED, QUERIES = 1, 200, 200, 36, 20
DRILLED = ("FEED-AND-BLEED", "HFE-2")
TRUE_AWARENESS = {"weights": {"training": 0.3, "stress": 0.7}, "best": 0.01, "worst": 0.6}
TRUE_HEPS = {"FEED-AND-BLEED": 0.03, "HFE-2": 0.008}
# THERP's moderate and low dependence: how often the later error follows for certain.
TRUE_LINKS = {
    ("HFE-1", "FEED-AND-BLEED"): 1 / 7,
    ("HFE-1", "HFE-2"): 1 / 20,
    ("HFE-1", "RHR-XHE-XM-OPERATE"): 1 / 20,
}
GRADES, FATIGUE = ("poor", "nominal", "good"), (0.15, 0.55, 0.3)


def _true_total(heps: dict[str, float]) -> float:
    total = 0.0
    for cut_set in CUT_SETS:
        figures = {name: heps.get(name, FIGURES[name]) for name in cut_set}
        for (earlier, later), certainty in TRUE_LINKS.items():
            if earlier in figures and later in figures:
                figures[later] += certainty * (1 - figures[later])
        total += math.prod(figures.values())
    return total


def _write_runs(folder: Path, truth: Network, random: np.random.Generator) -> None:
    """Crews' states at each slice; the same as counts; and their scores for awareness."""
    drawn, slices = truth.sample(RUNS, seed=SEED).columns(), range(truth.slices)
    rows = [
        [run + 1, t, *(drawn.get(f"{node}@{t}", drawn.get(node, []))[run] for node in truth.nodes)]
        for run in range(RUNS)
        for t in slices
    ]
    write_marked(folder / "runs.csv", f"run,slice,{','.join(truth.nodes)}", rows)
    # The first node is training, and the last two are stress and awareness.
    seen, pairs = Counter((row[2], *row[-2:]) for row in rows), list(product(GRADES, GRADES))
    counts = ([*pair, seen[*pair, "lost"], seen[*pair, "kept"]] for pair in pairs)
    table(folder / "counts.csv", "training,stress,lost,kept", counts)
    kept = truth.table("sa")[..., 1].ravel()
    scores = (
        [f"P{n + 1}", 3, *pairs[n % 9], random.binomial(QUERIES, kept[n % 9]) / QUERIES]
        for n in range(SCORED)
    )
    write_marked(folder / "scores.csv", "participant,slice,training,stress,sagat", scores)


def write_inputs(folder: Path) -> None:
    copy_given(__file__, folder)
    write_psa(folder)
    random, model = np.random.default_rng(SEED), read_network(folder / "model.yaml")
    truth = model.set_recipe("sa", {"anchored": TRUE_AWARENESS, "source": "The synthetic truth"})
    write_network(model, folder / "model.xdsl")
    write_network(truth, folder / "truth.yaml")
    write_workbook(folder / "fatigue.xlsx", [Worksheet("synthetic", GRADES, [FATIGUE])])
    _write_runs(folder, truth, random)
    drills = ([name, random.binomial(DRILLS, TRUE_HEPS[name]), DRILLS] for name in DRILLED)
    write_marked(folder / "drills.csv", "event,failures,opportunities", drills)
    awareness = truth.infer()
    states = [awareness.marginals[f"sa@{t}"] for t in range(truth.slices)]
    heps = true_heps(folder, states) | TRUE_HEPS
    write_truth(
        folder,
        statement="Awareness is lost more often than the elicited model says, and each action has "
        "a true HEP from which its drills are drawn. The dependence is as the study assesses it, "
        "and every other figure is as the PSA has it.",
        heps=heps,
        total=_true_total(heps),
    )
