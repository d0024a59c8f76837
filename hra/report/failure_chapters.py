"""The report's chapters on the failure events, their dependence, and their sign-off."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.names import listing
from hra.blocks.document import Block, Heading, Links, Note, Paragraph
from hra.failures import blocks as failures
from hra.failures.dependence import Combination
from hra.failures.events import FailureEvent
from hra.failures.order import Times
from hra.methods.registry import require_method
from hra.notebook.activities import activity_blocks
from hra.notebook.assumptions import assumption_blocks
from hra.notebook.consistency import consistency_blocks
from hra.notebook.methods import definition_blocks
from hra.notebook.sources import sources_blocks
from hra.psa import blocks as totals
from hra.psa import cut_set_blocks, dependence_blocks
from hra.report.chapters import or_why_not
from hra.study import verification_blocks as verification
from hra.study.grounds.blocks import leaning_blocks
from hra.study.study import Study

# Their sources stand on each event's sheet.
_UNPUBLISHED = ("network", "steps", "value", "parts", "latent", "counts")
_MOST_IN_FULL, _MOST_CUT_SETS = 10, 3


class FailureChapters:
    """`frozen` is the name of the revision that is printed. `drifted` are its signed HEPs that
    today's rules give otherwise."""

    def __init__(self, study: Study, frozen: str | None) -> None:
        self.study, self.events = study, study.failures.all()
        self.reviews = [study.failures.review_of(event.id) for event in self.events]
        for event in self.events if frozen else ():
            for problem in event.plugin_problems:
                raise HraError(
                    f"{frozen} cannot be printed as it was signed. {event.id}: {problem}"
                )
        self.drifted = study.freezes.moves(frozen) if frozen else []
        earlier = [name for name in study.freezes.all() if name != frozen]
        self.moves = {name: study.freezes.moves(name) for name in earlier[-1:]}
        self.moves |= {frozen: self.drifted} if frozen and self.drifted else {}

    def by_heading(self) -> dict[str, Iterator[Block]]:
        return {
            "Scope and assumptions": self._assumptions(),
            "Failure events": self._events(),
            "Dependence and the PSA": self._dependence(),
            "What moves the HEPs": self._analyses(),
            "Changes since sign-off": self._changes(),
        }

    def methods(self) -> set[str]:
        """The keys of the references that the register as a whole calls for."""
        register = self.study.failures
        uses = {
            "beta": self.events,
            "dependence": register.dependent() or register.combinations() or register.pairs(),
        }
        return {key for key, is_used in uses.items() if is_used}

    def references(self) -> set[str]:
        """Those of the events' own methods."""
        names = {name for assessment in self.events for name in assessment.figures}
        references = {require_method(name).reference for name in names if name not in _UNPUBLISHED}
        if any(
            key.startswith("sacada")
            for a in self.events
            for c in a.contexts.values()
            for key in c.values
        ):
            references.add(require_method("counts").reference)
        return {*filter(None, references), *(own.reference for own in self.study.methods.own())}

    def summary(self) -> Iterator[Block]:
        if self.events:
            yield Links("See", [("each event's sheet", "Failure events")])
        with suppress(*INPUT_ERRORS):
            yield Paragraph(totals.total_text(risk := self.study.psa.risk()))
            if any(together.is_open for together in risk.combinations):
                yield Paragraph(dependence_blocks.stake_text(risk))
        if self.drifted:
            yield Note(
                "This print has the HEPs that were signed. Those of "
                f"{listing(move.event for move in self.drifted)} have been corrected since, and "
                "are not to be relied on. Their sheets give both figures."
            )
        for name, moves in self.moves.items():
            moved = listing(move.event for move in moves) or "none"
            yield Links(
                f"HEPs that have moved since {name}: {moved}. See",
                [("the changes", "Changes since sign-off")],
            )

    def _events(self) -> Iterator[Block]:
        if self.events:
            yield from failures.method_paragraphs(self.events, self.study.failures.settings)
            yield from failures.register_figure(self.events)
        for event, review in zip(self.events, self.reviews, strict=True):
            yield Heading(event.id, 2, f"event {event.id}")
            yield from self.study.notebook.sheet(event, review)
            yield from or_why_not(partial(leaning_blocks, self.study, event))
            if inputs := self._inputs(event.event):
                yield Links("For its inputs, see", inputs)
        yield from self._around_events()

    def _around_events(self) -> Iterator[Block]:
        study = self.study
        if len(self.events) > 1:
            yield Heading("Consistency of the HEPs", 2)
            yield from consistency_blocks(study.notebook.consistency())
        if screened := study.activities.screened():
            yield Heading("Errors before an initiator", 2, "activities")
            yield from activity_blocks(screened, study.activities.rules())
        if sources := study.sources.all():
            yield Heading("Interviews, walk-downs and observations", 2)
            yield from sources_blocks(sources, study.sources.quoted_by())
        for definition in study.methods.own():
            yield Heading(f"The method {definition.name}", 2, f"method {definition.key}")
            yield from definition_blocks(definition)

    def _assumptions(self) -> Iterator[Block]:
        if tested := self.study.assumptions.tested():
            yield from assumption_blocks(tested)

    def _inputs(self, event: FailureEvent) -> list[tuple[str, str]]:
        inputs = []
        if use := event.network:
            inputs += [
                ("the network", f"model {use.network}"),
                ("its tables", f"tables {use.network}"),
            ]
            names = self.study.networks.judgments_of(use.network)
            inputs += [(f"the judgment {name}", f"judgment {name}") for name in names]
        if (
            "slim" in event.worksheets
            and (name := event.part("slim").judgment) in self.study.judgments.names()
        ):
            inputs.append((f"the judgment {name}", f"judgment {name}"))
        if event.dependence and event.dependence.after in self.study.failures.ids():
            inputs.append((event.dependence.after, f"event {event.dependence.after}"))
        if event.variant:
            inputs.append((event.variant.parent, f"event {event.variant.parent}"))
        if event.reports:
            inputs.append(("the event reports", "Data"))
        return inputs

    def _dependence(self) -> Iterator[Block]:
        register, psa = self.study.failures, self.study.psa
        if "dependence" in self.methods() or psa.has_cut_sets:
            floor = register.settings.joint_floor
            yield Paragraph(f"{dependence_blocks.METHOD} The floor on a joint HEP is {floor:g}.")
        yield from dependence_blocks.screening_blocks(register.screening)
        spans, shown = Times(register.events()).spans, self._weightiest()
        for combination in register.combinations():
            yield from or_why_not(partial(self._joint, combination))
            if frozenset(combination.events) in shown:
                yield from dependence_blocks.timeline_blocks(combination.events, spans)
                yield from or_why_not(partial(self._cut_sets, combination))
            yield Links("It rests on", [(id_, f"event {id_}") for id_ in combination.events])
        yield from (Note(f"{where}: {text}") for where, text in register.against_timelines())
        yield from or_why_not(lambda: dependence_blocks.pair_blocks(register.pairs()))
        yield from dependence_blocks.swap_blocks(psa.swaps(), psa.unread_rules())
        if psa.has_cut_sets:
            yield Heading("The cut sets", 2)
            yield Paragraph(f"From {listing(psa.origins(), width=200)}.")
            yield from or_why_not(self._risk)
        if dismissed := psa.dismissed():
            yield totals.dismissed_table(dismissed)
        if variations := psa.variations():
            yield Heading("Variations", 2)
            yield from or_why_not(lambda: totals.variation_blocks(psa.vary(variations)))

    def _weightiest(self) -> set[frozenset[str]]:
        """The assessed combinations that are printed with their timelines and cut sets."""
        errors = [combination.events for combination in self.study.failures.combinations()]
        with suppress(*INPUT_ERRORS):
            errors = [t.events for t in self.study.psa.queue() if t.state == "assessed"] + errors
        return set(list(dict.fromkeys(map(frozenset, errors)))[:_MOST_IN_FULL])

    def _joint(self, combination: Combination) -> Iterator[Block]:
        register = self.study.failures
        floor = register.settings.joint_floor
        yield from dependence_blocks.joint_blocks(combination, register.joint(combination), floor)
        yield Paragraph(f"Review: {register.review_of_joint(combination)}")

    def _cut_sets(self, combination: Combination) -> Iterator[Block]:
        if self.study.psa.has_cut_sets:
            found = self.study.psa.cut_sets(*combination.events, most=_MOST_CUT_SETS)
            yield from cut_set_blocks.occurrence_blocks(found, has_timelines=False)

    def _analyses(self) -> Iterator[Block]:
        targets = self.study.targets
        for request, result in targets.answers():
            yield Heading(targets.title_of(request), 2)
            if isinstance(result, str):
                yield Note(f"There is no result. {result}")
            else:
                yield from request.analysis.blocks(result)

    def _risk(self) -> Iterator[Block]:
        yield from totals.importance_blocks(risk := self.study.psa.risk())
        yield from dependence_blocks.queue_blocks(risk)
        sequences = self.study.psa.sequences()
        if any(result.sequence for result in sequences):
            yield from cut_set_blocks.sequence_blocks(sequences)

    def _changes(self) -> Iterator[Block]:
        if self.moves:
            yield verification.freeze_table(self.study.freezes.all())
        for name, moves in self.moves.items():
            yield from verification.signed_move_blocks(name, moves)
