"""The register of failure events."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import TYPE_CHECKING

from hra.base.errors import HraError
from hra.base.files import PathLike
from hra.base.names import choices, fold, listing
from hra.base.validation import validated
from hra.evidence.kinds import ATTACHMENT
from hra.failures import time_levels
from hra.failures.assessment import Assessment, assess
from hra.failures.corrections import EDITION, as_signed
from hra.failures.dependence import (
    Combination,
    Dependence,
    Joint,
    OwnDependences,
    joint_hep,
    key_of,
)
from hra.failures.event_ids import follow_new_id
from hra.failures.events import FailureEvent, Settings
from hra.failures.fields import (
    GROUPS,
    as_texts,
    from_fields,
    read_dependence,
    refuse_dropped,
    to_fields,
    unsupported,
)
from hra.failures.imported import remembering
from hra.failures.kinds import COMBINATION, FAILURE, FAILURE_SETTINGS, REVIEW, Freeze, Review
from hra.failures.own_dependence import (
    needs_link,
    own_dependences,
    own_link,
    refuse_dependent_first,
    refuse_reversed,
)
from hra.failures.psa_documents import Substitution
from hra.failures.reviews import Standing, standing
from hra.failures.stored_events import StoredEvents
from hra.methods.inference import Draws, NetworkResult, NetworkUse, all_fail, from_network
from hra.network.networks import Networks
from hra.psa.kinds import SUBSTITUTIONS
from hra.psa.names import other_spellings, rename_in_psa, restore_name
from hra.ratings.reports import Reports
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store, now
from hra.tables.layout import Layout
from hra.weights.kinds import ACCEPTANCE

if TYPE_CHECKING:
    from hra.psa.importing import FailuresImported

_MOST_PAIRS = 45


@dataclass(frozen=True)
class Pair:
    """Two events on one network and scenario: each HEP and the joint one, at the stated inputs."""

    events: tuple[str, str]
    heps: tuple[float, float]
    joint: float


def substitutions(store: Store) -> tuple[Substitution, ...]:
    return found.rules if (found := store.get(SUBSTITUTIONS, THE_ONE)) else ()


class Failures:
    def __init__(self, store: Store, reports: Reports, networks: Networks) -> None:
        self._store, self._reports, self._networks = store, reports, networks
        self._answers: dict[str, NetworkResult] = {}
        self._dependences: tuple[object, OwnDependences] = None, {}
        self._combinations: tuple[str, dict[str, Combination]] = "", {}
        self._attached: dict[tuple[str, str], list[str]] = {}
        self.stored = StoredEvents(store)
        self.signed: Freeze | None = None

    def as_signed(self, freeze: Freeze) -> "Failures":
        """With that revision's own figures, also where the rules have been corrected since."""
        register = copy(self)
        register.signed = freeze
        register.stored = StoredEvents(self._store, as_signed=freeze.edition == 1)
        return register

    def ids(self) -> list[str]:
        return self._store.keys(FAILURE)

    def events(self) -> list[FailureEvent]:
        return self.stored.all()

    def event(self, id_: str) -> FailureEvent:
        return self.stored.named(id_)

    @property
    def settings(self) -> Settings:
        return self._store.get(FAILURE_SETTINGS, THE_ONE) or Settings()

    def configure(self, reason: str = "", **settings: float | str | None) -> Settings:
        """Sets what is given of `floor`, `joint_floor`, `samples` and `seed`."""
        with self._store.action("", reason) as change:
            given = {key: value for key, value in settings.items() if value is not None}
            new = validated(Settings, vars(self.settings) | given)
            if changed := [f"{k} {v}" for k, v in vars(new).items() if v != vars(self.settings)[k]]:
                change.summary = f"Set for the failure events: {', '.join(changed)}"
                change.put(FAILURE_SETTINGS, THE_ONE, new)
        return new

    def _ask(self, use: NetworkUse) -> NetworkResult:
        settings, inputs = self.settings, self._networks.inputs(use.network)
        accepted = self._store.all(ACCEPTANCE)
        key = repr((use, inputs, accepted, settings.samples, settings.seed))
        if key not in self._answers:
            self._answers[key] = from_network(
                self._networks.get(use.network), use, Draws(settings.samples, settings.seed)
            )
        return self._answers[key]

    def assess(self, event: FailureEvent, floor: float | None = None) -> Assessment:
        """Of an event that need not be in the register."""
        with self._store.snapshot():
            usual = self.settings.floor
            assessment = assess(event, usual if floor is None else floor, self._ask)
            if event.network and event.method == "network":
                notes = (*assessment.notes, *self._attached_notes(event.network))
                assessment = replace(assessment, notes=notes)
            signed = self.signed
            if signed and event.id in signed.heps and floor in (None, usual):
                is_as_stored = event == self.stored.get(event.id)
                if is_as_stored:
                    return as_signed(assessment, signed.heps[event.id], signed.edition, usual)
            return assessment

    def _attached_notes(self, use: NetworkUse) -> list[str]:
        # A recording's likelihoods are too many to read again for each event.
        key = use.network, self._store.scope_hash(ATTACHMENT, use.network)
        if key not in self._attached:
            attached = self._store.all(ATTACHMENT, use.network)
            self._attached[key] = [name for name, each in attached.items() if not each.cross_check]
        names = self._attached[key]
        note = f"The evidence attached to its network, {listing(names)}, is not in this HEP."
        return [note] if names else []

    def get(self, id_: str) -> Assessment:
        """From the study's inputs as they are now. No HEP is ever stored."""
        return self.assess(self.event(id_))

    def all(self) -> list[Assessment]:
        with self._store.snapshot():
            return list(map(self.assess, self.events()))

    def without_hep(self) -> dict[str, str]:
        """Why not, by id. It makes no draws, and so is quick."""

        def ask(use: NetworkUse) -> NetworkResult:
            return from_network(self._networks.get(use.network), use, None)

        found = (assess(each, 0, ask) for each in self.events())
        return {each.id: each.problems[each.event.method] for each in found if not each.of_record}

    def edited(self, id_: str, fields: Mapping[str, object]) -> FailureEvent:
        """The event as it would be with these fields. An empty one is cleared."""
        old, given = self.stored.get(id_), as_texts(fields)
        texts = to_fields(old) if old else {}
        typed = {key: text for key, text in given.items() if text != texts.get(key, "")}
        for key in typed:
            texts.pop(f"{key}_reason", None)
        texts |= given
        if any(texts.get(key) for key in GROUPS["network"]):
            texts["network"] = (
                given.get("network") or texts.get("network") or self._networks.choose()
            )
        if "method" not in given and old and old.method:
            left = any(texts.get(key) not in (None, "", "no") for key in _FIRST_FIELDS[old.method])
            texts["method"] *= left
        event = remembering(old, from_fields(id_, texts), stated=given)
        refuse_dropped(event, typed)
        if "time_reason" not in given:
            event = time_levels.without_stale_reason(old, event)
        return event

    def set(self, id_: str, /, reason: str = "", **fields: object) -> Assessment:
        """Adds the event, or changes these fields of it."""
        with self._store.action("", reason) as change:
            old, event = self.stored.get(id_), self.edited(id_, fields)
            if old is None:
                self.require_free(event.id)
            before, after = to_fields(old) if old else {}, to_fields(event)
            changed = [
                key
                for key in before | after
                if before.get(key) != after.get(key) and key != "as_imported"
            ]
            lacking = [
                each
                for each in unsupported(event)
                if old is None
                or each not in unsupported(old)
                or each.removesuffix("_reason") in changed
            ]
            if lacking:
                raise HraError(f"{id_} needs {listing(lacking)}. A reviewer will ask for that.")
            for report in (each for each in event.reports if not old or each not in old.reports):
                self._reports.get(report)
            if event.dependence and event.dependence.after == event.id:
                raise HraError(f"{id_} cannot come after itself. Name the error before it.")
            found = self.assess(event)
            known = self.assess(old).problems.values() if old else ()
            for problem in (t for method, t in found.problems.items() if method and t not in known):
                raise HraError(f"{id_}: {problem}")
            time_levels.refuse_unearned(old, event)
            said = (
                f"{k} {listing([' '.join(after.get(k, 'cleared').split())], width=30)}"
                for k in changed
            )
            change.summary = f"{'Change' if old else 'Add'} the failure event {event.id}"
            change.summary += f": {listing(said, 6)}" * bool(old)
            self.stored.save(change, event)
            self.check_links()
            if old is None:
                self.respell_psa(change)
        return found

    def respell_psa(self, change: Change) -> None:
        """SAPHIRE takes a name in either case, so the cut sets take the register's spelling."""
        lines = self.stored.psa_lines()
        names = {*lines, *(name for rule in substitutions(self._store) for name in rule.events)}
        rename_in_psa(self._store, change, other_spellings(names, self.ids(), lines))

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

    def clear(self, id_: str, part: str, reason: str = "") -> Assessment:
        """Takes away a method, the `timeline` or the `dependence`."""
        if part not in (parts := [each for each in GROUPS if each not in ("general", "import")]):
            raise HraError(f"An event has no part {part}. {choices(part, parts)}")
        return self.set(self.event(id_).id, reason, **dict.fromkeys(GROUPS[part], ""))

    def require_free(self, id_: str) -> None:
        if twin := next((each for each in self.ids() if each.casefold() == id_.casefold()), None):
            raise HraError(f"The register has {twin} already. Spell it so, or choose another id.")
        if not fold(id_) or ">" in id_ or not id_.isprintable():
            raise HraError(f"{id_!r} will not do as an id. Use letters or digits, and no >.")

    def rename(self, id_: str, new: str, reason: str = "") -> list[str]:
        """Returns what the analyst should know of it."""
        with self._store.action(f"Rename the failure event {id_} to {new}", reason) as change:
            event = self.event(id_)
            change.delete(FAILURE, id_)
            change.delete(REVIEW, id_)
            self.require_free(new := new.strip())
            self.stored.save(change, validated(FailureEvent, vars(event) | {"id": new}))
            notes = follow_new_id(self._store, self.stored, change, id_, new)
            self.respell_psa(change)
        return notes

    def remove(self, id_: str, reason: str = "") -> list[str]:
        """With its review, and the combinations that it is in, whose names it returns."""
        with self._store.action(f"Remove the failure event {id_}", reason) as change:
            change.delete(FAILURE, self.event(id_).id)
            change.delete(REVIEW, id_)
            restore_name(self._store, change, id_, self.ids())
            for each in (gone := [each for each in self.combinations() if id_ in each.events]):
                change.delete(COMBINATION, key_of(each.events))
        return [each.name for each in gone]

    def inputs(self, id_: str) -> dict[str, str | None]:
        use, settings = self.event(id_).network, self.settings
        inputs = {"the event": self._store.hash(FAILURE, id_), "the floor": repr(settings.floor)}
        if use:
            inputs |= self._networks.inputs(use.network)
            inputs["the draws"] = repr((settings.samples, settings.seed))
        return inputs

    def review_of(self, id_: str) -> Standing:
        if (last := self._store.get(REVIEW, id_)) is None:
            return Standing("draft", None, ())
        if self.signed and self.signed.edition == last.edition:
            last = last.model_copy(update={"edition": EDITION})
        return standing(last, self.inputs(id_), lambda: self.get(id_), self.settings.floor)

    def review(self, ids: str | Sequence[str], status: str = "checked", reason: str = "") -> None:
        """By the author. `draft` takes a review back."""
        ids = [ids] if isinstance(ids, str) else ids
        with self._store.action(f"Mark {listing(ids)} as {status}", reason) as change:
            for id_ in ids:
                if status == "draft":
                    change.delete(REVIEW, self.event(id_).id)
                    continue
                signed = {"status": status, "by": self._store.author, "time": now()}
                seen = {"hep": self.get(id_).hep, "inputs": self.inputs(id_), "edition": EDITION}
                change.put(REVIEW, id_, validated(Review, {**signed, **seen}))

    def dependent(self) -> frozenset[str]:
        """The events whose HEPs hold a dependence already."""
        return frozenset(id_ for id_, own in self.own_dependences().items() if own.level != "zero")

    def own_dependences(self) -> OwnDependences:
        """Of the events that state one, and of the PSA's dependent copies."""
        store = self._store
        # Every combination asks, and reading all events for each is slow.
        key = store.scope_hash(FAILURE, ""), store.hash(SUBSTITUTIONS, THE_ONE)
        if self._dependences[0] != key:
            self._dependences = key, own_dependences(self.events(), substitutions(store))
        return self._dependences[1]

    def to_link(self, events: Sequence[str]) -> list[int]:
        """The places of those later errors that need a link in this combination."""
        own = self.own_dependences()
        return [index for index in range(1, len(events)) if needs_link(events, index, own)]

    def combinations(self) -> list[Combination]:
        """Those that have been assessed."""
        if self._combinations[0] != (key := self._store.scope_hash(COMBINATION, "")):
            self._combinations = key, self._store.all(COMBINATION)
        return [self._combinations[1][name] for name in self._store.keys(COMBINATION)]

    @property
    def nests(self) -> bool:
        """Whether a shorter combination holds inside an assessed one. In edition 1 it did not."""
        return self.signed is None or self.signed.edition > 1

    def combine(
        self, events: Sequence[str], links: Sequence[Mapping[str, object] | str], reason: str = ""
    ) -> Joint:
        """Records errors in their order in time, and how each later one depends on the one before.

        A link has the four answers, or else a `dependence` with its `dependence_reason`. An event
        whose own dependence is on an earlier one of them needs none.
        """
        with self._store.action(f"Assess the dependence in {' > '.join(events)}", reason) as change:
            ids, own = [self.event(each).id for each in events], self.own_dependences()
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

    def joint(self, combination: Combination) -> Joint:
        heps = {each: self.get(each).hep for each in combination.events}
        others = self.combinations() if len(heps) > 2 and self.nests else ()
        joint = joint_hep(
            combination, heps, self.own_dependences(), self.settings.joint_floor, others
        )
        signed = self.signed.heps.get(combination.name) if self.signed else None
        if signed is None or math.isclose(signed, joint.hep, rel_tol=1e-9):
            return joint
        return replace(joint, unfloored=signed, hep=signed)

    def pairs(self) -> list[Pair]:
        """Of the events that share a network and a scenario, the earlier one first."""
        uses = [
            (each.id, use, found.network.point)
            for each in self.all()
            if (use := each.event.network)
            and (found := each.estimates.get("network"))
            and found.network
        ]
        uses.sort(key=lambda each: each[1].slice or 0)
        sharing = [(a, b) for a, b in combinations(uses, 2) if a[1].network == b[1].network]
        return [
            Pair((a[0], b[0]), (a[2], b[2]), joint)
            for a, b in sharing[:_MOST_PAIRS]
            if (joint := all_fail(self._networks.get(a[1].network), [a[1], b[1]])) is not None
        ]

    def import_files(
        self,
        *paths: PathLike,
        replace: bool = False,
        end_state: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        reason: str = "",
        layout: Layout | None = None,
    ) -> "FailuresImported":
        """MAR-D files (.BEH, .BEI, .BED, .FAY, .ESC) and spreadsheets, in any order."""
        from hra.psa.importing import Importer

        importer = Importer(self._store, self, replace)
        return importer.read(paths, end_state, encoding, sheet, layout or Layout(), reason)

    def export(
        self, path: PathLike, project: str | None = None, replace: bool = False
    ) -> list[str]:
        """In the format of the extension. Returns what that could not hold as it is."""
        from hra.psa.exporting import export

        with self._store.snapshot():
            return export(self._store, self, path, project, replace)


_FIRST_FIELDS = {
    "network": ("node",),
    "spar_h": ("diagnosis", "action"),
    "steps": ("steps",),
    "value": ("value",),
}
