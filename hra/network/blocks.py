"""A network's nodes, and how its tables are made."""

from collections.abc import Iterable, Iterator

from hra.analyses.protocol import finding_texts
from hra.base.names import fold, listing
from hra.blocks.document import Block, Note, Paragraph, Table
from hra.blocks.wording import counted, probability
from hra.model.amendments import given_text
from hra.model.editing import arcs_into
from hra.model.recipes import RECIPE_TYPES, WEIGHTED_TYPES
from hra.model.spec import NodeSpec, Recipe, TableSpec
from hra.network.network import Network

_LEARNING = (
    "Where data updates a table, "
    "each elicited row is a Dirichlet prior worth the stated number of cases, "
    "and the table is the posterior mean. Cases with missing values are shared out by EM, "
    "as if missing at random. Those shares stay as they were when the data was read."
)
_FROM_REPORTS = (
    "Reports are a sample of failures only. So a table that is learnt from them maximises the "
    "probability of their ratings given the failure, with the failure's own table held fixed and "
    "the recipe as a Dirichlet prior. States and rows that the ratings cannot tell apart keep the "
    "recipe's odds. It is learnt again whenever a rating or a table changes. Within a band, "
    "a sweep or a tornado it is not learnt again for each other value of the inputs."
)
_FITTING = (
    "Where a node has a stated marginal, each state's column of its table is multiplied by one "
    "factor and the rows are normalised, so that every odds ratio stays. Overridden rows do not "
    "move. It is fitted again wherever an input above it varies."
)


def method_blocks(networks: Iterable[Network]) -> Iterator[Block]:
    recipes = [table.recipe for network in networks for table in network.spec.tables()]
    used = {recipe.method for recipe in recipes}
    texts = (type_.explanation for key, type_ in RECIPE_TYPES.items() if key in used)
    yield from map(Paragraph, filter(None, dict.fromkeys(texts)))
    if any(recipe.learned for recipe in recipes):
        yield Paragraph(_LEARNING)
    if any(recipe.learnt for recipe in recipes):
        yield Paragraph(_FROM_REPORTS)
    if any(recipe.marginal for recipe in recipes):
        yield Paragraph(_FITTING)


def recipe_text(table: TableSpec) -> str:
    if table.recipe.method:
        return RECIPE_TYPES[table.recipe.method].summary(table)
    return "open: no saved policy" if table.kind == "decision" else "none yet"


def basis_text(recipe: Recipe) -> str:
    parts = [f"weights from the judgment {recipe.judgment}"] if recipe.judgment else []
    if recipe.is_illustrative:
        which = f"{WEIGHTED_TYPES[recipe.method].numbers} " if recipe.judgment else ""
        parts.append(f"{which}illustrative")
    if recipe.source or not (parts or recipe.learnt):
        parts.append(recipe.source or "no source given")
    if learned := recipe.learned:
        sources = listing(
            f"{counts.source} (SHA-256 {counts.sha256[:16]}…)" if counts.sha256 else counts.source
            for counts in learned.counts
        )
        parts.append(f"each row worth {learned.sample_size:g} cases, and updated from {sources}")
    if recipe.learnt:
        parts.append(f"learnt from {recipe.learnt.source}")
    if recipe.overrides:
        parts.append(counted(len(recipe.overrides), "override"))
    if (marginal := recipe.marginal) and marginal.shares:
        parts.append(f"fitted to {marginal}, from {marginal.source or 'no source given'}")
    return "; ".join(parts)


def override_table(tables: Iterable[TableSpec]) -> Table:
    rows = []
    for table in tables:
        for override in table.recipe.overrides:
            cells = zip(table.states, override.row, strict=True)
            set_to = ", ".join(f"{state} {probability(value)}" for state, value in cells)
            rows.append((table.name, given_text(override.given), set_to, override.reason))
    return Table("Overridden rows", ("Table", "Given", "Set to", "Reason"), rows, labels=4)


def weights_text(network: Network, table: TableSpec) -> str:
    recipe = table.recipe.weighted
    if table.recipe.weights:
        return ", ".join(f"{p}\u00a0{w:g}" for p, w in table.recipe.weights.items())
    if recipe is None or table.name in network.needs_input:
        return ""
    return ", ".join(
        f"{parent}\u00a0{weight:.3f}" + (" (reversed)" if parent in recipe.reverse else "")
        for parent, weight in network.weights(table.node, table.is_transition).items()
    )


def kind_text(node: NodeSpec) -> str:
    return node.timing if node.kind == "chance" else f"{node.timing} {node.kind}"


def network_blocks(network: Network) -> Iterator[Block]:
    if network.spec.description:
        yield Paragraph(network.spec.description)
    yield from map(Note, network.needs_input.values())
    caption, nodes = f"Nodes of {network.name}", network.nodes.items()
    if network.is_dynamic:
        caption += f"; dynamic ones repeat over {network.slices:,} slices"
        if minutes := network.spec.slice_minutes:
            caption += f" of {minutes:g} minutes"
    rows = [(name, kind_text(n), ", ".join(n.states), ", ".join(arcs_into(n))) for name, n in nodes]
    yield Table(caption, ("Node", "Kind", "States", "Parents"), rows, labels=4)
    if notes := [
        (name, node.label, node.comment)
        for name, node in nodes
        if node.comment or (node.label and fold(node.label) != fold(name))
    ]:
        yield Table("Labels and comments", ("Node", "Label", "Comment"), notes, labels=3)
    yield from scenario_blocks(network)
    rows = []
    for table in network.spec.tables():
        basis = basis_text(table.recipe) if table.recipe.method else ""
        rows.append((table.name, recipe_text(table), weights_text(network, table), basis))
    yield Table("How each table is made", ("Table", "Recipe", "Weights", "Basis"), rows, labels=4)
    if (overrides := override_table(network.spec.tables())).rows:
        yield overrides


def scenario_blocks(network: Network) -> Iterator[Block]:
    rows = []
    for name, case in network.spec.cases.items():
        lines = [
            ": ".join(filter(None, [text, case.reasons.get(node)]))
            for node, text in zip(case.evidence, finding_texts(case.evidence), strict=True)
        ]
        lines += [f"the recording {recording}" for recording in case.recordings]
        rows.append((name, case.description, "\n".join(lines)))
    if rows:
        yield Table("Saved cases", ("Case", "Description", "Findings"), rows, labels=3)
