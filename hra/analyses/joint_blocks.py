from collections.abc import Iterator

from hra.analyses.joint_results import Explanation, Joint
from hra.analyses.results import Result
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import given, probability

MOST_ROWS = 100


def assumed(result: Result) -> list[Paragraph]:
    return [Paragraph(f"This assumes {result.policy}.")] if result.policy else []


def joint_blocks(joint: Joint, most: int = MOST_ROWS) -> Iterator[Block]:
    yield from assumed(joint)
    caption = f"Joint posterior, given {given(joint.findings)}"
    if joint.values.size > most:
        caption += f": the likeliest {most} of {joint.values.size:,} combinations"
    rows = joint.rows() if joint.values.size <= most else joint.likeliest(most)
    cells = [(*states, probability(p)) for states, p in rows]
    yield Table(caption, (*joint.nodes, "Probability"), cells, labels=len(joint.nodes))


def explanation_blocks(explanation: Explanation) -> Iterator[Block]:
    yield from assumed(explanation)
    chance = explanation.probability
    size = probability(chance) if chance else f"exp({explanation.log_probability:.6g})"
    yield Paragraph(
        f"Given {given(explanation.findings)}, these states together are the likeliest, with a "
        f"probability of {size}. A node's likeliest state alone may differ."
    )
    stated = {each.node for each in explanation.findings if each.state}
    rows = [(node, state, "given" * (node in stated)) for node, state in explanation.states.items()]
    yield Table("The most probable explanation", ("Node", "State", ""), rows, labels=3)
