"""The documents that a study keeps of generators and their evidence."""

from collections.abc import Iterator

from hra.base.names import listing
from hra.base.records import Record, optional
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated, Pairs
from hra.evidence.input_findings import InputNode
from hra.network.kinds import NETWORK, RECORDING, missing_node
from hra.network.renaming import NodeRenaming
from hra.store.causes import from_to
from hra.store.kinds import Kind, Owner
from hra.store.reads import Part
from hra.store.store import Store


class Attachment(Record):
    """What a generator made of some data, for a node. `pairs` are of a class and a state.

    Release 0.1.0 stored no `crew`.
    """

    node: str
    pairs: Pairs
    generated: Generated
    cross_check: bool = False
    crew: str = optional("")
    inputs: tuple[InputNode, ...] = optional(())

    @property
    def entered(self) -> list[InputNode]:
        """The inputs that are findings in place of the generator's output."""
        return [input_ for input_ in self.inputs if input_.states]


def _follow_node(attachment: Attachment, edit: NodeRenaming) -> Attachment:
    node, renaming = attachment.node, edit.renaming
    pairs = tuple((class_, renaming.state(node, state)) for class_, state in attachment.pairs)
    inputs = tuple(input_.renamed(renaming) for input_ in attachment.inputs)
    renamed = {"node": renaming.name(node), "pairs": pairs, "inputs": inputs}
    return attachment.model_copy(update=renamed)


def _other_data(old: Attachment | None, new: Attachment | None) -> Iterator[str]:
    if not (old and new):
        yield "attached" if new else "detached"
    elif old.generated != new.generated:
        before, after = (
            listing(source.sha256[:12] for source in attachment.generated.sources)
            for attachment in (old, new)
        )
        if before == after:
            yield "the same data, read with other settings"
        else:
            yield from_to("replaced by other data, its SHA-256", before, after)


def _missing_nodes(store: Store) -> Iterator[str]:
    for network in store.scopes(ATTACHMENT):
        for name, attachment in store.all(ATTACHMENT, network).items():
            user = f"The evidence {name} on {network}"
            for node in (attachment.node, *(input_.node for input_ in attachment.entered)):
                yield from missing_node(store, user, network, node)


FITTED = Kind("fitted generator", Fitted, synthetic="training data")
ATTACHMENT: Kind[Attachment] = Kind(
    RECORDING,
    Attachment,
    subject=lambda address: f"recording {address.key} (network {address.scope})",
    changes=_other_data,
    synthetic="recordings",
    synthetic_field="generated.synthetic",
    owner=Owner(NETWORK, by="scope", is_copied=True),
    follows_node=_follow_node,
    contradictions=_missing_nodes,
)


def _hash_of_attachments(store: Store, network: str) -> str | None:
    return store.scope_hash(ATTACHMENT, network) if store.keys(ATTACHMENT, network) else None


ATTACHED = Part("the evidence attached to {}", _hash_of_attachments, lambda hash_: hash_)
