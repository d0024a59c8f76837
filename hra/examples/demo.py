"""A worked study of a steam generator tube rupture, built from synthetic inputs."""

import hashlib
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hra.analyses.requests import Request
from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.public import public
from hra.base.records import Source
from hra.base.yaml_text import load_yaml
from hra.examples.awareness import repeat
from hra.examples.awareness.inputs import write_chain
from hra.psa.kinds import BasicEvents, CutSets
from hra.ratings.ratings import Mark, Rating
from hra.ratings.reports import Report
from hra.study.study import Study, create_study, open_study

RATER, SECOND_RATER = repeat.RATERS.values()
AUTHOR = "demo"
_INPUTS = files(__package__) / "demo_inputs"
# They follow the 24 written reports, which are too few for a factor analysis or for learning.
_DRAWN = [f"SYN-{number:03}" for number in range(25, 151)]


@public
def build_demo(folder: PathLike, author: str | None = None) -> Study:
    """Opens `demo.hra` in the folder, building it first if it is not there. Work in it is kept.

    >>> with hra.build_demo("demo") as demo:
    ...     demo.path.name
    'demo.hra'
    """
    path = Path(folder) / "demo.hra"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            # It is built aside, so that a build that is stopped leaves no half of a study.
            with TemporaryDirectory(dir=path.parent) as scratch:
                _build(Path(scratch)).rename(path)
    except OSError as error:
        raise HraError(
            f"{folder} cannot be made: {error.strerror}. Choose another folder."
        ) from None
    return open_study(path, author)


def _build(folder: Path) -> Path:
    write_chain(folder, _DRAWN)
    with create_study(path := folder / "demo.hra", AUTHOR) as study:
        _add_reports(study, _inputs("reports.yaml"), _inputs("team.yaml"))
        repeat.add_ratings(study, folder)
        repeat.add_network(study, folder)
        _add_analyses(study, _inputs("study.yaml"))
        _add_failures(study, _inputs("failures.yaml"))
    return path


def _inputs(name: str) -> Any:
    return load_yaml((_INPUTS / name).read_text(encoding="utf-8"), name)


def _add_reports(study: Study, entries: list[dict[str, Any]], team: dict[str, Any]) -> None:
    fields = ("id", "title", "date", "text")
    study.reports.add(
        [Report(**{k: entry[k] for k in fields}, synthetic=True) for entry in entries]
    )
    with study.action("Add the synthetic, model-labelled ratings"):
        for entry in entries:
            marks = dict.fromkeys(study.ratings.taxonomy.ids, Mark(grade=0))
            for factor, given in entry["ratings"].items():
                marks[factor] = Mark.model_validate(given | {"grade": int(given["grade"])})
            failure = next(tag for tag, ids in team["failures"].items() if entry["id"] in ids)
            for rater in (RATER, SECOND_RATER):
                study.ratings.add(
                    Rating(
                        rater=rater,
                        report=entry["id"],
                        marks=marks,
                        failure=failure,
                        synthetic=True,
                    )
                )
        for report, factor, grade, *_ in team["differences"]:
            study.ratings.rate(report, factor, grade, rater=SECOND_RATER)
    with study.action("Settle the synthetic disagreements"):
        study.team.convene([RATER, SECOND_RATER])
        for report, factor, _, grade, reason in team["differences"]:
            study.team.settle(report, factor, grade, reason)


def _add_analyses(study: Study, inputs: dict[str, Any]) -> None:
    study.describe(inputs["title"], inputs["summary"], block=inputs["block"], texts=inputs["texts"])
    study.analyses.factor(record=True)
    network = study.networks.get()
    for name, findings in inputs["scenarios"].items():
        network = network.with_case(name, findings)
    study.networks.save(network)
    extras = [Request(kind=kind) for kind in inputs["extras"]]
    # A band over all ten slices would add seconds to every report. The HEPs have their own.
    study.analyses.record(**inputs["question"], samples=0, extras=extras)


def _add_failures(study: Study, inputs: dict[str, Any]) -> None:
    for id_, fields in inputs["events"].items():
        study.failures.set(id_, synthetic=True, **fields)
    for combination in inputs["combinations"]:
        study.failures.combine(
            **combination, reason="The refill is due hours later, on the next shift."
        )
    digest = hashlib.sha256((_INPUTS / "failures.yaml").read_bytes()).hexdigest()
    source, names = Source(file="a synthetic PSA", sha256=digest), list(inputs["basic_events"])
    events = {name: {"probability": value} for name, value in inputs["basic_events"].items()}
    sets = tuple(tuple(names.index(name) + 1 for name in cut_set) for cut_set in inputs["cut_sets"])
    study.psa.add(
        BasicEvents.model_validate({"source": source, "events": events}),
        CutSets(source=source, end_state="core damage (synthetic)", names=tuple(names), sets=sets),
    )
    study.psa.vary(inputs["variations"], record=True)
