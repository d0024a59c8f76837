"""When a node or a state is renamed, what the study holds about it follows."""

from hra.analyses.requests import Request, Stated
from hra.evidence.kinds import ATTACHMENT
from hra.failures.kinds import FAILURE
from hra.methods.inference import NetworkUse
from hra.model import editing
from hra.model.findings import Finding
from hra.model.renaming import Renaming
from hra.model.spec import PREVIOUS, NetworkSpec, Value, table_name
from hra.network.kinds import NETWORK, QUESTION
from hra.network.network import Network
from hra.network.networks import judgment_of, using_judgment
from hra.network.standard_analysis import Question
from hra.ratings.kinds import PRIORS
from hra.store.store import Change, Store
from hra.weights.kinds import ACCEPTANCE, COMPARISONS, SETUP, stored_judgment

Arcs = dict[str, list[str]]


def follow(store: Store, change: Change, before: NetworkSpec, network: Network) -> NetworkSpec:
    """The edited network's document, with its judgments under their new names."""
    spec, renamings = network.spec, network.renamings
    arcs = {name: editing.arcs_into(node) for name, node in before.nodes.items()}
    for renaming in renamings:
        if question := store.get(QUESTION, spec.name):
            change.put(QUESTION, spec.name, _question(question, renaming, arcs))
        for key, stated in store.all(ATTACHMENT, spec.name).items():
            pairs = tuple(
                (kind, renaming.state(stated.node, state)) for kind, state in stated.pairs
            )
            moved_to = {"node": renaming.name(stated.node), "pairs": pairs}
            change.put(ATTACHMENT, key, stated.model_copy(update=moved_to), spec.name)
        for id_, event in store.all(FAILURE).items():
            if event.network and event.network.network == spec.name:
                use = _use(event.network, renaming)
                change.put(FAILURE, id_, event.model_copy(update={"network": use}))
        arcs = {renaming.name(n): [*map(renaming.name, own)] for n, own in arcs.items()}
        if priors := store.get(PRIORS, spec.name):
            rows = {
                k: {
                    renaming.name(n): renaming.value(n, r) or r
                    for n, r in getattr(priors, k).items()
                }
                for k in ("tables", "before")
            }
            target = renaming.target(priors.target)
            change.put(PRIORS, spec.name, priors.model_copy(update=rows | {"target": target}))
    moves = [each for each in renamings if each.old != each.new]
    others = [each for name, each in store.all(NETWORK).items() if name != spec.name]
    shared = {judgment_of(table) for each in others for table in each.tables()}
    moved: dict[str, str] = {}
    for table in before.tables() if moves else ():
        old, node = judgment_of(table) or table.name, table.node
        items = parents = [parent.removesuffix(PREVIOUS) for parent in table.given]
        for each in moves:
            node, items = each.name(node), list(map(each.name, items))
        is_touched = node != table.node or items != parents
        if (
            is_touched
            and old not in moved
            and (store.keys(COMPARISONS, old) or store.hash(SETUP, old))
        ):
            new = table_name(node, table.which) if old == table.name else old
            # Another network goes on with the judgment as it was.
            while new in store.scopes(COMPARISONS) and (new != old or old in shared):
                new = f"{new} ({spec.name})"
            _move(store, change, old, new, moves, keep=old in shared)
            moved[old] = new
    for table in network.spec.tables():
        if (name := judgment_of(table)) in moved and name:
            spec = using_judgment(spec, table, moved[name])
    return spec


def _move(
    store: Store, change: Change, old: str, new: str, moves: list[Renaming], keep: bool
) -> None:
    judgment = stored_judgment(store, old)
    if not keep:
        for each in judgment.panel:
            change.delete(COMPARISONS, each.expert, old)
        change.delete(SETUP, old)
        change.delete(ACCEPTANCE, old)
    for renaming in moves:
        judgment = renaming.of_judgment(judgment)
    for each in judgment.panel:
        change.put(COMPARISONS, each.expert, each, new)
    change.put(SETUP, new, judgment.setup)
    if judgment.acceptance:
        change.put(ACCEPTANCE, new, judgment.acceptance)


def _finding(finding: Finding, renaming: Renaming) -> Finding:
    node, likelihood = finding.node, finding.likelihood
    return finding.model_copy(
        update={
            "node": renaming.name(node),
            "state": finding.state and renaming.state(node, finding.state),
            "likelihood": likelihood
            and {renaming.state(node, s): v for s, v in likelihood.items()},
        }
    )


def _stated(evidence: Stated, renaming: Renaming) -> Stated:
    """What no longer fits stays as text, which is then refused by name."""
    return {renaming.name(k): renaming.value(k, v) or _misfit(v) for k, v in evidence.items()}


def _misfit(value: Value) -> str:
    return value if isinstance(value, str) else f"was {' '.join(f'{each:g}' for each in value)}"


def _use(use: NetworkUse, renaming: Renaming) -> NetworkUse:
    fails = {renaming.state(use.node, state): p for state, p in use.fails.items()}
    evidence = _stated(use.evidence, renaming)
    return use.model_copy(
        update={"node": renaming.name(use.node), "fails": fails, "evidence": evidence}
    )


def _input(name: str, renaming: Renaming, arcs: Arcs) -> str:
    """Such as sa.weight.training, or stress.p.poor.given.good."""
    owner, *rest = name.split(".")
    node, colon, which = owner.partition(":")
    moved = renaming.name(node)
    if rest[:1] == ["p"] and node in arcs:
        owners = ["", node, "", *arcs[node]]
        rest = [renaming.state(*pair) for pair in zip(owners, rest, strict=False)]
    else:
        rest[1:] = map(renaming.name, rest[1:])
    return ".".join([moved + colon + which, *rest])


def _request(request: Request, renaming: Renaming, arcs: Arcs) -> Request:
    vary, scenarios = request.vary, request.scenarios
    return request.model_copy(
        update={
            "target": request.target and renaming.target(request.target),
            "nodes": request.nodes and tuple(map(renaming.name, request.nodes)),
            "before": request.before and renaming.name(request.before),
            "evidence": request.evidence and _stated(request.evidence, renaming),
            "scenarios": scenarios and {n: _stated(e, renaming) for n, e in scenarios.items()},
            "vary": vary and {_input(n, renaming, arcs): span for n, span in vary.items()},
        }
    )


def _question(question: Question, renaming: Renaming, arcs: Arcs) -> Question:
    return question.model_copy(
        update={
            "findings": tuple(_finding(each, renaming) for each in question.findings),
            "target": question.target and renaming.target(question.target),
            "extras": tuple(_request(each, renaming, arcs) for each in question.extras),
        }
    )
