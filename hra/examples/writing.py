"""Writing an example's input files."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hra.base.files import write_file
from hra.base.yaml_text import load_yaml
from hra.examples.synthetic import table

GIVEN, FITTED = "given", "fitted.json"


def copy_given(module: str, folder: Path) -> None:
    """The files that are not drawn at random lie in a folder beside the `module`'s file."""
    for file in Path(module).with_name(GIVEN).iterdir():
        write_file(folder / file.name, file.read_bytes(), replace=True)


def write_marked(path: Path, header: str, rows: Iterable[Iterable[object]]) -> None:
    """A last column says that the rows are synthetic. Rounded, they are the same on any machine."""
    rounded = ([round(c, 3) if isinstance(c, float) else c for c in row] for row in rows)
    table(path, f"{header},synthetic", ([*row, "yes"] for row in rounded))


def write_truth(folder: Path, **truth: Any) -> None:
    text = json.dumps({"synthetic": True, **truth}, indent=2)
    write_file(folder / "truth.json", f"{text}\n".encode(), replace=True)


def true_heps(folder: Path, states: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """Of the events that stand on a node, whose true `states` are given for each slice."""
    events = load_yaml((folder / "events.yaml").read_text(encoding="utf-8"), "events.yaml")
    return {
        name: sum(
            share * float(event["fails"][state])
            for state, share in states[int(event.get("slice", 0))].items()
        )
        for name, event in events["events"].items()
        if "node" in event
    }
