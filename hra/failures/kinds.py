"""The documents of the register of failure events."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from hra.base.public import public
from hra.base.records import Record, optional
from hra.base.results import Shown
from hra.failures.dependence import Combination, Screening
from hra.failures.events import QUALITATIVE, FailureEvent, Settings
from hra.failures.fields import to_fields
from hra.failures.quotations import FieldNotes
from hra.methods.dependence_levels import Level
from hra.methods.factors import with_factor
from hra.methods.registry import installed_methods
from hra.methods.spelling import Probability
from hra.model.spec import Number
from hra.network.kinds import NETWORK, RECORDING, missing_node
from hra.network.renaming import NodeRenaming, renamed_evidence
from hra.store.causes import from_to
from hra.store.inputs import Subject, changed, document
from hra.store.kinds import THE_ONE, Address, Kind, Owner
from hra.store.merging import DocumentMerge, Versions
from hra.store.reads import Input, NamedPart, Part
from hra.store.store import FROZEN, Store, digest

EVERY = "all"
Shift = Level | Literal["higher", "lower"]


class Signature(Record):
    by: str
    time: str


class Review(Record):
    """It holds while the event's `inputs` have these hashes, and its HEP is the one reviewed.

    `edition` is that of the rules which gave the HEP.
    """

    status: Literal["checked", "approved"]
    by: str
    time: str
    inputs: dict[str, str | None]
    edition: int = optional(1)
    hep: float | None = optional()
    checked: Signature | None = optional()

    @property
    def checker(self) -> Signature | None:
        """An approval keeps the check of the same inputs."""
        return Signature(by=self.by, time=self.time) if self.status == "checked" else self.checked


class Remark(Record):
    """In a thread of review comments. `turn` is its place there."""

    thread: str
    turn: int
    is_answer: bool
    text: str
    by: str
    time: str


class Assumption(Shown, Record):
    """`events` rest on it, and the recorded `variation` tests it."""

    text: str
    basis: str = ""
    events: tuple[str, ...] = ()
    variation: str = ""


class Freeze(Shown, Record):
    """`content` is the study's hash then, and `heps`, single and joint, are as they were signed."""

    preparer: str
    checker: str
    approver: str
    time: str
    content: str
    heps: dict[str, float]
    edition: int = optional(1)


@public
class Variation(Record):
    """`levels` and `dependence` go by an event's id, a combination's name, or `all`.

    >>> varied = study.psa.vary({"more dependence": hra.Variation(dependence="higher")})
    >>> varied["more dependence"].total >= study.psa.total()
    True
    """

    levels: dict[str, dict[str, str]] = {}
    dependence: Shift | dict[str, Shift] = {}
    heps: dict[str, Probability] = {}
    floor: Probability | None = None
    joint_floor: Probability | None = None
    percentile: Annotated[Number, Field(gt=0, lt=100)] | None = None

    def renamed(self, old: str, new: str) -> "Variation":
        """With an event's new id, also inside the names of combinations."""

        def key(name: str) -> str:
            events = [id_.strip() for id_ in name.split(">")]
            return " > ".join(new if e == old else e for e in events) if old in events else name

        by_event = {"levels": self.levels, "heps": self.heps, "dependence": self.dependence}
        return self.model_copy(
            update={
                field: {key(name): value for name, value in stated.items()}
                for field, stated in by_event.items()
                if isinstance(stated, dict)
            }
        )

    def __str__(self) -> str:
        def whose(name: str) -> str:
            return "every event" if name == EVERY else name

        shifts = {EVERY: self.dependence} if isinstance(self.dependence, str) else self.dependence
        parts = [
            f"{factor.replace('_', ' ')} of {whose(event)} {level}"
            for event, levels in self.levels.items()
            for factor, level in levels.items()
        ]
        parts += (f"dependence of {whose(name)} {shift}" for name, shift in shifts.items())
        parts += (f"HEP of {event} {hep:g}" for event, hep in self.heps.items())
        floors = {"floor": self.floor, "joint floor": self.joint_floor}
        parts += (f"{name} {floor:g}" for name, floor in floors.items() if floor is not None)
        if self.percentile is not None:
            parts.append(f"every HEP at its percentile {self.percentile:g}")
        return "; ".join(parts) or "as recorded"


# The rest of an event gives its HEP, and is never pieced together from two versions.
_EVENT_TEXTS = (
    "description",
    "cues",
    "procedures",
    "assumptions",
    "reports",
    *QUALITATIVE,
    "quotations",
)


def _follow_node(event: FailureEvent, edit: NodeRenaming) -> FailureEvent:
    use, renaming = event.network, edit.renaming
    if use is None or use.network != edit.network:
        return event
    renamed = {
        "node": renaming.name(use.node),
        "fails": {renaming.state(use.node, state): hep for state, hep in use.fails.items()},
        "evidence": renamed_evidence(use.evidence, renaming),
    }
    sheets: dict[str, Any] = {}
    for name, path, factor in event.followers():
        sheets[name] = with_factor(
            sheets.get(name) or event.part(name), path, factor.renamed(renaming)
        )
    event = event.with_parts(sheets) if sheets else event
    return event.model_copy(update={"network": use.model_copy(update=renamed)})


