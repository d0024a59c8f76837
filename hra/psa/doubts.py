"""Where the register's HEPs may not be those that the PSA's cut sets need."""

from collections.abc import Iterator, Mapping

from hra.base.names import listing
from hra.failures.imported import origin_of
from hra.failures.psa_lines import BasicEvent, Conditions, is_same_figure
from hra.failures.register import Register
from hra.psa.documents import CutSets
from hra.psa.figures import is_from_other_psa
from hra.psa.kinds import BASIC_EVENTS, stored_lines, stored_substitutions
from hra.psa.names import other_spellings
from hra.store.kinds import THE_ONE
from hra.store.store import Store

_MODEL_TYPE_UNKNOWN = (
    "The study does not say of which model type the cut sets are, "
    "and they take the PSA's probabilities for random failures, "
    "which are too low for a type such as FIRE. "
    "To settle that, import the .ESC and .BEI files again."
)


def doubts_about(cut_sets: CutSets, store: Store, failures: Register) -> Iterator[str]:
    ids, lines = failures.ids(), stored_lines(store)
    respelt = other_spellings(set(lines), ids, lines)
    for name, id_ in respelt.items():
        yield (
            f"The PSA spells {id_} as {name}, and so keeps its own figure. Import its files again."
        )

    if cut_sets.model_type is None and cut_sets.source.format == "MAR-D":
        yield _MODEL_TYPE_UNKNOWN

    dependent_copies = (rule.added for rule in stored_substitutions(store))
    in_psa = {*lines, *respelt.values(), *cut_sets.names, *dependent_copies}
    if unknown := [id_ for id_ in ids if id_ not in in_psa]:
        yield (
            f"The PSA has no event {listing(unknown)}, so its result lacks that HEP. "
            "Give the event its name in the PSA, or add it there."
        )

    if lines:
        origin = origin_of(store.require(BASIC_EVENTS, THE_ONE).source)
        yield from _lower_heps(failures, lines, origin)


def _lower_heps(failures: Register, lines: Mapping[str, BasicEvent], origin: str) -> Iterator[str]:
    """An HEP below the PSA's own figure is doubtful where it may be meant for another case."""
    for event in failures.events():
        if (line := lines.get(event.id)) is None:
            continue
        if is_from_other_psa(event, origin):
            advice = "Import the .BEI with --replace to take it, or give a source for yours."
        elif line.conditions != Conditions():
            advice = "See that it was assessed for those conditions."
        else:
            continue
        estimate = failures.assess(event).of_record
        if estimate is None or is_same_figure(estimate.hep, line.probability):
            continue
        if estimate.hep < line.probability:
            yield (
                f"The PSA has {line.probability:.2e} for {event.id} under {line.conditions}, "
                f"and the register's {estimate.hep:.2e} takes its place. {advice}"
            )
