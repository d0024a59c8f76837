"""The register and its dependence, in the formats of a PSA."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from defusedxml.ElementTree import fromstring

from hra.base.errors import HraError, naming
from hra.base.files import read_file
from hra.base.names import listing
from hra.failures.assessment import Assessment
from hra.failures.psa_lines import BasicEvent, Conditions
from hra.failures.register import Register
from hra.psa import mard_writing
from hra.psa.carried import Carried, Placing
from hra.psa.dependent_events import DependentEvent, Export, Names
from hra.psa.kinds import BASIC_EVENTS, stored_descriptions, stored_lines
from hra.psa.mard_writing import Derived
from hra.psa.open_psa_reading import TOP
from hra.psa.open_psa_writing import Document
from hra.psa.psa import Psa
from hra.psa.quantifier import Quantifier
from hra.store.kinds import THE_ONE
from hra.store.store import Store
from networks.formats.markup import parse_xml

_FEW_CUT_SETS = 500
_INDEPENDENT = "It has the single HEPs alone. Their dependence is in the .FAY and .BEI exports."


class Exporter:
    def __init__(self, store: Store, register: Register, events: Sequence[Assessment]) -> None:
        self._store, self._register, self._events = store, register, events
        self._psa, self._lines = Psa(store, register), stored_lines(store)
        self._dependences = register.dependences()

    @cached_property
    def _quantifier(self) -> Quantifier | None:
        return self._psa.quantifier() if self._psa.has_cut_sets else None

    @cached_property
    def _export(self) -> Export:
        dependences, quantifier = self._dependences, self._quantifier
        own = self._register.figures_for(dependences, dependences.registered)
        heps = dependences.rules.followed(own, dependences.stated_levels)
        spelt = [actions.failing for actions in quantifier.gathered.actions] if quantifier else []
        return Export(dependences, heps, spelt)

    def _carried(self, with_rules: bool = False) -> Carried:
        settings, dependences = self._register.settings, self._dependences
        events = {
            event.id: Placing(
                hep=hep,
                type=event.type,
                timeline=event.timeline and event.timeline.as_stated(),
                dependence=event.dependence,
            )
            for event, hep in ((assessment.event, assessment.hep) for assessment in self._events)
            if event.type or event.timeline or event.dependence
        }
        return Carried(
            floor=settings.floor,
            joint_floor=settings.joint_floor,
            screening=dependences.screening,
            events=events,
            combinations=tuple(dependences.assessed),
            rules=dependences.rules.theirs if with_rules else (),
        )

    def _copies(self) -> dict[str, float]:
        """The PSA's dependent copies that the register does not hold."""
        heps, registered = self._export.heps, self._dependences.registered
        return {
            n: heps[n] for n in self._dependences.rules.copies if n in heps and n not in registered
        }

    def _derived(self, every_copy: bool = False) -> Iterator[Derived]:
        """The copies that have risen with their parents, and our own dependent events."""
        for name, hep in self._copies().items():
            line = self._lines[name]
            if every_copy or not math.isclose(hep, line.probability):
                yield Derived(name, "", BasicEvent(probability=hep, **line.conditions._asdict()))
        quantifier = self._quantifier
        conditions = quantifier.gathered.matrix.header.conditions if quantifier else Conditions()
        for event in self._export.in_one_chain():
            line = BasicEvent(probability=event.probability, **conditions._asdict())
            yield Derived(event.name, event.description, line)

    def mard(
        self, suffix: str, project: str | None, raised: float | None
    ) -> tuple[bytes, list[str]]:
        project = project or re.sub(r"[^A-Za-z0-9-]", "_", self._store.path.stem.upper())[:48]
        events, in_psa = self._events, self._lines
        if suffix == ".beh":
            lines, notes = mard_writing.worksheets(events, project, in_psa)
            if self._dependences.assessed or self._dependences.screening:
                notes.append(_INDEPENDENT)
        elif suffix == ".bed":
            lines, notes = mard_writing.descriptions(events, [*self._derived()], project)
        elif suffix == ".bei" and raised is not None:
            derived = [*self._derived(every_copy=True)]
            lines, notes = mard_writing.raised_events(events, derived, project, in_psa, raised)
        elif suffix == ".bei":
            lines, notes = mard_writing.basic_events(events, [*self._derived()], project, in_psa)
            if count := len(self._export.in_one_chain()):
                notes.append(f"Its {count:,} dependent event(s) need the rules of the .FAY export.")
        else:
            ours = [event.rule for event in self._export.in_one_chain()]
            if not (ours or self._dependences.rules.theirs):
                raise HraError("The study has no dependence between errors to export.")
            theirs = self._dependences.rules.theirs
            lines, notes = mard_writing.substitutions(ours, theirs, self._carried(), project)
        if suffix in (".bei", ".bed"):
            lines[1:1] = [f"* {event.id}: {event.caveat}" for event in events if event.caveat]
        content = "".join(f"{line}\r\n" for line in lines).encode()
        if not content.isascii():
            notes.append("It has letters beyond ASCII, as UTF-8.")
        return content, notes

    def open_psa(self, model: Path | None, wants_tree: bool) -> tuple[bytes, list[str]]:
        """With the cut sets as a fault tree, where that is needed or wanted."""
        basic = self._store.get(BASIC_EVENTS, THE_ONE)
        ids = (*self._dependences.registered, *self._lines)
        document = Document(basic.model_names if basic else {}, ids)
        for assessment in self._events:
            document.add_event(assessment)
        for name, hep in self._copies().items():
            if not math.isclose(hep, self._lines[name].probability):
                document.add_figure(name, "", hep, dependent="true")
        substitutions, notes, warning = self._export.all_at_once(), document.notes, ""
        for event in substitutions or ():
            document.add_substitution(event)
        if substitutions is None:
            wants_tree = wants_tree or self._needs_tree()
            place = (
                f"in the gate {TOP} alone" if wants_tree else "in a fault tree, if you ask for it"
            )
            warning = (
                "Open-PSA cannot hold substitutions that overlap, as these would. A model's own "
                f"gates take the single HEPs, and the dependence and the joint floor are {place}."
            )
            notes.append(warning)
        if wants_tree:
            notes.append(self._add_tree(document))
        if substitutions or wants_tree:
            notes.append("Run SCRAM with --zbdd --rare-event. Its default makes no substitutions.")
        document.describe(warning, self._carried(with_rules=True))
        holds_dependence = substitutions is not None or wants_tree
        return self._content(document, model, holds_dependence), notes

    def _needs_tree(self) -> bool:
        """A large one would hold up a tool that is after the HEPs, where nothing is assessed."""
        if self._dependences.assessed or self._quantifier is None:
            return bool(self._dependences.assessed)
        is_small = len(self._quantifier.gathered.matrix) <= _FEW_CUT_SETS
        return is_small or self._dependences.screening is not None

    def _content(self, document: Document, model: Path | None, replaces_rules: bool) -> bytes:
        if model is None:
            return document.content()
        content = read_file(model).content
        with naming(model.name):
            if (read := parse_xml(content)).tag != "opsa-mef":
                raise HraError("it is no Open-PSA model.")
        return document.within(fromstring(content), read, replaces_rules)

    def _add_tree(self, document: Document) -> str:
        """Returns what it holds."""
        document.start_tree()
        tree = _Tree(document, self._export.one_each(), stored_descriptions(self._store))
        if quantifier := self._quantifier:
            products = list(tree.products(quantifier, self._export))
            end_state = quantifier.gathered.matrix.header.end_state
            document.add_top(TOP, f"The cut sets of {end_state}, with their dependence", products)
            return f"The gate {TOP} has the cut sets with their dependence, and gives the total."
        if not self._dependences.assessed:
            raise HraError("The study has no cut sets and no combinations to write as a tree.")
        for names in map(frozenset, (c.events for c in self._dependences.assessed)):
            product = tree.of_actions(names, self._export.heps)
            document.add_top(f"ALL-{min(names)}", f"{listing(sorted(names), 8)} fail", [product])
        return f"{TOP} has a gate for each combination, since the study has no cut sets."


