"""`hra evidence`: training generators, and turning data into evidence."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import hra.base
import hra.blocks
import hra.evidence
import hra.failures
import hra.learning
import hra.report
from hra.base import Ask, NeedsInputError, check_output
from tui.cli.commands import Group
from tui.cli.options import Json, ModelPath, Reason, Top, read_model, unused
from tui.cli.output import note, say, show
from tui.cli.working import WORKING

commands = Group("evidence", "Turn signals, logs and questionnaires into evidence.")

Name = Annotated[str, Ask(help="As in: hra evidence show STUDY", argument=True)]
_MODEL_HELP = "The network that it is for, to allow for what the node remembers."
_ATTACHING = "plant.hra eda-stress EDA.csv --node stress --slice-seconds 300"


def check_before_training(*outputs: Path | None) -> None:
    for output in filter(None, outputs):
        if not output.parent.is_dir():
            raise hra.HraError(f"{output} cannot be written: its folder is not there.")
        check_output(output)


@commands.command(calls=lambda: hra.list_generators, example="")
def list_(result: list[Any], as_json: Json = False) -> None:
    """List the generators, with their settings."""
    show(hra.evidence.generator_blocks(result), as_json, lambda: result)


@commands.command(
    calls=lambda: hra.train,
    doing="Training",
    example="physical-fatigue wearables.csv --target state --person subject -o fatigue.json",
)
def train(
    call: Callable[[], "hra.Fitted"],
    data: Path,
    output: Annotated[Path, Ask(help="A file, or a study to keep it in.", metavar="FITTED")],
    name: Annotated[str | None, Ask(help="Its name in the study.")] = None,
    top: Top = 30,
    author: str | None = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Train a generator, validate it on people held out, and show its model card."""
    if hra.is_study(output):
        hra.open_study(output).close()
    else:
        check_before_training(output)
        unused("unless -o names a study", name=name, reason=reason)
    fitted = call()
    if hra.is_study(output):
        with hra.open_study(output, author) as study:
            done = f"The study has it as {study.evidence.add(fitted, name, reason)}."
    else:
        done = f"Wrote {fitted.write(output, data)}."
    show(hra.evidence.card_blocks(fitted, most=top), as_json, fitted.to_dict)
    note(done)


