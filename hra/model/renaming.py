"""A node under a new name, or its states under theirs, wherever they are named."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from hra.model.spec import PREVIOUS, Value
from hra.weights.judgment import Acceptance, Judgment


@dataclass(frozen=True)
class Renaming:
    """`was` and `now` are all the node's states, before and after."""

    old: str
    new: str
    states: Mapping[str, str] = field(default_factory=dict)
    was: tuple[str, ...] = ()
    now: tuple[str, ...] = ()

    def concerns(self, name: str) -> bool:
        return self.old in (name, name.rpartition("@")[0])

    def name(self, name: str) -> str:
        """Also of the node at a slice, as stress@3 or stress@-1."""
        return self.new + name[len(self.old) :] if self.concerns(name) else name

    def state(self, name: str, state: str) -> str:
        return self.states.get(state, state) if self.concerns(name) else state

    def target(self, text: str) -> str:
        name, equals, state = text.partition("=")
        return self.name(name) + equals + self.state(name, state)

    def value(self, name: str, value: Value) -> Value | None:
        """A finding as a case states it, or None if it no longer fits."""
        if not self.concerns(name):
            return value
        places = {self.state(name, state): i for i, state in enumerate(self.was)}
        if isinstance(value, str):
            kept = {self.was[places[state]]: state for state in self.now if state in places}
            return (kept | {f"do({a})": f"do({b})" for a, b in kept.items()}).get(value)
        fits = self.now and places.keys() >= {*self.now} and len(value) == len(self.was)
        return tuple(value[places[state]] for state in self.now) if fits else None

    def of_judgment(self, judgment: Judgment) -> Judgment:
        names = {self.old + end: self.new + end for end in ("", PREVIOUS)}
        stated = judgment.setup.groups
        groups = {group: tuple(names.get(m, m) for m in stated[group]) for group in stated}
        moved = replace(
            judgment,
            items=tuple(names.get(item, item) for item in judgment.items),
            panel=tuple(answers.renamed(names) for answers in judgment.panel),
            setup=judgment.setup.model_copy(update={"groups": groups}),
        )
        accepted = Acceptance(reason=judgment.reason, answers=moved.fingerprint)
        return replace(moved, acceptance=accepted if judgment.reason else None)
