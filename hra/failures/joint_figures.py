"""Joint HEPs from their formulas: many at once, and for many cases."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hra.base.results import Shown
from hra.failures.dependence import Combination, OwnDependences
from hra.failures.joints import Dependences, Formula, Unit
from hra.methods.dependence_levels import Level, certainty_of
from hra.methods.derivation import Derivation, with_level
from networks.model import Array

# The first two rows of any figures fill the places that a formula does not have.
ONE, ZERO, PADDING = 0, 1, 2
Places = NDArray[np.intp]


class Worked(NamedTuple):
    """Formulas × cases. `in_turn` has axes for the units and their errors between those."""

    in_turn: Array
    unfloored: Array
    joint: Array
    others: Array


class Formulas(NamedTuple):
    """As places among the rows of some figures, and the certainties of their levels."""

    errors: Places
    held: Array
    taken: Array
    copies: Places
    others: Places

    @classmethod
    def of(cls, formulas: Sequence[Formula], place: Mapping[str, int]) -> "Formulas":
        units = max((len(formula.units) for formula in formulas), default=0)
        members = max((len(unit.errors) for f in formulas for unit in f.units), default=0)
        shape = (len(formulas), max(units, 1), max(members, 1))
        errors, held, taken = np.full(shape, ONE), np.zeros(shape), np.zeros(shape)
        copies = np.full(shape[:2], ZERO)
        others = np.full((len(formulas), max((len(f.others) for f in formulas), default=0)), ONE)
        for row, formula in enumerate(formulas):
            others[row, : len(formula.others)] = [place[name] for name in formula.others]
            for column, unit in enumerate(formula.units):
                if unit.copy:
                    copies[row, column] = place[unit.copy]
                for depth, error in enumerate(unit.errors):
                    errors[row, column, depth] = place[error.event]
                    if error.level:
                        held[row, column, depth] = certainty_of(error.held)
                        taken[row, column, depth] = certainty_of(error.level)
        return cls(errors, held, taken, copies, others)

    def among(self, rows: Places) -> "Formulas":
        """Without the places that none of these fills."""
        errors, others = self.errors[rows], self.others[rows]
        units = max(1, int((errors != ONE).any(axis=(0, 2)).sum()))
        return Formulas(
            errors[:, :units],
            self.held[rows, :units],
            self.taken[rows, :units],
            self.copies[rows, :units],
            others[:, : (others != ONE).any(axis=0).sum()],
        )

    def worked(self, figures: Array, floor: float) -> Worked:
        """`figures` are events × cases."""
        alone, copies = figures[self.errors], figures[self.copies]
        held, taken = self.held[..., None], self.taken[..., None]
        # Complete dependence hides the independent HEP, and the figure then stays.
        independent = np.maximum(alone - held, 0) / np.where(held < 1, 1 - held, 1)
        in_turn = np.maximum(alone, taken + (1 - taken) * independent)
        product = np.maximum(in_turn.prod(axis=2), copies).prod(axis=1)
        is_error = self.errors != ONE
        count = is_error.sum(axis=(1, 2))[:, None]
        likeliest = np.where(is_error[..., None], alone, 0).max(axis=(1, 2))
        # Orders that form a ring leave no error first, and yet one is.
        highest = np.where(count > 0, np.maximum(likeliest, copies.max(axis=1)), 1)
        unfloored = np.minimum(product, highest)
        # A floor never makes all the errors likelier than the least likely of them.
        lowest = np.where(count > 1, np.minimum(floor, alone.min(axis=(1, 2))), 0)
        others = figures[self.others].prod(axis=1)
        return Worked(in_turn, unfloored, np.maximum(unfloored, lowest), others)

    def joint_in(self, figures: Array, cases: Places, floor: float) -> Array:
        """The joint HEP of each formula, in the one case that `cases` names for it."""
        width = figures.shape[1]
        errors = np.where(self.errors == ONE, ONE, self.errors * width + cases[:, None, None])
        copies = self.copies * width + cases[:, None]
        flat = self._replace(errors=errors, copies=copies, others=self.others[:, :0])
        return flat.worked(figures.reshape(-1, 1), floor).joint[:, 0]


@dataclass(frozen=True)
class Term:
    """`level` is None for the first error, and for one whose own dependence is all that counts.

    `assessed_in` names the shorter combination that the level comes from, if it does, and `copy`
    the PSA's dependent copy, where that is higher.
    """

    event: str
    hep: float
    level: Level | None
    conditional: float
    assessed_in: str = ""
    copy: str = ""


@dataclass(frozen=True)
class Joint(Shown):
    terms: tuple[Term, ...]
    independent: float
    unfloored: float
    hep: float

    @property
    def floor_binds(self) -> bool:
        return self.hep > self.unfloored


def _worked(formulas: Sequence[Formula], heps: Mapping[str, float], floor: float) -> Worked:
    names = {error.event for formula in formulas for error in formula.errors}
    names.update(name for f in formulas for name in (*f.others, *(u.copy for u in f.units)) if name)
    place = {name: PADDING + row for row, name in enumerate(names)}
    figures = np.array([1, 0, *(heps[name] for name in place)], float)[:, None]
    return Formulas.of(formulas, place).worked(figures, floor)


def chances_of(formulas: Sequence[Formula], heps: Mapping[str, float], floor: float) -> list[float]:
    """That all the events of each fail."""
    worked = _worked(formulas, heps, floor)
    return [float(chance) for chance in (worked.joint * worked.others)[:, 0]]


def joints_in(
    dependences: Dependences, combinations: Sequence[Combination], own: Mapping[str, float]
) -> list[Joint]:
    """`own` are the figures before any copy is raised with its parent."""
    heps = dependences.rules.followed(own, dependences.stated_levels)
    formulas = [dependences.formula(frozenset(c.events), heps, c) for c in combinations]
    worked, joints = _worked(formulas, heps, dependences.floor), []
    figures = (array[..., 0].tolist() for array in (worked.in_turn, worked.unfloored, worked.joint))
    for formula, in_turn, unfloored, joint in zip(formulas, *figures, strict=True):
        terms = [
            t
            for unit, own in zip(formula.units, in_turn, strict=False)
            for t in _terms(unit, own, heps)
        ]
        order = formula.order
        terms.sort(key=lambda term: order.index(term.event) if term.event in order else len(order))
        joints.append(Joint(tuple(terms), math.prod(term.hep for term in terms), unfloored, joint))
    return joints


def _terms(unit: Unit, in_turn: list[float], heps: Mapping[str, float]) -> Iterator[Term]:
    copy = unit.copy if unit.copy and heps[unit.copy] > math.prod(in_turn) else ""
    if copy:
        in_turn = [heps[copy], *(1.0 for _ in in_turn)]
    for (event, _, level, assessed_in), chance in zip(unit.errors, in_turn, strict=False):
        yield Term(event, heps[event], level, chance, assessed_in, copy)


def joint_derivation(joint: Joint, own: OwnDependences, floor: float) -> Derivation:
    """With the joint's own figures, for the check. Cut sets have too many for a tree each."""
    alone, in_turn, copies = [Derivation(term.event, term.hep) for term in joint.terms], [], []
    for term, hep in zip(joint.terms, alone, strict=True):
        if term.copy:
            copies.append(Derivation(f"{term.event}, as {term.copy}", term.conditional))
            in_turn.append(copies[-1])
        elif term.level is None:
            in_turn.append(hep)
        else:
            level = (own[term.event].level if term.event in own else None) or "zero"
            held = with_level("Its own dependence", Derivation("No error", 0), level)
            unheld = Derivation("Independent", rule="without", parts=[hep, held])
            parts = [hep, with_level("Dependent", unheld, term.level)]
            in_turn.append(
                Derivation(f"{term.event} in turn", term.conditional, "greatest", parts=parts)
            )
    product = Derivation("All in turn", rule="product", parts=in_turn)
    highest = Derivation("The likeliest", rule="greatest", parts=[*alone, *copies])
    unfloored = Derivation("All fail", joint.unfloored, "least", parts=[product, highest])
    lowest = Derivation("The floor", rule="least", parts=[Derivation("As set", floor), *alone])
    return Derivation("The joint HEP", joint.hep, "greatest", parts=[unfloored, lowest])
