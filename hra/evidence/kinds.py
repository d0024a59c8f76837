"""The documents that a study keeps of generators and their evidence."""

from hra.base.records import Record
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated, Pairs
from hra.store.reads import Part
from hra.store.store import Kind, Store


class Attachment(Record):
    """What a generator made of some data, for a node. `pairs` are of a class and a state."""

    node: str
    pairs: Pairs
    generated: Generated
    cross_check: bool = False


FITTED = Kind("fitted generator", Fitted)
ATTACHMENT = Kind("attached evidence", Attachment)


def _hash_of_attachments(store: Store, network: str) -> str | None:
    return store.scope_hash(ATTACHMENT, network) if store.keys(ATTACHMENT, network) else None


ATTACHED = Part("the attached evidence", _hash_of_attachments, lambda hash_: hash_)
