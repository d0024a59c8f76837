"""Events as the study holds them."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial, reduce

from hra.base.errors import HraError
from hra.base.names import listing
from hra.failures.events import FailureEvent
from hra.failures.imported import HELD, is_imported, origins, remembering
from hra.failures.kinds import FAILURE
from hra.failures.psa_lines import BasicEvent
from hra.failures.task_analysis import time_fault
from hra.failures.variants import following, with_own_fields
from hra.network.kinds import NETWORK
from hra.store.kinds import Address
from hra.store.reads import Cache
from hra.store.store import Change, Store


class StoredEvents:
    """With what their history, their parents and the PSA's lines add.

    Format 1 need not say what a final figure holds, what was changed since an import, or what the
    PSA states of an event. That is found on reading, so no stored document has to change.
    """

    def __init__(
        self,
        store: Store,
        psa_line: Callable[[str], BasicEvent | None],
        require_reason: Callable[[Change, str], None],
    ) -> None:
        self._store, self._psa_line, self._require_reason = store, psa_line, require_reason
        self._replayed: dict[str, tuple[FailureEvent, FailureEvent]] = {}
        self._all = Cache[list[FailureEvent]](store)

    def all(self) -> list[FailureEvent]:
        return list(
            self._all.get(None, lambda: self._completed([*self._store.all(FAILURE).values()]))
        )

    def get(self, id_: str, variants: tuple[str, ...] = ()) -> FailureEvent | None:
        """`variants` are those that ask for it as their parent."""
        stored = self._store.get(FAILURE, id_)
        return stored and self._completed([stored], variants)[0]

    def named(self, id_: str) -> FailureEvent:
        return self._completed([self._store.named(FAILURE, id_)])[0]

    def save(self, change: Change, event: FailureEvent) -> None:
        """An event that means what it meant is not written, which would clear its review."""
        old = self.get(event.id)
        if event.variant and (parent := self.get(event.variant.parent, (event.id,))):
            event = following(with_own_fields(old, event, parent), parent)
        event = event.on_its_network(self._store.keys(NETWORK))
        if self._with_line(event) != old:
            if fault := time_fault(event.timeline, event.task_analysis):
                raise HraError(f"{event.id}: {fault}")
            if old:
                self._require_reason(change, event.id)
            change.put(FAILURE, event.id, event)
            self._replayed[event.id] = event, event

    def _completed(
        self, stored: list[FailureEvent], variants: tuple[str, ...] = ()
    ) -> list[FailureEvent]:
        history, completed = None, []
        for event in stored:
            if origins(event) or (event.value and event.value.final):
                if (kept := self._replayed.get(event.id)) is None or kept[0] != event:
                    with self._store.unrecorded():
                        history = history or self._history()
                        kept = event, self._replay(event, history[event.id])
                    self._replayed[event.id] = kept
                event = kept[1]
            if event.id in variants:
                raise HraError(f"{listing(variants)} would each be a variant of the other.")
            if event.variant and (parent := self.get(event.variant.parent, (*variants, event.id))):
                event = following(event, parent)
            completed.append(self._with_line(event))
        return completed

    def _with_line(self, event: FailureEvent) -> FailureEvent:
        if event.psa or not is_imported(event):
            return event
        return event.model_copy(update={"psa": self._psa_line(event.id)})

    def _history(self) -> dict[str, list[str]]:
        """The hashes of each event's versions, since it last came into the register."""
        versions = defaultdict[str, list[str]](list)
        sql = "SELECT key, after FROM revisions WHERE kind = ? ORDER BY id"
        for id_, hash_ in self._store.query(sql, FAILURE.name):
            versions[id_] = [*versions[id_], hash_] if hash_ else []
        return versions

    def _replay(self, event: FailureEvent, hashes: list[str]) -> FailureEvent:
        address = Address(FAILURE.name, "", event.id)
        earlier = (self._store.version(FAILURE, address, hash_) for hash_ in hashes[:-1])
        first, *later = *earlier, event
        return reduce(partial(remembering, stated=HELD), later, remembering(None, first))
