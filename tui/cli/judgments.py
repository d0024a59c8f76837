"""`hra ahp` and `hra judgments`."""

from pathlib import Path
from typing import Annotated

import hra.blocks
import hra.judgments
import hra.weights
from hra.base import Ask
from tui.cli.commands import Group, command
from tui.cli.options import Json
from tui.cli.output import say, show

commands = Group("judgments", "Weigh a node's parents by pairwise comparisons.")


@command(calls=lambda: hra.ahp, example="expert-a.csv expert-b.csv")
def ahp(result: "hra.Weights", as_json: Json = False) -> None:
    """Weights and consistency from tables of pairwise comparisons."""
    show(hra.weights.weight_blocks(result), as_json, result.to_dict)


@commands.command(
    calls=lambda: hra.judgments.Judgments.import_files,
    example="plant.hra expert-a.csv expert-b.csv --node sa",
)
def import_(
    result: "list[hra.judgments.JudgmentsImported]", node: str | None, as_json: Json = False
) -> None:
    """Import questionnaires or comparisons, and make the tables use their weights.

    A --reason also accepts a consistency ratio above 0.10.
    """
    data = {made.name: made.weights and made.weights.to_dict() for made in result}
    show(
        hra.judgments.imported_blocks(result),
        as_json,
        lambda: data[result[0].name] if node else data,
    )


@commands.command(
    calls=lambda: hra.judgments.Judgments.start,
    example="plant.hra cooling --items time,stress,training",
)
def new(result: "hra.Judgment") -> None:
    """Start a judgment that belongs to no node, such as the weights of a SLIM worksheet."""
    say(f"{result.name} has {len(result.pairs)} pair(s) to compare. Import or set the answers.")


@commands.command(
    calls=lambda: hra.judgments.Judgments.write_questionnaire, example="plant.hra -o questions.xlsx"
)
def questionnaire(result: int, path: Path) -> None:
    """Write the comparisons as a workbook for an expert to fill in."""
    say(f"Wrote {path}, with {result} question(s).")


@commands.command(example='plant.hra sa --expert "expert A"')
def next_(
    study: "hra.Study",
    name: "hra.judgments.JudgmentName",
    expert: Annotated[str | None, Ask(help="Who judges.", empty="the author")] = None,
    network: str | None = None,
    author: str | None = None,
    as_json: Json = False,
) -> None:
    """Name the unanswered pair that would tell most."""
    pair = study.judgments.get(name, network).next_pair(expert or study.author)
    text = f"Compare {pair[0]} with {pair[1]}." if pair else "Every pair is answered."
    show([hra.blocks.Paragraph(text)], as_json, lambda: {"pair": pair})


@commands.command(
    calls=lambda: hra.judgments.Judgments.arrange,
    example='plant.hra sa --groups "crew: training, teamwork; state: stress, attention"',
)
def arrange(result: "hra.Judgment", as_json: Json = False) -> None:
    """Gather a judgment's items into groups, or choose how its experts are combined."""
    count = hra.blocks.Paragraph(f"{result.name} has {len(result.pairs)} pair(s) to compare.")
    show([count, *hra.weights.judgment_blocks(result)], as_json, result.to_dict)


@commands.command(
    calls=lambda: hra.judgments.Judgments.weigh_expert,
    example='plant.hra "expert A" 2 --reason "has run this scenario"',
)
def weigh(expert: str, weight: str) -> None:
    """Say how much an expert's answers count, in every judgment."""
    say(f"{expert} has the weight {weight}.")


@commands.command(
    calls=lambda: hra.judgments.Judgments.compare,
    example='plant.hra sa training stress 3 --expert "expert A"',
)
def set_(
    study: "hra.Study", result: "hra.Judgment", network: str | None, as_json: Json = False
) -> None:
    """Record one comparison."""
    blocks = list(hra.weights.judgment_blocks(result))
    if study.judgments.uses(result.name) and not (left := study.elicitation.open(network)).runs:
        blocks += hra.judgments.question_blocks(left, 1)
    show(blocks, as_json, result.to_dict)


@commands.command(example="plant.hra")
def list_(study: "hra.Study", network: str | None = None, as_json: Json = False) -> None:
    """Show every judgment with its weights."""
    made = {name: study.judgments.get(name, network) for name in study.judgments.names()}
    blocks: list[hra.blocks.Block] = []
    for name, judgment in made.items():
        blocks += [hra.blocks.Heading(name), *hra.weights.judgment_blocks(judgment)]
    blocks += hra.weights.expert_blocks(study.judgments.weighted_experts())
    show(blocks, as_json, lambda: {name: judgment.to_dict() for name, judgment in made.items()})


@commands.command(
    calls=lambda: hra.judgments.Judgments.accept,
    example='plant.hra sa --reason "the panel stands by its answers"',
)
def accept(name: str) -> None:
    """Allow weights whose consistency ratio is above 0.10."""
    say(f"The judgment {name} is accepted until an answer changes.")


@commands.command(calls=lambda: hra.judgments.Judgments.remove, example='plant.hra sa "expert A"')
def remove(name: str, expert: str) -> None:
    """Remove one expert's answers."""
    say(f"Removed the answers of {expert} from {name}.")
