"""The question that a study records for each network, and its recorded answer."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

from hra.analyses.protocol import Answer, AssumedPolicy, Smoothing
from hra.analyses.requests import Request
from hra.base.errors import INPUT_ERRORS, HraError
from hra.base.parameters import Ask
from hra.base.validation import validated
from hra.model.findings import Evidence
from hra.model.scenarios import ATTACHED
from hra.network.kinds import NETWORK, NETWORK_RESULT, QUESTION
from hra.network.network import Network
from hra.network.networks import Networks
from hra.network.standard_analysis import (
    NetworkAnalysis,
    Question,
    analyse_network,
    installed_since,
    is_superseded,
)
from hra.store.inputs import Recorded, Result, Subject, changed, document, record_of
from hra.store.reads import NamedPart, Part
from hra.store.store import Store
from networks.engine.execute import Progress

_TARGET = Ask(help="The probability to report.", metavar="NODE=STATE")
_SCENARIO = Ask("Scenario", "The saved scenario that it is under.", flag="--scenario --case")
_CREW = Ask(
    "Crew", "Whose recordings, if of several crews.", empty="the likeliest to give the target"
)
_INTERVENE = Ask(help="For the tornado.", flag="--intervene/--observe")


class NetworkAnalyses:
    """`attached` is the part that stands for a network's attached evidence."""

    def __init__(self, store: Store, networks: Networks, attached: Part[Any]) -> None:
        self._store, self._networks, self._attached = store, networks, attached

    def question(self, network: str | None = None) -> Question:
        """The findings, target and settings that are recorded for a network."""
        return self._store.get(QUESTION, self._networks.choose(network)) or Question()

    def asked(self, network: str | None = None) -> tuple[Network, Question]:
        """The network and its recorded question with the attached evidence, as of one revision."""
        with self._store.snapshot():
            model = self._networks.get(network)
            _check(model, self.question(network))
            return model, self._networks.in_force(model)

    def run(self, network: str | None = None, progress: Progress | None = None) -> NetworkAnalysis:
        """The recorded question, answered from the current inputs. It records nothing."""
        return analyse_network(*self.asked(network), progress)

    def record(
        self,
        network: str | None = None,
        evidence: Evidence | None = None,
        target: Annotated[str | None, _TARGET] = None,
        mode: Smoothing | None = None,
        intervene: Annotated[bool | None, _INTERVENE] = None,
        reason: str = "",
        progress: Progress | None = None,
        policy: AssumedPolicy | None = None,
        samples: Annotated[int | None, Ask(help="For the band. 0 leaves it out.")] = None,
        seed: Annotated[int | None, Ask(help="For the band.")] = None,
        extras: Sequence[Request] | None = None,
        scenario: Annotated[str | None, _SCENARIO] = None,
        crew: Annotated[str | None, _CREW] = None,
    ) -> NetworkAnalysis:
        """Changes what is given of the network's question, and records it with its answer.

        An empty `scenario` or `crew` takes that away.
        """
        with self._store.action("", reason) as change:
            name, before = self._networks.choose(network), self.question(network)
            with self._store.recording() as reads:
                model = self._networks.get(name)
            findings = None if evidence is None else model.findings(evidence)
            given = {
                "findings": findings,
                "target": target,
                "mode": mode,
                "intervene": intervene,
                "policy": policy,
                "samples": samples,
                "seed": seed,
                "extras": extras,
                "scenario": scenario,
                "crew": crew,
            }
            question = validated(
                Question, vars(before) | {k: v for k, v in given.items() if v is not None}
            )
            kept = Question(**{k: v for k, v in vars(question).items() if given.get(k) is None})
            _check(model, kept)
            if crew:
                bearing = model.recordings_for(question.scenario)
                model.scenario(question.scenario, question.findings, bearing).of_crew(crew)
            change.summary = f"Record the analysis of {model.name}{_difference(before, question)}"
            change.put(QUESTION, model.name, question)
            with self._store.recording() as answering:
                result = analyse_network(model, self._networks.in_force(model), progress)
            reads.add(answering)
            inputs = record_of(self._store, reads, self._subject_of(model.name))
            change.put(NETWORK_RESULT, model.name, Result(inputs=inputs, values=result.to_dict()))
        return result

    def add(
        self,
        request: Request,
        network: str | None = None,
        reason: str = "",
        progress: Progress | None = None,
    ) -> Answer:
        """Adds a further analysis to the recorded one, and so to the report."""
        with self._store.action(f"Record the {request.title.lower()} for the report", reason):
            extras = [*(e for e in self.question(network).extras if e != request), request]
            _, answer = self.record(network, progress=progress, extras=extras).extras[-1]
            if isinstance(answer, str):
                raise HraError(answer)
        return answer

    def save_scenario(
        self,
        name: Annotated[str, Ask("Name", "Of the scenario.")],
        description: Annotated[str, Ask(help="Optional.")] = "",
        network: str | None = None,
        reason: str = "",
    ) -> None:
        """Saves all the recorded evidence: findings with their reasons, and every recording."""
        with self._store.action(f"Save the evidence as the scenario {name}", reason):
            model, question = self.asked(network)
            recordings = model.recordings_for(question.scenario)
            self._networks.save(model.with_case(name, question.typed, description, recordings))
            if name == question.scenario:
                self.record(network, evidence=())

    def withdraw(self, position: int, network: str | None = None, reason: str = "") -> None:
        """Removes a finding, even where an edit of the network has left others without meaning."""
        with self._store.action("", reason) as change:
            name, question = self._networks.choose(network), self.question(network)
            findings = list(question.findings)
            change.summary = f"Remove the finding {findings.pop(position)} from {name}"
            change.put(QUESTION, name, question.model_copy(update={"findings": tuple(findings)}))
            with suppress(*INPUT_ERRORS):
                self.record(name)

    def _subject_of(self, name: str) -> Subject:
        return {
            "the network": document(NETWORK, name),
            "the evidence or settings": document(QUESTION, name),
            "the attached evidence": NamedPart(self._attached, name),
        }

    def recorded_networks(self) -> list[Recorded]:
        recorded = []
        for name, result in self._store.all(NETWORK_RESULT).items():
            # A merge can leave a result whose network the other side removed.
            if self._store.hash(NETWORK, name):
                labels = changed(self._store, result.inputs, self._subject_of(name))
                labels += installed_since(result.values)
                if is_superseded(result.values):
                    labels += ("the method, which has been corrected",)
                recorded.append(Recorded("network", name, labels, result.values))
        return recorded


