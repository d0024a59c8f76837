"""The documents that a study keeps of its networks."""

from collections.abc import Iterator

from hra.base.records import Record
from hra.model.spec import NetworkSpec, SavedCase
from hra.network.renaming import renamed_question
from hra.network.standard_analysis import Question
from hra.store.inputs import Result
from hra.store.kinds import Address, Kind, Owner
from hra.store.merging import Versions
from hra.store.store import Store
from hra.weights.kinds import COMPARISONS, TOPIC

# The kind of document that scenarios and events name as a recording.
RECORDING = "attached evidence"
_NO_RECORDINGS = {"recordings": ()}


class Versus(Record):
    """What a network is compared with in the report: another, or itself after an earlier action."""

    other: str
    action: str | None = None


def judgments_in(spec: NetworkSpec) -> list[str]:
    return list(dict.fromkeys(filter(None, (table.recipe.judgment for table in spec.tables()))))


def missing_node(store: Store, user: str, network: str, node: str) -> Iterator[str]:
    spec = store.get(NETWORK, network)
    if spec is None or node not in spec.nodes:
        yield f"{user} needs the node {node} of the network {network}, which is not there."


def _unmatched_judgments(store: Store) -> Iterator[str]:
    used = {judgment for spec in store.all(NETWORK).values() for judgment in judgments_in(spec)}
    answered = store.scopes(COMPARISONS).keys()
    for judgment in sorted(answered - used - {*store.keys(TOPIC)}):
        yield f"No table uses the judgment {judgment}."
    for judgment in sorted(used - answered):
        yield f"A table uses the judgment {judgment}, which has no answers."


def _questions_without_network(store: Store) -> Iterator[str]:
    for name in sorted({*store.keys(QUESTION)} - {*store.keys(NETWORK)}):
        yield f"An analysis needs the network {name}, which is not there."


def _merged_case(*three: SavedCase | None) -> SavedCase | None:
    """Of the base's, ours and theirs. Raises LookupError unless they differ only in recordings."""
    base, ours, theirs = three
    if base == ours or ours == theirs:
        return theirs
    if base == theirs:
        return ours
    if not (ours and theirs) or vars(ours) | _NO_RECORDINGS != vars(theirs) | _NO_RECORDINGS:
        raise LookupError
    dropped = {*(base.recordings if base else ())} - ({*ours.recordings} & {*theirs.recordings})
    held = dict.fromkeys(r for r in (*ours.recordings, *theirs.recordings) if r not in dropped)
    return ours.model_copy(update={"recordings": tuple(held)})


def _with_both_scenarios(versions: Versions[NetworkSpec]) -> NetworkSpec | None:
    """Where nothing else differs, as when each analyst has attached a crew's recording."""
    base, ours, theirs = versions.base, versions.ours, versions.theirs
    if not (base and ours and theirs):
        return None
    if len({spec.model_dump_json(exclude={"cases"}) for spec in (ours, theirs)}) > 1:
        return None
    try:
        cases = {
            name: _merged_case(*(spec.cases.get(name) for spec in (base, ours, theirs)))
            for name in ours.cases | theirs.cases
        }
    except LookupError:
        return None
    return ours.model_copy(update={"cases": {name: case for name, case in cases.items() if case}})


def _merge_network(versions: Versions[NetworkSpec]) -> None:
    if versions.clashes and (merged := _with_both_scenarios(versions)):
        versions.put(merged)
    elif versions.clashes and versions.theirs:
        name = versions.put_apart(versions.theirs, "name")
        versions.note(
            f"The {versions.name} was changed in both. The copy's is now {name}. "
            f"Failure events, evidence and analyses stay with {versions.address.key}."
        )
    else:
        versions.merge_whole()


def _without_recording(spec: NetworkSpec, gone: Address) -> NetworkSpec:
    if (gone.kind, gone.scope) != (RECORDING, spec.name):
        return spec
    cases = {
        name: case.model_copy(
            update={"recordings": tuple(r for r in case.recordings if r != gone.key)}
        )
        for name, case in spec.cases.items()
    }
    return spec.model_copy(update={"cases": cases})


NETWORK: Kind[NetworkSpec] = Kind(
    "network",
    NetworkSpec,
    merge=_merge_network,
    follows_removal=_without_recording,
    contradictions=_unmatched_judgments,
)
QUESTION: Kind[Question] = Kind(
    "question",
    Question,
    owner=Owner(NETWORK, is_copied=True),
    follows_node=lambda question, edit: renamed_question(question, edit.renaming, edit.arcs),
    contradictions=_questions_without_network,
)
NETWORK_RESULT = Kind("network result", Result, owner=Owner(NETWORK), is_derived=True)
VERSUS = Kind("comparison of networks", Versus, owner=Owner(NETWORK))
