"""Where the register's HEPs may not be those that the cut sets need."""

from collections.abc import Iterator

from hra.base.names import listing
from hra.failures.imported import origin_of
from hra.failures.psa_lines import Conditions, is_same_figure
from hra.failures.register import Register
from hra.psa.carried import OUR_ENDING
from hra.psa.figures import is_from_other_psa
from hra.psa.kinds import BASIC_EVENTS, SUBSTITUTIONS, BasicEvents, CutSets, other_spellings
from hra.store.kinds import THE_ONE
from hra.store.store import Store

_MODEL_TYPE_UNKNOWN = (
    "The study does not say of which model type the cut sets are, "
    "and they take the PSA's probabilities for random failures, "
    "which are too low for a type such as FIRE. "
    "To settle that, import the .ESC and .BEI files again."
)


def doubts_of(store: Store, register: Register, cut_sets: CutSets) -> Iterator[str]:
    basic, ids, rules = store.get(BASIC_EVENTS, THE_ONE), register.ids(), register.rules()
    lines = basic.events if basic else {}
    respelt = other_spellings(set(lines), ids, lines)
    for name, id_ in respelt.items():
        yield (
            f"The PSA spells {id_} as {name}, and so keeps its own figure. Import its files again."
        )
    if cut_sets.model_type is None and cut_sets.source.format == "MAR-D":
        yield _MODEL_TYPE_UNKNOWN
    in_psa = {*lines, *respelt.values(), *cut_sets.names, *(rule.added for rule in rules.theirs)}
    if unknown := [id_ for id_ in ids if id_ not in in_psa]:
        yield (
            f"The PSA has no event {listing(unknown)}, so its result lacks that HEP. "
            "Give the event its name in the PSA, or add it there."
        )
    if ours := [n for n in cut_sets.names if OUR_ENDING.search(n) and n not in rules.names]:
        yield (
            f"The cut sets hold {listing(ours, 4)} from an export of hra's, and the study lacks "
            "their rules, so they do not follow the register. Import the PSA's rules."
        )
    swapped = {*(ruled.swapped if (ruled := store.get(SUBSTITUTIONS, THE_ONE)) else ())}
    if changed := [id_ for id_ in ids if id_.upper() in swapped]:
        yield (
            "A rule of the PSA's that was not read adds or deletes events beside "
            f"{listing(changed)}. What it puts in their place keeps the PSA's figure, "
            "and an assessment does not replace it."
        )
    if basic:
        yield from _lower_heps(register, basic)


def _lower_heps(register: Register, basic: BasicEvents) -> Iterator[str]:
    """An HEP below the PSA's own figure is doubtful where it may be meant for another case."""
    for event in register.events():
        if (line := basic.events.get(event.id)) is None:
            continue
        if is_from_other_psa(event, origin_of(basic.source)):
            advice = "Import the .BEI with --replace to take it, or give a source for yours."
        elif line.conditions != Conditions():
            advice = "See that it was assessed for those conditions."
        else:
            continue
        ours, theirs = register.get(event.id).of_record, line.probability
        if ours and ours.hep < theirs and not is_same_figure(ours.hep, theirs):
            yield (
                f"The PSA has {theirs:.2e} for {event.id} under {line.conditions}, "
                f"and the register's {ours.hep:.2e} takes its place. {advice}"
            )
