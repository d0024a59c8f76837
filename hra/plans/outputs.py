"""The files of one analysis: JSON, tidy CSV and figures."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from hra.analyses.protocol import Answer
from hra.analyses.requests import Request
from hra.base.errors import naming
from hra.blocks.document import Block, Figure
from hra.failures.kinds import Variation
from hra.study.study import open_study
from hra.tables.writing import csv_text


def json_text(data: object) -> str:
    return json.dumps(data, indent=2, allow_nan=False, ensure_ascii=False) + "\n"


def answer_files(
    stem: str, request: Request, answer: Answer, stamp: Mapping[str, object]
) -> dict[str, str]:
    analysis = request.analysis
    files = {f"{stem}.json": json_text({**stamp, "settings": request.entry(), **answer.to_dict()})}
    further = {f"{stem}.{key}": rows for key, rows in analysis.further_rows(answer).items()}
    for name, table in ({stem: analysis.rows(answer)} | further).items():
        if rows := list(table):
            header = list(dict.fromkeys(key for row in rows for key in row))
            cells = ([row.get(key) for key in header] for row in rows)
            files[f"{name}.csv"] = csv_text([header, *cells])
    return files | figure_file(stem, analysis.blocks(answer))


def figure_file(stem: str, blocks: Iterable[Block]) -> dict[str, str]:
    """Of the first figure, if there is one."""
    from hra.figures.drawing import to_svg

    figure = next((block for block in blocks if isinstance(block, Figure)), None)
    return {f"{stem}.svg": to_svg(figure)} if figure else {}


def signed_files(
    path: Path, requests: Mapping[str, Request], stamp: Mapping[str, object]
) -> tuple[dict[str, Request], dict[str, str]]:
    """Of analyses of an HEP or the total: each as it was completed, and their files."""
    completed, files = {}, dict[str, str]()
    with open_study(path) as study, study.snapshot():
        stamp = {**stamp, "study_hash": study.content_hash()}
        for stem, request in requests.items():
            with naming(stem):
                completed[stem] = study.targets.completed(request)
        for stem, request in completed.items():
            with naming(stem):
                files |= answer_files(stem, request, study.targets.run(request), stamp)
    return completed, files


def failure_files(path: Path, variations: Mapping[str, Variation]) -> dict[str, str]:
    with open_study(path) as study, study.snapshot():
        cases, stamp = study.psa.vary(variations), {"study_hash": study.content_hash()}
    rows = [
        (name, quantity, event, value)
        for name, case in cases.items()
        for quantity, values in (
            ("hep", case.heps),
            ("joint", case.joints),
            ("total (approximate)", {"": case.total}),
        )
        for event, value in values.items()
        if value is not None
    ]
    return {
        "failures.csv": csv_text([("variation", "quantity", "event", "value"), *rows]),
        "failures.json": json_text(
            {**stamp, "variations": {name: case.to_dict() for name, case in cases.items()}}
        ),
    }
