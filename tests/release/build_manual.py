"""Builds manual-0.1.0.zip. It runs only on commit 5dd536e, the release.

The archive holds that commit's pages and examples, its surface, and what it gave at each step of
the walkthroughs. Run it after a change to a walkthrough, with a checkout of that commit in RELEASE:

    PYTHONPATH=RELEASE:. python -P -m tests.release.build_manual
"""

import inspect
import json
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import hra
from tests.release import manual, surface, walkthrough
from tests.release.build_stored import require_release

ROOT = Path(hra.__file__).parents[1]
FIGURES_KEPT = 3
PACKAGES = ("hra", "networks", "elicitation", "event_reports")
BUILT_BY_USERS = (
    *("Network", "Slicing", "Reading", "Request", "Filter", "Variation", "Design", "Report"),
    *("Rating", "Mark", "Comparison", "Comparisons", "Scikit", "Watch", "Simulator", "Crew"),
    *("Process", "Variable", "Control", "Fault"),
)


def released_surface(folder):
    shown = " ".join(
        text
        for page in manual.pages()
        for text in (*manual.spans(page), *manual.blocks(page, "python"))
    )
    words = set(re.findall(r"\w+", shown))
    with hra.create_study(Path(folder, "empty.hra")) as study:
        holders = surface.holders(study)
    functions = {name: getattr(hra, name) for name in hra.__all__}
    signatures = {name: value for name, value in functions.items() if inspect.isfunction(value)}
    for holder, kind in holders.items():
        for name, method in inspect.getmembers(kind, inspect.isfunction):
            if name in words and method.__module__.partition(".")[0] in PACKAGES:
                signatures[f"{holder}.{name}"] = method
    signatures |= {name: functions[name] for name in BUILT_BY_USERS}
    return {
        "commands": surface.commands(),
        "names": hra.__all__,
        "signatures": {name: surface.parameters(value) for name, value in signatures.items()},
    }


def train_bath(folder):
    """A brief training, in place of that of several minutes."""
    sys.path.append(str(ROOT / "examples"))
    from heater import Bath

    path = Path(folder, "bath.json")
    hra.train_support(Bath(), steps=300, runs=150, crews=24).write(path)
    return path


def results_of(page):
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for step, result in walkthrough.walk(page, folder):
            if "json" in result:
                result["json"] = {path: row[:FIGURES_KEPT] for path, row in result["json"].items()}
            results.append([str(step), {part: held for part, held in result.items() if held != []}])
    return results


def add(name, text):
    with zipfile.ZipFile(manual.ARCHIVE, "a", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        archive.writestr(name, text)


def main():
    require_release()
    manual.ARCHIVE.unlink(missing_ok=True)
    for path in sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.*")]):
        add(path.relative_to(ROOT).as_posix(), path.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        add("examples/bath.json", train_bath(folder).read_bytes())
        add("surface.json", json.dumps(released_surface(folder), indent=1))
    add("results.json", json.dumps({page: results_of(page) for page in walkthrough.PAGES}))


if __name__ == "__main__":
    main()
