"""The generators' evidence on a network: which of it counts, and which would count twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hra.base.errors import HraError, naming
from hra.base.names import fold, listing
from hra.evidence.generated import coded
from hra.evidence.kinds import ATTACHED, ATTACHMENT, Attachment
from hra.evidence.transitions import check_slice_length
from hra.model.findings import Finding
from hra.network.kinds import QUESTION
from hra.network.network import Network
from hra.network.standard_analysis import Question
from hra.store.store import Store

SUPERSEDED = (
    "It is out of date: an earlier hra left out its readings far outside the training range, "
    "so it may understate the risk. Detach it, and attach the data again."
)


@dataclass(frozen=True)
class Attached:
    """With a reason for a `cross_check` it stands beside the network, and is no evidence in it."""

    name: str
    stated: Attachment
    findings: tuple[Finding, ...]
    cross_check: str
    notes: tuple[str, ...]

    @property
    def in_force(self) -> tuple[Finding, ...]:
        return () if self.cross_check else self.findings


def attached_to(store: Store, network: Network, typed: Sequence[Finding]) -> list[Attached]:
    attached: list[Attached] = []
    with store.covered_by(ATTACHED, network.name):
        attachments = store.all(ATTACHMENT, network.name)
    for name, stated in attachments.items():
        try:
            findings, notes = findings_of(network, stated)
        except HraError as error:
            problem = f"The evidence {name} no longer fits {network.name}. {error}"
            raise HraError(f"{problem} Detach it, or attach it again.") from None
        why = next(_doubles(network, stated, typed, attached), "")
        attached.append(Attached(name, stated, findings, why, notes))
    return attached


def with_attached(store: Store, network: Network, question: Question | None = None) -> Question:
    """The question, by default the recorded one, with the generators' findings after its own."""
    question = question or store.get(QUESTION, network.name) or Question()
    generated = (
        f for attached in attached_to(store, network, question.findings) for f in attached.in_force
    )
    return question.model_copy(update={"findings": (*question.findings, *generated)})


def findings_of(
    network: Network, stated: Attachment
) -> tuple[tuple[Finding, ...], tuple[str, ...]]:
    node, generated = network.nodes.get(stated.node), stated.generated
    if node is None or node.kind != "chance":
        raise HraError(f"It has no chance node {stated.node}.")
    if node.dynamic == generated.is_static:
        raise HraError(
            f"{stated.node} is dynamic. Say how to cut the data into slices."
            if node.dynamic
            else f"{stated.node} is not dynamic, and takes one finding. Cut no slices."
        )
    check_slice_length(network, generated)
    with naming(stated.node):
        pairs = generated.pairs(stated.pairs, node.states)
    kept = generated.model_copy(update={"slices": generated.slices[: network.slices]})
    notes = []
    if beyond := len(generated.slices) - len(kept.slices):
        notes.append(
            f"Its last {beyond:,} slice(s) lie beyond the network's end, and are not used."
        )
    if generated.is_superseded:
        notes.append(SUPERSEDED)
    return tuple(kept.findings(stated.node, pairs)), tuple(notes)


def _doubles(
    network: Network, stated: Attachment, typed: Sequence[Finding], earlier: Sequence[Attached]
) -> Iterator[str]:
    generated, counted = stated.generated, [other for other in earlier if other.in_force]
    if stated.cross_check:
        yield "the analyst chose so"
    hashes, where = {source.sha256 for source in generated.sources}, generated.where
    observed = {f.node if f.node in network.nodes else f.node.rpartition("@")[0] for f in typed}
    observed |= {other.stated.node for other in counted} - {stated.node}
    if known := [name for name in generated.columns if fold(name) in map(fold, observed)]:
        yield f"its input {listing(known)} is evidence already"
    for other in counted:
        theirs = other.stated.generated
        is_same_file = hashes & {source.sha256 for source in theirs.sources}
        is_apart = any(coded(theirs.where.get(k, v)) != coded(v) for k, v in where.items())
        if is_same_file and {*theirs.columns} & {*generated.columns} and not is_apart:
            yield f"the same data is evidence already, as {other.name}"
        elif fold(stated.node) in map(fold, theirs.columns) and other.stated.node != stated.node:
            yield f"{stated.node} is an input of {other.name} already"
    for table in network.spec.tables():
        for counts in table.recipe.learned.counts if table.recipe.learned else ():
            if counts.sha256 in hashes and (
                table.node == stated.node or counts.source.startswith(generated.generator)
            ):
                yield f"the same recording estimated the table {table.name}"
