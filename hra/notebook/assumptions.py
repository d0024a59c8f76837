"""The register of assumptions: what rests on each, and what its variation does."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import choices, fold, listing
from hra.base.parameters import Ask
from hra.base.public import public
from hra.base.results import Shown
from hra.blocks.document import Block, Paragraph, Table
from hra.blocks.wording import scientific
from hra.failures.kinds import ASSUMED, ASSUMPTION, Assumption
from hra.failures.variations import Varied, read_variation
from hra.psa.psa import Psa
from hra.psa.register import Failures
from hra.store.store import Store

_Name = Annotated[str, Ask("Name", "Such as A1.")]
_EVENTS = Ask("Events", "That rest on it. * stands for any letters.", flag="--event", separator=";")
_VARIATION = Ask("Variation", "A recorded one that tests it.")
_CHANGES = Ask(
    "or its changes",
    "Changes that test it, as HFE-1=0.1 or HFE-1.action_stress=extreme. They are recorded.",
    flag="--vary",
    separator=";",
)


@dataclass(frozen=True)
class Tested(Shown):
    """`moves` are the HEPs and the total that its variation changes, from and to.

    `gaps` are what a reviewer would ask for.
    """

    name: str
    assumption: Assumption
    changes: str
    moves: dict[str, tuple[float, float]]
    total: tuple[float, float] | None
    gaps: tuple[str, ...]

    @property
    def effect(self) -> str:
        moves = {**self.moves, **({"the total": self.total} if self.total else {})}
        texts = [
            f"{name} {scientific(old)} → {scientific(new)}" for name, (old, new) in moves.items()
        ]
        tested = f"{self.assumption.variation} ({self.changes}): " if self.changes else ""
        return " ".join([tested + "; ".join(texts), *self.gaps]).strip()

    def to_dict(self) -> dict[str, Any]:
        figures = {"moves": self.moves, "total": self.total, "gaps": self.gaps}
        return {"name": self.name, **self.assumption.model_dump(), **figures}


@public
class Assumptions:
    def __init__(self, store: Store, failures: Failures, psa: Psa) -> None:
        self._store, self._failures, self._psa = store, failures, psa

    def all(self) -> dict[str, Assumption]:
        return self._store.all(ASSUMPTION)

    def of(self, id_: str) -> dict[str, Assumption]:
        """Those that this event rests on."""
        return dict(self._store.read(ASSUMED, id_))

    def set(
        self,
        name: _Name,
        text: Annotated[
            str | None, Ask("Assumption", "What is taken as given.", flag="--text")
        ] = None,
        basis: Annotated[str | None, Ask("Basis", "Why that is reasonable.")] = None,
        events: Annotated[Sequence[str] | None, _EVENTS] = None,
        variation: Annotated[str | None, _VARIATION] = None,
        changes: Annotated[Sequence[str], _CHANGES] = (),
        reason: str = "",
    ) -> Assumption:
        """Adds it, or changes what is given of it. A new text clears the reviews of its events."""
        name, register = name.strip(), self._failures
        with self._store.action(f"Set the assumption {name}", reason) as change:
            old = self._store.get(ASSUMPTION, name) or Assumption(text="")
            if changes:
                variation = variation or old.variation or name
                if variation in self._psa.variations() and variation != old.variation:
                    raise HraError(
                        f"The variation {variation} is another's. Name a new `variation`."
                    )
                self._psa.vary({variation: read_variation(changes, register.ids())}, record=True)
            if variation and variation not in (known := self._psa.variations()):
                others = choices(variation, known) if known else "Give the `changes` that test it."
                raise HraError(f"No variation {variation} is recorded. {others}")
            ids = None if events is None else register.matching(events)
            if ids is not None:
                ids = list(dict.fromkeys(id_ for each in ids for id_ in each.split(" > ")))
            given = {"text": text, "basis": basis, "variation": variation}
            stated = {key: value.strip() for key, value in given.items() if value is not None}
            new = Assumption(**vars(old) | stated | ({} if ids is None else {"events": ids}))
            if not (fold(name) and new.text):
                raise HraError("An assumption needs its `name` and its `text`.")
            before, after = {*old.events}, {*new.events}
            for id_ in sorted(before ^ after if old.text == new.text else before | after):
                register.require_reason(change, id_)
            change.put(ASSUMPTION, name, new)
        return new

    def remove(self, name: _Name, reason: str = "") -> None:
        """Its variation stays recorded."""
        with self._store.action(f"Remove the assumption {name}", reason) as change:
            for id_ in self._store.named(ASSUMPTION, name).events:
                self._failures.require_reason(change, id_)
            change.delete(ASSUMPTION, name)

    def tested(self, name: str | None = None) -> list[Tested]:
        """All of them, or that one."""
        with self._store.snapshot():
            return [
                self._tested(*named) for named in self.all().items() if name in (None, named[0])
            ]

    def _tested(self, name: str, assumption: Assumption) -> Tested:
        gaps = [] if assumption.events else ["No event is linked to it."]
        if unknown := listing(sorted({*assumption.events} - {*self._failures.ids()})):
            gaps.append(f"It names {unknown}, which the register lacks.")
        if (variation := self._psa.variations().get(assumption.variation)) is None:
            lost = f"Its variation {assumption.variation} is no longer recorded."
            gaps.append(lost if assumption.variation else "No variation tests it.")
            return Tested(name, assumption, "", {}, None, tuple(gaps))
        try:
            before, after = self._psa.vary({assumption.variation: variation}).values()
        except INPUT_ERRORS as error:
            return Tested(name, assumption, str(variation), {}, None, (*gaps, str(error)))
        moves = _moves(before, after, assumption.events)
        if assumption.events and not moves:
            gaps.append("Its variation moves none of the HEPs that rest on it.")
        total = (before.total, after.total) if before.total and after.total is not None else None
        return Tested(name, assumption, str(variation), moves, total, tuple(gaps))


def _moves(before: Varied, after: Varied, events: Sequence[str]) -> dict[str, tuple[float, float]]:
    old, new = before.heps | before.joints, after.heps | after.joints
    return {
        name: (hep, new[name])
        for name, hep in old.items()
        if not {*name.split(" > ")}.isdisjoint(events) and not math.isclose(hep, new[name])
    }


def assumption_blocks(tested: Sequence[Tested]) -> Iterator[Block]:
    rows = [
        (
            each.name,
            "\n".join(filter(None, [each.assumption.text, _basis(each.assumption)])),
            ", ".join(each.assumption.events),
            each.effect,
        )
        for each in tested
    ]
    if rows:
        yield Table(
            "The assumptions", ("Name", "Assumption", "Rests on it", "If it is wrong"), rows, 4
        )
    else:
        yield Paragraph("No assumption is in the register.")


def _basis(assumption: Assumption) -> str:
    return f"Basis: {assumption.basis}" if assumption.basis else ""
