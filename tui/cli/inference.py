"""Commands that put questions to a network."""

import io
import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hra
from tui.cli.asking import Asking, read_findings
from tui.cli.commands import command
from tui.cli.options import (
    MODE_HELP,
    POLICY_HELP,
    Author,
    Case,
    Encoding,
    EvidenceFile,
    Findings,
    Forced,
    Json,
    Mode,
    NetworkName,
    Policy,
    Reason,
    Seed,
    Smoothing,
    StudyPath,
    Top,
    ValueOf,
    unused,
)
from tui.cli.output import note, pipe_encoding, progress, say, show
from tui.text import printable

_NOT_RECORDED = ("record", "author", "reason")
Nodes = Annotated[
    list[str] | None, Option("--target", "-t", metavar="NODE", help="Only this node. Repeatable.")
]


@command(example="model.xdsl -e sa@2=lost -e stress@1=0.6,0.3,0.1")
def infer(
    ask: Asking,
    targets: Nodes = None,
    mode: Smoothing = "smooth",
    cost: Annotated[bool, Option("--cost", help="Only say what memory it needs.")] = False,
) -> None:
    """Exact beliefs, given the evidence."""
    from hra.blocks import Paragraph

    if not cost:
        ask.show(ask.answer("infer", nodes=targets or None, mode=mode))
        return
    unused("with --cost", record=ask.record)
    needs = ask.asked.cost(ask.evidence, targets or None, ask.slices, mode)
    show(
        [Paragraph(f"This query {needs}")],
        ask.as_json,
        lambda: {"bytes": needs.bytes} | vars(needs),
    )


@command(example="model.xdsl -e sa@2=lost")
def diagnose(ask: Asking, top: Top = 15) -> None:
    """Rank the causes of the evidence by their rise in probability."""
    ask.show(ask.answer("diagnose"), top=top)


@command(example="model.xdsl training sa@9")
def joint(
    ask: Asking,
    nodes: Annotated[list[str], Argument(metavar="NODE...", help="Such as training sa@9.")],
    top: Top = 100,
) -> None:
    """The probability of each combination of some nodes' states."""
    ask.show(ask.answer("joint", nodes=nodes), top=top)


@command(example="model.xdsl -e sa@2=lost")
def explain(ask: Asking) -> None:
    """The most probable explanation: the likeliest states of all nodes together."""
    ask.show(ask.answer("explain"))


@command(without=_NOT_RECORDED, example="model.xdsl --count 1000 -o samples.csv")
def sample(
    ask: Asking,
    count: Annotated[int, Option("--count", "-n", help="How many samples.")] = 1000,
    seed: Seed = 1,
    output: Annotated[Path | None, Option("--output", "-o", help="A CSV file to write.")] = None,
) -> None:
    """Draw cases from the exact posterior, as CSV."""
    from hra.analyses import assumed

    with progress("Sampling") as shown:
        samples = ask.asked.sample(count, ask.evidence, seed, ask.slices, shown)
    note(*(block.text for block in assumed(samples)))
    if output:
        samples.write(output, *filter(None, (ask.model, ask.evidence_file)))
    if ask.as_json:
        show([], True, samples.to_dict)
    elif output:
        say(f"Wrote {count:,} samples with the seed {seed} to {output}.")
    else:
        print(printable(samples.csv()) if sys.stdout.isatty() else samples.csv(), end="")


@command(without=("policy",), example="diagram.xdsl --information")
def decide(
    ask: Asking,
    limited_memory: Annotated[
        bool, Option("--limited-memory", help="Each decision sees only its parents.")
    ] = False,
    value_of: ValueOf = None,
    information: Annotated[
        bool, Option("--information", help="The value of information of every observable node.")
    ] = False,
    before: Annotated[
        str | None,
        Option(metavar="DECISION", help="When the information comes.", show_default="earliest"),
    ] = None,
    top: Top = 30,
) -> None:
    """The best policy, the expected utility of each option, and the value of information."""
    ask.policy, values = "limited" if limited_memory else "saved", []
    if information:
        unused("with --information, which takes every node", value_of=value_of)
    if value_of or information or before:
        values.append(ask.answer("information", nodes=value_of or None, before=before))
        ask.record = False
    ask.show(ask.answer("decide"), *values, top=top)


