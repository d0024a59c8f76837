"""`hra evidence`: training generators, and turning data into evidence."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hra
from hra.base import check_output
from tui.cli.commands import Group
from tui.cli.options import (
    Author,
    Encoding,
    Findings,
    Given,
    Json,
    LayoutOptions,
    ModelPath,
    NetworkName,
    Reason,
    Seed,
    StudyPath,
    Top,
    read_model,
    unused,
)
from tui.cli.output import note, progress, say, show
from tui.cli.recording import (
    Data,
    Name,
    Recording,
    Settings,
    Sheets,
    Synthetic,
    Time,
    Where,
    named,
)

commands = Group("evidence", "Turn signals, logs and questionnaires into evidence.")


@commands.command(example="")
def list_(as_json: Json = False) -> None:
    """List the generators, with their settings."""
    from hra.blocks import Table

    found: list[dict[str, Any]] = hra.list_generators()
    rows = [
        (
            each["name"],
            f"{each['description']}\n" + " ".join(f"{k}={v}" for k, v in each["settings"].items()),
        )
        for each in found
    ]
    show(
        [Table("Generators", ("Name", "What it does, and its settings"), rows, 2)],
        as_json,
        lambda: found,
    )


@commands.command(
    example="physical-fatigue wearables.csv --target state --person subject -o fatigue.json"
)
def train(
    generator: Annotated[str, Argument(help="See: hra evidence list")],
    data: Data,
    target: Annotated[str, Option(metavar="COL", help="The labels.")],
    person: Annotated[
        str, Option(metavar="COL", help="Whose each row is. Or: file, folder, line.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FITTED", help="A file, or a study to keep it in.")
    ],
    rows: LayoutOptions,
    ignore: Annotated[
        str, Option(metavar="A,B", help="Columns to leave out.", show_default=False)
    ] = "",
    settings: Settings = None,
    seed: Seed = 1,
    where: Where = None,
    sheet: Sheets = None,
    time: Time = None,
    encoding: Encoding = None,
    synthetic: Synthetic = False,
    name: Annotated[str | None, Option(help="Its name in the study.")] = None,
    top: Top = 30,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Train a generator, validate it on people held out, and show its model card."""
    from hra.base import split_names
    from hra.evidence import card_blocks

    if hra.is_study(output):
        hra.open_study(output).close()
    elif not output.parent.is_dir():
        raise hra.HraError(f"{output} cannot be written: its folder is not there.")
    else:
        unused("unless -o names a study", name=name, reason=reason)
        check_output(output)
    reading = hra.Reading(sheet, encoding, time, named(where), rows.layout)
    with progress("Training") as step:
        asked = (split_names(ignore), named(settings), seed, reading, synthetic, step)
        fitted = hra.train(generator, data, target, person, *asked)
    if hra.is_study(output):
        with hra.open_study(output, author) as study:
            done = f"The study has it as {study.evidence.add(fitted, name, reason)}."
    else:
        done = f"Wrote {fitted.write(output, data)}."
    show(card_blocks(fitted, most=top), as_json, fitted.to_dict)
    note(done)


@commands.command(example="fatigue.json -o card.pdf")
def card(
    path: Annotated[Path, Argument(metavar="FITTED|STUDY")],
    name: Annotated[str, Argument(help="Of a fitted generator in the study.")] = "",
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Also write it, with its plots: .pdf, .docx or .html."),
    ] = None,
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """Show a fitted generator's model card."""
    from hra.evidence import card_blocks
    from hra.report import write_card

    if hra.is_study(path):
        with hra.open_study(path) as study:
            names = study.evidence.names()
            if not name and len(names) != 1:
                listed = "; ".join(names) or "none"
                raise hra.HraError(f"Name a fitted generator. The study has: {listed}.")
            fitted = study.evidence.fitted(name or names[0])
    else:
        unused("on a file", NAME=name)
        fitted = hra.read_fitted(path)
    show(card_blocks(fitted, most=top), as_json, fitted.to_dict)
    note(*([f"Wrote {write_card(fitted, output)}."] if output else []))


