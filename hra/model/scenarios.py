"""A scenario: typed findings and recordings, with each crew's recordings kept apart."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

from hra.base.errors import HraError
from hra.base.names import choices, listing
from hra.base.results import Shown
from hra.model.findings import Finding

# The crew of a recording that holds for all of them, as a scenario's alarm log does.
EVERY_CREW = "all"
# The scenario of all attached recordings, unless a saved one has that name.
ATTACHED = "attached"


@dataclass(frozen=True)
class Recording:
    """Attached evidence, as a scenario holds it. Only the findings `in_force` count.

    With a reason for a `cross_check`, its output stands beside the network. `rivals` name those
    that measure the same in another run. `marks`, such as uncalibrated, follow it to every figure.
    `covers` is how many slices it has, or None if it is on a static node.
    """

    name: str
    node: str
    crew: str
    in_force: tuple[Finding, ...]
    cross_check: str
    rivals: frozenset[str]
    marks: tuple[str, ...]
    provenance: str
    covers: int | None
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name} ({', '.join(self.marks)})" if self.marks else self.name


class Attachments(Protocol):
    """The recordings that a study has attached to a network."""

    @property
    def names(self) -> Sequence[str]: ...

    @property
    def fingerprint(self) -> str: ...

    def among(
        self, network: Any, names: Collection[str], typed: Sequence[Finding]
    ) -> Sequence[Recording]:
        """Whether one would count twice depends on the others, and on the typed findings."""


@dataclass(frozen=True)
class Scenario(Shown):
    """All that a probability is conditional on. It has no `name` unless it is saved.

    >>> scenario = study.networks.get().scenario("untrained crew")
    >>> "training" in scenario.frame()["node"].tolist()
    True
    """

    name: str = ""
    typed: tuple[Finding, ...] = ()
    recordings: tuple[Recording, ...] = ()
    crew: str = ""

    @cached_property
    def counted(self) -> tuple[Recording, ...]:
        return tuple(recording for recording in self.recordings if recording.in_force)

    @property
    def marks(self) -> tuple[str, ...]:
        return tuple(sorted({mark for recording in self.counted for mark in recording.marks}))

    @cached_property
    def crews(self) -> dict[str, tuple[Recording, ...]]:
        """The recordings that may be multiplied, by crew. A crew's rivals are each a run apart."""
        counted, runs = self.counted, dict[str, tuple[Recording, ...]]()
        named = dict.fromkeys(r.crew for r in counted if r.crew != EVERY_CREW)
        for crew in named or [EVERY_CREW]:
            members = [r for r in counted if r.crew in (crew, EVERY_CREW)]
            names = {recording.name for recording in members}
            common = tuple(recording for recording in members if not recording.rivals & names)
            apart = {f"{crew}, {r.name}": (*common, r) for r in members if r.rivals & names}
            runs |= apart or {crew: common}
        return runs

    def by_crew(self) -> dict[str, Self]:
        if len(self.crews) == 1:
            return dict.fromkeys(self.crews, self)
        return {crew: replace(self, recordings=own, crew=crew) for crew, own in self.crews.items()}

    def of_crew(self, crew: str | None) -> Self:
        if not crew:
            return self
        if not self.counted or crew not in self.crews:
            others = choices(crew, self.crews) if self.counted else "No recording is in it."
            raise HraError(f"There is no crew {crew} under {self.title}. {others}")
        return self.by_crew()[crew]

    def require_one_crew(self) -> None:
        if len(self.crews) > 1:
            raise HraError(
                f"The recordings are of {len(self.crews)} crews, and cannot be multiplied. "
                f"Name one as the `crew`: {'; '.join(self.crews)}. hra scenarios compares them."
            )

    @property
    def findings(self) -> tuple[Finding, ...]:
        """The typed ones first."""
        self.require_one_crew()
        return (*self.typed, *(f for recording in self.counted for f in recording.in_force))

    @property
    def title(self) -> str:
        return f"the scenario {self.name}" if self.name else "no saved scenario"

    def __str__(self) -> str:
        """To follow the word under."""
        if not self.counted:
            return self.title
        noun = "recordings" if len(self.counted) > 1 else "recording"
        text = f"{self.title}, with the {noun} {listing(map(str, self.counted), 4, 120)}"
        if len(self.crews) > 1:
            return f"{text}, as the mean of {len(self.crews)} crews"
        return f"{text}, for {self.crew}" if self.crew else text

    def to_dict(self) -> dict[str, Any]:
        recordings = [
            {"name": r.name, "crew": r.crew, "marks": r.marks, "provenance": r.provenance}
            for r in self.counted
        ]
        return {"name": self.name or None, "recordings": recordings}