class _Tree:
    """Cut sets as products of events that are defined as they are first used."""

    def __init__(
        self, document: Document, dependent: dict[Names, DependentEvent], texts: dict[str, str]
    ) -> None:
        self._document, self._dependent, self._texts = document, dependent, texts

    def _event(self, name: str, figure: float) -> str:
        return self._document.add_figure(name, self._texts.get(name, ""), figure)

    def of_actions(self, names: Names, heps: Mapping[str, float]) -> list[str]:
        event = self._dependent.get(names)
        kept = names.difference(event.rule.parents) if event else names
        own = [self._event(name, heps[name]) for name in sorted(kept)]
        return [*own, self._document.add_dependent(event)] if event else own

    def products(self, quantifier: Quantifier, export: Export) -> Iterator[list[str]]:
        """A success is an event of its own, so that every tool keeps it in the product."""
        gathered, add = quantifier.gathered, self._document.add_figure
        matrix, figures = gathered.matrix, {**gathered.figures, **quantifier.heps}
        ours, values = quantifier.dependences.rules.ours, quantifier.values()
        bearing = [export.bearing(actions.failing) for actions in gathered.actions]
        actions = [self.of_actions(names, figures) for names in bearing]
        places = zip(gathered.group.tolist(), matrix.branch.tolist(), strict=True)
        for row, (group, branch) in enumerate(places):
            rest = {
                name: 1 - figures[name[1:]] if name[0] == "/" else figures[name]
                for name in matrix.events(row)
                if name not in bearing[group] and name not in ours
            }
            if math.prod(rest.values()) > 1:
                # No probability is above 1, so a frequency goes in with the events beside it.
                events = matrix.events(row)
                if values[row] > 1:
                    raise HraError(
                        f"The cut set {listing(events)} has a frequency above 1, "
                        "which a fault tree cannot hold. Export MAR-D files."
                    )
                yield [add(f"CUT-SET-{row + 1}", " * ".join(events), float(values[row]))]
                continue
            if max(rest.values(), default=0) > 1:
                product = math.prod(rest.values())
                names = [add(f"REST-OF-CUT-SET-{row + 1}", " * ".join(rest), product)]
            else:
                names = [
                    add(f"NOT-{n[1:]}", f"{n[1:]} succeeds", p)
                    if n[0] == "/"
                    else self._event(n, p)
                    for n, p in rest.items()
                ]
            if len(matrix.branches) > 1 or not (names or actions[group]):
                # It keeps a tool from absorbing one sequence's cut set in another's.
                own = matrix.branches[branch]
                label = " ".join(filter(None, [own.end_state, own.tree, own.sequence]))
                names.append(add(f"BRANCH-{branch + 1}", label, 1.0))
            yield [*names, *actions[group]]
