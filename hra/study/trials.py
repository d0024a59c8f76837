"""What a change would do to a study's numbers, before it is made."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import TypeVar

import numpy as np

from hra.base.errors import INPUT_ERRORS
from hra.blocks.wording import scientific
from hra.methods.registry import method_title
from hra.network.standard_analysis import glance
from hra.store.reads import Cache
from hra.store.session import Session
from hra.study.features import Features
from hra.study.history_blocks import move_texts
from hra.study.moved import Moved, has_moved
from networks.engine.execute import Progress
from networks.model import Array

Result = TypeVar("Result")
_Numbers = dict[tuple[str, str], float | Array]
_Kept = Cache[dict[str, float | Array]]
_Reading = Iterator[tuple[str, float | Array]]
# Each kind of number as a line names it, from what is typed to what follows from that.
_WORDS = {
    "Weight": "Weight of {}",
    "Table": "Table of {}, most moved entry",
    "Result": "{}",
    "HEP": "HEP of {}",
    "Joint HEP": "Joint HEP of {}",
    "PSA": "Total",
}


_BESIDE = ", not of record, by "


class Trials:
    """Each change is made, measured and taken back, so the study stays as it is."""

    def __init__(self, study: Features) -> None:
        self._study, self._store = study, study._store
        self._present: tuple[int, _Numbers] | None = None
        self._kept = _Kept(self._store)
        self._session: Session | None = None

    def _trial(self) -> AbstractContextManager[object]:
        self._session = session = self._store.session.for_trial(self._session)
        return self._store.trial(session)

    def after(self, change: Callable[[], object], read: Callable[[], Result]) -> Result:
        """What `read` would give once the change was made."""
        with self._trial():
            change()
            return read()

    def moves(self, change: Callable[[], object], progress: Progress) -> list[Moved] | None:
        """None if it would store nothing. `progress` may stop the trial by raising."""
        # The first reading takes longest, and a very large study is tried in place.
        with self._store.snapshot(), self._store.unseen():
            self._present_numbers(progress, self._store.revision)
        with self._trial():
            before = self._present_numbers(progress, self._store.revision - 1)
            progress(0, 1)
            with self._store.action("") as made:
                change()
            if not made.written:
                return None
            after = _numbers(self._study, self._kept, progress)
        moves = (_move(key, before.get(key), after.get(key)) for key in after | before)
        return list(filter(has_moved, moves))

    def _present_numbers(self, progress: Progress, revision: int) -> _Numbers:
        if (present := self._present) is None or present[0] != revision:
            self._present = present = revision, _numbers(self._study, self._kept, progress)
        return present[1]


def _numbers(study: Features, kept: _Kept, progress: Progress) -> _Numbers:
    """Whatever gives no result is left out."""
    networks = study.networks.names()
    readers: list[tuple[str, partial[_Reading]]] = [
        *(("Weight", partial(_weights, study, name)) for name in study.judgments.names()),
        *(("Table", partial(_tables, study, name, len(networks) > 1)) for name in networks),
        *(("Result", partial(_result, study, name, len(networks) > 1)) for name in networks),
        *(("HEP", partial(_heps, study, id_)) for id_ in study.failures.ids()),
        *(("Joint HEP", partial(_joint, study, c.events)) for c in study.failures.combinations()),
        ("PSA", partial(_total, study)),
    ]
    numbers = _Numbers()
    for done, (kind, read) in enumerate(readers):
        progress(done, len(readers))
        own = kept.get((kind, read.args[1:]), partial(_all_of, read))
        numbers.update(((kind, name), number) for name, number in own.items())
    return numbers


def _all_of(read: Callable[[], _Reading]) -> dict[str, float | Array]:
    numbers = {}
    with suppress(*INPUT_ERRORS):
        for name, number in read():
            numbers[name] = number
    return numbers


def _weights(study: Features, name: str) -> _Reading:
    for item, weight in study.judgments.as_used(name).weights().weights.items():
        yield f"{item} in {name}", weight


def _tables(study: Features, name: str, is_named: bool) -> _Reading:
    network = study.networks.get(name)
    for table in network.spec.tables():
        with suppress(*INPUT_ERRORS):
            label = f"{table.name} in {name}" if is_named else table.name
            yield label, network.entries_to_compare(table)


def _result(study: Features, name: str, is_named: bool) -> _Reading:
    network, question = study.analyses.asked(name)
    answer = glance(network.assuming(question.policy), question)
    label = f"P({answer.target})"
    yield f"{label} in {name}" if is_named else label, answer.probability


def _heps(study: Features, id_: str) -> _Reading:
    assessment = study.failures.get(id_)
    for method, estimate in assessment.estimates.items():
        is_of_record = method == assessment.event.method
        yield id_ if is_of_record else f"{id_}{_BESIDE}{method_title(method)}", estimate.hep


def _joint(study: Features, events: Sequence[str]) -> _Reading:
    if combination := study.failures.combination(events):
        yield combination.name, study.failures.joint(combination).hep


def _total(study: Features) -> _Reading:
    if study.psa.has_cut_sets:
        yield "the total", study.psa.total()


def _move(key: tuple[str, str], old: float | Array | None, new: float | Array | None) -> Moved:
    """A table stands for its entry that moves most."""
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray) and old.shape == new.shape:
        moved = np.where(np.isclose(old, new, rtol=1e-9, atol=0), 0, np.abs(new - old))
        most = moved.argmax()
        return Moved(*key, float(old.flat[most]), float(new.flat[most]))
    return Moved(*key, _stated(old), _stated(new))


def _stated(number: float | Array | None) -> float | str | None:
    if isinstance(number, np.ndarray):
        return f"{number.size:,} entries"
    return None if number is None else float(number)


def before_and_after(what: str, before: float | None, after: float) -> str:
    """Of a probability or a frequency, as in `Total 5.61e-06 → 3.81e-06 (−32%)`."""
    move = Moved("HEP", what, before, after)
    if not has_moved(move):
        return f"{what} stays {scientific(after)}"
    old, new, change = move_texts(move)
    return f"{what} {'none' if before is None else old} → {new}" + f" ({change})" * bool(change)


def trial_lines(moves: Sequence[Moved], subject: str = "") -> list[str]:
    """A line for each kind of number, with the one that `subject` names or else moves most."""
    words = set(subject.replace(":", " ").split())

    def rank(move: Moved) -> tuple[bool, bool, float]:
        old, new = move.before, move.after
        size = math.inf
        if isinstance(old, float) and isinstance(new, float) and old > 0 and new > 0:
            size = abs(math.log(new / old))
        return move.name.split()[0] in words, _BESIDE not in move.name, size

    lines = []
    for kind, wording in _WORDS.items():
        if alike := [move for move in moves if move.kind == kind]:
            first = max(alike, key=rank)
            old, new, change = move_texts(first)
            if not isinstance(first.before, float) or not isinstance(first.after, float):
                wording = wording.partition(",")[0]
            remarks = [change, f"{len(alike) - 1:,} more" if alike[1:] else ""]
            remark = f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""
            old, new = ("none" if text == "–" else text for text in (old, new))
            lines.append(f"{wording.format(first.name)} {old} → {new}{remark}")
    return lines or ["No HEP, total, weight or probability changes."]
