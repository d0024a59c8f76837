"""When a node or a state is renamed, what the study holds about it follows."""

from hra.model import editing
from hra.model.renaming import Renaming
from hra.model.spec import PREVIOUS, NetworkSpec, TableSpec, table_name
from hra.network.kinds import NETWORK, judgments_in
from hra.network.learnt import following_nodes
from hra.network.network import Network
from hra.network.renaming import NodeRenaming
from hra.store.belonging import follow_node
from hra.store.store import Change, Store
from hra.weights.kinds import ACCEPTANCE, COMPARISONS, SETUP, stored_judgment


def follow(store: Store, change: Change, before: NetworkSpec, network: Network) -> NetworkSpec:
    """The edited network's document, with its judgments under their new names."""
    spec = following_nodes(network.spec, network.renamings)
    arcs = {name: editing.arcs_into(node) for name, node in before.nodes.items()}
    for renaming in network.renamings:
        follow_node(store, change, spec.name, NodeRenaming(spec.name, renaming, arcs))
        arcs = {renaming.name(node): [*map(renaming.name, into)] for node, into in arcs.items()}
    moves = [renaming for renaming in network.renamings if renaming.old != renaming.new]
    moved = _move_judgments(store, change, before, moves) if moves else {}
    for table in network.spec.tables():
        if table.recipe.judgment in moved:
            spec = using_judgment(spec, table, moved[table.recipe.judgment])
    return spec


def using_judgment(spec: NetworkSpec, table: TableSpec, name: str) -> NetworkSpec:
    recipe = table.recipe.with_weighted(weights={}, judgment=name)
    return spec.with_recipe(table.node, table.which, recipe)


def _move_judgments(
    store: Store, change: Change, before: NetworkSpec, moves: list[Renaming]
) -> dict[str, str]:
    """The new name of each judgment whose node or items are renamed, by its old name."""
    others = (spec for name, spec in store.all(NETWORK).items() if name != before.name)
    shared = {judgment for spec in others for judgment in judgments_in(spec)}
    moved: dict[str, str] = {}
    for table in before.tables():
        old, node = table.recipe.judgment or table.name, table.node
        items = parents = [parent.removesuffix(PREVIOUS) for parent in table.given]
        for renaming in moves:
            node, items = renaming.name(node), list(map(renaming.name, items))
        is_touched = node != table.node or items != parents
        is_made = store.keys(COMPARISONS, old) or store.hash(SETUP, old)
        if is_touched and is_made and old not in moved:
            new = table_name(node, table.which) if old == table.name else old
            # Another network goes on with the judgment as it was.
            while new in store.scopes(COMPARISONS) and (new != old or old in shared):
                new = f"{new} ({before.name})"
            _move(store, change, old, new, moves, keep=old in shared)
            moved[old] = new
    return moved


def _move(
    store: Store, change: Change, old: str, new: str, moves: list[Renaming], keep: bool
) -> None:
    judgment = stored_judgment(store, old)
    if not keep:
        for answers in judgment.panel:
            change.delete(COMPARISONS, answers.expert, old)
        change.delete(SETUP, old)
        change.delete(ACCEPTANCE, old)
    for renaming in moves:
        judgment = renaming.of_judgment(judgment)
    for answers in judgment.panel:
        change.put(COMPARISONS, answers.expert, answers, new)
    change.put(SETUP, new, judgment.setup)
    if judgment.acceptance:
        change.put(ACCEPTANCE, new, judgment.acceptance)
