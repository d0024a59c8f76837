"""The study's copy of the PSA, quantified with the register. Each step is kept until it changes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from hra.base.errors import HraError, NeedsInputError
from hra.base.names import choices
from hra.base.parameters import Ask
from hra.base.results import Shown
from hra.failures.imported import origin_of
from hra.failures.kinds import FAILURE
from hra.failures.psa_lines import RANDOM
from hra.failures.register import Register
from hra.psa.carried import OUR_ENDING
from hra.psa.initiators import nearest, require_initiators
from hra.psa.kinds import (
    BASIC_EVENTS,
    CUT_SETS,
    DISMISSAL,
    SUBSTITUTIONS,
    BasicEvents,
    CutSets,
    looks_human,
    stored_descriptions,
    stored_lines,
)
from hra.psa.listing import Occurrences, SequenceResult, occurrences, sequence_results
from hra.psa.matrix import Gathered, Matrix, gather
from hra.psa.quantifier import Quantifier
from hra.psa.queue import FailingTogether, queue_of
from hra.psa.risk import Importance, importances_of
from hra.store.kinds import THE_ONE, Kind
from hra.store.reads import Cache
from hra.store.store import Store
from networks.inference import without_collection

NO_CUT_SETS = "The study has no cut sets. Import the PSA's .ESC and .BEI files."
Events = Annotated[str, Ask("Events", "Those that must all fail.", metavar="ID...")]
# An import, an export and a sign-off each ask afresh, so the last one is kept, under its hash.
_last_read: dict[str | None, Matrix] = {}


@dataclass(frozen=True)
class Candidate(Shown):
    """A basic event that may be a human action, and is not in the register."""

    name: str
    description: str
    probability: float


@dataclass(frozen=True)
class TreeInitiator(Shown):
    """While a tree has no `initiator`, the one with the nearest name is `proposed`."""

    tree: str
    initiator: str | None
    proposed: str | None
    frequency: float | None


class Quantified:
    def __init__(self, store: Store, failures: Register) -> None:
        self._store, self._failures = store, failures
        self._candidates = Cache[list[Candidate]](store)
        self._quantifier = Cache[Quantifier](store)
        self._gathered: tuple[object, Gathered] | None = None

    @property
    def has_cut_sets(self) -> bool:
        return self._store.hash(CUT_SETS, THE_ONE) is not None

    def basic_events(self) -> BasicEvents:
        if (basic := self._store.get(BASIC_EVENTS, THE_ONE)) is None:
            raise NeedsInputError(
                "The study lacks the PSA's basic events. "
                "Import its .BEI file, its Open-PSA model, or a table with --basic-events."
            )
        return basic

    def figures(self) -> dict[str, float]:
        """The PSA's own."""
        return {name: line.probability for name, line in stored_lines(self._store).items()}

    def matrix(self) -> Matrix:
        with self._store.snapshot():
            if (content := self._store.hash(CUT_SETS, THE_ONE)) is None:
                raise NeedsInputError(NO_CUT_SETS)
            if (matrix := _last_read.get(content)) is None:
                _last_read.clear()
                with without_collection():
                    matrix = _last_read[content] = Matrix(self._store.require(CUT_SETS, THE_ONE))
        return matrix

    @property
    def end_state(self) -> str:
        return self.matrix().header.end_state

    def origins(self) -> list[str]:
        kinds: list[Kind[Any]] = [BASIC_EVENTS, SUBSTITUTIONS]
        held = [self.matrix().header] if self.has_cut_sets else []
        held += filter(None, (self._store.get(kind, THE_ONE) for kind in kinds))
        return list(dict.fromkeys(origin_of(document.source) for document in held))

    def knows(self, name: str) -> bool:
        """Whether the register or any of the PSA's files names this event."""
        ids = self._store.hashes(FAILURE)
        known = ids, self._failures.rules().names, stored_lines(self._store)
        return any(name in names for names in known)

    def dismissed(self) -> dict[str, str]:
        return {name: dismissal.reason for name, dismissal in self._store.all(DISMISSAL).items()}

    def candidates(self) -> list[Candidate]:
        """By their names and descriptions. The analyst has not yet said what they are."""

        def find() -> list[Candidate]:
            texts = stored_descriptions(self._store)
            decided = {*self._failures.ids(), *self.dismissed()}
            return [
                Candidate(name, texts.get(name, ""), figure)
                for name, figure in self.figures().items()
                if name not in decided
                and looks_human(name, texts.get(name, ""))
                and figure <= 1
                and not OUR_ENDING.search(name)
            ]

        return list(self._candidates.get(None, find))

    def human(self) -> dict[str, None]:
        """The register's events, and the candidates."""
        return dict.fromkeys([*self._failures.ids(), *(c.name for c in self.candidates())])

    def quantifier(self) -> Quantifier:
        """The cut sets with the register's HEPs and dependences."""
        with self._store.snapshot():
            # A plug-in may have come or gone since.
            if any(event.has_plugins for event in self._failures.events()):
                return self._quantify()
            return self._quantifier.get(None, self._quantify)

    def _quantify(self) -> Quantifier:
        matrix, dependences = self.matrix(), self._failures.dependences()
        followed = frozenset([*self.human(), *dependences.rules.names])
        key = followed, matrix, self._store.hash(BASIC_EVENTS, THE_ONE)
        # Another thread may be reading another revision.
        if (kept := self._gathered) is None or kept[0] != key:
            basic = self.basic_events()
            _refuse_other_model_type(matrix.header)
            require_initiators(matrix.header)
            gathered = gather(matrix, self.figures(), followed, basic.initiating, basic.source.file)
            self._gathered = kept = key, gathered
        named = [*matrix.names, *dependences.rules.names]
        return Quantifier(kept[1], dependences, self._failures.figures_for(dependences, named))

    def total(self) -> float:
        return self.quantifier().total()

    def importances(self) -> tuple[Importance, ...]:
        with self._store.snapshot():
            return importances_of(self.quantifier(), self.human())

    def queue(self) -> tuple[FailingTogether, ...]:
        """The actions that fail together: first those that are open, by what is at stake."""
        with self._store.snapshot():
            return queue_of(self.quantifier(), self.human())

    def cut_sets(self, *events: Events, most: int | None = None) -> Occurrences:
        """Those that hold all these events, or their dependent copies."""
        with self._store.snapshot():
            quantifier, texts = self.quantifier(), stored_descriptions(self._store)
            known = {*quantifier.gathered.figures, *quantifier.dependences.registered}
            for name in (name for name in events if name not in known):
                raise HraError(f"The study has no event {name}. {choices(name, sorted(known))}")
            own = {event.id: event.description for event in self._failures.events()}
        return occurrences(quantifier, events, most, texts | {n: t for n, t in own.items() if t})

    def sequences(self) -> list[SequenceResult]:
        """The result of each sequence, or else of each end state, beside the PSA's own."""
        return sequence_results(self.quantifier())

    def initiators(self) -> list[TreeInitiator]:
        """Of each event tree whose cut sets lack theirs."""
        with self._store.snapshot():
            header, basic, figures = self.matrix().header, self.basic_events(), self.figures()
        listed = []
        for tree in dict.fromkeys(branch.tree for branch in header.branches if branch.tree):
            known = header.trees.get(tree) or None
            proposed = None if known else nearest(tree, basic.initiating) or None
            listed.append(
                TreeInitiator(tree, known, proposed, figures.get(known or proposed or ""))
            )
        return listed

    def set_initiators(
        self, events: Mapping[str, str], accept: bool = False, reason: str = ""
    ) -> list[TreeInitiator]:
        """By event tree. With `accept`, each other tree that has none takes the one proposed."""
        with self._store.action("Name the initiating events of event trees", reason) as change:
            trees = {listed.tree: listed for listed in self.initiators()}
            chosen = {tree: t.proposed for tree, t in trees.items() if accept and t.proposed}
            basic = self.basic_events()
            known = {name: id_ for id_, name in basic.model_names.items()} | {
                n: n for n in basic.events
            }
            for tree, event in events.items():
                if tree not in trees:
                    others = choices(tree, trees) if trees else "The cut sets hold their own."
                    raise HraError(f"There is no event tree {tree}. {others}")
                if event not in known:
                    raise HraError(f"The PSA has no basic event {event}. {choices(event, known)}")
                chosen[tree] = known[event]
            cut_sets = self._store.require(CUT_SETS, THE_ONE)
            change.put(
                CUT_SETS, THE_ONE, cut_sets.model_copy(update={"trees": cut_sets.trees | chosen})
            )
        return self.initiators()


def _refuse_other_model_type(cut_sets: CutSets) -> None:
    """Where it was not kept, it may still show in the end state's name, as in CD FIRE/CD."""
    named = re.fullmatch(r".+ (\S+)/\S+", cut_sets.end_state)
    if cut_sets.model_type is None and named and named[1].upper() != RANDOM:
        raise NeedsInputError(
            f"The cut sets are of the model type {named[1]}, "
            "and the study has only the PSA's probabilities for random failures. "
            "Import its .ESC and .BEI files again."
        )
