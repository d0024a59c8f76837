"""`hra ahp` and `hra judgments`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import hra
from tui.cli.commands import Group, command
from tui.cli.options import (
    Author,
    Encoding,
    Json,
    LayoutOptions,
    NetworkName,
    Reason,
    Sheet,
    StudyPath,
)
from tui.cli.output import say, show
from tui.paths import expanded

commands = Group("judgments", "Weigh a node's parents by pairwise comparisons.")

Tables = Annotated[
    list[Path], Argument(metavar="TABLE...", help="One for each expert: square, or a, b, value.")
]
Aggregate = Literal["judgments", "weights"]
Name = Annotated[str, Argument(metavar="JUDGMENT", help="A node, or NODE:transition.")]


@command(example="expert-a.csv expert-b.csv")
def ahp(
    tables: Tables,
    rows: LayoutOptions,
    method: Annotated[
        Literal["eigenvector", "geometric"], Option(help="geometric takes row means.")
    ] = "eigenvector",
    aggregate: Annotated[
        Aggregate, Option(help="What to take the experts' mean of.")
    ] = "judgments",
    expert_weights: Annotated[
        str | None, Option(metavar="2,1,1", help="One for each table.", show_default="equal")
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    as_json: Json = False,
) -> None:
    """Weights and consistency from tables of pairwise comparisons."""
    from hra.weights import weight_blocks

    weights = hra.ahp(
        *expanded(tables),
        method=method,
        encoding=encoding,
        sheet=sheet,
        aggregate=aggregate,
        expert_weights=expert_weights.split(",") if expert_weights else None,
        layout=rows.layout,
    )
    show(weight_blocks(weights), as_json, weights.to_dict)


@commands.command(example="plant.hra expert-a.csv expert-b.csv --node sa")
def import_(
    path: StudyPath,
    tables: Annotated[
        list[Path], Argument(metavar="TABLE...", help="A questionnaire or table for each expert.")
    ],
    rows: LayoutOptions,
    node: Annotated[
        str | None, Option(help="Whose parents a table compares. A questionnaire says so itself.")
    ] = None,
    corrects: Annotated[
        bool, Option("--corrects", help="A file from another folder replaces one of its name.")
    ] = False,
    network: NetworkName = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    author: Author = None,
    reason: Annotated[
        str, Option(help="Why. It also accepts a consistency ratio above 0.10.", show_default=False)
    ] = "",
    as_json: Json = False,
) -> None:
    """Import questionnaires or comparisons, and make the tables use their weights."""
    from hra.judgments import imported_blocks

    with hra.open_study(path, author) as study:
        results = study.judgments.import_files(
            *expanded(tables),
            node=node,
            network=network,
            encoding=encoding,
            sheet=sheet,
            reason=reason,
            layout=rows.layout,
            corrects=corrects,
        )
    found = {each.name: each.weights and each.weights.to_dict() for each in results}
    show(imported_blocks(results), as_json, lambda: found[results[0].name] if node else found)


@commands.command(example="plant.hra -o questions.xlsx")
def questionnaire(
    path: StudyPath,
    output: Annotated[Path, Option("--output", "-o", help="An .xlsx file.")],
    names: Annotated[
        list[str] | None, Argument(metavar="[JUDGMENT]...", help="By default all that need one.")
    ] = None,
    expert: Annotated[
        str | None, Option(help="Fill in their name, and their answers so far.")
    ] = None,
    network: NetworkName = None,
) -> None:
    """Write the comparisons as a workbook for an expert to fill in."""
    with hra.open_study(path) as study:
        count = study.judgments.write_questionnaire(output, expert, names, network)
    say(f"Wrote {output}, with {count} question(s).")


@commands.command(example='plant.hra sa --expert "expert A"')
def next_(
    path: StudyPath,
    name: Name,
    expert: Annotated[str | None, Option(help="Who judges.", show_default="the author")] = None,
    network: NetworkName = None,
    author: Author = None,
    as_json: Json = False,
) -> None:
    """Name the unanswered pair that would tell most."""
    from hra.blocks import Paragraph

    with hra.open_study(path, author) as study:
        pair = study.judgments.get(name, network).next_pair(expert or study.author)
    text = f"Compare {pair[0]} with {pair[1]}." if pair else "Every pair is answered."
    show([Paragraph(text)], as_json, lambda: {"pair": pair})


@commands.command(
    example='plant.hra sa --groups "crew: training, teamwork; state: stress, attention"'
)
def arrange(
    path: StudyPath,
    name: Name,
    groups: Annotated[
        str | None, Option(help='As "crew: training, teamwork; task: stress, time", or none.')
    ] = None,
    aggregate: Annotated[
        Aggregate | None, Option(help="What to take the experts' mean of.")
    ] = None,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Gather a judgment's items into groups, or choose how its experts are combined."""
    from hra.blocks import Paragraph
    from hra.weights import judgment_blocks, read_groups

    stated = None if groups is None else read_groups(groups)
    with hra.open_study(path, author) as study:
        judgment = study.judgments.arrange(name, stated, aggregate, network, reason)
    count = Paragraph(f"{name} has {len(judgment.pairs)} pair(s) to compare.")
    show([count, *judgment_blocks(judgment)], as_json, judgment.to_dict)


