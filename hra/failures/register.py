"""Changes of the register of failure events."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from hra.base.errors import HraError, naming
from hra.base.names import choices, listing
from hra.base.parameters import Ask
from hra.base.validation import validated
from hra.failures import editing, time_levels
from hra.failures.assessment import Assessment
from hra.failures.events import OWN_PARTS, FailureEvent, Settings, Variant
from hra.failures.fields import as_texts, spelling_of, spellings
from hra.failures.imported import remembering
from hra.failures.kinds import COMBINATION, EVERY, FAILURE, FAILURE_SETTINGS, FIELD_NOTES, VARIATION
from hra.failures.own_dependence import refuse_reversed
from hra.failures.reviews import Reviews
from hra.failures.taken_ids import TakenIds
from hra.failures.task_analysis import time_fault
from hra.methods.network_use import RecordingChoice, undecided
from hra.store.belonging import (
    copy_belongings,
    follow_event,
    remove_with_belongings,
    remove_with_mentions,
)
from hra.store.kinds import THE_ONE, Address
from hra.store.store import Change

Id = Annotated[str, Ask("Event", "Of a failure event.", metavar="ID")]
NewId = Annotated[str, Ask("New id", "Of the new event.", metavar="NEW")]


class Register(Reviews):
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

    def with_part(self, id_: str, part: str, document: object) -> FailureEvent:
        """The event as it would be with that part as an editor has it. Nothing takes it away."""
        old = self.event(id_)
        with naming(id_):
            sheet = spelling_of(part).validated(document) if document else None
            return remembering(old, old.with_parts({part: sheet}))

    def set_part(
        self, id_: str, part: str, document: object, of_record: bool = False, reason: str = ""
    ) -> Assessment:
        """Stores what `with_part` gives."""
        with self._store.action("", reason) as change:
            old, event = self.event(id_), self.with_part(id_, part, document)
            event = event.with_parts({}, method=part) if of_record and document else event
            return self._save(change, old, time_levels.without_stale_reason(old, event))

    def add_all(self, change: Change, events: Sequence[FailureEvent]) -> None:
        """New events. The register is checked once, and not after each."""
        for event in events:
            self.require_free(event.id)
            editing.refuse_missing(None, assessment := self.assess(event))
            for fault in self._faults(assessment):
                raise HraError(fault)
            self.stored.save(change, event)
            self._follow_in_psa(change, None, event.id)
        self.check_links()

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
        """Takes away a method's worksheet, the `timeline`, the `dependence` or the `variant`."""
        with self._store.action("", reason) as change:
            old = self.event(id_)
            parts = [name for name in (*spellings(), *old.worksheets) if name not in OWN_PARTS]
            if part not in parts:
                raise HraError(f"An event has no part {part}. {choices(part, parts)}")
            # Its worksheets go on following the network, under the same findings.
            is_followed = part == "network" and any(old.followers())
            left = old.network.conditions if old.network and is_followed else None
            assessment = self._save(change, old, remembering(old, old.with_parts({part: left})))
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
        # It reads the whole register, and no other edit can make an error follow itself.
        if event.dependence or event.variant or self.copies_named(event.id):
            self.check_links()
        if old and old.task_analysis != event.task_analysis:
            for variant in (e for e in self.events() if e.variant and e.variant.parent == event.id):
                if fault := time_fault(variant.timeline, variant.task_analysis):
                    raise HraError(f"In its variant {variant.id}, {fault}")
        if old is None:
            self._follow_in_psa(change, None, event.id)
        return self.get(event.id) if event.variant else assessment

    def _faults(self, assessment: Assessment) -> Iterator[str]:
        yield from self.unknown_reports(assessment.event).values()
        yield from (f"{assessment.id}: {text}" for text in self.misquoted(assessment.event))
        if (variant := assessment.event.variant) and not self._store.hash(FAILURE, variant.parent):
            others = choices(variant.parent, self.ids())
            yield f"There is no failure event {variant.parent}. {others}"
        yield from editing.faults(assessment)

    def unknown_reports(self, event: FailureEvent) -> dict[str, str]:
        """Those that it links and the study lacks, each with what to do."""
        if not event.reports:
            return {}
        from hra.ratings.reports import Reports

        unknown, reports = {}, Reports(self._store)
        for report in event.reports:
            try:
                reports.get(report)
            except HraError as error:
                unknown[report] = str(error)
        return unknown

    def misquoted(self, event: FailureEvent) -> Iterator[str]:
        """Its quotations that the study's sources do not hold."""
        for quotation in event.quotations:
            if (notes := self._store.get(FIELD_NOTES, quotation.source)) is None:
                known = self._store.keys(FIELD_NOTES)
                others = choices(quotation.source, known) if known else "Add it first."
                yield f"There is no source {quotation.source} to quote. {others}"
            elif not notes.holds(quotation.words):
                yield f"{quotation.source} does not say “{quotation.words}”. Quote its own words."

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
            # An edit of its network or its judgment may leave an event without an HEP, and says so.
            followers = {name for name, _, _ in event.followers()}
            reading = {"network", *followers, *event.worksheets}
            spared = [f"{event.id}: {assessment.problems.get(name)}" for name in reading]
            yield from (fault for fault in editing.faults(assessment) if fault not in spared)
            if event.dependence and event.dependence.after not in ids:
                users[f"The dependence of {event.id}"] = {*event.dependence.earlier}
            if event.variant:
                users[f"The variant {event.id}"] = {event.variant.parent}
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
        for combination in self.combinations() if own else ():
            refuse_reversed(combination.events, own)
        earlier = {e.id: e.dependence.earlier for e in self.events() if e.dependence}
        try:
            TopologicalSorter(earlier).prepare()
        except CycleError as error:
            chain = listing(error.args[1][:0:-1])
            raise HraError(f"{chain} would each come after the other. Name the first.") from None

    def require_free(self, id_: str) -> None:
        TakenIds(self._store.keys_like(FAILURE, id_)).take(id_)

    def rename(self, id_: str, new: str, reason: str = "") -> list[str]:
        """Returns what the analyst should know of it."""
        with self._store.action(f"Rename the failure event {id_} to {new}", reason) as change:
            event, new = self.event(id_), new.strip()
            if new == id_:
                return []
            self.require_reason(change, id_)
            lapsing = self._reviews_naming(id_)
            copy_belongings(self._store, change, FAILURE, id_, new)
            remove_with_belongings(self._store, change, FAILURE, id_)
            self.require_free(new)
            self.stored.save(change, event.with_parts({}, id=new))
            follow_event(self._store, change, id_, new)
            notes = self._follow_in_psa(change, id_, new)
        if lapsing:
            notes.append(f"{listing(lapsing)}. No review follows a new id, so review again.")
        return notes

    def _reviews_naming(self, id_: str) -> list[str]:
        """Its own and those of its combinations, where they hold."""
        joined = (each for each in self.combinations() if id_ in each.events)
        standings = {id_: self.review_of(id_)} | {c.name: self.review_of_joint(c) for c in joined}
        return [f"{name} was {s.status}" for name, s in standings.items() if s.status != "draft"]

    def remove(self, id_: str, reason: str = "") -> list[str]:
        """With its review, and the combinations that it is in, whose names it returns."""
        with self._store.action(f"Remove the failure event {id_}", reason) as change:
            if variants := [e.id for e in self.events() if e.variant and e.variant.parent == id_]:
                raise HraError(
                    f"{listing(variants)} would lose the parent {id_}. Remove those first, "
                    "or take their part variant away, so that they stand alone."
                )
            self.require_reason(change, id_)
            remove_with_belongings(self._store, change, FAILURE, self.event(id_).id)
            remove_with_mentions(self._store, change, Address(FAILURE.name, "", id_))
            self._follow_in_psa(change, id_, None)
            gone = [combination for combination in self.combinations() if id_ in combination.events]
            for combination in gone:
                remove_with_belongings(self._store, change, COMBINATION, combination.key)
        return [combination.name for combination in gone]

    def copy(self, id_: Id, new: NewId, reason: str = "") -> Assessment:
        """The new event starts as this one is, and goes its own way."""
        with self._store.action("", reason) as change:
            event, new = self.event(id_), new.strip()
            self.require_free(new)
            self.stored.save(change, event.with_parts({}, id=new, psa=None))
            change.summary = f"Copy the failure event {id_} to {new}"
            self._follow_in_psa(change, None, new)
            return self.get(new)

    def derive(
        self, id_: str, new: str, /, reason: str, multiplier: float | str = 1, **fields: object
    ) -> Assessment:
        """Adds a variant of the event, which follows it in all but these fields."""
        with self._store.action("", reason) as change:
            parent, new = self.event(id_), new.strip()
            self.require_free(new)
            stated = {"parent": parent.id, "multiplier": multiplier, "reason": reason.strip()}
            variant = validated(Variant, stated)
            start = parent.with_parts({"variant": variant}, id=new, psa=None)
            event = editing.edited(new, start, as_texts(fields), self._networks.choose)
            # What its parent lacks is not asked of it.
            assessment = self._save(change, start.with_parts({"variant": None}), event)
            change.summary = f"Derive the failure event {new} from {id_}"
            self._follow_in_psa(change, None, new)
            return assessment
