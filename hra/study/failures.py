"""The register of failure events."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import TYPE_CHECKING, Literal

from event_reports.grid import fold, listing
from hra.errors import HraError
from hra.failures.assessment import Assessment, assess
from hra.failures.dependence import Combination, Dependence, Joint, joint_hep
from hra.failures.events import FailureEvent, NetworkUse, Settings
from hra.failures.fields import (
    GROUPS,
    as_texts,
    from_fields,
    read_dependence,
    to_fields,
    unsupported,
)
from hra.failures.from_network import NetworkResult, all_fail, from_network
from hra.failures.psa import Substitution
from hra.files import PathLike
from hra.study.kinds import (
    ACCEPTANCE,
    COMBINATION,
    CUT_SETS,
    FAILURE,
    FAILURE_SETTINGS,
    REVIEW,
    SUBSTITUTIONS,
    THE_ONE,
    Review,
)
from hra.study.networks import Networks
from hra.study.reports import Reports
from hra.study.store import Store, now
from hra.validation import validated
from networks.model import choices

if TYPE_CHECKING:
    from hra.study.failure_import import FailuresImported

_MOST_PAIRS = 45


@dataclass(frozen=True)
class Standing:
    """`changed` are the inputs whose change has cleared the `last` review."""

    status: Literal["draft", "checked", "approved"]
    last: Review | None
    changed: tuple[str, ...]

    def __str__(self) -> str:
        if self.last is None:
            return self.status
        said = f"{self.last.status} by {self.last.by} on {self.last.time[:10]}"
        return f"draft (was {said}, but {listing(self.changed)} changed)" if self.changed else said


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

    def ids(self) -> list[str]:
        return self._store.keys(FAILURE)

    def events(self) -> list[FailureEvent]:
        return list(self._store.all(FAILURE).values())

    def event(self, id_: str) -> FailureEvent:
        return self._store.named(FAILURE, id_)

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
            self._answers[key] = from_network(self._networks.get(use.network), use, settings)
        return self._answers[key]

    def assess(self, event: FailureEvent, floor: float | None = None) -> Assessment:
        """Of an event that need not be in the register."""
        with self._store.snapshot():
            return assess(event, self.settings.floor if floor is None else floor, self._ask)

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
        old, given = self._store.get(FAILURE, id_), as_texts(fields)
        texts = to_fields(old) if old else {}
        for key in (
            k for k, text in given.items() if f"{k}_reason" in texts and text != texts.get(k)
        ):
            del texts[f"{key}_reason"]
        texts |= given
        if any(texts.get(key) for key in GROUPS["network"]):
            texts["network"] = (
                given.get("network") or texts.get("network") or self._networks.choose()
            )
        if "method" not in given and old and old.method:
            left = any(texts.get(key) not in (None, "", "no") for key in _FIRST_FIELDS[old.method])
            texts["method"] *= left
        return from_fields(id_, texts)

    def set(self, id_: str, /, reason: str = "", **fields: object) -> Assessment:
        """Adds the event, or changes these fields of it."""
        with self._store.action("", reason) as change:
            old, event = self._store.get(FAILURE, id_), self.edited(id_, fields)
            if old is None:
                self.require_free(event.id)
            before, after = to_fields(old) if old else {}, to_fields(event)
            changed = [key for key in before | after if before.get(key) != after.get(key)]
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
            said = (
                f"{k} {listing([' '.join(after.get(k, 'cleared').split())], width=30)}"
                for k in changed
            )
            change.summary = f"{'Change' if old else 'Add'} the failure event {event.id}"
            change.summary += f": {listing(said, 6)}" * bool(old)
            change.put(FAILURE, event.id, event)
            self.check_links()
        return found

    def check_links(self) -> None:
        """An event's own dependence would put an assessed one out of force, or lead back to it."""
        dependent = self.dependent()
        for each in self.combinations():
            for id_, link in zip(each.events[1:], each.links, strict=True):
                if link.level and id_ in dependent:
                    raise HraError(
                        f"{id_} is assessed in {each.name}, and an event is made dependent only "
                        "once. Take that combination away first."
                    )
        earlier = {e.id: e.dependence.after.split(", ") for e in self.events() if e.dependence}
        try:
            TopologicalSorter(earlier).prepare()
        except CycleError as error:
            chain = listing(error.args[1][:0:-1])
            raise HraError(f"{chain} would each come after the other. Name the first.") from None

    def clear(self, id_: str, part: str, reason: str = "") -> Assessment:
        """Takes away a method, the `timeline` or the `dependence`."""
        if part not in (parts := [each for each in GROUPS if each != "general"]):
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
            change.put(FAILURE, new, validated(FailureEvent, vars(event) | {"id": new}))
            for each in self.events():
                if link := each.dependence:
                    names = [id_] if link.after == id_ else link.after.split(", ")
                    after = ", ".join(new if name == id_ else name for name in names)
                    link = link.model_copy(update={"after": after})
                    change.put(FAILURE, each.id, each.model_copy(update={"dependence": link}))
            for old in (each for each in self.combinations() if id_ in each.events):
                events = tuple(new if name == id_ else name for name in old.events)
                change.delete(COMBINATION, _key(old.events))
                change.put(COMBINATION, _key(events), old.model_copy(update={"events": events}))
            cut_sets = self._store.get(CUT_SETS, THE_ONE)
        lost = f"The cut sets still say {id_}, so they now take the PSA's own figure for it."
        return [lost] * bool(cut_sets and id_ in cut_sets.names)

    def remove(self, id_: str, reason: str = "") -> list[str]:
        """With its review, and the combinations that it is in, whose names it returns."""
        with self._store.action(f"Remove the failure event {id_}", reason) as change:
            change.delete(FAILURE, self.event(id_).id)
            change.delete(REVIEW, id_)
            for each in (gone := [each for each in self.combinations() if id_ in each.events]):
                change.delete(COMBINATION, _key(each.events))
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
        changed = tuple(key for key, own in self.inputs(id_).items() if last.inputs.get(key) != own)
        return Standing("draft" if changed else last.status, last, changed)

    def review(self, ids: str | Sequence[str], status: str = "checked", reason: str = "") -> None:
        """By the author. `draft` takes a review back."""
        ids = [ids] if isinstance(ids, str) else ids
        with self._store.action(f"Mark {listing(ids)} as {status}", reason) as change:
            for id_ in ids:
                if status == "draft":
                    change.delete(REVIEW, self.event(id_).id)
                    continue
                _ = self.get(id_).hep
                signed = {"status": status, "by": self._store.author, "time": now()}
                change.put(REVIEW, id_, validated(Review, signed | {"inputs": self.inputs(id_)}))

    def dependent(self) -> frozenset[str]:
        """The events whose HEPs hold a dependence already."""
        added = (rule.added for rule in substitutions(self._store))
        return frozenset([*(e.id for e in self.events() if e.dependence), *added])

    def combinations(self) -> list[Combination]:
        """Those that have been assessed."""
        return list(self._store.all(COMBINATION).values())

    def combine(
        self, events: Sequence[str], links: Sequence[Mapping[str, object] | str], reason: str = ""
    ) -> Joint:
        """Records errors in their order in time, and how each later one depends on the one before.

        A link has the four answers, or else a `dependence` with its `dependence_reason`. An event
        that is dependent already needs none.
        """
        with self._store.action(f"Assess the dependence in {' > '.join(events)}", reason) as change:
            dependent, typed = self.dependent(), list(links)
            later = [self.event(each).id for each in events][1:]
            if len(typed) != sum(each not in dependent for each in later):
                open_ = [each for each in later if each not in dependent]
                raise HraError(f"Give one dependence for each of: {listing(open_) or 'none'}.")
            if events and events[0] in dependent:
                raise HraError(f"{events[0]} depends on an earlier error, so it cannot come first.")
            read = [
                Dependence(position=at)
                if id_ in dependent
                else self.link(id_, typed.pop(0), at, reason)
                for at, id_ in enumerate(later, 2)
            ]
            combination = validated(Combination, {"events": tuple(events), "links": read})
            change.put(COMBINATION, _key(events), combination)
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
            if not change.delete(COMBINATION, _key(events)):
                raise HraError(f"No combination of {listing(events)} has been assessed.")

    def joint(self, combination: Combination) -> Joint:
        heps = {each: self.get(each).hep for each in combination.events}
        return joint_hep(combination, heps, self.dependent(), self.settings.joint_floor)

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
    ) -> "FailuresImported":
        """MAR-D files (.BEH, .BEI, .BED, .FAY, .ESC) and spreadsheets, in any order."""
        from hra.study.failure_import import Importer

        return Importer(self._store, self, replace).read(paths, end_state, encoding, sheet, reason)

    def export(self, path: PathLike, project: str | None = None) -> list[str]:
        """In the format of the extension. Returns what that could not hold as it is."""
        from hra.study.failure_export import export

        with self._store.snapshot():
            return export(self._store, self, path, project)


_FIRST_FIELDS = {
    "network": ("node",),
    "spar_h": ("diagnosis", "action"),
    "steps": ("steps",),
    "value": ("value",),
}


def _key(events: Sequence[str]) -> str:
    return " > ".join(sorted(events))
