"""Reviews of events and of combinations. Each holds while what its HEP read is unchanged."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import choices, listing
from hra.base.reasons import ReasonNeededError
from hra.base.validation import validated
from hra.failures.comments import Comments
from hra.failures.corrections import EDITION, Standing, reassessed
from hra.failures.dependence import Combination, key_of
from hra.failures.events import FailureEvent
from hra.failures.joint_figures import Joint
from hra.failures.kinds import (
    COMBINATION,
    COMBINATION_REVIEW,
    REVIEW,
    Review,
    Signature,
    review_subject,
)
from hra.store.inputs import Subject, changed, document, record_of
from hra.store.store import Change, now

Inputs = dict[str, str | None]


class Reviews(Comments):
    def require_reason(self, change: Change, id_: str) -> None:
        last = None if change.reason.strip() else self._store.get(REVIEW, id_)
        if last and last.status == "approved" and self.review_of(id_).status == "approved":
            raise ReasonNeededError(
                f"{id_} is approved by {last.by}, and this change would clear that. "
                "Give the `reason` for it."
            )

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
            needs = self.assess_quickly(event).plugin_problems if event.has_plugins else ()
            return Standing("draft", last, differing, tuple(needs))
        # A plug-in may change its figures and keep its version.
        if last.edition != EDITION or event.has_plugins:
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
                    hep, inputs, before = (
                        self.get(name).hep,
                        self.inputs(name),
                        self.review_of(name),
                    )
                    if status == "approved":
                        self._refuse_open_comments(name)
                else:
                    combination = self._store.require(COMBINATION, key)
                    hep, inputs = self._read_for_joint(combination)
                    before = self.review_of_joint(combination)
                signed = _signatures(before, status, Signature(by=self._store.author, time=now()))
                seen = {"hep": hep, "inputs": inputs, "edition": EDITION}
                change.put(kind, key, validated(Review, {**signed, **seen}))
        return names

    def _refuse_open_comments(self, id_: str) -> None:
        for thread in self.threads(id_):
            if thread.is_open:
                raise HraError(f"{id_} cannot be approved until this is answered. {thread}")


def _signatures(before: Standing, status: str, ours: Signature) -> dict[str, object]:
    """A check and an approval of the same inputs are both kept, in whichever order they come."""
    last = before.last if before.status != "draft" else None
    if last and status == "approved":
        return {"status": status, **vars(ours), "checked": last.checker}
    if last and last.status == "approved" and status == "checked":
        return {"status": last.status, "by": last.by, "time": last.time, "checked": ours}
    return {"status": status, **vars(ours)}


def _key(name: str) -> str:
    return key_of(name.split(" > "))


def _subject(combination: Combination) -> Subject:
    return {"the combination": document(COMBINATION, combination.key)}
