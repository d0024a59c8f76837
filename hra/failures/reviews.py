"""Reviews of events and of combinations. Each holds while what its HEP read is unchanged."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import choices, listing
from hra.base.validation import validated
from hra.failures.combining import Combining
from hra.failures.corrections import EDITION, Standing, reassessed
from hra.failures.dependence import Combination, key_of
from hra.failures.events import FailureEvent
from hra.failures.joint_figures import Joint
from hra.failures.kinds import COMBINATION, COMBINATION_REVIEW, REVIEW, Review, review_subject
from hra.store.inputs import Subject, changed, document, record_of
from hra.store.store import now

Inputs = dict[str, str | None]


class Reviews(Combining):
    def _read_for_joint(self, combination: Combination) -> tuple[float, Inputs]:
        """Whatever else moves its joint HEP shows in that figure."""
        with self._store.snapshot(), self._store.recording() as reads:
            for id_ in combination.events:
                self.get(id_)
        return self.joint(combination).hep, record_of(self._store, reads, _subject(combination))

    def inputs(self, id_: str) -> Inputs:
        """All that working out its HEP reads, each with its fingerprint."""
        with self._store.snapshot(), self._store.recording() as reads:
            assessment = self.get(id_)
        return record_of(self._store, reads, review_subject(assessment.event))

    def review_of(self, id_: str, event: FailureEvent | None = None) -> Standing:
        """Give the `event` if it has just been read."""
        if (last := self._store.get(REVIEW, id_)) is None:
            return Standing("draft", None, ())
        if self.signed and self.signed.edition == last.edition:
            last = last.model_copy(update={"edition": EDITION})
        event = event or self.event(id_)
        if differing := changed(self._store, last.inputs, review_subject(event)):
            needs = self.assess_quickly(event).plugin_problems if event.worksheets else ()
            return Standing("draft", last, differing, tuple(needs))
        # A plug-in may change its figures and keep its version.
        if last.edition != EDITION or event.method in event.worksheets:
            return reassessed(last, self.assess(event), self.settings.floor)
        return Standing(last.status, last, ())

    def review_of_joint(self, combination: Combination, joint: Joint | None = None) -> Standing:
        """Give its `joint` if that has just been worked out."""
        if (last := self._store.get(COMBINATION_REVIEW, combination.key)) is None:
            return Standing("draft", None, ())
        if differing := changed(self._store, last.inputs, _subject(combination)):
            return Standing("draft", last, differing)
        with suppress(*INPUT_ERRORS):
            if math.isclose((joint or self.joint(combination)).hep, last.hep or 0, rel_tol=1e-9):
                return Standing(last.status, last, ())
        return Standing("draft", last, ("its joint HEP",))

    def matching(self, patterns: str | Sequence[str]) -> list[str]:
        """The ids of events, and the names of combinations. * stands for any letters, and a
        pattern with > is for combinations."""
        ids, names = self.ids(), list[str]()
        for pattern in [patterns] if isinstance(patterns, str) else patterns:
            spelt = " > ".join(map(str.strip, pattern.split(">")))
            if pattern in ids:
                names.append(pattern)
            elif ">" in pattern and (stored := self._store.get(COMBINATION, _key(spelt))):
                names.append(stored.name)
            else:
                among = [c.name for c in self.combinations()] if ">" in pattern else ids
                if not (fitting := [name for name in among if fnmatchcase(name, spelt)]):
                    what = "assessed combination" if ">" in pattern else "failure event"
                    known = choices(spelt, among) if among else "The study has none."
                    raise HraError(f"There is no {what} {pattern}. {known}")
                names += fitting
        return list(dict.fromkeys(names))

    def review(
        self, ids: str | Sequence[str], status: str = "checked", reason: str = ""
    ) -> list[str]:
        """By the author, of all that are `matching`, which it returns. `draft` takes it back."""
        with self._store.action("", reason) as change:
            names = self.matching(ids)
            change.summary = f"Mark {listing(names)} as {status}"
            for name in names:
                kind, key = (COMBINATION_REVIEW, _key(name)) if ">" in name else (REVIEW, name)
                if status == "draft":
                    change.delete(kind, key)
                    continue
                if kind is REVIEW:
                    hep, inputs = self.get(name).hep, self.inputs(name)
                else:
                    hep, inputs = self._read_for_joint(self._store.require(COMBINATION, key))
                signed = {"status": status, "by": self._store.author, "time": now()}
                seen = {"hep": hep, "inputs": inputs, "edition": EDITION}
                change.put(kind, key, validated(Review, {**signed, **seen}))
        return names


def _key(name: str) -> str:
    return key_of(name.split(" > "))


def _subject(combination: Combination) -> Subject:
    return {"the combination": document(COMBINATION, combination.key)}
