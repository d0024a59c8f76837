"""Changes of the register of failure events, and its reviews."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from hra.base.errors import HraError
from hra.base.names import choices, fold, listing
from hra.base.validation import validated
from hra.failures import editing
from hra.failures.assessed import AssessedEvents
from hra.failures.assessment import Assessment
from hra.failures.corrections import EDITION, Standing, reassessed
from hra.failures.dependence import Combination, Dependence, Joint, key_of
from hra.failures.events import OWN_PARTS, FailureEvent, Settings
from hra.failures.fields import as_texts, read_dependence, spellings
from hra.failures.imported import remembering
from hra.failures.kinds import (
    COMBINATION,
    EVERY,
    FAILURE,
    FAILURE_SETTINGS,
    REVIEW,
    VARIATION,
    Review,
    review_subject,
)
from hra.failures.own_dependence import (
    needs_link,
    own_link,
    refuse_dependent_first,
    refuse_reversed,
)
from hra.methods.network_use import RecordingChoice, undecided
from hra.store.belonging import follow_event, remove_with_belongings, remove_with_mentions
from hra.store.inputs import changed, record_of
from hra.store.kinds import THE_ONE, Address
from hra.store.store import Change, now


class Register(AssessedEvents):
    @abstractmethod
    def _follow_in_psa(self, change: Change, old: str | None, new: str | None) -> list[str]:
        """After an id came into the register, left it, or both. Returns notes."""

    def configure(self, reason: str = "", **settings: float | str | None) -> Settings:
        """Sets what is given of `floor`, `joint_floor`, `samples` and `seed`."""
        with self._store.action("", reason) as change:
            old = vars(self.settings)
            given = {key: value for key, value in settings.items() if value is not None}
            new = validated(Settings, old | given)
            if changes := [f"{key} {value}" for key, value in new if value != old[key]]:
                change.summary = f"Set for the failure events: {', '.join(changes)}"
                change.put(FAILURE_SETTINGS, THE_ONE, new)
        return new

    def edited(self, id_: str, fields: Mapping[str, object]) -> FailureEvent:
        """The event as it would be with these fields. An empty one is cleared."""
        return editing.edited(id_, self.stored.get(id_), as_texts(fields), self._networks.choose)

    def set(self, id_: str, /, reason: str = "", **fields: object) -> Assessment:
        """Adds the event, or changes these fields of it."""
        with self._store.action("", reason) as change:
            return self._save(change, self.stored.get(id_), self.edited(id_, fields))

    def choose_recordings(
        self, id_: str, use: bool, reason: str, recordings: Sequence[str] = ()
    ) -> Assessment:
        """Says that its HEP uses these recordings, or leaves them out.

        Without names, it is said of those that are still undecided, or else of all that bear on it.
        """
        with self._store.action("", reason) as change:
            old = self.event(id_)
            if (sheet := old.network) is None:
                raise HraError(f"{id_} takes no HEP from a network, so no recording bears on it.")
            if not reason.strip():
                raise HraError("Give the `reason`. A reviewer will ask for that.")
            network = self._networks.get(sheet.network)
            names = network.known_recordings(recordings) or [
                r.name for r in undecided(network, sheet)
            ]
            if not (names := names or network.recordings_for(sheet.scenario)):
                raise HraError(f"No recording is attached to {network.name}. Attach one first.")
            chosen = dict.fromkeys(names, RecordingChoice(use=use, reason=reason.strip()))
            sheet = sheet.model_copy(update={"recordings": sheet.recordings | chosen})
            assessment = self._save(
                change, old, remembering(old, old.with_parts({"network": sheet}))
            )
            change.summary = f"{'Use' if use else 'Leave out'} {listing(names)} for {id_}"
            return assessment

    def clear(self, id_: str, part: str, reason: str = "") -> Assessment:
        """Takes away a method's worksheet, the `timeline` or the `dependence`."""
        with self._store.action("", reason) as change:
            old = self.event(id_)
            parts = [name for name in (*spellings(), *old.worksheets) if name not in OWN_PARTS]
            if part not in parts:
                raise HraError(f"An event has no part {part}. {choices(part, parts)}")
            assessment = self._save(change, old, remembering(old, old.with_parts({part: None})))
            change.summary = f"Remove the {part} of the failure event {id_}"
            return assessment

    def _save(self, change: Change, old: FailureEvent | None, event: FailureEvent) -> Assessment:
        if old is None:
            self.require_free(event.id)
        before, assessment = self.assess(old) if old else None, self.assess(event)
        editing.refuse_missing(before, assessment)
        known = list(self._faults(before)) if before else []
        for fault in self._faults(assessment):
            if fault not in known:
                raise HraError(fault)
        change.summary = editing.summary(old, event)
        self.stored.save(change, event)
        self.check_links()
        if old is None:
            self._follow_in_psa(change, None, event.id)
        return assessment

    def _faults(self, assessment: Assessment) -> Iterator[str]:
        yield from self.unknown_reports(assessment.event).values()
        yield from editing.faults(assessment)

    def unknown_reports(self, event: FailureEvent) -> dict[str, str]:
        """Those that it links and the study lacks, each with what to do."""
        unknown = {}
        for report in event.reports:
            try:
                self._reports.get(report)
            except HraError as error:
                unknown[report] = str(error)
        return unknown

    def contradictions(self) -> Iterator[str]:
        """What no edit lets in. A merge is refused if it would bring in one of these."""
        ids = self.ids()
        spelt = Counter(map(str.casefold, ids))
        if twins := sorted(id_ for id_ in ids if spelt[id_.casefold()] > 1):
            yield f"The register has one id in several spellings: {listing(twins)}."
        users = {f"The combination {c.name}": {*c.events} for c in self.combinations()}
        for event in self.events():
            assessment = self.assess_quickly(event)
            yield from (editing.missing_text(event.id, [field]) for field in assessment.missing())
            # An edit of its network may leave an event without an HEP, and says so.
            by_network = f"{event.id}: {assessment.problems.get('network')}"
            yield from (fault for fault in editing.faults(assessment) if fault != by_network)
            if event.dependence and event.dependence.after not in ids:
                users[f"The dependence of {event.id}"] = {*event.dependence.earlier}
        for name, variation in self._store.all(VARIATION).items():
            users[f"The variation {name}"] = {*variation.heps, *variation.levels} - {EVERY}
        for user, named in users.items():
            for id_ in sorted(named.difference(ids)):
                yield f"{user} names {id_}, which is not in the register."
        try:
            self.check_links()
        except HraError as error:
            yield str(error)

    def check_links(self) -> None:
        """No error comes after itself, by way of others or of an assessed combination."""
        own = self.own_dependences()
        for combination in self.combinations():
            refuse_reversed(combination.events, own)
        earlier = {e.id: e.dependence.earlier for e in self.events() if e.dependence}
        try:
            TopologicalSorter(earlier).prepare()
        except CycleError as error:
            chain = listing(error.args[1][:0:-1])
            raise HraError(f"{chain} would each come after the other. Name the first.") from None

    def require_free(self, id_: str) -> None:
        if twin := {taken.casefold(): taken for taken in self.ids()}.get(id_.casefold()):
            raise HraError(f"The register has {twin} already. Spell it so, or choose another id.")
        if not fold(id_) or ">" in id_ or not id_.isprintable():
            raise HraError(f"{id_!r} will not do as an id. Use letters or digits, and no >.")

    def rename(self, id_: str, new: str, reason: str = "") -> list[str]:
        """Returns what the analyst should know of it."""
        with self._store.action(f"Rename the failure event {id_} to {new}", reason) as change:
            event, new = self.event(id_), new.strip()
            remove_with_belongings(self._store, change, FAILURE, id_)
            self.require_free(new)
            self.stored.save(change, event.with_parts({}, id=new))
            follow_event(self._store, change, id_, new)
            return self._follow_in_psa(change, id_, new)

    def remove(self, id_: str, reason: str = "") -> list[str]:
        """With its review, and the combinations that it is in, whose names it returns."""
        with self._store.action(f"Remove the failure event {id_}", reason) as change:
            remove_with_belongings(self._store, change, FAILURE, self.event(id_).id)
            remove_with_mentions(self._store, change, Address(FAILURE.name, "", id_))
            self._follow_in_psa(change, id_, None)
            gone = [combination for combination in self.combinations() if id_ in combination.events]
            for combination in gone:
                change.delete(COMBINATION, combination.key)
        return [combination.name for combination in gone]

    def _read_for(self, id_: str) -> tuple[Assessment, dict[str, str | None]]:
        with self._store.snapshot(), self._store.recording() as reads:
            assessment = self.get(id_)
        return assessment, record_of(self._store, reads, review_subject(assessment.event))

    def inputs(self, id_: str) -> dict[str, str | None]:
        """All that working out its HEP reads, each with its fingerprint."""
        return self._read_for(id_)[1]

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

    def review(self, ids: str | Sequence[str], status: str = "checked", reason: str = "") -> None:
        """By the author. `draft` takes a review back."""
        ids = [ids] if isinstance(ids, str) else ids
        with self._store.action(f"Mark {listing(ids)} as {status}", reason) as change:
            for id_ in ids:
                if status == "draft":
                    change.delete(REVIEW, self.event(id_).id)
                    continue
                signed = {"status": status, "by": self._store.author, "time": now()}
                assessment, inputs = self._read_for(id_)
                seen = {"hep": assessment.hep, "inputs": inputs, "edition": EDITION}
                change.put(REVIEW, id_, validated(Review, {**signed, **seen}))

    def to_link(self, events: Sequence[str]) -> list[int]:
        """The places of those later errors that need a link in this combination."""
        own = self.own_dependences()
        return [index for index in range(1, len(events)) if needs_link(events, index, own)]

    def combine(
        self, events: Sequence[str], links: Sequence[Mapping[str, object] | str], reason: str = ""
    ) -> Joint:
        """Records errors in their order in time, and how each later one depends on the one before.

        A link has the four answers, or else a `dependence` with its `dependence_reason`. An event
        whose own dependence is on an earlier one of them needs none.
        """
        with self._store.action(f"Assess the dependence in {' > '.join(events)}", reason) as change:
            ids, own = [self.event(id_).id for id_ in events], self.own_dependences()
            places = range(1, len(ids)) if len(links) == len(ids) - 1 else self.to_link(ids)
            if len(links) != len(places):
                open_ = listing(ids[index] for index in places)
                raise HraError(f"Give one dependence for each of: {open_ or 'none'}.")
            refuse_reversed(ids, own)
            refuse_dependent_first(ids, own)
            typed = dict(zip(places, links, strict=True))
            read = [
                self.link(id_, typed[index], index + 1, reason)
                if index in typed
                else own_link(own[id_], index + 1)
                for index, id_ in enumerate(ids[1:], 1)
            ]
            combination = validated(Combination, {"events": tuple(events), "links": read})
            change.put(COMBINATION, key_of(events), combination)
            return self.joint(combination)

    @staticmethod
    def link(
        id_: str, given: Mapping[str, object] | str, position: int, reason: str = ""
    ) -> Dependence:
        link = read_dependence(given)
        link = link.model_copy(update={"position": position, "reason": link.reason or reason})
        if link.level is None or link.lacks_reason:
            raise HraError(f"{id_}: answer the four questions, or give a level and its reason.")
        return link

    def separate(self, events: Sequence[str], reason: str = "") -> None:
        """Takes an assessed combination away."""
        with self._store.action(f"Remove the combination {' > '.join(events)}", reason) as change:
            if not change.delete(COMBINATION, key_of(events)):
                raise HraError(f"No combination of {listing(events)} has been assessed.")