@commands.command(example="fatigue.json -o card.pdf")
def card(
    path: Annotated[
        Path, Ask(help="A fitted generator, a study, or eda-stress.", metavar="FITTED|STUDY")
    ],
    name: Annotated[str, Ask(help="Of a fitted generator in the study.", argument=True)] = "",
    output: Annotated[Path | None, Ask(help="With its plots: .pdf, .docx or .html.")] = None,
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """Show a fitted generator's model card."""
    if hra.is_study(path):
        with hra.open_study(path) as study:
            names = study.evidence.names()
            if not name and len(names) != 1:
                listed = "; ".join(names) or "none"
                raise hra.HraError(f"Name a fitted generator. The study has: {listed}.")
            fitted = study.evidence.fitted(name or names[0])
    else:
        unused("on a file", NAME=name)
        fitted = hra.evidence.shipped_or_read(path)
    show(hra.evidence.card_blocks(fitted, most=top), as_json, fitted.to_dict)
    if output:
        note(f"Wrote {hra.report.write_card(fitted, output)}.")


@commands.command(
    calls=lambda: hra.generate,
    without=["synthetic"],
    example="eda-stress EDA.csv --node stress --slice-seconds 300 -o evidence.csv",
)
def apply(
    result: "hra.Generated",
    maker: str,
    data: Path,
    node: "hra.evidence.NodeName",
    output: Annotated[Path, Ask(help="The evidence file.", metavar="F.csv")],
    mapping: "hra.evidence.ClassStates" = (),
    model: Annotated[Path | None, Ask(help=_MODEL_HELP, flag="--model", metavar="MODEL")] = None,
    network: Annotated[str | None, Ask(help="If that is a study with several.")] = None,
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """Write an evidence file. Without slices, all the data makes one finding on a static node."""
    if not model:
        unused("without --model", network=network)
    read = [path for path in (data, Path(maker), model) if path and path.exists()]
    target = read_model(model, network) if model else None
    result.write(output, node, mapping, read, network=target)
    if target:
        result = result.weighed_on(node, mapping, target)
    show(hra.evidence.generated_blocks(result, most=top), as_json, result.to_dict)
    note(f"Wrote {output}.")
    if result.accumulates and not (model or result.is_static):
        note("Each slice holds the whole run so far. For a node that remembers, give --model.")


def _show_effect(
    study: "hra.Study",
    name: str,
    network: str | None,
    top: int = 30,
    as_json: bool = False,
    moves: "list[hra.failures.HepMove] | None" = None,
) -> None:
    try:
        effect = study.evidence.effect(name, network)
    except NeedsInputError as error:
        if moves is None:
            raise
        show(
            [hra.blocks.Note(f"Its effect is not known yet. {error}")],
            as_json,
            lambda: {"name": name},
        )
        return
    blocks = [
        *hra.evidence.effect_blocks(effect, top),
        *hra.evidence.generated_blocks(study.evidence.weighed(name, network), most=top),
    ]
    if moves is not None and study.failures.ids():
        blocks += hra.failures.move_blocks(moves)
    moved = {} if moves is None else {"moved": list(map(vars, moves))}
    show(blocks, as_json, lambda: effect.to_dict() | moved)


@commands.command(calls=lambda: hra.evidence.Generators.attach, example=_ATTACHING)
def attach(
    call: Callable[[], str],
    study: "hra.Study",
    node: str,
    add_node: bool,
    network: str | None,
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """Make data evidence in a study, and show its effect and the HEPs that moved."""
    moves = study.failures.moves_from_now()
    name = call()
    _show_effect(study, name, network, top, as_json, moves())
    note(f"Attached as {name}.")
    if add_node:
        note(f"{node} has no arcs yet, and so moves nothing else.")
    if ids := hra.base.listing(study.failures.undecided()):
        note(f"The higher HEP counts for {ids} until you choose, with: hra failures recordings")


@commands.command(example="plant.hra")
def show_(
    study: "hra.Study",
    name: Name = "",
    network: str | None = None,
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """List a study's generators and attached evidence, or show the effect of one."""
    if name:
        _show_effect(study, name, network, top, as_json)
        return
    evidence = study.evidence
    rows = [
        (key, "fitted generator", evidence.fitted(key).generator, "", "")
        for key in evidence.names()
    ]
    for attached in evidence.attached(network) if study.networks.names() else ():
        role = "cross-check" if attached.cross_check else "evidence"
        if attached.cross_check and attached.in_force:
            role = "findings, and a cross-check"
        rows.append((attached.name, role, attached.node, attached.crew, ", ".join(attached.marks)))
    table = hra.blocks.Table(
        "Generators and evidence", ("Name", "Kind", "Of", "Crew", "Marks"), rows, 5
    )
    show(
        [table],
        as_json,
        lambda: [dict(zip(("name", "kind", "of"), row, strict=False)) for row in rows],
    )


@commands.command(example='plant.hra "eda-stress on stress" --cross-check')
def use(
    study: "hra.Study",
    name: Name,
    counts: Annotated[
        bool | None, Ask(help="How it counts.", flag="--evidence/--cross-check")
    ] = None,
    crew: Annotated[str | None, Ask(help="Whose it is; all, if it holds for each crew.")] = None,
    network: str | None = None,
    reason: str = "",
) -> None:
    """Let attached data count as evidence or only as a cross-check, or say whose it is."""
    moves = study.failures.moves_from_now()
    if crew is not None:
        study.evidence.assign(name, crew, network, reason)
    if crew is None or counts is not None:
        study.evidence.use(name, counts is not False, network, reason)
    _show_effect(study, name, network, moves=moves())


@commands.command(example='plant.hra "eda-stress on stress"')
def remove(study: "hra.Study", name: Name, network: str | None = None, reason: str = "") -> None:
    """Detach evidence, or remove a fitted generator."""
    moves = study.failures.moves_from_now()
    if name in study.evidence.names():
        study.evidence.remove(name, reason)
    else:
        study.evidence.detach(name, network, reason)
    say(f"Removed {name}.")
    if moved := moves():
        show(hra.failures.move_blocks(moved), False, dict)


@commands.command(calls=lambda: hra.evidence.Generators.estimate_transition, example=_ATTACHING)
def transitions(result: "hra.Learning", as_json: Json = False) -> None:
    """Update a node's transition table from how a recording changes between slices."""
    show(hra.learning.learned_blocks(result), as_json, result.to_dict)


@commands.command(
    calls=lambda: hra.Watch,
    without=["count"],
    example="plant.hra eda-stress live.csv --node stress --slice-seconds 60",
)
def watch(
    call: Callable[..., "hra.Watch"],
    network: ModelPath,
    maker: str,
    target: str | None,
    evidence: list[str] | None,
    scenario: str | None,
    which: Annotated[str | None, Ask(help="If the study has several.", flag="--network")] = None,
    replay: Annotated[bool, Ask(help="Go through a finished recording.")] = False,
    speed: Annotated[float | None, Ask(help="Of a replay, as times real time.")] = None,
    idle: Annotated[float | None, Ask(help="Stop after so many seconds without growth.")] = None,
    as_json: Annotated[bool, Ask(help="Print JSON, a line for each slice.", flag="--json")] = False,
) -> None:
    """Follow a growing file, or replay one: the filtered probability, a forecast and an alert."""
    from tui.text import printable

    is_replay, line = replay or speed is not None, "{:>5}  {:<18}  {:>11}  {:<18}  {}".format
    if is_replay:
        unused("in a replay", idle=idle)
    if hra.is_study(network):
        with hra.open_study(network) as study:
            watch = call(**study.evidence.watched(maker, which, target, evidence, scenario))
    else:
        watch = call(network=read_model(network, which).assuming("saved"))
    stopping = "" if is_replay else " Ctrl+C stops."
    note(f"P({watch.target}), filtered; an alert at {watch.threshold:g}.{stopping}", watch.under)
    with suppress(KeyboardInterrupt):
        for tick in watch.replay(speed) if is_replay else watch.follow(idle):
            if not tick.slice and not as_json:
                say(line("Slice", "Verdict", "Probability", "Forecast", "").rstrip())
            cells = hra.evidence.tick_cells(tick)
            text = json.dumps(tick.to_dict()) if as_json else printable(line(*cells))
            WORKING.clear()
            print(text.rstrip(), flush=True)
    note(*watch.notes)