def _without_recording(event: FailureEvent, gone: Address) -> FailureEvent:
    use = event.network
    if use is None or (gone.kind, gone.scope) != (RECORDING, use.network):
        return event
    kept = {name: choice for name, choice in use.recordings.items() if name != gone.key}
    return event.model_copy(update={"network": use.model_copy(update={"recordings": kept})})


def _follow_other_event(event: FailureEvent, old: str, new: str) -> FailureEvent:
    if event.variant and event.variant.parent == old:
        variant = event.variant.model_copy(update={"parent": new})
        event = event.model_copy(update={"variant": variant})
    link = event.dependence
    if link is None or old not in (link.after, *link.earlier):
        return event
    after = new if link.after == old else ", ".join(new if e == old else e for e in link.earlier)
    return event.model_copy(update={"dependence": link.model_copy(update={"after": after})})


def _combination_at(address: Address) -> str:
    """Its key is sorted, and would seem to give the order of the errors."""
    return f"combination of {address.key.replace(' > ', ', ')}"


def _follow_event(combination: Combination, old: str, new: str) -> Combination:
    events = tuple(new if id_ == old else id_ for id_ in combination.events)
    return combination.model_copy(update={"events": events})


def _follow_assumed(assumption: Assumption, old: str, new: str) -> Assumption:
    events = tuple(new if id_ == old else id_ for id_ in assumption.events)
    return assumption.model_copy(update={"events": events})


def _without_assumed(assumption: Assumption, gone: Address) -> Assumption:
    if gone.kind != FAILURE.name:
        return assumption
    events = tuple(id_ for id_ in assumption.events if id_ != gone.key)
    return assumption.model_copy(update={"events": events})


def _missing_nodes(store: Store) -> Iterator[str]:
    for event in store.all(FAILURE).values():
        if use := event.network:
            spec = store.get(NETWORK, use.network)
            followed = (factor.node for _, _, factor in event.followers())
            for node in dict.fromkeys(filter(None, [use.node, *followed])):
                name = node if spec and node in spec.nodes else node.rpartition("@")[0] or node
                yield from missing_node(store, f"The failure event {event.id}", use.network, name)


def _event_parts(event: FailureEvent) -> dict[str, Any]:
    fields = dict(vars(event))
    return {name: fields.pop(name) for name in _EVENT_TEXTS} | {"assessment": fields}


def _merge_event(versions: Versions[FailureEvent]) -> None:
    if versions.clashes and versions.base and versions.ours and versions.theirs:
        three = versions.base, versions.ours, versions.theirs
        parts = versions.merged_parts(map(_event_parts, three))
        versions.put(versions.ours.model_copy(update=parts.pop("assessment") | parts))
    else:
        versions.merge_whole()


def _merge_settings(versions: Versions[Settings]) -> None:
    if versions.clashes and versions.ours and versions.theirs:
        three = versions.base or Settings(), versions.ours, versions.theirs
        versions.put(versions.ours.model_copy(update=versions.merged_parts(map(vars, three))))
    else:
        versions.merge_whole()


def review_subject(event: FailureEvent) -> Subject:
    """What the record of a review calls the event and its network."""
    subject: dict[str, Input] = {"the event": document(FAILURE, event.id)}
    subject["its assumptions"] = NamedPart(ASSUMED, event.id)
    if use := event.network:
        subject["the network"] = document(NETWORK, use.network)
    return subject


def _merge_review(versions: Versions[Review]) -> None:
    """The one that holds for the merged event stands, and of two the higher."""
    if not (versions.clashes and versions.ours and versions.theirs):
        versions.merge_whole()
        return
    store, id_ = versions.merge.store, versions.address.key
    if (event := store.get(FAILURE, id_)) is None:
        return

    def rank(review: Review) -> tuple[bool, bool]:
        holds = not changed(store, review.inputs, review_subject(event))
        return holds, review.status == "approved"

    kept, other = sorted([versions.ours, versions.theirs], key=rank, reverse=True)
    if kept.status == "approved" and not kept.checked and rank(kept)[0] and rank(other)[0]:
        kept = kept.model_copy(update={"checked": other.checker})
    versions.put(kept)
    versions.note(
        f"{id_} was reviewed in both. It stands as {kept.status} by {kept.by}, "
        f"and was also {other.status} by {other.by} on {other.time[:10]}."
    )


def _review_changes(_: Review | None, new: Review | None) -> list[str]:
    return [f"{new.status} by {new.by}" if new else "taken back"]


