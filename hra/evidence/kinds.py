"""The documents that a study keeps of generators and their evidence."""

from hra.base.records import Record
from hra.evidence.fitted import Fitted
from hra.evidence.generated import Generated, Pairs
from hra.store.store import Kind


class Attachment(Record):
    """What a generator made of some data, for a node. `pairs` are of a class and a state."""

    node: str
    pairs: Pairs
    generated: Generated
    cross_check: bool = False


FITTED = Kind("fitted generator", Fitted)
ATTACHMENT = Kind("attached evidence", Attachment)
