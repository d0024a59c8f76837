"""Merging the documents other than reports and ratings, so that neither side's work is lost."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from event_reports.taxonomy import Taxonomy
from hra.base.errors import HraError
from hra.base.names import listing
from hra.failures.kinds import FAILURE, FAILURE_SETTINGS, FREEZE, REVIEW, Freeze, Review
from hra.network.kinds import NETWORK, NETWORK_RESULT
from hra.psa.kinds import DISMISSAL
from hra.ratings.kinds import DECISION, EXCLUSION, FACTOR_RESULT, FACTOR_SETTINGS, TAXONOMY
from hra.ratings.marks import Conflicts
from hra.store.kinds import ABOUT, About
from hra.store.store import THE_ONE, Address, Change, Store
from hra.study.kinds import KINDS, MERGE
from hra.study.outline import SECTIONS
from hra.weights.comparisons import Comparisons
from hra.weights.kinds import COMPARISONS

# Results follow from the others, and a record of a merge is the same work on both sides.
_DERIVED = (FACTOR_RESULT, NETWORK_RESULT, MERGE)
# The rest of an event gives its HEP, and is never pieced together from two versions.
_EVENT_TEXTS = ("description", "cues", "procedures", "assumptions", "reports")
_ASSESSMENT = "assessment"
_LONGEST_SHOWN = 300


class Edit(NamedTuple):
    """The hashes of a document in the copy: before its new actions, and after them."""

    base: str | None
    theirs: str | None


class _Versions(NamedTuple):
    base: Any
    ours: Any
    theirs: Any


def _name_of(address: Address) -> str:
    key = "" if address.key == THE_ONE else address.key
    kind = "report's text" if address.kind == ABOUT.name else address.kind
    return " ".join(filter(None, [kind, address.scope, key]))


def read_version(store: Store, address: Address, hash_: str | None) -> Any:
    if address.kind not in KINDS:
        raise HraError(f"{store.path} holds a {address.kind}, which is unknown. Upgrade hra.")
    return hash_ and store.version(KINDS[address.kind], address, hash_)


class Documents:
    """`taken` names what came in."""

    def __init__(
        self,
        store: Store,
        change: Change,
        copy: Store,
        conflicts: Conflicts,
        inputs_of: Callable[[str], Mapping[str, str | None]],
    ) -> None:
        self._store, self._change, self._copy = store, change, copy
        self._conflicts, self._inputs_of = conflicts, inputs_of
        self._is_blind = bool(copy.require(ABOUT, THE_ONE).rater)
        self._clashes: list[str] = []
        self.taken: list[str] = []
        self.notes: list[str] = []

    def merge(self, edits: Mapping[Address, Edit]) -> None:
        # Whether a review holds depends on everything else.
        for address in sorted(edits, key=lambda each: each.kind == REVIEW.name):
            ours, (base, theirs) = self._store.hash_at(address), edits[address]
            if ours != theirs:
                versions = _Versions(
                    read_version(self._copy, address, base),
                    read_version(self._store, address, ours),
                    read_version(self._copy, address, theirs),
                )
                self._merge(address, versions)
        self._drop_stray_reviews()
        if self._clashes and self._conflicts == "stop":
            raise HraError(
                f"{self._copy.path.name} and this study have both changed: "
                f"{listing(self._clashes, 6, 90)}. Give --conflicts copy or here to say which "
                "stand."
            )

    def _drop_stray_reviews(self) -> None:
        """As removing or renaming an event does."""
        for id_ in sorted({*self._store.keys(REVIEW)} - {*self._store.keys(FAILURE)}):
            review = self._store.require(REVIEW, id_)
            self._change.delete(REVIEW, id_)
            self.notes.append(
                f"{id_} was {review.status} by {review.by} on one side, and removed or renamed on "
                "the other. The review has lapsed."
            )

    def _merge(self, address: Address, versions: _Versions) -> None:
        kind, name = KINDS[address.kind], _name_of(address)
        if kind is TAXONOMY and self._is_blind:
            versions = _with_our_codes(versions)
        base, ours, theirs = versions
        if kind is ABOUT:
            self._put(address, self._about(versions))
        elif kind is FREEZE and (theirs or ours != base):
            self._freeze(address.key, theirs)
        elif ours in (base, theirs):
            self._put(address, theirs)
        elif kind in _DERIVED:
            return
        elif kind is NETWORK and theirs:
            key = self._put_apart(address, versions, "name")
            self.notes.append(
                f"The {name} was changed in both. The copy's is now {key}. Failure events, "
                f"evidence and analyses stay with {address.key}."
            )
        elif kind is COMPARISONS and theirs:
            self._comparisons(address, versions)
        elif ours and theirs and _decide_alike(ours, theirs):
            self._left(name, theirs, "was made in both")
        elif kind is REVIEW and ours and theirs:
            self._review(address, ours, theirs)
        elif kind is FAILURE and all(versions):
            parts = self._parts(name, *map(_event_parts, versions))
            self._put(address, ours.model_copy(update=parts.pop(_ASSESSMENT) | parts))
        elif kind is FAILURE_SETTINGS and ours and theirs:
            parts = self._parts(name, vars(base or kind.type()), vars(ours), vars(theirs))
            self._put(address, ours.model_copy(update=parts))
        else:
            self._put(address, self._chosen(name, ours, theirs))

    def _put(self, address: Address, document: BaseModel | None) -> None:
        kind, (_, scope, key) = KINDS[address.kind], address
        if document is None:
            is_changed = self._change.delete(kind, key, scope)
        elif is_changed := document != self._store.get(kind, key, scope):
            self._change.put(kind, key, document, scope)
        if is_changed and kind not in _DERIVED:
            self.taken.append(_name_of(address) + ("" if document else " (removed)"))
        if is_changed and kind is FACTOR_SETTINGS:
            # A result has no hash of its settings, so the two travel together.
            result = Address(FACTOR_RESULT.name, "", key)
            self._put(result, self._copy.get(FACTOR_RESULT, key))

    def _chosen(self, name: str, ours: Any, theirs: Any) -> Any:
        self._clashes.append(name)
        if self._conflicts != "copy":
            self._left(name, theirs, "was changed in both", ours)
            return ours
        self.notes.append(
            f"The {name} was changed in both, and the copy's stands. This study had: "
            f"{_said(ours, theirs)}."
        )
        return theirs

    def _left(self, name: str, theirs: Any, why: str, ours: Any = None) -> None:
        if theirs or ours:
            self.notes.append(
                f"The {name} {why}, and stays as it is here. The copy has: {_said(theirs, ours)}."
            )

    def _parts(
        self, name: str, base: Mapping[Any, Any], ours: Mapping[Any, Any], theirs: Mapping[Any, Any]
    ) -> dict[Any, Any]:
        """Each part from the side that changed it. None is a part that is not there."""
        merged = {}
        for part in {**ours, **theirs}:
            was, here, there = (each.get(part) for each in (base, ours, theirs))
            if here == was or there in (was, here):
                merged[part] = there if here == was else here
            else:
                merged[part] = self._chosen(f"{name} ({part})", here, there)
        return merged

    def _about(self, versions: _Versions) -> About:
        ours: About = versions.ours
        base, here, there = map(_about_parts, versions)
        if self._is_blind:
            # Its rater has not seen this study's text, and so can only add to it.
            for part in [part for part in base | there if part in here]:
                if there.get(part) not in (None, base.get(part), here[part]):
                    self._left(f"report's text ({part})", there[part], "is not in a blind copy")
                base[part] = there[part] = here[part]
            there["sections"] = base.get("sections")
        parts = self._parts("report's text", base, here, there)

        def under(prefix: str) -> dict[str, str]:
            named = ((part, text) for part, text in parts.items() if part.startswith(prefix))
            return {part.removeprefix(prefix): text for part, text in named if text}

        texts, sections = under("text: "), parts.get("sections")
        if sections:
            # A heading that only one side knew of has not been left out by the other.
            knew = [each.texts for each in (ours, versions.theirs) if each.sections == sections]
            sections += tuple(h for h in texts if h not in (*SECTIONS, *knew[0], *sections))
        update = {"title": parts["title"], "summary": parts.get("summary") or ""}
        return ours.model_copy(
            update=update | {"block": under("block: "), "texts": texts, "sections": sections}
        )

    def _freeze(self, name: str, theirs: Freeze | None) -> None:
        """No choice replaces a sign-off."""
        held = self._store.all(FREEZE)
        if theirs is None or theirs in held.values():
            return
        key = name
        while key.casefold() in map(str.casefold, held):
            key = f"{key} ({self._copy.path.stem})"
        self._put(Address(FREEZE.name, "", key), theirs)
        self.notes.append(
            f"Its sign-off {name} is listed here as {key}. That covers the copy as it was, and its "
            "report is printed from the copy, so keep that."
        )

    def _review(self, address: Address, ours: Review, theirs: Review) -> None:
        """The one that holds for the merged event, and of two the higher."""
        if not self._store.hash(FAILURE, address.key):
            return
        inputs = self._inputs_of(address.key)

        def rank(review: Review) -> tuple[bool, bool]:
            holds = all(review.inputs.get(key) == hash_ for key, hash_ in inputs.items())
            return holds, review.status == "approved"

        kept, other = (theirs, ours) if rank(theirs) > rank(ours) else (ours, theirs)
        self._put(address, kept)
        self.notes.append(
            f"{address.key} was reviewed in both. It stands as {kept.status} by {kept.by}, and was "
            f"also {other.status} by {other.by} on {other.time[:10]}."
        )

    def _comparisons(self, address: Address, versions: _Versions) -> None:
        """Answers to different pairs are one expert's. Two answers to one pair may be two's."""
        name, (_, ours, theirs) = _name_of(address), versions
        was, here, there = map(_answers, versions)
        clash = any(
            here.get(pair) != was.get(pair) != there.get(pair) != here.get(pair)
            for pair in here | there
        )
        apart = f"{address.key} ({self._copy.path.stem})"
        if (
            ours
            and set(ours.items) == set(theirs.items)
            and not self._store.hash(COMPARISONS, apart, address.scope)
            and (not clash or self._conflicts in ("copy", "here"))
        ):
            pairs = tuple(filter(None, self._parts(name, was, here, there).values()))
            remarks = tuple(dict.fromkeys(ours.remarks + theirs.remarks))
            synthetic = ours.synthetic or theirs.synthetic
            update = {"pairs": pairs, "remarks": remarks, "synthetic": synthetic}
            self._put(address, ours.model_copy(update=update))
        else:
            key = self._put_apart(address, versions, "expert")
            self.notes.append(f"The {name} were changed in both. The copy's are now by {key}.")

    def _put_apart(self, address: Address, versions: _Versions, field: str) -> str:
        """Under a free name, or in place of what an earlier merge of this copy put apart."""
        kind, (_, scope, name) = KINDS[address.kind], address
        base, _, theirs = versions
        while (held := self._store.get(kind, name, scope)) and held != (
            base and base.model_copy(update={field: name})
        ):
            name = f"{name} ({self._copy.path.stem})"
        self._change.put(kind, name, theirs.model_copy(update={field: name}), scope)
        return name


def _with_our_codes(versions: _Versions) -> _Versions:
    """A blind copy's taxonomy has none, which is no change to them."""
    codes = {factor.id: factor.codes for factor in versions.ours.factors}

    def coded(taxonomy: Taxonomy) -> Taxonomy:
        factors = tuple(
            each.model_copy(update={"codes": codes.get(each.id, each.codes)})
            for each in taxonomy.factors
        )
        return taxonomy.model_copy(update={"factors": factors})

    return _Versions(*map(coded, versions))