def _drop_stray_reviews(merge: DocumentMerge) -> None:
    """As removing or renaming an event does."""
    for id_ in sorted({*merge.store.keys(REVIEW)} - {*merge.store.keys(FAILURE)}):
        review = merge.store.require(REVIEW, id_)
        merge.change.delete(REVIEW, id_)
        merge.notes.append(
            f"{id_} was {review.status} by {review.by} on one side, "
            "and removed or renamed on the other. The review has lapsed."
        )


def _merge_freeze(versions: Versions[Freeze]) -> None:
    """No choice replaces a sign-off."""
    if versions.theirs is None:
        if not versions.clashes:
            versions.take()
        return
    held = versions.merge.store.all(versions.kind)
    if versions.theirs in held.values():
        return
    name = key = versions.address.key
    while key.casefold() in map(str.casefold, held):
        key = versions.merge.apart(key)
    versions.put(versions.theirs, key)
    versions.note(
        f"Its sign-off {name} is listed here as {key}. "
        "That covers the copy as it was, and its report is printed from the copy, so keep that."
    )


def _other_fields(old: FailureEvent | None, new: FailureEvent | None) -> Iterator[str]:
    """By the names that they have in the forms."""
    before, after = (to_fields(old), to_fields(new)) if old and new else ({}, {})
    for key in before | after:
        was, now = before.get(key), after.get(key)
        if was == now or key == "as_imported":
            continue
        if key.endswith(("reason", "source")) or key in _EVENT_TEXTS:
            was, now = (text and f"“{text}”" for text in (was, now))
        yield from_to(key.replace("_", " "), was, now)


FAILURE: Kind[FailureEvent] = Kind(
    "failure event",
    FailureEvent,
    changes=_other_fields,
    synthetic="failure events",
    follows_node=_follow_node,
    follows_event=_follow_other_event,
    follows_removal=_without_recording,
    merge=_merge_event,
    contradictions=_missing_nodes,
    is_kept=True,
)
FAILURE_SETTINGS = Kind("failure settings", Settings, merge=_merge_settings)
REVIEW: Kind[Review] = Kind(
    "review",
    Review,
    subject=lambda address: f"review of {address.key}",
    changes=_review_changes,
    owner=Owner(FAILURE),
    merge=_merge_review,
    is_merged_last=True,
    after_merge=_drop_stray_reviews,
)
COMBINATION = Kind(
    "combination",
    Combination,
    subject=_combination_at,
    follows_event=_follow_event,
    key_of=lambda joint: joint.key,
    is_kept=True,
)
COMBINATION_REVIEW: Kind[Review] = Kind(
    "combination review",
    Review,
    subject=lambda address: f"review of the {_combination_at(address)}",
    changes=_review_changes,
    owner=Owner(COMBINATION),
    merge=Versions.keep_ours_if_both_made,
)
REMARK = Kind(
    "review comment",
    Remark,
    subject=lambda address: f"comments on {address.scope}",
    owner=Owner(FAILURE, "scope", is_copied=True),
)
ASSUMPTION = Kind(
    "assumption", Assumption, follows_event=_follow_assumed, follows_removal=_without_assumed
)
FIELD_NOTES = Kind("field notes", FieldNotes, title="source", synthetic="sources")
SCREENING = Kind("screening", Screening)
VARIATION = Kind("variation", Variation, follows_event=Variation.renamed)
FREEZE = Kind(FROZEN, Freeze, merge=_merge_freeze)


def stored_settings(store: Store) -> Settings:
    return store.get(FAILURE_SETTINGS, THE_ONE) or Settings()


def _draws(store: Store, _: str) -> tuple[int, int]:
    settings = stored_settings(store)
    return settings.samples, settings.seed


FLOOR = Part("the floor", lambda store, _: stored_settings(store).floor)
JOINT_FLOOR = Part("the joint floor", lambda store, _: stored_settings(store).joint_floor)
DRAWS = Part("the draws", _draws)


def _assumptions_by_event(store: Store, _: str) -> dict[str, dict[str, Assumption]]:
    by_event: dict[str, dict[str, Assumption]] = {}
    for name, assumption in store.all(ASSUMPTION).items():
        for id_ in assumption.events:
            by_event.setdefault(id_, {})[name] = assumption
    return by_event


def _assumed_texts(assumed: dict[str, Assumption]) -> str | None:
    return digest(repr(sorted(each.text for each in assumed.values()))) if assumed else None


_EVERY_ASSUMPTION = Part("the register of assumptions", _assumptions_by_event, lambda _: None)
ASSUMED = Part(
    "the assumptions of {}",
    lambda store, id_: store.read(_EVERY_ASSUMPTION).get(id_, {}),
    _assumed_texts,
)


def _method_version(_: Store, name: str) -> int | None:
    method = installed_methods().get(name)
    return method.version if method else None


METHOD = Part("the version of the method {}", _method_version)