def _check(network: Network, question: Question) -> None:
    names = network.names()
    if question.scenario not in ("", ATTACHED, *network.spec.cases):
        raise HraError(
            f"The recorded analysis is under the scenario {question.scenario}, which is gone. "
            "Change it on the Analysis tab, or with hra analyse and --scenario or --no-evidence."
        )
    for what, stated, option in (
        ("evidence", question.findings, "-e or --no-evidence"),
        ("target", question.target, "--target"),
    ):
        try:
            names.findings(stated)
        except HraError as error:
            raise HraError(
                f"The recorded {what} no longer fits {network.name}. {error} "
                f"Change it on the Analysis tab, or with hra analyse and {option}."
            ) from None


def _difference(before: Question, after: Question) -> str:
    parts = [f"with {finding}" for finding in after.findings if finding not in before.findings]
    parts += [f"without {finding}" for finding in before.findings if finding not in after.findings]
    if len(parts) > 4:
        parts = [f"with {len(after.findings)} findings"]
    if (after.scenario, after.crew) != (before.scenario, before.crew):
        parts.append(", ".join(filter(None, [f"scenario {after.scenario or 'none'}", after.crew])))
    if after.target != before.target:
        parts.append(f"target {after.target or 'by default'}")
    if after.mode != before.mode:
        parts.append(f"mode {after.mode}")
    if after.policy != before.policy:
        parts.append(f"policy {after.policy}")
    parts += [f"with the {e.title.lower()}" for e in after.extras if e not in before.extras]
    parts += [f"without the {e.title.lower()}" for e in before.extras if e not in after.extras]
    if (after.samples, after.seed) != (before.samples, before.seed):
        parts.append(f"{after.samples:,} samples with the seed {after.seed}")
    if after.intervene != before.intervene:
        parts.append("intervening" if after.intervenes else "observing")
    return f": {'; '.join(parts)}" if parts else ""
