"""A folder in which each command's example in `--help` can be run: a study, and files beside it."""

import shutil
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import hra
from benchmarks.plant import (
    ACTIONS,
    COMBINATIONS,
    CUT_SETS,
    PARTS,
    build_plant,
    report_ids,
    synthetic_texts,
    write_grades,
    write_psa,
    write_rows,
)

STUDY = "plant.hra"
SIZES = {"demo": 0.1, "K = 1": 1, "K = 10": 10}
# A later one's file takes the place of an earlier one's of that name.
_EXAMPLES = ("physical_fatigue", "decision_support", "awareness", "plant")


@dataclass(frozen=True)
class Scene:
    """`names` are the study's own for those that the examples use."""

    folder: Path
    names: dict[str, str]
    has_several_networks: bool
    factors: int


def set_scene(folder: Path, size: str) -> Scene:
    """One that is there already is used again."""
    if not (folder / STUDY).exists():
        folder.mkdir(parents=True, exist_ok=True)
        _write_fixed_files(folder)
        if size == "demo":
            hra.build_demo(folder / "built").close()
        else:
            (folder / "built").mkdir()
            build_plant(folder / "built" / "demo.hra", SIZES[size])
        _write_files(folder, SIZES[size])
        (folder / "built" / "demo.hra").rename(folder / STUDY)
        shutil.copytree(folder / "built", folder, dirs_exist_ok=True)
        shutil.rmtree(folder / "built")
    with hra.open_study(folder / STUDY) as study:
        events, raters = study.failures.ids(), list(study.ratings.raters())
        reports, networks = study.reports.search(), study.networks.names()
        factors = len(study.analyses.factor(rater=raters[0]).names)
    names = {"HFE-1": events[0], "HFE-2": events[1], "rater-a": raters[0], "rater-b": raters[1]}
    names |= {"EV-014": reports[14], "EV-021": reports[21], "NETWORK": networks[0]}
    return Scene(folder, names, len(networks) > 1, factors)


def _write_files(folder: Path, scale: float) -> None:
    """Those that grow with the study."""
    with hra.open_study(folder / "built" / "demo.hra") as study:
        ids, factors = study.reports.search(), study.ratings.taxonomy.ids
    write_grades(folder / "third-rater.csv", ids, factors)
    new = [f"NEW-{id_}" for id_ in report_ids(scale)]
    texts = zip(new, synthetic_texts(len(new), seed=6), strict=True)
    write_rows(folder / "new-reports.csv", [("id", "text"), *texts])
    write_rows(
        folder / "tags.csv",
        [("id", "stress", "failure"), *((i, 2, "perception") for i in ids[::2])],
    )
    (other := folder / "other").mkdir()
    actions = [f"NEW-XHE-{number}" for number in range(int(ACTIONS * scale))]
    write_psa(other, actions, *(int(size * scale) for size in (PARTS, COMBINATIONS, CUT_SETS)))
    for old, new in {
        "P.BEI": "other.BEI",
        "P.ESC": "other.ESC",
        "events.csv": "new-events.csv",
    }.items():
        (other / old).rename(folder / new)


def _write_fixed_files(folder: Path) -> None:
    # It loads the peers, which nothing else here needs.
    from benchmarks.files import jobs

    for name in _EXAMPLES:
        import_module(f"hra.examples.{name}.inputs").write_inputs(folder)
    list(jobs(folder, 1))
    hra.write_network(hra.template("operator-relief"), folder / "relief.yaml")
    plan = "model: model.yaml\ntargets: [sa]\ngrid: {training: all, procedures: all}\n"
    (folder / "study.plan.yaml").write_text(plan)
