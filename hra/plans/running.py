"""Runs a plan, and goes on where an interrupted run stopped."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, groupby
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from hra.analyses.requests import Request
from hra.analyses.scenarios import runs_of
from hra.analyses.variation.experiment import BatchedAnalysis
from hra.base.errors import HraError, naming
from hra.base.files import PathLike, is_study, read_file
from hra.base.names import listing
from hra.base.public import public
from hra.base.results import Shown
from hra.base.validation import validated
from hra.base.yaml_text import load_yaml
from hra.model.query import memory_budget
from hra.model.scenarios import ATTACHED
from hra.network.network import Network
from hra.plans.folder import RECORD, Folder, translated_errors
from hra.plans.outputs import answer_files, failure_files, signed_files
from hra.plans.parts import AnalysisPart, Job, Part, Scenarios, experiment_of, network_of, software
from hra.plans.plan import Plan
from hra.plans.workers import run_parts
from hra.study.study import open_study, read_network
from hra.tables.writing import csv_bytes, csv_text
from networks.engine.budget import GB
from networks.engine.execute import Progress

_COLUMNS = ("scenario", "node", "slice", "state", "probability")
_MOST_SCENARIOS = 100_000_000


@dataclass(frozen=True)
class Run(Shown):
    """`resumed` of its `parts` had been done by an interrupted run."""

    folder: Path
    files: tuple[str, ...]
    parts: int
    resumed: int
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"folder": str(self.folder)}


@public
def run_plan(
    path: PathLike,
    folder: PathLike,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    record: bool = False,
    author: str | None = None,
    replace: bool = False,
) -> Run:
    """On all cores, or that many `workers`, or the Dask `cluster` at an address.

    With `record` its sweeps, analyses and variations enter the report of its study.

    >>> from pathlib import Path
    >>> plan = "{model: plant/model.yaml, analyses: {beliefs: {kind: infer}}}"
    >>> _ = Path("plan.yaml").write_text(plan)
    >>> run = hra.run_plan("plan.yaml", "results", workers=1)
    >>> "beliefs.csv" in run.files
    True
    """
    file, origin = read_file(path), Path(path).name
    plan = validated(Plan, load_yaml(file.text(), origin), origin)
    if workers is not None and workers < 1:
        raise HraError("A run needs one worker or more.")
    model = Path(path).parent / plan.model
    if (record or plan.failures) and not is_study(model):
        raise HraError(
            f"{origin}: {'recording' if record else 'failures'} needs a study as the model."
        )
    network, scenarios, unused = Network({"nodes": {}}), [], []
    with naming(origin):
        register = failure_files(model, plan.failures) if plan.failures else {}
    if plan.asks_a_network:
        network = read_network(model, plan.network, plan.encoding)
        unused = list(_about_evidence(plan, model, network))
        with naming(origin):
            network.require_complete()
            scenarios = _scenarios(plan, network)
    requests = plan.requests(origin, _attached(plan, network))
    signed = {stem: request for stem, request in requests.items() if request.is_signed}
    requests = {stem: request for stem, request in requests.items() if stem not in signed}
    for stem, request in requests.items():
        with naming(f"{origin}: {stem}"):
            requests[stem] = request.completed(network)
    if signed:
        with naming(origin), threadpool_limits(1):
            if not is_study(model):
                stem, request = next(iter(signed.items()))
                raise HraError(
                    f"{stem}: {request.target} names no state. Write NODE=STATE. "
                    "An HEP or the total needs a study as the model."
                )
            signed, files = signed_files(model, signed, {"software": software()})
        register |= files
    stamp = {"model_hash": network.content_hash(), "software": software()}
    settings = plan.model_dump(exclude={"sweeps", "analyses"}) | {
        # Its folders may be someone's home, and the hash says which model it was.
        "model": model.name,
        "analyses": {stem: request.entry() for stem, request in (requests | signed).items()},
    }
    fingerprint = hashlib.sha256(json.dumps([stamp, settings]).encode()).hexdigest()[:32]
    job = Job(
        fingerprint,
        network.spec,
        network.judgments,
        network.attached,
        memory_budget().bytes / GB,
        stamp,
    )
    with threadpool_limits(1), translated_errors(Path(folder)):
        parts: list[Part] = [*scenarios, *_analyses(job, requests, origin)]
        output = Folder(Path(folder), fingerprint, replace)
        stems = ["results", *requests] if scenarios else list(requests)
        output.claim(
            [*register, *(f"{s}.{suffix}" for s in stems for suffix in ("csv", "json", "svg"))]
        )
        resumed = _work(job, parts, output, workers, cluster, progress) if parts else 0
        names = []
        whole = ((name, [_encoded(name, text)]) for name, text in register.items())
        for name, pieces in chain(_outputs(job, parts, output), whole):
            output.stage(name, pieces)
            names.append(name)
        notes = (*network.notes, *network.cautions, *unused)
        about = {"plan": origin, "plan_sha256": file.sha256, "network_name": network.name}
        moved = output.publish(names, about | stamp | settings | {"notes": notes})
    if record:
        with (
            open_study(model, author) as study,
            study.action(f"Record the plan {origin} for the report"),
        ):
            for request in requests.values():
                study.analyses.add(request.with_defaults(evidence={}), plan.network)
            for request in signed.values():
                study.targets.add(request)
            if plan.failures:
                study.psa.vary(plan.failures, record=True)
    return Run(Path(folder), (*names, RECORD), len(parts), resumed, (*notes, *moved))


def _attached(plan: Plan, network: Network) -> str | None:
    if not (plan.recordings and network.recordings):
        return None
    if ATTACHED in network.spec.cases:
        raise HraError(
            f"A saved scenario is named {ATTACHED}. Name it in the plan, with recordings: false."
        )
    return ATTACHED


def _about_evidence(plan: Plan, model: Path, network: Network) -> Iterator[str]:
    if recordings := listing(network.recordings):
        have = "has" if plan.recordings else "leaves out"
        yield f"The plan's own evidence {have} the study's recordings: {recordings}."
    if is_study(model):
        with open_study(model) as study:
            if study.analyses.question(plan.network).findings:
                yield "The evidence recorded in the study is not used here, only the plan's own."


def _named(plan: Plan, network: Network) -> dict[str, Mapping[str, Any]]:
    """The plan's scenarios with all their findings, and one for each crew."""
    names, named = network.names(plan.slices), dict[str, Mapping[str, Any]]()
    with naming("grid"):
        gridded = {str(names.instance(node)) for node in plan.grid}
    for name, stated in (plan.scenarios or {"" if plan.grid else "base": {}}).items():
        with naming(f"Scenario {name}"):
            saved, own = (
                (stated, None) if isinstance(stated, str) else (_attached(plan, network), stated)
            )
            scenario = network.scenario(saved, own, slices=plan.slices)
            if plan.crew and scenario.counted:
                scenario = scenario.of_crew(plan.crew)
            for label, run in runs_of(name, scenario).items():
                named[label.removeprefix(", ")] = names.stated(run.findings)
        if both := gridded.intersection(finding.node for finding in scenario.typed):
            raise HraError(f"{min(both)} is set by the grid and by {name}. Keep one.")
    return named


