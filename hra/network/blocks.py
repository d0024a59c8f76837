"""A network's nodes, and how its tables are made."""

from collections.abc import Iterable, Iterator

from hra.base.names import fold, listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, probability
from hra.model.amendments import given_text
from hra.model.editing import arcs_into
from hra.model.spec import NodeSpec, Recipe, TableSpec
from hra.network.network import Network

_METHODS = {
    "table": "stated table",
    "weighted_sum": "weighted sum of compatible cases",
    "noisy_or": "noisy-OR",
    "noisy_max": "noisy-MAX",
    "deterministic": "deterministic",
    "policy": "saved policy",
    "utilities": "stated utilities",
    "weights": "weighted sum",
}
_NUMBERS = {"r_index": "R", "anchored": "anchors", "ranked": "variance", "weighted_sum": "rows"}
_NOISY = (
    "In a noisy-OR or noisy-MAX node each parent and the leak act independently, and the node "
    "takes the strongest of their effects. Its last state means absent."
)
_EXPLANATIONS = {
    "r_index": "An R-index table gives state j a probability proportional to exp(−R·Z). States are "
    "numbered from the worst, and Z is |Σ w (j − s)| in the relative form and Σ w |j − s| in the "
    "absolute one, over parents with weight w in state s, rescaled to the child's range.",
    "anchored": "In an anchored table the logarithm of the first state's probability is linear in "
    "the parents' weighted badness: from best to worst, through the nominal anchor if there is "
    "one.",
    "ranked": "In a ranked node the states are equal parts of 0 to 1, and each parent stands at "
    "the middle of its part. The node is a normal, cut to 0 to 1, about their weighted mean, "
    "minimum or maximum. In the last two the heaviest parent counts in full, and the others in "
    "proportion.",
    "weighted_sum": "In a weighted sum a row is stated for each state of each parent, with the "
    "other parents as they then most likely are. A row of the table is the weighted mean of those.",
    "noisy_or": _NOISY,
    "noisy_max": _NOISY,
    "learned": "Where data updates a table, each elicited row is a Dirichlet prior worth the "
    "stated number of cases, and the table is the posterior mean. Cases with missing values are "
    "shared out by EM, as if missing at random. Those shares stay as they were when the data was "
    "read.",
}


def method_blocks(networks: Iterable[Network]) -> Iterator[Block]:
    recipes = [table.recipe for each in networks for table in each.spec.tables()]
    used = {key for each in recipes for key in (each.method, "learned" * bool(each.learned))}
    yield from map(Paragraph, dict.fromkeys(v for k, v in _EXPLANATIONS.items() if k in used))


def recipe_text(table: TableSpec) -> str:
    recipe = table.recipe
    if r_index := recipe.r_index:
        return f"R-index, {r_index.form}, R {r_index.r:.4g}"
    if anchors := recipe.anchored:
        nominal = "" if anchors.nominal is None else f", nominal {anchors.nominal:g}"
        enough = "".join(
            f"; certain if {parent}={state}" for parent, state in anchors.enough.items()
        )
        return f"anchored, best {anchors.best:g}{nominal}, worst {anchors.worst:g}{enough}"
    if ranked := recipe.ranked:
        return f"ranked, weighted {ranked.function}, variance {ranked.variance:g}"
    is_open = table.kind == "decision" and not recipe.method
    return "open: no saved policy" if is_open else _METHODS.get(recipe.method, "none yet")


def basis_text(recipe: Recipe) -> str:
    judgment = recipe.weighted.judgment if recipe.weighted else None
    parts = [f"weights from the judgment {judgment}"] if judgment else []
    if recipe.illustrative:
        parts.append(f"{_NUMBERS[recipe.method]} illustrative" if judgment else "illustrative")
    parts = [*filter(None, [*parts, recipe.source])] or ["no source given"]
    if learned := recipe.learned:
        sources = listing(
            each.source + f" (SHA-256 {each.sha256[:16]}…)" * bool(each.sha256)
            for each in learned.counts
        )
        parts.append(f"each row worth {learned.sample_size:g} cases, and updated from {sources}")
    if recipe.overrides:
        parts.append(counted(len(recipe.overrides), "override"))
    return "; ".join(parts)


def override_table(tables: Iterable[TableSpec]) -> Table:
    rows = [
        (
            table.name,
            given_text(each.given),
            ", ".join(f"{s} {probability(p)}" for s, p in zip(table.states, each.row, strict=True)),
            each.reason,
        )
        for table in tables
        for each in table.recipe.overrides
    ]
    return Table("Overridden rows", ("Table", "Given", "Set to", "Reason"), rows, labels=4)


def weights_text(network: Network, table: TableSpec) -> str:
    recipe = table.recipe.weighted
    if table.recipe.weights:
        return ", ".join(f"{p}\u00a0{w:g}" for p, w in table.recipe.weights.items())
    if recipe is None or table.name in network.needs_input:
        return ""
    weights = network.weights(table.node, table.which == "transition")
    return ", ".join(
        f"{p}\u00a0{w:.3f}{' (reversed)' * (p in recipe.reverse)}" for p, w in weights.items()
    )


def kind_text(node: NodeSpec) -> str:
    return node.timing if node.kind == "chance" else f"{node.timing} {node.kind}"


def network_blocks(network: Network) -> Iterator[Block]:
    if network.spec.description:
        yield Paragraph(network.spec.description)
    yield from map(Note, network.needs_input.values())
    length = f"; dynamic ones repeat over {network.slices:,} slices" if network.is_dynamic else ""
    length += (
        f" of {minutes:g} minutes" if length and (minutes := network.spec.slice_minutes) else ""
    )
    yield Table(
        f"Nodes of {network.name}{length}",
        ("Node", "Kind", "States", "Parents"),
        [
            (name, kind_text(n), ", ".join(n.states), ", ".join(arcs_into(n)))
            for name, n in network.nodes.items()
        ],
        labels=4,
    )
    notes = [
        (n, e.label, e.comment)
        for n, e in network.nodes.items()
        if e.comment or (e.label and fold(e.label) != fold(n))
    ]
    if notes:
        yield Table("Labels and comments", ("Node", "Label", "Comment"), notes, labels=3)
    if cases := network.spec.cases.items():
        rows = [
            (n, c.description, "; ".join(f"{k}={v}" for k, v in c.evidence.items()))
            for n, c in cases
        ]
        yield Table("Saved cases", ("Case", "Description", "Findings"), rows, labels=3)
    yield Table(
        "How each table is made",
        ("Table", "Recipe", "Weights", "Basis"),
        [
            (
                t.name,
                recipe_text(t),
                weights_text(network, t),
                basis_text(t.recipe) if t.recipe.method else "",
            )
            for t in network.spec.tables()
        ],
        labels=4,
    )
    if (overrides := override_table(network.spec.tables())).rows:
        yield overrides