@command(without=(*_NOT_RECORDED, "policy", "slices"), example="model.xdsl --target sa")
def filter_(ask: Asking, targets: Nodes = None) -> None:
    """Filter a run live: each line of input is a slice, and gets a line of output.

    A line holds that slice's findings, as: stress=poor; attention=0.6,0.3,0.1
    """
    from hra.base import naming
    from hra.blocks import probability

    live = ask.asked.live(ask.evidence, targets or None)
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        # PowerShell begins a pipe with a byte-order mark.
        sys.stdin.reconfigure(encoding=pipe_encoding("utf-8-sig"), errors="replace")
    for number, line in enumerate(sys.stdin, 1):
        try:
            with naming(f"Line {number}"):
                found = live.step([each.strip() for each in line.split(";") if each.strip()])
        except hra.INPUT_ERRORS as error:
            # A person types the slice again. In a pipe, all later lines would be a slice early.
            if not sys.stdin.isatty():
                raise
            note(f"{error} Type this slice again.")
            continue
        beliefs = (
            f"{node}: {', '.join(f'{state} {probability(p)}' for state, p in belief.items())}"
            for node, belief in found.marginals.items()
        )
        say(json.dumps(found.to_dict()) if ask.as_json else f"{found.slice}  {'; '.join(beliefs)}")
        sys.stdout.flush()


@command(example="plant.hra -e sa@2=lost --target sa@9=lost")
def analyse(
    path: StudyPath,
    findings: Findings = None,
    evidence_file: EvidenceFile = None,
    forced: Forced = None,
    case: Case = None,
    no_evidence: Annotated[
        bool, Option("--no-evidence", help="Drop the recorded findings.")
    ] = False,
    target: Annotated[
        str | None, Option(metavar="NODE=STATE", help="The probability to report.")
    ] = None,
    mode: Annotated[Mode | None, Option(help=MODE_HELP)] = None,
    intervene: Annotated[
        bool | None, Option("--intervene/--observe", help="For the tornado.")
    ] = None,
    policy: Annotated[Policy | None, Option(help=POLICY_HELP)] = None,
    samples: Annotated[int | None, Option(help="For the band. 0 leaves it out.")] = None,
    seed: Annotated[int | None, Option(help="For the band.")] = None,
    drop: Annotated[
        list[str] | None,
        Option(metavar="COMMAND", help="Take out what this command recorded. Repeatable."),
    ] = None,
    network: NetworkName = None,
    encoding: Encoding = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Record a study's curve, band, diagnosis, tornado and scenarios for its report.

    What is not given stays as it was recorded. Findings that are given replace all recorded ones.
    """
    from hra.network import analysis_blocks

    if not evidence_file:
        unused("without --evidence-file", encoding=encoding)
    evidence = read_findings(findings, evidence_file, forced, encoding)
    if (evidence or case) and no_evidence:
        raise hra.HraError("Give findings or --no-evidence, not both.")
    with hra.open_study(path, author) as study, progress("Computing") as shown:
        evidence += study.networks.get(network).case(case) if case else ()
        extras = study.analyses.question(network).extras
        if strays := set(drop or ()) - {each.kind for each in extras}:
            recorded = ", ".join(each.kind for each in extras) or "none"
            raise hra.HraError(
                f"No {min(strays)} is recorded. The further analyses are: {recorded}."
            )
        kept = [each for each in extras if each.kind not in drop] if drop else None
        settings = (target, mode, intervene, reason, shown, policy, samples, seed, kept)
        result = study.analyses.record(
            network, evidence if evidence or no_evidence else None, *settings
        )
    show(analysis_blocks(result), as_json, result.to_dict)
