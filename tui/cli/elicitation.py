"""`hra elicit`: the questions that a network leaves to the analyst."""

import hra.judgments
from tui.cli.commands import Group
from tui.cli.options import Json
from tui.cli.output import show

commands = Group("elicit", "Answer what data cannot give: R, shares, durations and anchors.")


@commands.command(calls=lambda: hra.judgments.Elicitation.open, example="plant.hra")
def open_(result: "hra.judgments.OpenQuestions", as_json: Json = False) -> None:
    """List the open questions in order, each with its command."""
    show(hra.judgments.question_blocks(result), as_json, result.to_dict)


def _answering(name: str, text: str, example: str) -> None:
    @commands.command(
        name,
        text,
        calls=lambda: getattr(hra.judgments.Elicitation, name),
        example=f"plant.hra {example}",
    )
    def answer(result: "hra.judgments.OpenQuestions", as_json: Json = False) -> None:
        show(hra.judgments.question_blocks(result, 1), as_json, result.to_dict)


_answering("r", "Say how closely nodes follow their parents.", '5 --source "expert A"')
_answering("share", "Say how often a node is in its worst state.", 'stress 0.1 --source "drills"')
_answering("duration", "Say how long a node's state lasts.", 'stress 10 --source "drills"')
_answering(
    "anchors",
    "Give a failure node its best, nominal and worst case.",
    'sa --best 0.001 --nominal 0.01 --worst 0.5 --source "expert A"',
)
_answering(
    "marginals",
    "Fit several nodes to the probabilities in a published table.",
    'table-4.csv --source "Table 4 of the paper"',
)
