"""A folder in which each command's example in `--help` can be run: a study, and files beside it."""

import shutil
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import hra
from benchmarks.plant import build_plant, report_ids, synthetic_texts, write_grades, write_rows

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


def set_scene(folder: Path, size: str) -> Scene:
    """One that is there already is used again."""
    if not (folder / STUDY).exists():
        folder.mkdir(parents=True, exist_ok=True)
        for name in _EXAMPLES:
            import_module(f"hra.examples.{name}.inputs").write_inputs(folder)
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
    names = {"HFE-1": events[0], "HFE-2": events[1], "rater-a": raters[0], "rater-b": raters[1]}
    names |= {"EV-014": reports[14], "EV-021": reports[21], "NETWORK": networks[0]}
    return Scene(folder, names, len(networks) > 1)


def _write_files(folder: Path, scale: float) -> None:
    """Those that grow with the study."""
    with hra.open_study(folder / "built" / "demo.hra") as study:
        ids, factors = study.reports.search(), study.ratings.taxonomy.ids
    write_grades(folder / "third-rater.csv", ids, factors)
    new = [f"NEW-{id_}" for id_ in report_ids(scale)]
    texts = zip(new, synthetic_texts(len(new), seed=6), strict=True)
    write_rows(folder / "new-reports.csv", [("id", "text"), *texts])
    heading = ["id", "description", "type", "action_stress"]
    added = range(int(300 * scale))
    events = ([f"NEW-XHE-{n}", "A synthetic action", "after", "high: alarms"] for n in added)
    write_rows(folder / "new-events.csv", [heading, *events])