@commands.command(example="eda-stress EDA.csv --node stress --slice-seconds 300 -o evidence.csv")
def apply(
    recording: Recording,
    output: Annotated[Path, Option("--output", "-o", metavar="F.csv", help="The evidence file.")],
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """Write an evidence file. Without slices, all the data makes one finding on a static node."""
    from hra.evidence import generated_blocks

    given = recording.arguments()
    maker, data, node, mapping = map(given.pop, ("maker", "data", "node", "mapping"))
    found = hra.generate(maker, data, **given)
    found.write(output, node, mapping, [each for each in (data, Path(maker)) if each.exists()])
    show(generated_blocks(found, most=top), as_json, found.to_dict)
    note(f"Wrote {output}.")


def _show_effect(
    study: "hra.Study", name: str, network: str | None, top: int, as_json: bool
) -> None:
    from hra.evidence import effect_blocks, generated_blocks

    effect = study.evidence.effect(name, network)
    own = generated_blocks(effect.attached.stated.generated, most=top)
    show([*effect_blocks(effect, top), *own], as_json, effect.to_dict)


@commands.command(example="plant.hra eda-stress EDA.csv --node stress --slice-seconds 300")
def attach(
    path: StudyPath,
    recording: Recording,
    add_node: Annotated[
        bool, Option("--add-node", help="Make the node, with a state for each class.")
    ] = False,
    cross_check: Annotated[
        bool, Option("--cross-check", help="Only show it beside the network.")
    ] = False,
    synthetic: Synthetic = False,
    name: Annotated[str | None, Option(help="What the study calls this evidence.")] = None,
    network: NetworkName = None,
    top: Top = 30,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Make data evidence in a study, and show the result with and without it."""
    from hra.base import NeedsInputError
    from hra.blocks import Note

    with hra.open_study(path, author) as study:
        name = study.evidence.attach(
            **recording.arguments(),
            network=network,
            name=name,
            add_node=add_node,
            cross_check=cross_check,
            synthetic=synthetic,
            reason=reason,
        )
        try:
            _show_effect(study, name, network, top, as_json)
        except NeedsInputError as error:
            show([Note(f"Its effect is not known yet. {error}")], as_json, lambda: {"name": name})
    note(f"Attached as {name}.")
    if add_node:
        note(f"{recording.node} has no arcs yet, and so moves nothing else.")


@commands.command(example="plant.hra")
def show_(
    path: StudyPath,
    name: Name = "",
    network: NetworkName = None,
    top: Top = 30,
    as_json: Json = False,
) -> None:
    """List a study's generators and attached evidence, or show the effect of one."""
    from hra.blocks import Table

    with hra.open_study(path) as study:
        if name:
            _show_effect(study, name, network, top, as_json)
            return
        rows = [
            (each, "fitted generator", study.evidence.fitted(each).generator)
            for each in study.evidence.names()
        ]
        for each in study.evidence.attached(network) if study.networks.names() else ():
            rows.append(
                (each.name, "cross-check" if each.cross_check else "evidence", each.stated.node)
            )
    header = ("name", "kind", "of")
    table = Table("Generators and evidence", [each.capitalize() for each in header], rows, 3)
    show([table], as_json, lambda: [dict(zip(header, row, strict=True)) for row in rows])


@commands.command(example='plant.hra "eda-stress on stress" --cross-check')
def use(
    path: StudyPath,
    name: Name,
    as_evidence: Annotated[bool, Option("--evidence/--cross-check", help="How it counts.")] = True,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Let attached data count as evidence, or only as a cross-check."""
    with hra.open_study(path, author) as study:
        study.evidence.use(name, as_evidence, network, reason)
        _show_effect(study, name, network, 30, False)


@commands.command(example='plant.hra "eda-stress on stress"')
def remove(
    path: StudyPath,
    name: Name,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
) -> None:
    """Detach evidence, or remove a fitted generator."""
    with hra.open_study(path, author) as study:
        if name in study.evidence.names():
            study.evidence.remove(name, reason)
        else:
            study.evidence.detach(name, network, reason)
    say(f"Removed {name}.")


@commands.command(example="plant.hra eda-stress EDA.csv --node stress --slice-seconds 300")
def transitions(
    path: StudyPath,
    recording: Recording,
    given: Given = "",
    sample_size: Annotated[
        float | None, Option(help="How many slices an elicited row is worth.", show_default="10")
    ] = None,
    synthetic: Synthetic = False,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Update a node's transition table from how a recording changes between slices."""
    from hra.base import split_pairs
    from hra.learning import learned_blocks

    with hra.open_study(path, author) as study:
        found = study.evidence.estimate_transition(
            **recording.arguments(),
            network=network,
            given=split_pairs(given, "training=good"),
            sample_size=sample_size,
            synthetic=synthetic,
            reason=reason,
        )
    show(learned_blocks(found), as_json, found.to_dict)


@commands.command(
    without=("count",), example="plant.hra eda-stress live.csv --node stress --slice-seconds 60"
)
def watch(
    model: ModelPath,
    recording: Recording,
    target: Annotated[
        str | None,
        Option(metavar="NODE=STATE", help="What to follow.", show_default="the model's target"),
    ] = None,
    threshold: Annotated[float, Option(help="Alert at this probability.")] = 0.3,
    ahead: Annotated[int, Option(help="How many slices to forecast.")] = 3,
    replay: Annotated[bool, Option("--replay", help="Go through a finished recording.")] = False,
    speed: Annotated[
        float | None, Option(help="Of a replay, as times real time.", show_default="at once")
    ] = None,
    idle: Annotated[
        float | None, Option(help="Stop once the file has not grown for so many seconds.")
    ] = None,
    findings: Findings = None,
    network: NetworkName = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each slice.")] = False,
) -> None:
    """Follow a growing file, or replay one: the filtered probability, a forecast and an alert."""
    from hra.evidence import tick_cells
    from tui.text import printable

    is_replay, line = replay or speed is not None, "{:>5}  {:<18}  {:>11}  {:<18}  {}".format
    if is_replay:
        unused("in a replay", idle=idle)
    options = recording.arguments()
    options |= {"target": target, "threshold": threshold, "ahead": ahead, "evidence": findings}
    if hra.is_study(model):
        with hra.open_study(model) as study:
            own = study.evidence.watch(network=network, **options)
    else:
        own = hra.Watch(read_model(model, network).assuming("saved"), **options)
    note(
        f"P({own.target}), filtered; an alert at {threshold:g}."
        + " Ctrl+C stops." * (not is_replay)
    )
    with suppress(KeyboardInterrupt):
        for tick in own.replay(speed) if is_replay else own.follow(idle):
            if not tick.slice and not as_json:
                say(line("Slice", "Verdict", "Probability", "Forecast", "").rstrip())
            text = json.dumps(tick.to_dict()) if as_json else printable(line(*tick_cells(tick)))
            print(text.rstrip(), flush=True)
    note(*own.notes)
