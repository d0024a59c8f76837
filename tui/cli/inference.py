"""Commands that put questions to a network."""

import io
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import hra
import hra.analyses
import hra.network
from hra.base import Ask, naming
from tui.cli.asking import Asking, read_findings
from tui.cli.commands import command
from tui.cli.options import Case, EvidenceFile, Findings, Forced, Json, Top, unused
from tui.cli.output import note, pipe_encoding, progress, say, show
from tui.cli.working import WORKING
from tui.text import printable

_NOT_RECORDED = ("record", "author", "reason")


def _signed_among(ask: Asking, targets: Sequence[str]) -> str | None:
    """A node's name stays a node's."""
    if not (targets and hra.is_study(ask.model)):
        return None
    with hra.open_study(ask.model) as study:
        signed = [target for target in targets if study.targets.knows(target)]
        networks = map(study.networks.get, study.networks.names() if signed else ())
        nodes = {node for network in networks for node in network.nodes}
    if (signed := [target for target in signed if target not in nodes]) and len(targets) > 1:
        raise hra.HraError(f"{signed[0]} is an HEP or the total. Give it as the only target.")
    return next(iter(signed), None)


@command(without=("evidence",), example="model.xdsl -e sa@2=lost -e stress@1=0.6,0.3,0.1")
def infer(
    ask: Asking,
    parameters: "hra.analyses.InferAnalysis.Parameters",
    cost: Annotated[bool, Ask(help="Only say what memory it needs.")] = False,
) -> None:
    """Exact beliefs, given the evidence.

    With a failure event's id or total as the target, what the evidence and --do would do to that.
    """
    if target := _signed_among(ask, parameters.nodes or ()):
        unused("on an HEP or the total", cost=cost)
        name = ask.case or ("changed" if ask.changes else "as it stands")
        cases: dict[str, Any] = {name: ask.case or ask.changes}
        given = parameters.model_dump(exclude_unset=True, exclude={"nodes"})
        if ask.case and ask.changes:
            cases, given["scenario"] = {"changed": ask.changes}, ask.case
        ask.show_signed("scenarios", given | {"target": target, "scenarios": cases})
        return
    if not cost:
        beliefs: Any = ask.answer("infer", parameters)
        # Long beliefs take seconds to lay out, and have no notes that JSON would need.
        blocks = () if ask.as_json else hra.analyses.InferAnalysis().blocks(beliefs)
        ask.show(blocks, beliefs.to_dict, parameters.slices)
        return
    unused("with --cost", record=ask.record)
    network = ask.asked.assuming(parameters.policy)
    needs = network.cost(
        ask.evidence(parameters.slices), parameters.nodes, parameters.slices, parameters.mode
    )
    sentence = hra.Paragraph(f"This query {needs}")
    show([sentence], ask.as_json, lambda: {"bytes": needs.bytes} | vars(needs))


@command(without=("evidence",), example="diagram.xdsl --information")
def decide(
    ask: Asking,
    parameters: "hra.analyses.InformationAnalysis.Parameters",
    information: Annotated[
        bool, Ask(help="The value of information of every observable node.")
    ] = False,
    top: Top = 30,
) -> None:
    """The best policy, the expected utility of each option, and the value of information."""
    deciding, valuing = hra.analyses.DecideAnalysis(), hra.analyses.InformationAnalysis()
    results: dict[hra.Analysis, Any] = {deciding: None}
    if information:
        unused("with --information, which takes every node", value_of=parameters.nodes)
    if information or parameters.nodes or parameters.before:
        results[valuing] = ask.answer(valuing.name, parameters)
        ask.record = False
    shared = deciding.Parameters(slices=parameters.slices, policy=parameters.policy)
    results[deciding] = ask.answer(deciding.name, shared)
    ask.show(
        [block for analysis, result in results.items() for block in analysis.blocks(result, top)],
        lambda: {k: v for result in results.values() for k, v in result.to_dict().items()},
        parameters.slices,
    )