@commands.command(example='plant.hra "expert A" 2 --reason "has run this scenario"')
def weigh(
    path: StudyPath,
    expert: str,
    weight: Annotated[str, Argument(help="Beside a usual expert's 1.")],
    author: Author = None,
    reason: Annotated[str, Option(help="Why. It stands in the report.", show_default=False)] = "",
) -> None:
    """Say how much an expert's answers count, in every judgment."""
    with hra.open_study(path, author) as study:
        study.judgments.weigh_expert(expert, weight, reason)
    say(f"{expert} has the weight {weight}.")


@commands.command(example='plant.hra sa training stress 3 --expert "expert A"')
def set_(
    path: StudyPath,
    name: Name,
    a: str,
    b: str,
    value: Annotated[
        str, Argument(help="How many times A matters more than B: 1/9 to 9, or none.")
    ],
    expert: Annotated[str | None, Option(help="Who judges.", show_default="the author")] = None,
    network: NetworkName = None,
    author: Author = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Record one comparison."""
    from hra.weights import judgment_blocks

    with hra.open_study(path, author) as study:
        judgment = study.judgments.compare(
            name, a, b, None if value == "none" else value, expert, network, reason
        )
    show(judgment_blocks(judgment), as_json, judgment.to_dict)


@commands.command(example="plant.hra")
def list_(path: StudyPath, network: NetworkName = None, as_json: Json = False) -> None:
    """Show every judgment with its weights."""
    from hra.blocks import Block, Heading
    from hra.weights import expert_blocks, judgment_blocks

    with hra.open_study(path) as study:
        experts = study.judgments.weighted_experts()
        made = [study.judgments.get(name, network) for name in study.judgments.names()]
    blocks: list[Block] = [b for each in made for b in (Heading(each.name), *judgment_blocks(each))]
    show(
        [*blocks, *expert_blocks(experts)],
        as_json,
        lambda: {each.name: each.to_dict() for each in made},
    )


@commands.command(example='plant.hra sa --reason "the panel stands by its answers"')
def accept(
    path: StudyPath,
    name: Name,
    reason: Annotated[str, Option(help="Why the weights are used all the same.")],
    author: Author = None,
) -> None:
    """Allow weights whose consistency ratio is above 0.10."""
    with hra.open_study(path, author) as study:
        study.judgments.accept(name, reason)
    say(f"The judgment {name} is accepted until an answer changes.")


@commands.command(example='plant.hra sa "expert A"')
def remove(
    path: StudyPath, name: Name, expert: str, author: Author = None, reason: Reason = ""
) -> None:
    """Remove one expert's answers."""
    with hra.open_study(path, author) as study:
        study.judgments.remove(name, expert, reason)
    say(f"Removed the answers of {expert} from {name}.")
