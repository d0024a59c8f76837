"""How the parameters of an edit are asked for, by its command and its form."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from hra.base.parameters import Ask
from hra.base.typed_lists import split_pairs
from networks.model import NodeKind, Timing

NodeName = Annotated[str, Ask("Node", "The name of a node.", metavar="NODE")]
NewName = Annotated[str, Ask("Name", "As findings will name it, such as fatigue.")]
OtherName = Annotated[str, Ask("Name", "Its weights, judgments, cases and evidence follow.")]
States = Annotated[
    Sequence[str],
    Ask("States", "From worst to best, or a decision's options. A utility has none.", commas=True),
]
Renamed = Annotated[
    Mapping[str, str] | None,
    Ask(
        "Old=new state",
        "As low=poor. Needed only if you rename and reorder, add or remove states at once.",
        typed=str,
        read=lambda text: split_pairs(text, "low=poor"),
    ),
]
NodeTiming = Annotated[
    Timing, Ask("Timing", "A dynamic node repeats in every slice; a terminal one follows the last.")
]
KindOfNode = Annotated[NodeKind, Ask("Kind", "A sum weighs other utilities.")]
Parents = Annotated[
    Sequence[str], Ask("Parents", "fatigue@-1 is fatigue in the slice before.", commas=True)
]
Parent = Annotated[str, Ask("Parent", "A node, or NODE@-1 for it in the slice before.")]
Child = Annotated[str, Ask("Child", "The node that the arc runs into.")]
LABEL = Ask("Label", "What questions and diagrams call it.")
Comment = Annotated[str | None, Ask("Comment", "A note on it.", lines=True)]
Slices = Annotated[int, Ask("Slices", "How often the dynamic nodes repeat.")]
Minutes = Annotated[
    float | str | None,
    Ask("Minutes each", "The length of one. A failure event needs it.", empty="as before"),
]