def _scenarios(plan: Plan, network: Network) -> list[Scenarios]:
    """The parts, once every name in them has been checked."""
    names, named = network.names(plan.slices), _named(plan, network)
    if not plan.targets:
        return []
    rows = sum(len(names.states(node)) for node in names.targets(plan.targets))
    with naming("grid"):
        grid = {
            n: names.states(names.instance(n)) if v == "all" else v for n, v in plan.grid.items()
        }
        for node, values in grid.items():
            if len({str(names.findings({node: value})[0]) for value in values}) < len(values):
                raise HraError(f"{node} has a value twice. List each once.")
    if (count := len(named) * prod(map(len, grid.values()))) > _MOST_SCENARIOS:
        raise HraError(
            f"The grid has {count:,} scenarios, and the limit is {_MOST_SCENARIOS:,}. Narrow it."
        )
    every = Scenarios(named, grid, range(count), plan.targets, names.slices, plan.mode, plan.policy)
    return list(every.cut(rows))


def _analyses(job: Job, requests: dict[str, Request], origin: str) -> list[AnalysisPart]:
    """The parts, once every name in them has been checked."""
    parts: list[AnalysisPart] = []
    for stem, request in requests.items():
        with naming(f"{origin}: {stem}"):
            if isinstance(request.analysis, BatchedAnalysis):
                count = experiment_of(job, request.model_dump_json()).batches
                parts += [AnalysisPart(stem, request, batch) for batch in range(count)]
            else:
                request.check(network_of(job))
                parts.append(AnalysisPart(stem, request))
    return parts


def _work(
    job: Job,
    parts: list[Part],
    output: Folder,
    workers: int | None,
    cluster: str | None,
    progress: Progress | None,
) -> int:
    """Returns how many parts were done already."""
    waiting = {number: part for number, part in enumerate(parts) if output.part(number) is None}
    resumed = len(parts) - len(waiting)
    if progress:
        progress(resumed, len(parts))
    with closing(run_parts(job, waiting, workers, cluster)) as finished:
        for done, (number, content) in enumerate(finished, resumed + 1):
            output.keep(number, content)
            if progress:
                progress(done, len(parts))
    return resumed


def _outputs(job: Job, parts: list[Part], output: Folder) -> Iterator[tuple[str, Iterable[bytes]]]:
    def content(number: int) -> bytes:
        if (stored := output.part(number)) is None:
            raise HraError(f"A part in {output.path} was changed during the run. Run again.")
        return stored

    for stem, group in groupby(enumerate(parts), lambda pair: getattr(pair[1], "stem", "")):
        numbers, alike = zip(*group, strict=True)
        first, pieces = alike[0], map(content, numbers)
        if isinstance(first, Scenarios):
            # The names in it are the network's and the scenarios'.
            names = json.dumps(
                [list(first.named), repr(first.grid), network_of(job).spec.model_dump(mode="json")],
                ensure_ascii=False,
            )
            heading = csv_text([_COLUMNS]).encode("utf-8" if names.isascii() else "utf-8-sig")
            yield "results.csv", chain([heading], pieces)
            files = first.short_results(job) if len(numbers) == 1 else {}
        elif first.batch is None:
            files = json.loads(next(pieces))
        else:
            values = np.concatenate(
                [np.load(io.BytesIO(piece), allow_pickle=False) for piece in pieces]
            )
            with naming(f"Analysis {stem}"):
                result = experiment_of(job, first.request.model_dump_json()).outcome(values)
            files = answer_files(stem, first.request, result, job.stamp)
        yield from ((name, [_encoded(name, text)]) for name, text in files.items())


def _encoded(name: str, text: str) -> bytes:
    return csv_bytes(text) if name.endswith(".csv") else text.encode()
