"""What a network's answer rests on: its nodes, their tables, and the experts' comparisons."""

from collections.abc import Iterator

from hra.methods.derivation import Basis, Derivation
from hra.methods.inference import NetworkResult
from hra.model.amendments import given_text
from hra.model.spec import TableSpec
from hra.network.blocks import basis_text, recipe_text
from hra.network.network import Network
from hra.weights.judgment import Judgment
from hra.weights.scale import ratio_text

_MOST_NODES = 300


def network_grounds(network: Network, answer: NetworkResult) -> Iterator[Derivation]:
    """Each node is followed once, where it is nearest to the event."""
    shown: set[str] = set()

    def followed(name: str) -> Derivation:
        node = network.nodes[name]
        shown.add(name)
        parents = [p for p in dict.fromkeys([*node.parents, *node.previous]) if p not in shown]
        shown.update(parents)
        tables = [_table(network, table) for table in network.spec.tables(name)]
        above = [followed(parent) for parent in parents if len(shown) < _MOST_NODES]
        state = f"set to {answer.factors[name]}" if answer.factors.get(name) else "no finding"
        basis = Basis(rated=(name,))
        return Derivation(f"Node {name}", basis=basis, parts=[*tables, *above], shown=state)

    yield followed(answer.use.node)
    yield from (followed(name) for name in answer.factors if name not in shown)


def _table(network: Network, table: TableSpec) -> Derivation:
    recipe = table.recipe
    parts = [Derivation("Basis", shown=basis_text(recipe))]
    for override in recipe.overrides:
        parts.append(Derivation(f"Overridden for {given_text(override.given)}: {override.reason}"))
    judgment = network.judgment_of(table) if recipe.judgment else None
    weights = network.weights(table.node, table.is_transition) if recipe.weighted else {}
    for parent, weight in weights.items():
        answers = list(_comparisons(judgment, parent)) if judgment else []
        parts.append(
            Derivation(f"Weight of {parent}", weight, parts=answers, shown=f"{weight:.4f}")
        )
    return Derivation(f"Table {table.name}", parts=parts, shown=recipe_text(table))


def _comparisons(judgment: Judgment, item: str) -> Iterator[Derivation]:
    """Those of the item, and of the groups that it is in."""
    names = {item}
    for group, members in reversed(judgment.levels.items()):
        if names.intersection(members):
            names.add(group)
    asked = set(map(frozenset, judgment.pairs))
    for answers in judgment.panel:
        for pair in answers.pairs:
            if names & {pair.a, pair.b} and {pair.a, pair.b} in asked:
                text = f"{pair.a} over {pair.b} is {ratio_text(pair.value)}"
                text = ". ".join(filter(None, [text, pair.comment]))
                yield Derivation(
                    answers.expert, pair.value, None, Basis(judgment=judgment.name), shown=text
                )
