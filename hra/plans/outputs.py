"""The files of one analysis: JSON, tidy CSV and figures."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hra.analyses.answers import answer_blocks
from hra.analyses.requests import Answer, Request
from hra.blocks.document import Figure
from hra.failures.variations import Variation
from hra.study.study import open_study
from hra.tables.csv_writing import csv_text

Row = dict[str, Any]


def json_text(data: object) -> str:
    return json.dumps(data, indent=2, allow_nan=False, ensure_ascii=False) + "\n"


def answer_files(
    stem: str, request: Request, answer: Answer, stamp: Mapping[str, object]
) -> dict[str, str]:
    from hra.figures.drawing import to_svg

    data = answer.to_dict()
    files = {
        f"{stem}.json": json_text(
            {**stamp, "settings": request.model_dump(exclude_none=True), **data}
        )
    }
    for suffix, rows in _tables(request.kind, data, answer):
        if rows:
            header = list(dict.fromkeys(key for row in rows for key in row))
            cells = ([row.get(key) for key in header] for row in rows)
            files[f"{stem}{suffix}.csv"] = csv_text([header, *cells])
    for figure in (block for block in answer_blocks(answer) if isinstance(block, Figure)):
        files[f"{stem}.svg"] = to_svg(figure)
    return files


def failure_files(path: Path, variations: Mapping[str, Variation]) -> dict[str, str]:
    with open_study(path) as study, study.snapshot():
        cases, stamp = study.psa.vary(variations), {"study_hash": study.content_hash()}
    rows = [
        (name, quantity, event, value)
        for name, each in cases.items()
        for quantity, own in (
            ("hep", each.heps),
            ("joint", each.joints),
            ("total (approximate)", {"": each.total}),
        )
        for event, value in own.items()
        if value is not None
    ]
    return {
        "failures.csv": csv_text([("variation", "quantity", "event", "value"), *rows]),
        "failures.json": json_text(
            {**stamp, "variations": {n: e.to_dict() for n, e in cases.items()}}
        ),
    }


def _listed(states: Mapping[str, str]) -> str:
    return "; ".join(f"{node}={state}" for node, state in states.items())


def _tables(kind: str, data: Row, answer: Any) -> Iterator[tuple[str, list[Row]]]:
    """Each with what its file's name gets after the stem."""
    match kind:
        case "infer":
            nodes = answer.by_node().items()
            yield (
                "",
                [
                    {"node": node, "slice": t, "state": state, "probability": p}
                    for node, slices in nodes
                    for t, belief in slices.items()
                    for state, p in belief.items()
                ],
            )
        case "sensitivity":
            bits = data["mutual_information"]
            yield "", [row | {"mutual_information": bits.get(row["node"])} for row in data["nodes"]]
            yield (
                ".parameters",
                [row | {"given": _listed(row["given"])} for row in data["parameters"]],
            )
        case "sweep":
            yield "", list(answer.rows())
        case "uncertainty":
            yield (
                "",
                [
                    {k: v for k, v in row.items() if k != "errors"}
                    | {f"{name}_error": error for name, error in row["errors"].items()}
                    for row in data["band"]
                ],
            )
        case "sobol" | "morris":
            yield "", [{"input": name} | row for name, row in data["indices"].items()]
        case "scenarios":
            keys = ("probability", "points", "ratio")
            yield "", [{"scenario": s["name"]} | {k: s[k] for k in keys} for s in data["scenarios"]]
        case "joint":
            yield (
                "",
                [
                    row["states"] | {"joint probability": row["probability"]}
                    for row in data["joint"]
                ],
            )
        case "explain":
            yield "", [{"node": node, "state": state} for node, state in data["states"].items()]
        case "decide":
            yield (
                "",
                [
                    {
                        "decision": name,
                        "given": _listed(row["given"]),
                        "probability": row["probability"],
                    }
                    | {"choice": row["choice"], "option": option, "utility": utility}
                    for name, rows in data["policy"].items()
                    for row in rows
                    for option, utility in (row["utilities"] or {None: None}).items()
                ],
            )
        case _:
            yield "", data[{"diagnose": "causes", "improve": "factors"}.get(kind, kind)]
