"""What the analysts have changed since a revision, document by document."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from hra.evidence.kinds import ATTACHMENT, FITTED
from hra.experiments.kinds import EXPERIMENT
from hra.ratings.kinds import TABLE
from hra.store.causes import Causes
from hra.store.history import Action, history
from hra.store.kinds import Address
from hra.store.store import FROZEN, Store

_MOST_OF_A_KIND, _MOST_FIELDS = 40, 40
_MAY_NAME_PEOPLE = {kind.name for kind in (ATTACHMENT, EXPERIMENT, FITTED, TABLE)}


@dataclass(frozen=True)
class Edit:
    """How one document differs now, and the actions that wrote it and still stand."""

    text: str
    actions: tuple[Action, ...]


def edits_since(then: Store, now: Store) -> list[Edit]:
    """Results are left out, since they follow from the rest."""
    causes, kinds = Causes(then, now), now.declared.kinds
    later = {action.number: action for action in history(now, now.revision - then.revision)}
    writers = defaultdict[Address, list[Action]](list)
    for kind in kinds:
        for address, number in now.touching(kind, then.revision):
            if not later[number].undone:
                writers[address].append(later[number])
    edits, counts = [], Counter[str]()
    for address in causes.changed:
        if address.kind in kinds and address.kind != FROZEN and not kinds[address.kind].is_derived:
            counts[address.kind] += 1
            if counts[address.kind] <= _MOST_OF_A_KIND:
                actions = tuple(dict.fromkeys(writers[address]))
                most = 0 if address.kind in _MAY_NAME_PEOPLE else _MOST_FIELDS
                edits.append(Edit(causes.tell(address, most), actions))
    for kind, count in counts.items():
        if count > _MOST_OF_A_KIND:
            name, more = now.declared.name_of(kind, "", ""), count - _MOST_OF_A_KIND
            edits.append(Edit(f"And {more:,} more of the kind “{name}”: see the audit trail.", ()))
    return edits