def _decide_alike(ours: Any, theirs: Any) -> bool:
    """Whether they differ only in who said so, and why."""
    if isinstance(ours, DECISION.type):
        return bool((ours.value, ours.originals) == (theirs.value, theirs.originals))
    return isinstance(ours, (EXCLUSION.type, DISMISSAL.type))


def _about_parts(about: About) -> dict[str, Any]:
    parts = {"title": about.title, "summary": about.summary, "sections": about.sections}
    parts |= {f"block: {name}": text for name, text in about.block.items()}
    parts |= {f"text: {heading}": text for heading, text in about.texts.items()}
    return {part: value for part, value in parts.items() if value}


def _event_parts(event: BaseModel) -> dict[str, Any]:
    fields = dict(vars(event))
    return {name: fields.pop(name) for name in _EVENT_TEXTS} | {_ASSESSMENT: fields}


def _answers(comparisons: Comparisons | None) -> dict[str, Any]:
    pairs = comparisons.pairs if comparisons else ()
    return {" and ".join(sorted((each.a, each.b))): each for each in pairs}


def _said(version: Any, other: Any) -> str:
    """What it has that the other version has not."""
    if not isinstance(version, BaseModel | dict):
        return "nothing" if version in (None, "") else str(version)
    fields, others = (
        dict(each) if isinstance(each, BaseModel | dict) else {} for each in (version, other)
    )
    differing = (
        f"{name} ({_said(value, others.get(name))})"
        for name, value in fields.items()
        if value != others.get(name) and (value or others.get(name) or value == 0)
    )
    return listing(differing, 8, _LONGEST_SHOWN)