@command(without=_NOT_RECORDED, example="model.xdsl --count 1000 -o samples.csv")
def sample(
    ask: Asking,
    parameters: "hra.analyses.NetworkParameters",
    count: Annotated[int, Ask(help="How many samples.", flag="--count -n")] = 1000,
    seed: int = 1,
    output: Annotated[Path | None, Ask(help="A CSV file to write.")] = None,
) -> None:
    """Draw cases from the exact posterior, as CSV."""
    network = ask.asked.assuming(parameters.policy)
    with progress("Sampling") as shown:
        samples = network.sample(
            count, ask.evidence(parameters.slices), seed, parameters.slices, shown
        )
    note(*(block.text for block in hra.analyses.assumed(samples.policy)))
    if output:
        samples.write(output, *filter(None, (ask.model, ask.evidence_file)))
    if ask.as_json:
        show([], True, samples.to_dict)
    elif output:
        say(f"Wrote {count:,} samples with the seed {seed} to {output}.")
    else:
        WORKING.clear()
        print(printable(samples.csv()) if sys.stdout.isatty() else samples.csv(), end="")


@command(without=_NOT_RECORDED, example="model.xdsl --target sa")
def filter_(
    ask: Asking,
    targets: Annotated[
        list[str] | None, Ask(metavar="NODE", help="Only this node.", flag="--target -t")
    ] = None,
) -> None:
    """Filter a run live: each line of input is a slice, and gets a line of output.

    A line holds that slice's findings, as: stress=poor; attention=0.6,0.3,0.1
    """
    from hra.blocks import probability

    live = ask.asked.live(ask.evidence(), targets or None)
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        # PowerShell begins a pipe with a byte-order mark.
        sys.stdin.reconfigure(encoding=pipe_encoding("utf-8-sig"), errors="replace")
    WORKING.clear()
    for number, line in enumerate(sys.stdin, 1):
        try:
            with naming(f"Line {number}"):
                now = live.step([text.strip() for text in line.split(";") if text.strip()])
        except hra.INPUT_ERRORS as error:
            # A person types the slice again. In a pipe, all later lines would be a slice early.
            if not sys.stdin.isatty():
                raise
            note(f"{error} Type this slice again.")
            continue
        beliefs = (
            f"{node}: {', '.join(f'{state} {probability(p)}' for state, p in belief.items())}"
            for node, belief in now.marginals.items()
        )
        say(json.dumps(now.to_dict()) if ask.as_json else f"{now.slice}  {'; '.join(beliefs)}")
        sys.stdout.flush()


@command(
    calls=lambda: hra.network.NetworkAnalyses.record,
    doing="Computing",
    without=("evidence", "extras", "scenario"),
    example="plant.hra -e sa@2=lost --target sa@9=lost",
)
def analyse(
    study: "hra.Study",
    call: Callable[..., "hra.NetworkAnalysis"],
    network: str | None,
    findings: Findings = None,
    evidence_file: EvidenceFile = None,
    forced: Forced = None,
    case: Case = None,
    no_evidence: Annotated[bool, Ask(help="Drop the recorded findings.")] = False,
    drop: Annotated[
        list[str] | None, Ask(metavar="COMMAND", help="Take out what this command recorded.")
    ] = None,
    save_as: Annotated[
        str | None, Ask(help="Save all its evidence as this scenario.", metavar="NAME")
    ] = None,
    encoding: str | None = None,
    as_json: Json = False,
) -> None:
    """Record a study's curve, band, diagnosis, tornado and scenarios for its report.

    What is not given stays as it was recorded. Findings and a scenario that are given replace
    the recorded ones.
    """
    if not evidence_file:
        unused("without --evidence-file", encoding=encoding)
    evidence = read_findings(findings, evidence_file, forced, encoding)
    if (evidence or case) and no_evidence:
        raise hra.HraError("Give findings or --no-evidence, not both.")
    extras = study.analyses.question(network).extras
    if strays := set(drop or ()) - {request.kind for request in extras}:
        recorded = ", ".join(request.kind for request in extras) or "none"
        raise hra.HraError(f"No {min(strays)} is recorded. The further analyses are: {recorded}.")
    kept = [request for request in extras if request.kind not in drop] if drop else None
    stated = {"evidence": evidence, "scenario": case or ""}
    result = call(extras=kept, **(stated if evidence or case or no_evidence else {}))
    if save_as is not None:
        study.analyses.save_scenario(save_as, network=network)
        result = study.analyses.record(network)
    show(hra.network.analysis_blocks(result), as_json, result.to_dict)
