"""A study's HEPs and total as targets, and the analyses of them that it records."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from hra.analyses.protocol import ANALYSES, Analysis, Answer
from hra.analyses.requests import Request
from hra.analyses.signed import HEP, TOTAL, UTILITY
from hra.base.errors import INPUT_ERRORS, HraError, naming
from hra.base.names import choices, listing
from hra.base.public import public
from hra.base.validation import validated
from hra.failures.assessed import AssessedEvents
from hra.network.networks import Networks
from hra.store.inputs import Recorded, Result, changed, document, record_of
from hra.store.kinds import THE_ONE
from hra.store.store import Change, Store
from hra.targets.kinds import ANSWERS, QUESTIONS, Asked, Questions
from networks.engine.execute import Progress

if TYPE_CHECKING:
    from hra.psa.psa import Psa
    from hra.targets.target import SignedTarget

_TOTAL = "total"
_SUBJECT = {"what is asked": document(QUESTIONS, THE_ONE)}
# An HEP is signed with these.
_FIXED = {"slices": None, "mode": "smooth", "policy": "saved", "crew": None}

Answered = tuple[Request, Answer | str]


def _is_saved(changes: object) -> bool:
    return isinstance(changes, str) and "=" not in changes


@public
class Targets:
    def __init__(
        self, store: Store, networks: Networks, failures: AssessedEvents, psa: Callable[[], "Psa"]
    ) -> None:
        self._store, self._networks, self._failures, self._psa = store, networks, failures, psa

    def names(self) -> list[str]:
        """The total if there are cut sets, and each event, in the shortest spelling."""
        ids = self._failures.ids()
        total = [TOTAL if _TOTAL in ids else _TOTAL] if self._psa().has_cut_sets else []
        return [*total, *map(self.name_of, ids)]

    @staticmethod
    def name_of(id_: str) -> str:
        """An event as a target."""
        is_plain = id_ not in (_TOTAL, TOTAL, UTILITY) and not ("=" in id_ or id_.startswith(HEP))
        return id_ if is_plain else HEP + id_

    @staticmethod
    def analyses() -> list[Analysis]:
        """Those that can take such a target."""
        able = []
        for name in ANALYSES.names():
            with suppress(HraError):
                able.append(ANALYSES.load(name))
        return [analysis for analysis in able if analysis.takes_signed]

    def knows(self, name: str) -> bool:
        return name in (_TOTAL, TOTAL, *self._failures.ids()) or name.startswith(HEP)

    def get(self, target: str) -> "SignedTarget":
        """`total`, or an event's id. `psa:total` and `hep:ID` are never taken for the other."""
        from hra.targets.subject import hep_subject, total_subject
        from hra.targets.target import SignedTarget

        with self._store.snapshot():
            # Another event cannot move an HEP.
            with self._store.unrecorded():
                ids = self._failures.ids()
            if target == _TOTAL and _TOTAL in ids:
                raise HraError(f"An event is named {_TOTAL}. Write {HEP}{_TOTAL}, or {TOTAL}.")
            if target in (_TOTAL, TOTAL):
                return SignedTarget(total_subject(self._psa(), self._failures, self._networks))
            if (id_ := target.removeprefix(HEP)) not in ids:
                raise HraError(
                    f"{target} names no state, and no failure event. Write NODE=STATE, "
                    f"as in training=poor, or an event's id, or {_TOTAL}. "
                    + (choices(id_, ids) if ids else "The study has no events.")
                )
            return SignedTarget(hep_subject(id_, self._failures, self._networks))

    def request(self, kind: str, settings: Mapping[str, Any]) -> Request:
        """From parameters whose evidence may be in any form."""
        stated, target = dict(settings), self.get(settings["target"])
        if "evidence" in stated:
            stated["evidence"] = target.spelt(stated["evidence"])
        for name, changes in stated.pop("scenarios", {}).items():
            with naming(f"Scenario {name}"):
                spelt = changes if _is_saved(changes) else target.spelt(changes)
            stated.setdefault("scenarios", {})[name] = spelt
        return validated(Request, {"kind": kind, **stated})

    def completed(self, request: Request) -> Request:
        """With every default and name spelt out, as a record needs them."""
        return self._prepared(request)[0]

    def _prepared(self, request: Request) -> tuple[Request, "SignedTarget"]:
        for name, fixed in _FIXED.items():
            if getattr(request, name) not in (None, fixed):
                raise HraError(
                    f"An HEP keeps its own slice, policy and crews, so `{name}` does not apply. "
                    "Leave it out."
                )
        target = self.get(request.target or "")
        if not request.analysis.takes_signed:
            able = [analysis.name for analysis in self.analyses()]
            raise HraError(
                f"{request.kind} cannot take an HEP or the total as its target. "
                f"Give it NODE=STATE. These can: {listing(able, 12)}."
            )
        number = target.changed(request.evidence, request.scenario)
        spelt: dict[str, Any] = {"target": target.text}
        if request.evidence:
            spelt["evidence"] = number.what_if.stated
        if request.vary:
            spelt["vary"] = {number.inputs[name].name: span for name, span in request.vary.items()}
        for name, stated in (request.scenarios or {}).items():
            with naming(f"Scenario {name}"):
                stated = stated if _is_saved(stated) else target.changed(stated).what_if.stated
            spelt.setdefault("scenarios", {})[name] = stated
        return request.model_copy(update=spelt).spelt_out(), number

    def run(self, request: Request, progress: Progress | None = None) -> Answer:
        """It records nothing."""
        with self._store.snapshot():
            request, number = self._prepared(request)
            return request.analysis.run_signed(number, request.parameters(), progress)

    def requests(self) -> list[Request]:
        """Those that are recorded for the report."""
        return [asked.request for asked in self._asked()]

    def _asked(self) -> tuple[Asked, ...]:
        return (self._store.get(QUESTIONS, THE_ONE) or Questions()).asked

    def answers(self, progress: Progress | None = None) -> list[Answered]:
        """From the current inputs. One that cannot be computed has the reason in its place."""
        answers: list[Answered] = []
        for request in self.requests():
            try:
                answers.append((request, self.run(request, progress)))
            except INPUT_ERRORS as error:
                answers.append((request, str(error)))
        return answers

    def add(self, request: Request, reason: str = "", progress: Progress | None = None) -> Answer:
        """Records it for the report."""
        with self._store.action("", reason) as change:
            request, number = self._prepared(request)
            change.summary = f"Record for the report: {self.title_of(request)}"
            others = (asked for asked in self._asked() if asked.request != request)
            new = Asked(request=request, networks=tuple(number.subject.networks))
            _, answer = self._record(change, [*others, new], progress)[-1]
            if isinstance(answer, str):
                raise HraError(answer)
        return answer

    def drop(self, *requests: Request, reason: str = "") -> None:
        """Takes recorded ones out of the report."""
        titles = listing(map(self.title_of, requests))
        with self._store.action(f"Take out of the report: {titles}", reason) as change:
            if not requests or any(request not in self.requests() for request in requests):
                raise HraError("That analysis is not recorded. Take one of `requests`.")
            self._record(change, [a for a in self._asked() if a.request not in requests])

    def refresh(self) -> None:
        with self._store.action("Record the analyses of HEPs again") as change:
            self._record(change, self._asked())

    def _record(
        self, change: Change, asked: Sequence[Asked], progress: Progress | None = None
    ) -> list[Answered]:
        if not asked:
            change.delete(QUESTIONS, THE_ONE)
            change.delete(ANSWERS, THE_ONE)
            return []
        change.put(QUESTIONS, THE_ONE, Questions(asked=tuple(asked)))
        with self._store.recording() as reads:
            answers = self.answers(progress)
        values = [
            {"kind": request.kind} | ({"error": it} if isinstance(it, str) else it.to_dict())
            for request, it in answers
        ]
        inputs = record_of(self._store, reads, _SUBJECT)
        change.put(ANSWERS, THE_ONE, Result(inputs=inputs, values={"extras": values}))
        return answers

    def recorded(self) -> list[Recorded]:
        if not self._asked():
            return []
        # A merge may bring the questions without their results.
        result = self._store.get(ANSWERS, THE_ONE) or Result(inputs={}, values={})
        labels = changed(self._store, result.inputs, _SUBJECT)
        return [Recorded("failures", "the analyses of HEPs", labels, result.values)]

    @staticmethod
    def title_of(request: Request) -> str:
        target = request.target or ""
        return (
            f"{request.title}, for {'the total' if target == TOTAL else target.removeprefix(HEP)}"
        )
