"""Which errors an event's own dependence assesses, and which it leaves open."""

from collections.abc import Collection, Sequence
from graphlib import CycleError, TopologicalSorter

from hra.base.errors import HraError
from hra.base.names import listing
from hra.failures.dependence import Combination, Dependence, OwnDependence, OwnDependences
from hra.failures.events import FailureEvent
from hra.failures.psa_lines import Substitution
from hra.methods.dependence_levels import at_least


def own_dependences(
    events: Sequence[FailureEvent], rules: Sequence[Substitution]
) -> dict[str, OwnDependence]:
    links = {event.id: event.dependence for event in events if event.dependence}
    after = {id_: {link.after, *link.earlier} - {""} for id_, link in links.items()}
    copies: dict[str, set[str]] = {}
    for rule in rules:
        after.setdefault(rule.added, set()).update({*rule.events} - {*rule.parents})
        for parent in rule.parents:
            copies.setdefault(parent, set()).add(rule.added)
    return {
        id_: OwnDependence(
            links[id_].level if id_ in links else None,
            # An earlier error may itself stand in a cut set as its dependent copy.
            frozenset(names.union(*(copies.get(name, ()) for name in names)) - {id_}),
        )
        for id_, names in after.items()
    }


def needs_link(events: Sequence[str], index: int, own: OwnDependences) -> bool:
    """Whether that later error's own dependence leaves open how it follows these earlier ones.

    One on another error says nothing of them, and neither does a bare zero.
    """
    if (link := own.get(events[index])) is None:
        return True
    return link.after.isdisjoint(events[:index]) if link.after else link.level == "zero"


def _is_strong_enough(link: OwnDependence, position: int) -> bool:
    return link.level is None or at_least(link.level, position) == link.level


def left_open(combination: Combination, own: OwnDependences) -> list[str]:
    """Its later errors whose dependence on the earlier ones nobody has assessed."""
    events = combination.events
    return [
        events[index]
        for index, link in enumerate(combination.links, 1)
        if link.level is None
        and (needs_link(events, index, own) or not _is_strong_enough(own[events[index]], index + 1))
    ]


def is_chained(events: Collection[str], own: OwnDependences) -> bool:
    """Whether the events' own dependences assess just these errors, each after the one before."""
    earlier = {name: own[name].after & {*events} if name in own else frozenset() for name in events}
    try:
        order = list(TopologicalSorter(earlier).static_order())
    except CycleError:
        return False
    return all(
        order[index - 1] in earlier[name]
        and (len(earlier[name]) == index or _is_strong_enough(own[name], index + 1))
        for index, name in enumerate(order[1:], 1)
    )


def refuse_reversed(events: Sequence[str], own: OwnDependences) -> None:
    for index, id_ in enumerate(events):
        if id_ in own and (later := own[id_].after.intersection(events[index + 1 :])):
            place = "first" if index == 0 else "earlier"
            raise HraError(
                f"{id_} depends on {listing(sorted(later))}, so it cannot come {place} in "
                f"{' > '.join(events)}. Change the one or the other."
            )


def refuse_dependent_first(events: Sequence[str], own: OwnDependences) -> None:
    """A dependence on an error that is not named is most likely on one of the others."""
    first = own.get(events[0]) if events else None
    if first and not first.after and first.level != "zero" and not own.keys() >= {*events}:
        raise HraError(
            f"{events[0]} depends on an earlier error, so it cannot come first. If that error is "
            "none of these, name it in the event's field after."
        )


def own_link(own: OwnDependence, position: int) -> Dependence:
    """From the third error on, its own level is raised to the least for its place."""
    if position < 3 or own.level is None:
        return Dependence(position=position)
    return Dependence(stated="zero", position=position, reason="nothing beside its own dependence")
